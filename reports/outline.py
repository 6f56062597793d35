"""The checks of a report, arranged by section, formula and input family."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from enew.properties.records.figures import Figure
from enew.properties.records.run import Result, Topic, Verdict
from enew.reports.views import SEVERITY, SubjectView, grouped


@dataclass(frozen=True)
class CheckGroup:
    """Some results of one subject, and their totals."""

    view: SubjectView
    results: list[Result]

    @property
    def worst(self) -> Result:
        return min(self.results, key=lambda result: SEVERITY.index(result.verdict))

    @property
    def counts(self) -> Counter[Verdict]:
        return Counter(result.verdict for result in self.results)

    @property
    def deviates(self) -> bool:
        return self.worst.verdict not in ("pass", "skip")

    @property
    def rounding_error(self) -> float | None:
        """The largest, as a share of its tolerance. Beside a wrong value it would mislead."""
        errors = [result.worst_error for result in self.results if not self.deviates]
        return max((error for error in errors if error is not None), default=None)

    @property
    def precision(self) -> str:
        choices = [c.choice for r in self.results for c in r.conventions if c.name == "precision"]
        return ", ".join(dict.fromkeys(choices))

    @property
    def by_implementation(self) -> dict[str, "CheckGroup"]:
        parts = grouped(self.results, lambda result: result.parts.implementation)
        return {key: CheckGroup(self.view, results) for key, results in parts.items()}


@dataclass(frozen=True)
class TopicRow:
    """A formula or claim, with each subject's checks of it."""

    topic: Topic
    checks: list[CheckGroup]

    @property
    def agreement(self) -> str:
        """Of the subjects' worst verdicts: "alone" if only one has it, "same" or "different"."""
        verdicts = [each.worst.verdict for each in self.checks if each.results]
        return "alone" if len(verdicts) < 2 else "same" if len(set(verdicts)) == 1 else "different"


@dataclass(frozen=True)
class Grid:
    section: str
    families: list[str]
    rows: dict[str, dict[str, CheckGroup]]

    @property
    def deviates(self) -> bool:
        return any(cell.deviates for row in self.rows.values() for cell in row.values())


def outline(views: list[SubjectView]) -> dict[str, list[TopicRow]]:
    """Sections and their entries, in the order of the run's own list of topics."""
    described = {key: topic for view in views for key, topic in view.run.topics.items()}
    checked = dict.fromkeys(key for view in views for key in view.topics)
    entries = [
        TopicRow(
            described.get(key) or Topic(id=key, title=key, kind="definition", section="Other"),
            [CheckGroup(view, view.topics.get(key, [])) for view in views],
        )
        for key in dict.fromkeys([*described, *checked])
        if key in checked
    ]
    return grouped(entries, lambda entry: entry.topic.section)


def grids(view: SubjectView) -> Iterator[Grid]:
    """A grid for each section, since each meets input families of its own."""
    for section, entries in outline([view]).items():
        results = [r for entry in entries for r in entry.checks[0].results if r.family]
        rows = {
            key: {
                family: CheckGroup(view, cell)
                for family, cell in grouped(row, lambda result: result.family).items()
            }
            for key, row in grouped(results, lambda result: result.parts.implementation).items()
        }
        if rows:
            uses = Counter(family for row in rows.values() for family in row)
            yield Grid(section, [family for family, _ in uses.most_common()], rows)


def tour(views: list[SubjectView]) -> list[tuple[SubjectView, Result, Figure]]:
    stops = [(s, result, f) for s in views for result in s.run.results for f in result.figures]
    return sorted(stops, key=lambda stop: stop[2].order)
