"""Operations that keep values at a steady size, which is what lets deep networks train."""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from neurowire.engine.kernels import normalising
from neurowire.engine.kernels.compiler import Floats
from neurowire.engine.ops.arranging import by_channel
from neurowire.engine.piece import Piece
from neurowire.engine.values import Value
from neurowire.engine.weights import Weight


@dataclass(frozen=True)
class Statistics:
    """Running averages of each channel's mean and variance, which stand in for a batch's when predicting."""

    mean: Weight
    variance: Weight
    momentum: float
    epsilon: float
    length: Value | None = None  # of each sequence, where they differ. The padding is 0, and must not count.


class ScaleAndShift(Value):
    """Multiplies each channel by one number, and adds another.

    forward:   y = x * gamma + beta
    backward:  dx = dy * gamma
               dgamma = (dy * x).sum(axis=1)
               dbeta = dy.sum(axis=1)
    """

    def __init__(self, x: Value, gamma: Weight, beta: Weight, other_inputs: Sequence[Value] = ()) -> None:
        super().__init__(x.shape, [x, *other_inputs], [gamma, beta])
        self.x = x
        self.gamma = gamma
        self.beta = beta
        self.epsilon = 0.0
        self.floor = -math.inf

    def forward(self, piece: Piece) -> None:
        piece.run(normalising.rescale(by_channel(piece[self]), by_channel(piece[self.x]), self.form(piece), self.floor))

    def form(self, piece: Piece) -> Floats:
        """The weights and the moments, folded into one scale and shift for each channel."""
        gamma = piece.context.weights[self.gamma]
        beta = piece.context.weights[self.beta]
        mean, variance, share = self.moments(piece)
        form = piece.zeros((4, self.shape[-1]))
        piece.run(normalising.make_form(form, mean, variance, gamma, beta, self.epsilon))
        piece.saved[self] = form, share
        return form

    def backward(self, piece: Piece) -> None:
        dy = by_channel(piece.gradient(self))
        x = by_channel(piece[self.x])
        form, share = piece.saved[self]
        sums = piece.shared_array((self, "gradients"), (2, self.shape[-1]))  # each piece's dbeta and dgamma
        if self.gamma.learns:
            piece.run(normalising.rescale_sums(sums[piece.number], dy, x, form, self.floor))
            piece.new_weight_gradient(self.beta, sums[piece.number, 0])
            piece.new_weight_gradient(self.gamma, sums[piece.number, 1])
        if self.x.learns:
            if self.measures_the_batch(piece):
                piece.wait()  # for the other pieces' sums
            else:
                sums = sums[:0]
            dx = by_channel(piece.new_gradient(self.x))
            piece.run(normalising.rescale_gradient(dx, dy, x, form, sums, share, self.floor))

    def measures_the_batch(self, piece: Piece) -> bool:
        return False

    def moments(self, piece: Piece) -> tuple[Floats, Floats, Floats]:
        """Each channel's mean and variance, and the share that one number has in them. These change nothing."""
        mean, variance = piece.zeros((2, self.shape[-1]))
        variance[:] = 1
        return mean, variance, piece.zeros((1,))

    def with_relu(self) -> Self:
        """A copy that also does the work of a ReLU that follows it."""
        rectified = copy.copy(self)
        rectified.floor = 0.0
        return rectified


class BatchNorm(ScaleAndShift):
    """Batch normalisation: gives each channel a mean of 0 and a variance of 1 over the batch, then a scale and shift.

    forward:   deviation = sqrt(x.var(axis=1) + epsilon)
               z = (x - x.mean(axis=1)) / deviation
               y = z * gamma + beta
    backward:  dgamma = (dy * z).sum(axis=1)
               dbeta = dy.sum(axis=1)
               dx = (dy - (dbeta + z * dgamma) / count) * gamma / deviation

    `count` is how many numbers each channel has in the batch. In prediction, or if it is frozen, the running averages
    stand in for the batch's mean and variance. Those do not depend on x, so then dx = dy * gamma / deviation.
    """

    def __init__(self, x: Value, gamma: Weight, beta: Weight, statistics: Statistics) -> None:
        self._length = statistics.length if len(x.shape) == 2 else None
        super().__init__(x, gamma, beta, [self._length] if self._length else [])
        self.statistics = statistics
        self.epsilon = statistics.epsilon

    def measures_the_batch(self, piece: Piece) -> bool:
        return piece.context.training and self.gamma.learns and self._count(piece) > 1

    def moments(self, piece: Piece) -> tuple[Floats, Floats, Floats]:
        weights = piece.context.weights
        running = self.statistics
        share = piece.zeros((1,))
        if not self.measures_the_batch(piece):
            return weights[running.mean], weights[running.variance], share
        count = self._count(piece)
        share[0] = 1 / count
        moments = self._measure(piece, self.x)
        if self._length:
            mean_length = self._measure(piece, self._length)[0]
            piece.run(normalising.discount_padding(moments, share, mean_length, self.shape[0], 1 / count))
        mean, variance = moments
        unbiased = count / (count - 1)  # Bessel's correction
        for average, new, gain in ((running.mean, mean, 1.0), (running.variance, variance, unbiased)):
            piece.context.afterwards[average] = normalising.blend(weights[average], new, running.momentum, gain)
        return mean, variance, share

    def _count(self, piece: Piece) -> int:
        batch: int = piece.context.rows.shape[1]
        return batch * math.prod(self.shape[:-1])

    def _measure(self, piece: Piece, value: Value) -> Floats:
        """Each channel's mean and variance, over all the pieces of the batch."""
        moments = piece.zeros((2, value.shape[-1]))
        parts = piece.shared_array((self, value), moments.shape)
        piece.run(normalising.moments(parts[piece.number], by_channel(piece[value])))
        piece.wait()
        sizes = np.array([len(cut) for cut in piece.context.cuts], moments.dtype)
        piece.run(normalising.pool_moments(moments, parts, sizes / sizes.sum()))
        return moments


class LayerNorm(Value):
    """Layer normalisation: gives the channels a mean of 0 and a variance of 1, at each place of each example.

    forward:   deviation = sqrt(x.var(axis=0) + epsilon)
               y = (x - x.mean(axis=0)) / deviation
    backward:  dx = (dy - dy.mean(axis=0) - y * (dy * y).mean(axis=0)) / deviation

    The layer of that name follows it with a `ScaleAndShift`.
    """

    def __init__(self, x: Value, epsilon: float) -> None:
        super().__init__(x.shape, [x])
        self.x = x
        self.epsilon = epsilon

    def forward(self, piece: Piece) -> None:
        y = by_channel(piece[self])
        inverse = piece.zeros(y.shape[1:])  # 1 / deviation
        piece.saved[self] = (inverse,)
        piece.run(normalising.standardise(y, inverse, by_channel(piece[self.x]), self.epsilon))

    def backward(self, piece: Piece) -> None:
        dy = by_channel(piece.gradient(self))
        dx = by_channel(piece.new_gradient(self.x))
        (inverse,) = piece.saved[self]
        piece.run(normalising.standardise_gradient(dx, dy, by_channel(piece[self]), inverse))
