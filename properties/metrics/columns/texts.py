"""Texts of lower-case words with single spaces: a reference, and a prediction that is like it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from string import ascii_lowercase

from enew.properties.metrics.case import Case, Values
from enew.properties.metrics.columns.base import CaseDraw, ColumnType, Span

WORDS = (
    *("a", "cat", "sat", "on", "the", "mat", "dog", "ran", "to", "my", "red", "house"),
    *("we", "saw", "it", "there", "then", "their", "nine", "birds", "flew", "over", "an", "oak"),
)
_LONG = 50
_LETTERS = ascii_lowercase[1:]
"""Without "a", which some formulas drop as an article."""


class Text(ColumnType):
    name = "texts"
    dtypes = ("str", "str")
    truths = outputs = ("b", "b c", "c b", "")
    exhaustive_rows = 2
    distinct_rows = 24
    large_sizes = (5_000,)
    values = Span("a text of {} words", 1, 101, 1025)

    def with_value(self, values: Values, value: int) -> Values:
        """The first text has so many words. Its last is one that the other input's has too."""
        first, *rest = values
        if isinstance(first, tuple):
            return self.with_value(first, value), *rest
        return " ".join([*islice(cycle(first.split() or WORDS), value - 1), "end"]), *rest

    def ordinary(self, d: CaseDraw, n: int | None) -> Case:
        rows = []
        for _ in range(n or d.size()):
            # No word occurs twice in a text, so the new words are not those of the reference.
            first, step = d.integer(0, len(WORDS) - 1), d.choice([1, 5, 7, 11])
            words = [WORDS[(first + step * place) % len(WORDS)] for place in range(12)]
            length = d.integer(4, 8)
            rows.append((words[:length], self.edited(d, words[:length], words[length:])))
        return self.of_words(rows)

    def edited(self, d: CaseDraw, words: Sequence[str], new: Sequence[str]) -> list[str]:
        """With up to as many edits as there are new words: a word lost, added, changed or moved."""
        result = list(words)
        for word in new[: d.integer(0, len(new))]:
            place, edit = d.integer(0, len(result) - 1), d.choice(["change", "add", "lose", "move"])
            if edit == "change":
                result[place] = word
            elif edit == "add":
                result.insert(place, word)
            elif edit == "move":
                result.append(result.pop(place))
            elif len(result) > 1:
                del result[place]
        return result

    def of_words(self, rows: Iterable[tuple[Sequence[str], Sequence[str]]]) -> Case:
        truth, output = zip(*((" ".join(one), " ".join(other)) for one, other in rows), strict=True)
        return Case(truth, output)

    def hazards(self, case: Case) -> dict[str, bool]:
        texts = [text.split() for text in case.cells]
        return {
            "empty-text": not all(texts),
            "repeated-words": any(len(set(words)) < len(words) for words in texts),
            "long-text": max(map(len, texts)) > _LONG,
            "not-ascii": not "".join(case.cells).isascii(),
        }

    def plainer(self, case: Case) -> Iterator[Case]:
        def by_word(change: Callable[[list[str]], Iterable[str]]) -> Case:
            return case.with_values(lambda text: " ".join(change(text.split())))

        yield case.with_values(lambda text: text or "b")
        yield by_word(lambda words: words[: (len(words) + 1) // 2])
        yield by_word(lambda words: words[len(words) // 2 :])
        vocabulary = list(dict.fromkeys(" ".join(case.cells).split()))
        if len(vocabulary) <= len(_LETTERS):
            letters = dict(zip(vocabulary, _LETTERS, strict=False))
            yield by_word(partial(map, letters.__getitem__))
        for gone in vocabulary:
            yield by_word(partial(filter, gone.__ne__))
        for row, text in enumerate(case.output):
            words = text.split()
            for place in range(min(len(words), _LONG)):
                shorter = " ".join(words[:place] + words[place + 1 :])
                yield replace(case, output=(*case.output[:row], shorter, *case.output[row + 1 :]))

    def decoy(self, case: Case) -> str:
        return "{0}[::-1]"


TEXT = Text()
