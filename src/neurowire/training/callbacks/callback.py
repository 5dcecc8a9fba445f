"""The moments at which a Trainer calls on others, as in Keras."""

from dataclasses import dataclass

from neurowire.arrays import Array
from neurowire.training.state import TrainingState
from neurowire.training.validation import Check


@dataclass(frozen=True)
class Epoch:
    number: int
    loss: float
    check: Check | None


class Callback:
    """Override the moments that matter. Steps are taken many at a time, in slices.

    An edit makes a new Trainer, with new callbacks, so whatever must outlast an edit or a save belongs in the state.
    """

    def on_run_begin(self, state: TrainingState) -> None:
        """Before a new run, and not before one that is resumed."""

    def on_slice_begin(self, state: TrainingState) -> int | None:
        """It may give a number of examples. The slice then ends with the step that reaches that many."""
        return None

    def on_slice_end(self, state: TrainingState, losses: Array) -> None:
        """`losses` has each step's, as it was before that step's update."""

    def on_last_step(self, state: TrainingState) -> None:
        """After the last update of the last epoch, before that epoch is counted."""

    def on_epoch_end(self, state: TrainingState, epoch: Epoch) -> None:
        """Once it has been validated. To end the run here, call `state.stop()`."""

    def on_run_end(self, state: TrainingState) -> None:
        """Whether it ran its course or was stopped early, but not when it is paused."""

    def on_weights_changed(self, state: TrainingState) -> None:
        """By something other than training."""
