"""Drawings of graphs, from the experiments `cloak-picture` and `ppda-picture`."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import NDArray

from graphveil.report.papers import APPROACHES, DATA_SETS, METHODS
from graphveil.report.plot import PALETTE, Plot, panels
from graphveil.report.runs import Study

Array = NDArray[Any]
COLOURS = np.array(PALETTE[1:] + PALETTE[:1])


def numbers(text: str) -> Array:
    return np.array(text.split(), float).astype(int)


def edges_in(text: str) -> Array:
    return numbers(text).reshape(-1, 2)


def layout(groups: Array, edges: Array) -> Array:
    """Fruchterman and Reingold's forces, from each group's own place on a circle, with a pull to the centre."""
    angles = 2 * np.pi * groups / (groups.max() + 1)
    draw = np.random.default_rng(0).normal(0, 0.15, (len(groups), 2))
    places = (np.column_stack([np.cos(angles), np.sin(angles)]) / 2 + draw).astype(np.float32)
    length = len(groups) ** -0.5
    for heat in np.linspace(0.1, 0.002, 200 if len(groups) < 200 else 60):
        norms = (places**2).sum(1)
        pushes = length**2 / np.maximum(norms[:, None] + norms - 2 * places @ places.T, 1e-5)
        np.fill_diagonal(pushes, 0)
        forces = places * (pushes.sum(1, keepdims=True) - 0.6) - pushes @ places
        gaps = places[edges[:, 0]] - places[edges[:, 1]]
        pulls = gaps * np.linalg.norm(gaps, axis=1, keepdims=True) / length * min(1, len(groups) / max(len(edges), 1))
        np.add.at(forces, edges[:, 0], -pulls)
        np.add.at(forces, edges[:, 1], pulls)
        places += forces * np.minimum(1, heat / (np.linalg.norm(forces, axis=1, keepdims=True) + 1e-9))
    return places


def draw_edges(panel: Axes, places: Array, edges: Any, **style: Any) -> None:
    panel.add_collection(LineCollection(list(places[np.array(list(edges), int).reshape(-1, 2)]), zorder=1, **style))
    panel.set_axis_off()


def clustered_graphs(study: Study) -> Iterator[Plot]:
    pictures = study.ppda_pictures
    shown: list[tuple[str, dict[str, Any] | None, str]] = []
    for name in pictures.values("dataset", DATA_SETS):
        rows = {approach: pictures.row(dataset=name, approach=approach) for approach in APPROACHES}
        first = next((row for row in rows.values() if row and row["groups"]), None)
        if first:
            shown += [
                (f"{name}\npooled rows", first, "pooled_"),
                *((f"{name}\n{key}", row, "") for key, row in rows.items()),
            ]
    if not shown:
        return
    figure, axes = panels([title if row else "" for title, row, _ in shown], columns=4, height=2.5, width=2.5)
    for panel, (_, row, prefix) in zip(axes, shown, strict=False):
        panel.set_axis_off()
        if not row or not row["groups"]:
            continue
        groups, edges = numbers(row[f"{prefix}groups"]), edges_in(row[f"{prefix}edges"])
        places = layout(groups, edges)
        draw_edges(panel, places, edges, colors="#bbbbbb", linewidths=0.3)
        panel.scatter(
            places[:, 0],
            places[:, 1],
            s=min(30, 1500 / len(groups) + 2),
            c=COLOURS[groups % len(COLOURS)],
            linewidths=0,
        )
        if not np.isnan(nmi := row["nonprivate_nmi" if prefix else "nmi"]):
            panel.set_title(f"{panel.get_title()}, NMI {nmi:.2f}", fontsize=10)
    caption = "PPDA's Figures 4, 5, 7 and 8: the learned graphs, coloured by cluster. Each has a layout of its own."
    yield Plot("clusters", "Clustered graphs", caption, figure)


def before_and_after(study: Study) -> Iterator[Plot]:
    pictures = study.cloak_pictures
    methods = ["clean", *(method for method in pictures.values("method", METHODS) if method != "clean")]
    shown: list[tuple[str, dict[str, Any] | None, str]] = []
    for name in pictures.values("dataset", DATA_SETS):
        rows = {method: pictures.row(dataset=name, method=method) for method in methods}
        if first := next(filter(None, rows.values()), None):
            shown += [
                (f"{name}\nclean", first, ""),
                *((f"{name}\n{key}", rows[key], "cloaked_") for key in methods[1:]),
            ]
    if not shown:
        return
    figure, axes = panels([title if row else "" for title, row, _ in shown], len(methods), height=2.4, width=2.1)
    for panel, (_, row, prefix) in zip(axes, shown, strict=False):
        panel.set_axis_off()
        if not row:
            continue
        labels, new_labels = numbers(row["labels"]), numbers(row[f"{prefix}labels"])
        old, new = ({tuple(edge) for edge in edges_in(row[key])} for key in ("edges", f"{prefix}edges"))
        places = layout(np.zeros_like(labels), edges_in(row["edges"]))
        draw_edges(panel, places, old & new, colors="#bbbbbb", linewidths=0.6)
        draw_edges(panel, places, new - old, colors="#0072b2", linewidths=1.6)
        draw_edges(panel, places, old - new, colors="#d55e00", linewidths=1.4, linestyles="dotted")
        rims = np.where(labels == new_labels, 0, 1.8).tolist()
        panel.scatter(
            places[:, 0], places[:, 1], s=40, c=COLOURS[new_labels % len(COLOURS)], edgecolors="black", linewidths=rims
        )
    caption = (
        "GraphCloak's Table V. Colours are node labels. A ringed node was relabelled, a blue edge added, and a dotted "
        "one removed."
    )
    yield Plot("before-after", "Graphs before and after cloaking", caption, figure)
