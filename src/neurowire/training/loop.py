"""The training loop. It goes a slice at a time, and where the slices fall never changes the weights."""

import functools
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from neurowire.data.dataset import Array, Dataset
from neurowire.data.preparation import Target
from neurowire.engine.recording import Recording
from neurowire.engine.values import Value
from neurowire.network.builder import EXAMPLES, answers_of
from neurowire.training import blowups
from neurowire.training.curves import Curves
from neurowire.training.forward import Forward
from neurowire.training.model import Model
from neurowire.training.progress import Progress

SLICE = 0.025  # seconds: long enough to make Python's part small, short enough to pause at once
_MOST_ROWS = 2**16  # in a slice


def prepared(x: Array, targets: Mapping[str, Array], model: Model) -> dict[str, Array]:
    """Every row, as the engine reads it."""
    preparation = model.preparation
    answers = {answers_of(target): target.encode(targets[target.name]) for target in preparation.targets}
    return {EXAMPLES: preparation.encode(x)} | answers


@dataclass(frozen=True, eq=False)
class Check:
    """The network on the validation rows."""

    point: Array  # a row of `Curves.validation`
    answers: dict[str, Array]  # each target's output neurons, for each row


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
        self._split, self.arrays = data.split, arrays
        self.rows = len(data.split.training)
        self.batch = min(model.settings.batch_size, self.rows)
        self._scores: dict[int, Value] = {}  # by their column in the curves
        for answer in model.lowered.answers:
            column = 1 + 2 * model.preparation.targets.index(answer.target)
            self._scores |= {column: answer.loss} | ({column + 1: answer.right} if answer.right else {})
        self._recordings: dict[int, Recording] = {}
        self._order: tuple[tuple[int, bool], Array] | None = None
        self._checking: Iterator[list[Array] | None] | None = None
        self._ended: Epoch | None = None
        self._slice_steps = 1
        self._guard: blowups.Guard | None = None

    @property
    def next_batch(self) -> int:
        """Its size: an epoch's last batch may be short."""
        return min(self.batch, self.rows - self.progress.row)

    def truth(self, target: Target) -> Array:
        return self.arrays[answers_of(target)]

    def begin(self, anew: bool = False) -> None:
        """Start a run, unless there is an unfinished one to resume and `anew` is false."""
        self.drop_check()
        done = self.progress
        if anew or not done.unfinished or done.epoch >= self.model.settings.epochs:
            self.progress = Progress(done.steps, done.examples, done.shuffles + (done.row > 0), unfinished=True)
            self._guard = None

    def weights_changed(self) -> None:
        """By something other than training: the last check and the last checkpoint no longer hold."""
        self.check = self._guard = None
        self.drop_check()

    def advance(self, most_steps: int | None = None) -> Epoch | None:
        """Train for a slice of time, or for fewer steps. Gives the epoch that this finished, if it did."""
        if self._checking:
            return self.go_on_checking()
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
        step_losses = sums[:, [column for column in self._scores if column % 2]].sum(axis=1) / batch
        self._stop_if(self._guard.blown(step_losses))

        total = before.epoch_loss + float(step_losses.sum()) * batch
        examples = before.examples + steps * batch
        self.curves = self.curves.with_steps(sums)
        self.progress = Progress(before.steps + steps, examples, before.shuffles, before.epoch, row, total, True)
        if row < stop:
            return None
        if row == self.rows:
            last = before.epoch + 1 >= settings.epochs
            if last:  # a step's loss is measured before its update, so nothing has tried the last update yet
                tried = self.losses_at(self.order()[-min(self.batch, 1024) :])
                self._stop_if(self._guard.blown(tried.mean(keepdims=True)))
            self.progress = Progress(
                self.progress.steps, examples, before.shuffles + 1, before.epoch + 1, unfinished=not last
            )
            self._ended = Epoch(self.progress.epoch, total / self.rows, None)
        self.start_check()
        return self.go_on_checking()

    @property
    def is_checking(self) -> bool:
        return self._checking is not None

    @property
    def check_work(self) -> int:
        return self._validation.work * len(self._split.validation)

    def start_check(self) -> None:
        """Begin to score the validation rows. A large network takes many slices to, and training waits for it."""
        rows = self._split.validation
        self._checking = self._validation.in_slices(self.arrays, rows) if len(rows) else None

    def drop_check(self) -> None:
        self._checking = self._ended = None

    def go_on_checking(self) -> Epoch | None:
        """For a few slices. At the end the curves get the point, and this gives the epoch that it closed, if any."""
        deadline = time.perf_counter() + 3 * SLICE
        while self._checking:
            if results := next(self._checking):
                rows, scores = len(self._split.validation), len(self._scores)
                point = self._table(results[:scores], 1, rows)[0] / rows
                point[0] = self.progress.examples
                names = [answer.target.name for answer in self.model.lowered.answers]
                self.check, self._checking = Check(point, dict(zip(names, results[scores:], strict=True))), None
                self.curves = self.curves.with_validation(point)
            elif time.perf_counter() > deadline:
                return None
        ended, self._ended = self._ended, None
        return ended and replace(ended, check=self.check)

    def scores(self, check: Check) -> dict[str, float]:
        """For each target that is predicted: the accuracy or, for numbers, R²."""
        scores = {}
        for answer in self.model.lowered.answers:
            column = 1 + 2 * self.model.preparation.targets.index(answer.target)
            loss, accuracy = check.point[column : column + 2]
            variance = self.truth(answer.target)[self._split.validation].var(axis=0).mean() or 1
            scores[answer.target.name] = float(accuracy if answer.right else 1 - loss / variance)
        return scores

    def losses_at(self, rows: Array) -> Array:
        """Each row's loss, with the weights as they are now."""
        results = zip(self._scores, self._validation(self.arrays, rows), strict=False)
        return np.asarray(sum(values[:, 0] for column, values in results if column % 2))

    def arrays_at(self, rows: Sequence[int] | Array) -> dict[str, Array]:
        return {name: array[rows] for name, array in self.arrays.items()}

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
            self._recordings[batch] = Recording(wanted, model.weights, self.arrays, batch, steps, model.optimizer)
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
