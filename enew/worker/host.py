"""Answers the protocol's requests for a Python subject."""

from __future__ import annotations

import platform
from typing import Any

from .calling import Callee, attempt
from .loading import LoadError, load
from .wire import PROTOCOL


class Host:
    def __init__(self) -> None:
        self._callees: dict[tuple[str, str], Callee] = {}

    def handle(self, request: dict[str, Any]) -> dict[str, Any]:
        if request["op"] == "hello":
            reply = attempt(lambda: self._hello(request["target"], request["signatures"]))
            return reply.get("value") or reply
        callee = self._callees[request["formula"], request["label"]]
        if request["op"] == "stream":
            return callee.stream(request["options"], request["steps"])
        if request["op"] == "calls":
            return {"replies": [callee.call(arguments) for arguments in request["calls"]]}
        return callee.call(request["arguments"])

    def _hello(self, target: dict[str, Any], signatures: dict[str, list[str]]) -> dict[str, Any]:
        about, entries = load(target)
        offers = []
        for found, declared in entries:
            formula = declared["formula"]
            try:
                callee = Callee(found, formula, signatures.get(formula))
            except LoadError as error:
                raise LoadError(f"{declared['call']}: {error}") from None
            self._callees[formula, declared.get("label", "")] = callee
            offers.append({**declared, "takes": callee.takes, "methods": callee.methods})
        return {
            **about,
            "protocol": PROTOCOL,
            "runtime": f"Python {platform.python_version()}",
            "features": ["calls", "packed-arrays"],
            "implementations": offers,
        }
