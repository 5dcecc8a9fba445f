"""The training loop. It goes a slice at a time, and where the slices fall never changes the weights."""

import functools
import math
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data.dataset import Dataset
from neurowire.data.preparation import EXAMPLES
from neurowire.data.targets import Target
from neurowire.engine.recording import Recording
from neurowire.engine.values import Value
from neurowire.errors import NetworkError, SettingError
from neurowire.model.forward import Forward
from neurowire.model.model import Model
from neurowire.network.builder import answers_of
from neurowire.training import blowups, history, pipeline, schedules
from neurowire.training.curves import Curves, losses
from neurowire.training.progress import Progress

SLICE = 0.025  # seconds: long enough to make Python's part small, short enough to pause at once
_MOST_ROWS = 2**16  # in a slice


def prepared(x: Array, targets: Mapping[str, Array], model: Model) -> dict[str, Array]:
    """Every row, as the engine reads it."""
    return model.preparation.for_the_engine(x) | answers_for(targets, model)


def answers_for(targets: Mapping[str, Array], model: Model) -> dict[str, Array]:
    return {answers_of(target): target.encode(targets[target.name]) for target in model.preparation.targets}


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
        self, model: Model, data: Dataset, arrays: dict[str, Array], progress: Progress, curves: Curves, halt: Array
    ) -> None:
        """Another thread may set `halt[0]`, to abandon a step at once. It is then taken again later."""
        model.lowered.require_ready()
        self.model = model
        self.progress = progress
        self.curves = curves
        self.check: Check | None = None
        self.frames: history.Frames | None = None  # if they are being kept
        self.split = data.split
        self.arrays = dict(arrays)
        self.halt = halt
        self.rows = len(data.split.training)
        self.batch = min(model.settings.batch_size, self.rows)
        self._columns = [answer.column + place for answer in model.lowered.answers for place in (0, 1)]  # in the curves
        self._front: list[Value] = []
        self._freezing: Iterator[float] | None = None
        self.share_frozen: float | None = None  # while it computes the frozen layers, before its first step
        self._rows_frozen = False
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
        pipeline.require_known_classes(self.model)
        if self.model.settings.patience and not len(self.split.validation):
            raise SettingError("Stopping early needs validation rows, and this project has none.")
        if not any(answer.loss.learns for answer in self.model.lowered.answers):
            raise NetworkError("Every layer is frozen, so there is nothing to train. Unfreeze one.")
        if self.model.settings.jitters:
            pipeline.jitter(self.model.preparation.shape, self.model.settings)  # which refuses anything but pictures
        self.settle()
        if not self._ended:
            self.drop_check()
        if not anew and self.progress.epoch >= self.model.settings.epochs:
            self.end_run()
        done = self.progress
        if anew or not done.unfinished:
            self.progress = Progress(
                done.steps, done.examples, done.shuffles + (done.row > 0), unfinished=True, began=done.steps
            )
            self._guard = self.model.best = None
            self.drop_check()

    def end_run(self) -> None:
        """With its best weights, if it was to stop early."""
        if self.model.best is not None and self.model.settings.patience:
            self.model.weights.vector[...] = self.model.best
            self.model.best = self.check = self._guard = None
        self.progress = replace(self.progress, unfinished=False)

    def settle(self) -> None:
        """Finish the check that closes a run, if which weights to keep hangs on it."""
        while self._ended and not self.progress.unfinished and self.model.best is not None:
            self.go_on_checking()

    def weights_changed(self) -> None:
        """By something other than training: the last check and the last checkpoint no longer hold."""
        self.check = self._guard = self._freezing = None
        if self._front:
            self._front = []
            self._recordings = {}
            self.__dict__.pop("_validation", None)
        self._rows_frozen = False
        self.drop_check()

    def advance(self, most_steps: int | None = None) -> Epoch | None:
        """Train for a slice of time, or for fewer steps. Gives the epoch that this finished, if it did."""
        if self._checking:
            return self.go_on_checking()
        if not self._compute_frozen_layers():
            return None
        before = self.progress
        settings = self.model.settings
        batch = self.next_batch
        recording = self._recording(batch)
        stop = self._next_check()
        steps = min(
            most_steps or self._slice_steps, self._slice_steps, recording.most_steps, (stop - before.row) // batch or 1
        )
        done = before.epoch * self.rows + before.row
        mark = math.inf
        if self.frames is not None:
            if not (done and self.frames):
                self._take_a_frame()
            mark = history.next_mark(
                done, max(done + 1, settings.epochs * self.rows), self.model.moving.stop - self.model.moving.start
            )
            steps = min(steps, -((done - mark) // batch))
        if self._guard is None:
            self._guard = blowups.Guard(self._checkpoint(), self._ordinary_loss)
        elif self._guard.wants_checkpoint:
            self._guard.propose(self._checkpoint())
        self.model.keep_weights()

        started = time.perf_counter()
        scores = recording.run(
            self.order()[before.row :][: steps * batch], self.rates(steps), before.steps, settings.seed
        )
        if not (steps := len(scores[0]) // batch):
            return None
        row = before.row + steps * batch
        if batch == self.batch:
            self._slice_steps = max(1, min(8 * self._slice_steps, int(SLICE * steps / (time.perf_counter() - started))))
        sums = self._table(scores, steps, batch)
        step_losses = sums[:, self._columns[::2]].sum(axis=1) / batch
        self._stop_if(self._guard.blown(step_losses))

        total = before.epoch_loss + float(step_losses.sum()) * batch
        examples = before.examples + steps * batch
        self.curves = self.curves.with_steps(sums)
        self.progress = replace(before, steps=before.steps + steps, examples=examples, row=row, epoch_loss=total)
        if done + steps * batch >= mark:
            self._take_a_frame()
        if row < stop:
            return None
        if row == self.rows:
            last = before.epoch + 1 >= settings.epochs
            if last:  # a step's loss is measured before its update, so nothing has tried the last update yet
                tried = self.losses_at(self.order()[-min(self.batch, 1024) :])
                self._stop_if(self._guard.blown(tried.mean(keepdims=True)))
            self.progress = replace(
                self.progress,
                shuffles=before.shuffles + 1,
                epoch=before.epoch + 1,
                row=0,
                epoch_loss=0,
                unfinished=not last,
            )
            self._ended = Epoch(self.progress.epoch, total / self.rows, None)
        self.start_check()
        return self.go_on_checking()

    def _take_a_frame(self) -> None:
        weights = self.model.weights.vector[self.model.moving].copy()
        if np.isfinite(weights).all():
            self.frames = history.with_frame(
                self.frames or (), history.Frame(self.progress.steps, self.progress.examples, weights)
            )

    def train_through(self) -> None:
        """A whole new run, with nobody watching."""
        self.begin(anew=True)
        while self.progress.unfinished or self.is_checking:
            with waiting.stage(share := self.progress.share_done(self.rows, self.model.settings.epochs), share):
                self.advance()

    @classmethod
    def afresh(cls, model: Model, data: Dataset, arrays: dict[str, Array] | None = None) -> "Trainer":
        arrays = arrays or prepared(data.x, data.targets, model)
        return cls(model, data, arrays, Progress(), Curves.empty(len(model.preparation.targets)), np.zeros(1, np.int64))

    @property
    def is_checking(self) -> bool:
        return self._checking is not None

    @property
    def check_work(self) -> int:
        return self._validation.work * len(self.split.validation)

    def start_check(self) -> None:
        """Begin to score the validation rows. A large network takes many slices to, and training waits for it."""
        rows = self.split.validation
        self._checking = self._validation.in_slices(self.arrays, rows) if len(rows) else None

    def drop_check(self) -> None:
        self._checking = self._ended = None

    def go_on_checking(self) -> Epoch | None:
        """For a few slices. At the end the curves get the point, and this gives the epoch that it closed, if any."""
        deadline = time.perf_counter() + 3 * SLICE
        while self._checking:
            if results := next(self._checking):
                rows = len(self.split.validation)
                scores = len(self._columns)
                point = self._table(results[:scores], 1, rows)[0] / rows
                point[0] = self.progress.examples
                names = [answer.target.name for answer in self.model.lowered.answers]
                self.check = Check(point, dict(zip(names, results[scores:], strict=True)))
                self._checking = None
                self.curves = self.curves.with_validation(point)
            elif time.perf_counter() > deadline:
                return None
        ended = self._ended
        self._ended = None
        check = self.check
        if ended and check and self.model.settings.patience:
            self._stop_early(check)
        return ended and replace(ended, check=check)

    def _stop_early(self, check: Check) -> None:
        """Remember the best epoch's weights, and go back to them when the run ends or patience does."""
        model = self.model
        done = self.progress
        loss = float(losses(check.point))
        if model.best is None or loss < done.best_loss:
            model.best = model.weights.vector.copy() if done.unfinished else None
            self.progress = replace(done, best_epoch=done.epoch, best_loss=loss)
        elif not done.unfinished or done.epoch - done.best_epoch >= model.settings.patience:
            self.end_run()

    def scores(self, point: Array) -> dict[str, float]:
        """At a point of the validation curve, for each target that is predicted: the accuracy or, for numbers, R²."""
        scores = {}
        for answer in self.model.lowered.answers:
            score = float(point[answer.column + 1])
            variance = (
                len(truth := self.truth(answer.target)[self.split.validation]) and truth.var(axis=0).mean()
            ) or 1
            scores[answer.target.name] = score if answer.target.classes else 1 - score / float(variance)
        return scores

    def check_now(self) -> None:
        """Score the validation rows, without a pause."""
        self.settle()
        if not self.check or self.check.point[0] != self.progress.examples:
            self.start_check()
        while self.is_checking:
            self.go_on_checking()

    def losses_at(self, rows: Array) -> Array:
        """Each row's loss, with the weights as they are now."""
        return np.asarray(sum(values[:, 0] for values in self._validation(self.arrays, rows)[: len(self._columns) : 2]))

    def arrays_at(self, rows: Sequence[int] | Array) -> dict[str, Array]:
        return {name: array[rows] for name, array in self.arrays.items() if not name.startswith("frozen/")}

    def order(self) -> Array:
        """The training rows, in this epoch's order."""
        settings = self.model.settings
        key = self.progress.shuffles, settings.shuffle
        if self._order is None or self._order[0] != key:
            rows = self.split.training
            self._order = key, np.random.default_rng([settings.seed, 0, key[0]]).permutation(rows) if key[1] else rows
        return self._order[1]

    def rates(self, steps: int) -> Array:
        """The learning rate of each of the next steps."""
        seen = self.progress.epoch * self.rows + self.progress.row + self.batch * np.arange(steps)
        return schedules.rates(self.model.settings, seen / (self.model.settings.epochs * self.rows))

    def _next_check(self) -> int:
        """The row at which to validate next: an epoch's end and, while the loss falls fastest, its quarters."""
        if self.progress.shuffles == 0 and self.rows >= 200 * self.batch:
            quarter = self.rows // self.batch // 4 * self.batch
            return next((row for row in (quarter, 2 * quarter, 3 * quarter) if row > self.progress.row), self.rows)
        return self.rows

    def record(self, model: Model, batch: int, steps: int, instead: Mapping[Value, Value] | None = None) -> Recording:
        """A training step of this model or of a copy. It gives each Output's loss and then its score."""
        settings = model.settings
        instead = dict(instead or {})
        if settings.jitters:
            instead[model.lowered.examples] = pipeline.jitter(model.preparation.shape, settings)
        wanted = self._scores(model)
        return Recording(
            wanted,
            model.weights,
            self.arrays,
            batch,
            steps,
            model.optimizer,
            training=True,
            instead=instead,
            halt=self.halt,
        )

    def _scores(self, model: Model) -> list[Value]:
        weighted = (
            (pipeline.weighted_loss(a, model.settings, self.arrays, self.split.training), a.score)
            for a in model.lowered.answers
        )
        return [value for pair in weighted for value in pair]

    def _recording(self, batch: int) -> Recording:
        if batch not in self._recordings:
            steps = max(1, _MOST_ROWS // batch) if batch == self.batch else 1
            self._recordings[batch] = self.record(self.model, batch, steps, pipeline.stand_ins(self._front))
        return self._recordings[batch]

    def _compute_frozen_layers(self) -> bool:
        """Frozen layers at the front are computed once, for every row. Gives whether that is finished."""
        if self._rows_frozen:
            return True
        lowered = self.model.lowered
        jittered = lowered.examples if self.model.settings.jitters else None
        front = pipeline.frozen_front([answer.loss for answer in lowered.answers], jittered, len(self.arrays[EXAMPLES]))
        if front:
            self._freezing = self._freezing or pipeline.computing_once(front, self.model, self.arrays, self.split)
            deadline = time.perf_counter() + SLICE
            self.share_frozen = next((share for share in self._freezing if time.perf_counter() > deadline), None)
            if self.share_frozen is not None:
                return False
            self.__dict__.pop("_validation", None)
        self._front = front
        self._rows_frozen = True
        return True

    @functools.cached_property
    def _validation(self) -> Forward:
        wanted = [*self._scores(self.model), *(answer.value for answer in self.model.lowered.answers)]
        return Forward(wanted, self.model.weights, pipeline.stand_ins(self._front))

    def _table(self, scores: list[Array], groups: int, size: int) -> Array:
        """Sums over equal groups of examples, laid out like `Curves.training`."""
        table = np.full((groups, self.curves.training.shape[1]), np.nan)
        table[:, 0] = size
        for column, values in zip(self._columns, scores, strict=True):
            table[:, column] = values.reshape(groups, size).sum(axis=1, dtype=np.float64)
        return table

    @functools.cached_property
    def _ordinary_loss(self) -> float:
        """A sound network's loss is about 1, but one odd example can add much to a small batch's."""
        numbers = [self.truth(target) for target in self.model.preparation.targets if target.scaling]
        worst = 32 + sum(float(np.square(values[self.split.training]).max()) for values in numbers)
        heaviest = max(
            (float(array.max()) for name, array in self.arrays.items() if name.startswith("weights/")), default=1
        )
        return 1 + max(1, heaviest) * worst / (self.rows % self.batch or self.batch)

    def _checkpoint(self) -> blowups.Checkpoint:
        optimizer = self.model.optimizer
        return blowups.Checkpoint(
            optimizer.state[:, self.model.moving].copy(), int(optimizer.updates[0]), self.progress, self.curves
        )

    def _stop_if(self, blown: float | None) -> None:
        if blown is None or self._guard is None:
            return
        good = self._guard.good
        epoch = self.progress.epoch + 1
        self.model.optimizer.state[:, self.model.moving] = good.state
        self.model.optimizer.updates[0] = good.updates
        self.progress = good.progress
        self.curves = good.curves
        self.check = None
        self._guard = None
        self.frames = self.frames and tuple(frame for frame in self.frames if frame.steps <= good.progress.steps)
        raise blowups.explain(blown, epoch, self.model.settings)
