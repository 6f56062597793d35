"""A function or class that may be a metric, what its names suggest, and the ways to call it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache, cached_property
from itertools import product

from enew.estimators.spec.domain import Domain
from enew.estimators.spec.formula import Formula
from enew.properties.metrics.users.formula import built_in
from enew.worker.names import WEIGHTS, takes_predictions_first

_PARAMETERS = {
    "beta": ("beta",),
    "alpha": ("alpha", "quantile", "q", "tau"),
    "k": ("k", "top_k", "topk", "at_k", "cutoff"),
    "delta": ("delta",),
    "power": ("power",),
    "n_bins": ("n_bins", "bins", "num_bins", "nbins"),
    "max_fpr": ("max_fpr",),
}
_CLASS_COUNTS = ("num_classes", "n_classes", "num_labels", "n_labels")
_FILLER = re.compile(
    r"^(get|compute|calculate|calc|binary|multiclass|multilabel)"
    r"|(score|metric|corr|correlation|coef|coeff|coefficient)+$"
)
CONTAINERS = {
    "arrays": "{}",
    "tensors": "torch.from_numpy({})",
    "lists": "np.asarray({}).tolist()",
    "rows": "np.asarray({}).tolist()",
}


def _squeezed(name: str) -> str:
    letters = re.sub(r"\(.*|[^a-z0-9]", "", name.lower().replace("'s", ""))
    return _FILLER.sub("", letters) or letters


def stem(formula: Formula) -> str:
    return formula.id.partition(":")[0]


@cache
def _names() -> dict[str, str]:
    plain = [
        formula for formula in built_in().values() if ":" not in formula.id and formula.domain.id
    ]
    return {_squeezed(name): f.id for f in plain[::-1] for name in (f.title, *f.aliases, f.id)}


@dataclass(frozen=True, eq=False)
class Candidate:
    path: str
    """Python that names it."""
    name: str
    columns: list[str]
    """The names of the two arguments that take the rows."""
    options: dict[str, bool]
    """The further arguments of the function or constructor, and whether each is required."""
    row_options: list[str]
    methods: dict[str, str]
    """For a class: its own names for update, compute, reset and merge."""

    @cached_property
    def named_like(self) -> str:
        """The id of the formula that its name suggests, if any."""
        own = _squeezed(self.name)
        misspelt = [name for name in _names() if abs(len(name) - len(own)) < 2]
        return _names().get([*get_close_matches(own, misspelt, 1, 0.93), ""][0], "")

    def option(self, names: tuple[str, ...]) -> str:
        return next((name for name in names if name in self.options), "")

    @cached_property
    def parameters(self) -> dict[str, str]:
        """Its own name for each formula's parameter that it seems to take."""
        found = {ours: self.option(names) for ours, names in _PARAMETERS.items()}
        known = (*found.values(), "average", *_CLASS_COUNTS, *WEIGHTS)
        unknown = [
            name for name, required in self.options.items() if required and name not in known
        ]
        if len(unknown) == 1:
            found = {ours: own or unknown[0] for ours, own in found.items()}
        return {ours: own for ours, own in found.items() if own}

    def calls(self, domain: Domain, container: str) -> Iterator["Invocation"]:
        orders = [False, True]
        if takes_predictions_first(self.columns):
            orders = [True]
        elif takes_predictions_first(self.columns[::-1]):
            orders = [False]
        many = domain.truth.kind == "class" or (domain.truth.wide and domain.truth.kind == "label")
        averages = ["macro", "micro", "weighted"] if many and "average" in self.options else []
        for swapped, parameter, average in product(orders, ["", *self.parameters], ["", *averages]):
            yield Invocation(self, domain.output.name, container, swapped, parameter, average)


@dataclass(frozen=True)
class Invocation:
    candidate: Candidate
    output: str
    """What enew calls the second column."""
    container: str
    swapped: bool
    parameter: str
    """The formula's parameter that it is given, if any."""
    average: str
    weights: str = ""
    """Its name for the weights of the rows, if it is given any."""
    result: str = "{}"
    """Python that takes the value from its result: an item, or the mean over the classes."""

    def snippets(self) -> dict[str, str]:
        """As a TOML subject has them."""
        own, contain = self.candidate, CONTAINERS[self.container].format
        columns = [contain(name) for name in ("y_true", self.output)][:: -1 if self.swapped else 1]
        given = {
            own.parameters.get(self.parameter, ""): self.parameter,
            own.option(_CLASS_COUNTS): "num_classes",
            "average" if self.average else "": f'"{self.average}"',
        }
        options = [f"{name}={value}" for name, value in given.items() if name]
        weights = [f"{self.weights}=sample_weight"] if self.weights else []
        if not own.methods:
            return {
                "call": self.result.format(f"{own.path}({', '.join(columns + options + weights)})")
            }
        method = {role: f"metric.{name}" for role, name in own.methods.items()}
        update = f"{method['update']}({', '.join(columns + weights)})"
        if self.container == "rows":
            update = f"for row in zip({', '.join(columns)}): {method['update']}(*row)"
        return {
            "new": f"{own.path}({', '.join(options)})",
            "update": update,
            "compute": self.result.format(f"{method['compute']}()"),
            **({"reset": f"{method['reset']}()"} if "reset" in method else {}),
            **({"merge": f"{method['merge']}(other)"} if "merge" in method else {}),
        }

    @cached_property
    def code(self) -> str:
        """Python that leaves one result in ``answer``."""
        parts = self.snippets()
        lines = ["import torch"] if self.container == "tensors" else []
        lines += [f"metric = {parts['new']}", parts["update"]] if "new" in parts else []
        return "\n".join([*lines, f"answer = {parts.get('call') or parts['compute']}"])
