"""From examples as the user has them to the columns that `predict` gives."""

from collections.abc import Sequence

import numpy as np

from neurowire.arrays import Array
from neurowire.data.preparation import EXAMPLES
from neurowire.data.preparation import Preparation
from neurowire.engine.recording import Recording
from neurowire.engine.values import FlatWeights
from neurowire.model.decisions import guesses
from neurowire.model.settings import Settings
from neurowire.network.builder import Answer


class Columns:
    """Names one Output's decoded answers."""

    def __init__(self, answer: Answer) -> None:
        target = self._target = answer.target
        self._predicted = f"predicted_{target.name}"
        self._classes = np.array(target.classes)
        self._chances = [f"probability_{target.name}_{name}" for name in target.class_names]

    def predicted(self, said: Array, settings: Settings) -> tuple[str, Array]:
        if self._chances:
            return self._predicted, self._classes[
                guesses(said, settings.cut(self._target)) if settings.decisions else said.argmax(1)
            ]
        return self._predicted, said[:, 0] if said.shape[1] == 1 else said

    def add_chances(self, said: Array, columns: dict[str, Array]) -> None:
        columns.update(zip(self._chances, said.T))  # noqa: B905 (numbers have no chances)


class OneAtATime:
    """A tape for a single example. With so little arithmetic to do, every call into NumPy counts."""

    def __init__(self, preparation: Preparation, answers: Sequence[Answer], weights: FlatWeights) -> None:
        self._answers = answers
        scaling = preparation.scaling
        shape = (1, *preparation.shape)
        self._shapes = {shape, shape[:3] if shape[3:] == (1,) else shape}
        self._buffer = np.zeros(shape, np.float32 if scaling else np.uint8)
        self._flat = self._buffer.reshape(-1)
        self._scaled = np.zeros(self._buffer.size)
        self._scaling = scaling and [
            np.resize(numbers, self._buffer.size) for numbers in (scaling.centre, 1 / np.array(scaling.scale))
        ]
        recording = Recording([answer.value for answer in self._answers], weights, {EXAMPLES: self._buffer}, 1)
        self._replay = recording.tape.replay
        self._reports = [report[0] for report in recording.reports]

    def __call__(self, x: Array) -> list[Array] | None:
        """Each Output's decoded answer, or None if the example needs the checks and conversions of the usual way."""
        if x.shape not in self._shapes or x.dtype.char not in ("fd" if self._scaling else "B"):
            return None
        if self._scaling:
            scaled = np.subtract(x.ravel(), self._scaling[0], self._scaled)
            scaled *= self._scaling[1]
            if not scaled.dot(scaled) < 1e18:
                return None
            self._flat[:] = scaled
        else:
            self._flat[:] = x.ravel()
        self._replay(1)
        return [answer.decode(report.copy()) for answer, report in zip(self._answers, self._reports)]  # noqa: B905
