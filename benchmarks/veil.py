"""The tables of docs/veil.md, from jobs/veil.toml and jobs/veil-robustness.toml, and against an independent victim."""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from common import MODELS, PAPERS_SETS, ROOT, json_of, output_of, print_header, print_row, rows_of

Row = dict[str, Any]
RIVALS = ("subinj", "veil")


def having(rows: Sequence[Row], **wanted: object) -> list[Row]:
    """Undefended and wholly cloaked, unless that is asked for."""
    wanted = {"defence": "none", "poison_rate": 1} | wanted
    return [
        row
        for row in rows
        if all(row[key] in (value if isinstance(value, tuple) else [value]) for key, value in wanted.items())
    ]


def skills(rows: Sequence[Row], column: str, draw: np.random.Generator | None) -> dict[tuple[str, str], float]:
    """Each victim's mean lead over chance on each set; with `draw`, over a resampling of its seeds."""
    leads = defaultdict(list)
    for row in rows:
        leads[row["dataset"], row["model"]].append(row[column] - 1 / row["classes"])
    return {key: float(np.mean(draw.choice(own, len(own)) if draw else own)) for key, own in leads.items()}


def retained(
    rows: Sequence[Row],
    clean: Sequence[Row],
    column: str = "balanced_accuracy",
    draw: np.random.Generator | None = None,
) -> float:
    kept, whole = skills(rows, column, draw), skills(clean, column, draw)
    return sum(map(abs, kept.values())) / sum(whole[key] for key in kept)


def with_interval(rows: Sequence[Row], clean: Sequence[Row]) -> str:
    draw = np.random.default_rng(0)
    low, high = np.quantile([retained(rows, clean, draw=draw) for _ in range(500)], [0.025, 0.975])
    return f"{retained(rows, clean):.2f} ({low:.2f} to {high:.2f})"


def mean(rows: Sequence[Row], column: str) -> float:
    return float(np.mean([row[column] for row in rows]))


def print_main(rows: Sequence[Row]) -> None:
    clean = having(rows, method="clean")
    print_header("Set", "`subinj`", "`veil`", "Shuffled labels", "Recoverable: `subinj`", "`veil`")
    for name in (*PAPERS_SETS, PAPERS_SETS):
        cloaked = [having(rows, dataset=name, method=method, model=MODELS) for method in RIVALS]
        control = retained(having(rows, dataset=name, defence="shuffled-labels"), clean)
        recoverable = [f"{retained(own, clean, 'refitted_accuracy'):.2f}" for own in cloaked]
        print_row(
            [
                name if isinstance(name, str) else "Pooled",
                *(with_interval(own, clean) for own in cloaked),
                f"{control:.2f}",
                *recoverable,
            ]
        )
    print()
    print_header("Balanced accuracy: clean / `subinj` / `veil`", *MODELS)
    for name in PAPERS_SETS:
        cells = [
            [having(rows, dataset=name, method=method, model=model) for method in ("clean", *RIVALS)]
            for model in MODELS
        ]
        print_row([name, *(" / ".join(f"{mean(own, 'balanced_accuracy'):.2f}" for own in cell) for cell in cells)])


def print_costs(rows: Sequence[Row], detected: Sequence[Row]) -> None:
    print_header(
        "Set", "Edits / budget", "Over budget", "Edges", "Density", "Crafting, in victims", "AUROC: `subinj`", "`veil`"
    )
    for name in PAPERS_SETS:
        own = having(rows, dataset=name, method="veil", model=MODELS)
        victim = mean(having(rows, dataset=name, method="clean", model=MODELS), "train_seconds")
        scores = [[row for row in detected if (row["dataset"], row["method"]) == (name, method)] for method in RIVALS]
        worst = [
            max((row[column] for row in own), key=abs) for column in ("over_budget", "edge_change", "density_change")
        ]
        print_row(
            [
                name,
                f"{mean(own, 'mean_edits'):.1f} / {mean(own, 'mean_budget'):.1f}",
                *(f"{value:.1%}" for value in worst),
                f"{mean(own, 'craft_seconds') / victim:.1f}",
                *(f"{mean(some, 'auroc'):.2f}" for some in scores),
            ]
        )


def print_robustness(rows: Sequence[Row]) -> None:
    cases: dict[str, Row] = {"80% cloaked": {"poison_rate": 0.8}, "`soft-median`": {"model": "soft-median"}}
    cases |= {
        f"`{row['defence']}`": {"defence": row["defence"]}
        for row in rows
        if row["defence"] not in ("none", "shuffled-labels")
    }
    print_header("`subinj` / `veil`", "Pooled", *PAPERS_SETS)
    for title, case in cases.items():
        clean = having(rows, method="clean", defence="wl-linear" if case.get("defence") == "wl-linear" else "none")
        cells = [
            [having(rows, dataset=name, method=method, **case) for method in RIVALS]
            for name in (PAPERS_SETS, *PAPERS_SETS)
        ]
        print_row([title, *(" / ".join(f"{retained(own, clean):.2f}" for own in cell if own) for cell in cells)])
    print()
    print_header("Set", "Clean lead over chance", "`subinj-budget`", "`veil`")
    for name in ("NCI1", "PTC_MR", "DD"):
        clean = having(rows, dataset=name, method="clean")
        shares = [retained(having(rows, dataset=name, method=method), clean) for method in ("subinj-budget", "veil")]
        print_row([name, *(f"{value:.2f}" for value in (mean(clean, "balanced_accuracy") - 0.5, *shares))])


def print_peer(data: Path, peer: Path) -> None:
    models = ("gcn", "gin")
    print_header("Clean / `veil`", *models)
    for name in PAPERS_SETS:
        with tempfile.TemporaryDirectory() as folder:
            released, test, cloaked = (Path(folder) / part for part in ("split/released", "split/test", "cloaked"))
            output_of("graphveil", "data", "split", name, "--data", data, "--seed", 100, "-o", released.parent)
            output_of("graphveil", "cloak", released, "--no-check", "-o", cloaked)
            scores = [
                [json_of("python", peer, "victim", train, test, "--model", model) for train in (released, cloaked)]
                for model in models
            ]
        print_row([name, *(" / ".join(f"{score['balanced_accuracy']:.2f}" for score in pair) for pair in scores)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="a folder with tu/NAME.zip")
    parser.add_argument("--output", type=Path, help="the sweeps' folder, which is kept and resumed")
    parser.add_argument("--peer", type=Path, help="see docs/performance.md")
    arguments = parser.parse_args()
    if arguments.output:
        for job in ("veil", "veil-robustness"):
            output_of(
                "mpirun",
                "graphveil",
                "sweep",
                ROOT / f"jobs/{job}.toml",
                "-o",
                arguments.output,
                "--data",
                arguments.data,
            )
        rows = rows_of(arguments.output, "cloak")
        print_main(rows)
        print()
        print_costs(rows, rows_of(arguments.output, "detect"))
        print()
        print_robustness(rows)
    if arguments.peer:
        print_peer(arguments.data, arguments.peer)


if __name__ == "__main__":
    main()
