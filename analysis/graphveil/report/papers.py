"""The two papers' settings and published figures."""

import csv
from functools import cache
from importlib import resources
from typing import Any

GRAPH_SETS = ("MUTAG", "ENZYMES", "PROTEINS", "IMDB-BINARY", "IMDB-MULTI", "COLLAB")
MOLECULE_SETS = ("tox21", "leffingwell")
FIELDS = ("er", "ba", "rgg")
UCI_SETS = ("iris", "glass", "wine", "control_chart", "parkinsons", "vertebral", "breast_tissue", "seeds")
DATA_SETS = (*GRAPH_SETS, *MOLECULE_SETS, *FIELDS, *UCI_SETS, "blobs", "pancan", "animals")

MODELS = ("gcn", "gat", "gin", "sage")
METHODS = ("clean", "random", "emaxs", "emins", "eminf", "subinj")
PROPOSED = ("emins", "eminf", "subinj")
WITHOUT_SOURCE = ("clean", "random", "subinj", "subinj-budget", "veil")
DETECTORS = ("adone", "anomalous", "anomalydae", "cola", "conad", "dominant", "done", "radar", "ocgnn", "one")

PUBLISHED, OUR_SOLVER, BLIND = APPROACHES = ("paper's method", "our solver", "blind protocol")

# A cell of a paper's table has these, unless it says otherwise.
WHOLLY_CLOAKED = {"poison_rate": 1.0, "budget": 0.05}
UNDISTURBED = {"noise": 0.0, "known_pairs": 0.0}

TRAINING = ("width", "depth", "readout", "batch", "epochs", "learning_rate")

CLOAK_SETTINGS = WHOLLY_CLOAKED | {"defence": "none", "edge_share": 0.1, "min_edits": 0, "epochs": 0}
CLOAK_SETTINGS |= {"width": 32, "depth": 3, "batch": 32, "readout": "mean", "learning_rate": 0.0}
CLOAK_SETTINGS |= {"source_width": 32, "source_depth": 3, "pgd_steps": 4, "pgd_step_size": 0.025, "temperature": 5.0}
CLOAK_SETTINGS |= {"trigger_nodes": 5, "trigger_density": 0.6, "veil_trials": 8, "detector_steps": 200}
CLOAK_SETTINGS |= {"detector_width": 64, "detector_rate": 0.004, "adversarial_budget": 0.05, "adversarial_radius": 0.1}
PPDA_SETTINGS = UNDISTURBED | {"epsilon": 0.0, "missing": 0.0, "newcomers": 0, "schema": "", "iterations": 5000}
PPDA_SETTINGS |= {"neighbours": 0, "graph": "auto", "sites": 0, "ignore": "", "label": "", "tolerance": 1e-4}


def cloak_settings(cell: dict[str, Any]) -> dict[str, Any]:
    settings: dict[str, Any] = dict(CLOAK_SETTINGS)
    if cell["dataset"] in GRAPH_SETS[3:] or (cell["dataset"] in GRAPH_SETS and cell["features"] != "auto"):
        settings["features"] = "frozen-degree"
    if cell["method"] not in WITHOUT_SOURCE:
        settings["source"] = source_for(cell.get("model", "gcn"), cell["method"])["source"]
        if cell["dataset"] in GRAPH_SETS:
            settings["craft_steps"] = 500 if cell["dataset"] in ("PROTEINS", "COLLAB") else 5000
    return settings


def ppda_settings(cell: dict[str, Any]) -> dict[str, Any]:
    settings: dict[str, Any] = dict(PPDA_SETTINGS)
    if cell["dataset"] in (*FIELDS, *UCI_SETS):
        settings |= {"anchors": 0, "dimension": 0, "embedding_dimension": 0}
    if not cell["dataset"].endswith("animals"):
        settings |= {"clusters": 0, "public_anchors": "rows", "sgl_beta": 100.0}
    if cell["dataset"] == "blobs" and cell["dimension"] != 1000:
        settings["dimension"] = 0
    if cell["dataset"] in UCI_SETS and cell["clustering"] != "auto":
        settings["clustering"] = "clr"
    if cell["approach"] == PUBLISHED:
        settings |= {"start": "paper"} | ({"embedding_dimension": 3} if cell["dataset"] == "blobs" else {})
    elif cell["solver"] != "exact":
        settings["solver"] = "auto"
    return settings


def departures(cell: dict[str, Any]) -> set[str]:
    """The keys in which a cell differs from its paper, or from our defaults where that is silent."""
    usual = ppda_settings(cell) if "approach" in cell else cloak_settings(cell)
    return {key for key, value in usual.items() if cell.get(key, value) != value}


def source_for(model: str, method: str) -> dict[str, str]:
    """The setting by which the paper crafts a cloak for this victim, or nothing for a method without a source."""
    if method not in ("emaxs", "emins", "eminf"):
        return {"source": ""} if method in WITHOUT_SOURCE else {"source": "gcn"}
    return {"source": "gcn" if model not in MODELS or (model == "gat" and method != "eminf") else model}


@cache
def published(table: str) -> dict[tuple[str, str], str]:
    """By row and column, whose parts are joined by "|". A figure is as printed; a deviation follows it after "/"."""
    text = (resources.files("graphveil.report") / "published" / f"{table}.csv").read_text()
    rows = csv.DictReader(text.splitlines())
    return {(row["row"], column): value for row in rows for column, value in row.items() if column != "row" and value}
