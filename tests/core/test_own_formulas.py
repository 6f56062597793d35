"""Formulas that users declare: with a reference, with laws only, and through every door."""

import math
import statistics
import subprocess
import sys
import venv
from pathlib import Path
from typing import get_args

import numpy as np
import pytest

import enew
from enew.estimators.spec.domain import DOMAINS, Kind
from enew.properties.metrics.columns import KINDS
from enew.properties.records.errors import UsageError
from enew.worker import declarations

pytestmark = pytest.mark.usefixtures("forget_formulas")


def failures(function, formula, **options):
    run = enew.check(function, formula, **{"effort": "quick"} | options)
    assert [r.summary for r in run.results if r.verdict == "error"] == []
    return [finding for finding in run.findings if finding.verdict == "fail"]


def exit_code(script, subject, law=None):
    """Runs a finding's script on another subject than the one that it imports."""
    body = script[script.index("def main()") :]
    try:
        exec(body, {"subject": subject, "law": law, "np": np})
    except SystemExit as stop:
        return int(bool(stop.code))
    except AssertionError:
        return 1
    return 0


def slow_profit(y_true, y_pred, gain, sample_weight=None):
    weights = [1] * len(y_true) if sample_weight is None else sample_weight
    rows = zip(y_true, y_pred, weights, strict=True)
    return sum(w * (gain if y else -gain) for y, p, w in rows if p)


def profit(y, p, gain, sample_weight=None):
    w = np.ones(len(y)) if sample_weight is None else sample_weight
    return gain * (w @ (y & p)) - gain * (w @ (p > y))


def slow_spread(y_true, y_pred):
    return statistics.pstdev(y_pred.tolist()) / statistics.pstdev(y_true.tolist())


def spread(y, p):
    return np.std(p) / np.std(y)


def spread_in_one_pass(y, p):
    return math.sqrt(abs((np.mean(p**2) - p.mean() ** 2) / (np.mean(y**2) - y.mean() ** 2)))


def slow_bias(y_true, y_pred):
    return sum(p - y for y, p in zip(y_true, y_pred, strict=True)) / len(y_true)


def slow_top_rate(y_true, y_score):
    return statistics.fmean(y for y, s in zip(y_true, y_score, strict=True) if s == max(y_score))


def top_rate(y, s):
    return y[s == s.max()].mean()


def first_of_the_top(y, s):
    return y[s.argmax()]


def slow_counts(y_true, y_pred):
    return [sum(y_true), sum(y_pred)]


SMALL = [
    "*/exhaustive",
    "*/ordinary",
    "*/search",
    "*-weights",
    "*-scale",
    "*/large-offset",
    "*/as-*",
]
RIGHT = {
    "a total that cancels": ("labels", slow_profit, profit, {"gain": [1, 0.1, 1e6 / 3]}),
    "an ill-conditioned ratio": ("targets", slow_spread, spread, {}),
    "a difference of means": ("targets", slow_bias, lambda y, p: p.mean() - y.mean(), {}),
    "in float32": ("targets", slow_bias, lambda y, p: np.float32(p - y).mean(), {}),
    "a value with jumps": ("scores", slow_top_rate, top_rate, {}),
    "an array": ("labels", slow_counts, lambda y, p: np.sum([y, p], axis=1), {}),
}


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_function_passes_however_it_rounds(name):
    inputs, reference, function, parameters = RIGHT[name]
    formula = enew.formula("mine", inputs, reference=reference, parameters=parameters)
    assert failures(function, formula, only=SMALL) == []


WRONG = {
    "one pass": ("targets", slow_spread, spread_in_one_pass, "mine/offset"),
    "an epsilon": ("targets", slow_spread, lambda y, p: p.std() / (y.std() + 1e-12), None),
    "ties": ("scores", slow_top_rate, first_of_the_top, "mine/ties"),
    "rounded scores": ("scores", slow_top_rate, lambda y, s: top_rate(y, s.round(9)), None),
    "swapped": ("targets", slow_bias, lambda y, p: np.mean(y - p), "mine/swapped-arguments"),
    "one cell": ("labels", slow_counts, lambda y, p: [y.sum(), p.sum() % 256], "mine/many-rows"),
}


@pytest.mark.parametrize("name", WRONG)
@pytest.mark.one_in(6)
def test_a_wrong_function_fails(name):
    inputs, reference, function, id = WRONG[name]
    found = failures(function, enew.formula("mine", inputs, reference=reference))
    assert found
    assert id in (None, *(each.id for each in found))


def test_the_result_says_what_the_oracle_was():
    formula = enew.formula("mine", "scores", reference=slow_top_rate)
    run = enew.check(first_of_the_top, formula, only="*/definition/tied-scores")
    assert run.results[0].method == "your reference, in floats"
    assert "slow_top_rate, in floats" in run.findings[0].counterexample.working
    assert any("slow_top_rate, in floats" in note for note in run.subjects[0].not_tested)
    script = run.findings[0].script
    assert (exit_code(script, first_of_the_top), exit_code(script, top_rate)) == (1, 0)


@pytest.mark.parametrize("gap", [lambda: 1 / 0, lambda: math.nan])
def test_an_input_without_a_reference_value_is_not_judged(gap):
    formula = enew.formula("mine", "labels", reference=lambda y, p: p.mean() if y.any() else gap())
    assert failures(lambda y, p: p.mean() if y.any() else 7, formula) == []


def test_a_reference_that_is_broken_is_never_green():
    def everywhere(y, p):
        return undefined_name  # noqa: F821

    def on_weights(y, p, sample_weight=None):
        return p.mean() if sample_weight is None else sample_weight.missing

    run = enew.check(slow_bias, enew.formula("mine", "labels", reference=everywhere))
    assert run.exit_code == 2
    assert "pass" not in run.counts
    assert "your reference raises NameError" in run.results[0].summary
    formula = enew.formula("mine", "labels", reference=on_weights)
    (result,) = enew.check(on_weights, formula, only="*/definition/tiny-weights").results
    assert result.verdict == "skip"
    assert "sample_weight.missing" in result.summary


def test_weights_are_left_out_where_the_reference_takes_none():
    formula = enew.formula("mine", "targets", reference=slow_bias)
    run = enew.check(
        lambda y, p, sample_weight=None: np.average(p - y, weights=sample_weight),
        formula,
        only=SMALL,
    )
    assert run.exit_code == 0
    assert not any("weights" in result.id for result in run.results)
    assert "Weights, because" in run.subjects[0].not_tested[0]


def mae(y, p, sample_weight=None):
    return np.average(abs(y - p), weights=sample_weight)


def agreement(y, p):
    return np.mean(y == p)


def auc(y, s, tie=0.5):
    high, low = s[y == 1, None], s[y == 0]
    return np.mean((high > low) + tie * (high == low))


# law: inputs, what declares it, a function that obeys it, and one that does not
NAMED = {
    "row-order": ("scores", {}, top_rate, first_of_the_top),
    "replication": ("targets", {}, mae, lambda y, p: abs(y - p).sum() / (len(y) + 1)),
    "weights-as-repetition": (
        "targets",
        {},
        mae,
        lambda y, p, sample_weight=1: np.mean(sample_weight * abs(y - p)),
    ),
    "symmetry": ("targets", {}, mae, slow_bias),
    "relabelling": ("classes", {}, agreement, lambda y, p: np.mean(abs(y - p))),
    "column-order": ("target-columns", {}, lambda y, p: np.mean(y - p), lambda y, p: p[0, 0]),
    "increasing-map": ("scores", {}, top_rate, lambda y, s: np.mean(y == (s > 0.5))),
    "complement": ("scores", {}, lambda y, s: auc(y, s), lambda y, s: auc(y, s, 0)),
    "shift": ("targets", {}, spread, lambda y, p: np.mean(abs(y - p) / (1 + abs(y)))),
    "scale": ("targets", {"degree": 1}, mae, lambda y, p: np.mean((y - p) ** 2)),
    "range": ("labels", {"bounds": (0, 1)}, agreement, lambda y, p: np.sum(y == p)),
    "perfect": ("targets", {"perfect": 0}, mae, lambda y, p: mae(y, p) + 0.01),
}


@pytest.mark.parametrize("law", NAMED)
@pytest.mark.one_in(4)
def test_a_named_law_needs_no_reference(law, tmp_path):
    inputs, numbers, right, wrong = NAMED[law]
    formula = enew.formula("mine", inputs, laws=[law], **numbers)
    only = [f"*/{law}/{family[2:]}" for family in SMALL if family.startswith("*/")]
    only.append(f"*/{law}/whole-weights")
    run = enew.check(right, formula, effort="quick", only=only)
    assert "pass" in run.counts
    assert run.findings == []
    wrong.__qualname__ = "wrong"  # so that it gets a script
    (finding,) = failures(wrong, formula, only=only)
    assert finding.id == f"mine/{law}"
    assert (exit_code(finding.script, wrong), exit_code(finding.script, right)) == (1, 0)


def test_only_the_named_laws_are_checked_and_the_run_says_so():
    run = enew.check(slow_bias, enew.formula("mine", "targets", laws=["row-order"]), only=SMALL)
    assert {r.law for r in run.results} == {"row-order", "representation"}
    assert "not its values" in run.subjects[0].not_tested[-1]


def test_a_value_that_vanishes_when_the_rows_move_breaks_the_law():
    formula = enew.formula("mine", "labels", laws=["row-order"])
    assert failures(lambda y, p: 0.5 if y[0] else math.nan, formula, only="*/ordinary")


def test_a_law_that_the_reference_breaks_too_is_put_down_to_the_formula():
    formula = enew.formula("mine", "targets", reference=slow_bias, laws=["symmetry"])
    (finding,) = failures(slow_bias, formula, only="*/mixed")
    assert "Your reference gives the same answers" in finding.diagnosis


class MeanOfBatches:
    def __init__(self):
        self.values = []

    def update(self, y, p):
        self.values.append(agreement(y, p))

    def compute(self):
        return np.mean(self.values)


@pytest.mark.parametrize("given", [{"reference": agreement}, {"laws": ["row-order"]}])
def test_a_streaming_class_gets_the_streaming_checks(given):
    (finding,) = failures(MeanOfBatches, enew.formula("mine", "labels", **given), only="*/ordinary")
    assert finding.id == "mine/batches"


def mending_a_row_never_costs_more(f, y_true, y_pred):
    """Putting one prediction right never raises the value."""
    assert f(y_true, [y_true[0], *y_pred[1:]]) <= f(y_true, y_pred)


def gain_scales_it(f, y_true, y_pred, gain):
    return math.isclose(f(y_true, y_pred, gain=2 * gain), 2 * f(y_true, y_pred))


def profit_less_one(y, p, gain):
    return profit(y, p, gain) - 1


def test_a_law_of_one_s_own_may_assert_or_return():
    formula = enew.formula("mine", "labels", laws=[mending_a_row_never_costs_more])
    assert failures(mae, formula) == []
    for wrong in (agreement, MeanOfBatches):
        (finding,) = failures(wrong, formula, only="*/mending*")
        assert finding.id == "mine/mending-a-row-never-costs-more"
        assert "never raises the value" in finding.summary
        assert len(finding.counterexample.inputs["y_true"]) <= 2
        assert exit_code(finding.script, wrong, mending_a_row_never_costs_more) == 1
    formula = enew.formula("mine", "labels", laws=[gain_scales_it], parameters={"gain": [3, 1]})
    (finding,) = failures(profit_less_one, formula, only="*/gain*")
    assert exit_code(finding.script, profit_less_one, gain_scales_it) == 1
    assert exit_code(finding.script, profit, gain_scales_it) == 0


def has_a_typo(f, y_true, y_pred):
    assert f(y_true, y_pred) <= y_true.lenght


def is_random(f, y_true, y_pred):
    assert f(y_true, y_pred + np.random.default_rng().random()) >= 0


def asks_nothing(f, y_true, y_pred):
    assert len(y_true) == len(y_pred)


@pytest.mark.parametrize(
    ("law", "verdict", "words"),
    [(has_a_typo, "error", "lenght"), (is_random, "error", "seed"), (asks_nothing, "skip", "")],
)
def test_a_faulty_law_neither_passes_nor_accuses(law, verdict, words):
    only = f"*/{law.__name__.replace('_', '-')}/ordinary"
    run = enew.check(mae, enew.formula("mine", "targets", laws=[law]), only=only)
    assert [(r.verdict, words in r.summary) for r in run.results] == [(verdict, True)]
    assert run.exit_code == 2


def test_further_columns_and_parameters_of_any_kind_are_stored_and_shrunk():
    def slow(y_true, y_pred, amount, costs, threshold):
        rows = zip(y_true, y_pred, amount, strict=True)
        return sum(a * costs[y][p] for y, p, a in rows if threshold is None or a > threshold)

    class Wrong:
        def __init__(self, costs, threshold):
            self.costs, self.threshold, self.total = np.array(costs), threshold or 0, 0

        def update(self, y, p, amount):
            self.total += self.costs[y, p] @ np.where(amount > self.threshold, amount, 0).round()

        def compute(self):
            return self.total

    parameters = {"costs": [np.eye(2), [[0, 1], [5, 0]]], "threshold": [None, 0.25]}
    inputs = enew.domain("labels", amount="positive")
    formula = enew.formula("mine", inputs, reference=slow, parameters=parameters)
    example = failures(Wrong, formula, only="*/definition/ordinary")[0].counterexample
    assert len(example.inputs["amount"]) <= 2
    assert example.inputs["amount"][0] % 1
    assert example.inputs["threshold"] is None
    assert failures(slow, formula, only=SMALL) == []


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"inputs": "label", "laws": ["row-order"]}, "inputs must be one of labels"),
        ({}, "give a reference, laws, or both"),
        ({"laws": "row-order"}, "laws must be a list"),
        ({"laws": ["range"]}, "needs bounds="),
        ({"laws": [lambda f, y, p: True]}, "write each law with def"),
        ({"laws": ["row_order"]}, "no law 'row_order'"),
        ({"laws": ["shift"]}, "is for real targets"),
        ({"laws": [agreement]}, "must take \\(f, y_true, y_pred\\)"),
        ({"reference": slow_profit}, "signature does not fit"),
        ({"reference": slow_profit, "parameters": {"gain": 5}}, "a list of values"),
        ({"reference": slow_profit, "parameters": {"counts": [1]}}, "enew uses the name counts"),
        ({"id": "recall", "reference": agreement}, "enew has a formula of this name"),
        ({"id": "kfold", "reference": agreement}, "enew has a procedure"),
        ({"id": "a/b", "reference": agreement}, "only letters"),
    ],
)
def test_a_wrong_declaration_is_refused_with_its_cause(arguments, words):
    with pytest.raises(ValueError, match=words):
        enew.check(agreement, enew.formula(**{"id": "mine", "inputs": "labels"} | arguments))


def test_the_declarations_know_every_domain_and_kind_of_column():
    usual = {id: {each.name: str(each) for each in domain.inputs} for id, domain in DOMAINS.items()}
    assert usual == declarations.USUAL_INPUTS
    assert set(KINDS) >= set(declarations.KINDS) == set(get_args(Kind))


def test_two_formulas_may_share_an_id_and_stay_out_of_the_reference():
    first = enew.formula("mine", "labels", reference=agreement)
    second = enew.formula("mine", "targets", reference=slow_bias)
    assert failures(agreement, first, only="*/ordinary") == []
    assert failures(slow_bias, second, only="*/ordinary") == []
    assert failures(slow_bias, "mine", only="*/ordinary") == []
    with pytest.raises(UsageError, match="nothing was checked"):
        enew.check(only="mine", jobs=1)


COST = """
import numpy as np
import enew

def slow(y_true, y_pred, miss):
    return sum(miss if y else 1 for y, p in zip(y_true, y_pred) if y != p) / len(y_true)

def more_rows_right_cost_less(f, y_true, y_pred):
    assert f(y_true, y_true) <= f(y_true, y_pred)

COST = enew.formula("expected-cost", inputs="labels", reference=slow,
                    laws=[more_rows_right_cost_less], parameters={"miss": [1, 5, 0.5]})

def wrong(y, p, miss):
    return np.mean((p > y) + int(miss) * (p < y))

MINE = enew.Subject("mine", {COST: wrong})
"""
WORKER = """
import json, sys
from cost import np, wrong
for line in sys.stdin:
    request = json.loads(line)
    reply = {"protocol": 1, "implementations": [{"formula": "expected-cost"}]}
    if request["op"] == "call":
        reply = {"value": wrong(*map(np.array, request["arguments"].values()))}
    print(json.dumps({"id": request["id"], **reply}), flush=True)
"""
TOML = """
distribution = "numpy"
setup = "import sys; sys.path.append('.'); import cost"
[[implementation]]
formula = "cost.py:COST"
call = "cost.wrong(y_true, y_pred, miss)"
"""
DOORS = {
    "a file": ["cost.py:wrong", "--as", "cost.py:COST"],
    "a module": ["cost:wrong", "--as", "cost:COST"],
    "a Subject": ["cost.py:MINE"],
    "TOML": ["numpy.toml"],
    "exec": [f"exec:{sys.executable} worker.py", "--as", "cost.py:COST"],
    "an entry point": ["cost:wrong", "--as", "expected-cost"],
    "exec and an entry point": [f"exec:{sys.executable} worker.py"],
}


@pytest.fixture
def cost(project):
    project.write("cost.py", COST)
    project.write("worker.py", WORKER)
    project.write("numpy.toml", TOML)
    return project


def install_entry_point(project):
    project.write("c-1.dist-info/METADATA", "Name: c\nVersion: 1")
    project.write("c-1.dist-info/entry_points.txt", "[enew.formulas]\nexpected-cost = cost:COST")


def finds_the_fault(project, *arguments, python=sys.executable):
    done = project.enew("check", *arguments, "--only", "*/ordinary")
    assert done.returncode == 1, done.stderr
    assert "by your reference slow, in floats" in done.stdout
    verdicts = {result["id"]: result["verdict"] for result in project.run["results"]}
    assert verdicts["expected-cost/more-rows-right-cost-less/ordinary"] == "pass"
    (script,) = Path("enew-report/repro").iterdir()
    shown = subprocess.run([python, script], capture_output=True, text=True)
    assert (shown.returncode, shown.stderr) == (1, "")


@pytest.mark.parametrize("door", DOORS)
@pytest.mark.one_in(6)
def test_it_works_through_every_door(door, cost):
    if "entry point" in door:
        install_entry_point(cost)
    finds_the_fault(cost, *DOORS[door])


def test_it_works_in_a_python_without_enew(cost):
    venv.create("bare")
    site = next(Path("bare/lib").glob("*/site-packages"))
    for folder in Path(np.__file__).parents[1].glob("numpy*"):
        (site / folder.name).symlink_to(folder)
    python = "bare/bin/python"
    finds_the_fault(cost, *DOORS["a file"], "--python", python, python=python)


def test_it_is_listed_and_explained(cost):
    assert "miss = 1, 5, 0.5" in cost.enew("explain", "cost.py:COST").stdout
    assert "not a formula" in cost.enew("check", "cost.py:wrong", "--as", "cost.py:slow").stderr
    install_entry_point(cost)
    assert "expected-cost" in cost.enew("list").stdout
    assert "more-rows-right-cost-less" in cost.enew("explain", "expected-cost").stdout


def test_pytest_and_the_baseline_serve_it(cost):
    test = "import enew, cost\ntest_it = enew.conformance(cost.wrong, cost.COST, only='*/ordinary')"
    cost.write("test_cost.py", test)
    assert cost.python("-m", "pytest", "--enew-report", "enew-report").returncode == 1
    assert "Your formulas" in Path("enew-report/index.html").read_text()
    assert cost.enew("accept", "enew-report/run.json", "--reason", "later").returncode == 0
    assert cost.python("-m", "pytest").returncode == 0
    cost.write("cost.py", COST.replace("int(miss)", "miss"))
    cost.enew("check", *DOORS["a file"], "--only", "*/ordinary")
    assert [finding["status"] for finding in cost.run["findings"]] == ["fixed"]
