"""What the benchmarks share: running programs, and printing tables."""

import json
import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
MODELS = ("gcn", "gat", "gin", "sage")
PAPERS_SETS = ("MUTAG", "ENZYMES", "PROTEINS", "IMDB-BINARY", "IMDB-MULTI", "COLLAB")


def words(command: Iterable[object]) -> list[str]:
    return [str(word) for word in command]


def output_of(*command: object, folder: Path | None = None) -> str:
    done = subprocess.run(words(command), cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(words(command))} ended with status {done.returncode}:\n{done.stderr}")
    return done.stdout


def json_of(*command: object) -> Any:
    return json.loads(output_of(*command))


def seconds_of(*command: object) -> float:
    start = time.perf_counter()
    output_of(*command)
    return time.perf_counter() - start


@dataclass
class Run:
    output: str
    seconds: float
    megabytes: float

    def json(self) -> Any:
        return json.loads(self.output)

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def measured(*command: object, folder: Path | None = None) -> Run:
    """By GNU time: a child of this process would count this one's memory as its own."""
    with tempfile.NamedTemporaryFile("r") as log:
        output = output_of("time", "--format", "%e %M", "--output", log.name, *command, folder=folder)
        seconds, kibibytes = map(float, log.read().split())
    return Run(output, seconds, kibibytes * 1024 / 1e6)


def swept(data: Path, *grids: dict[str, Any]) -> list[dict[str, Any]]:
    """The rows of these grids of the experiment `cloak`, from one rank."""
    with tempfile.TemporaryDirectory() as scratch:
        job, folder = Path(scratch) / "job.toml", Path(scratch) / "out"
        keys = ("".join(f"{key} = {json.dumps(value)}\n" for key, value in grid.items()) for grid in grids)
        job.write_text("".join(f"[[grid]]\nexperiment = 'cloak'\n{text}" for text in keys))
        output_of("graphveil", "sweep", job, "-o", folder, "--data", data)
        return rows_of(folder, "cloak")


def rows_of(folder: Path, table: str) -> list[dict[str, Any]]:
    return list(json_of("graphveil", "export", folder, "--json")[table])


def print_row(cells: Sequence[object]) -> None:
    print("| " + " | ".join(words(cells)) + " |", flush=True)


def print_header(*names: str) -> None:
    print_row(names)
    print_row(["---"] * len(names))
