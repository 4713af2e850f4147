import random

import networkx as nx
import pytest
from graphveil.networkx import Converter
from harness import json_of


def graphs_of(directed):
    draw = random.Random(0)
    graphs = []
    for index in range(12):
        graph = nx.relabel_nodes(nx.gnm_random_graph(15, 40 * (index < 11), index, directed), lambda node: f"n{-node}")
        graph.add_edge("n0", "n0")
        graph.graph["label"] = ["ham", "spam"][index % 2]
        for data in graph.nodes.values():
            data.update(element=draw.choice("CNO"), mass=draw.random(), note="kept")
        for *_, data in graph.edges(data=True):
            data.update(weight=draw.random(), bond=draw.choice(["single", "double"]))
        graphs.append(graph)
    return graphs


@pytest.mark.parametrize("directed", [False, True])
def test_graphs_come_back_with_only_the_cloaks_edits(tmp_path, directed):
    graphs = graphs_of(directed)
    converter = Converter(graphs, node_labels=["element"], node_attributes=["mass"], edge_labels=["bond"])
    converter.write(tmp_path / "in")
    assert all(map(nx.utils.graphs_equal, converter.read(tmp_path / "in"), graphs))

    figures = json_of("cloak", "in", "-o", "out", "--method", "subinj", cwd=tmp_path)
    flips = relabels = 0
    for before, after in zip(graphs, converter.read(tmp_path / "out"), strict=True):
        assert (list(after), after.graph, after.is_directed()) == (list(before), before.graph, directed)
        assert all(after.edges[edge] == before.edges[edge] for edge in before.edges if edge in after.edges)
        assert all(data.keys() == {"weight", "bond"} for *_, data in after.edges(data=True))
        assert after.has_edge("n0", "n0")
        flips += nx.symmetric_difference(before.to_undirected(), after.to_undirected()).number_of_edges()
        relabels += sum(after.nodes[node] != before.nodes[node] for node in before)
    assert (flips, relabels) == (figures["edges_added"] + figures["edges_removed"], figures["labels_changed"])


def test_what_cannot_be_kept_is_refused():
    graphs = graphs_of(False)
    with pytest.raises(ValueError, match="name the edge data"):
        Converter(graphs)
    with pytest.raises(ValueError, match="type Graph"):
        Converter([nx.MultiGraph(graphs[0])])
    graphs[3].graph["label"] = 0.37
    with pytest.raises(ValueError, match=r"graph 4 .* regression"):
        Converter(graphs)
