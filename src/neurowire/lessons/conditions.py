"""What a fact must be, for a step to be done."""

import math
from typing import Any, Self

from pydantic import StrictBool, model_validator

from neurowire.data.record import Record
from neurowire.lessons import facts
from neurowire.lessons.spelling import require_among


class Range(Record):
    at_least: float = -math.inf
    at_most: float = math.inf

    @model_validator(mode="after")
    def _holds_something(self) -> Self:
        if not self.at_least <= self.at_most:
            raise ValueError(f"No number is at least {self.at_least:g} and at most {self.at_most:g}.")
        return self

    def example(self, is_a_count: bool) -> float:
        """Its middle, or its one end. Between whole numbers, what may be a count gets a whole number."""
        ends = [end for end in (self.at_least, self.at_most) if math.isfinite(end)]
        middle = round(sum(end / len(ends) for end in ends), 12)
        return math.ceil(middle) if is_a_count and middle >= 1 and all(end % 1 == 0 for end in ends) else middle


Wanted = StrictBool | float | str | Range


def meets(fact: Any, wanted: Wanted) -> bool:
    slack = 1e-6  # weights are kept to about seven digits
    if isinstance(wanted, Range):
        lowest = wanted.at_least - slack * abs(wanted.at_least)
        highest = wanted.at_most + slack * abs(wanted.at_most)
        return isinstance(fact, int | float) and lowest <= fact <= highest
    if isinstance(fact, float) and isinstance(wanted, float):
        return abs(fact - wanted) <= slack * abs(wanted)
    return wanted in fact if isinstance(fact, set) else bool(fact == wanted)


def require_possible(name: str, wanted: Wanted) -> None:
    """Raises ValueError if there is no such fact, or it never has a value of that sort."""
    fact = facts.named(name)
    if fact.choices:
        require_among(facts.split(name)[0], wanted, fact.choices)
    if fact.gives == "number" and isinstance(wanted, str | bool):
        raise ValueError(f'"{name}" is a number. Give one without quotes, or a range such as {{ at_least = 1 }}.')
    if fact.gives == "truth" and wanted not in (True, False):
        raise ValueError(f'"{name}" is either true or false.')
    if fact.gives in ("words", "block") and not isinstance(wanted, str):
        raise ValueError(f'"{name}" is text. Give it in quotes.')


def reachable(name: str, wanted: Wanted) -> Wanted:
    """Training passes an exact number of epochs between one look and the next, so that stands for at least so many."""
    is_exact = name in ("epochs", "trained") and isinstance(wanted, float) and wanted > 0
    return Range(at_least=wanted) if is_exact else wanted
