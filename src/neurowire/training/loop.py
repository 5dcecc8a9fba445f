"""The training loop. It goes a slice at a time, and where the slices fall never changes the weights."""

import functools
import time
from dataclasses import dataclass

import numpy as np

from neurowire.data.dataset import Array, Dataset
from neurowire.data.preparation import Target
from neurowire.engine.recording import Recording
from neurowire.engine.values import Value
from neurowire.network.builder import EXAMPLES, answers_of
from neurowire.training import blowups
from neurowire.training.curves import Curves, losses
from neurowire.training.forward import Forward
from neurowire.training.model import Model
from neurowire.training.progress import Progress

SLICE = 0.025  # seconds: long enough to make Python's part small, short enough to pause at once
_MOST_ROWS = 2**16  # in a slice


def prepared(data: Dataset, model: Model) -> dict[str, Array]:
    """Every row, as the engine reads it."""
    preparation = model.preparation
    answers = {answers_of(target): target.encode(data.targets[target.name]) for target in preparation.targets}
    return {EXAMPLES: preparation.encode(data.x)} | answers


@dataclass(frozen=True)
class Check:
    """The network on the validation rows."""

    point: Array  # a row of `Curves.validation`
    answers: dict[str, Array]  # each target's output neurons, for each row
    seconds: float


@dataclass(frozen=True)
class Epoch:
    number: int
    loss: float
    check: Check | None


class Trainer:
    """Trains one Model. After an edit, a new Trainer carries on from this one's `progress` and `curves`."""

    def __init__(
        self, model: Model, data: Dataset, arrays: dict[str, Array], progress: Progress, curves: Curves
    ) -> None:
        model.lowered.require_ready()
        self.model, self.progress, self.curves = model, progress, curves
        self.check: Check | None = None
        self._split, self._arrays = data.split, arrays
        self.rows = len(data.split.training)
        self.batch = min(model.settings.batch_size, self.rows)
        self._scores: dict[int, Value] = {}  # by their column in the curves
        for answer in model.lowered.answers:
            column = 1 + 2 * model.preparation.targets.index(answer.target)
            self._scores |= {column: answer.loss} | ({column + 1: answer.right} if answer.right else {})
        self._recordings: dict[int, Recording] = {}
        self._order: tuple[tuple[int, bool], Array] | None = None
        self._slice_steps = 1
        self._guard: blowups.Guard | None = None

    @property
    def next_batch(self) -> int:
        """Its size: an epoch's last batch may be short."""
        return min(self.batch, self.rows - self.progress.row)

    def truth(self, target: Target) -> Array:
        return self._arrays[answers_of(target)]

    def begin(self, anew: bool = False) -> None:
        """Start a run, unless there is an unfinished one to resume and `anew` is false."""
        done = self.progress
        if anew or not done.unfinished or done.epoch >= self.model.settings.epochs:
            self.progress = Progress(done.steps, done.examples, done.shuffles + (done.row > 0), unfinished=True)
        self._guard = None

    def advance(self, most_steps: int | None = None) -> Epoch | None:
        """Train for a slice of time, or for fewer steps. Gives the epoch that this finished, if it did."""
        before, settings = self.progress, self.model.settings
        batch = self.next_batch
        recording = self._recording(batch)
        stop = self._next_check()
        steps = min(
            most_steps or self._slice_steps, self._slice_steps, recording.most_steps, (stop - before.row) // batch or 1
        )
        if self._guard is None:
            self._guard = blowups.Guard(self._checkpoint(), self._ordinary_loss)
        elif self._guard.wants_checkpoint:
            self._guard.propose(self._checkpoint())
        self.model.keep_weights()

        row = before.row + steps * batch
        started = time.perf_counter()
        scores = recording.run(self.order()[before.row : row], self.rates(steps), before.steps, settings.seed)
        if batch == self.batch:
            self._slice_steps = max(1, min(8 * self._slice_steps, int(SLICE * steps / (time.perf_counter() - started))))
        sums = self._table(scores, steps, batch)
        step_losses = losses(sums) / batch if np.isfinite(sums[:, list(self._scores)]).all() else np.full(steps, np.inf)
        self._stop_if(self._guard.blown(step_losses))

        total = before.epoch_loss + float(step_losses.sum()) * batch
        examples = before.examples + steps * batch
        self.curves = self.curves.with_steps(sums)
        self.progress = Progress(before.steps + steps, examples, before.shuffles, before.epoch, row, total, True)
        if row < stop:
            return None
        last = row == self.rows and before.epoch + 1 >= settings.epochs
        check = self.validate()
        if (check and not np.isfinite(check.point[list(self._scores)]).all()) or (
            last and not np.isfinite(self.model.weights.vector).all()
        ):
            self._stop_if(np.inf)
        if row < self.rows:
            return None
        self.progress = Progress(
            before.steps + steps, examples, before.shuffles + 1, before.epoch + 1, unfinished=not last
        )
        return Epoch(self.progress.epoch, total / self.rows, check)

    def validate(self) -> Check | None:
        """Score the validation rows, and add the point to the curves."""
        if not len(rows := self._split.validation):
            return None
        started = time.perf_counter()
        results = self._validation(self._arrays, rows)
        point = self._table(results[: len(self._scores)], 1, len(rows))[0] / len(rows)
        point[0] = self.progress.examples
        names = [answer.target.name for answer in self.model.lowered.answers]
        answers = dict(zip(names, results[len(self._scores) :], strict=True))
        self.check = Check(point, answers, time.perf_counter() - started)
        self.curves = self.curves.with_validation(point)
        return self.check

    def order(self) -> Array:
        """The training rows, in this epoch's order."""
        settings = self.model.settings
        key = self.progress.shuffles, settings.shuffle
        if self._order is None or self._order[0] != key:
            rows = self._split.training
            self._order = key, np.random.default_rng([settings.seed, 0, key[0]]).permutation(rows) if key[1] else rows
        return self._order[1]

    def rates(self, steps: int) -> Array:
        """The learning rate of each of the next steps."""
        settings = self.model.settings
        if settings.schedule == "constant":
            return np.full(steps, settings.learning_rate)
        seen = self.progress.epoch * self.rows + self.progress.row + self.batch * np.arange(steps)
        angles = np.minimum(seen * (np.pi / (settings.epochs * self.rows)), np.pi)
        return np.asarray(settings.learning_rate / 2 * (1 + np.cos(angles)))

    def _next_check(self) -> int:
        """The row at which to validate next: an epoch's end and, while the loss falls fastest, its quarters."""
        if self.progress.shuffles == 0 and self.rows >= 200 * self.batch:
            quarter = self.rows // self.batch // 4 * self.batch
            return next((row for row in (quarter, 2 * quarter, 3 * quarter) if row > self.progress.row), self.rows)
        return self.rows

    def _recording(self, batch: int) -> Recording:
        if batch not in self._recordings:
            steps = max(1, _MOST_ROWS // batch) if batch == self.batch else 1
            model, wanted = self.model, list(self._scores.values())
            self._recordings[batch] = Recording(wanted, model.weights, self._arrays, batch, steps, model.optimizer)
        return self._recordings[batch]

    @functools.cached_property
    def _validation(self) -> Forward:
        return Forward(
            [*self._scores.values(), *(answer.value for answer in self.model.lowered.answers)], self.model.weights
        )

    def _table(self, scores: list[Array], groups: int, size: int) -> Array:
        """Sums over equal groups of examples, laid out like `Curves.training`."""
        table = np.full((groups, self.curves.training.shape[1]), np.nan)
        table[:, 0] = size
        for column, values in zip(self._scores, scores, strict=True):
            table[:, column] = values.reshape(groups, size).sum(axis=1, dtype=np.float64)
        return table

    @functools.cached_property
    def _ordinary_loss(self) -> float:
        """A sound network's loss is about 1, but one odd example can add much to a small batch's."""
        numbers = [self.truth(target) for target in self.model.preparation.targets if target.scaling]
        worst = 32 + sum(float(np.square(values[self._split.training]).max()) for values in numbers)
        return 1 + worst / (self.rows % self.batch or self.batch)

    def _checkpoint(self) -> blowups.Checkpoint:
        optimizer = self.model.optimizer
        return blowups.Checkpoint(optimizer.state.copy(), int(optimizer.updates[0]), self.progress, self.curves)

    def _stop_if(self, blown: float | None) -> None:
        if blown is None or self._guard is None:
            return
        good, epoch = self._guard.good, self.progress.epoch + 1
        self.model.optimizer.state[...] = good.state
        self.model.optimizer.updates[0] = good.updates
        self.progress, self.curves, self.check, self._guard = good.progress, good.curves, None, None
        raise blowups.explain(blown, epoch, self.model.settings)
