"""Users' formulas on inputs of any kind and shape, through every door."""

import sys
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from core import declared_formulas as own
from hypothesis import given, settings

import enew
from enew.estimators.spec.domain import DOMAINS, Irregular
from enew.properties.metrics.columns import KINDS
from enew.worker import declarations

pytestmark = pytest.mark.usefixtures("forget_formulas")
SOURCE = Path(own.__file__).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("function", "formula"),
    [
        (own.scaled, own.SCALED),
        (own.spread, own.SPREAD),
        (own.covered, own.COVERED),
        (own.missed, own.MISSED),
        (own.overlaps, own.OVERLAPS),
        (own.gap, own.GAP),
        (own.solved, own.SOLVED),
    ],
    ids=lambda each: getattr(each, "id", ""),
)
def test_a_right_function_passes(function, formula):
    run = enew.check(function, formula, effort="quick")
    assert (run.exit_code, run.counts["pass"] > 5) == (0, True)


def in_bytes(texts):
    return [text.encode("ascii", "replace").decode() for text in texts]


def widened(boxes, least):
    return np.hstack([boxes[:, :2], np.maximum(boxes[:, 2:], boxes[:, :2] + least)])


# family: a function that is right on everyday input, and its formula
HIDDEN = {
    "short-axes": (lambda y, x: own.spread(y, x) + (x.shape[1] == 1), own.SPREAD),
    "equal-axes": (lambda y, x: own.spread(y, x.T if len(x) == len(x.T) else x), own.SPREAD),
    "every-size": (lambda y, x: own.spread(y, x[:, :64]), own.SPREAD),
    "constant-parts": (lambda a, b: own.covered(a, b) * a.any(axis=(1, 2)).all(), own.COVERED),
    "empty-texts": (
        lambda r, p: own.missed(r, [b or a for a, b in zip(r, p, strict=True)]),
        own.MISSED,
    ),
    "repeated-words": (lambda r, p: own.missed([" ".join({*a.split()}) for a in r], p), own.MISSED),
    "unequal-texts": (
        lambda r, p: own.missed(r, p) + any(len(a.split()) == 1 for a in (*r, *p)),
        own.MISSED,
    ),
    "not-ascii": (lambda r, p: own.missed(in_bytes(r), p), own.MISSED),
    "long-texts": (lambda r, p: own.missed([a[:200] for a in r], p), own.MISSED),
    "boxes-apart": (lambda a, b: own.overlaps(a, b, least=-np.inf), own.OVERLAPS),
    "tiny-boxes": (lambda a, b: own.overlaps(widened(a, 1e-2), b), own.OVERLAPS),
    "empty-boxes": (lambda a, b: own.overlaps(widened(a, 1e-2), widened(b, 1e-2)), own.OVERLAPS),
    "zero-counts": (lambda a, b: own.solved(np.maximum(a, 1), np.maximum(b, 1)), own.SOLVED),
    "large-counts": (lambda a, b: own.solved(a.astype("int8"), b), own.SOLVED),
    "extreme-groups": (lambda p, g: own.gap(p, g) + (len(set(g)) == 1), own.GAP),
    "group-names": (lambda p, g: own.gap(p, np.clip(g, 0, 99)), own.GAP),
}


@pytest.mark.parametrize("family", HIDDEN)
def test_a_family_finds_its_fault(family):
    run = enew.check(*HIDDEN[family], only=f"*/definition/{family}", effort="quick")
    assert {result.family for result in run.results if result.verdict == "fail"} >= {family}


def test_each_input_is_shrunk_along_its_own_axes():
    def recent(y_true, y_pred, y_train):
        return own.scaled(y_true, y_pred, y_train[-2:])

    run = enew.check(recent, own.SCALED, only="*/definition/ordinary", effort="quick")
    (failed,) = (result for result in run.results if result.family == "ordinary")
    inputs = failed.counterexample.inputs
    assert (len(inputs["y_true"]), len(inputs["y_train"])) == (1, 3)


def test_a_stream_of_texts_that_merges_wrongly_fails():
    run = enew.check(own.MissedSoFar, own.MISSED, effort="quick")
    assert {result.law for result in run.results if result.verdict == "fail"} == {"merge"}


@pytest.mark.parametrize("options", [[], ["--python", sys.executable]])
def test_a_script_on_texts_fails_until_the_function_is_mended(project, options):
    wrong = "\n\ndef mine(references, predictions):\n    return missed(predictions, references)\n"
    project.write("own.py", SOURCE + wrong)
    assert project.check("own.py:mine", "own.py:MISSED", *options).returncode == 1
    script = min(project.folder.glob("enew-report/repro/*.py"))
    assert project.python(script).returncode == 1
    project.write("own.py", SOURCE + "\n\nmine = missed\n")
    assert project.python(script).returncode == 0


@pytest.mark.parametrize(("axis", "exit_code"), [(1, 0), (0, 1)])
@pytest.mark.slow
def test_a_toml_subject_names_declared_inputs(project, axis, exit_code):
    project.write("own.py", SOURCE)
    project.write(
        "numpy.toml",
        f"""
        distribution = "numpy"
        [[implementation]]
        formula = "own.py:SPREAD"
        call = "np.mean(np.max(abs(np.array(ensemble, float).T - np.ravel(y_true)).T, {axis}))"
        """,
    )
    assert project.check("numpy.toml").returncode == exit_code


WORKER = """
import json, sys

for line in sys.stdin:
    request = json.loads(line)
    if request["op"] == "hello":
        reply = {"protocol": 1, "implementations": [{"formula": "words-missed"}]}
    else:
        given = request["arguments"]
        pairs = zip(given["references"], given["predictions"])
        missed = [word not in p.split() for r, p in pairs for word in r.split(SEPARATOR)]
        reply = {"value": sum(missed) / len(missed) if missed else None}
    print(json.dumps({"id": request["id"], **reply}), flush=True)
"""


@pytest.mark.parametrize(("separator", "exit_code"), [("None", 0), ("' '", 1)])
def test_texts_cross_the_protocol_as_strings(project, separator, exit_code):
    project.write("own.py", SOURCE)
    project.write("worker.py", WORKER.replace("SEPARATOR", separator))
    done = project.check(f"exec:{sys.executable} worker.py", "own.py:MISSED")
    assert done.returncode == exit_code, done.stdout + done.stderr


def test_strategies_draw_each_axis_on_its_own():
    shapes = set()

    @given(enew.strategies.cases(own.COVERED))
    @settings(max_examples=30, derandomize=True, deadline=None, database=None)
    def covered_is_right(case):
        shapes.add(case["y_true"].shape)
        enew.assert_close(own.covered(**case), own.COVERED, **case)

    covered_is_right()
    assert any(len(set(shape)) == 3 for shape in shapes)


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        ("real", "with its kind and its axes"),
        ("float[n]", "must be one of label, class"),
        ("real[m, n]", "must come first"),
        ("real[n, a, b, c, d]", "has 5 axes"),
        ("real[n, 0]", "a length from 1 to 100"),
    ],
)
def test_a_bad_declaration_is_named(declared, message):
    with pytest.raises(ValueError, match=message):
        enew.formula("bad", inputs={"values": declared}, reference=lambda values: 0)


def test_the_worker_knows_the_kinds_and_short_names_that_the_engine_does():
    assert set(declarations.KINDS) == set(KINDS) - set(get_args(Irregular))
    usual = {id: {each.name: each[1:] for each in d.inputs} for id, d in DOMAINS.items()}
    assert {
        id: {name: f"{kind}[{', '.join(axes)}]" for name, (kind, axes) in inputs.items()}
        for id, inputs in usual.items()
    } == declarations.USUAL_INPUTS
