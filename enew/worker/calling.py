"""Calls one function or streaming class, and reports what came of it as plain data."""

from __future__ import annotations

import dataclasses
import dis
import inspect
import numbers
import os
import time
import traceback
import warnings
from typing import Any, Callable, Iterator, Mapping

import numpy as np

from .loading import LoadError
from .procedures import adapt, resolve

_OPTIONAL = ("sample_weight", "threshold", "num_classes", "average", "zero_division")
_METHODS = ("update", "compute", "reset", "merge")


class Callee:
    def __init__(
        self, target: Any, formula: str, signature: list[str] | None, columns: int = 2
    ) -> None:
        self.target: Any = adapt(formula, target)
        kind: Any = getattr(self.target, "func", self.target)  # a partial of a class builds one too
        streams = isinstance(kind, type) and hasattr(kind, "update") and hasattr(kind, "compute")
        if not streams and (isinstance(kind, type) or not callable(kind)):
            raise LoadError("it must be a function, or a class with update() and compute()")
        self.methods = [name for name in _METHODS if streams and hasattr(kind, name)]
        self.names = parameters(self.target)
        named = set(self.names)
        if "average" in getattr(self.target, "keywords", ()):  # a partial has chosen already
            named.discard("average")
        if streams:
            named = named - {"sample_weight"} | {"sample_weight"} & set(parameters(kind.update))
        self.takes = [name for name in (*_OPTIONAL, *(signature or [])[columns:]) if name in named]
        self.takes = list(dict.fromkeys(self.takes))
        if signature is not None:
            self._require(signature[columns:] if streams else signature, formula, signature)

    def _require(self, names: list[str], formula: str, signature: list[str]) -> None:
        optional = [n for n in self.takes if n in self.names and n not in names]
        args, kwargs = self._spread(dict.fromkeys([*names, *optional]), 0 if self.methods else 2)
        try:
            inspect.signature(self.target).bind(*args, **kwargs)
        except TypeError as error:
            wanted = f"{formula} is called with ({', '.join(signature)})"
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

    def call(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        given = {name: resolve(name, copied(value)) for name, value in arguments.items()}
        args, kwargs = self._spread(given, 2)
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
                    columns = [value for name, value in batch.items() if name != "sample_weight"]
                    weights = {name: batch[name] for name in batch if name == "sample_weight"}
                    for _ in range(step["times"]):
                        metric.update(*columns, **weights)
                    mutated.extend(changed(step["arguments"], batch))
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


def parameters(function: Any) -> dict[str, int | None]:
    """Each named parameter's position, or None if it is keyword-only."""
    try:
        listed = inspect.signature(function).parameters.values()
    except ValueError:
        return {}
    return {
        p.name: None if p.kind == p.KEYWORD_ONLY else place
        for place, p in enumerate(listed)
        if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    }


def copied(value: Any) -> Any:
    return value.copy() if isinstance(value, (np.ndarray, list)) else value


def changed(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[str]:
    arrays = [name for name, value in before.items() if isinstance(value, np.ndarray)]
    return [
        name
        for name in arrays
        if before[name].shape != after[name].shape or (before[name] != after[name]).any()
    ]


def attempt(action: Callable[[], Any]) -> dict[str, Any]:
    # Processor time, so that a busy machine does not make a subject look slow.
    started = time.process_time()
    try:
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")
            reply = {"value": action()}
    except (Exception, SystemExit) as error:
        reply = {"error": described(error)}
    return {**reply, "seconds": time.process_time() - started}


def described(error: BaseException) -> dict[str, Any]:
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    # A failed unpacking or broadcast is a ValueError too, but no raise statement made it.
    opcode = trace.tb_frame.f_code.co_code[trace.tb_lasti] if trace else 0
    return {
        "type": "MemoryError" if isinstance(error, MemoryError) else type(error).__name__,
        "message": " ".join(str(error).split())[:500],
        "refusal": isinstance(error, ValueError) and dis.opname[opcode] == "RAISE_VARARGS",
        "where": where(error),
    }


def where(error: BaseException) -> str:
    """The last line of the user's own code that ran or, without one, the line that raised."""
    installed = (os.path.dirname(__file__), os.path.dirname(os.__file__), "<")
    frames = traceback.extract_tb(error.__traceback__)
    own = [
        f for f in frames if not f.filename.startswith(installed) and "-packages" not in f.filename
    ]
    last = (own or frames)[-1]
    return f"{os.path.basename(last.filename)}, line {last.lineno}: {last.line or ''}"[:200].rstrip(
        ": "
    )


def plain(value: Any) -> Any:
    """Numbers, text, arrays, and lists and dicts of them."""
    if value is None or isinstance(value, str):
        return value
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
