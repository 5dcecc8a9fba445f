"""From a yes-or-no target's probability to its answer."""

import numpy as np
from pydantic import Field

from neurowire.arrays import Array
from neurowire.data.preparation import Target
from neurowire.data.record import Record

Cut = tuple[int, float]  # the positive class's place, and the probability above which it is the answer


class Decision(Record):
    positive: str
    threshold: float = Field(0.5, ge=0, le=1)

    def cut(self, target: Target) -> Cut | None:
        names = target.class_names
        return (names.index(self.positive), self.threshold) if len(names) == 2 and self.positive in names else None


def guesses(probabilities: Array, cut: Cut | None) -> Array:
    if cut is None or cut[1] == 0.5:
        return np.asarray(probabilities.argmax(axis=1))
    return np.where(probabilities[:, cut[0]] > cut[1], cut[0], 1 - cut[0])
