"""Noticing that the loss has blown up, and going back to the last good weights."""

import time
from dataclasses import dataclass

import numpy as np

from neurowire.arrays import Array
from neurowire.errors import BlowUpError
from neurowire.model.settings import USUAL_RATES, Settings
from neurowire.training.curves import Curves
from neurowire.training.progress import Progress
from neurowire.wording import number_text

GROWTH = 25  # a loss this many times any that an untrained network could have has blown up
INTERVAL = 0.02  # seconds between checkpoints, at least


@dataclass(frozen=True)
class Checkpoint:
    state: Array  # the weights and the optimiser's memories
    updates: int
    progress: Progress
    curves: Curves


class Guard:
    """A checkpoint becomes the last good one only once a loss measured with its weights has proved healthy."""

    def __init__(self, start: Checkpoint, ordinary: float) -> None:
        """`ordinary` is as high a loss as a sound network may have on an unlucky batch."""
        self.good = start
        self._ordinary = ordinary
        self._candidate: Checkpoint | None = None
        self._first: float | None = None
        self._lowest = np.inf
        self._taken = time.perf_counter()

    @property
    def wants_checkpoint(self) -> bool:
        return time.perf_counter() - self._taken > INTERVAL

    def propose(self, checkpoint: Checkpoint) -> None:
        self._candidate = checkpoint
        self._taken = time.perf_counter()

    def blown(self, losses: Array) -> float | None:
        """The first of these steps' losses that has blown up, if any has."""
        if self._first is None:
            self._first = float(losses[0])
        if self._candidate and losses[0] <= 2 * self._lowest + 0.1 and np.isfinite(self._candidate.state).all():
            self.good = self._candidate
        self._candidate = None
        ceiling = GROWTH * max(self._ordinary, self._first)
        if not losses.max() < ceiling:
            return float(losses[np.argmin(losses < ceiling)])
        self._lowest = min(self._lowest, float(losses.mean()))
        return None


def explain(loss: float, epoch: int, settings: Settings) -> BlowUpError:
    reached = f"to {number_text(loss, digits=3)}" if np.isfinite(loss) else "beyond any number"
    lower = min(settings.learning_rate / 10, USUAL_RATES[settings.optimizer])
    error = BlowUpError(
        f"The loss blew up {reached} in epoch {epoch}, so training stopped and kept the last good weights. "
        f"The steps were so large that each overshot further than the last. "
        f"Try a learning rate of {lower:g} instead of {settings.learning_rate:g}."
    )
    error.rate = lower
    return error
