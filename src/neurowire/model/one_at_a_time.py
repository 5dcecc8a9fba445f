"""Predicting for a single example. With so little arithmetic to do, every call into NumPy counts."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np

from neurowire.arrays import Array
from neurowire.data.kinded import look_up
from neurowire.data.kinds import Pictures, ScaledArrays, TokenIds
from neurowire.data.preparation import EXAMPLES, Preparation
from neurowire.engine.recording import Recording
from neurowire.engine.weights import FlatWeights
from neurowire.network.builder import Answer


class Feeder(Protocol):
    buffer: Array  # which the tape reads

    def feed(self, x: Array) -> bool:
        """Encodes an example into the buffer. False if it needs the checks and conversions of the usual way."""


class ByteFeeder:
    def __init__(self, preparation: Pictures) -> None:
        self.buffer: Array = np.zeros((1, *preparation.shape), np.uint8)
        self._flat = self.buffer.reshape(-1)

    def feed(self, x: Array) -> bool:
        if x.dtype.char != "B":
            return False
        self._flat[:] = x.ravel()
        return True


class ScalingFeeder:
    def __init__(self, preparation: ScaledArrays) -> None:
        self.buffer: Array = np.zeros((1, *preparation.shape), np.float32)
        self._flat = self.buffer.reshape(-1)
        self._scaled = np.zeros(self.buffer.size)
        self._centre = np.resize(preparation.scaling.centre, self.buffer.size)
        self._factor = np.resize(1 / np.array(preparation.scaling.scale), self.buffer.size)

    def feed(self, x: Array) -> bool:
        if x.dtype.char not in "fd":
            return False
        scaled = np.subtract(x.ravel(), self._centre, self._scaled)
        scaled *= self._factor
        if not scaled.dot(scaled) < 1e18:  # which a NaN fails too
            return False
        self._flat[:] = scaled
        return True


FEEDERS: dict[type, Callable[[Any], Feeder | None]] = {
    Preparation: lambda preparation: None,
    Pictures: ByteFeeder,
    TokenIds: lambda preparation: None,
    ScaledArrays: lambda preparation: (
        None if preparation.scaling.softens or preparation.scaling.powers else ScalingFeeder(preparation)
    ),
}


class OneAtATime:
    """A tape for one row."""

    def __init__(self, feeder: Feeder, answers: Sequence[Answer], weights: FlatWeights) -> None:
        self._answers = answers
        self._feed = feeder.feed
        shape = feeder.buffer.shape
        self._shapes = {shape, shape[:3] if shape[3:] == (1,) else shape}  # a grey picture may lack its channel
        recording = Recording([answer.value for answer in answers], weights, {EXAMPLES: feeder.buffer}, 1)
        self._replay = recording.tape.replay
        self._reports = [report[0] for report in recording.reports]

    @classmethod
    def of(cls, preparation: Preparation, answers: Sequence[Answer], weights: FlatWeights) -> "OneAtATime | None":
        """None if there is more to preparing an example than scaling it."""
        if preparation.has_lengths or preparation.channels_first or not preparation.has_answers:
            return None
        feeder = look_up(FEEDERS, preparation)(preparation)
        return cls(feeder, answers, weights) if feeder else None

    def __call__(self, x: Array) -> list[Array] | None:
        """Each Output's decoded answer, or None if the example must go the usual way."""
        if x.shape not in self._shapes or not self._feed(x):
            return None
        self._replay(1)
        return [answer.decode(report.copy()) for answer, report in zip(self._answers, self._reports)]  # noqa: B905
