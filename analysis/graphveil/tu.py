"""The TU text format, with every line kept as it is: direction, self loops and all."""

import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
NODE_PARTS = {"node_labels": np.int64, "node_attributes": np.float64}
EDGE_PARTS = {"edge_labels": np.int64, "edge_attributes": np.float64}


@dataclass
class Graph:
    nodes: int
    arcs: Array  # arcs x 2, with nodes from 0; an undirected edge is there in both directions
    label: int
    parts: dict[str, Array]  # by the name of their file: a row for each node or arc


def class_of(value: Any, number: int) -> int:
    if isinstance(value, float | np.floating) and not float(value).is_integer():
        raise ValueError(f"graph {number} has the label {value}: graphveil works on classes, not on regression targets")
    return int(value)


def write(graphs: Sequence[Graph], folder: Path | str) -> None:
    """Into a new folder, which appears whole or not at all."""
    folder = Path(folder).absolute()
    if folder.exists():
        raise FileExistsError(f"{folder} exists already")
    if any(graph.parts.keys() != graphs[0].parts.keys() for graph in graphs):
        raise ValueError("the graphs do not all have the same kinds of node and edge data")
    firsts = np.cumsum([1, *(graph.nodes for graph in graphs)])
    files = {part: np.vstack([graph.parts[part] for graph in graphs]) for part in graphs[0].parts}
    files["A"] = np.vstack([graph.arcs + first for graph, first in zip(graphs, firsts, strict=False)])
    files["graph_indicator"] = np.repeat(np.arange(1, len(graphs) + 1), np.diff(firsts))
    files["graph_labels"] = np.array([graph.label for graph in graphs])
    draft = Path(tempfile.mkdtemp(dir=folder.parent, prefix="."))
    try:
        (draft / folder.name / "raw").mkdir(parents=True)
        for part, rows in files.items():
            np.savetxt(draft / folder.name / "raw" / f"{folder.name}_{part}.txt", rows, fmt="%s", delimiter=", ")
        (draft / folder.name).rename(folder)
    finally:
        shutil.rmtree(draft)


def read(folder: Path | str) -> list[Graph]:
    def load(part: str, kind: type) -> Array | None:
        paths = list(Path(folder).rglob(f"*_{part}.txt"))
        if len(paths) > 1:
            raise ValueError(f"{folder} holds more than one data set")
        return np.loadtxt(paths[0], kind, delimiter=",", ndmin=2) if paths else None

    arcs, owners, labels = (load(part, np.int64) for part in ("A", "graph_indicator", "graph_labels"))
    if arcs is None or owners is None or labels is None:
        raise ValueError(f"{folder} is not a TU data set for classification")
    parts = {part: rows for part, kind in (NODE_PARTS | EDGE_PARTS).items() if (rows := load(part, kind)) is not None}

    def by_graph(graph_of_row: Array) -> list[Array]:
        ends = np.cumsum(np.bincount(graph_of_row - 1, minlength=len(labels)))
        return np.split(np.argsort(graph_of_row, kind="stable"), ends[:-1])

    graphs = []
    for nodes, lines, label in zip(by_graph(owners[:, 0]), by_graph(owners[arcs[:, 0] - 1, 0]), labels, strict=True):
        own = {part: rows[nodes if part in NODE_PARTS else lines] for part, rows in parts.items()}
        graphs.append(Graph(len(nodes), np.searchsorted(nodes, arcs[lines] - 1), int(label[0]), own))
    return graphs


def check_like(graphs: Sequence[Graph], sizes: Sequence[int]) -> None:
    if [graph.nodes for graph in graphs] != list(sizes):
        raise ValueError("the folder does not hold a version of these graphs: their numbers of nodes differ")
