"""The error that the command line prints as one line, with exit code 2."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class UsageError(ValueError):
    """enew could not do what was asked. The message names the cause and the remedy."""


def unknown(kind: str, name: str, known: Iterable[str]) -> UsageError:
    """The error for a mistyped name, with the nearest right ones."""
    nearest = get_close_matches(name.lower().replace("_", "-"), list(known), n=3, cutoff=0.6)
    hint = f"Did you mean {', '.join(nearest)}?" if nearest else "See 'enew list'."
    return UsageError(f"unknown {kind} {name!r}. {hint}")


def first_problem(error: "ValidationError") -> str:
    problem = error.errors()[0]
    place, message = (
        ".".join(map(str, problem["loc"])),
        problem["msg"].removeprefix("Value error, "),
    )
    return f"{place}: {message}" if place else message
