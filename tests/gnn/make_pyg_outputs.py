"""Prints pyg_outputs.txt: PyTorch Geometric's logits for the graphs and weights that network_test.cpp also builds.

./run --peers python tests/gnn/make_pyg_outputs.py > tests/gnn/pyg_outputs.txt
"""

import itertools

import torch
from torch import nn
from torch_geometric import nn as layers

FEATURES, WIDTH, CLASSES = 3, 20, 3
GRAPHS = [
    ([0, 1, 2, 0, 1, 1], [(0, 1), (0, 2), (1, 2), (2, 3), (3, 4)]),  # node 5 is isolated
    ([2, 0, 0, 0, 1], [(0, 1), (0, 2), (0, 3), (0, 4)]),
    ([1], []),
]


class Weights:
    """Entry (r, c) of the k-th matrix, inputs by outputs, is 0.4 sin(1 + 3k + 1.7r + 0.9c + 0.3rc)."""

    def __init__(self):
        self.count = itertools.count()

    def draw(self, rows, columns):
        r, c = torch.arange(rows).double()[:, None], torch.arange(columns).double()
        return 0.4 * torch.sin(1 + 3 * next(self.count) + 1.7 * r + 0.9 * c + 0.3 * r * c)

    def fill(self, linear):
        linear.weight.data = self.draw(*reversed(linear.weight.shape)).T
        if linear.bias is not None:
            linear.bias.data = self.draw(1, len(linear.bias))[0]
        return linear


def layer(model, inputs, weights):
    if model == "gin":
        first, second = nn.Linear(inputs, WIDTH), nn.Linear(WIDTH, WIDTH)
        conv = layers.GINConv(nn.Sequential(first, nn.ReLU(), second))
        weights.fill(first)
        weights.fill(second)
    elif model == "sage":
        conv = layers.SAGEConv(inputs, WIDTH)
        weights.fill(conv.lin_r)
        weights.fill(conv.lin_l)
    else:
        conv = (layers.GATConv if model == "gat" else layers.GCNConv)(inputs, WIDTH)
        weights.fill(conv.lin)
        if model == "gat":
            conv.att_src.data, conv.att_dst.data = weights.draw(2, WIDTH).view(2, 1, 1, WIDTH)
        conv.bias.data = weights.draw(1, WIDTH)[0]
    return conv


torch.set_default_dtype(torch.float64)
for model, readout in itertools.product(["gcn", "gat", "gin", "sage"], ["mean", "sum"]):
    weights = Weights()
    convs = [layer(model, inputs, weights) for inputs in (FEATURES, WIDTH, WIDTH)]
    head = nn.Sequential(weights.fill(nn.Linear(WIDTH, WIDTH)), nn.ReLU(), weights.fill(nn.Linear(WIDTH, CLASSES)))
    logits = []
    for tags, edges in GRAPHS:
        x = torch.eye(FEATURES)[tags]
        index = torch.tensor(edges + [edge[::-1] for edge in edges], dtype=torch.long).view(-1, 2).T
        for conv in convs:
            x = conv(x, index).relu()
        logits += head(x.mean(0) if readout == "mean" else x.sum(0)).tolist()
    print(model, readout, *(f"{logit:.8g}" for logit in logits))
