"""Plots of the experiment `cloak`."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from graphveil.report.cloak_tables import accuracy, retained_skill, usual
from graphveil.report.papers import GRAPH_SETS, METHODS, MODELS
from graphveil.report.plot import Plot, add_legend, colour_of, draw_curve, panels
from graphveil.report.runs import Study


def sets_in(study: Study) -> list[str]:
    return study.cloak.values("dataset", GRAPH_SETS)


def methods_side_by_side(study: Study) -> Iterator[Plot]:
    methods, models = study.cloak.values("method", METHODS), study.cloak.values("model", MODELS)
    cells = {key: accuracy(study, *key) for key in product(sets_in(study), methods, models)}
    cells = {key: runs for key, runs in cells.items() if runs.values}
    names = list(dict.fromkeys(name for name, _, _ in cells))
    if not names:
        return
    figure, axes = panels(names, columns=2, width=5)
    for panel, name in zip(axes, names, strict=False):
        shown = [model for model in models if any((name, method, model) in cells for method in methods)]
        own = [method for method in methods if any((name, method, model) in cells for model in shown)]
        for (place, model), (slot, method) in product(enumerate(shown), enumerate(own)):
            if runs := cells.get((name, method, model)):
                x, spread = place + (slot + 0.5) * 0.8 / len(own) - 0.4, np.nan_to_num(runs.deviation)
                panel.bar(
                    x,
                    runs.mean,
                    0.8 / len(own),
                    yerr=spread,
                    color=colour_of(method),
                    label=method,
                    error_kw={"lw": 0.7},
                )
        panel.set_xticks(range(len(shown)), shown)
        panel.set_ylabel("Accuracy, %")
    add_legend(figure)
    yield Plot("methods", "The methods side by side", "GraphCloak's Figure 3. Lower is better protection.", figure)


def accuracy_against(study: Study, key: str, title: str, caption: str) -> Iterator[Plot]:
    def swept(name: str, model: str) -> dict[str, list[float]]:
        wanted = {"dataset": name, "model": model}
        levels = {
            method: study.cloak.values(key, method=method, **wanted) for method in study.cloak.values("method", METHODS)
        }
        return {method: values for method, values in levels.items() if len(values) > 1}

    cases = [case for case in product(sets_in(study), study.cloak.values("model", MODELS)) if swept(*case)]
    if not cases:
        return
    figure, axes = panels([f"{name}, {model}" for name, model in cases])
    for panel, (name, model) in zip(axes, cases, strict=False):
        for method, levels in swept(name, model).items():
            wanted = {"dataset": name, "model": model, "method": method}
            draw_curve(panel, method, {x: study.cloak.runs("accuracy", **wanted, **{key: x}) * 100 for x in levels})
        if (clean := accuracy(study, name, "clean", model)).values:
            panel.axhline(clean.mean, color=colour_of("clean"), linestyle="--", linewidth=1, label="clean")
        panel.set(xlabel=key.replace("_", " ").capitalize(), ylabel="Accuracy, %")
    if key == "budget":  # which it follows by default
        study.departures.difference_update([text for text in study.departures if text.startswith("edge_share")])
    add_legend(figure)
    yield Plot(key.replace("_", "-"), title, caption, figure)


def transfer(study: Study) -> Iterator[Plot]:
    def crossed(name: str, method: str) -> bool:
        wanted = {"dataset": name, "method": method}
        models = study.cloak.values("model", (), **wanted)
        sources = [study.cloak.values("source", (), model=model, **wanted) for model in models]
        return any(len(own) > 1 for own in sources)

    cases = [case for case in product(sets_in(study), study.cloak.values("method", METHODS)) if crossed(*case)]
    if not cases:
        return
    figure, axes = panels([", ".join(case) for case in cases], height=3.3, width=4)
    for panel, (name, method) in zip(axes, cases, strict=False):
        sources, models = (study.cloak.values(key, MODELS, dataset=name, method=method) for key in ("source", "model"))
        means = np.array(
            [[accuracy(study, name, method, model, source=source).mean for model in models] for source in sources]
        )
        changes = means - [accuracy(study, name, "clean", model).mean for model in models]
        panel.imshow(changes, cmap="RdBu_r", vmin=-30, vmax=30)
        for (row, column), mean in np.ndenumerate(means):
            change = changes[row, column]
            text = "no runs" if np.isnan(mean) else f"{mean:.1f}" + ("" if np.isnan(change) else f"\n({change:+.1f})")
            panel.text(column, row, text, ha="center", va="center", color="white" if abs(change) > 18 else "black")
        panel.set_xticks(range(len(models)), models)
        panel.set_yticks(range(len(sources)), sources)
        panel.set(xlabel="Victim", ylabel="Source")
    caption = "GraphCloak's Figure 6. Accuracy in percent, and its change from clean training. Blue protects."
    yield Plot("transfer", "Transfer between models", caption, figure)


def time_against_protection(study: Study) -> Iterator[Plot]:
    points: dict[str, dict[str, tuple[float, float]]] = {}
    for name, method in product(sets_in(study), study.cloak.values("method", METHODS)):
        times = [usual(study.cloak, "craft_seconds", name, method, model=model) for model in MODELS]
        skill = retained_skill(study, name, method)
        if method != "clean" and skill is not None:
            points.setdefault(name, {})[method] = (next(runs.mean for runs in times if runs.values), skill)
    if not points:
        return
    figure, axes = panels(list(points))
    for panel, own in zip(axes, points.values(), strict=False):
        for method, point in own.items():
            panel.plot(*point, "o", markersize=7, color=colour_of(method), label=method, clip_on=False)
        panel.set(xscale="log", xlabel="Seconds to craft", ylabel="Retained skill")
        panel.set_ylim(0, 1.1 * max(1, *(skill for _, skill in own.values())))
        panel.xaxis.set_major_formatter("{x:g}")
        panel.tick_params(which="minor", labelbottom=False)
    add_legend(figure)
    caption = (
        "After GraphCloak's Figure 4. Retained skill is the victims' distance from chance in balanced accuracy, as a "
        "share of what they reach on clean graphs: 0 is perfect protection, and 1 is none."
    )
    yield Plot("time", "Time against protection", caption, figure)


def cloak_plots(study: Study) -> Iterator[Plot]:
    yield from methods_side_by_side(study)
    yield from time_against_protection(study)
    yield from accuracy_against(study, "budget", "Accuracy against the budget", "Bars are one deviation over seeds.")
    caption = "GraphCloak's Figure 5. Bars are one deviation over seeds."
    yield from accuracy_against(study, "poison_rate", "Accuracy against the share of graphs cloaked", caption)
    yield from transfer(study)
