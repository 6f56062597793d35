"""The claims of the theory, each checked on enew's own estimators against an independent oracle."""

from functools import partial
from importlib import import_module

from enew.properties.engine.plan import Unit
from enew.properties.records.run import Result, Settings, Topic
from enew.properties.theory.registry import CLAIMS, SECONDS, SECTIONS, TOPICS, result_of

__all__ = ["topics", "units"]

_CHAPTERS = (
    *("errors", "holdout", "kfold", "dependence", "choosing"),
    *("gap", "learning", "vc"),
    *("bias", "decomposition"),
    *("ratios", "ranking", "imbalance"),
    *("jackknife", "bootstrap", "comparing", "penalties", "missing"),
    "central",
    *("wrong_formulas", "wrong_statements"),
    *("batched", "problems", "interface", "refusals"),
)
# The chapters import the worked examples that they draw on.
for _chapter in _CHAPTERS:
    import_module(f"{__name__}.claims.{_chapter}")


def topics() -> dict[str, Topic]:
    """Every claim that is not also a formula, in reading order."""
    return dict(sorted(TOPICS.items(), key=lambda item: SECTIONS.index(item[1].section)))


def units(settings: Settings) -> list[Unit]:
    """One unit for each check."""
    return [
        Unit(
            (claim.id,),
            partial(_run, claim.id, settings),
            int(claim.method == "Monte Carlo"),
            SECONDS[claim.id],
        )
        for claim in CLAIMS.values()
    ]


def _run(check_id: str, settings: Settings) -> list[Result]:
    return [result_of(CLAIMS[check_id], settings)]
