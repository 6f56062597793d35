"""What the checks of a pipeline cannot see, as sentences for every report."""

from collections.abc import Iterator, Sequence

from enew.properties.procedures.pipelines.declarations import OUT_OF_FOLD, is_pipeline
from enew.properties.procedures.pipelines.out_of_fold import context_given
from enew.properties.procedures.pipelines.scenarios import LEAST_GROUPS, has_enough_groups
from enew.properties.records.errors import UsageError
from enew.properties.records.run import Settings
from enew.properties.records.subject import Capabilities


def not_tested(offers: Sequence[Capabilities], settings: Settings) -> list[str]:
    pipelines = [each for each in offers if is_pipeline(each.formula)]
    if settings.data and not pipelines:
        raise UsageError(
            "--data is for pipelines, as in --as out-of-fold. For a file of predictions, use"
            " 'enew audit'"
        )
    sentences = (
        sentence if len(offers) == 1 else f"{each.formula}: {sentence}"
        for each in pipelines
        for sentence in _sentences(each, settings)
    )
    return list(dict.fromkeys(sentences))


def _sentences(capabilities: Capabilities, settings: Settings) -> Iterator[str]:
    context, data = context_given(capabilities, settings), settings.data
    if not data:
        yield "Your own data: copied rows, or a column that gives the label away. Use --data."
    if "groups" not in context:
        remedy = "Name their column with --group" if data else "Add a groups argument"
        yield f"Rows that belong together, such as several of one patient. {remedy}."
    if "time" not in context:
        remedy = "Name its column with --time" if data else "Add a time argument"
        yield f"Time order, and features that look ahead. {remedy}."
    if capabilities.formula == OUT_OF_FOLD.id:
        if "time" in context:
            yield "Horizons beyond one step: a forecast may use every earlier label."
        yield "The score that you compute from the predictions. 'enew audit' can check it."
    else:
        if "time" in context:
            yield "Most shuffled splits of a time series. --as out-of-fold finds them."
        if "groups" in context and "time" in context:
            yield "Groups on both sides of a split, which a forecast may rightly have."
        elif data and "groups" in context and not has_enough_groups(data.study):
            yield f"Groups on both sides of a split, because there are fewer than {LEAST_GROUPS}."
        yield (
            "Small leaks, and steps that do not use the labels, such as scaling before the split."
            " --as out-of-fold finds both."
        )
    yield "What was done before the function is called, and how the rows were sampled."
