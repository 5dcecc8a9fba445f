"""A chart as plain numbers and words, which the window and the report both draw."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from neurowire.arrays import Array
from neurowire.wording import date_text


@dataclass(frozen=True, eq=False)
class Series:
    """Bars run across, from 0 to each x. A guide is a faint line to compare with. A band runs from y to `tops`."""

    kind: Literal["line", "dashed", "guide", "dots", "bars", "band"]
    x: Array
    y: Array
    name: str = ""
    colour: int | None = None  # a place among the classes' colours
    places: Array | None = None  # what each dot stands for, among some rows
    counts: Array | None = None  # how many rows each dot stands for
    tops: Array | None = None

    @property
    def edges(self) -> list["Series"]:
        """A band's two lines, or else itself."""
        if self.tops is None:
            return [self]
        return [Series("line", self.x, y, f"{self.name}, {end}") for end, y in (("low", self.y), ("high", self.tops))]


@dataclass(frozen=True, eq=False)
class Chart:
    title: str
    caption: str
    across: str
    up: str
    series: Sequence[Series]
    names: Sequence[str] = ()  # of the bars, from the top
    is_dated: bool = False  # whether x is days since 1970
    months_apart: int = 0  # of such dates, if they are months, quarters or years

    def numbers(self) -> Iterator[Sequence[Any]]:
        yield "series", self.across, self.up or "name"
        for one in (edge for series in self.series if series.kind != "guide" for edge in series.edges):
            for x, y in zip(one.x.tolist(), self.names or one.y.tolist(), strict=False):
                yield one.name, date_text(x) if self.is_dated and math.isfinite(x) else x, y
