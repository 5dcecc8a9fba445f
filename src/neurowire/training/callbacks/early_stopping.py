"""Stopping when the validation loss no longer falls."""

from dataclasses import replace

from neurowire.training.callbacks.callback import Callback, Epoch
from neurowire.training.curves import losses
from neurowire.training.state import TrainingState
from neurowire.training.validation import Validator

# Each member is validated alone, but their average overfits later than any one of them. So of an ensemble's epochs
# that are this near to the lowest loss, the last is kept.
_AS_GOOD = 1.003
_LATELY = 4  # checks, over which to see whether the loss is falling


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
        is_an_ensemble = state.model.is_an_ensemble
        loss = float(losses(epoch.check.point))
        judged = epoch.check.steady_loss if is_an_ensemble else loss
        lowest = min(judged, progress.lowest_loss or progress.best_loss) if state.best is not None else judged
        is_better = judged < _AS_GOOD * lowest if is_an_ensemble else loss < progress.best_loss
        if state.best is None or is_better:
            # If the last epoch is the best, there is nothing to go back to.
            state.best = state.model.moving_weights() if progress.unfinished else None
            state.progress = replace(progress, best_epoch=progress.epoch, best_loss=loss, lowest_loss=lowest)
        elif progress.epoch - progress.best_epoch >= patience and not _may_yet_improve(state):
            state.stop()

    def on_run_end(self, state: TrainingState) -> None:
        if state.best is not None and state.model.settings.patience:
            state.model.go_back_to(state.best)
            state.best = None
            self._validator.check = None


def _may_yet_improve(state: TrainingState) -> bool:
    """A penalty that is still fading may be all that holds the network back."""
    settings = state.model.settings
    if not settings.input_penalty:
        return False
    lately = losses(state.curves.validation[-_LATELY:])
    return bool(state.progress.epoch < settings.epochs / 3 or lately[-1] < lately[0])
