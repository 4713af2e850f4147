"""A table as HTML, CSV, Markdown and LaTeX. In each, users' names stay text."""

import csv
import io
import math
import re
from collections.abc import Iterable
from html import escape
from itertools import groupby

from graphveil.report.table import Entry, Table

MOST_ROWS_SHOWN = 1000
LATEX = {character: "\\" + character for character in "&%$#_{}"}
LATEX |= {character: "{" + character + "}" for character in "[]*"}
LATEX |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "±": r"$\pm$", "²": r"$^2$"}


def one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f]", " ", text)


def html_entry(entry: Entry) -> str:
    mean, _, spread = escape(entry.ours()).partition(" " if entry.runs.values else "\n")
    gaps = entry.gaps() and f'<div class="gap">{entry.gaps()}</div>'
    theirs = entry.theirs() and f'<div class="paper">{escape(entry.theirs())}</div>'
    return f"<td>{mean} <small>{spread}</small>{gaps}{theirs}</td>"


def as_html(table: Table) -> str:
    levels = len(table.columns[0])
    lines = ["<table><thead>"]
    for level in range(levels):
        stubs = "".join(f'<th class="stub" rowspan="{levels}">{escape(stub)}</th>' for stub in table.stubs)
        spans = groupby(column[: level + 1] for column in table.columns)
        heads = "".join(f'<th colspan="{len(list(same))}">{escape(key[-1])}</th>' for key, same in spans)
        lines.append(f"<tr>{stubs if level == 0 else ''}{heads}</tr>")
    lines.append("</thead><tbody>")
    previous: tuple[str, ...] = ()
    for key, entries in list(table.rows.items())[:MOST_ROWS_SHOWN]:
        shown = ["" if key[: i + 1] == previous[: i + 1] and len(key) < 4 else part for i, part in enumerate(key)]
        stubs = "".join(f'<th class="stub">{escape(part)}</th>' for part in shown)
        first = ' class="first"' if len(key) > 1 and key[:1] != previous[:1] else ""
        lines.append(f"<tr{first}>{stubs}{''.join(map(html_entry, entries))}</tr>")
        previous = key
    lines.append("</tbody></table>")
    if len(table.rows) > MOST_ROWS_SHOWN:
        lines.append(f"<p>The first {MOST_ROWS_SHOWN} of {len(table.rows)} rows. The files have all.</p>")
    return "\n".join(lines)


def as_csv(table: Table) -> str:
    """A line for each entry, with its numbers apart."""

    def texts(values: Iterable[str]) -> list[str]:
        return [
            "'" + text if re.match(r"\s*[-=+@]|[\t\r]", text) and not re.fullmatch(r"-?[\d.]+", text) else text
            for text in values
        ]

    out = io.StringIO()
    writer = csv.writer(out)
    figures = ("mean", "deviation", "seeds", "failed", "missing", "published", "published_deviation")
    writer.writerow([*texts(table.stubs), "column", *figures])
    for key, entries in table.rows.items():
        for column, entry in zip(table.columns, entries, strict=True):
            runs = entry.runs
            ours = ("" if math.isnan(value) else value for value in (runs.mean, runs.deviation))
            counts = (len(runs.values), runs.failed, runs.missing)
            writer.writerow([*texts([*key, ": ".join(column)]), *ours, *counts, *entry.published.partition("/")[::2]])
    return out.getvalue()


def grid_of(table: Table) -> list[list[list[str]]]:
    """Rows of cells of lines, the headings first."""
    head = [*([stub] for stub in table.stubs), *map(list, table.columns)]
    return [head, *([*([part] for part in key), *map(Entry.lines, entries)] for key, entries in table.rows.items())]


def as_markdown(table: Table) -> str:
    def text(line: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", one_line(line))

    head, *body = (["<br>".join(map(text, cell)) for cell in row] for row in grid_of(table))
    rows = (f"| {' | '.join(row)} |\n" for row in (head, ["---"] * len(head), *body))
    return f"**{text(table.title)}.** {text(table.caption)}\n\n{''.join(rows)}"


def as_latex(table: Table) -> str:
    def text(line: str) -> str:
        return "".join(LATEX.get(character, character) for character in one_line(line))

    def stacked(lines: list[str]) -> str:
        joined = r"\\".join(map(text, lines))
        return rf"\shortstack[r]{{{joined}}}" if len(lines) > 1 else joined

    head, *body = (" & ".join(map(stacked, row)) + r" \\" for row in grid_of(table))
    lines = [
        r"% Needs \usepackage{adjustbox,booktabs}.",
        r"\begin{table*}\centering",
        rf"\caption{{{text(table.title)}. {text(table.caption)}}}",
        r"\begin{adjustbox}{max width=\textwidth, max totalheight=0.85\textheight}",
        rf"\begin{{tabular}}{{{'l' * len(table.stubs)}{'r' * len(table.columns)}}}",
        *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}\end{adjustbox}\end{table*}",
    ]
    return "\n".join(lines) + "\n"
