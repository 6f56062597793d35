"""The checks of a report, arranged by section, formula and input family."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from enew.properties.figures import Figure
from enew.properties.results import Result, Topic, Verdict
from enew.reports.sides import Side, grouped, implementation, worst


@dataclass(frozen=True)
class Checks:
    """Some results of one subject, and their totals."""

    side: Side
    results: list[Result]

    @property
    def worst(self) -> Result:
        return worst(self.results)

    @property
    def counts(self) -> Counter[Verdict]:
        return Counter(result.verdict for result in self.results)

    @property
    def cases(self) -> int:
        return sum(result.cases + result.searched for result in self.results)

    @property
    def worst_error(self) -> float | None:
        errors = [result.worst_error for result in self.results]
        return max((error for error in errors if error is not None), default=None)

    @property
    def precision(self) -> str:
        choices = [c.choice for r in self.results for c in r.conventions if c.name == "precision"]
        return ", ".join(dict.fromkeys(choices))

    @property
    def by_implementation(self) -> dict[str, "Checks"]:
        parts = grouped(self.results, implementation)
        return {key: Checks(self.side, results) for key, results in parts.items()}


@dataclass(frozen=True)
class Entry:
    """A formula or claim, with each subject's checks of it."""

    topic: Topic
    checks: list[Checks]


@dataclass(frozen=True)
class Grid:
    section: str
    families: list[str]
    rows: dict[str, dict[str, Checks]]


def outline(sides: list[Side]) -> dict[str, list[Entry]]:
    """Sections and their entries, in the order of the run's own list of topics."""
    described = {key: topic for side in sides for key, topic in side.run.topics.items()}
    checked = dict.fromkeys(key for side in sides for key in side.topics)
    entries = [
        Entry(
            described.get(key) or Topic(id=key, title=key, kind="definition", section="Other"),
            [Checks(side, side.topics.get(key, [])) for side in sides],
        )
        for key in dict.fromkeys([*described, *checked])
        if key in checked
    ]
    return grouped(entries, lambda entry: entry.topic.section)


def grids(side: Side) -> Iterator[Grid]:
    """A grid for each section, since each meets input families of its own."""
    for section, entries in outline([side]).items():
        results = [r for entry in entries for r in entry.checks[0].results if r.family]
        rows = {
            key: {
                family: Checks(side, cell)
                for family, cell in grouped(row, lambda result: result.family).items()
            }
            for key, row in grouped(results, implementation).items()
        }
        if rows:
            uses = Counter(family for row in rows.values() for family in row)
            yield Grid(section, [family for family, _ in uses.most_common()], rows)


def tour(sides: list[Side]) -> list[tuple[Side, Result, Figure]]:
    stops = [(s, result, f) for s in sides for result in s.run.results for f in result.figures]
    return sorted(stops, key=lambda stop: stop[2].order)
