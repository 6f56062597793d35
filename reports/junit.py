"""JUnit XML: a suite for each subject and a test case for each check."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from enew.properties.records.run import Result, Run
from enew.reports import explanation
from enew.reports.views import SubjectView, views
from enew.reports.words import plain, shorten

_COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def junit(runs: Sequence[Run]) -> str:
    root = Element("testsuites", name="enew", time=f"{sum(run.seconds for run in runs):.3f}")
    root.extend([_suite(view) for view in views(runs)])
    for element in [root, *root]:
        for total, tag in _COUNTED.items():
            element.set(total, str(len(list(element.iter(tag)))))
    del root.attrib["skipped"]  # JUnit's schema has it only on a suite
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _suite(view: SubjectView) -> Element:
    run = view.run
    suite = Element("testsuite", name=plain(view.title), timestamp=plain(run.started))
    properties = SubElement(suite, "properties")
    facts = {"enew": run.environment.enew, "seed": run.settings.seed, "command": run.command}
    for name, fact in facts.items():
        SubElement(properties, "property", name=name, value=plain(str(fact)))
    for result in run.results:
        case = _case(suite, f"{view.subject.name}.{result.topic}", result.id)
        if result.verdict != "pass":
            case.append(_outcome(view, result))
    # Such a finding has no check of its own that failed, as when a strict run finds it fixed.
    shown = {result.finding for result in run.results}
    for finding in run.findings:
        if finding.id not in shown and run.fails_the_run(finding):
            message = shorten(plain(f"{finding.status}: {finding.summary}"), 300)
            SubElement(_case(suite, view.subject.name, finding.id), "failure", message=message)
    if run.partial or run.unchecked_subjects or not (run.results or run.settings.only):
        message = f"the run is partial: {run.why_partial}" if run.partial else "nothing was checked"
        if run.could_not_start:
            message = f"could not run: {run.stopped_by}"
        SubElement(_case(suite, view.subject.name, "run"), "error", message=plain(message))
    return suite


def _case(suite: Element, group: str, name: str) -> Element:
    return SubElement(suite, "testcase", classname=plain(group), name=plain(name))


def _outcome(view: SubjectView, result: Result) -> Element:
    """A check that keeps the exit code from 0 is a failure or an error. Any other is skipped."""
    finding = view.finding_of(result)
    fails = view.run.fails_the_run(finding) if finding else result.verdict == "fail"
    if fails or (view.run.strict and result.too_slow):
        tag = "failure"
    elif result.verdict in ("error", "inconclusive"):
        tag = "error"
    else:
        tag = "skipped"
    message = f"{result.verdict}: {result.summary}"
    if finding and finding.status == "known":
        message = f"known {result.verdict}: {finding.reason or result.summary}"
    outcome = Element(tag, type=result.verdict, message=shorten(plain(message), 300))
    if result.verdict != "skip":
        outcome.text = "\n".join(explanation.of_result(result, view.who(result.id), finding))
    return outcome
