"""One way to call a candidate on a formula's inputs, as Python."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from enew.estimators.spec.domain import Domain
from enew.scan.candidates import Candidate, Slot
from enew.worker.names import has_word, names_a_frame


class Container(NamedTuple):
    """What holds the inputs in a call."""

    words: str
    holding: str = "{}"
    """Python that makes it from an array or, for a frame, from a dictionary of arrays."""
    setup: str = ""
    is_frame: bool = False
    keeps_types: bool = False
    """The type of an array's values reaches the candidate, so that other types can be tried."""


ARRAYS = Container("arrays", keeps_types=True)
TENSORS = Container("tensors", "torch.from_numpy({})", "import torch")
LISTS = Container("lists", "np.asarray({}).tolist()")
XARRAY = Container("xarray", "xr.DataArray({})", "import xarray as xr", keeps_types=True)
SERIES = Container("pandas Series", "pd.Series({})", "import pandas as pd", keeps_types=True)
ROW_BY_ROW = Container("one row a call", "np.asarray({}).tolist()")
ARRAY_BY_ARRAY = Container("the arrays of one row a call")
FRAMES = {
    "pandas": Container("pandas", "pd.DataFrame({})", "import pandas as pd", True, True),
    "polars": Container("polars", "pl.DataFrame({})", "import polars as pl", True, True),
}
ONE_AT_A_TIME = (ROW_BY_ROW, ARRAY_BY_ARRAY)
HISTORY = "y_train"
ONES = "ones"
"""Among the settings, stands for a weight of 1 for each row."""
Arguments = tuple[tuple[Slot, str], ...]


@dataclass(frozen=True)
class Invocation:
    candidate: Candidate
    domain: Domain
    container: Container
    slots: tuple[Slot, ...]
    """Where each of the domain's inputs goes. With a frame, these name the columns."""
    parameters: tuple[str, ...] = ()
    """The formula's parameters that it is given."""
    settings: Arguments = ()
    """Python for its further arguments, those parameters included."""
    average: str = ""
    negated: str = ""
    """The input that it takes with the other sign."""
    option: tuple[Slot, str] | None = None
    """One that is not left at its default."""
    weights: Slot | None = None
    result: str = "{}"
    """Python that takes the value from its result: an item, or a mean."""

    @property
    def order(self) -> list[int]:
        """The place of each input among the candidate's arguments."""
        return [self.candidate.row_slots.index(slot) for slot in self.slots]

    @property
    def swapped(self) -> bool:
        return self.order[:2] != sorted(self.order[:2]) and not self.container.is_frame

    def snippets(self) -> dict[str, str]:
        """As a TOML subject has them."""
        if not (stream := self.candidate.stream):
            return {"call": self._taken(self._made())}
        method = {role: f"metric.{name}" for role, name in stream.items()}
        update = f"{method['update']}({self._arguments(1)})"
        if self.container in ONE_AT_A_TIME:
            update = f"for row in {self._rows()}: {update}"
        return {
            "new": f"{self.candidate.path}({self._arguments(0)})",
            "update": update,
            "compute": self._taken(self._made()),
            **({"reset": f"{method['reset']}()"} if "reset" in method else {}),
            **({"merge": f"{method['merge']}(other)"} if "merge" in method else {}),
        }

    @cached_property
    def trial(self) -> dict[str, object]:
        """For the worker: Python that sets ``result``, and Python that takes the answer from it."""
        parts = self.snippets()
        lines = [f"metric = {parts['new']}", parts["update"]] if "new" in parts else []
        return {
            "code": "\n".join([self.container.setup, *lines, f"result = {self._made()}"]),
            "take": self._taken("result"),
            "is_a_member": bool(self.candidate.member),
        }

    def _made(self) -> str:
        candidate = self.candidate
        if candidate.stream:
            return f"metric.{candidate.stream['compute']}()"
        call = f"{candidate.path}({self._arguments(0)})"
        if candidate.method:
            method = "" if candidate.method == "__call__" else f".{candidate.method}"
            call += f"{method}({self._arguments(1)})"
        if self.container in ONE_AT_A_TIME:
            return f"np.mean([{call} for row in {self._rows()}])"
        return call

    def _taken(self, result: str) -> str:
        return self.result.replace("{}", result + self.candidate.member)

    def _held(self, name: str) -> str:
        return self.container.holding.format(_signed(name, self.negated))

    def _rows(self) -> str:
        return f"zip({', '.join(self._held(each.name) for each in self.domain.by_row)})"

    def _arguments(self, call: int) -> str:
        given = self._in_frames() if self.container.is_frame else self._inputs()
        ones = f"np.ones(len({self.domain.inputs[0].name}))"
        named = {slot: ones if code == ONES else code for slot, code in self.settings}
        named |= [self.option] if self.option else []
        if self.weights:
            held = self._held("sample_weight")
            without = ones if self.weights.required else None
            is_plain = self.container is ARRAYS and not without
            named[self.weights] = (
                held if is_plain else f"{without} if sample_weight is None else {held}"
            )
        slots = [slot for slot in self.candidate.slots if slot.call == call]
        return spelled(slots, given, named)

    def _inputs(self) -> dict[Slot, str]:
        given = {}
        for each, slot in zip(self.domain.inputs, self.slots, strict=True):
            if self.container in ONE_AT_A_TIME and each.by_row:
                given[slot] = f"row[{self.domain.by_row.index(each)}]"
            else:
                given[slot] = self._held(each.name)
        return given

    def _in_frames(self) -> dict[Slot, str]:
        """The rows are one series in time, which follows its history if there is one."""
        slots = dict(zip((each.name for each in self.domain.inputs), self.slots, strict=True))
        history = slots.pop(HISTORY, None)
        truth = self.domain.truth.name
        columns = {slot.text or name: _signed(name, self.negated) for name, slot in slots.items()}
        given = {slot: _column_name(slot, name) for name, slot in slots.items() if not slot.text}
        start = f"len({HISTORY}) + " if history else ""
        given[self.candidate.row_slots[0]] = self._frame(columns, truth, start)
        if history:
            given[history] = self._frame({slots[truth].text or truth: HISTORY}, HISTORY, "")
        return given

    def _frame(self, columns: dict[str, str], first: str, start: str) -> str:
        keys = {}
        for slot in self.candidate.row_slots:
            if slot.text and has_word(slot.name, ("id", "series")):
                keys[slot.text] = f"np.zeros(len({first}), int)"
            elif slot.text and has_word(slot.name, ("time", "date")):
                keys[slot.text] = f"{start}np.arange(len({first}))"
        entries = ", ".join(f"{name!r}: {values}" for name, values in (keys | columns).items())
        return self.container.holding.format(f"{{{entries}}}")


def takes_a_frame(candidate: Candidate) -> bool:
    return any(names_a_frame(slot.name) and slot.required for slot in candidate.row_slots[:1])


def spelled(slots: list[Slot], leading: Mapping[Slot, str], named: Mapping[Slot, str]) -> str:
    """The arguments of one call. Those in ``leading`` go by position for as long as they can."""
    parts, is_leading = [], True
    for slot in slots:
        is_leading = is_leading and slot in leading and slot.by_position
        if value := leading.get(slot) or named.get(slot):
            parts.append(value if is_leading else f"{slot.name}={value}")
    return ", ".join(parts)


def _signed(name: str, negated: str) -> str:
    return f"-np.asarray({name}, float)" if name == negated else name


def _column_name(slot: Slot, name: str) -> str:
    """As one name, a list of names or a dictionary of them."""
    annotation = slot.annotation.lower()
    if "dict" in annotation or "mapping" in annotation:
        return repr({name: name})
    is_plural = "list" in annotation or (slot.name.endswith("s") and not annotation)
    return repr([name] if is_plural else name)
