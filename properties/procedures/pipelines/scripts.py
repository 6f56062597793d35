"""A pipeline's part of a script. Simulated data are drawn again, and a user's are never stored."""

from contextlib import suppress
from typing import Any

import numpy as np

from enew.estimators.spec.arrays import Array
from enew.properties.engine.calls import OutOfTime
from enew.properties.engine.law import Broken, Law
from enew.properties.engine.script import (
    USUAL_TOLERANCE,
    Assertion,
    assigned,
    block,
    literal,
    quoted,
)
from enew.properties.procedures.answers import Inputs
from enew.properties.procedures.pipelines.calls import PipelineCalls
from enew.properties.procedures.pipelines.null_data import GROUP_SIZE, maker_of, null_classes
from enew.properties.procedures.pipelines.probing import Leak, ProbedPipeline
from enew.properties.procedures.pipelines.reported import WORST_ERROR, gain_of, score_of
from enew.properties.procedures.pipelines.signal import LEAST_PROGRESS
from enew.properties.procedures.pipelines.study import Study, columns_of, take_rows, with_columns

Parts = tuple[list[str], Assertion]

_NOT_COMPARABLE = [
    "if not np.array_equal(folds, later_folds):",
    '    print("The folds have moved, so the predictions cannot be compared.")',
    "    raise SystemExit(2)",
]
_OWN_DATA = """\
try:
    import enew
    data = sys.argv[1] if sys.argv[1:] else {file!r}
    if not data:
        raise ValueError("save the DataFrame as Parquet, and name that file after this script")
    run = enew.check(subject, {formula!r}, data=data, baseline=None, jobs=1, **{options!r})
except (ImportError, ValueError) as error:
    print("This script needs enew to read your data:", error)
    raise SystemExit(2)
if run.counts["error"] or run.counts["inconclusive"]:
    print(*(result.summary for result in run.results), sep="\\n")
    raise SystemExit(2)"""


def parts_of(pipeline: ProbedPipeline, law: Law, broken: Broken, case: Inputs) -> Parts:
    """The start of the script, and its assertion."""
    if pipeline.given is not None:
        return _on_own_data(pipeline.f, law, broken)
    if not isinstance(broken, Leak):
        return _of_a_score(broken, case)
    setup = [*_study(broken.study), *_asking(case)]
    if broken.changed is None:
        steps = (
            "_, folds = ask()\nmax(len(set(folds[(groups == g) & (folds >= 0)])) for g in groups)"
        )
        return setup, Assertion(steps, "got == 1")
    return _of_a_move(pipeline, broken, broken.changed, setup)


def _on_own_data(f: PipelineCalls, law: Law, broken: Broken) -> Parts:
    """Every probe is made from the user's rows, so the script has enew make them again."""
    data, settings = f.settings.data, f.settings
    assert data
    options = {"only": f"*/{law.id}", "seed": settings.seed, "effort": settings.effort}
    options |= data.model_dump(include={"truth", "group", "time"}, exclude_none=True)
    formula = f.implementation.capabilities.formula
    setup = _OWN_DATA.format(file=data.file, formula=formula, options=options)
    same_cause = f"[result.summary for result in run.results if result.cause == {broken.cause!r}]"
    return [setup], Assertion(same_cause, "not got")


def _study(study: Study) -> list[str]:
    assert study.simulated
    X, kind, steps = study.simulated
    maker = maker_of(kind)
    columns = {name: getattr(study, name) for name in ("y", "groups", "time")}
    return [
        *quoted(maker),
        *assigned({name: values for name, values in columns.items() if values is not None}),
        *steps,
        f"X = {maker.__name__}(rng, y, {X.shape[1]}, {kind!r})",
        *_changes("X", X, study.X, study.numbers),
    ]


def _changes(name: str, before: Any, after: Any, order: Array) -> list[str]:
    """Python that makes the features called ``name`` from X: other rows, and then other cells."""
    is_table = hasattr(before, "iloc")
    lines = [] if name == "X" else [f"{name} = X.copy()"]
    if (order != np.arange(len(order))).any():
        rows = order.tolist()
        lines = [
            f"{name} = X.iloc[{rows}].reset_index(drop=True)" if is_table else f"{name} = X[{rows}]"
        ]
    cells = {}
    for place in _changed_columns(take_rows(before, order), after):
        cells[place] = np.asarray(columns_of(after)[place]).tolist()
    if cells:
        column = f"{name}[{name}.columns[place]]" if is_table else f"{name}[:, place]"
        lines += block(f"for place, values in {literal(cells)}.items()", [f"{column} = values"])
    return lines


def _changed_columns(before: Any, after: Any) -> list[int]:
    pairs = enumerate(zip(columns_of(before), columns_of(after), strict=True))
    return [place for place, (old, new) in pairs if str(list(old)) != str(list(new))]


def _asking(case: Inputs) -> list[str]:
    names = ["X", "y", *case["takes"]]
    call = f"subject({', '.join(['X.copy()', *names[1:]])}, {case['seed']})"
    body = [
        f"return [np.asarray(part, dtype=float) for part in parts({call}, 'prediction', 'fold')]"
    ]
    return block(f"def ask({', '.join(f'{name}={name}' for name in names)})", body)


def _of_a_move(pipeline: ProbedPipeline, leak: Leak, changed: Study, setup: list[str]) -> Parts:
    study, rows = leak.study, np.arange(len(changed.y))
    if leak.source is None:
        changed = _with_fewest_columns(pipeline, leak, changed)
    order = rows if leak.source is None else np.argsort(leak.source)
    setup += _changes("other_X", study.X, changed.X, order)
    others = {f"other_{name}": getattr(changed, name) for name in ("y", *pipeline.case["takes"])}
    setup += assigned(others)
    place = "" if leak.source is None else f"[{leak.source.tolist()}]"
    steps = [
        "before, folds = ask()",
        f"after, later_folds = (part{place} for part in ask({', '.join(['other_X', *others])}))",
        *_NOT_COMPARABLE,
        f"after[{leak.row}]",
    ]
    move = np.max(np.abs(np.subtract(np.asarray(leak.got), np.asarray(leak.expected))))
    holds = f"np.allclose(got, before[{leak.row}], 0, {min(move / 2, USUAL_TOLERANCE):.2g})"
    return setup, Assertion("\n".join(steps), holds)


def _with_fewest_columns(pipeline: ProbedPipeline, leak: Leak, changed: Study) -> Study:
    """Takes back half of the changed columns for as long as the prediction still moves."""
    study, base = leak.study, pipeline.predictions(leak.study)

    def with_only(places: list[int]) -> Study:
        old, new = columns_of(study.X), columns_of(changed.X)
        columns = [new[place] if place in places else column for place, column in enumerate(old)]
        return changed.but(X=with_columns(study.X, columns))

    def still_moves(places: list[int]) -> bool:
        after = pipeline.in_same_folds(with_only(places), base)
        return after is not None and base.moves_to(after)[leak.row] > USUAL_TOLERANCE

    kept = _changed_columns(study.X, changed.X)
    with suppress(OutOfTime):
        while len(kept) > 1:
            halves = kept[: len(kept) // 2], kept[len(kept) // 2 :]
            if not (half := next(filter(still_moves, halves), None)):
                break
            kept = half
    return with_only(kept)


def _of_a_score(broken: Broken, case: Inputs) -> Parts:
    is_loss = case["score"] == "mse"
    if "call" in case:
        low, high = {"mse": (0, "np.inf"), "r2": ("-np.inf", 1)}.get(case["score"], (0, 1))
        asked = Assertion(f"ask({case['null']}, {case['call']})", f"{low} <= got <= {high}")
        return _scoring(case), asked
    if "calls" not in case:
        chance = 1.0 if is_loss else 0.0 if case["score"] == "r2" else 0.5
        least = score_of(gain_of(chance, case) + LEAST_PROGRESS * (1 - gain_of(chance, case)), case)
        holds = f"got {'<' if is_loss else '>'} {least:.2g}"
        easy = {**case, "kind": "revealing", "by_group": False}
        return _scoring(easy), Assertion("np.mean([ask(1, call) for call in range(6)])", holds)
    cut = {"mse": f"min({{}}, {WORST_ERROR})", "r2": f"max({{}}, {1 - WORST_ERROR})"}
    score = cut.get(case["score"], "{}").format("ask(null, call)")
    steps = [
        *block("def score(null, call)", ["try:", f"    return {score}"]),
        "    except (ValueError, ZeroDivisionError):  # a fold may lack a class",
        "        return np.nan",
        f"calls = {list(case['calls'])}",
        "[np.nanmean([score(null, call) for call in range(calls[null])]) for null in (0, 1)]",
    ]
    should_be_high = is_loss or broken.cause == "below-chance"
    holds = f"max(got) >= {case['accept']}" if should_be_high else f"min(got) <= {case['accept']}"
    return _scoring(case), Assertion("\n".join(steps), holds)


def _scoring(case: Inputs) -> list[str]:
    """``ask(null, call)`` repeats a call on labels that are noise, as ``null_study`` draws them."""
    n, kind, maker = case["rows"], case["kind"], maker_of(case["kind"])
    share, group_count = case["positives"] / n, n // (GROUP_SIZE if kind == "grouped" else 2)
    unit = "groups" if case.get("by_group") else "time"
    target = "label"
    if case["score"] in ("mse", "r2"):
        target = f"(2.0 * label - 1) * (1 + 0.001 * rng.random_sample({n}))"
    arguments = ", ".join(["X", "y", *case["takes"], "int(rng.randint(2**31 - 1000))"])
    body = [
        f"rng = np.random.RandomState([{case['stream']}, null, call])",
        f"groups, time = np.arange({n}) % {group_count}, np.arange({n})",
        f"label = null_classes(rng, null, {[1 - share, share]}, {unit})",
        f"y = np.cumsum({target})" if kind == "drifting" else f"y = {target}",
        f"X = {maker.__name__}(rng, label, {case['features']}, {kind!r})",
        f"return float(np.asarray(subject({arguments})).item())",
    ]
    return [*quoted(null_classes), *quoted(maker), *block("def ask(null, call)", body)]
