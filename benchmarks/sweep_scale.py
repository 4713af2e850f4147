"""The sweep's own costs, and its results under kills and on many ranks. Run it on a quiet machine."""

import argparse
import itertools
import json
import os
import random
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import h5py
from common import ROOT, json_of, output_of, print_header, print_row, seconds_of, words

MIXED_JOB = ROOT / "jobs/real-data.toml"


def on_ranks(ranks: int) -> list[object]:
    return ["mpirun", "-n", ranks, *(["--oversubscribe"] if ranks > (os.cpu_count() or 1) else [])]


def untimed_rows(folder: Path) -> list[str]:
    tables = json_of("graphveil", "export", folder, "--json")
    rows = itertools.chain.from_iterable(tables.values())
    return [json.dumps({key: value for key, value in row.items() if not key.endswith("seconds")}) for row in rows]


def scaling(scratch: Path, data: Path) -> None:
    seconds = {
        ranks: seconds_of(*on_ranks(ranks), "graphveil", "sweep", MIXED_JOB, "--data", data, "-o", scratch / str(ranks))
        for ranks in (1, 2, 16)
    }
    same = untimed_rows(scratch / "1") == untimed_rows(scratch / "2") == untimed_rows(scratch / "16")
    print_row(
        ["Mixed real grid on 1 and 2 ranks", f"{seconds[1]:.1f} s, {seconds[2]:.1f} s: {seconds[1] / seconds[2]:.2f}x"]
    )
    print_row(["The same on 16 oversubscribed ranks", f"{seconds[16]:.1f} s; rows equal on 1, 2 and 16: {same}"])


def overhead(scratch: Path, _data: Path) -> None:
    job = scratch / "job.toml"
    start_up = min(seconds_of("graphveil", "--help") for _ in range(3))
    print_row(["Start-up (`--help`)", f"{start_up:.2f} s"])
    for cells, ranks in ((100_000, 1), (100_000, 2), (1_000_000, 2)):
        job.write_text(f"[[grid]]\nexperiment = 'probe'\nindex = {{from = 1, to = {cells}}}")
        sweep = ["graphveil-probe", "sweep", job, "-o", scratch / f"{cells}-{ranks}"]
        planning = seconds_of(*sweep, "--dry-run")
        whole = seconds_of(*on_ranks(ranks), *sweep)
        print_row(
            [f"{cells:,} empty cells on {ranks} rank(s)", f"{whole:.1f} s in all: {1e3 * whole / cells:.3f} ms a cell"]
        )
        if ranks == 2:
            times = (planning, seconds_of(*sweep), seconds_of("graphveil", "status", sweep[-1]))
            print_row(["Their `--dry-run`, resume and `status`", ", ".join(f"{value:.2f} s" for value in times)])
    job.write_text(
        "[[grid]]\nexperiment = 'cloak'\ndataset = 'motifs'\nmodel = ['gcn', 'gat', 'gin', 'sage']\n"
        "method = ['clean', 'random', 'emaxs', 'emins', 'subinj']\npoison_rate = [0.2, 0.4, 0.6, 0.8, 1.0]\n"
        "seed = {from = 1, to = 1000}"
    )
    print_row(["`--dry-run` of 100,000 cloak cells", f"{seconds_of('graphveil', 'sweep', job, '--dry-run'):.2f} s"])


def long_cell(scratch: Path, _data: Path) -> None:
    job, log = scratch / "job.toml", scratch / "log"
    job.write_text(
        "[[grid]]\nexperiment = 'probe'\nseconds = 12\n"
        "[[grid]]\nexperiment = 'probe'\nseconds = 0.01\nindex = {from = 1, to = 1000}"
    )
    output_of("env", f"PROBE_LOG={log}", *on_ranks(2), "graphveil-probe", "sweep", job, "-o", scratch / "out")
    times = [float(fields[4]) for line in log.read_text().splitlines() if (fields := line.split())[2] == "1"]
    gaps = [begin - end for end, begin in zip(times[1::2], times[2::2], strict=False)]
    waits = f"{1e3 * sum(gaps) / len(gaps):.2f} ms on average, {1e3 * max(gaps):.1f} ms at most"
    print_row([f"Rank 1's wait between {len(gaps) + 1} cells, while rank 0 is in a 12 s cell", waits])


def kills(scratch: Path, data: Path, wanted: int = 50) -> None:
    """Whenever the sweep completes, it is compared and begun again."""
    sweep = [*on_ranks(2), "graphveil", "sweep", MIXED_JOB, "--data", data, "--set", "epochs=60,craft_steps=100", "-o"]
    output_of(*sweep, scratch / "undisturbed")
    expected = untimed_rows(scratch / "undisturbed")
    draw = random.Random(0)
    killed = sweeps = 0
    kept: set[str] = set()
    while killed < wanted or kept:
        folder = scratch / str(sweeps)
        with subprocess.Popen(
            words([*sweep, folder]), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as launcher:
            time.sleep(draw.uniform(0.3, 3))
            children = Path(f"/proc/{launcher.pid}/task/{launcher.pid}/children").read_text().split()
            if killed < wanted and children:
                os.kill(int(draw.choice(children)), signal.SIGKILL)
        killed += launcher.returncode != 0
        if (folder / "results.h5").exists():
            with h5py.File(folder / "results.h5") as file:
                file["cloak"][()]
        rows = untimed_rows(folder) if (folder / "state/manifest").exists() else []
        if not kept <= set(rows) <= set(expected) or (launcher.returncode == 0 and rows != expected):
            raise SystemExit(f"after {killed} kills, rows were lost or differ")
        kept, sweeps = (set(), sweeps + 1) if launcher.returncode == 0 else (set(rows), sweeps)
    print_row([f"{killed} kills of a random rank at random moments", "no row lost; each final table as undisturbed"])


def main() -> None:
    parts: dict[str, Callable[[Path, Path], None]] = {
        part.__name__: part for part in (scaling, overhead, long_cell, kills)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=list(parts), help="all by default")
    parser.add_argument("--data", type=Path, required=True, help="the data folder for jobs/real-data.toml")
    arguments = parser.parse_args()

    output_of("cmake", "--build", os.environ["GRAPHVEIL_BUILD"], "--target", "graphveil-probe")
    print_header("Measure", "Result")
    for name in arguments.parts or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch), arguments.data)


if __name__ == "__main__":
    main()
