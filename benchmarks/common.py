"""What the benchmarks share: running programs, and printing tables."""

import argparse
import json
import subprocess
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
MODELS = ("gcn", "gat", "gin", "sage")


def words(command: Iterable[object]) -> list[str]:
    return [str(word) for word in command]


def output_of(*command: object) -> str:
    done = subprocess.run(words(command), capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(words(command))} ended with status {done.returncode}:\n{done.stderr}")
    return done.stdout


def json_of(*command: object) -> Any:
    return json.loads(output_of(*command))


def seconds_of(*command: object) -> float:
    start = time.perf_counter()
    output_of(*command)
    return time.perf_counter() - start


def rows_of(folder: Path, table: str) -> list[dict[str, Any]]:
    return list(json_of("graphveil", "export", folder, "--json")[table])


def data_and_peer(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="a folder with tu/NAME.zip")
    parser.add_argument("--peer", type=Path, required=True, help="see docs/benchmarks.md")
    return parser.parse_args()


def print_row(cells: Sequence[object]) -> None:
    print("| " + " | ".join(words(cells)) + " |", flush=True)


def print_header(*names: str) -> None:
    print_row(names)
    print_row(["---"] * len(names))
