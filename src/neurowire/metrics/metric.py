"""One measure of quality. The curves, the top bar, Results, runs, sweeps, the report and the JSON all go through it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

from neurowire.arrays import Array
from neurowire.metrics import statistics
from neurowire.metrics.dependence import Dependence, wandering_error
from neurowire.wording import number_text


class Scored(Protocol):
    """Some rows' predictions, beside their right answers. Each array has a place for each row."""

    @property
    def truth(self) -> Array:
        """Each row's place among the classes, or its numbers: (rows, count)."""

    @property
    def said(self) -> Array:
        """A probability for each class, or numbers in their own units: (rows, count)."""

    @property
    def errors(self) -> Array:
        """1 where the class is wrong, or how far off the numbers are."""

    @property
    def dependence(self) -> Dependence:
        """Of the rows on each other."""

    @property
    def unusual(self) -> Array | None:
        """If the rows are rebuilt: those that are known to be unusual."""


@dataclass(frozen=True)
class Metric:
    """Give it `for_each_row` if it is a mean over the rows, and it gets an interval. Otherwise give `of_all_rows`."""

    key: str  # in the JSON
    title: str  # in a table
    short_name: str  # in a heading or a sentence
    scale: Literal["share", "amount", "ratio"]  # from 0 to 1; in the target's units; or with no unit
    higher_is_better: bool
    for_each_row: Callable[[Scored], Array] | None = None
    of_all_rows: Callable[[Scored], float | None] | None = None
    own_interval: Callable[[Scored], list[float] | None] | None = None  # where the usual one does not suit
    phrase: str = ""  # that gives its value in a sentence, with {} for that

    def value(self, scored: Scored) -> float | None:
        """None if these rows cannot give it."""
        if self.for_each_row:
            return float(self.for_each_row(scored).mean())
        assert self.of_all_rows
        return self.of_all_rows(scored)

    @property
    def has_an_interval(self) -> bool:
        return bool(self.for_each_row or self.own_interval)

    def interval(self, scored: Scored) -> list[float] | None:
        """At 95%: Wilson's for a share, and otherwise Student's."""
        if self.own_interval:
            return self.own_interval(scored)
        if not self.for_each_row:
            return None
        values = self.for_each_row(scored)
        if self.scale == "share":
            return statistics.share_interval(values, scored.dependence)
        interval = statistics.error_interval(values, scored.dependence)
        if interval and values.min() >= 0:
            return [max(0.0, interval[0]), interval[1]]
        return interval

    def p_value(self, mine: Scored, other: Scored) -> float:
        """Of two models' difference on the same rows, by a paired t-test."""
        assert self.for_each_row
        own = self.for_each_row(mine)
        differences = own - self.for_each_row(other)
        if mine.dependence.wanders:  # so the whole of its own error may be luck, and its lead must dwarf that
            return statistics.t_test(float(differences.mean()), *wandering_error(own))
        return statistics.paired_t(differences, mine.dependence)

    def badness(self, value: float) -> float:
        """For sorting, the best first."""
        return -value if self.higher_is_better else value

    def text(self, value: float | None, unit: str = "", is_fine: bool = False) -> str:
        """A `fine` one has one more digit, to tell close values apart."""
        if value is None:
            return "–"
        if self.scale == "share":
            return f"{value:.2%}" if is_fine else f"{value:.1%}"
        if self.scale == "ratio":
            return (f"{value:.4f}" if is_fine else f"{value:.3f}").replace("-", "−")
        return number_text(value, unit, 3)

    def text_with_interval(self, value: float | None, interval: list[float] | None, unit: str = "") -> str:
        if value is None or not interval:
            return self.text(value, unit)
        low, high = (self.text(end, unit) for end in interval)
        return f"{self.text(value, unit)} ({low} to {high})"

    def in_words(self, value: float, unit: str = "", is_fine: bool = False) -> str:
        """Such as "93.1% right"."""
        return (self.phrase or f"{self.short_name} {{}}").format(self.text(value, unit, is_fine))
