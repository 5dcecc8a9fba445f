"""Which rows each step learns from."""

from collections.abc import Sequence

import numpy as np

from neurowire.arrays import Array
from neurowire.training.state import TrainingState


class Batches:
    def __init__(self, state: TrainingState, rows: int, trainings: Sequence[Array]) -> None:
        """`rows` is the length of an epoch. Each member has its own training rows, of about that many."""
        self._state = state
        self._trainings = trainings
        self.rows = rows
        self.size = min(state.model.settings.batch_size, self.rows)
        self._orders: tuple[tuple[int, bool], list[Array]] | None = None

    @property
    def next_size(self) -> int:
        """An epoch's last batch may be short."""
        return min(self.size, self.rows - self._state.progress.row)

    def order(self, member: int = 0) -> Array:
        """A member's training rows, in this epoch's order."""
        settings = self._state.model.settings
        shuffles = self._state.progress.shuffles
        key = shuffles, settings.shuffle
        if self._orders is None or self._orders[0] != key:
            orders = []
            for number, rows in enumerate(self._trainings):
                if settings.shuffle:
                    rows = np.random.default_rng([settings.seed, number, shuffles]).permutation(rows)
                orders.append(rows if len(rows) == self.rows else np.resize(rows, self.rows))
            self._orders = key, orders
        return self._orders[1][member]

    def next_rows(self, count: int, member: int) -> Array:
        start = self._state.progress.row
        return self.order(member)[start : start + count]

    def shares_done(self, steps: int) -> Array:
        """Of the run, at each of the next steps."""
        progress = self._state.progress
        seen = progress.epoch * self.rows + progress.row + self.size * np.arange(steps)
        return seen / (self._state.model.settings.epochs * self.rows)

    def next_check(self) -> int:
        """The row at which to validate next: an epoch's end and, while the loss falls fastest, its quarters."""
        progress = self._state.progress
        if progress.shuffles == 0 and self.rows >= 200 * self.size:
            quarter = self.rows // self.size // 4 * self.size
            for row in (quarter, 2 * quarter, 3 * quarter):
                if row > progress.row:
                    return row
        return self.rows
