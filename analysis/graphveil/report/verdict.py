"""Decides whether runs support a claim."""

import math
from dataclasses import dataclass, field

from graphveil.report.runs import Runs, combined

STUDENT = (12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228)


def student_quantile(freedom: int) -> float:
    """At 97.5%. The series is good to 0.1%."""
    return STUDENT[freedom - 1] if freedom <= len(STUDENT) else 1.96 + 2.372 / freedom + 3.1 / freedom**2


@dataclass
class Claim:
    """Says that a measure, averaged over some cases, is below a bound, or with `above` over it."""

    source: str
    text: str
    measure: str
    cases: list[Runs]
    bound: float = 0
    above: bool = False
    mean: Runs = field(init=False)

    def __post_init__(self) -> None:
        self.incomplete = any(case.failed or case.missing for case in self.cases)
        ran = [case for case in self.cases if case.values]
        choices = [[case for case in ran if case.values.keys() >= other.values.keys()] for other in ran]
        sizes = [
            (len(other.values) > 1, len(other.values) * len(cases)) for other, cases in zip(ran, choices, strict=True)
        ]
        self.cases = choices[sizes.index(max(sizes))] if ran else []
        self.left_out = len(ran) - len(self.cases)
        # Cases share a seed's split, so only seeds are independent.
        self.mean = combined(lambda *values: sum(values) / len(values), *self.cases) if self.cases else Runs()

    def holds_for(self, value: float) -> bool:
        return value > self.bound if self.above else value < self.bound

    @property
    def interval(self) -> tuple[float, float]:
        """95%, for the mean."""
        seeds = len(self.mean.values)
        half = student_quantile(seeds - 1) * self.mean.deviation / math.sqrt(seeds) if seeds > 1 else math.inf
        return self.mean.mean - half, self.mean.mean + half

    @property
    def verdict(self) -> str:
        if not self.cases:
            return "not run"
        if len(self.mean.values) < 2:
            return "too few seeds"
        return ("contradicted", "inconclusive", "supported")[sum(map(self.holds_for, self.interval))]

    @property
    def evidence(self) -> str:
        if not self.mean.values:
            return ""
        seeds = len(self.mean.values)
        spread = " (95%: {:.3g} to {:.3g})".format(*self.interval) if seeds > 1 else ""
        agreeing = sum(self.holds_for(case.mean) for case in self.cases)
        return (
            f"{self.measure}: {self.mean.mean:.3g}{spread} over {seeds} seed(s), where the claim needs "
            f"{'over' if self.above else 'under'} {self.bound:g}. It holds in {agreeing} of {len(self.cases)} case(s)."
            + (f" {self.left_out} more lack those seeds." if self.left_out else "")
            + (" Some of its cells failed or are missing." if self.incomplete else "")
        )
