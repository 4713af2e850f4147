"""Tables for any sweep: each experiment's metrics, by the settings that vary."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from graphveil.report.results import settings_of
from graphveil.report.runs import runs_of
from graphveil.report.table import Entry, Table

MAIN_METRICS = {
    "cloak": ["accuracy", "balanced_accuracy", "refitted_accuracy", "mean_edits", "craft_seconds", "train_seconds"],
    "detect": ["auroc", "mean_score"],
    "molecules": ["balanced_accuracy", "other_balanced_accuracy", "craft_seconds"],
    "ppda": ["relative_error", "f_score", "nmi", "nonprivate_nmi", "exposure", "cell_seconds"],
}


def varying(rows: pd.DataFrame) -> list[str]:
    """With the keys that name a cell even where they are constant."""
    keys = [key for key in settings_of(rows) if key != "seed"]
    named = ("dataset", "method", "model", "detector", "protocol", "solver")
    return [
        key
        for key in keys
        if key in named or rows[key].nunique() > 1 or (key == "stand_in_for" and rows[key].ne("").any())
    ]


def text_of(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def overview_tables(tables: dict[str, pd.DataFrame]) -> Iterator[Table]:
    for number, (name, rows) in enumerate(tables.items(), 1):
        if rows.empty or name.endswith("-picture"):
            continue
        keys = varying(rows)
        numbers = rows.drop(columns=settings_of(rows)).select_dtypes("number")
        metrics = [metric for metric in MAIN_METRICS.get(name, numbers) if metric in numbers]
        seeds = rows["seed"].to_numpy() if "seed" in rows else np.zeros(len(rows))
        statuses, values = rows.status.to_numpy(), numbers[metrics].to_numpy(float)
        groups: dict[tuple[str, ...], list[int]] = {}
        for place, cell in enumerate(rows[keys].itertuples(name=None)):
            groups.setdefault(tuple(map(text_of, cell[1:])), []).append(place)
        body = {
            key: [Entry(runs_of(seeds[places], statuses[places], column)) for column in values[places].T]
            for key, places in groups.items()
        }
        stem = f"cells-{name if name in MAIN_METRICS else number}"
        caption = "A row for each combination of the settings that vary."
        yield Table(stem, f"The experiment {name}", caption, tuple(keys), [(metric,) for metric in metrics], body)


def failures(tables: dict[str, pd.DataFrame]) -> Iterator[tuple[str, int, str, str]]:
    """Experiment, cells, message and an example, for each cause."""
    for name, rows in tables.items():
        keys = [*varying(rows), *(["seed"] if "seed" in rows else [])]
        for message, cells in rows[rows.status == "failed"].groupby("message"):
            yield name, len(cells), message, ", ".join(f"{key}={text_of(cells.iloc[0][key])}" for key in keys)
