"""Milliseconds for a training step on 32 graphs, beside a PyTorch Geometric peer; one thread each."""

import statistics
import sys
from pathlib import Path

from common import MODELS, data_and_peer, json_of, print_header, print_row

REPEATS = 3
EPOCHS = {"MUTAG": 300, "PROTEINS": 60, "IMDB-BINARY": 60, "COLLAB": 20}


def own_milliseconds(graphs: Path, model: str, epochs: int) -> float:
    """Includes preparing the graphs and drawing batches, which the peer does outside its timed part."""
    result = json_of("graphveil", "train", graphs, "--model", model, "--epochs", epochs, "--json")
    return float(1e3 * result["train_seconds"] / result["steps"])


def main() -> None:
    arguments = data_and_peer(__doc__)

    print_header("Data set", *(f"{model}: ours / peer" for model in MODELS))
    ratios = []
    for name, epochs in EPOCHS.items():
        graphs = arguments.data / "tu" / f"{name}.zip"
        cells = [name]
        for model in MODELS:
            own = min(own_milliseconds(graphs, model, epochs) for _ in range(REPEATS))
            peer_command = (sys.executable, arguments.peer, "time", graphs, "--model", model)
            peer = min(json_of(*peer_command)["step_ms"] for _ in range(REPEATS))
            ratios.append(peer / own)
            cells.append(f"{own:.3f} / {peer:.2f} ({peer / own:.1f}x)")
        print_row(cells)
    print(f"\nGeometric mean {statistics.geometric_mean(ratios):.1f}x, lowest {min(ratios):.1f}x")


if __name__ == "__main__":
    main()
