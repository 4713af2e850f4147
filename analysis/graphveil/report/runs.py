"""Finds the runs behind a figure: cells that differ in their seed alone."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from graphveil.report import papers
from graphveil.report.results import settings_of


@dataclass(frozen=True)
class Runs:
    values: dict[int, float] = field(default_factory=dict)  # by seed
    failed: int = 0
    missing: int = 0
    training: tuple[object, ...] = ()  # runs can be compared only where this is equal

    @property
    def planned(self) -> bool:
        return bool(self.values or self.failed or self.missing)

    @property
    def mean(self) -> float:
        return float(np.mean(list(self.values.values()))) if self.values else np.nan

    @property
    def deviation(self) -> float:
        return float(np.std(list(self.values.values()), ddof=1)) if len(self.values) > 1 else np.nan

    def __sub__(self, other: "Runs") -> "Runs":
        return (
            combined(lambda first, second: first - second, self, other) if self.training == other.training else Runs()
        )

    def __mul__(self, factor: float) -> "Runs":
        return combined(lambda value: value * factor, self)


def combined(function: Callable[..., float], *parts: Runs) -> Runs:
    """Seed by seed."""
    if not all(part.planned for part in parts):
        return Runs()
    seeds = sorted(set.intersection(*(set(part.values) for part in parts)))
    values = {seed: function(*(part.values[seed] for part in parts)) for seed in seeds}
    return Runs(values, max(part.failed for part in parts), max(part.missing for part in parts), parts[0].training)


def short_name(dataset: str) -> str:
    """A paper's data set has its usual name, also where it was given by its path."""
    stem = re.sub(r"(\.(zip|csv|gz|parquet))+$", "", PurePath(dataset).name.lower())
    return next((name for name in papers.DATA_SETS if name.lower() == stem), dataset)


def short_names(datasets: Iterable[str]) -> dict[str, str]:
    """Different files with one name keep their paths."""
    names = {dataset: short_name(dataset) for dataset in datasets}
    uses = Counter(names.values())
    return {dataset: name if uses[name] == 1 else dataset for dataset, name in names.items()}


def with_cloak_columns(rows: pd.DataFrame) -> pd.DataFrame:
    """Cells that differ only in what their method ignores become equal."""
    rows = rows.assign(defence=rows.get("defence", "none"))
    if "model" in rows:
        rows["source"] = rows.source.mask(rows.source == "victim", rows.model)
    rows.loc[rows.method.isin(papers.WITHOUT_SOURCE), ["source", "craft_steps"]] = ["", 0]
    rows.loc[rows.method == "clean", ["poison_rate", "budget", "edge_share"]] = [1.0, 0.05, 0.1]
    if "classes" in rows:
        rows["lead"] = rows.balanced_accuracy - 1 / rows.classes
    if "edge_change" in rows:
        rows["edges_after"] = rows.mean_edges * (1 + rows.edge_change)
        rows["density_after"] = rows.mean_density * (1 + rows.density_change)
    return rows


def with_ppda_columns(rows: pd.DataFrame) -> pd.DataFrame:
    real = rows.get("stand_in_for", pd.Series("", rows.index, dtype=str))
    cases = [rows.protocol == "blind", rows.solver.isin(["smacof", "smacof-full"])]
    return rows.assign(
        dataset=rows.dataset.mask(real != "", "STAND-IN for " + real),
        approach=np.select(cases, [papers.BLIND, papers.PUBLISHED], papers.OUR_SOLVER),
        doubled_f_score=2 * rows.f_score / (1 + rows.f_score),
    )


class Experiment:
    """One table of a sweep. Runs with different settings are never averaged: where several fit a request, those
    nearest to the paper's settings are taken, and their other settings are noted in `departures`."""

    def __init__(self, name: str, table: pd.DataFrame | None, departures: set[str]) -> None:
        self.departures = departures
        self.met_gaps = False
        self.indices: dict[tuple[str, ...], dict[tuple[Any, ...], list[int]]] = {}
        self.variants: list[dict[str, Any]] = []
        self.members: list[list[int]] = []
        self.differences: list[set[str]] = []
        self.preference: list[tuple[int, ...]] = []
        self.columns: dict[str, Any] = {}
        if table is None or table.empty:
            return
        rows = table.assign(dataset=table.dataset.map(short_names(table.dataset.unique())))
        rows = with_ppda_columns(rows) if name.startswith("ppda") else with_cloak_columns(rows)
        keys = list(dict.fromkeys([*settings_of(table), "approach" if name.startswith("ppda") else "defence"]))
        rows = rows.sort_values("status", ascending=False, kind="stable").drop_duplicates(keys).sort_index()
        keys.remove("seed")
        self.columns = {column: rows[column].to_numpy() for column in rows}
        groups = pd.Series(range(len(rows))).groupby(rows.groupby(keys, sort=False).ngroup().to_numpy())
        self.members = [list(members) for members in groups.indices.values()]
        self.variants = rows.iloc[[members[0] for members in self.members]][keys].to_dict("records")
        self.differences = [papers.departures(variant) for variant in self.variants]
        # Of equally near ones, those with results come first, and then those with settings that many others share.
        own = [
            [(key, variant[key]) for key in keys] for variant, keys in zip(self.variants, self.differences, strict=True)
        ]
        uses = Counter(setting for settings in own for setting in settings)
        done = [int(sum(self.columns["status"][members] == "ok")) for members in self.members]
        self.preference = [
            (len(settings), count == 0, -sum(uses[setting] for setting in settings), -count)
            for settings, count in zip(own, done, strict=True)
        ]

    def matching(self, **wanted: object) -> list[int]:
        keys = tuple(wanted)
        if keys not in self.indices:
            index = self.indices[keys] = {}
            for number, variant in enumerate(self.variants):
                index.setdefault(tuple(variant.get(key) for key in keys), []).append(number)
        return self.indices[keys].get(tuple(wanted.values()), [])

    def values(self, key: str, first: Iterable[Any] = (), **wanted: object) -> list[Any]:
        """Those that the key takes, with the ones in `first` in front."""
        found = {self.variants[number][key] for number in self.matching(**wanted)}
        known = [value for value in first if value in found]
        return known + sorted(found.difference(known))

    def places(self, **wanted: object) -> list[int]:
        candidates = self.matching(**wanted)
        if not candidates:
            return []
        best = min(candidates, key=self.preference.__getitem__)
        chosen = self.variants[best]
        rivals = [self.variants[number] for number in candidates if self.differences[number] == self.differences[best]]
        arbitrary = {key for rival in rivals for key, value in rival.items() if value != chosen[key]}
        self.departures.update(f"{key} = {chosen[key]}" for key in (self.differences[best] | arbitrary) - set(wanted))
        self.met_gaps |= any(self.columns["status"][self.members[best]] != "ok")
        return self.members[best]

    def runs(self, metric: str, **wanted: object) -> Runs:
        places = self.places(**wanted)
        if not places or metric not in self.columns:
            return Runs()
        runs = runs_of(*(self.columns[column][places] for column in ("seed", "status", metric)))
        return replace(
            runs, training=tuple(self.columns[key][places[0]] for key in papers.TRAINING if key in self.columns)
        )

    def row(self, **wanted: object) -> dict[str, Any] | None:
        """A finished one."""
        done = [place for place in self.places(**wanted) if self.columns["status"][place] == "ok"]
        return {column: values[done[0]] for column, values in self.columns.items()} if done else None


def runs_of(seeds: Any, statuses: Any, values: Any) -> Runs:
    rows = zip(seeds, statuses, values, strict=True)
    done = {int(seed): float(value) for seed, status, value in rows if status == "ok" and np.isfinite(value)}
    return Runs(done, int(sum(statuses == "failed")), int(sum(statuses == "missing")))


class Study:
    """The experiments that the papers' tables, claims and plots draw on. Any may be empty."""

    def __init__(self, tables: dict[str, pd.DataFrame]) -> None:
        self.departures: set[str] = set()
        names = ("cloak", "detect", "molecules", "cloak-picture", "ppda", "ppda-picture")
        self.experiments = [Experiment(name, tables.get(name), self.departures) for name in names]
        self.cloak, self.detect, self.molecules, self.cloak_pictures, self.ppda, self.ppda_pictures = self.experiments

    def take_remarks(self) -> str:
        """On the runs that were asked for since the last call."""
        listed = "; ".join(sorted(self.departures))
        remarks = [f"Some of these runs have settings that are not the paper's: {listed}."] if listed else []
        if any(experiment.met_gaps for experiment in self.experiments):
            remarks.append("Some cells failed or are missing.")
        self.departures.clear()
        for experiment in self.experiments:
            experiment.met_gaps = False
        return " ".join(remarks)
