"""Plots of the experiments `ppda` and `ppda-picture`."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from graphveil.report.papers import APPROACHES, DATA_SETS, FIELDS
from graphveil.report.plot import Plot, add_legend, colour_of, draw_curve, panels
from graphveil.report.ppda_tables import measured
from graphveil.report.runs import Study


def true_against_estimated(study: Study) -> Iterator[Plot]:
    pictures = study.ppda_pictures
    rows = {
        key: pictures.row(dataset=key[0], approach=key[1])
        for key in product(pictures.values("dataset", DATA_SETS), APPROACHES)
    }
    names = list(dict.fromkeys(name for (name, _), row in rows.items() if row))
    if not names:
        return
    figure, axes = panels(names, height=3)
    for (panel, name), approach in product(zip(axes, names, strict=False), APPROACHES):
        if row := rows[name, approach]:
            x, y = (np.array(row[key].split(), float) for key in ("estimated_distances", "true_distances"))
            panel.plot(x, y, ".", markersize=2, alpha=0.6, color=colour_of(approach))
            panel.plot([], [], "o", color=colour_of(approach), label=approach)
            panel.axline((y[0], y[0]), slope=1, color="black", linewidth=0.4)
            panel.set(xlabel="Estimated distance", ylabel="True distance")
    add_legend(figure)
    caption = "PPDA's Figure 3, for 1,000 random pairs of clients. Exact estimates lie on the line."
    yield Plot("distances", "True against estimated distances", caption, figure)


def noise_curves(study: Study) -> Iterator[Plot]:
    def levels(name: str, clients: int) -> list[float]:
        return study.ppda.values("noise", dataset=name, clients=clients)

    cases = [
        case
        for case in product(study.ppda.values("dataset", FIELDS), study.ppda.values("clients"))
        if len(levels(*case)) > 1
    ]
    if not cases:
        return
    metrics = {"f_score": "F-score", "relative_error": "Relative error"}
    titles = [f"{name}, {clients} clients" if clients else name for name, clients in cases]
    figure, axes = panels([title for title in titles for _ in metrics], columns=2, height=2.3, width=4)
    for panel, ((name, clients), metric) in zip(axes, product(cases, metrics), strict=False):
        for approach in APPROACHES:
            points = {
                x: measured(study, metric, name, approach, clients=clients, noise=x) for x in levels(name, clients)
            }
            draw_curve(panel, approach, points)
        panel.set(xlabel="Noise", ylabel=metrics[metric])
    add_legend(figure)
    yield Plot("noise", "Noisy distances", "PPDA's Figure 6. Bars are one deviation over seeds.", figure)


def exposure_against_accuracy(study: Study) -> Iterator[Plot]:
    """A point for each combination of settings, with no preference for the paper's."""
    metrics = {"f_score": "Share of neighbours found", "nmi": "NMI against the labels"}
    figure, axes = panels(["Neighbours", "Clusters"], height=3.4, width=4.5)
    cells = [cell for cell in study.ppda.variants if not cell["dataset"].startswith("STAND-IN")]
    for (panel, metric), (approach, marker) in product(
        zip(axes, metrics, strict=True), zip(APPROACHES, "osD", strict=True)
    ):
        pairs = [
            [study.ppda.runs(key, **cell) for key in ("exposure", metric)]
            for cell in cells
            if cell["approach"] == approach
        ]
        if points := [(x.mean, y.mean) for x, y in pairs if x.values and y.values]:
            panel.plot(*np.array(points).T, marker, color=colour_of(approach), label=approach, alpha=0.6, clip_on=False)
        panel.set(xlabel="Exposure", ylabel=metrics[metric], xlim=(-0.02, 1.02), ylim=(0, 1.02))
    if any(panel.lines for panel in axes):
        add_legend(figure)
        caption = (
            "Exposure is the share of the features' variance that the server can reconstruct, so the top left is best. "
            "Each point is a data set under one choice of settings."
        )
        yield Plot("exposure", "Exposure against accuracy", caption, figure)


def ppda_plots(study: Study) -> Iterator[Plot]:
    for plots in (true_against_estimated, noise_curves, exposure_against_accuracy):
        yield from plots(study)
