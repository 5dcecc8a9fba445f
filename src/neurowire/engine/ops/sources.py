"""Where a computation starts: rows of the data."""

import numpy as np

from neurowire.arrays import Array
from neurowire.engine.kernels import chance, moving
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.ops.arranging import in_a_row
from neurowire.engine.piece import Piece
from neurowire.engine.values import Value
from neurowire.engine.weights import Shape


class Source(Value):
    """The batch's rows of the named array. Bytes are read as 0 to 1."""

    def __init__(self, name: str, shape: Shape) -> None:
        super().__init__(shape)
        self.name = name

    def forward(self, piece: Piece) -> None:
        data = piece.context.data[self.name]
        y = piece[self]
        same_order = self.shape[-1] in (1, self.size)  # whether channels first and channels last are alike
        needs_no_turning = same_order and piece.batch == 1
        rows = y.reshape(1, -1) if needs_no_turning else piece.zeros((piece.batch, self.size))
        gather = moving.gather_bytes if data.dtype == np.uint8 else moving.gather
        piece.run(gather(rows, data.reshape(len(data), -1, copy=False), piece.context.rows, piece.first))
        if needs_no_turning:
            return
        if same_order:
            piece.run(moving.transpose(y.reshape(self.size, -1), rows))
        else:  # the channels move to the front
            columns = piece.zeros((self.size, piece.batch))
            piece.run(moving.transpose(columns, rows))
            piece.run(moving.copy(in_a_row(y), Grid.of(columns), False))


class Watched(Source):
    """A source that gets a gradient, as if it could learn, so that backpropagation goes all the way back to it.

    forward:   y = data[rows]
    backward:  dy is added up, to be read afterwards
    """

    def __init__(self, name: str, shape: Shape) -> None:
        super().__init__(name, shape)
        self.learns = True

    def backward(self, piece: Piece) -> None:
        piece.gradient(self)


class Fixed(Value):
    """The same row of numbers for every example."""

    def __init__(self, numbers: Array) -> None:
        super().__init__(numbers.shape)
        self.numbers = numbers

    def forward(self, piece: Piece) -> None:
        piece[self][...] = self.numbers[:, None]  # once, since nothing on the tape writes there


class ClassLabels(Value):
    """The batch's labels, as 1 for the right neuron and 0 for the others. A single neuron stands for class 1."""

    def __init__(self, name: str, neurons: int) -> None:
        super().__init__((neurons,))
        self.name = name

    def forward(self, piece: Piece) -> None:
        labels = piece.context.data[self.name]
        piece.run(moving.gather_classes(piece[self], labels, piece.context.rows, piece.first, int(self.size == 1)))


class Jitter(Value):
    """Each picture moved, turned and flipped a little at random, so that the network never sees the same one twice."""

    is_random = True

    def __init__(self, x: Value, shift: float, degrees: float, flips: int) -> None:
        super().__init__(x.shape, [x])
        self.amounts = shift, float(np.radians(degrees)), flips

    def forward(self, piece: Piece) -> None:
        piece.run(chance.jitter(piece[self], piece[self.inputs[0]], piece.context.clock, piece.first, *self.amounts))
