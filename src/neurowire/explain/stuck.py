"""Whether a small network is stuck because of its starting weights.

A high loss alone cannot tell: the data may be noisy, or the network too simple. So copies are trained from other
starting weights, and it is stuck only if one of them does far better.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from neurowire.arrays import Array
from neurowire.data.dataset import Dataset
from neurowire.errors import BlowUpError
from neurowire.model.model import Model
from neurowire.training.curves import Curves, losses
from neurowire.training.loop import Trainer
from neurowire.training.state import TrainingState

MOST_WEIGHTS = 1_000  # a larger network has so many ways down that it is seldom stuck
MOST_ROWS = 10_000
_MOST_STARTS = 8
_MOST_STEPS = 40_000  # of all the copies together
_PLATEAU_STEPS = 400
_FLAT = 0.98  # of the loss half a run ago
_BETTER = 0.5  # of its loss, which a copy must get below
_WORTH_IT = 0.15  # of the untrained loss, which a copy must also gain


@dataclass(frozen=True, eq=False)
class BetterStart:
    seed: int
    loss: float  # that it reached on the training rows
    stuck_at: float

    def is_overtaken(self, curves: Curves) -> bool:
        """Whether the stuck network has since come half of the way by itself."""
        return bool(losses(_lately(curves)) < (self.stuck_at + self.loss) / 2)

    @property
    def message(self) -> str:
        return (
            f"This network seems stuck, at a loss of {self.stuck_at:.2g}. "
            f"A copy that began with other weights got down to {self.loss:.2g}."
        )


def may_be_stuck(state: TrainingState) -> bool:
    """Whether it is a small network that still makes mistakes, and whose run has ended or has long been flat."""
    model = state.model
    progress = state.progress
    is_small = model.lowered.weight_count() <= MOST_WEIGHTS and model.preparation.rows <= MOST_ROWS
    if not is_small or model.is_an_ensemble or model.lowered.blocker or not progress.epoch:
        return False
    if _gets_every_class_right(state):
        return False
    if not progress.unfinished:
        return True
    if progress.steps - progress.began < _PLATEAU_STEPS:
        return False
    curve = losses(state.curves.training_means(8))
    return bool(curve[-1] > _FLAT * curve[len(curve) // 2])


def _gets_every_class_right(state: TrainingState) -> bool:
    lately = _lately(state.curves)
    answers = state.model.lowered.answers
    return all(answer.target.encodes_as_labels and lately[answer.column + 1] > 0.99 for answer in answers)


def _lately(curves: Curves) -> Array:
    """The means over the last tenth of its training, in which no single batch decides."""
    sums = curves.training[-1 - len(curves.training) // 10 :].sum(axis=0)
    return np.asarray(sums / sums[0])


def next_seed(seed: int) -> int:
    return (seed + 1) % 2**31


def finding_a_better_start(trainer: Trainer, data: Dataset) -> Iterator[BetterStart | None]:
    """Yields None after each short slice of the work, and last the better start, if there is one."""
    model = trainer.state.model
    progress = trainer.state.progress
    own = _losses(trainer, data)
    settings = model.settings
    epochs = progress.epoch if progress.unfinished else settings.epochs
    steps = epochs * -(-len(data.split.training) // settings.batch_size)
    for _ in range(min(_MOST_STARTS, _MOST_STEPS // steps)):
        settings = settings.changed(seed=next_seed(settings.seed))
        fresh = Model(model.network, model.preparation, settings, model.keeper.for_starting_over())
        copy = Trainer.afresh(fresh, data, trainer.pipeline.arrays)
        goal = np.minimum(_BETTER * own, own - _WORTH_IT * _losses(copy, data))
        if not (goal > 0).all():  # it fits too well for any copy to do far better
            return
        try:
            copy.begin()
            while copy.has_work and copy.state.progress.epoch < epochs:
                copy.advance()
                yield None
        except BlowUpError:
            continue
        reached = _losses(copy, data)
        if (reached < goal).all():
            yield BetterStart(settings.seed, float(reached[0]), float(own[0]))
            return


def _losses(trainer: Trainer, data: Dataset) -> Array:
    """On the training rows, and on any validation rows: a copy that has only learned the noise is no better."""
    parts = [rows for rows in (data.split.training, data.split.validation) if len(rows)]
    return np.array([trainer.validator.losses_at(rows).mean() for rows in parts])
