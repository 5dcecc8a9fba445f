"""A network's guesses at the classes of some rows, and ways to pick out the interesting ones."""

import functools
from dataclasses import dataclass
from typing import Literal

import numpy as np

from neurowire.data.dataset import Array

Choice = Literal["all", "mistakes", "least sure"] | tuple[int, int]  # or a cell: (true class, guessed class)


@dataclass(frozen=True)
class Predictions:
    rows: Array  # in the data set
    truth: Array  # each row's class
    probabilities: Array

    @functools.cached_property
    def guesses(self) -> Array:
        return np.asarray(self.probabilities.argmax(axis=1))

    @functools.cached_property
    def confidence(self) -> Array:
        return np.asarray(self.probabilities[np.arange(len(self.rows)), self.guesses])

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.guesses == self.truth))

    def confusion(self) -> Array:
        """Counts, with a row for each true class and a column for each guess."""
        classes = self.probabilities.shape[1]
        return np.bincount(self.truth * classes + self.guesses, minlength=classes**2).reshape(classes, classes)

    def pick(self, choice: Choice) -> Array:
        """Places in `rows`."""
        if isinstance(choice, tuple):
            return np.flatnonzero((self.truth == choice[0]) & (self.guesses == choice[1]))
        if choice == "least sure":
            return np.argsort(self.confidence, kind="stable")
        return np.flatnonzero(self.guesses != self.truth) if choice == "mistakes" else np.arange(len(self.rows))
