"""Writes a counterexample as Python that needs only NumPy and a name ``subject``."""

from collections.abc import Mapping
from typing import Any

from enew.properties.metrics.calls import Caller
from enew.properties.metrics.case import Case
from enew.properties.metrics.families.representations import FORMS
from enew.properties.metrics.feeds import INSTANCES, Move, feed_of
from enew.properties.metrics.users.formula import UserFormula
from enew.properties.records.run import Counterexample
from enew.repro.loading import import_lines


def script(caller: Caller, counterexample: Counterexample) -> str | None:
    """It prints both values, and exits with 1 for as long as the fault is there."""
    case, expected = Case.from_data(counterexample.inputs, caller.formula), counterexample.expected
    lines = [*_data(caller, case), *_function("answer()", _asked(caller, case))]
    asked: dict[str, Any] = expected if isinstance(expected, dict) else {}
    if "law" in asked:
        verdict = _own_law(caller, case, asked["law"])
    elif "after" in asked:
        verdict = _relation(caller, asked, counterexample.tolerance)
    elif "infinite" in asked:
        verdict = [
            f"print('right:', {counterexample.exact!r})",
            f"got = np.ravel(np.asarray(answer(), dtype=float))[{asked['at']!r}]",
            "print('got:  ', got)",
            f"right = np.array({asked['infinite']!r}, dtype=float)",
            "raise SystemExit(not np.all((got == right) | np.isnan(got)))",
        ]
    elif "between" in asked:
        low, high = (f"float({str(end)!r})" for end in asked["between"])
        verdict = [
            f"print('right:', {counterexample.exact!r})",
            "got = np.asarray(answer(), dtype=float)",
            "print('got:  ', got)",
            f"raise SystemExit(not np.all(({low} <= got) & (got <= {high})))",
        ]
    else:
        verdict = _verdict(counterexample, list(caller.table(case)))
    return "\n".join([*lines, *verdict]) + "\n" if verdict else None


def _data(caller: Caller, case: Case) -> list[str]:
    table = caller.table(case)
    lines = [f"{name} = np.array({column.tolist()!r})" for name, column in table.items()]
    if case.counts and case.feed != "long":
        lines.append(f"rows = np.repeat(np.arange({len(case.counts)}), {list(case.counts)!r})")
        lines.append("rows = rows[np.random.RandomState(0).permutation(len(rows))]")
        lines += [f"{name} = {name}[rows]" for name in table]
    form = FORMS[case.form] if case.form else None
    converted = [name for name in table if form and name in form.columns]
    lines += [f"{name} = {form.code.format(name)}" for name in converted if form]
    if case.series or (form and form.in_series):
        lines.insert(0, "import pandas as pd\n")
        lines += [f"{n} = pd.Series({n}) if getattr({n}, 'ndim', 0) == 1 else {n}" for n in table]
    return lines


def _asked(caller: Caller, case: Case) -> list[str]:
    *lines, last = _streamed(caller, case) if caller.capabilities.methods else _called(caller, case)
    scale = caller.capabilities.scale
    return [
        *lines,
        last if scale == 1 else f"return np.asarray({last.removeprefix('return ')}) / {scale!r}",
    ]


def _function(head: str, body: list[str]) -> list[str]:
    return ["", "", f"def {head}:", *(f"    {line}" for line in body), "", ""]


def _relation(caller: Caller, asked: dict[str, Any], tolerance: float | None) -> list[str]:
    other = Case.from_data(asked["after"], caller.formula)
    return [
        *_function("answer_after_the_change()", _data(caller, other) + _asked(caller, other))[2:],
        f"right = {asked['plus']!r} + {asked['times']!r} * np.asarray(answer(), dtype=float)",
        "got = np.asarray(answer_after_the_change(), dtype=float)",
        "print('right:', right)",
        "print('got:  ', got)",
        f"raise SystemExit(not np.allclose(got, right, 0, {tolerance or 1e-6!r}, equal_nan=True))",
    ]


def _own_law(caller: Caller, case: Case, id: str) -> list[str]:
    assert isinstance(caller.formula, UserFormula)
    law = caller.formula.declaration.own_laws[id]
    if "<" in law.name or not law.file.endswith(".py"):  # it cannot be imported
        return []
    columns = [column.name for column in caller.formula.domain.columns]
    values = dict(caller.options(case))
    head = ", ".join([*columns, *(f"{name}={value!r}" for name, value in values.items())])
    options = {name: name for name in values if name in caller.capabilities.takes}
    unnamed = {name: name for name in values if name not in options}
    arrays = {name: f"np.array({name})" for name in columns}
    if caller.cuts_scores:
        arrays["y_pred"] = "0.25 + np.array(y_pred) / 2"
    if "sample_weight" in caller.capabilities.takes:
        head += ", sample_weight=None"
        arrays["sample_weight"] = "np.ones(len(y_true)) if sample_weight is None else sample_weight"
    if caller.capabilities.methods:
        body = [f"a = subject({_argument_list(caller, unnamed, options)})"]
        body += [f"a.update({_argument_list(caller, arrays, {})})", "value = a.compute()"]
    else:
        body = [f"value = subject({_argument_list(caller, arrays | unnamed, options)})"]
    body.append(f"return np.asarray(value, dtype=float) / {caller.capabilities.scale!r}")
    named = {name: repr(values.get(name)) for name in law.takes}
    named |= {"sample_weight": "sample_weight"} if case.weights else {}
    given = ["f", *columns, *(f"{name}={value}" for name, value in named.items())]
    return [
        *([f"y_pred = np.array({list(case.output)!r})"] if caller.cuts_scores else []),
        *import_lines("law", {"file": law.file, "name": law.name}, ""),
        *_function(f"f({head})", body),
        f"verdict = law({', '.join(given)})",
        "raise SystemExit(verdict is not None and not np.all(verdict))",
    ]


def _argument_list(caller: Caller, columns: dict[str, str], options: Mapping[str, str]) -> str:
    """In the subject's own order, and by its own names."""
    capabilities = caller.capabilities
    keywords = {"sample_weight": "sample_weight"} | capabilities.keywords
    names = [name for name in columns if name not in keywords]
    if capabilities.swapped and names[:1] == ["y_true"]:
        names[:2] = names[1::-1]
    named = {**options, **{keywords[n]: text for n, text in columns.items() if n in keywords}}
    return ", ".join([*(columns[name] for name in names), *(f"{k}={v}" for k, v in named.items())])


def _with_weights(caller: Caller, columns: dict[str, str]) -> dict[str, str]:
    ones = {"sample_weight": f"np.ones(len({columns.get('y_true')}))"}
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
    if case.feed == "rows":
        row = {name: f"{name}[i : i + 1]" for name in caller.table(case)}
        one_row = _argument_list(caller, _with_weights(caller, row), {})
        lines += ["for i in range(len(y_true)):", f"    a.update({one_row})"]
    for move in moves if case.feed != "rows" else ():
        target = INSTANCES[move.on]
        if move.method == "update":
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
    return [*lines, "return a.compute()"]


def _batch(caller: Caller, case: Case, move: Move) -> dict[str, str]:
    if move.repeat:
        row, copies = move.repeat
        return {name: f"np.full({copies}, {name}[{row}])" for name in caller.table(case)}
    assert move.rows
    part = "" if move.rows.start is None else f"[{move.rows.start}:{move.rows.stop}]"
    columns = {name: name + part for name in caller.table(case)}
    if move.decoy:
        columns["y_true"] = caller.column.decoy(case)
    return columns


def _verdict(counterexample: Counterexample, names: list[str]) -> list[str]:
    expected, listed = counterexample.expected, ", ".join(names)
    if expected is None:
        return [
            f"before = [np.copy(a) for a in ({listed},)]",
            "answer()",
            f"print('before', before, 'after', [{listed}], sep='\\n')",
            f"raise SystemExit(not all(map(np.array_equal, before, ({listed},))))",
        ]
    shown = [f"print('right:', {counterexample.exact or expected!r})"]
    if isinstance(expected, dict) and "one_of" in expected:
        allowed: Any = expected["one_of"] or ["NaN", "raises"]
        numbers = ", ".join(f"float({name!r})" for name in allowed if name != "raises")
        return [
            *shown,
            "try:",
            "    got = np.asarray(answer(), dtype=float)",
            "except Exception as error:",
            "    print('got:  ', repr(error))",
            f"    raise SystemExit({int('raises' not in allowed)})",
            "print('got:  ', got)",
            f"raise SystemExit(not np.isclose(got, [{numbers}], 0, 1e-6, equal_nan=True).any())",
        ]
    if isinstance(expected, dict) and "convention" in expected:
        return [
            *shown,
            f"recorded = {counterexample.got!r}",
            "try:",
            "    got = np.asarray(answer(), dtype=float)",
            "except Exception as error:",
            "    print('got:  ', repr(error))",
            "    raise SystemExit(str(recorded).startswith('raises'))",
            "print('got:  ', got)",
            "raise SystemExit('raises' not in str(recorded) and np.allclose(",
            "    got, np.asarray(recorded, dtype=float), rtol=1e-12, atol=0, equal_nan=True))",
        ]
    shown += ["got = answer()", "print('got:  ', got)"]
    if str(counterexample.got).startswith("'"):  # NumPy would read the text as a number
        shown += ["if isinstance(got, str):", "    raise SystemExit(1)"]
    if isinstance(expected, dict):
        wrong = counterexample.got
        columns = list(wrong.values()) if isinstance(wrong, dict) else wrong
        return [
            *shown,
            f"wrong = {columns!r}",
            "got = list(got.values() if isinstance(got, dict) else got)",
            "pairs = [(np.asarray(a, float), np.asarray(b, float)) for a, b in zip(got, wrong)]",
            "same = [a.shape == b.shape and np.allclose(a, b, equal_nan=True) for a, b in pairs]",
            "raise SystemExit(all(same))",
        ]
    return [
        *shown,
        f"got, right = np.squeeze(np.asarray(got, dtype=float)), np.squeeze({expected!r})",
        f"tolerance = {1e-6 if counterexample.tolerance is None else counterexample.tolerance!r}",
        "close = got.shape == right.shape and np.all(abs(got - right) <= tolerance)",
        "raise SystemExit(not close)",
    ]
