"""Reads a sweep's folder."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import pandas as pd

FORMAT_VERSION = 1


class BadResultsError(ValueError):
    pass


@dataclass
class Sweep:
    tables: dict[str, pd.DataFrame]
    attributes: dict[str, Any]
    knows_missing: bool


def settings_of(table: pd.DataFrame) -> list[str]:
    return list(table.columns[: table.columns.get_loc("status")])


def frame_of(data: Any) -> pd.DataFrame:
    rows = data[()]
    return pd.DataFrame(
        {
            name: pd.Series([text.decode(errors="replace") for text in rows[name]], dtype=str)
            if rows.dtype[name].kind == "S"
            else rows[name]
            for name in rows.dtype.names
        }
    )


def planned_cells(folder: Path) -> dict[str, list[dict[str, Any]]] | None:
    """Only the program reads a sweep's state."""
    if not (folder / "state/manifest").is_file() or not shutil.which("graphveil"):
        return None
    command = ["graphveil", "export", str(folder.absolute()), "--planned", "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise BadResultsError(done.stderr.strip())
    return dict(json.loads(done.stdout))


def with_missing(table: pd.DataFrame, planned: list[dict[str, Any]]) -> pd.DataFrame:
    keys = settings_of(table)
    finished = set(table[keys].itertuples(index=False, name=None))
    missing = [cell for cell in planned if tuple(cell.get(key) for key in keys) not in finished]
    if not missing:
        return table
    rows = pd.concat([table, pd.DataFrame(missing).assign(status="missing")], ignore_index=True)[table.columns]
    return rows.fillna(dict.fromkeys(table.select_dtypes(exclude="number").columns, ""))


def read_sweep(place: Path) -> Sweep:
    if not place.exists():
        raise BadResultsError(f"{place}: no such file or folder")
    path = place / "results.h5" if place.is_dir() else place
    if not path.is_file():
        raise BadResultsError(f"{place} holds no sweep: there is no file {path}")
    try:
        with h5py.File(path, locking=False) as file:
            attributes = dict(file.attrs)
            if attributes["format_version"] > FORMAT_VERSION:
                raise BadResultsError(f"{path} has format {attributes['format_version']}, and needs a newer graphveil")
            tables = {name: frame_of(data) for name, data in file.items()}
    except (OSError, KeyError, TypeError) as error:
        raise BadResultsError(f"{path} is not the results file of a graphveil sweep: {error}") from error
    if not tables or any("status" not in table for table in tables.values()):
        raise BadResultsError(f"{path} is not the results file of a graphveil sweep: it has no table of cells")
    planned = planned_cells(path.parent) if path.name == "results.h5" else None
    if planned is not None:
        tables = {name: with_missing(table, planned.get(name, [])) for name, table in tables.items()}
    return Sweep(tables, attributes, planned is not None)


def load(folder: str | os.PathLike[str]) -> dict[str, pd.DataFrame]:
    """A DataFrame for each experiment of a sweep's folder or results.h5, with a row for each cell.

    `status` is ok, failed or missing. Missing cells, which have not finished, are listed only where the sweep's state
    and the program `graphveil` are at hand.
    """
    return read_sweep(Path(folder)).tables
