"""Which rows each step learns from, and at what rate."""

import numpy as np

from neurowire.arrays import Array
from neurowire.training import schedules
from neurowire.training.state import TrainingState


class Batches:
    def __init__(self, state: TrainingState, training: Array) -> None:
        self._state = state
        self._training = training
        self.rows = len(training)
        self.size = min(state.model.settings.batch_size, self.rows)
        self._order: tuple[tuple[int, bool], Array] | None = None

    @property
    def next_size(self) -> int:
        """An epoch's last batch may be short."""
        return min(self.size, self.rows - self._state.progress.row)

    def order(self) -> Array:
        """The training rows, in this epoch's order."""
        settings = self._state.model.settings
        shuffles = self._state.progress.shuffles
        key = shuffles, settings.shuffle
        if self._order is None or self._order[0] != key:
            rows = self._training
            if settings.shuffle:
                rows = np.random.default_rng([settings.seed, 0, shuffles]).permutation(rows)
            self._order = key, rows
        return self._order[1]

    def next_rows(self, count: int) -> Array:
        start = self._state.progress.row
        return self.order()[start : start + count]

    def rates(self, steps: int) -> Array:
        """The learning rate of each of the next steps."""
        progress = self._state.progress
        settings = self._state.model.settings
        seen = progress.epoch * self.rows + progress.row + self.size * np.arange(steps)
        return schedules.rates(settings, seen / (settings.epochs * self.rows))

    def next_check(self) -> int:
        """The row at which to validate next: an epoch's end and, while the loss falls fastest, its quarters."""
        progress = self._state.progress
        if progress.shuffles == 0 and self.rows >= 200 * self.size:
            quarter = self.rows // self.size // 4 * self.size
            for row in (quarter, 2 * quarter, 3 * quarter):
                if row > progress.row:
                    return row
        return self.rows
