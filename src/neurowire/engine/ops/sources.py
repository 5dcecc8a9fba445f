"""Where a computation starts: rows of the data."""

from collections.abc import Sequence

import numpy as np

from neurowire.arrays import Array
from neurowire.engine.kernels import chance, moving, normalising
from neurowire.engine.kernels.compiler import Floats, Instruction, Integers
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.ops.arranging import by_channel, in_a_row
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
        piece.run(self.gather(rows, data.reshape(len(data), -1, copy=False), piece.context.rows, piece.first))
        if needs_no_turning:
            return
        if same_order:
            piece.run(moving.transpose(y.reshape(self.size, -1), rows))
        elif piece.batch == 1:
            piece.run(moving.transpose(by_channel(y), rows.reshape(-1, len(y))))
        else:  # the channels move to the front
            columns = piece.zeros((self.size, piece.batch))
            piece.run(moving.transpose(columns, rows))
            piece.run(moving.copy(in_a_row(y), Grid.of(columns), False))

    def gather(self, out: Floats, data: Floats, rows: Integers, first: int) -> Instruction:
        return (moving.gather_bytes if data.dtype == np.uint8 else moving.gather)(out, data, rows, first)


class ScaledSource(Source):
    """Rows as the user has them, in float32 or float64. It sets `wild[0]` if a number is then huge, or is NaN.

    forward:   y = (data[rows] - centre) / scale, with a centre and a scale for each channel
    """

    def __init__(self, name: str, shape: Shape, centre: Sequence[float], scale: Sequence[float]) -> None:
        super().__init__(name, shape)
        self._centre = np.resize(centre, self.size).astype(np.float64)
        self._inverse = 1 / np.resize(scale, self.size)
        self.wild = np.zeros(1, np.int64)

    def gather(self, out: Floats, data: Floats, rows: Integers, first: int) -> Instruction:
        gather = normalising.gather_scaled_doubles if data.dtype == np.float64 else normalising.gather_scaled
        return gather(out, data, rows, first, self._centre, self._inverse, self.wild)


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
