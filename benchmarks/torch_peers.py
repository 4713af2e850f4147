"""What graphveil does to graphs, in PyTorch and PyTorch Geometric, as fast as we could make it there.

Batches are collated, padded and normalised once, outside the timed part, and Adam is fused.
"""

import time
import warnings
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, one_hot
from torch_geometric import nn as geometric
from torch_geometric.data import Batch, Data
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import scatter, softmax, to_dense_adj, to_dense_batch, to_torch_csr_tensor

torch.set_num_threads(1)
warnings.filterwarnings("ignore", message=".*[Ss]parse.*")
GRAPHS_TIMED = 384


@dataclass(frozen=True)
class Shape:
    model: str = "gcn"
    width: int = 32
    depth: int = 3
    batch: int = 32


@cache
def sample_of(archive: Path) -> list[Any]:
    """Graphs spread evenly over the range of sizes, in random order, with one-hot labels or degrees."""
    with zipfile.ZipFile(archive) as files:
        parts = {
            part: pd.read_csv(files.open(name), header=None, dtype=np.int32).to_numpy()
            for name in files.namelist()
            for part in ("A", "graph_indicator", "graph_labels", "node_labels")
            if name.endswith(f"_{part}.txt")
        }
    owners = parts["graph_indicator"][:, 0] - 1
    arcs = parts["A"].astype(np.int64) - 1
    keys = np.sort(arcs[:, 0] * len(owners) + arcs[:, 1])
    arcs = np.stack(np.divmod(keys[np.diff(keys, prepend=-1) > 0], len(owners)))
    arcs = arcs[:, arcs[0] != arcs[1]]
    values = parts["node_labels"][:, 0] if "node_labels" in parts else np.bincount(arcs[0], minlength=len(owners))
    tokens = torch.tensor(np.unique(values, return_inverse=True)[1])
    labels = torch.tensor(np.unique(parts["graph_labels"][:, 0], return_inverse=True)[1])
    nodes = np.searchsorted(owners, np.arange(len(labels) + 1))
    edges = np.searchsorted(arcs[0], nodes)
    count = min(GRAPHS_TIMED, len(labels) // 32 * 32)
    chosen = np.argsort(np.diff(nodes))[((np.arange(count) + 0.5) * len(labels) / count).astype(int)]
    return [
        Data(
            x=one_hot(tokens[nodes[i] : nodes[i + 1]], int(tokens.max()) + 1).float(),
            edge_index=torch.tensor(arcs[:, edges[i] : edges[i + 1]] - nodes[i]),
            y=labels[i : i + 1],
            budget=torch.tensor([min((edges[i + 1] - edges[i]) // 20, (nodes[i + 1] - nodes[i]) ** 2 // 20)]),
        )
        for i in np.random.default_rng(0).permutation(chosen)
    ]


class SoftMedian(nn.Module):  # type: ignore[misc]
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.linear, self.bias = nn.Linear(inputs, outputs, bias=False), nn.Parameter(torch.zeros(outputs))

    def forward(self, x: Tensor, links: tuple[Tensor, Tensor, Tensor, Tensor, Tensor]) -> Tensor:
        sources, targets, weights, padded_sources, padded_weights = links
        x = self.linear(x)
        with torch.no_grad():
            order = x[padded_sources].transpose(1, 2).contiguous().argsort(2)
            running = padded_weights[:, None].expand_as(order).gather(2, order).cumsum(2)
            places = order.gather(2, torch.searchsorted(running, running[..., -1:] / 2))
            owners = padded_sources.gather(1, places[..., 0])
        heard = x.index_select(0, sources)
        gaps = (heard - x.gather(0, owners).index_select(0, targets)).norm(dim=1)
        shares = softmax(weights.log() - gaps / x.size(1) ** 0.5, targets, num_nodes=len(x))
        return scatter(heard * shares[:, None], targets, 0, len(x)) * padded_weights.sum(1, keepdim=True) + self.bias


def layer_of(model: str, inputs: int, outputs: int) -> Any:
    if model == "gcn":
        return geometric.GCNConv(inputs, outputs, normalize=False)
    if model == "gin":
        return geometric.GINConv(geometric.MLP([inputs, outputs, outputs], norm=None))
    return {"gat": geometric.GATConv, "sage": geometric.SAGEConv, "soft-median": SoftMedian}[model](inputs, outputs)


def links_of(batch: Any, model: str) -> Any:
    if model == "gat":
        return batch.edge_index
    index, weights = batch.edge_index, torch.ones(batch.num_edges)
    if model in ("gcn", "soft-median"):
        index, weights = gcn_norm(index, num_nodes=batch.num_nodes)
    if model != "soft-median":
        return to_torch_csr_tensor(index, weights, size=(batch.num_nodes, batch.num_nodes))
    targets, order = index[1].sort(stable=True)
    entries = (index[0, order], weights[order])
    return entries[0], targets, entries[1], *(to_dense_batch(values, targets)[0] for values in entries)


class Network:
    def __init__(self, archive: Path, shape: Shape, padded: bool) -> None:
        # Batches of like graphs spare the peer most of its padding, though they are no fair draw for training.
        graphs = sorted(sample_of(archive), key=lambda graph: graph.num_nodes) if padded else sample_of(archive)
        self.batches = [Batch.from_data_list(graphs[i : i + shape.batch]) for i in range(0, len(graphs), shape.batch)]
        for batch in self.batches:
            batch.links = links_of(batch, shape.model)
        sizes = [graphs[0].num_features] + [shape.width] * (shape.depth - 1)
        self.layers = [layer_of(shape.model, size, shape.width) for size in sizes]
        self.head = geometric.MLP([shape.width, shape.width, 1 + max(int(graph.y) for graph in graphs)], norm=None)
        weights = nn.ModuleList([*self.layers, self.head]).parameters()
        self.optimiser = torch.optim.Adam(weights, lr=0.005, weight_decay=1e-4, fused=True)

    def loss(self, batch: Any, x: Tensor, *links: Any) -> Tensor:
        for layer in self.layers:
            x = layer(x, *(links or [batch.links])).relu()
        return cross_entropy(self.head(geometric.global_mean_pool(x, batch.batch, len(batch.y))), batch.y)

    def learn(self, loss: Tensor) -> None:
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()

    def train(self, batch: Any) -> None:
        self.learn(self.loss(batch, batch.x))

    def flipped_loss(self, batch: Any, direction: int) -> Tensor:
        """A GCN's gradient for all pairs, on a dense batch; then its loss after the best flips, on the edge list."""
        adjacency = batch.adjacency.detach().requires_grad_()
        scale = (adjacency.sum(2, keepdim=True) + 1).rsqrt()
        x = batch.padded
        for layer in self.layers:
            x = layer.lin(x) * scale
            x = ((adjacency @ x + x) * scale + layer.bias).relu()
        loss = cross_entropy(self.head((x * batch.shares).sum(1)), batch.y)
        (gradient,) = torch.autograd.grad(loss, adjacency)
        gains = ((gradient + gradient.mT) * batch.changes * direction).flatten(1)
        best, places = gains.topk(int(batch.budget.max()))
        chosen = (best > 0) & (torch.arange(best.size(1)) < batch.budget[:, None])
        flips = torch.zeros_like(gains, dtype=torch.bool).scatter_(1, places, chosen).view_as(adjacency)
        graph, row, column = (batch.with_loops ^ flips ^ flips.mT).nonzero().T
        row, column = row + batch.ptr[graph], column + batch.ptr[graph]
        degrees = row.bincount()
        offsets = torch.cat([degrees.new_zeros(1), degrees.cumsum(0)])
        links = torch.sparse_csr_tensor(offsets, column, (degrees[row] * degrees[column]).rsqrt(), (len(degrees),) * 2)
        return self.loss(batch, batch.x, links)

    def pad(self) -> None:
        for batch in self.batches:
            batch.padded, present = to_dense_batch(batch.x, batch.batch)
            batch.adjacency = to_dense_adj(batch.edge_index, batch.batch)
            batch.with_loops = batch.adjacency.bool() | present.diag_embed()
            batch.shares = (present / present.sum(1, keepdim=True))[..., None]
            batch.changes = ((1 - 2 * batch.adjacency) * present[:, None] * present[..., None]).triu(1)

    def moved(self, batch: Any, step: float) -> tuple[Tensor, Tensor]:
        """The features after four signed steps, and the first gradient."""
        x, gradients = batch.x, []
        for _ in range(4):
            x = x.detach().requires_grad_()
            gradients += torch.autograd.grad(self.loss(batch, x), x)
            x = x.detach().add(gradients[-1].sign(), alpha=step)
        return x, gradients[0]

    def emins(self, batch: Any) -> None:
        self.learn(self.flipped_loss(batch, -1))

    def eminf(self, batch: Any) -> None:
        x, gradient = self.moved(batch, -0.025)
        sums = (5 * x).softmax(1).cumsum(1)
        drawn = torch.searchsorted(sums, torch.rand(len(x), 1)).clamp_max(x.size(1) - 1)
        gains, present = to_dense_batch((gradient * batch.x).sum(1) - gradient.gather(1, drawn)[:, 0], batch.batch)
        chosen = ((gains.argsort(1, descending=True).argsort(1) < batch.budget[:, None]) & (gains > 0))[present]
        self.learn(self.loss(batch, torch.where(chosen[:, None], torch.zeros_like(x).scatter_(1, drawn, 1), batch.x)))

    def adversarial_structure(self, batch: Any) -> None:
        self.train(batch)
        self.learn(self.flipped_loss(batch, 1))

    def adversarial_features(self, batch: Any) -> None:
        self.train(batch)
        self.learn(self.loss(batch, self.moved(batch, 0.025)[0]))


def fastest_pass(step: Callable[[Any], None], batches: Sequence[Any]) -> float:
    step(batches[0])
    passes: list[float] = []
    while len(passes) < 5 and sum(passes) < 0.5:
        start = time.perf_counter()
        for batch in batches:
            step(batch)
        passes.append(time.perf_counter() - start)
    return 1e3 * min(passes) / len(batches)


def step_milliseconds(archive: Path, work: str, shape: Shape) -> float:
    """`work` is train, a cloak or a defence."""
    dense = work in ("emins", "adversarial-structure")
    network = Network(archive, shape, padded=dense or shape.model == "soft-median")
    if dense:
        network.pad()
    return fastest_pass(getattr(network, work.replace("-", "_")), network.batches)
