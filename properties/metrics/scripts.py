"""A metric's part of a script: its arrays, its call, and what is asked of the answer."""

from collections.abc import Mapping
from itertools import groupby

import numpy as np
from pydantic import JsonValue

from enew.properties.engine.script import Assertion, assigned, block, literal, written
from enew.properties.metrics.calls import Caller
from enew.properties.metrics.case import Case
from enew.properties.metrics.families.representations import FORMS
from enew.properties.metrics.feeds import INSTANCES, Move, feed_of
from enew.properties.metrics.users.formula import UserFormula
from enew.properties.records.run import Counterexample

_NUMBERS = "np.squeeze(np.asarray({}, dtype=float))"
_SHORTEST_LOOP = 4
_ANSWER = _NUMBERS.format("ask()")


def with_script(caller: Caller, example: Counterexample) -> Counterexample:
    case, right = Case.from_data(example.inputs, caller.formula), example.expected
    setup = [*_data(caller, case), *block("def ask()", _asked(caller, case))]
    if right is None:
        arrays = f"[{', '.join(caller.table(case))}]"
        steps = f"before = [np.copy(each) for each in {arrays}]\nask()\n{arrays}"
        assertion = Assertion(steps, "all(map(np.array_equal, before, got))")
    elif not isinstance(right, dict):
        is_text = str(example.got).startswith("'")  # NumPy would read the text as a number
        assertion = (
            Assertion("ask()", "not isinstance(got, str)") if is_text else Assertion(_ANSWER)
        )
        right = np.array(right).squeeze().tolist()
    elif "law" in right:
        setup = [*_data(caller, case), *_for_own_law(caller, case)]
        assertion = _own_law(caller, case, str(right["law"]))
    elif "after" in right:
        assertion = _relation(caller, right)
    else:
        assertion = _of_no_single_value(right, example.got)
    script = written(setup, assertion, right, example.exact, example.tolerance)
    return example.model_copy(update={"script": script})


def _of_no_single_value(asked: dict[str, JsonValue], wrong: JsonValue) -> Assertion:
    if "infinite" in asked:
        due = f"np.array({asked['infinite']!r}, dtype=float)"
        return Assertion(
            f"np.ravel({_ANSWER})[{asked['at']!r}]", f"np.all((got == {due}) | np.isnan(got))"
        )
    if isinstance(ends := asked.get("between"), list):
        low, high = (literal(float(str(end))) for end in ends)
        return Assertion(_ANSWER, f"np.all(({low} <= got) & (got <= {high}))")
    if isinstance(listed := asked.get("one_of"), list):
        allowed = listed or ["NaN", "raises"]
        numbers = literal([float(str(name)) for name in allowed if name != "raises"])
        holds = f"np.isclose(got, {numbers}, 0, 1e-6, equal_nan=True).any()"
        return Assertion(_ANSWER, holds, may_raise="raises" in allowed)
    # A convention or a curve can be right in many ways. The script knows the one that is wrong.
    if str(wrong).startswith("raises"):
        return Assertion("ask()", "True")
    columns = list(wrong.values()) if isinstance(wrong, dict) else wrong
    listing = "np.hstack([np.ravel(np.array(each, dtype=float)) for each in {}])"
    answer = "parts(ask())" if isinstance(columns, list) else "[ask()]"
    steps = f"wrong = {listing.format(columns if isinstance(columns, list) else [columns])}"
    is_the_same = "got.shape == wrong.shape and np.allclose(got, wrong, 1e-12, 0, equal_nan=True)"
    return Assertion(
        f"{steps}\n{listing.format(answer)}", f"not ({is_the_same})", "convention" in asked
    )


def _data(caller: Caller, case: Case) -> list[str]:
    table = caller.table(case)
    lines = assigned(table)
    if case.counts and case.feed != "long":
        lines.append(f"rows = np.repeat(np.arange({len(case.counts)}), {list(case.counts)!r})")
        lines.append("rows = rows[np.random.RandomState(0).permutation(len(rows))]")
        repeated = (name for name in table if name in caller.by_row)
        lines += [f"{n} = {caller.layout_of(n).taking.format(n)}" for n in repeated]
    form = FORMS[case.form] if case.form else None
    lines += [f"{name} = {form.code.format(name)}" for name in caller.converted(case) if form]
    lines += [f"{name} = {name}.tolist()" for name in caller.texts]
    if case.series or (form and form.in_series):
        lines.insert(0, "import pandas as pd")
        lines += [f"{n} = pd.Series({n}) if getattr({n}, 'ndim', 0) == 1 else {n}" for n in table]
    return lines


def _asked(caller: Caller, case: Case) -> list[str]:
    *lines, last = _streamed(caller, case) if caller.capabilities.methods else _called(caller, case)
    scale = caller.capabilities.scale
    return [
        *lines,
        last if scale == 1 else f"return np.asarray({last.removeprefix('return ')}) / {scale!r}",
    ]


def _relation(caller: Caller, asked: dict[str, JsonValue]) -> Assertion:
    assert isinstance(asked["after"], dict)
    other = Case.from_data(asked["after"], caller.formula)
    steps = [
        *block("def ask_after_the_change()", _data(caller, other) + _asked(caller, other)),
        f"due = {asked['plus']!r} + {asked['times']!r} * {_ANSWER}",
        _NUMBERS.format("ask_after_the_change()"),
    ]
    return Assertion("\n".join(steps), "np.allclose(got, due, 0, tolerance, equal_nan=True)")


def _for_own_law(caller: Caller, case: Case) -> list[str]:
    """Defines the ``f`` that a user's law expects."""
    columns = [column.name for column in caller.formula.domain.inputs]
    values = caller.options(case)
    head = ", ".join([*columns, *(f"{name}={value!r}" for name, value in values.items())])
    options = {name: name for name in values if name in caller.capabilities.takes}
    unnamed = {name: name for name in values if name not in options}
    arrays = {name: f"{'list' if name in caller.texts else 'np.array'}({name})" for name in columns}
    labels = []
    if caller.cuts_scores:
        output = caller.formula.domain.output.name
        arrays[output] = f"0.25 + np.array({output}) / 2"
        labels = [f"{output} = np.array({list(case.output)!r})"]
    if "sample_weight" in caller.capabilities.takes:
        head += ", sample_weight=None"
        ones = f"np.ones(len({columns[0]}))"
        arrays["sample_weight"] = f"{ones} if sample_weight is None else sample_weight"
    if caller.capabilities.methods:
        body = [f"a = subject({_argument_list(caller, unnamed, options)})"]
        body += [f"a.update({_argument_list(caller, arrays, {})})", "value = a.compute()"]
    else:
        body = [f"value = subject({_argument_list(caller, arrays | unnamed, options)})"]
    body.append(f"return np.asarray(value, dtype=float) / {caller.capabilities.scale!r}")
    return [*labels, *block(f"def f({head})", body)]


def _own_law(caller: Caller, case: Case, id: str) -> Assertion:
    """The script imports the user's function as ``law``."""
    assert isinstance(caller.formula, UserFormula)
    values = caller.options(case)
    takes = caller.formula.declaration.own_laws[id].takes
    named = {name: repr(values.get(name)) for name in takes}
    named |= {"sample_weight": "sample_weight"} if case.weights else {}
    columns = [column.name for column in caller.formula.domain.inputs]
    given = ["f", *columns, *(f"{name}={value}" for name, value in named.items())]
    return Assertion(f"law({', '.join(given)})", "got is None or np.all(got)")


def _argument_list(caller: Caller, columns: dict[str, str], options: Mapping[str, str]) -> str:
    """In the subject's own order, and by its own names."""
    capabilities = caller.capabilities
    keywords = {"sample_weight": "sample_weight"} | capabilities.keywords
    names = [name for name in columns if name not in keywords]
    if capabilities.swapped and caller.inputs[0].name in names[:1]:
        names[:2] = names[1::-1]
    named = {**options, **{keywords[n]: text for n, text in columns.items() if n in keywords}}
    return ", ".join([*(columns[name] for name in names), *(f"{k}={v}" for k, v in named.items())])


def _with_weights(caller: Caller, columns: dict[str, str]) -> dict[str, str]:
    ones = {"sample_weight": f"np.ones(len({columns.get(caller.by_row[0])}))"}
    return columns | ones | columns if caller.capabilities.needs_weights else columns


def _options(caller: Caller, case: Case) -> tuple[list[str], dict[str, str]]:
    """A parameter that the subject does not name goes by position."""
    options = caller.options(case)
    unnamed = [
        repr(options.pop(name)) for name in list(options) if name not in caller.capabilities.takes
    ]
    return unnamed, {name: repr(value) for name, value in options.items()}


def _called(caller: Caller, case: Case) -> list[str]:
    unnamed, options = _options(caller, case)
    columns = {name: name for name in [*caller.table(case), *unnamed]}
    return [f"return subject({_argument_list(caller, _with_weights(caller, columns), options)})"]


def _streamed(caller: Caller, case: Case) -> list[str]:
    unnamed, options = _options(caller, case)
    build = f"subject({_argument_list(caller, {value: value for value in unnamed}, options)})"
    moves = feed_of(case).moves(case)
    used = sorted({0, *(move.on for move in moves), *(move.other or 0 for move in moves)})
    lines = [f"{INSTANCES[index]} = {build}" for index in used]
    for is_row_by_row, run in groupby(moves, _as_one_of_a_loop):
        first, *others = run
        if is_row_by_row and len(others) >= _SHORTEST_LOOP:
            lines += _loop(caller, case, first, 1 + len(others))
        else:
            lines += _steps(caller, case, [first, *others])
    return [*lines, "return a.compute()"]


def _as_one_of_a_loop(move: Move) -> tuple[int, bool] | None:
    """The same for updates of one instance with one row each."""
    is_one_row = move.rows and move.rows.start is not None and move.rows.stop == move.rows.start + 1
    return (move.on, move.decoy) if is_one_row and not move.overwrites else None


def _loop(caller: Caller, case: Case, first: Move, count: int) -> list[str]:
    assert first.rows
    row = _with_weights(caller, _with_decoy(caller, case, first, _part(caller, case, "i", "i + 1")))
    update = f"{INSTANCES[first.on]}.update({_argument_list(caller, row, {})})"
    return block(f"for i in range({first.rows.start}, {first.rows.start + count})", [update])


def _steps(caller: Caller, case: Case, moves: list[Move]) -> list[str]:
    lines = []
    for move in moves:
        target = INSTANCES[move.on]
        if move.overwrites:
            batch = _with_weights(caller, _batch(caller, case, move))
            lines.append(f"batch = copy.deepcopy([{', '.join(batch.values())}])")
            copies = {name: f"batch[{place}]" for place, name in enumerate(batch)}
            lines.append(f"{target}.update({_argument_list(caller, copies, {})})")
            lines += block(
                "for column in filter(len, batch)", ["column[:] = [column[0]] * len(column)"]
            )
        elif move.method == "update":
            batch = _with_weights(caller, _batch(caller, case, move))
            call = f"{target}.update({_argument_list(caller, batch, {})})"
            lines += (
                [call] if move.times == 1 else [f"for _ in range({move.times}):", f"    {call}"]
            )
        elif move.method == "compute":
            lines += ["try:", f"    {target}.compute()", "except Exception:", "    pass"]
        elif move.method == "merge":
            lines.append(f"merged = {target}.merge({INSTANCES[move.other or 0]})")
            lines.append(f"{target} = merged if isinstance(merged, type({target})) else {target}")
        else:
            lines.append(f"{target}.reset()")
    return lines


def _by_row(caller: Caller, case: Case, code: str) -> dict[str, str]:
    """Each argument, with ``code`` applied to those that have rows."""
    return {
        name: code.format(name) if name in caller.by_row else name for name in caller.table(case)
    }


def _batch(caller: Caller, case: Case, move: Move) -> dict[str, str]:
    if move.repeat:
        row, copies = move.repeat
        return _by_row(caller, case, f"np.full({copies}, {{}}[{row}])")
    assert move.rows
    if move.rows.start is None:
        return _with_decoy(caller, case, move, _by_row(caller, case, "{}"))
    return _with_decoy(caller, case, move, _part(caller, case, move.rows.start, move.rows.stop))


def _part(caller: Caller, case: Case, start: object, stop: object) -> dict[str, str]:
    """Each argument, with only those rows if it has rows."""
    arguments = {name: name for name in caller.table(case)}
    for name in arguments.keys() & set(caller.by_row):
        arguments[name] = caller.layout_of(name).cutting.format(name, start, stop)
    return arguments


def _with_decoy(caller: Caller, case: Case, move: Move, columns: dict[str, str]) -> dict[str, str]:
    decoys = caller.decoys(case) if move.decoy else {}
    return columns | {name: code.format(columns[name]) for name, code in decoys.items()}
