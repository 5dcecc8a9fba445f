"""Noticing that the loss has blown up, and going back to the last good weights."""

import time
from dataclasses import dataclass

import numpy as np

from neurowire.arrays import Array
from neurowire.errors import BlowUpError
from neurowire.model.settings import USUAL_RATES, Settings
from neurowire.training.batches import Batches
from neurowire.training.callbacks.callback import Callback
from neurowire.training.curves import Curves
from neurowire.training.frames import frames_until
from neurowire.training.pipeline import Pipeline
from neurowire.training.progress import Progress
from neurowire.training.state import TrainingState
from neurowire.training.validation import Validator
from neurowire.wording import number_text

GROWTH = 25  # a loss this many times any that an untrained network could have has blown up
INTERVAL = 0.02  # seconds between restore points, at least
COPYING = 1e-7  # seconds between them for each number in one, so that a large network spends about 1% on copies


@dataclass(frozen=True)
class RestorePoint:
    memories: Array  # the weights, and the optimiser's memories of them
    updates: int
    progress: Progress
    curves: Curves

    @classmethod
    def of(cls, state: TrainingState) -> "RestorePoint":
        return cls(state.model.optimizer_states.copy(), state.model.updates, state.progress, state.curves)

    def restore(self, state: TrainingState) -> None:
        state.model.optimizer_states[...] = self.memories
        state.model.updates = self.updates
        state.progress = self.progress
        state.curves = self.curves
        state.frames = frames_until(state.frames, self.progress.steps)


class BlowUpRecovery(Callback):
    """A restore point becomes the last good one only once a loss measured with its weights has proved healthy."""

    def __init__(self, pipeline: Pipeline, batches: Batches, validator: Validator) -> None:
        self._pipeline = pipeline
        self._batches = batches
        self._validator = validator
        self._forget()

    def _forget(self) -> None:
        self._good: RestorePoint | None = None
        self._candidate: RestorePoint | None = None
        self._taken = 0.0  # when the later of those two was
        self._ceiling: float | None = None  # the loss that counts as blown up
        self._lowest = np.inf

    def on_run_begin(self, state: TrainingState) -> None:
        self._forget()

    def on_weights_changed(self, state: TrainingState) -> None:
        self._forget()

    def on_slice_begin(self, state: TrainingState) -> None:
        if self._good is None:
            self._good = RestorePoint.of(state)
            self._taken = time.perf_counter()
        elif time.perf_counter() - self._taken > max(INTERVAL, COPYING * self._good.memories.size):
            self._candidate = RestorePoint.of(state)
            self._taken = time.perf_counter()

    def on_slice_end(self, state: TrainingState, losses: Array) -> None:
        if self._ceiling is None:
            self._ceiling = GROWTH * max(self._ordinary_loss(state), float(losses[0]))
        if self._candidate:
            is_healthy = losses[0] <= 2 * self._lowest + 0.1
            if is_healthy and np.isfinite(self._candidate.memories).all():
                self._good = self._candidate
            self._candidate = None
        if not losses.max() < self._ceiling:  # which is true of NaN too
            first_blown = float(losses[np.argmin(losses < self._ceiling)])
            error = explain(first_blown, state.progress.epoch + 1, state.model.settings)
            self._go_back(state)
            raise error
        self._lowest = min(self._lowest, float(losses.mean()))

    def on_last_step(self, state: TrainingState) -> None:
        """A step's loss is measured before its update, so nothing has tried the last update yet."""
        rows = self._batches.order()[-min(self._batches.size, 1024) :]
        self.on_slice_end(state, self._validator.losses_at(rows).mean(keepdims=True))

    def _go_back(self, state: TrainingState) -> None:
        assert self._good
        self._good.restore(state)
        self._validator.check = None
        self._forget()

    def _ordinary_loss(self, state: TrainingState) -> float:
        """A sound network's loss is about 1, but one odd example can add much to a small batch's."""
        pipeline = self._pipeline
        targets = state.model.preparation.targets
        worst = 32 + sum(target.largest_square(pipeline.truth(target)[pipeline.split.training]) for target in targets)
        class_weights = [float(array.max()) for name, array in pipeline.arrays.items() if name.startswith("weights/")]
        heaviest = max([1.0, *class_weights])
        smallest_batch = self._batches.rows % self._batches.size or self._batches.size
        return 1 + heaviest * worst / smallest_batch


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
