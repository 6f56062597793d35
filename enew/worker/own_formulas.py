"""Serves the code of a user's formula: its reference, and its own laws."""

from __future__ import annotations

import hashlib
import inspect
from typing import Any, Callable, Mapping

import numpy as np

from .calling import Callee, attempt, copied, parameters
from .loading import LoadError


class _Unanswered(BaseException):
    """Ends a law at the first call that has no answer yet, even past ``except Exception``."""


class OwnLawCallee:
    """A call brings the answers so far, and the reply is the verdict or the next question."""

    def __init__(self, law: Callable[..., Any], declared: Any) -> None:
        self._law, self._declared = law, declared
        optional = [*declared.facts["parameters"], "sample_weight"]
        self.takes = [name for name in optional if name in parameters(law)]
        try:
            inspect.signature(law).bind(None, *declared.columns, **dict.fromkeys(self.takes))
        except TypeError as error:
            wanted = ", ".join(["f", *declared.columns])
            raise LoadError(f"the law {law.__name__} must take ({wanted}): {error}") from None

    def facts(self) -> dict[str, Any]:
        return {"takes": self.takes}

    def call(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        given = dict(arguments)
        known, columns = iter(given.pop("answers")), self._declared.columns
        usual = {name: value for name, value in given.items() if name != "sample_weight"}

        def f(*values: Any, **named: Any) -> Any:
            asked = {**usual, **dict(zip(self._declared.signature, values)), **named}
            for name in [*columns, "sample_weight"]:
                value = asked.pop(name, None) if name == "sample_weight" else asked[name]
                asked.update({} if value is None else {name: np.array(value)})
            text = repr({name: np.asarray(value, object).tolist() for name, value in asked.items()})
            digest = hashlib.sha256(text.encode()).hexdigest()
            before = next(known, None)
            if before is None:
                raise _Unanswered({"ask": asked, "digest": digest})
            if before[0] != digest:
                raise RuntimeError("it asks something else each time. Give its randomness a seed")
            return before[1] if np.ndim(before[1]) else np.float64(before[1])

        def holds() -> dict[str, bool]:
            named = {name: given.get(name) for name in self.takes}
            verdict = self._law(f, *(copied(given[name]) for name in columns), **named)
            return {"holds": verdict is None or bool(np.all(verdict))}

        try:
            return attempt(holds)
        except _Unanswered as question:
            return {"value": question.args[0]}


def callees(declared: Any) -> dict[str, Any]:
    """By label: "reference", and the ids of the laws."""
    found: dict[str, Any] = {
        id: OwnLawCallee(law, declared) for id, law in declared.own_laws.items()
    }
    if declared.reference:
        try:
            found["reference"] = Callee(
                declared.reference, declared.id, declared.signature, len(declared.columns)
            )
        except LoadError as error:
            raise LoadError(f"the reference of {declared.id}: {error}") from None
    return found


def described(declared: Any) -> dict[str, Any]:
    def summary(function: Any) -> str:
        text = inspect.getdoc(function) if inspect.isroutine(function) else ""
        return " ".join((text or "").split("\n\n")[0].split())

    reference = declared.reference
    return {
        **declared.facts,
        "id": declared.id,
        "statement": summary(reference),
        "inputs": dict(declared.inputs),
        "reference": getattr(reference, "__name__", "function") if reference else "",
        "own_laws": {
            id: {
                "claim": summary(law) or f"The law {law.__name__} holds.",
                "takes": OwnLawCallee(law, declared).takes,
                "file": inspect.getfile(law),
                "name": law.__qualname__,
            }
            for id, law in declared.own_laws.items()
        },
    }
