"""Operations that keep values at a steady size, which is what lets deep networks train."""

import math
from dataclasses import dataclass

import numpy as np

from neurowire.engine.kernels import normalising
from neurowire.engine.kernels.compiler import Floats
from neurowire.engine.piece import Piece
from neurowire.engine.values import Value, Weight


@dataclass(frozen=True)
class Statistics:
    """Running averages of each channel's mean and variance, which stand in for a batch's when predicting."""

    mean: Weight
    variance: Weight
    momentum: float
    epsilon: float
    length: Value | None = None  # of each sequence, where they differ. The padding is 0, and must not count.


class Rescale(Value):
    """y = (x − mean) / deviation × gamma + beta for each channel, perhaps with a ReLU.

    With no statistics, it is just x × gamma + beta.
    """

    def __init__(
        self, x: Value, gamma: Weight, beta: Weight, statistics: Statistics | None, rectified: bool = False
    ) -> None:
        self._length = statistics.length if statistics and len(x.shape) == 2 else None
        super().__init__(x.shape, [x, self._length] if self._length else [x], [gamma, beta])
        self.x = x
        self.gamma = gamma
        self.beta = beta
        self.statistics = statistics
        self._floor = 0.0 if rectified else -math.inf

    def _count(self, piece: Piece) -> int:
        """How many numbers a channel's statistics come from, or 0 if they are not the batch's own."""
        count = piece.feed.rows.shape[1] * math.prod(self.shape[:-1])
        return count if self.statistics and piece.feed.training and self.gamma.learns and count > 1 else 0

    def forward(self, piece: Piece) -> None:
        weights = piece.feed.weights
        channels = self.shape[-1]
        kept = self.statistics
        x = _by_channel(piece[self.x])
        form = piece.zeros((4, channels))
        mean, variance = moments = piece.zeros((2, channels))
        share = piece.zeros((1,))  # that each number has in its channel's statistics
        if kept and (count := self._count(piece)):
            share[0] = 1 / count
            self._measure(piece, moments, self.x)
            if self._length:
                self._measure(piece, lengths := piece.zeros((2, 1)), self._length)
                piece.run(normalising.discount_padding(moments, share, lengths[0], self.shape[0], 1 / count))
            for average, new, gain in ((kept.mean, mean, 1.0), (kept.variance, variance, count / (count - 1))):
                piece.feed.afterwards[average] = normalising.blend(weights[average], new, kept.momentum, gain)
        elif kept:
            mean = weights[kept.mean]
            variance = weights[kept.variance]
        else:
            variance[:] = 1
        piece.run(
            normalising.make_form(
                form, mean, variance, weights[self.gamma], weights[self.beta], kept.epsilon if kept else 0.0
            )
        )
        piece.run(normalising.rescale(_by_channel(piece[self]), x, form, self._floor))
        piece.notes[self] = form, share

    def _measure(self, piece: Piece, moments: Floats, value: Value) -> None:
        """Each channel's mean and variance, over all the pieces of the batch."""
        parts = piece.everyones((self, value), moments.shape)
        piece.run(normalising.moments(parts[piece.number], _by_channel(piece[value])))
        piece.wait()
        sizes = np.array([len(cut) for cut in piece.feed.cuts], moments.dtype)
        piece.run(normalising.pool_moments(moments, parts, sizes / sizes.sum()))

    def backward(self, piece: Piece) -> None:
        dy = _by_channel(piece.blame(self))
        x = _by_channel(piece[self.x])
        (form, share) = piece.notes[self]
        sums = piece.everyones((self, "blame"), (2, self.shape[-1]))
        count = self._count(piece)
        if self.gamma.learns:
            piece.run(normalising.rescale_sums(sums[piece.number], dy, x, form, self._floor))
            piece.share(self.beta, sums[piece.number, 0])
            piece.share(self.gamma, sums[piece.number, 1])
        if self.x.learns:
            if count:
                piece.wait()
            dx = _by_channel(piece.pass_blame(self.x))
            whole = sums if count else sums[:0]
            piece.run(normalising.rescale_gradient(dx, dy, x, form, whole, share, self._floor))


class Standardise(Value):
    """y = (x − mean) / deviation, over the channels at each place of each example."""

    def __init__(self, x: Value, epsilon: float) -> None:
        super().__init__(x.shape, [x])
        self.x = x
        self.epsilon = epsilon

    def forward(self, piece: Piece) -> None:
        y = _by_channel(piece[self])
        (inverse,) = piece.notes[self] = (piece.zeros(y.shape[1:]),)
        piece.run(normalising.standardise(y, inverse, _by_channel(piece[self.x]), self.epsilon))

    def backward(self, piece: Piece) -> None:
        dy = piece.blame(self)
        arrays = map(_by_channel, (piece.pass_blame(self.x), dy, piece[self]))
        piece.run(normalising.standardise_gradient(*arrays, *piece.notes[self]))


def _by_channel(array: Floats) -> Floats:
    return array.reshape(len(array), -1)
