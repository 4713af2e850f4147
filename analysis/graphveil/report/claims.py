"""What the papers claim, each as a bound on a measure. Where a paper gives no number, the bound is ours."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

from graphveil.report import papers
from graphveil.report.cloak_tables import accuracy, adversary_of, molecule_accuracy, usual
from graphveil.report.papers import FIELDS, GRAPH_SETS, MODELS, PROPOSED, UCI_SETS
from graphveil.report.ppda_tables import measured
from graphveil.report.runs import Runs, Study, combined
from graphveil.report.verdict import Claim

POINTS = "Difference in accuracy, in points"


def gaps(study: Study, method: str, rival: str, sets: Sequence[str] = GRAPH_SETS, **more: object) -> list[Runs]:
    return [
        accuracy(study, name, method, model, **more) - accuracy(study, name, rival, model, **more)
        for name, model in product(sets, MODELS)
    ]


def effectiveness(study: Study) -> Iterator[Claim]:
    source = "GraphCloak V-B"
    for rival, method in product(("clean", "random"), PROPOSED):
        text = f"{method} lowers accuracy" + (" more than random flips do." if rival == "random" else ".")
        yield Claim(source, text, POINTS, gaps(study, method, rival))
    yield Claim(source, "emins protects better than emaxs.", POINTS, gaps(study, "emins", "emaxs"))
    for rival in PROPOSED[:2]:
        yield Claim(source, f"subinj protects better than {rival}.", POINTS, gaps(study, "subinj", rival))
    yield Claim(source, "On biological sets, emins beats eminf.", POINTS, gaps(study, "emins", "eminf", GRAPH_SETS[:3]))
    yield Claim(source, "On social sets, eminf beats emins.", POINTS, gaps(study, "eminf", "emins", GRAPH_SETS[3:]))
    guessing = [
        combined(
            lambda *leads: float(sum(abs(lead) < 0.05 for lead in leads) > 1),
            *(usual(study.cloak, "lead", name, method, model=model) for method in PROPOSED),
        )
        for name, model in product(GRAPH_SETS, MODELS)
    ]
    measure = "Share within 5 points of chance, in balanced accuracy, under two methods or more"
    yield Claim(source, "Several methods each bring most victims down to guessing.", measure, guessing, 0.5, above=True)
    for fast, slow in (("subinj", "eminf"), ("eminf", "emins")):
        times = (
            [usual(study.cloak, "craft_seconds", name, method, model="gcn") for method in (fast, slow)]
            for name in GRAPH_SETS
        )
        ratios = [combined(lambda first, second: math.log10(first / second), *pair) for pair in times]
        yield Claim(source, f"{fast} is quicker to craft than {slow}.", "log10 of the ratio of their times", ratios)


def stealth(study: Study) -> Iterator[Claim]:
    source = "GraphCloak V-C"
    for method in ("emins", "subinj"):
        changes = [
            combined(
                lambda *both: 100 * max(map(abs, both)),
                *(usual(study.cloak, key, name, method, model="gcn") for key in ("edge_change", "density_change")),
            )
            for name in GRAPH_SETS
        ]
        yield Claim(source, f"{method} hardly moves edge count and density.", "The larger change, in %", changes, 5)
    for method in PROPOSED:
        areas = [
            usual(study.detect, "auroc", name, method, detector=detector)
            for name, detector in product(GRAPH_SETS, papers.DETECTORS)
        ]
        yield Claim(source, f"Outlier detectors do not find {method}.", "AUROC", areas, 0.6)


def robustness(study: Study) -> Iterator[Claim]:
    source = "GraphCloak V-D"
    adversarial = [
        accuracy(study, "MUTAG", method, model, defence=adversary_of(method)) - accuracy(study, "MUTAG", "clean", model)
        for method, model in product(PROPOSED, MODELS)
    ]
    yield Claim(source, "Adversarial training does not restore clean accuracy.", POINTS, adversarial)
    median = [
        accuracy(study, name, method, "soft-median") - accuracy(study, name, "clean", "gcn")
        for method, name in product(PROPOSED, GRAPH_SETS)
    ]
    yield Claim(source, "The Soft Median does not restore clean accuracy.", POINTS, median)

    source = "GraphCloak V-E"
    partial = [
        accuracy(study, name, method, "gcn", poison_rate=0.8) - accuracy(study, name, method, "gcn")
        for name, method in product(GRAPH_SETS, PROPOSED)
    ]
    yield Claim(source, "Accuracy rises when a fifth of the graphs stays clean.", POINTS, partial, above=True)
    stable = [case for rival in PROPOSED[:2] for case in gaps(study, "subinj", rival, poison_rate=0.8)]
    yield Claim(source, "subinj then still protects best.", POINTS, stable)
    transferred = [
        accuracy(study, name, method, model, source=origin) - accuracy(study, name, "clean", model)
        for name, method, origin, model in product(GRAPH_SETS, PROPOSED[:2], MODELS, MODELS)
        if origin != model
    ]
    yield Claim(source, "emins and eminf also work on victims other than their source.", POINTS, transferred)

    for label, text in (
        ("target", "A cloak takes 10 points or more from its label."),
        ("other", "It takes under 10 from another label."),
    ):
        drops = [
            molecule_accuracy(study, model, method, f"{name}, {label}", "drop")[0]
            for model, method, name in product(MODELS, PROPOSED, papers.MOLECULE_SETS)
        ]
        yield Claim("GraphCloak V-F", text, "Drop in accuracy, in points", drops, 10, above=label == "target")


def distances(study: Study) -> Iterator[Claim]:
    sizes = list(product(FIELDS, (100, 500, 1000)))

    def change(metric: str, key: str, after: float, before: float) -> list[Runs]:
        return [
            measured(study, metric, name, papers.PUBLISHED, clients=clients, **{key: after})
            - measured(study, metric, name, papers.PUBLISHED, clients=clients, **{key: before})
            for name, clients in sizes
        ]

    def loss(name: str) -> Runs:
        return measured(study, "nonprivate_nmi", name) - measured(study, "nmi", name)

    exposures = [measured(study, "exposure", name) for name in UCI_SETS]
    exposures += [measured(study, "exposure", name, clients=clients) for name, clients in sizes]
    yield Claim("PPDA Theorem 1", "Fewer anchors than features keep the features private.", "Exposure", exposures, 0.5)
    errors, scores = (
        [measured(study, key, name, clients=n) for name, n in sizes] for key in ("relative_error", "f_score")
    )
    yield Claim("PPDA 6.2.1", "Estimated distances are close to the true ones.", "Relative error", errors, 0.05)
    yield Claim("PPDA 6.2.1", "They keep most neighbours.", "Share of neighbours found", scores, 0.5, above=True)
    agreement = [measured(study, "agreement", "blobs", embedding_dimension=3)]
    yield Claim("PPDA 6.2.1", "Three dimensions give the pooled rows' clusters.", "ARI", agreement, 0.95, above=True)
    for source, cause, key, after, before in (
        ("PPDA 6.2.2", "More known pairs", "known_pairs", 0.5, 0.1),
        ("PPDA 6.5", "Lower levels of noise", "noise", 0.1, 0.7),
    ):
        errors, scores = (change(metric, key, after, before) for metric in ("relative_error", "f_score"))
        yield Claim(source, f"{cause} lower the error.", f"Its change from {before} to {after}", errors)
        yield Claim(source, f"{cause} raise the F-score.", f"Its change from {before} to {after}", scores, above=True)
    yield Claim(
        "PPDA 6.3", "Private clusters are about as good as pooled ones.", "NMI lost", [*map(loss, UCI_SETS)], 0.05
    )
    yield Claim("PPDA 6.4", "That also holds on PANCAN.", "NMI lost", [loss("pancan")], 0.05)
    scores = [measured(study, "f_score", "animals")]
    yield Claim("PPDA A.1", "The animals keep their neighbours.", "Share of neighbours found", scores, 0.8, above=True)


def our_defaults(study: Study) -> Iterator[Claim]:
    leads = (
        [usual(study.cloak, "lead", name, method, model=model) for method in ("veil", "subinj")]
        for name, model in product(GRAPH_SETS, MODELS)
    )
    nearer = [combined(lambda ours, theirs: 100 * (abs(ours) - abs(theirs)), *pair) for pair in leads]
    measure = "Difference in the distance of balanced accuracy from chance, in points"
    yield Claim("graphveil", "veil leaves victims less skill than subinj.", measure, nearer)
    errors = [
        measured(study, "relative_error", name, papers.OUR_SOLVER, clients=clients)
        - measured(study, "relative_error", name, clients=clients)
        for name, clients in product(FIELDS, (100, 500, 1000))
    ]
    yield Claim("graphveil", "Our solver is more accurate than the paper's.", "Difference in relative error", errors)


def claims(study: Study) -> list[Claim]:
    return [claim for group in (effectiveness, stealth, robustness, distances, our_defaults) for claim in group(study)]
