"""Which of the named columns belong to which model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from enew.audit.class_columns import shared_start
from enew.properties.records.errors import UsageError
from enew.tables.text_column import TextColumn

Wanted = Mapping[str, str | Sequence[str]]
"""The columns that each option names. One model's class-scores are joined by commas."""
_OWN = ("score", "prediction", "class-scores", "result", "lower", "upper")
_OF_RESULTS = ("result", "model", "item", "attempts", "weight", "fold", "group")


@dataclass(frozen=True, eq=False)
class ModelColumns:
    name: str
    names: dict[str, str]
    """Its columns, each under a key that starts with the option and is this model's alone."""

    def _keys(self, option: str) -> list[str]:
        return [key for key in self.names if key.split()[0] == option]

    @property
    def score(self) -> str:
        return "".join(self._keys("score"))

    @property
    def prediction(self) -> str:
        return "".join(self._keys("prediction"))

    @property
    def result(self) -> str:
        return "".join(self._keys("result"))

    @property
    def lower(self) -> str:
        return "".join(self._keys("lower"))

    @property
    def upper(self) -> str:
        return "".join(self._keys("upper"))

    @property
    def class_scores(self) -> list[str]:
        return self._keys("class-scores")

    def described(self, columns: Mapping[str, TextColumn]) -> dict[str, str]:
        """For each option, the columns that it named for this model, as the file spells them."""
        shared = {key: column.name for key, column in columns.items() if " " not in key}
        own = {o: ",".join(columns[key].name for key in self._keys(o)) for o in _OWN}
        truth = {"truth": shared["truth"]} if "truth" in shared else {}
        return truth | {option: name for option, name in own.items() if name} | shared


def models_of(wanted: Wanted) -> tuple[dict[str, str], list[ModelColumns]]:
    """The columns that all models share, and each model's own. Repeated options pair in order."""
    shared = {option: str(name) for option, name in wanted.items() if option not in _OWN}
    given = {option: wanted.get(option, ()) for option in _OWN}
    own = {o: [n] if isinstance(n, str) else list(n) for o, n in given.items() if n}
    if not own:
        raise UsageError(
            "there is nothing to audit. Name a column with --score or --prediction, or one for "
            "each class with --class-scores. With no truth column, name the results with --result."
        )
    _refuse_mixed_layouts(shared, own)
    if ("lower" in own) != ("upper" in own):
        raise UsageError("--lower and --upper go together: they are the ends of an interval.")
    if "score" in own and "class-scores" in own:
        raise UsageError("give either --score or --class-scores, not both.")
    if len({len(names) for names in own.values()}) > 1:
        times = " and ".join(f"{len(names)} --{option}" for option, names in own.items())
        raise UsageError(f"there are {times}. Give each model one of each, in the same order.")
    distinct = [names for names in own.values() if len(set(names)) == len(names)]
    if not distinct:
        raise UsageError(f"--{next(iter(own))} names the same column twice.")
    titles = distinct[0] if distinct[0] is not own.get("class-scores") else _titles(distinct[0])
    return shared, [
        ModelColumns(
            title,
            {
                f"{option} {model} {place}": name.strip()
                for option, names in own.items()
                for place, name in enumerate(
                    names[model].split(",") if option == "class-scores" else [names[model]]
                )
            },
        )
        for model, title in enumerate(titles)
    ]


def _refuse_mixed_layouts(shared: Mapping[str, str], own: Mapping[str, list[str]]) -> None:
    given = [*shared, *own]
    if "result" not in own:
        if "model" in shared or "item" in shared:
            raise UsageError("--model and --item describe a column of results. Add --result.")
        if "attempts" in shared:
            raise UsageError("--attempts needs --result, the column of how many of them passed.")
        if "truth" not in shared:
            raise UsageError(
                "name the column of true labels or values with --truth. If the file holds only a "
                "mark or a number for each item, name that column with --result."
            )
        return
    for option in given:
        if option not in _OF_RESULTS:
            raise UsageError(f"--result is for a file with no truth, so --{option} has no meaning.")
    if "model" in shared and "item" not in shared:
        raise UsageError("--model and --item go together: the items pair the models' rows.")
    if "model" in shared and len(own["result"]) > 1:
        raise UsageError("with --model, all results are in one column. Give --result once.")


def _titles(class_scores: list[str]) -> list[str]:
    """
    >>> _titles(["a_cat,a_dog", "b_cat,b_dog"]), _titles(["cat,dog", "b_cat,b_dog"])
    (['a', 'b'], ['model 1', 'model 2'])
    """
    starts = [shared_start(names.split(",")).strip(" _.-") for names in class_scores]
    if all(starts) and len(set(starts)) == len(starts):
        return starts
    return [f"model {place + 1}" for place in range(len(starts))]
