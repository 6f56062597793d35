"""The findings that a subject's own file lists as confirmed in some of its releases."""

from fnmatch import fnmatchcase

from packaging.specifiers import SpecifierSet

from enew import subjects
from enew.findings.statuses import Replay, is_unchanged
from enew.properties.records.accepted import AcceptedFinding
from enew.properties.records.base import Record
from enew.properties.records.run import Finding, Result
from enew.subjects.adapters import Known
from enew.subjects.source import Source


class Recorded(Record):
    """The wrong values of a built-in subject's known findings, on its latest confirmed release."""

    version: str = ""
    findings: dict[str, AcceptedFinding] = {}


class Listed:
    """On a later release, a finding stays known for as long as it gives the recorded value."""

    def __init__(self, source: Source, version: str, replay: Replay) -> None:
        path = subjects.recorded(source.spec)
        self._recorded = Recorded.model_validate_json(path.read_bytes()) if path else Recorded()
        self._replay = replay
        listed = [known for adapter in source.adapters for known in adapter.known]
        self._covering = [known for known in listed if known.covers(version)]
        later = (
            path and version and SpecifierSet(f">{self._recorded.version}").contains(version, True)
        )
        self._earlier = [k for k in listed if later and k.covers(self._recorded.version)]

    def documented_as_warning(self, result: Result) -> Result:
        listed = _listing(result.finding or "", [*self._covering, *self._earlier])
        return (
            result.model_copy(update={"verdict": "warn"})
            if listed and listed.documented
            else result
        )

    def with_status(self, finding: Finding) -> Finding:
        listed = _listing(finding.id, self._covering)
        entry = self._recorded.findings.get(finding.id)
        if not listed and entry and entry.counterexample and self._earlier:
            if not is_unchanged(entry, self._replay(entry.check, entry.counterexample)):
                words = f"Release {self._recorded.version} had this finding, with other values."
                return finding.model_copy(update={"reason": words})
            listed = _listing(finding.id, self._earlier)
        known = {"status": "known", "reason": listed.reason} if listed else {}
        return finding.model_copy(update=known)


def _listing(id: str, listed: list[Known]) -> Known | None:
    return next((k for k in listed if any(fnmatchcase(id, glob) for glob in k.findings)), None)
