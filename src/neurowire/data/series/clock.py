"""How a table writes its time, where that is not one plain column."""

from typing import Literal

from neurowire.data.record import Record


class Clock(Record):
    """The time column holds years: with fractions, or with their `parts` as more digits or in a second column."""

    parts: Literal["quarters", "months", "weeks"]
    column: str = ""  # the second
    digits: Literal[0, 1, 2] = 0  # that follow the year, such as two in 202312
