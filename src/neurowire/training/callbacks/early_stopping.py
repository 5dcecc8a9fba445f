"""Stopping when the validation loss no longer falls."""

from dataclasses import replace

from neurowire.training.callbacks.callback import Callback, Epoch
from neurowire.training.curves import losses
from neurowire.training.state import TrainingState
from neurowire.training.validation import Validator


class EarlyStopping(Callback):
    """Remembers the best epoch's weights, and goes back to them when the run ends or patience does.

    It does nothing while `Settings.patience` is 0, which can change in the middle of a run.
    """

    def __init__(self, validator: Validator) -> None:
        self._validator = validator

    def on_run_begin(self, state: TrainingState) -> None:
        state.best = None

    def on_epoch_end(self, state: TrainingState, epoch: Epoch) -> None:
        patience = state.model.settings.patience
        if not (patience and epoch.check):
            return
        progress = state.progress
        loss = float(losses(epoch.check.point))
        if state.best is None or loss < progress.best_loss:
            # If the last epoch is the best, there is nothing to go back to.
            state.best = state.model.weights.vector.copy() if progress.unfinished else None
            state.progress = replace(progress, best_epoch=progress.epoch, best_loss=loss)
        elif progress.epoch - progress.best_epoch >= patience:
            state.stop()

    def on_run_end(self, state: TrainingState) -> None:
        if state.best is not None and state.model.settings.patience:
            state.model.weights.vector[...] = state.best
            state.best = None
            self._validator.check = None
