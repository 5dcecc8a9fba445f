"""Where a computation starts: rows of the data."""

import numpy as np

from neurowire.engine.arranging import in_a_row
from neurowire.engine.kernels import chance, moving
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.piece import Piece
from neurowire.engine.values import Shape, Value


class Source(Value):
    """The batch's rows of the named array. Bytes are read as 0 to 1."""

    def __init__(self, name: str, shape: Shape) -> None:
        super().__init__(shape)
        self.name = name

    def forward(self, piece: Piece) -> None:
        data = piece.feed.data[self.name]
        y = piece[self]
        rows = (
            y.reshape(1, -1)
            if piece.batch == 1 and self.shape[-1] in (1, self.size)
            else piece.zeros((piece.batch, self.size))
        )
        gather = moving.gather_bytes if data.dtype == np.uint8 else moving.gather
        piece.run(gather(rows, data.reshape(len(data), -1, copy=False), piece.feed.rows, piece.first))
        if np.shares_memory(rows, y):  # one example needs no turning
            return
        if self.shape[-1] in (1, self.size):
            piece.run(moving.transpose(y.reshape(self.size, -1), rows))
        else:  # the channels move to the front
            columns = piece.zeros((self.size, piece.batch))
            piece.run(moving.transpose(columns, rows))
            piece.run(moving.copy(in_a_row(y), Grid.of(columns), False))


class Watched(Source):
    """A source that takes blame, as if it could learn, so that blame reaches every value on the way back to it."""

    def __init__(self, name: str, shape: Shape) -> None:
        super().__init__(name, shape)
        self.learns = True

    def backward(self, piece: Piece) -> None:
        piece.blame(self)


class ClassLabels(Value):
    """The batch's labels, as 1 for the right neuron and 0 for the others. A single neuron stands for class 1."""

    def __init__(self, name: str, neurons: int) -> None:
        super().__init__((neurons,))
        self.name = name

    def forward(self, piece: Piece) -> None:
        labels = piece.feed.data[self.name]
        piece.run(moving.gather_classes(piece[self], labels, piece.feed.rows, piece.first, int(self.size == 1)))


class Jitter(Value):
    """Each picture moved, turned and flipped a little at random, so that the network never sees the same one twice."""

    is_random = True

    def __init__(self, x: Value, shift: float, degrees: float, flips: int) -> None:
        super().__init__(x.shape, [x])
        self.amounts = shift, float(np.radians(degrees)), flips

    def forward(self, piece: Piece) -> None:
        piece.run(chance.jitter(piece[self], piece[self.inputs[0]], piece.feed.clock, piece.first, *self.amounts))
