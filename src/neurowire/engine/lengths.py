"""Sequences of unequal length. Each is padded at its end, and its length goes along beside it."""

from typing import Literal

from neurowire.engine.arranging import Reshaped, step_of
from neurowire.engine.kernels import moving
from neurowire.engine.piece import Piece
from neurowire.engine.sliding import SlidingWindow, WindowSum
from neurowire.engine.values import Value

Keeping = Literal["real", "last", "mean", "largest"]


class NewLength(Value):
    """A length after a layer that loses some steps, strides over them, or repeats them."""

    def __init__(self, length: Value, lost: int = 0, stride: int = 1, repeats: int = 1) -> None:
        super().__init__((1,), [length])
        self.change = lost, stride, repeats

    def forward(self, piece: Piece) -> None:
        piece.run(moving.new_lengths(piece[self][0], piece[self.inputs[0]][0], *self.change))


class KeepSteps(Value):
    """y = x with its padding blanked out, ready for a sum to give its last step or its mean, or for a maximum."""

    def __init__(self, x: Value, length: Value, keeping: Keeping) -> None:
        super().__init__(x.shape, [x, length])
        self.x = x
        self.length = length
        self.keeping = keeping
        self._how = keeping == "last", keeping == "mean"

    def forward(self, piece: Piece) -> None:
        fill = -3e38 if self.keeping == "largest" else 0.0
        piece.run(moving.keep_steps(piece[self], piece[self.x], piece[self.length][0], *self._how, fill))

    def backward(self, piece: Piece) -> None:
        dy = piece.blame(self)
        piece.run(moving.keep_steps(piece.pass_blame(self.x), dy, piece[self.length][0], *self._how, 0.0))


def real_steps(x: Value, length: Value | None, keeping: Keeping = "real") -> Value:
    return KeepSteps(x, length, keeping) if length and len(x.shape) == 2 else x


def summed(x: Value, factor: float) -> Value:
    """Over every place."""
    return Reshaped(WindowSum(x, SlidingWindow.over(x, x.shape[:-1]), factor), x.shape[-1:])


def last_step(x: Value, length: Value | None) -> Value:
    return summed(KeepSteps(x, length, "last"), 1.0) if length and len(x.shape) == 2 else step_of(x, -1)
