"""A pipeline as a plain function, within a time budget, whose errors quote no data."""

from typing import Any

from enew.properties.engine.calls import Budget
from enew.properties.engine.effort import EFFORTS
from enew.properties.procedures.answers import no_answer
from enew.properties.procedures.caller import Tested
from enew.properties.procedures.pipelines.declarations import context_of
from enew.properties.procedures.pipelines.study import Study
from enew.properties.records.run import Result, Settings
from enew.properties.records.subject import Implementation


class PipelineCalls:
    def __init__(self, implementation: Implementation, settings: Settings) -> None:
        signature = ("X", "y", *context_of(implementation.capabilities), "seed")
        self.implementation, self.settings = implementation, settings
        self._calls = Tested(implementation, signature, settings)
        self.budget = Budget(settings.budget or EFFORTS[settings.effort].budget_seconds)
        self.given: Study | None = settings.data.study if settings.data else None
        self.count = 0
        self._texts: dict[str, str] = {}
        """By the sentence that is stored for an exception, the text that is kept out of it."""

    def __call__(self, *arguments: Any) -> Any:
        """Raises Broken if the pipeline raises, and OutOfTime once the budget is spent."""
        self.budget.left()
        self.count += 1
        answer = self._calls.within(self.budget, arguments)
        if not answer.raised:
            return answer.value
        raised = answer.raised
        sentence = f"The function {raised}"
        if self.given is not None:
            # Its text may quote a cell, even one that the function has changed beyond recognition.
            place = f" in {raised.where}" if raised.where else ""
            sentence = f"The function raises {raised.type}{place}"
            self._texts.setdefault(sentence, str(raised).removeprefix("raises "))
        raise no_answer(raised, sentence)

    def with_private_text(self, result: Result) -> Result:
        """The terminal may show what an exception said. No file does."""
        for sentence, text in self._texts.items():
            if sentence.rstrip(".") in result.summary:
                return result.model_copy(update={"private_text": text})
        return result

    @property
    def what_it_gets(self) -> str:
        if self.given is not None:
            return (
                "X is a DataFrame without the truth, group and time columns. y, groups and time"
                " are NumPy arrays."
            )
        return "X and y are simulated NumPy arrays. To run on your own columns, use --data."

    @property
    def out_of_time(self) -> str:
        return f"The budget of {self.budget.seconds:g} s ran out (raise it with --budget)"
