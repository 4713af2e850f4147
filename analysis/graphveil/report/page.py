"""Puts a sweep's report together."""

import base64
import re
import warnings
from collections import Counter
from collections.abc import Iterable
from html import escape
from importlib import resources
from itertools import chain

import matplotlib

from graphveil.report import formats
from graphveil.report.claims import claims
from graphveil.report.cloak_plots import cloak_plots
from graphveil.report.cloak_tables import cloak_tables
from graphveil.report.drawings import before_and_after, clustered_graphs
from graphveil.report.overview import failures, overview_tables
from graphveil.report.plot import STYLE, Plot
from graphveil.report.ppda_plots import ppda_plots
from graphveil.report.ppda_tables import ppda_tables
from graphveil.report.results import Sweep
from graphveil.report.runs import Study
from graphveil.report.table import Table

KINDS = {
    "csv": ("CSV", "text/csv"),
    "md": ("Markdown", "text/markdown"),
    "tex": ("LaTeX", "application/x-tex"),
    "pdf": ("PDF", "application/pdf"),
}
MOST_FAILURES_SHOWN = 50
KEY = (
    "<p>An entry is the mean ± the standard deviation over seeds, with the number of seeds in brackets. "
    '<span class="paper">The published figure</span> is below it, as are <span class="gap">failed and missing</span>'
    " cells.</p>"
)


def data_address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def plain_table(head: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    lines = ["".join(f"<td>{escape(str(cell))}</td>" for cell in row) for row in rows]
    heads = "".join(f"<th>{escape(name)}</th>" for name in head)
    return f'<table class="prose"><tr>{heads}</tr>{"".join(f"<tr>{line}</tr>" for line in lines)}</table>'


def place_of(item: Table | Plot) -> tuple[bool, int]:
    """Plots first, and then tables by their number in the paper."""
    number = re.search(r"table-(\d+)", item.name)
    return isinstance(item, Table), int(number[1]) if number else 99


class Report:
    """`html` is the page, and `files` has each of its tables and plots by name."""

    def __init__(self, sweep: Sweep, title: str) -> None:
        self.sweep = sweep
        self.study = Study(sweep.tables)
        self.files: dict[str, bytes] = {}
        self.links: list[str] = []
        self.parts: list[str] = []
        study = self.study
        self.add_section("Cells", self.cells())
        self.add_section("Claims", self.claims())
        with matplotlib.rc_context(STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from font")
            self.add_items("GraphCloak", chain(cloak_tables(study), cloak_plots(study), before_and_after(study)))
            self.add_items("PPDA", chain(ppda_tables(study), ppda_plots(study), clustered_graphs(study)))
        self.add_items("All results", overview_tables(sweep.tables))
        self.add_section("Origin", self.origin())
        style = (resources.files("graphveil.report") / "page.css").read_text()
        self.html = (
            '<!DOCTYPE html>\n<html lang="en"><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f"<title>{escape(title)}</title><style>{style}</style>\n<nav>{''.join(self.links)}</nav>\n"
            f"<main><h1>{escape(title)}</h1>\n{chr(10).join(self.parts)}</main></html>\n"
        )

    def add_section(self, title: str, body: str) -> None:
        anchor = title.lower().replace(" ", "-")
        self.links.append(f'<a href="#{anchor}"><b>{title}</b></a>')
        self.parts.append(f'<h2 id="{anchor}">{title}</h2>\n{body}')

    def add_items(self, section: str, items: Iterable[Table | Plot]) -> None:
        shown = []
        for item in items:
            item.caption = f"{item.caption} {self.study.take_remarks()}".strip()
            if isinstance(item, Plot) or item.rows:
                shown.append(item)
        if shown:
            self.add_section(section, KEY)
        for item in sorted(shown, key=place_of):
            self.links.append(f'<a href="#{item.name}">{escape(item.title.removeprefix(f"{section}, "))}</a>')
            body = self.table(item) if isinstance(item, Table) else self.plot(item)
            self.parts.append(f'<h3 id="{item.name}">{escape(item.title)}</h3>\n<p>{escape(item.caption)}</p>\n{body}')

    def downloads(self, name: str, contents: dict[str, bytes]) -> str:
        links = []
        for suffix, content in contents.items():
            self.files[f"{name}.{suffix}"] = content
            label, kind = KINDS[suffix]
            links.append(f'<a download="{name}.{suffix}" href="{data_address(kind, content)}">{label}</a>')
        return f'<p class="files">{" ".join(links)}</p>'

    def table(self, table: Table) -> str:
        texts = {"csv": formats.as_csv(table), "md": formats.as_markdown(table), "tex": formats.as_latex(table)}
        links = self.downloads(table.name, {suffix: text.encode() for suffix, text in texts.items()})
        return f'<div class="scroll">{formats.as_html(table)}</div>{links}'

    def plot(self, plot: Plot) -> str:
        source, width = data_address("image/png", plot.rendered("png")), round(110 * plot.figure.get_figwidth())
        image = f'<img alt="{escape(plot.title)}" width="{width}" src="{source}">'
        return image + self.downloads(plot.name, {"pdf": plot.rendered("pdf")})

    def cells(self) -> str:
        counts = {name: Counter(rows.status) for name, rows in self.sweep.tables.items() if not rows.empty}
        unknown = not self.sweep.knows_missing
        rows = [
            (name, count["ok"], count["failed"], "unknown" if unknown else count["missing"])
            for name, count in counts.items()
        ]
        total = sum(counts.values(), Counter())
        parts = [plain_table(("Experiment", "Done", "Failed", "Missing"), rows)]
        if total["failed"] or total["missing"]:
            parts.insert(0, f'<p class="alert">{total["failed"]} cells failed, and {total["missing"]} are missing.</p>')
        if unknown:
            parts.append("<p>Missing cells can be counted only beside the sweep's state and the program graphveil.</p>")
        if causes := sorted(failures(self.sweep.tables), key=lambda cause: -cause[1]):
            parts.append(f"<p>{len(causes)} cause(s) of failure, the commonest first:</p>")
            parts.append(plain_table(("Experiment", "Cells", "Message", "Such as"), causes[:MOST_FAILURES_SHOWN]))
        return "\n".join(parts)

    def claims(self) -> str:
        every = claims(self.study)
        tried = [claim for claim in every if claim.cases]
        rows = "".join(
            f'<tr><td class="stub">{claim.source}</td><td>{claim.text}<div class="detail">{claim.evidence}</div></td>'
            f'<td><span class="verdict {claim.verdict.split()[0]}">{claim.verdict}</span></td></tr>'
            for claim in tried
        )
        untried = "".join(f"<li>{claim.source}: {claim.text}</li>" for claim in every if not claim.cases)
        tally = ", ".join(f"{count} {word}" for word, count in Counter(claim.verdict for claim in tried).items())
        method = (
            f"<p><b>{tally}.</b> Each claim bounds the mean of a measure over its cases (data sets, victims). "
            "It is supported or contradicted when the 95% Student interval over seeds lies wholly on one side. Where a "
            f"paper gives no number, the bound is ours. {escape(self.study.take_remarks())}</p>"
        )
        table = f'<table class="prose"><tr><th>Source</th><th>Claim</th><th>Our runs</th></tr>{rows}</table>'
        summary = f"<summary>{len(every) - len(tried)} claim(s) have no runs here</summary>"
        rest = f"<details>{summary}<ul>{untried}</ul></details>"
        return (method + table if tried else "") + (rest if untried else "")

    def origin(self) -> str:
        attributes = dict(self.sweep.attributes)
        job = escape(str(attributes.pop("job", "")))
        facts = plain_table(("Attribute", "Value"), ((key, value) for key, value in attributes.items() if value != ""))
        return f"{facts}<details><summary>The latest job</summary><pre>{job}</pre></details>"
