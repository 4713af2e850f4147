"""PPDA's tables. Each case has a row for the paper's method, and one for each of our defaults."""

from collections.abc import Callable, Iterable, Iterator
from itertools import product

from graphveil.report import papers
from graphveil.report.papers import APPROACHES, FIELDS, PUBLISHED, UNDISTURBED
from graphveil.report.runs import Runs, Study
from graphveil.report.table import Entry, Key, Table, tabulate

DISTANCES = {"error": "relative_error", "r": "f_score", "2r / (1 + r)": "doubled_f_score"}
CLUSTERS: dict[Key, str] = {
    ("Distances", "error"): "relative_error",
    ("Neighbours", "r"): "f_score",
    ("Neighbours", "2r / (1 + r)"): "doubled_f_score",
    ("NMI", "pooled"): "nonprivate_nmi",
    ("NMI", "private"): "nmi",
    ("ARI", "pooled"): "nonprivate_ari",
    ("ARI", "private"): "ari",
    ("Privacy", "exposure"): "exposure",
}
SHARES = {"10% known": 0.1, "30% known": 0.3, "50% known": 0.5}
F_SCORE = "r is the share of true neighbours found, which is Eq. 23. The paper's F-scores match 2r / (1 + r)."


def measured(study: Study, metric: str, dataset: str, approach: str = PUBLISHED, **more: object) -> Runs:
    return study.ppda.runs(metric, dataset=dataset, approach=approach, **(UNDISTURBED | more))


def paper_table(
    name: str,
    title: str,
    caption: str,
    cases: dict[str, Iterable[str]],
    columns: Iterable[Key],
    measure: Callable[[Key, Key], Runs],
) -> Table:
    figures = papers.published(f"ppda-{name}")

    def entry(row: Key, column: Key) -> Entry:
        published = figures.get(("|".join(row[:-1]), "|".join(column)), "") if row[-1] == PUBLISHED else ""
        return Entry(measure(row, column), ".3g" if column[-1] == "error" else ".3f", published)

    stubs, kept, ran = tabulate((*cases, "Approach"), product(*cases.values(), APPROACHES), columns, entry)
    # The published figures stand beside our defaults' even where the paper's method was not run.
    rows = {key: [entry(key, column) for column in kept] for row in ran for key in ((*row[:-1], PUBLISHED), row)}
    rows = {key: entries for key, entries in rows.items() if any(entry.lines() for entry in entries)}
    return Table(f"ppda-table-{name}", f"PPDA, {title}", caption, stubs, kept, rows)


def ppda_tables(study: Study) -> Iterator[Table]:
    def field(row: Key, heading: str, share: float = 0) -> Runs:
        return measured(study, DISTANCES[heading], row[0], row[2], clients=int(row[1]), known_pairs=share)

    def clustered(row: Key, column: Key) -> Runs:
        return measured(study, CLUSTERS[column], *row)

    caption = f"The relative error of the distances, and how many neighbours they keep. {F_SCORE}"
    yield paper_table(
        "1",
        "Table 1: distances on random graphs",
        caption,
        {"Graph": FIELDS, "Clients": ("100", "500", "1000")},
        product(DISTANCES),
        lambda row, column: field(row, column[0]),
    )
    yield paper_table(
        "2",
        "Table 2: some distances between clients are known",
        caption,
        {"Graph": FIELDS, "Clients": ("100", "500")},
        product(SHARES, DISTANCES),
        lambda row, column: field(row, column[1], SHARES[column[0]]),
    )
    caption = f"Exposure is the share of the features' variance that the server can reconstruct. {F_SCORE}"
    yield paper_table("4", "Table 4: clustering", caption, {"Data set": papers.UCI_SETS}, CLUSTERS, clustered)
    names = ("blobs", "pancan", "STAND-IN for pancan", "animals", "STAND-IN for animals")
    caption += " A stand-in is generated, and says nothing about the real data."
    yield paper_table("figures", "Figures 4, 5 and 8: their scores", caption, {"Data set": names}, CLUSTERS, clustered)
