"""NetworkX graphs to a TU folder and back."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

from graphveil import tu

Data = Mapping[str, Any]


class Columns:
    """The data of nodes or of edges, as a file of labels, which are coded from 0, and a file of attributes."""

    def __init__(self, kind: str, items: Sequence[Data], labels: Sequence[str], attributes: Sequence[str]) -> None:
        for key in [*labels, *attributes]:
            if not all(key in item for item in items):
                raise ValueError(f"not every {kind} has {key!r}")
        self.kind, self.attributes = kind, attributes
        self.values = {key: list(dict.fromkeys(item[key] for item in items)) for key in labels}
        self.codes = {key: {value: code for code, value in enumerate(values)} for key, values in self.values.items()}

    def encode(self, items: Sequence[Data]) -> dict[str, tu.Array]:
        labels = [[codes[item[key]] for key, codes in self.codes.items()] for item in items]
        attributes = [[item[key] for key in self.attributes] for item in items]
        parts = {
            f"{self.kind}_labels": np.array(labels, np.int64).reshape(len(items), len(self.codes)),
            f"{self.kind}_attributes": np.array(attributes, np.float64).reshape(len(items), len(self.attributes)),
        }
        return {part: rows for part, rows in parts.items() if rows.shape[1] > 0}

    def decode(self, graph: tu.Graph, row: int) -> dict[str, Any]:
        labels, attributes = (graph.parts.get(f"{self.kind}_{part}") for part in ("labels", "attributes"))
        data = {} if attributes is None else dict(zip(self.attributes, attributes[row].tolist(), strict=True))
        if labels is not None:
            data |= {key: values[code] for (key, values), code in zip(self.values.items(), labels[row], strict=True)}
        return data


class Converter:
    """Writes graphs for `graphveil cloak`, and reads its output back as graphs of the same kind.

    `label` is the key of the class in `graph.graph`. Node data that is not named is copied back unchanged. All edge
    data has to be named, since a new edge that lacked some would stand out; `weight` always is.
    """

    def __init__(
        self,
        graphs: Iterable[Any],
        label: str = "label",
        *,
        node_labels: Sequence[str] = (),
        node_attributes: Sequence[str] = (),
        edge_labels: Sequence[str] = (),
        edge_attributes: Sequence[str] = (),
    ) -> None:
        self.graphs, self.label = list(graphs), label
        for number, graph in enumerate(self.graphs, 1):
            if graph.is_multigraph() or graph.is_directed() != self.graphs[0].is_directed():
                raise ValueError(f"graph {number}: all have to be of type Graph, or all of type DiGraph")
            if label not in graph.graph:
                raise ValueError(f"graph {number} has no graph.graph[{label!r}]")
            if isinstance(graph.graph[label], Real):
                tu.class_of(graph.graph[label], number)
        edges = [data for graph in self.graphs for *_, data in graph.edges(data=True)]
        unnamed = {key for data in edges for key in data} - {*edge_labels, *edge_attributes}
        if unnamed - {"weight"}:
            raise ValueError(f"name the edge data {sorted(unnamed - {'weight'})} in edge_labels or edge_attributes")
        nodes = [data for graph in self.graphs for data in graph.nodes.values()]
        self.nodes = Columns("node", nodes, node_labels, node_attributes)
        self.edges = Columns("edge", edges, edge_labels, [*edge_attributes, *unnamed])

    def write(self, folder: Path | str) -> None:
        classes: dict[Any, int] = {}
        converted = []
        for graph in self.graphs:
            places = {node: place for place, node in enumerate(graph)}
            arcs = list(graph.to_directed(as_view=True).edges(data=True))
            ends = np.array([(places[a], places[b]) for a, b, _ in arcs], np.int64).reshape(-1, 2)
            parts = self.nodes.encode(list(graph.nodes.values())) | self.edges.encode([data for *_, data in arcs])
            converted.append(
                tu.Graph(len(graph), ends, classes.setdefault(graph.graph[self.label], len(classes)), parts)
            )
        tu.write(converted, folder)

    def read(self, folder: Path | str) -> list[Any]:
        stored = tu.read(folder)
        tu.check_like(stored, [len(graph) for graph in self.graphs])
        graphs = []
        for original, changed in zip(self.graphs, stored, strict=True):
            graph, names = nx.create_empty_copy(original), list(original)
            for row, node in enumerate(names):
                graph.nodes[node].update(self.nodes.decode(changed, row))
            for row, (a, b) in enumerate(changed.arcs):
                graph.add_edge(names[a], names[b])
                graph.edges[names[a], names[b]].update(self.edges.decode(changed, row))
            graphs.append(graph)
        return graphs
