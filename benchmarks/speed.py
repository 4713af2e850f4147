"""Times every feature, beside a peer where there is one, and prints the tables of docs/performance.md.

Run it under `./run --peers`, on a quiet machine. ATEN_CPU_CAPABILITY=avx2 keeps both sides to AVX2.
"""

import argparse
import importlib.util
import os
import statistics
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

# Before NumPy loads its BLAS. graphveil keeps its own to one thread anyway.
os.environ["MKL_NUM_THREADS"] = "1"

import numpy as np
import torch_peers
from commands import print_commands
from common import MODELS, PAPERS_SETS, measured, print_header, print_row, swept
from torch_peers import Shape

# Enough for a third of a second or more.
EPOCHS = {"MUTAG": 600, "ENZYMES": 120, "PROTEINS": 60, "IMDB-BINARY": 200, "IMDB-MULTI": 200, "COLLAB": 15}
EPOCHS |= {"DD": 8, "NCI1": 20, "Letter-high": 100}


@dataclass(frozen=True)
class Setup:
    data: Path
    script: Path | None

    def archive(self, name: str) -> Path:
        return self.data / "tu" / f"{name}.zip"


@contextmanager
def one_core() -> Iterator[None]:
    """For this process and those that it starts."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    yield
    os.sched_setaffinity(0, cores)


@cache
def script_peer(script: Path, archive: Path) -> tuple[Any, Any]:
    specification = importlib.util.spec_from_file_location("peer", script)
    assert specification
    assert specification.loader
    module = sys.modules["peer"] = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    return module, module.read_tu(archive)


def peer_step(setup: Setup, name: str, shape: Shape) -> float:
    """The faster of the two peers."""
    own = torch_peers.step_milliseconds(setup.archive(name), "train", shape)
    if setup.script is None or shape != Shape(shape.model):
        return own
    module, graphs = script_peer(setup.script, setup.archive(name))
    return min(own, float(module.step_milliseconds(shape.model, graphs)))


def step_of(result: dict[str, Any]) -> float:
    return float(1e3 * result["train_seconds"] / result["steps"])


def time_training(setup: Setup, cases: Sequence[tuple[str, dict[str, int]]]) -> None:
    print_header("Data set", "Shape", *MODELS, "Peak memory")
    ratios: dict[str, list[float]] = {"train": [], "a sweep": []}
    for name, sizes in cases:
        epochs = max(2, int(EPOCHS[name] * min(1, (32 / sizes.get("width", 32)) ** 1.7)))
        # The peers take no attributes.
        keys = {"epochs": epochs, "features": "degree" if name == "Letter-high" else "auto", **sizes}
        rows = {row["model"]: row for row in swept(setup.data, {"dataset": name, "model": MODELS, **keys})}
        cells, memory = [], 0.0
        for model in MODELS:
            options = [f"--{key}={value}" for key, value in keys.items()]
            run = measured("graphveil", "train", setup.archive(name), "--model", model, *options, "--json")
            own, peer = step_of(run.json()), peer_step(setup, name, Shape(model, **sizes))
            ratios["train"].append(peer / own)
            ratios["a sweep"].append(peer / step_of(rows[model]))
            memory = max(memory, run.megabytes)
            cells.append(f"{own:.3f} / {peer:.2f} ({peer / own:.1f}x)")
        shape = ", ".join(f"{key} {value}" for key, value in sizes.items()) or "usual"
        print_row([name, shape, *cells, f"{memory:.0f} MB"])
    print()
    for way, values in ratios.items():
        print(f"Through {way}: geometric mean {statistics.geometric_mean(values):.1f}x, lowest {min(values):.1f}x.")


def training(setup: Setup) -> None:
    time_training(setup, [(name, {}) for name in PAPERS_SETS])


def shapes(setup: Setup) -> None:
    sizes = [{"width": 16}, {"width": 48}, {"width": 256}, {"depth": 5}, {"batch": 128}]
    others: list[tuple[str, dict[str, int]]] = [(name, {}) for name in ("DD", "NCI1", "Letter-high")]
    time_training(setup, [*others, *(("PROTEINS", size) for size in sizes), ("NCI1", {"width": 256, "batch": 128})])


def milliseconds_of(work: str, rows: Sequence[dict[str, Any]], craft_steps: int) -> float:
    own = [row for row in rows if work in (row["method"], row["defence"], row["model"])]
    if work != own[0]["method"]:
        return min(map(step_of, own)) * (2 if work == own[0]["defence"] else 1)
    # Without steps, only the last pass over all graphs is left.
    whole, rest = (min(row["craft_seconds"] for row in own if row["craft_steps"] == n) for n in (craft_steps, 0))
    return float(1e3 * (whole - rest) / craft_steps)


def steps(setup: Setup) -> None:
    works = ("emins", "eminf", "adversarial-structure", "adversarial-features", "soft-median")
    print_header("Data set", *(f"`{work}`" for work in works))
    for name in ("MUTAG", "PROTEINS", "IMDB-BINARY", "COLLAB", "NCI1"):
        count, epochs = (250, 1) if name == "COLLAB" else (500, EPOCHS[name] // 5)
        base: dict[str, Any] = {"dataset": name, "features": "frozen-degree", "epochs": epochs}
        base["seed"] = 0 if name == "COLLAB" else [0, 1, 2]  # the best counts, as of the peer's passes
        rows = swept(
            setup.data,
            base | {"method": works[:2], "craft_steps": [0, count], "epochs": 1},
            base | {"defence": works[2:4]},
            base | {"model": works[4]},
        )
        own = {work: milliseconds_of(work, rows, count) for work in works}
        peers = [torch_peers.step_milliseconds(setup.archive(name), work, Shape()) for work in works[:4]]
        peers.append(torch_peers.step_milliseconds(setup.archive(name), "train", Shape(works[4])))
        pairs = zip(own.values(), peers, strict=True)
        print_row([name, *(f"{ours:.2f} / {peer:.1f} ({peer / ours:.1f}x)" for ours, peer in pairs)])


def reading(setup: Setup) -> None:
    print_header("Data set", "`data info`", "`read_tu_data`", "Ratio")
    code = (
        "import sys, time; from torch_geometric.io import read_tu_data; start = time.perf_counter();"
        "read_tu_data(*sys.argv[1:]); print(time.perf_counter() - start)"
    )
    for name in ("DD", "COLLAB"):
        with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(setup.archive(name)) as archive:
            archive.extractall(scratch)
            folder = next(Path(scratch).rglob(f"{name}_A.txt")).parent
            own, peer = measured("graphveil", "data", "info", folder), measured("python", "-c", code, folder, name)
        seconds = peer.json()
        print_row([name, own, f"{seconds:.1f} s, {peer.megabytes:.0f} MB", f"{seconds / own.seconds:.1f}x"])


def numpy_iteration(clients: int, anchor_count: int, dimension: int) -> float:
    """Eq. 18 and the stress, with no array allocated but the result."""
    draw = np.random.default_rng(0)
    x, anchors = draw.normal(size=(clients, dimension)), draw.normal(size=(anchor_count, dimension))
    wanted = (2 * dimension) ** 0.5 * draw.uniform(0.9, 1.1, (clients, anchor_count))
    norms, doubled = (anchors**2).sum(1), -2 * anchors.T
    work, errors, pulls = np.empty_like(wanted), np.empty_like(wanted), np.empty_like(x)
    times = []
    for _ in range(20):
        start = time.perf_counter()
        np.matmul(x, doubled, out=work)
        work += norms
        work += np.einsum("ij,ij->i", x, x)[:, None]
        np.sqrt(work, out=work)
        np.vdot(np.subtract(work, wanted, out=errors), errors)
        np.divide(wanted, work, out=work)
        x *= work.sum(1)[:, None]
        x -= np.matmul(work, anchors, out=pulls)
        x += anchors.sum(0)
        x /= anchor_count
        times.append(time.perf_counter() - start)
    return 1e3 * min(times)


def smacof(_setup: Setup) -> None:
    print_header("Clients", "Anchors", "Features", "Ours", "NumPy", "Ratio", "Peak memory")
    for clients, anchors, dimension in ((100, 199, 200), (1000, 699, 700), (2000, 80, 2000), (50_000, 31, 32)):
        problem = ("blobs", "--clients", clients, "--anchors", anchors, "--dimension", dimension, "--protocol", "paper")
        solver = ("--solver", "smacof", "--start", "paper", "--tolerance", 0, "--compare", "labels", "--json")
        count = 5000 if clients == 100 else 500
        first, whole = (
            measured("graphveil", "ppda", "evaluate", *problem, *solver, "--iterations", n) for n in (1, 1 + count)
        )
        own = 1e3 * (whole.json()["embed_seconds"] - first.json()["embed_seconds"]) / count
        peer = numpy_iteration(clients, anchors, dimension)
        cells = (f"{own:.2f} ms", f"{peer:.2f} ms", f"{peer / own:.1f}x", f"{whole.megabytes:.0f} MB")
        print_row([f"{clients:,}", anchors, dimension, *cells])


def main() -> None:
    del os.environ["MKL_NUM_THREADS"]
    beside_peers = {part.__name__: part for part in (training, shapes, steps, reading, smacof)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=[*beside_peers, "commands"], help="all by default")
    parser.add_argument("--data", type=Path, required=True, help="a data folder; see docs/data.md")
    parser.add_argument("--peer", type=Path, help="a second peer for the training step; see docs/performance.md")
    arguments = parser.parse_args()
    for name in arguments.parts or [*beside_peers, "commands"]:
        print(f"\n## {name}\n")
        if name == "commands":
            print_commands(arguments.data.resolve())
            continue
        with one_core():
            beside_peers[name](Setup(arguments.data, arguments.peer))


if __name__ == "__main__":
    main()
