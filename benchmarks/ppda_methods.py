"""The clustering methods on real tables, as in docs/ppda.md."""

import argparse
import statistics
import tempfile
from pathlib import Path

from common import output_of, print_header, print_row, rows_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the data folder for jobs/ppda-methods.toml")
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as folder:
        output_of("mpirun", "graphveil", "sweep", "ppda-methods", "-o", folder, "--data", data)
        scores = {
            (row["dataset"], row["clustering"], row["graph"]): row["nmi"] for row in rows_of(Path(folder), "ppda")
        }
    kinds = list(dict.fromkeys(key[1:] for key in scores))
    print_header("Table", *(f"`{method}`, `{graph}`" for method, graph in kinds))
    for table in dict.fromkeys(key[0] for key in scores):
        print_row([table, *(f"{scores[table, *kind]:.3f}" if (table, *kind) in scores else "" for kind in kinds)])
    means = (statistics.mean(score for key, score in scores.items() if key[1:] == kind) for kind in kinds)
    print_row(["Mean", *(f"{mean:.3f}" for mean in means)])


if __name__ == "__main__":
    main()
