"""A table of runs beside published figures."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from graphveil.report.runs import Runs

Key = tuple[str, ...]


@dataclass(frozen=True)
class Entry:
    runs: Runs = field(default_factory=Runs)
    digits: str = ".3g"
    published: str = ""

    def ours(self) -> str:
        """Mean, deviation and number of seeds."""
        if not self.runs.values:
            return "" if self.runs.planned or not self.published else "not run"
        spread = f" ± {self.runs.deviation:{self.digits.replace('+', '')}}" if len(self.runs.values) > 1 else ""
        return f"{self.runs.mean:{self.digits}}{spread} ({len(self.runs.values)})"

    def gaps(self) -> str:
        counts = {"failed": self.runs.failed, "missing": self.runs.missing}
        return ", ".join(f"{count} {word}" for word, count in counts.items() if count)

    def theirs(self) -> str:
        return self.published and "paper " + self.published.replace("/", " ± ")

    def lines(self) -> list[str]:
        return [line for line in (self.ours(), self.gaps(), self.theirs()) if line]


@dataclass
class Table:
    name: str  # of its files
    title: str
    caption: str
    stubs: Key  # the headings of the rows' keys
    columns: list[Key]
    rows: dict[Key, list[Entry]]


def tabulate(
    stubs: Key, rows: Iterable[Key], columns: Iterable[Key], entry: Callable[[Key, Key], Entry]
) -> tuple[Key, list[Key], dict[Key, list[Entry]]]:
    """The last three fields of a table, without the rows and columns in which nothing was planned."""
    columns = list(columns)
    cells = {row: [entry(row, column) for column in columns] for row in rows}
    cells = {row: entries for row, entries in cells.items() if any(entry.runs.planned for entry in entries)}
    kept = [i for i in range(len(columns)) if any(entries[i].runs.planned for entries in cells.values())]
    return stubs, [columns[i] for i in kept], {row: [entries[i] for i in kept] for row, entries in cells.items()}
