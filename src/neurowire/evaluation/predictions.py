"""A model's answers for some rows beside the right ones, and ways to pick out the interesting rows."""

import functools
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from neurowire.arrays import Array
from neurowire.data.series.history import SeriesTimeline
from neurowire.data.targets import Classes, Target
from neurowire.data.targets.target import Cut
from neurowire.metrics.dependence import Dependence
from neurowire.metrics.statistics import INDEPENDENT
from neurowire.model.ranges import Ends, Ranges

Choice = Literal["all", "mistakes", "least sure"] | tuple[int, int]  # or a cell: (true class, guessed class)


@dataclass(frozen=True, eq=False)
class Predictions:
    target: Target
    rows: Array  # in the data set
    truth: Array  # each row's class (−1 for one that training never saw), or its numbers: (rows, count)
    said: Array  # probabilities, or numbers in their own units
    cut: Cut | None = None
    dependence: Dependence = INDEPENDENT
    unusual: Array | None = None  # if the rows are rebuilt: those that are known to be
    horizon: int = 1  # if they are forecasts: the most steps ahead that any was made
    ends: Array | None = None  # of each number's 90% range, the low and the high: (rows, count, 2)
    range_note: str = ""  # why there are no ranges, or why they are rough

    @classmethod
    def of(cls, target: Target, said: Array, given: Array, rows: Array | None = None) -> "Predictions":
        """The right answers are `given` as the user has them."""
        return cls(target, np.arange(len(said)) if rows is None else rows, target.as_truth(given), said)

    def with_ranges(self, ends: Ends | None, ranges: Ranges | None) -> "Predictions":
        """The `ends` come from those `ranges`."""
        note = "" if ranges is None else ranges.caution if ends else ranges.why_none
        return replace(self, ends=np.stack(ends, axis=-1) if ends else None, range_note=note)

    @property
    def are_in_range(self) -> Array:
        assert self.ends is not None
        return np.asarray((self.ends[..., 0] <= self.truth) & (self.truth <= self.ends[..., 1]))

    def among(self, groups: Array | None, times: Array | None) -> "Predictions":
        """With each row's subject and time, where those are known."""
        if groups is not None and len(np.unique(groups)) < len(groups):
            return replace(self, dependence=Dependence(groups))
        if times is None:
            return self
        residuals = self.target.residuals(self.said, self.truth)
        in_time = Dependence.in_time(times, residuals, np.abs(residuals), horizon=self.horizon)
        return replace(self, dependence=replace(in_time, series=self.dependence.series))

    def in_series(self, timeline: SeriesTimeline | None) -> "Predictions":
        """With the series that each row is in, if they are steps."""
        return replace(self, dependence=replace(self.dependence, series=timeline.series)) if timeline else self

    def only(self, places: Array) -> "Predictions":
        return replace(
            self,
            rows=self.rows[places],
            truth=self.truth[places],
            said=self.said[places],
            dependence=self.dependence.only(places),
            unusual=None if self.unusual is None else self.unusual[places],
            ends=None if self.ends is None else self.ends[places],
        )

    @functools.cached_property
    def errors(self) -> Array:
        return self.target.errors(self.said, self.truth, self.cut)

    @functools.cached_property
    def doubts(self) -> Array | None:
        return self.target.doubts(self.said, self.cut)

    @property
    def classes(self) -> Classes:
        """Its target, for the views and scores that are offered only for classes."""
        assert isinstance(self.target, Classes)
        return self.target

    @functools.cached_property
    def guesses(self) -> Array:
        return self.classes.guesses(self.said, self.cut)

    @functools.cached_property
    def with_known_labels(self) -> "Predictions":
        """Without the rows whose label training never saw, which are neither positive nor negative."""
        known = self.truth >= 0
        return self.only(known) if 0 < known.sum() < len(known) else self

    @property
    def risks(self) -> tuple[Array, Array]:
        """For a yes-or-no target: each row's chance of the positive class, and whether that is its class."""
        assert self.cut
        return self.said[:, self.cut[0]], self.truth == self.cut[0]

    def confusion(self) -> Array:
        """Counts, with a row for each true class and a column for each guess."""
        count = self.said.shape[1]
        cells = (self.truth * count + self.guesses)[self.truth >= 0]
        return np.bincount(cells, minlength=count**2).reshape(count, count)

    def words(self, place: int) -> str:
        """One row's answer and, if that is not it, the right one."""
        words = self.target.row_words(self.said[place], self.truth[place], self.cut)
        return f"{words} !" if self.unusual is not None and self.unusual[place] else words

    def pick(self, choice: Choice) -> Array:
        """Places in `rows`."""
        if isinstance(choice, tuple):
            return np.flatnonzero((self.truth == choice[0]) & (self.guesses == choice[1]))
        if choice == "all":
            return np.arange(len(self.rows))
        if choice == "least sure" and self.doubts is not None:
            return np.argsort(-self.doubts, kind="stable")
        return self.target.mistakes(self.errors)
