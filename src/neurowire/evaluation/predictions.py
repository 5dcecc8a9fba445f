"""A model's answers for some rows beside the right ones, and ways to pick out the interesting rows."""

import functools
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from neurowire.arrays import Array
from neurowire.data.preparation import Target
from neurowire.data.wording import number_text
from neurowire.model import decisions

Choice = Literal["all", "mistakes", "least sure"] | tuple[int, int]  # or a cell: (true class, guessed class)


@dataclass(frozen=True, eq=False)
class Predictions:
    target: Target
    rows: Array  # in the data set
    truth: Array  # each row's class (−1 for one that training never saw), or its numbers: (rows, count)
    said: Array  # probabilities, or numbers in their own units
    cut: decisions.Cut | None = None
    groups: Array | None = None  # rows that share one are not independent
    unusual: Array | None = None  # if the rows are rebuilt: those that are known to be

    @classmethod
    def of(cls, target: Target, said: Array, truth: Array, rows: Array | None = None) -> "Predictions":
        """`truth` is as the user has it."""
        codes = target.encode(truth)  # which also checks that it is of the right kind
        truth = codes if target.classes else truth.reshape(said.shape).astype(np.float64)
        return cls(target, np.arange(len(said)) if rows is None else rows, truth, said)

    def only(self, places: Array) -> "Predictions":
        groups, unusual = (None if one is None else one[places] for one in (self.groups, self.unusual))
        return replace(
            self,
            rows=self.rows[places],
            truth=self.truth[places],
            said=self.said[places],
            groups=groups,
            unusual=unusual,
        )

    @functools.cached_property
    def guesses(self) -> Array:
        return decisions.guesses(self.said, self.cut)

    @functools.cached_property
    def confidence(self) -> Array:
        return np.asarray(self.said[np.arange(len(self.rows)), self.guesses])

    @functools.cached_property
    def errors(self) -> Array:
        """For each row: 1 if its class is wrong, or how far off its numbers are."""
        return np.asarray(
            self.guesses != self.truth if self.target.classes else np.abs(self.said - self.truth).mean(axis=1), float
        )

    def words(self, place: int) -> str:
        """One row's answer and, if that is not it, the right one."""
        if self.target.role == "input":
            return number_text(self.errors[place], digits=3) + (
                " !" if self.unusual is not None and self.unusual[place] else ""
            )
        if not (names := self.target.class_names):
            return "{}, is {}".format(
                *(number_text(one[place, 0], self.target.unit, 3) for one in (self.said, self.truth))
            )
        guess = self.guesses[place]
        truth = self.truth[place]
        return (
            f"{names[guess]}  {self.confidence[place]:.0%}"
            if guess == truth
            else f"× {names[guess]}, is {names[truth] if truth >= 0 else 'new'}"
        )

    def confusion(self) -> Array:
        """Counts, with a row for each true class and a column for each guess."""
        classes = self.said.shape[1]
        known = self.truth >= 0
        return np.bincount((self.truth * classes + self.guesses)[known], minlength=classes**2).reshape(classes, classes)

    def pick(self, choice: Choice) -> Array:
        """Places in `rows`."""
        if isinstance(choice, tuple):
            return np.flatnonzero((self.truth == choice[0]) & (self.guesses == choice[1]))
        if choice == "all":
            return np.arange(len(self.rows))
        if not self.target.classes:
            return np.argsort(-self.errors, kind="stable")
        return np.argsort(self.confidence, kind="stable") if choice == "least sure" else np.flatnonzero(self.errors)
