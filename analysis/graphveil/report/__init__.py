"""A sweep's results as DataFrames, and the page that `graphveil-report` makes of them."""

from graphveil.report.results import load

__all__ = ["load"]
