"""PyTorch Geometric's `Data` objects to a TU folder and back."""

import copy
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import torch

from graphveil import tu

KINDS = {"x": "node", "edge_attr": "edge", "edge_weight": "edge", "edge_type": "edge"}


def one_hot_widths(rows: Any) -> list[int]:
    """Of the runs of columns in which each row has a single 1. None, unless all columns are in such runs."""
    if rows.dim() != 2 or not ((rows == 0) | (rows == 1)).all():
        return []
    sums = rows.int().cumsum(1)
    ends = {int(sums[0, column]): column + 1 for column in (sums == sums[0]).all(0).nonzero().flatten().tolist()}
    ends.pop(0, None)
    whole = list(ends) == list(range(1, len(ends) + 1)) and rows.shape[1] in ends.values()
    return [int(width) for width in np.diff([0, *ends.values()])] if whole else []


def degrees_of(graph: Any) -> Any:
    return torch.bincount(graph.edge_index[0], minlength=graph.num_nodes)


class Field:
    """One tensor of every graph. One-hot runs and whole-number types become labels, and the rest attributes."""

    def __init__(self, key: str, graphs: list[Any]) -> None:
        self.key, self.model = key, torch.cat([graph[key] for graph in graphs])
        if self.model.dim() > 2:
            raise ValueError(f"{key} has more than two dimensions")
        self.runs = one_hot_widths(self.model)
        categorical = not self.model.is_floating_point() or bool(((self.model == 0) | (self.model == 1)).all())
        self.part = f"{KINDS[key]}_{'labels' if categorical else 'attributes'}"
        self.width = len(self.runs) or (1 if self.model.dim() == 1 else self.model.shape[1])

    def encode(self, graph: Any) -> tu.Array:
        values = graph[self.key].detach().cpu()
        if self.runs:
            values = torch.column_stack([run.float().argmax(1) for run in values.split(self.runs, 1)])
        return np.asarray(values.reshape(-1, self.width).numpy(), (tu.NODE_PARTS | tu.EDGE_PARTS)[self.part])

    def decode(self, rows: tu.Array) -> Any:
        values = torch.from_numpy(rows)
        if self.runs:
            values = torch.hstack([torch.eye(width)[values[:, run]] for run, width in enumerate(self.runs)])
        return values.reshape(-1, *self.model.shape[1:]).to(self.model.dtype)


class Converter:
    """Writes graphs for `graphveil cloak`, and reads its output back as graphs with the same fields."""

    def __init__(self, dataset: Iterable[Any]) -> None:
        self.graphs = list(dataset)
        keys = set(self.graphs[0].keys())
        if unknown := keys - {*KINDS, "edge_index", "y", "num_nodes"}:
            raise ValueError(f"a cloak cannot keep {sorted(unknown)} in step with its edits; remove them first")
        for number, graph in enumerate(self.graphs, 1):
            if set(graph.keys()) != keys:
                raise ValueError(f"graph {number} has other fields than the first")
            if "y" not in keys or torch.as_tensor(graph.y).numel() != 1:
                raise ValueError(f"graph {number} needs one class in y")
        self.labels = [tu.class_of(torch.as_tensor(graph.y).item(), i) for i, graph in enumerate(self.graphs, 1)]
        self.fields = [Field(key, self.graphs) for key in KINDS if key in keys]
        for field in self.fields[: "x" in keys]:
            degrees = np.concatenate([degrees_of(graph) for graph in self.graphs])
            if (degrees == np.vstack([field.encode(graph) for graph in self.graphs]).T).all(1).any():
                raise ValueError("x holds the degrees, which would give the edits away; compute them after the cloak")

    def write(self, folder: Path | str) -> None:
        converted = []
        for graph, label in zip(self.graphs, self.labels, strict=True):
            parts = {
                part: np.hstack([field.encode(graph) for field in self.fields if field.part == part])
                for part in {field.part for field in self.fields}
            }
            converted.append(tu.Graph(graph.num_nodes, graph.edge_index.t().cpu().numpy(), label, parts))
        tu.write(converted, folder)

    def read(self, folder: Path | str) -> list[Any]:
        stored = tu.read(folder)
        tu.check_like(stored, [graph.num_nodes for graph in self.graphs])
        graphs = []
        for original, changed in zip(self.graphs, stored, strict=True):
            graph = copy.copy(original)
            graph.edge_index = torch.from_numpy(changed.arcs).t().contiguous()
            if "x" not in graph:
                graph.num_nodes = changed.nodes
            for field in self.fields:
                own, changed.parts[field.part] = np.hsplit(changed.parts[field.part], [field.width])
                graph[field.key] = field.decode(own)
            graphs.append(graph)
        return graphs
