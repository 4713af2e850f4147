"""Needs PyTorch Geometric: `./run --peers python -m pytest` this file."""

import pytest
import torch
from graphveil.pyg import Converter
from harness import json_of
from torch_geometric.data import Data
from torch_geometric.datasets import TUDataset
from torch_geometric.transforms import OneHotDegree
from torch_geometric.utils import erdos_renyi_graph

FEATURES = {
    "one-hot": lambda: {"x": torch.eye(4)[torch.randint(4, (15,))]},
    "two runs": lambda: {"x": torch.hstack([torch.eye(n)[torch.randint(n, (15,))] for n in (7, 3)])},
    "columns": lambda: {"x": torch.randint(5, (15, 3))},
    "real": lambda: {"x": torch.randn(15, 2)},
    "none": lambda: {"num_nodes": 15},
}


def graphs_of(features):
    torch.manual_seed(0)
    graphs = []
    for index in range(12):
        arcs = erdos_renyi_graph(15, 0.3, directed=features == "real")
        graph = Data(edge_index=arcs, y=torch.tensor([index % 2]), **FEATURES[features]())
        graph.update({"edge_weight": torch.rand(arcs.shape[1]), "edge_attr": torch.eye(3)[arcs.sum(0) % 3]})
        graphs.append(graph)
    return graphs


def assert_same(graphs, others):
    for graph, other in zip(graphs, others, strict=True):
        torch.testing.assert_close(graph.to_dict(), other.to_dict(), rtol=0, atol=0)


@pytest.mark.parametrize("features", FEATURES)
def test_graphs_go_both_ways_and_tudataset_loads_the_cloak(tmp_path, features):
    graphs = graphs_of(features)
    converter = Converter(graphs)
    converter.write(tmp_path / "in")
    assert_same(converter.read(tmp_path / "in"), graphs)

    assert json_of("cloak", "in", "-o", "out", cwd=tmp_path)["edits"] > 0
    cloaked = converter.read(tmp_path / "out")
    assert_same(graphs, graphs_of(features))
    for ours, theirs in zip(cloaked, TUDataset(tmp_path, "out", use_edge_attr=True), strict=True):
        assert (ours.num_nodes, ours.y) == (theirs.num_nodes, theirs.y)
        assert features != "two runs" or torch.equal(ours.x, theirs.x)
        assert torch.equal(ours.edge_index, theirs.edge_index)
        assert torch.equal(torch.column_stack([ours.edge_weight, ours.edge_attr]), theirs.edge_attr)


def test_what_cannot_be_kept_is_refused():
    graphs = graphs_of("none")
    with pytest.raises(ValueError, match="degrees"):
        Converter(map(OneHotDegree(14), graphs))
    graphs[1].y = torch.tensor([0.5])
    with pytest.raises(ValueError, match="regression"):
        Converter(graphs)
    graphs[0].smiles = "CCO"
    with pytest.raises(ValueError, match="smiles"):
        Converter(graphs)
