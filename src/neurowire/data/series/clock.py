"""How a table writes its time, where that is not one plain column."""

from typing import Literal

from neurowire.data.record import Record


class Clock(Record):
    """The time column holds years: with fractions, or else with their `parts` in a second column."""

    parts: Literal["quarters", "months", "weeks"]
    column: str = ""  # the second
