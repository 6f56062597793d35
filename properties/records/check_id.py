"""The parts of a check's id."""

from typing import NamedTuple, Self


class CheckId(NamedTuple):
    """FORMULA/LAW/FAMILY or CLAIM/CHECK. A further implementation of a formula adds @LABEL.

    >>> check = CheckId.of("f1:macro/definition/ordinary@class")
    >>> check.law, check.implementation, check.unlabelled
    ('definition', 'f1:macro@class', 'f1:macro/definition/ordinary')
    """

    topic: str
    law: str = ""
    family: str = ""
    label: str = ""

    @classmethod
    def of(cls, text: str) -> Self:
        path, _, label = text.partition("@")
        topic, law, family = (*path.split("/", 2), "", "")[:3]
        return cls(topic, law, family, label)

    @property
    def implementation(self) -> str:
        return str(CheckId(self.topic, label=self.label))

    @property
    def unlabelled(self) -> str:
        return "/".join(filter(None, self[:3]))

    @property
    def after_topic(self) -> str:
        return str(self).partition("/")[2]

    def __str__(self) -> str:
        return f"{self.unlabelled}@{self.label}" if self.label else self.unlabelled
