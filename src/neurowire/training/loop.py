"""The training loop. It goes a slice at a time, and where the slices fall never changes the weights."""

import functools
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data.dataset import Dataset
from neurowire.data.splits import Split, member_splits
from neurowire.engine.recording import Recording
from neurowire.engine.tape import at_once
from neurowire.errors import NetworkError, SettingError
from neurowire.model.model import Model
from neurowire.training import schedules
from neurowire.training.batches import Batches
from neurowire.training.callbacks.blowups import BlowUpRecovery
from neurowire.training.callbacks.callback import Callback, Epoch
from neurowire.training.callbacks.early_stopping import EarlyStopping
from neurowire.training.callbacks.totals import MatchTotals
from neurowire.training.pipeline import SLICE, Pipeline, prepared_rows, require_jitter_suits, require_known_classes
from neurowire.training.state import TrainingState
from neurowire.training.validation import Validator, averaged

_MOST_ROWS = 2**16  # in a slice


class Trainer:
    """Moves one TrainingState on. It holds nothing that cannot be made again, so an edit simply gets a new Trainer."""

    def __init__(
        self,
        state: TrainingState,
        arrays: Mapping[str, Array],
        split: Split,
        callbacks: Sequence[Callback] = (),
        halt: Array | None = None,
        fold_places: Array | None = None,
    ) -> None:
        """Every Trainer recovers from blow-ups, and can stop early and match totals. `callbacks` come after those.

        With the data's `fold_places`, each member of an ensemble is validated on a fold of its own.
        """
        state.model.lowered.require_ready()
        self.state = state
        self.split = split
        model = state.model
        splits = member_splits(split, fold_places, len(model.members))
        halt = np.zeros(1, np.int64) if halt is None else halt
        self._pipelines = [Pipeline(model, member, arrays, splits[member.number], halt) for member in model.members]
        self.pipeline = self._pipelines[0]
        self.member_splits = splits
        self.batches = Batches(state, len(split.training), [own.training for own in splits])
        self.validator = Validator(state, self._pipelines)
        self._callbacks = [
            BlowUpRecovery(self.pipeline, self.batches, self.validator),
            EarlyStopping(self.validator),
            MatchTotals(self.pipeline, self.validator, split),
            *callbacks,
        ]
        self._ended: Epoch | None = None  # while it waits to be validated
        self._slice_steps = 1

    @classmethod
    def afresh(cls, model: Model, data: Dataset, arrays: dict[str, Array] | None = None) -> "Trainer":
        arrays = arrays or prepared_rows(data, model)
        return cls(TrainingState.afresh(model), arrays, data.split, fold_places=fold_places_for(model, data))

    @property
    def share_frozen(self) -> float | None:
        """While it computes the frozen layers, before its first step."""
        return next((one.share_frozen for one in self._pipelines if one.share_frozen is not None), None)

    @property
    def has_work(self) -> bool:
        return self.state.progress.unfinished or self.validator.is_checking

    @property
    def share_done(self) -> float:
        return self.state.progress.share_done(self.batches.rows, self.state.model.settings.epochs)

    def compute_frozen_layers(self) -> bool:
        """For a slice of time. Gives whether that is finished."""
        return all(pipeline.compute_frozen_layers() for pipeline in self._pipelines)

    def train_through(self) -> None:
        """A whole new run, with nobody watching."""
        self.begin(anew=True)
        while self.has_work:
            with waiting.stage(self.share_done, self.share_done):
                self.advance()

    def begin(self, anew: bool = False) -> None:
        """Start a run, unless there is an unfinished one to resume and `anew` is false."""
        state = self.state
        _require_trainable(state.model, self.validator.rows)
        self.settle()
        if not self._ended:
            self.drop_check()
        if not anew and state.progress.epoch >= state.model.settings.epochs:
            self.end_run()
        if anew or not state.progress.unfinished:
            state.progress = state.progress.of_a_new_run()
            self.drop_check()
            for callback in self._callbacks:
                callback.on_run_begin(state)

    def advance(self, most_steps: int | None = None) -> Epoch | None:
        """Train for a slice of time, or for fewer steps. Gives the epoch that this finished, if it did."""
        if self.validator.is_checking:
            return self.go_on_checking()
        if not self.compute_frozen_layers():
            return None
        check_at = self.batches.next_check()
        steps_to_check = max(1, (check_at - self.state.progress.row) // self.batches.next_size)
        self._take_steps(min(most_steps or steps_to_check, steps_to_check))
        if self.state.progress.row < check_at:
            return None
        if self.state.progress.row == self.batches.rows:
            self._end_epoch()
        self.validator.start()
        return self.go_on_checking()

    def _take_steps(self, most_steps: int) -> None:
        """One slice: each step runs a batch forward, sends its loss backward, and updates the weights."""
        state = self.state
        batch = self.batches.next_size
        is_full = batch == self.batches.size
        room = max(1, _MOST_ROWS // batch) if is_full else 1
        recordings = [pipeline.step(batch, room) for pipeline in self._pipelines]
        steps = min(most_steps, self._slice_steps, recordings[0].most_steps)
        for callback in self._callbacks:
            if examples := callback.on_slice_begin(state):
                steps = min(steps, -(-examples // batch))
        state.model.keep_weights()

        started = time.perf_counter()
        each_members_scores = self._replay(recordings, steps, batch)
        steps = len(each_members_scores[0][0]) // batch  # which is fewer, if it was halted
        if not steps:
            return
        if is_full:
            steps_that_fit = int(SLICE * steps / (time.perf_counter() - started))
            self._slice_steps = max(1, min(8 * self._slice_steps, steps_that_fit))

        sums = self.pipeline.sums(averaged(each_members_scores), steps, batch)
        totals = sums[:, self.pipeline.columns[::2]].sum(axis=1)
        state.curves = state.curves.with_steps(sums)
        state.progress = state.progress.after_steps(steps, batch, float(totals.sum()))
        for callback in self._callbacks:
            callback.on_slice_end(state, totals / batch)

    def _replay(self, recordings: Sequence[Recording], steps: int, batch: int) -> list[list[Array]]:
        """Every member takes these steps, on its own rows."""
        model = self.state.model
        done = self.batches.shares_done(steps)
        rates = schedules.rates(model.settings, done)
        fading = schedules.fading(done)
        jobs = []
        for member, recording in zip(model.members, recordings, strict=True):
            rows = self.batches.next_rows(steps * batch, member.number)
            seed = member.seed(model.settings.seed)
            jobs.append(functools.partial(recording.run, rows, rates, self.state.progress.steps, seed, fading=fading))
        return at_once(jobs)

    def _end_epoch(self) -> None:
        state = self.state
        number = state.progress.epoch + 1
        is_last = number >= state.model.settings.epochs
        if is_last:
            for callback in self._callbacks:
                callback.on_last_step(state)
        self._ended = Epoch(number, state.progress.epoch_loss / self.batches.rows, None)
        state.progress = state.progress.after_the_epoch(is_last)

    def go_on_checking(self) -> Epoch | None:
        """For a few slices, while training waits. At the end it gives the epoch that the check closed, if any."""
        is_finished = self.validator.go_on()
        if not (is_finished and self._ended):
            return None
        epoch = replace(self._ended, check=self.validator.check)
        self._ended = None
        for callback in self._callbacks:
            callback.on_epoch_end(self.state, epoch)
        if not self.state.progress.unfinished:
            self.end_run()
        return epoch

    def end_run(self) -> None:
        self.state.stop()
        for callback in self._callbacks:
            callback.on_run_end(self.state)
        self.state.model.ranges = None  # a callback may have moved the weights

    def settle(self) -> None:
        """Finish the check that closes a run, if which weights to keep hangs on it."""
        while self._ended and not self.state.progress.unfinished and self.state.best is not None:
            self.go_on_checking()

    def check_now(self) -> None:
        """Score the validation rows, without a pause."""
        self.settle()
        check = self.validator.check
        if not check or check.point[0] != self.state.progress.examples:
            self.validator.start()
        while self.validator.is_checking:
            self.go_on_checking()

    def drop_check(self) -> None:
        self.validator.stop()
        self._ended = None

    def weights_changed(self) -> None:
        """By something other than training, so that nothing computed from them holds."""
        for pipeline in self._pipelines:
            pipeline.forget_frozen_layers()
        self.validator.check = None
        self.drop_check()
        for callback in self._callbacks:
            callback.on_weights_changed(self.state)


def fold_places_for(model: Model, data: Dataset) -> Array | None:
    """A single network has no folds, and is spared the work."""
    return data.fold_places if model.is_an_ensemble else None


def _require_trainable(model: Model, validation: Array) -> None:
    require_known_classes(model)
    if model.settings.patience and not len(validation):
        raise SettingError("Stopping early needs validation rows, and this project has none.")
    if not any(answer.loss.learns for answer in model.lowered.answers):
        raise NetworkError("Every layer is frozen, so there is nothing to train. Unfreeze one.")
    if model.settings.jitters:
        require_jitter_suits(model.preparation)
