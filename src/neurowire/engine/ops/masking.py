"""Sequences of unequal length. Each is padded at its end, and its length goes along beside it."""

import math
from typing import Literal

import numpy as np

from neurowire.engine.kernels import moving
from neurowire.engine.kernels.compiler import Floats
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.ops.arranging import Reshaped, step_of
from neurowire.engine.ops.convolution import DepthwiseConvolution
from neurowire.engine.ops.windows import SlidingWindow
from neurowire.engine.piece import Piece
from neurowire.engine.values import Value

Keeping = Literal["real", "last", "mean", "largest"]
LOWEST = -3e38  # about the lowest float32, which no maximum picks


class NewLength(Value):
    """A length after a layer that loses some steps, strides over them, or repeats them.

    forward:   y = max(1, ceil((length - lost) / stride)) * repeats
    """

    def __init__(self, length: Value, lost: int = 0, stride: int = 1, repeats: int = 1) -> None:
        super().__init__((1,), [length])
        self.change = lost, stride, repeats

    def forward(self, piece: Piece) -> None:
        piece.run(moving.new_lengths(piece[self][0], piece[self.inputs[0]][0], *self.change))


class SequenceMask(Value):
    """Blanks out a sequence's padding, ready for a sum or a maximum over its steps.

    forward:   y = x * mask
    backward:  dx = dy * mask

    The mask is 0 at the padding. At the real steps, it depends on what is being kept. For "real" it is 1, for "mean"
    it is 1 / length, and for "last" it is 1 at the last step alone. "largest" is like "real", but the padding becomes
    `LOWEST`.
    """

    def __init__(self, x: Value, length: Value, keeping: Keeping) -> None:
        super().__init__(x.shape, [x, length])
        self.x = x
        self.length = length
        self.keeping = keeping

    def forward(self, piece: Piece) -> None:
        fill = LOWEST if self.keeping == "largest" else 0.0
        self._mask(piece, piece[self], piece[self.x], fill)

    def backward(self, piece: Piece) -> None:
        dy = piece.gradient(self)
        self._mask(piece, piece.new_gradient(self.x), dy, 0.0)

    def _mask(self, piece: Piece, out: Floats, x: Floats, fill: float) -> None:
        only_last = self.keeping == "last"
        average = self.keeping == "mean"
        piece.run(moving.keep_steps(out, x, piece[self.length][0], only_last, average, fill))


class Reversed(Value):
    """A sequence from its last real step to its first. Any padding stays at the end.

    forward:   y[t] = x[length - 1 - t]
    backward:  dx[t] = dy[length - 1 - t]
    """

    reach = math.inf

    def __init__(self, x: Value, length: Value | None) -> None:
        super().__init__(x.shape, filter(None, [x, length]))
        self.x = x
        self.length = length

    def forward(self, piece: Piece) -> None:
        self._reverse(piece, piece[self], piece[self.x])

    def backward(self, piece: Piece) -> None:
        dy = piece.gradient(self)
        self._reverse(piece, piece.new_gradient(self.x), dy)

    def _reverse(self, piece: Piece, out: Floats, x: Floats) -> None:
        if self.length:
            piece.run(moving.reverse_steps(out, x, piece[self.length][0]))
        else:
            piece.run(moving.copy(Grid.of(out), Grid.of(x, x[:, ::-1]), False))


def lengths_in(piece: Piece, length: Value | None, steps: int) -> Floats:
    """Each example's, also where they all have the same steps."""
    if length:
        return piece[length].ravel()
    return np.full(piece.batch, steps, piece.context.weights.vector.dtype)


def real_steps(x: Value, length: Value | None, keeping: Keeping = "real") -> Value:
    return SequenceMask(x, length, keeping) if length and len(x.shape) == 2 else x


def summed(x: Value, factor: float) -> Value:
    """Over every place."""
    return Reshaped(DepthwiseConvolution(x, SlidingWindow.over(x, x.shape[:-1]), factor), x.shape[-1:])


def last_step(x: Value, length: Value | None) -> Value:
    return summed(SequenceMask(x, length, "last"), 1.0) if length and len(x.shape) == 2 else step_of(x, -1)


def sequence_ending_in(value: Value) -> Value | None:
    """The sequence of unequal lengths whose `last_step` this is, if it is one."""
    if not (isinstance(value, Reshaped) and isinstance(value.x, DepthwiseConvolution)):
        return None
    mask = value.x.x
    return mask.x if isinstance(mask, SequenceMask) and mask.keeping == "last" else None
