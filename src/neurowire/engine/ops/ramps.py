"""Turning each number of a row into several, each of which follows it over one stretch."""

import numpy as np

from neurowire.engine.kernels import ramps
from neurowire.engine.kernels.compiler import Floats, Integers
from neurowire.engine.piece import Piece
from neurowire.engine.values import Value


class Ramps(Value):
    """Each ramp follows one of the inputs, its source, along a line that is held between a floor and a ceiling.

    forward:   y = clip(x[sources] * slope + offset, low, high)
    backward:  dx[sources] += dy * slope, where low < y < high

    `lines` has a row for each ramp: its slope, offset, low and high.
    """

    def __init__(self, x: Value, sources: Integers, lines: Floats) -> None:
        if sources.min() < 0 or sources.max() >= x.size or lines.shape != (len(sources), 4):
            raise ValueError("the ramps do not fit their input")
        super().__init__((len(sources),), [x])
        self.x = x
        self.sources = np.array(sources, np.int64)
        self.lines = np.array(lines, np.float32)

    def forward(self, piece: Piece) -> None:
        piece.run(ramps.ramps(piece[self], piece[self.x], self.sources, self.lines))

    def backward(self, piece: Piece) -> None:
        dy = piece.gradient(self)
        piece.run(ramps.ramps_gradient(piece.new_gradient(self.x), dy, piece[self], self.sources, self.lines))
