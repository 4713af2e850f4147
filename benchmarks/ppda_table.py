"""Table 1 of the PPDA paper beside our two solvers."""

import argparse
import tempfile
from pathlib import Path

from common import ROOT, output_of, print_header, print_row, rows_of

# Relative error and F-score, as published.
PAPER = {
    ("er", 100): (0.0292, 0.7503),
    ("er", 500): (0.0264, 0.6192),
    ("er", 1000): (0.0258, 0.5773),
    ("ba", 100): (0.0157, 0.9406),
    ("ba", 500): (0.0167, 0.9147),
    ("ba", 1000): (0.0174, 0.8894),
    ("rgg", 100): (0.0127, 0.9117),
    ("rgg", 500): (0.0140, 0.8200),
    ("rgg", 1000): (0.0148, 0.7220),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranks", type=int, default=2)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        output_of("mpirun", "-n", arguments.ranks, "graphveil", "sweep", ROOT / "jobs/ppda-table-1.toml", "-o", folder)
        rows = {(row["dataset"], row["clients"], row["solver"]): row for row in rows_of(Path(folder), "ppda")}

    print_header("Graph", "Clients", "Paper: error / F", "smacof: error / r / F", "exact: error / r / F")
    for (graph, clients), (error, score) in PAPER.items():
        cells = [graph.upper(), str(clients), f"{error:.4f} / {score:.3f}"]
        for solver in ("smacof", "exact"):
            row = rows[graph, clients, solver]
            found = row["f_score"]
            cells.append(f"{row['relative_error']:.4f} / {found:.3f} / {2 * found / (1 + found):.3f}")
        print_row(cells)


if __name__ == "__main__":
    main()
