"""PPDA's accuracy: the paper's Tables 1 and 2, noise, and the clustering methods on real data."""

import argparse
import itertools
import statistics
import tempfile
from pathlib import Path
from typing import Any

from common import ROOT, output_of, print_header, print_row, rows_of

Row = dict[str, Any]

# Relative error and F-score as published, by graph and clients; Table 2 for r = 0.1, 0.3 and 0.5.
TABLE_1 = {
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
TABLE_2 = {
    ("er", 100): [(0.025, 0.789), (0.021, 0.831), (0.017, 0.878)],
    ("er", 500): [(0.022, 0.690), (0.017, 0.784), (0.012, 0.865)],
    ("ba", 100): [(0.014, 0.948), (0.012, 0.957), (0.010, 0.961)],
    ("ba", 500): [(0.015, 0.925), (0.013, 0.934), (0.011, 0.952)],
    ("rgg", 100): [(0.012, 0.920), (0.010, 0.932), (0.009, 0.949)],
    ("rgg", 500): [(0.013, 0.834), (0.011, 0.864), (0.010, 0.898)],
}


def swept(job: str, data: Path, *keys: str) -> dict[tuple[Any, ...], Row]:
    with tempfile.TemporaryDirectory() as folder:
        output_of("mpirun", "graphveil", "sweep", ROOT / f"jobs/{job}.toml", "-o", folder, "--data", data)
        return {tuple(row[key] for key in keys): row for row in rows_of(Path(folder), "ppda")}


def scores(row: Row) -> str:
    return f"{row['relative_error']:#.3g} / {row['f_score']:.3f}"


def table_1(data: Path) -> None:
    rows = swept("ppda-table-1", data, "dataset", "clients", "solver")
    print_header("Graph", "Clients", "Paper", "`smacof`", "its 2r / (1 + r)", "`exact`")
    for (graph, clients), (error, score) in TABLE_1.items():
        smacof, exact = (rows[graph, clients, solver] for solver in ("smacof", "exact"))
        doubled = 2 * smacof["f_score"] / (1 + smacof["f_score"])
        print_row(
            [graph.upper(), clients, f"{error:.4f} / {score:.3f}", scores(smacof), f"{doubled:.3f}", scores(exact)]
        )


def table_2(data: Path) -> None:
    rows = swept("ppda-table-2", data, "dataset", "clients", "solver", "known_pairs")
    print_header("Graph", "Clients", "Known share", "Paper", "Default", "`smacof`")
    for (graph, clients), published in TABLE_2.items():
        for share, (error, score) in zip((0.1, 0.3, 0.5), published, strict=True):
            ours = [scores(rows[graph, clients, solver, share]) for solver in ("auto", "smacof")]
            print_row([graph.upper(), clients, share, f"{error:.3f} / {score:.3f}", *ours])


def noise(data: Path) -> None:
    rows = swept("ppda-noise", data, "dataset", "solver", "noise")
    levels = (0.1, 0.3, 0.5, 0.7)
    print_header("Graph", "Solver", *(f"Noise {level}" for level in levels))
    for graph, solver in itertools.product(("er", "ba", "rgg"), ("auto", "smacof")):
        print_row([graph.upper(), f"`{solver}`", *(scores(rows[graph, solver, level]) for level in levels)])


def methods(data: Path) -> None:
    rows = swept("ppda-methods", data, "dataset", "clustering", "graph")
    tables = list(dict.fromkeys(key[0] for key in rows))
    kinds = list(dict.fromkeys(key[1:] for key in rows))
    print_header("Table", *(f"`{method}`, `{graph}`" for method, graph in kinds))
    for table in tables:
        print_row([table, *(f"{rows[table, *kind]['nmi']:.3f}" if (table, *kind) in rows else "" for kind in kinds)])
    means = (statistics.mean(row["nmi"] for key, row in rows.items() if key[1:] == kind) for kind in kinds)
    print_row(["Mean", *(f"{mean:.3f}" for mean in means)])


def main() -> None:
    parts = {part.__name__: part for part in (table_1, table_2, noise, methods)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=list(parts), help="all by default")
    parser.add_argument("--data", type=Path, required=True, help="the data folder for jobs/ppda-methods.toml")
    arguments = parser.parse_args()
    for name in arguments.parts or parts:
        parts[name](arguments.data)
        print()


if __name__ == "__main__":
    main()
