"""Operations that treat each number on its own: adding, dropping out and silencing."""

import math
from collections.abc import Sequence

import numpy as np

from neurowire.engine.kernels import activations, chance, moving, normalising, products
from neurowire.engine.kernels.compiler import Floats
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.ops.arranging import by_channel
from neurowire.engine.piece import Piece
from neurowire.engine.values import Value
from neurowire.engine.weights import Weight


class Sum(Value):
    """Adds two values of one shape. Both get the whole of the gradient.

    forward:   y = a + b
    backward:  da = dy
               db = dy

    If it is `rectified`, it also does the work of a ReLU that follows it.
    """

    def __init__(self, a: Value, b: Value, rectified: bool = False) -> None:
        super().__init__(a.shape, [a, b])
        self.rectified = rectified

    def forward(self, piece: Piece) -> None:
        a, b = self.inputs
        floor = 0.0 if self.rectified else -math.inf
        piece.run(moving.add(piece[self].ravel(), piece[a].ravel(), piece[b].ravel(), floor))

    def backward(self, piece: Piece) -> None:
        dy = piece.gradient(self)
        inputs = [x for x in self.inputs if x.learns]
        if self.rectified:
            dy = self._through_the_relu(piece, dy, inputs.pop(0))
        for x in inputs:
            piece.add_gradient(x, dy)

    def _through_the_relu(self, piece: Piece, dy: Floats, x: Value) -> Floats:
        """Gives the gradient of `x`, which the other input can share."""
        dx = piece.new_gradient(x)
        piece.run(activations.relu_gradient(dx.ravel(), dy.ravel(), piece[self].ravel()))
        return dx


class AddBias(Value):
    """Adds a number to each channel, after an operation that has no biases of its own.

    forward:   y = x + b
    backward:  dx = dy
               db = dy.sum(axis=1)
    """

    def __init__(self, x: Value, bias: Weight) -> None:
        super().__init__(x.shape, [x], [bias])
        self.x = x
        self.bias = bias

    def forward(self, piece: Piece) -> None:
        form = piece.zeros((4, self.bias.size))  # as `rescale` takes it: the last two rows are a scale and a shift
        form[2] = 1
        piece.run(moving.copy(Grid.of(form[3:]), piece.weight(self.bias), False))
        piece.run(normalising.rescale(by_channel(piece[self]), by_channel(piece[self.x]), form, -math.inf))

    def backward(self, piece: Piece) -> None:
        dy = piece.gradient(self)
        if self.bias.learns:
            piece.run(products.sum_rows(piece.new_weight_gradient(self.bias)[0], by_channel(dy)))
        if self.x.learns:
            piece.add_gradient(self.x, dy)


class InvertedDropout(Value):
    """In training, sets a random share of the numbers to 0, and scales up the rest. In prediction, y = x.

    forward:   y = x * kept / (1 - rate)
    backward:  dx = dy * kept / (1 - rate)

    `kept` is 1 or 0 for each number. It is never stored, because the same seed draws it again on the way back.
    """

    is_random = True

    def __init__(self, x: Value, rate: float, salt: int) -> None:
        super().__init__(x.shape, [x])
        self.x = x
        self.rate = rate
        self.salt = salt

    def forward(self, piece: Piece) -> None:
        if piece.context.training:
            self._drop(piece, piece[self], piece[self.x])
        else:
            piece[self] = piece[self.x]

    def backward(self, piece: Piece) -> None:
        dy = piece.gradient(self)
        if piece.context.training:
            self._drop(piece, piece.new_gradient(self.x), dy)
        else:
            piece.add_gradient(self.x, dy)

    def _drop(self, piece: Piece, out: Floats, x: Floats) -> None:
        first = piece.first * self.size
        piece.run(chance.drop(out.ravel(), x.ravel(), self.rate, piece.context.clock, self.salt, first))


class ChannelMask(Value):
    """Silences some channels. The mask is 1 for each open channel, and 0 for the others.

    forward:   y = x * mask
    backward:  dx = dy * mask
    """

    def __init__(self, x: Value, open_channels: Sequence[bool]) -> None:
        super().__init__(x.shape, [x])
        self.x = x
        self.open_channels = open_channels

    def forward(self, piece: Piece) -> None:
        mask = piece.zeros(piece.shape(self))
        piece.saved[self] = (mask,)
        mask[np.array(self.open_channels)] = 1
        piece.run(products.times(piece[self].ravel(), piece[self.x].ravel(), mask.ravel()))

    def backward(self, piece: Piece) -> None:
        dy = piece.gradient(self)
        (mask,) = piece.saved[self]
        piece.run(products.times(piece.new_gradient(self.x).ravel(), dy.ravel(), mask.ravel()))
