"""What the plots share."""

import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from graphveil.report import papers
from graphveil.report.runs import Runs

# Users' names are no formulas.
STYLE: Any = {"text.parse_math": False, "font.size": 9, "axes.spines.top": False, "axes.spines.right": False}
STYLE |= {"pdf.fonttype": 42, "axes.formatter.useoffset": False, "figure.constrained_layout.h_pad": 0.08}
MOST_PANELS = 24

# Okabe and Ito's colours, which colour-blind readers can tell apart.
PALETTE = ("#555555", "#56b4e9", "#cc79a7", "#0072b2", "#009e73", "#e69f00", "#d55e00", "#882255", "#999933", "#332288")
COLOURS = dict(zip((*papers.METHODS, "veil", "subinj-budget"), PALETTE, strict=False))
COLOURS |= dict(zip(papers.APPROACHES, PALETTE[3:7:3] + PALETTE[4:5], strict=True))


@dataclass
class Plot:
    name: str  # of its file
    title: str
    caption: str
    figure: Figure

    def rendered(self, kind: str) -> bytes:
        buffer = io.BytesIO()
        self.figure.savefig(buffer, format=kind, dpi=150, metadata={"CreationDate": None} if kind == "pdf" else None)
        return buffer.getvalue()


def colour_of(name: str) -> str:
    return COLOURS.get(name) or PALETTE[7 + sum(name.encode()) % 3]


def panels(
    titles: Sequence[str], columns: int = 3, height: float = 2.7, width: float = 3.3
) -> tuple[Figure, list[Axes]]:
    """One for each title, up to a limit."""
    shown = min(len(titles), MOST_PANELS)
    columns = 2 if shown == 4 and columns == 3 else min(columns, shown)
    rows = math.ceil(shown / columns)
    figure = Figure(figsize=(max(width * columns, 4.5), height * rows + 0.4), layout="constrained")
    if shown < len(titles):
        figure.suptitle(f"The first {shown} of {len(titles)} panels")
    axes = [figure.add_subplot(rows, columns, place + 1) for place in range(shown)]
    for panel, title in zip(axes, titles, strict=False):
        panel.set_title(title if len(title) < 48 else "…" + title[-45:], fontsize=10)
    return figure, axes


def add_legend(figure: Figure) -> None:
    entries = {
        label: handle for axes in figure.axes for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if entries:
        columns = min(len(entries), int(figure.get_figwidth() / 1.1))
        figure.legend(entries.values(), entries.keys(), loc="outside lower center", ncols=columns, frameon=False)


def draw_curve(axes: Axes, name: str, points: Mapping[float, Runs]) -> None:
    """Means, with a bar of one deviation."""
    done = {x: runs for x, runs in points.items() if runs.values}
    if done:
        means, deviations = zip(*((runs.mean, np.nan_to_num(runs.deviation)) for runs in done.values()), strict=True)
        axes.errorbar(
            list(done), means, deviations, marker="o", markersize=4, capsize=2, color=colour_of(name), label=name
        )
