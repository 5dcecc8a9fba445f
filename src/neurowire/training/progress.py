"""How far training has come."""

from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field

Count = Annotated[int, Field(ge=0, le=2**53)]


@dataclass(frozen=True)
class Progress:
    """A run is one press of Train or one call of `train`: `Settings.epochs` epochs under one learning-rate schedule."""

    steps: Count = 0  # in all runs
    examples: Count = 0  # in all runs
    shuffles: Count = 0  # epochs left behind, in all runs; with the seed, it decides this epoch's order
    epoch: Count = 0  # epochs finished in this run
    row: Count = 0  # examples done in this epoch
    epoch_loss: float = 0  # their total loss
    unfinished: bool = False  # whether there is a run to resume
    began: Count = 0  # the steps before this run
    best_epoch: Count = 0  # of this run, when stopping early
    best_loss: float = 0  # its validation loss
    lowest_loss: float = 0  # of any epoch, as stopping early judges it

    def share_done(self, rows: int, epochs: int) -> float:
        """Of this run, from 0 to 1."""
        return min(1, (self.epoch + self.row / rows) / epochs)

    def of_a_new_run(self) -> "Progress":
        shuffles = self.shuffles + 1 if self.row else self.shuffles  # an epoch that was begun is left behind
        return Progress(self.steps, self.examples, shuffles, unfinished=True, began=self.steps)

    def after_steps(self, steps: int, batch: int, loss: float) -> "Progress":
        """`loss` is the total of their examples."""
        return replace(
            self,
            steps=self.steps + steps,
            examples=self.examples + steps * batch,
            row=self.row + steps * batch,
            epoch_loss=self.epoch_loss + loss,
        )

    def after_the_epoch(self, is_last: bool) -> "Progress":
        return replace(
            self, shuffles=self.shuffles + 1, epoch=self.epoch + 1, row=0, epoch_loss=0, unfinished=not is_last
        )
