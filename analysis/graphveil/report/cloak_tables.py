"""GraphCloak's tables. Methods that the paper lacks are further rows."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import product

from graphveil.report import papers
from graphveil.report.papers import DETECTORS, GRAPH_SETS, METHODS, MODELS, PROPOSED, WHOLLY_CLOAKED
from graphveil.report.runs import Experiment, Runs, Study
from graphveil.report.table import Entry, Key, Table, tabulate

Measure = tuple[Runs, str]  # with the format of its numbers


def usual(experiment: Experiment, metric: str, dataset: str, method: str, **more: object) -> Runs:
    """Wholly cloaked at the paper's budget, and undefended, unless `more` says otherwise."""
    wanted = {"dataset": dataset, "method": method, "defence": "none"} | WHOLLY_CLOAKED | more
    if method in papers.WITHOUT_SOURCE or method not in METHODS:
        wanted.pop("source", None)
    if method == "clean":
        wanted |= WHOLLY_CLOAKED
    return experiment.runs(metric, **wanted)


def accuracy(study: Study, dataset: str, method: str, model: str, **more: object) -> Runs:
    return usual(study.cloak, "accuracy", dataset, method, model=model, **more) * 100


def retained_skill(study: Study, dataset: str, method: str) -> float | None:
    """Over the victims that have both clean and cloaked runs."""
    runs = [[usual(study.cloak, "lead", dataset, name, model=model) for name in (method, "clean")] for model in MODELS]
    pairs = [(cloaked.mean, clean.mean) for cloaked, clean in runs if (cloaked - clean).values]
    whole = sum(clean for _, clean in pairs)
    return sum(abs(cloaked) for cloaked, _ in pairs) / whole if whole > 0 else None


def adversary_of(method: str) -> str:
    return "adversarial-features" if method == "eminf" else "adversarial-structure"


def methods_in(experiment: Experiment, published: Iterable[str] = METHODS) -> list[str]:
    return [*published, *(method for method in experiment.values("method") if method not in METHODS)]


def paper_table(
    number: int,
    title: str,
    caption: str,
    rows: dict[str, Iterable[str]],
    columns: Iterable[Iterable[str]],
    measure: Callable[..., Measure],
) -> Table:
    """Rows and columns are products of their parts. `measure` takes the parts of both."""
    figures = papers.published(f"graphcloak-{number}")

    def entry(row: Key, column: Key) -> Entry:
        return Entry(*measure(*row, *column), figures.get(("|".join(row), "|".join(column)), ""))

    body = tabulate(tuple(rows), product(*rows.values()), product(*columns), entry)
    return Table(f"graphcloak-table-{number}", f"GraphCloak, Table {title}", caption, *body)


def accuracy_tables(study: Study) -> Iterator[Table]:
    rows: dict[str, Iterable[str]] = {"Victim": MODELS, "Method": methods_in(study.cloak)}
    caption = "Accuracy on clean test graphs, in percent. Lower is better protection."
    yield paper_table(
        2,
        "II: the main results",
        caption,
        rows,
        [GRAPH_SETS],
        lambda model, method, name: (accuracy(study, name, method, model), ".1f"),
    )

    def balanced(row: Key, column: Key) -> Entry:
        return Entry(usual(study.cloak, "balanced_accuracy", column[0], row[1], model=row[0]) * 100, ".1f")

    yield Table(
        "graphcloak-table-2-balanced",
        "GraphCloak, Table II as balanced accuracy",
        "In percent. A constant guess scores 100 over the number of classes here, whichever class it names.",
        *tabulate(tuple(rows), product(*rows.values()), product(GRAPH_SETS), balanced),
    )
    if all(study.cloak.matching(source="gcn", model=model) for model in ("gat", "gin")):
        yield paper_table(
            8,
            "VIII: cloaks from a GCN against other victims",
            caption,
            rows | {"Victim": ("gat", "gin")},
            [("IMDB-MULTI", "ENZYMES", "IMDB-BINARY")],
            lambda model, method, name: (accuracy(study, name, method, model, source="gcn"), ".1f"),
        )


def statistics_tables(study: Study) -> Iterator[Table]:
    metrics = {
        "edges": ("edges_after", 1, ".1f"),
        "edges, % change": ("edge_change", 100, "+.2f"),
        "density": ("density_after", 1, ".3f"),
        "density, % change": ("density_change", 100, "+.2f"),
    }

    def measure(model: str, method: str, name: str, heading: str) -> Measure:
        metric, factor, digits = metrics[heading]
        return usual(study.cloak, metric, name, method, model=model) * factor, digits

    rows: dict[str, Iterable[str]] = {"Source": MODELS, "Method": methods_in(study.cloak, ("clean", *PROPOSED))}
    caption = "Means over the released graphs. An edge counts once, and density is E / V²."
    yield paper_table(3, "III: changes in statistics", caption, rows, [("PROTEINS", "IMDB-BINARY"), metrics], measure)
    yield paper_table(11, "XI: edges and density", caption, rows, [GRAPH_SETS, ("edges", "density")], measure)
    yield paper_table(
        10,
        "X: the time to craft a cloak",
        "Seconds on one core, with a GCN source. The paper's are from other hardware.",
        {"Data set": GRAPH_SETS},
        [methods_in(study.cloak, ("random", "subinj", "eminf", "emins", "emaxs"))],
        lambda name, method: (usual(study.cloak, "craft_seconds", name, method, model="gcn", source="gcn"), ".3g"),
    )


def detector_tables(study: Study) -> Iterator[Table]:
    def score(source: str, detector: str, name: str, method: str, metric: str = "mean_score") -> Measure:
        return usual(study.detect, metric, name, method, detector=detector, **papers.source_for(source, method)), ".3g"

    def on_imdb(detector: str, method: str, heading: str) -> Measure:
        cloaked, clean = (score("gcn", detector, "IMDB-BINARY", name)[0] for name in (method, "clean"))
        if heading == "score":
            return cloaked, ".3g"
        change = (cloaked - clean) * (100 / clean.mean) if clean.mean else Runs()
        return Runs() if method == "clean" else change, "+.1f"

    methods = methods_in(study.detect, ("clean", *PROPOSED))
    caption = "Mean outlier scores. Our detectors work on blocks of graphs, so their scales are not the paper's."
    detectors: dict[str, Iterable[str]] = {"Detector": DETECTORS}
    yield paper_table(4, "IV: detectors on IMDB-BINARY", caption, detectors, [methods, ("score", "% change")], on_imdb)
    yield paper_table(
        12, "XII: ten detectors", caption, {"Source": MODELS, **detectors}, [GRAPH_SETS[:3], methods], score
    )
    yield Table(
        "detectors-auroc",
        "How well the detectors find cloaked graphs",
        "The AUROC of telling cloaked graphs from clean ones, with a GCN source. 0.5 is chance.",
        *tabulate(
            ("Data set", "Detector"),
            product(study.detect.values("dataset", GRAPH_SETS), study.detect.values("detector")),
            product(methods),
            lambda row, column: Entry(score("gcn", row[1], row[0], column[0], "auroc")[0], ".2f"),
        ),
    )


def defence_tables(study: Study) -> Iterator[Table]:
    def adversarial(method: str, model: str, heading: str) -> Measure:
        after = accuracy(study, "MUTAG", method, model, defence=adversary_of(method))
        return accuracy(study, "MUTAG", method, model) if heading == "before" and after.planned else after, ".1f"

    def robust(method: str, name: str, heading: str) -> Measure:
        own = accuracy(study, name, method, "soft-median")
        return (own, ".1f") if heading == "soft-median" else (own - accuracy(study, name, method, "gcn"), "+.1f")

    yield paper_table(
        6,
        "VI: adversarial training on MUTAG",
        "Accuracy in percent. The victim perturbs features against eminf, and structure otherwise.",
        {"Method": methods_in(study.cloak)},
        [("gcn", "gin", "sage"), ("before", "after")],
        adversarial,
    )
    yield paper_table(
        7,
        "VII: the Soft Median",
        "Accuracy in percent.",
        {"Method": methods_in(study.cloak, ("clean", *PROPOSED))},
        [("ENZYMES", "IMDB-MULTI", "PROTEINS"), ("soft-median", "lead over gcn")],
        robust,
    )


def molecule_accuracy(study: Study, model: str, method: str, task: str, heading: str) -> Measure:
    name, label = task.split(", ")
    metric = "accuracy" if label == "target" else "other_accuracy"
    before, after = (usual(study.molecules, metric, name, each, model=model) * 100 for each in ("clean", method))
    return {"before": before, "after": after, "drop": before - after}[heading] if after.planned else after, ".1f"


def cloak_tables(study: Study) -> Iterator[Table]:
    for tables in (accuracy_tables, statistics_tables, detector_tables, defence_tables):
        yield from tables(study)
    yield paper_table(
        9,
        "IX: a cloak for one label of molecules",
        "Accuracy in percent, on the label that was cloaked and on another.",
        {"Victim": MODELS, "Method": methods_in(study.molecules, PROPOSED)},
        [
            [f"{name}, {label}" for name in papers.MOLECULE_SETS for label in ("target", "other")],
            ("before", "after", "drop"),
        ],
        partial(molecule_accuracy, study),
    )
