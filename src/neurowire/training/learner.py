"""The one owner of a model's training state, through every edit and every change of rows."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from neurowire.arrays import Array
from neurowire.data.dataset import Dataset
from neurowire.model.model import Model
from neurowire.model.ranges import Ranges
from neurowire.training.callbacks.callback import Epoch
from neurowire.training.callbacks.history import History
from neurowire.training.curves import losses
from neurowire.training.frames import Frame
from neurowire.training.loop import Trainer, fold_places_for
from neurowire.training.pipeline import answers_for, prepared_rows
from neurowire.training.ranges import fitting
from neurowire.training.state import TrainingState

Watch = Callable[[Trainer, Epoch | None], None]


@dataclass
class Run:
    """What one call of `train` did, epoch by epoch."""

    loss: list[float] = field(default_factory=list)
    validation_loss: list[float] = field(default_factory=list)  # empty without validation rows


class Learner:
    """Others read `state`, and ask the Learner to change it."""

    def __init__(self, state: TrainingState, get_data: Callable[[], Dataset]) -> None:
        """`get_data` is not called until a Trainer is needed, which for predicting is never."""
        self._state = state
        self._get_data = get_data
        self._arrays: dict[str, Array] | None = None  # the rows, as the engine reads them
        self._trainer: Trainer | None = None
        self.halt = np.zeros(1, np.int64)  # any thread may set this, to make the trainer abandon its step at once
        self.was_set_by_hand = False  # since it last started over

    @property
    def state(self) -> TrainingState:
        return self._state

    @property
    def trainer(self) -> Trainer:
        """For training a slice at a time. Ask for it again after any change to the network or the settings."""
        if self._trainer is None:
            data = self._get_data()
            self._arrays = self._arrays or prepared_rows(data, self._state.model)
            history = History(len(data.split.training))
            places = fold_places_for(self._state.model, data)
            self._trainer = Trainer(self._state, self._arrays, data.split, [history], self.halt, places)
        return self._trainer

    def train(self, interrupted: threading.Event, watch: Watch | None = None) -> Run:
        """To the end of the run that has been begun."""
        trainer = self.trainer
        run = Run()
        while trainer.has_work and not interrupted.is_set():
            epoch = trainer.advance()
            if epoch:
                run.loss.append(epoch.loss)
            if epoch and epoch.check:
                run.validation_loss.append(float(losses(epoch.check.point)))
            if watch:
                watch(trainer, epoch)
        return run

    def settle(self) -> None:
        """If a run is ending, let it decide which weights it keeps."""
        if self._trainer:
            self._trainer.settle()

    def fit_ranges(self) -> Ranges:
        """For the weights as they are now, unless that has been done. It needs the data."""
        self.settle()
        model = self._state.model
        if model.ranges is None:
            model.ranges = fitting.fit(self.trainer, self._get_data())
        return model.ranges

    def use_state(self, state: TrainingState) -> None:
        self._state = state
        self._trainer = None

    def use_model(self, model: Model) -> None:
        """One that was made by editing the present one."""
        self.use_state(self._state.carried_to(model))

    def restart(self) -> None:
        self.use_state(TrainingState.afresh(self._state.model.restarted()))
        self.was_set_by_hand = False

    def rewind(self, frame: Frame) -> None:
        self._state.rewind(frame)
        self._trainer = None

    def data_changed(self, data: Dataset, only_its_labels: bool) -> None:
        self._state.fit_to_rows(len(data.split.training))
        model = self._state.model
        if model.ranges and not model.ranges.exist:  # there may now be enough rows
            model.ranges = None
        if self._arrays and only_its_labels:  # so the frozen layers need not be computed again
            self._arrays = self._arrays | answers_for(data.targets, self._state.model)
        else:
            self._arrays = None
        self._trainer = None

    def weights_changed(self) -> None:
        """Call this after writing to the model's weights."""
        self._state.model.keep_weights()
        self._state.best = None
        self.was_set_by_hand = True
        if self._trainer:
            self._trainer.weights_changed()

    def share_arrays(self, other: "Learner") -> None:
        """With one that has the same rows and preparation."""
        self._arrays = other._arrays
