"""Exposure under both protocols, and what differential privacy costs, on the real tables."""

import argparse
import statistics
import tempfile
from pathlib import Path
from typing import Any

from common import ROOT, output_of, print_header, print_row, rows_of

EPSILONS = (1000, 100, 10, 1)


def mean(rows: list[dict[str, Any]], column: str, **wanted: object) -> str:
    values = [row[column] for row in rows if wanted.items() <= row.items() and row[column] is not None]
    return f"{statistics.mean(values):.2f}" if values else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder with tables/NAME.csv")
    parser.add_argument("--output", type=Path, help="a sweep folder to keep or resume")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.output or Path(scratch)
        output_of(
            "mpirun", "graphveil", "sweep", ROOT / "jobs/ppda-privacy.toml", "-o", folder, "--data", arguments.data
        )
        rows = rows_of(folder, "ppda")
    tables = {
        name: [row for row in rows if row["dataset"] == name] for name in dict.fromkeys(row["dataset"] for row in rows)
    }

    print_header("Table", "Paper", "Paper, scaled", "Blind", "Blind, scaled")
    for name, own in tables.items():
        cases = [
            {"protocol": protocol, "schema": schema} for protocol in ("paper", "blind") for schema in ("", "draft")
        ]
        print_row([name, *(mean(own, "exposure", epsilon=0, **case) for case in cases)])
    print()
    print_header("Table", "No noise", *(f"ε = {epsilon}" for epsilon in EPSILONS))
    for name, own in tables.items():
        cells = [mean(own, "nmi", protocol="blind", schema="draft", epsilon=epsilon) for epsilon in (0, *EPSILONS)]
        if any(cells):
            print_row([name, *cells])

    blind = [row for row in rows if row["protocol"] == "blind" and row["epsilon"] == 0]
    gap = max(abs(row["nmi"] - row["nonprivate_nmi"]) for row in blind if row["nmi"] is not None)
    lowest = min(row["f_score"] for row in blind)
    print(f"\nBlind, without noise: lowest F-score {lowest:.4f}, widest gap in NMI {gap:.4f}")


if __name__ == "__main__":
    main()
