"""Calls one function or streaming class, and reports what came of it as plain data."""

from __future__ import annotations

import dataclasses
import dis
import inspect
import itertools
import logging
import numbers
import os
import re
import time
import traceback
import warnings
from typing import Any, Callable, Iterator, Mapping

import numpy as np

from .loading import LoadError
from .names import WEIGHTS, starts_with_the_truth, takes_predictions_first
from .procedures import adapt, listed, resolve
from .reading_code import is_own_file

_OPTIONAL = (
    "sample_weight",
    "threshold",
    "num_classes",
    "average",
    "zero_division",
    "output_weight",
)
_PIPELINE = ("X", "y", "seed")
_METHODS = ("update", "compute", "reset", "merge")


def _weights_among(
    parameters: list[inspect.Parameter], taken: int, names: list[str]
) -> inspect.Parameter | None:
    """The one that is for the rows' weights. The first ``taken`` get other arguments."""
    free = {
        each.name: each
        for place, each in enumerate(parameters)
        if each.kind == each.KEYWORD_ONLY or (place >= taken and each.kind != each.POSITIONAL_ONLY)
    }
    for name in names:
        found = free.get(name)
        # With a default such as 0.5, an argument called w or weight is something else.
        if found and (name == WEIGHTS[0] or found.default is None or found.default is found.empty):
            return found
    return None


class Callee:
    """Works out from a function's or a class's signature how to give it a formula's arguments."""

    def __init__(
        self,
        target: Any,
        formula: str,
        signature: list[str] | None,
        inputs: int | None = None,
        swapped: bool | None = None,
    ) -> None:
        """``inputs`` counts those of a metric, and is None for a procedure."""
        self.target: Any = adapt(formula, target, signature or [])
        kind: Any = getattr(self.target, "func", self.target)  # a partial of a class builds one too
        streams = isinstance(kind, type) and hasattr(kind, "update") and hasattr(kind, "compute")
        if not streams and (isinstance(kind, type) or not callable(kind)):
            raise LoadError("it must be a function, or a class with update() and compute()")
        self.methods = [name for name in _METHODS if streams and hasattr(kind, name)]
        self.names = parameters(self.target)
        self.signature = list(signature or [])
        if tuple(self.signature) == _PIPELINE:
            self.signature[2:2] = row_context(self.target)
        columns = 2 if inputs is None else inputs
        settings = self.signature[columns:]
        is_metric = inputs is not None and self.signature[1:2] != ["threshold"]
        bound = set(getattr(self.target, "keywords", ()))  # what a partial has chosen already

        # These take the rows: the function itself, or update() without its self.
        rows = list(named_parameters(kind.update if streams else self.target))
        if streams:
            del rows[:1]
        if swapped is None:
            in_usual_order = is_metric and starts_with_the_truth(self.signature)
            swapped = in_usual_order and takes_predictions_first([each.name for each in rows])
        self.swapped = swapped
        self.keywords = self._by_keyword(rows, columns) if is_metric else {}

        by_position = columns if streams else columns + len(set(settings) - set(self.names))
        names = [name for name in (WEIGHTS if is_metric else WEIGHTS[:1]) if name not in bound]
        weights = _weights_among(rows, by_position, [n for n in names if n not in self.signature])
        self.needs_weights = weights is not None and weights.default is weights.empty
        named = set(self.names) - ({"average"} & bound) - {"sample_weight"}
        if weights is not None:
            self.keywords["sample_weight"] = weights.name
            named.add("sample_weight")
        self.takes = [name for name in dict.fromkeys([*_OPTIONAL, *settings]) if name in named]
        if signature is not None:
            self._require(settings if streams else self.signature, formula, self.signature)

    def _by_keyword(self, rows: list[inspect.Parameter], columns: int) -> dict[str, str]:
        """Its own name for each input that cannot go by position."""
        ours, theirs = self.signature[:columns], [each.name for each in rows[:columns]]
        first_two = self.signature[:2][::-1] if self.swapped else self.signature[:2]
        keywords = {name: p.name for name, p in zip(first_two, rows) if p.kind == p.KEYWORD_ONLY}
        if theirs != ours and sorted(theirs) == sorted(ours) and not self.swapped:
            keywords.update({name: name for name in theirs})
        return keywords

    def facts(self) -> dict[str, Any]:
        """For its entry in the greeting."""
        return {
            name: getattr(self, name)
            for name in ("takes", "methods", "swapped", "keywords", "needs_weights")
        }

    def spelled(self) -> dict[str, list[str]]:
        """The call as Python, for a script that has the inputs by their names."""
        call = f"subject({listed(*self._with_rows({name: name for name in self.signature}))})"
        spell = getattr(self.target, "__dict__", {}).get("spell")
        return dict(spell(call)) if spell else {"ask": [f"answer = {call}"]}

    def _require(self, names: list[str], formula: str, signature: list[str]) -> None:
        optional = [
            n for n in self.takes if n not in names and (n != WEIGHTS[0] or not self.methods)
        ]
        given = dict.fromkeys([*names, *optional])
        args, kwargs = self._spread(given, 0) if self.methods else self._with_rows(given)
        try:
            inspect.signature(self.target).bind(*args, **kwargs)
        except TypeError as error:
            wanted = f"{formula} is called with ({', '.join(signature)})"
            if tuple(signature) == _PIPELINE:
                wanted += " unless it has arguments named groups or time between y and the seed"
            raise LoadError(
                f"its signature does not fit: {wanted}, and that gives: {error}"
            ) from None
        except ValueError:  # written in C, with no signature to read
            pass

    def _spread(self, arguments: dict[str, Any], leading: int) -> tuple[list[Any], dict[str, Any]]:
        """By position, except for a later argument that the function names somewhere else."""
        args: list[Any] = []
        kwargs: dict[str, Any] = {}
        for place, (name, value) in enumerate(arguments.items()):
            elsewhere = name in self.names and self.names[name] != place
            if kwargs or (elsewhere and (place >= leading or self.names[name] is None)):
                kwargs[name] = value
            else:
                args.append(value)
        return args, kwargs

    def _with_rows(self, arguments: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        """The arguments of the function or of update(), in its own order and by its own names."""
        items = list(arguments.items())
        if self.needs_weights and "sample_weight" not in arguments:
            items.append(("sample_weight", np.ones(len(items[0][1]))))
        if self.swapped:
            items[:2] = items[1::-1]
        named = {self.keywords[name]: value for name, value in items if name in self.keywords}
        rest = {name: value for name, value in items if name not in self.keywords}
        args, kwargs = (list(rest.values()), {}) if self.methods else self._spread(rest, 2)
        return args, {**kwargs, **named}

    def call(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        given = {name: resolve(name, copied(value)) for name, value in arguments.items()}
        args, kwargs = self._with_rows(given)
        reply = attempt(lambda: plain(self.target(*args, **kwargs)))
        return {**reply, "mutated": changed(arguments, given)}

    def stream(self, options: dict[str, Any], steps: list[dict[str, Any]]) -> dict[str, Any]:
        args, kwargs = self._spread(options, 0)
        instances: dict[int, Any] = {}
        mutated: list[str] = []

        def instance(index: int) -> Any:
            if index not in instances:
                instances[index] = self.target(*args, **kwargs)
            return instances[index]

        def run() -> Iterator[Any]:
            for step in steps:
                metric = instance(step["on"])
                if step["method"] == "update":
                    batch = {name: copied(value) for name, value in step["arguments"].items()}
                    columns, weights = self._with_rows(batch)
                    for _ in range(step["times"]):
                        metric.update(*columns, **weights)
                    mutated.extend(changed(step["arguments"], batch))
                    for column in batch.values() if step.get("overwrites") else ():
                        if len(column):
                            column[:] = [column[0]] * len(column)
                elif step["method"] == "merge":
                    merged = metric.merge(instance(step["other"]))
                    instances[step["on"]] = merged if isinstance(merged, type(metric)) else metric
                elif step["method"] == "reset":
                    metric.reset()
                elif step is steps[-1]:
                    yield plain(metric.compute())
                else:
                    yield attempt(lambda m=metric: plain(m.compute())).get("value")  # type: ignore[misc]

        return {**attempt(lambda: list(run())), "mutated": sorted(set(mutated))}


def named_parameters(function: Any) -> list[inspect.Parameter]:
    try:
        every = inspect.signature(function).parameters.values()
    except ValueError:
        return []
    return [p for p in every if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]


def parameters(function: Any) -> dict[str, int | None]:
    """Each named parameter's position, or None if it is keyword-only."""
    placed = enumerate(named_parameters(function))
    return {p.name: None if p.kind == p.KEYWORD_ONLY else place for place, p in placed}


def row_context(pipeline: Any) -> list[str]:
    """Which of groups and time a pipeline takes between y and the seed, in its own order."""
    after_y = list(parameters(pipeline))[2:]
    return list(itertools.takewhile(("groups", "time").__contains__, after_y))


def copied(value: Any) -> Any:
    """The subject's own copy. A pandas Series is made only here, from its values and its index."""
    if isinstance(value, dict) and "series" in value:
        import pandas as pd

        return pd.Series(value["series"].copy(), index=value["index"])
    return value.copy() if isinstance(value, (np.ndarray, list)) else value


def changed(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[str]:
    given = {k: v.get("series") if isinstance(v, dict) else v for k, v in before.items()}
    arrays = {name: value for name, value in given.items() if isinstance(value, np.ndarray)}
    texts = [name for name, value in given.items() if isinstance(value, list) and _is_text(value)]
    altered = [name for name in arrays if not _same(arrays[name], np.asarray(after[name]))]
    return altered + [name for name in texts if given[name] != after[name]]


def _is_text(values: list[Any]) -> bool:
    return bool(values) and isinstance(values[0], str)


def _same(before: Any, after: Any) -> bool:
    if before.shape != after.shape:
        return False
    differs = before != after
    return not (np.count_nonzero(differs) and (differs & (before == before)).any())


class _LoggedWarnings(logging.Handler):
    """Some libraries warn through logging, which prints by default just as a warning does."""

    count = 0

    def emit(self, record: logging.LogRecord) -> None:
        self.count += 1


_LOGGED = _LoggedWarnings(logging.WARNING)


def attempt(action: Callable[[], Any]) -> dict[str, Any]:
    # Processor time, so that a busy machine does not make a subject look slow.
    started, logged = time.process_time(), _LOGGED.count
    logging.root.addHandler(_LOGGED)
    try:
        with warnings.catch_warnings(record=True) as said, np.errstate(all="ignore"):
            warnings.simplefilter("always")
            reply = {"value": action()}
        old = (DeprecationWarning, PendingDeprecationWarning, FutureWarning)
        has_warned = any(not issubclass(each.category, old) for each in said)
        reply["warned"] = has_warned or _LOGGED.count > logged
    except BaseException as error:
        # Code in Rust raises a PanicException, which is no Exception, and leaves Python unharmed.
        is_a_panic = type(error).__name__ == "PanicException"
        if not (is_a_panic or isinstance(error, (Exception, SystemExit))):
            raise
        reply = {"error": described(error)}
    finally:
        logging.root.removeHandler(_LOGGED)
    return {**reply, "seconds": time.process_time() - started}


def described(error: BaseException) -> dict[str, Any]:
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    # A failed unpacking or broadcast is a ValueError too, but no raise statement made it.
    opcode = trace.tb_frame.f_code.co_code[trace.tb_lasti] if trace else 0
    return {
        "type": "MemoryError" if isinstance(error, MemoryError) else type(error).__name__,
        "message": brief(str(error)),
        "refusal": isinstance(error, ValueError) and dis.opname[opcode] == "RAISE_VARARGS",
        "where": where(error),
    }


def where(error: BaseException) -> str:
    """The last line of the user's own code that ran or, without one, the line that raised."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if is_own_file(frame.filename)]
    last = (own or frames)[-1]
    return f"{os.path.basename(last.filename)}, line {last.lineno}: {last.line or ''}"[:200].rstrip(
        ": "
    )


def brief(message: str) -> str:
    """At most 500 characters. Of a traceback that the message quotes, only its last exception."""
    heading, quotes, trace = message.partition("Traceback (most recent call last)")
    causes = list(re.finditer(r"^[\w.]+(Error|Exception)\b", trace, re.MULTILINE))
    if quotes and causes:
        first_line = heading.strip().partition("\n")[0]
        message = f"{first_line} {trace[causes[-1].start() :]}"
    message = " ".join(message.split())
    return message if len(message) <= 500 else f"{message[:330]} … {message[-167:]}"


def plain(value: Any) -> Any:
    """Numbers, text, arrays, and lists and dicts of them."""
    if value is None or isinstance(value, str) or type(value) is float:
        return value
    if type(value) is np.ndarray and value.ndim and value.dtype.kind in "biuf":
        return value.copy()
    if type(value) in (list, tuple):
        return plain_items(value)
    if isinstance(value, (bool, np.bool_)):
        return bool(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if hasattr(value, "_asdict"):
        value = value._asdict()
    elif dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if hasattr(value, "detach"):  # a tensor that may carry a gradient
        value = value.detach().cpu()
    if hasattr(value, "toarray"):  # a sparse matrix, whose rows are matrices again without end
        value = value.toarray()
    if hasattr(value, "__array__"):
        array = np.array(value)
        return array if array.ndim and array.dtype.kind in "biuf" else plain_items(array.tolist())
    return plain_items(value)


def plain_items(value: Any) -> Any:
    if isinstance(value, (int, str)) or value is None:
        return value
    if hasattr(value, "__iter__"):
        return [item if type(item) in (int, float, bool) else plain(item) for item in value]
    real = hasattr(value, "__float__") and not isinstance(value, complex)
    return float(value) if real else repr(value)
