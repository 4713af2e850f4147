"""PPDA's speed and memory, beside peers on the same two cores. Run it on a quiet machine."""

import argparse
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from common import ROOT, json_of, print_header, print_row

PEERS = (sys.executable, ROOT / "benchmarks/ppda_peers.py")
RANKS = 2
REPEATS = 3


def timed(*command: object) -> dict[str, Any]:
    """With the whole command's seconds."""
    start = time.perf_counter()
    result = json_of(*command)
    return dict(result, seconds=time.perf_counter() - start)


def evaluated(*arguments: object, ranks: int = RANKS) -> dict[str, Any]:
    return timed("mpirun", "-n", ranks, "graphveil", "ppda", "evaluate", *arguments, "--json")


def million(scratch: Path, _data: Path) -> None:
    table, log = scratch / "blobs.csv", scratch / "memory"
    print_header("Clients", "Whole command", "Peak memory of both ranks", "Neighbour recall", "NMI", "k-means")
    for clients in (100_000, 1_000_000):
        peer = json_of(*PEERS, "blobs", table, "--clients", clients)
        log.write_text("")
        command = ("graphveil", "ppda", "evaluate", table, "--compare", "labels", "--json")
        result = timed("mpirun", "-n", RANKS, "time", "--format", "%M", "--append", "--output", log, *command)
        gigabytes = sum(map(int, log.read_text().split())) * 1024 / 1e9
        scores = (f"{value:.3f}" for value in (result["neighbour_recall"], result["nmi"], peer["nmi"]))
        print_row([f"{clients:,}", f"{result['seconds']:.1f} s", f"{gigabytes:.2f} GB", *scores])


def smacof_ranks(_scratch: Path, _data: Path) -> None:
    problem = ("blobs", "--clients", 100_000, "--dimension", 32, "--compare", "labels")
    solver = ("--solver", "smacof", "--start", "paper", "--tolerance", 0, "--iterations", 500)
    one, two = (min(evaluated(*problem, *solver, ranks=ranks)["embed_seconds"] for _ in range(2)) for ranks in (1, 2))
    print(f"500 SMACOF iterations: {one:.2f} s on 1 rank, {two:.2f} s on 2 ({one / two:.2f}x)")


def scikit_learn(_scratch: Path, data: Path) -> None:
    print_header("Table", "Ours, private", "scikit-learn", "Ratio", "scikit-learn without its imports")
    for name in ("letter", "mnist_test"):
        table = data / f"tables/{name}.csv.gz"
        own = min((evaluated(table, "--compare", "labels") for _ in range(REPEATS)), key=lambda run: run["seconds"])
        peer = min((timed(*PEERS, "spectral", table) for _ in range(REPEATS)), key=lambda run: run["seconds"])
        cells = (f"{run['seconds']:.2f} s, NMI {run['nmi']:.3f}" for run in (own, peer))
        print_row([name, *cells, f"{peer['seconds'] / own['seconds']:.1f}x", f"{peer['working_seconds']:.2f} s"])


def main() -> None:
    parts = {part.__name__: part for part in (million, smacof_ranks, scikit_learn)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=list(parts), help="all by default")
    parser.add_argument(
        "--data", type=Path, required=True, help="a folder with tables/letter.csv.gz and mnist_test.csv.gz"
    )
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch), arguments.data)
        print()


if __name__ == "__main__":
    main()
