"""The operations that every layer is made of. Each says how to go forward, and how blame passes back.

"Blame" is the gradient of the loss: dy is the blame on an operation's result, and dx the blame on its input.
Backpropagation is nothing more than running each `backward` in reverse order.
"""

import functools
import math
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from neurowire.engine.kernels import activations, dropout, moving, pooling, products
from neurowire.engine.kernels.compiler import Floats, Instruction
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.piece import Piece
from neurowire.engine.values import Shape, Value, Weight

Activation = Literal["linear", "sigmoid", "tanh", "relu", "leaky_relu", "gelu", "step", "not", "softmax"]


class WeightedSum(Value):
    """y = bias + the sum, over the terms, of w.T @ x. Each term is an input and its block of weights."""

    def __init__(self, terms: Sequence[tuple[Value, Weight]], bias: Weight, places: Shape = ()) -> None:
        super().__init__((*places, bias.size), [x for x, _ in terms], [*(w for _, w in terms), bias])
        self.terms, self.bias = terms, bias

    @property
    def work(self) -> int:
        return sum(w.size for w in self.weights) * math.prod(self.shape[:-1])

    def seen(self, x: Floats, w: Weight) -> Grid:
        """The input as the neurons see it, one row for each weight: all of it, channels last."""
        return Grid.of(x, np.moveaxis(x, 0, -2), row_axes=x.ndim - 1)

    def answers(self, y: Floats) -> Grid:
        return Grid.of(y)

    def forward(self, piece: Piece) -> None:
        y, bias = self.answers(piece[self]), piece.feed.weights[self.bias]
        for number, (x, w) in enumerate(self.terms):
            piece.run(products.multiply(y, piece.weight(w).transposed(), self.seen(piece[x], w), bias, number > 0))

    def backward(self, piece: Piece) -> None:
        dy = piece.blame(self)
        piece.run(products.sum_rows(piece.share(self.bias)[0], dy.reshape(len(dy), -1)))
        self.blame_weights(piece, dy)
        for x, w in self.terms:
            if x.learns:  # dx = w @ dy
                dx, weights = piece.pass_blame(x), piece.weight(w).matrix()
                seen = self.seen(dx, w)
                overlapping = math.prod(seen.shape) != dx.size
                if overlapping:
                    piece.run(moving.clear(dx.ravel()))
                piece.run(products.multiply(seen, weights, self.answers(dy), piece.zeros(seen.shape[:1]), overlapping))

    def blame_weights(self, piece: Piece, dy: Floats) -> None:
        """dw = x @ dy.T. It is as large as the weights, so it is left for the update to make a few rows at a time."""
        dy_transposed = piece.zeros(dy.shape[::-1])
        piece.run(moving.transpose(dy_transposed, dy))
        blame = Grid.of(dy_transposed)
        for x, w in self.terms:
            inputs = self.seen(piece[x], w).matrix()
            piece.shares[w].append(functools.partial(_rows_of_product, inputs, blame, piece.zeros(inputs.shape[:1])))


def _rows_of_product(a: Grid, b: Grid, zeros: Floats, out: Grid, rows: slice, add: bool) -> Instruction:
    return products.multiply(out, a.only(rows), b, zeros[rows], add)


class Convolution(WeightedSum):
    """The same weighted sum at every place where a window fits. Weights are (*window, channels, neurons).

    With no window, it acts on each step of a sequence alone.
    """

    def __init__(self, terms: Sequence[tuple[Value, Weight]], bias: Weight) -> None:
        x, w = terms[0]
        places = tuple(size - window + 1 for size, window in zip(x.shape[:-1], w.shape[:-2] or (1,), strict=True))
        super().__init__(terms, bias, places)

    def seen(self, x: Floats, w: Weight) -> Grid:
        """One row for each place in the window and channel, and one column for each place of the window."""
        window, run = w.shape[:-2] or (1,), self.shape[-2] * x.shape[-1]
        lines = x.reshape(*x.shape[:-2], -1)  # width and batch, as one contiguous run
        slid = sliding_window_view(lines, (*self.shape[:-2], run), tuple(range(1, lines.ndim)))
        slid = slid[(*[slice(None)] * len(window), slice(None, None, x.shape[-1]))]
        return Grid.of(x, np.moveaxis(slid, 0, len(window)), row_axes=len(window) + 1)

    def answers(self, y: Floats) -> Grid:
        return Grid.of(y.reshape(*y.shape[:-2], -1))

    def blame_weights(self, piece: Piece, dy: Floats) -> None:
        """dw = x @ dy.T, summed over every place."""
        for x, w in self.terms:
            dw = piece.share(w)
            piece.run(moving.clear(dw.ravel()))
            piece.run(products.add_dots_of(Grid.of(dw), self.seen(piece[x], w), self.answers(dy)))


class Activate(Value):
    """y = activation(x)."""

    RULES = {  # noqa: RUF012
        "relu": (activations.relu, activations.relu_gradient),
        "sigmoid": (activations.sigmoid, activations.sigmoid_gradient),
        "tanh": (activations.tanh, activations.tanh_gradient),
        "leaky_relu": (activations.leaky_relu, activations.leaky_relu_gradient),
        "gelu": (activations.gelu, activations.gelu_gradient),
        "step": (activations.binary_step, activations.binary_step_gradient),
        "not": (activations.invert, activations.invert_gradient),
        "softmax": (activations.softmax, activations.softmax_gradient),
    }

    def __init__(self, x: Value, activation: Activation) -> None:
        super().__init__(x.shape, [x])
        self.x, self.activation = x, activation
        self._layout = (x.shape[-1], -1) if activation == "softmax" else (-1,)

    def forward(self, piece: Piece) -> None:
        function, _ = self.RULES[self.activation]
        piece.run(function(piece[self].reshape(self._layout), piece[self.x].reshape(self._layout)))

    def backward(self, piece: Piece) -> None:
        _, gradient = self.RULES[self.activation]
        # Most slopes can be read off y. GELU dips and rises again, so its slope needs x.
        arrays = piece.pass_blame(self.x), piece.blame(self), piece[self.x if self.activation == "gelu" else self]
        piece.run(gradient(*(array.reshape(self._layout) for array in arrays)))


class MaxPool(Value):
    """y = the largest x in each square. Only that x is to blame."""

    def __init__(self, x: Value, side: int) -> None:
        height, width, channels = x.shape
        super().__init__((height // side, width // side, channels), [x])
        self.x, self.side = x, side

    def forward(self, piece: Piece) -> None:
        winner = piece.notes[self] = piece.like(self)
        piece.run(pooling.max_pool(piece[self], winner, piece[self.x], self.side))

    def backward(self, piece: Piece) -> None:
        piece.run(pooling.max_pool_gradient(piece.pass_blame(self.x), piece.blame(self), piece.notes[self], self.side))


class Drop(Value):
    """While learning, y = x with a random share set to 0 and the rest scaled up. What was dropped gets no blame."""

    def __init__(self, x: Value, rate: float, salt: int) -> None:
        super().__init__(x.shape, [x])
        self.x, self.rate, self.salt = x, rate, salt

    def forward(self, piece: Piece) -> None:
        if piece.feed.learning:
            self._drop(piece, piece[self], piece[self.x])
        else:
            piece[self] = piece[self.x]

    def backward(self, piece: Piece) -> None:
        self._drop(piece, piece.pass_blame(self.x), piece.blame(self))

    def _drop(self, piece: Piece, out: Floats, x: Floats) -> None:
        first = piece.first * self.size
        piece.run(dropout.drop(out.ravel(), x.ravel(), self.rate, piece.feed.clock, self.salt, first))


class Gate(Value):
    """y = x, with some channels silenced. Those get no blame."""

    def __init__(self, x: Value, open_channels: Sequence[bool]) -> None:
        super().__init__(x.shape, [x])
        self.x, self.open_channels = x, open_channels

    def forward(self, piece: Piece) -> None:
        gates = piece.notes[self] = piece.like(self)
        gates[np.array(self.open_channels)] = 1
        piece.run(products.times(piece[self].ravel(), piece[self.x].ravel(), gates.ravel()))

    def backward(self, piece: Piece) -> None:
        piece.run(
            products.times(piece.pass_blame(self.x).ravel(), piece.blame(self).ravel(), piece.notes[self].ravel())
        )


def activate(x: Value, activation: Activation) -> Value:
    return x if activation == "linear" else Activate(x, activation)


def max_pool(x: Value, side: int) -> Value:
    if isinstance(x, Activate) and x.activation in ("relu", "leaky_relu", "sigmoid", "tanh"):
        # These never fall as x rises, so pooling first gives the same answer, with far fewer numbers to activate.
        return Activate(MaxPool(x.x, side), x.activation)
    return MaxPool(x, side)
