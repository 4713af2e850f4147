"""Clean balanced accuracy beside a PyTorch Geometric victim, on the same released and test graphs."""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from common import MODELS, json_of, output_of, print_header, print_row

SEEDS = range(5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder with tu/NAME.zip")
    parser.add_argument("--peer", type=Path, required=True, help="see docs/performance.md")
    arguments = parser.parse_args()

    print_header("Data set", *(f"{model}: ours / peer" for model in MODELS))
    for name in ("PROTEINS", "IMDB-BINARY"):
        graphs = arguments.data / "tu" / f"{name}.zip"
        cells = [name]
        with tempfile.TemporaryDirectory() as scratch:
            for seed in SEEDS:
                output_of("graphveil", "data", "split", graphs, "--seed", seed, "-o", f"{scratch}/{seed}")
            for model in MODELS:
                own, peer = [], []
                for seed in SEEDS:
                    options = ("--model", model, "--seed", seed)
                    split = (f"{scratch}/{seed}/released", f"{scratch}/{seed}/test")
                    own.append(json_of("graphveil", "train", graphs, *options, "--json")["balanced_accuracy"])
                    peer.append(
                        json_of(sys.executable, arguments.peer, "victim", *split, *options)["balanced_accuracy"]
                    )
                cells.append(f"{100 * statistics.mean(own):.1f} / {100 * statistics.mean(peer):.1f}")
        print_row(cells)


if __name__ == "__main__":
    main()
