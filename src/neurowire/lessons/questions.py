"""A lesson's questions and challenges, and how an answer is judged."""

import math
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, FiniteFloat, StrictBool, model_validator

from neurowire.data.record import Record
from neurowire.lessons import facts
from neurowire.lessons.prose.text import Markdown
from neurowire.wording import number_text


def _numeric(name: str) -> str:
    if facts.named(name).gives not in ("number", "anything"):
        raise ValueError(f'"{name}" is not a number.')
    return name


NumericFact = Annotated[str, AfterValidator(_numeric)]


def in_units(value: float, unit: str) -> float:
    """A fact gives a share, where a question asks for percent."""
    return value * 100 if unit == "%" else value


class AnswerChoice(Record):
    text: Markdown = Field(min_length=1)
    right: StrictBool = False
    why: Markdown = Field(min_length=1)


class _KnownNumber(Record):
    fact: NumericFact | None = None
    value: FiniteFloat | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.fact is None) == (self.value is None):
            raise ValueError('Give the number as either a "fact" or a "value".')
        return self

    def expected(self, now: facts.Situation, unit: str) -> float | None:
        if self.fact is None:
            return self.value
        value = facts.number(self.fact, now)
        return None if value is None else in_units(value, unit)


class WrongNumber(_KnownNumber):
    why: Markdown = Field(min_length=1)


class NumberQuestion(_KnownNumber):
    within: FiniteFloat = Field(0.005, ge=0)
    unit: str = Field("", max_length=20)
    right: Markdown = ""
    wrong: tuple[WrongNumber, ...] = Field((), max_length=20)
    otherwise: Markdown = Field(min_length=1)

    @model_validator(mode="after")
    def _is_not_also_wrong(self) -> Self:
        for wrong in self.wrong:
            is_the_same_fact = wrong.fact is not None and wrong.fact == self.fact
            if is_the_same_fact or (wrong.value is not None and self._is_near([wrong.value], self.value)):
                raise ValueError("One of its wrong numbers would count as right.")
        return self

    def _is_near(self, readings: list[float], number: float | None) -> bool:
        slack = 1e-6  # the engine keeps about seven digits
        return number is not None and any(abs(one - number) <= self.within + slack * abs(number) for one in readings)

    def judge(self, readings: list[float], now: facts.Situation) -> tuple[bool, str]:
        """Whether the answer is right, and its explanation."""
        if self._is_near(readings, self.expected(now, self.unit)):
            return True, self.right
        for wrong in self.wrong:
            if self._is_near(readings, wrong.expected(now, self.unit)):
                return False, wrong.why
        return False, self.otherwise


class Challenge(Record):
    fact: NumericFact
    best: Literal["lowest", "highest"] = "lowest"
    beat: FiniteFloat | None = None
    noun: str = Field("", max_length=60)
    unit: str = Field("", max_length=20)

    def figure(self, now: facts.Situation) -> float | None:
        value = facts.number(self.fact, now)
        return None if value is None else in_units(value, self.unit)

    def is_better(self, figure: float, other: float | None) -> bool:
        if other is None:
            return True
        if math.isclose(figure, other, rel_tol=1e-7):  # as a 32-bit weight, 0.7 is a little under 0.7
            return False
        return figure < other if self.best == "lowest" else figure > other

    def in_words(self, figure: float) -> str:
        if self.unit == "%":
            number = f"{number_text(figure, digits=3)}%"
        else:
            number = number_text(figure, self.unit, digits=7 if figure % 1 == 0 else 4)  # a count is given in full
        return f"{number} {self.noun}".strip()
