"""The operations that every layer is made of. Each says how to go forward, and how blame passes back.

"Blame" is the gradient of the loss: dy is the blame on an operation's result, and dx the blame on its input.
Backpropagation is nothing more than running each `backward` in reverse order.
"""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from neurowire.engine.kernels import activations, dropout, moving, pooling, products
from neurowire.engine.kernels.compiler import Floats
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.piece import Piece
from neurowire.engine.values import Shape, Value, Weight

Activation = Literal["linear", "sigmoid", "tanh", "relu", "softmax"]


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
            nothing = piece.zeros(inputs.shape[:1])
            piece.shares[w] = lambda out, rows, add, inputs=inputs, nothing=nothing: products.multiply(  # type: ignore[misc]
                out, inputs.only(rows), blame, nothing[rows], add
            )


class Convolution(WeightedSum):
    """The same weighted sum at every place where a window fits. Weights are (*window, channels, neurons)."""

    def __init__(self, terms: Sequence[tuple[Value, Weight]], bias: Weight) -> None:
        x, w = terms[0]
        places = tuple(size - window + 1 for size, window in zip(x.shape[:-1], w.shape[:-2], strict=True))
        super().__init__(terms, bias, places)

    def seen(self, x: Floats, w: Weight) -> Grid:
        """One row for each place in the window and channel, and one column for each place of the window."""
        window, run = w.shape[:-2], self.shape[-2] * x.shape[-1]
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
        arrays = piece.pass_blame(self.x), piece.blame(self), piece[self]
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


class Place(Value):
    """y = zeros, with each input copied to its own corner: padding, or several values side by side."""

    def __init__(self, shape: Shape, parts: Sequence[tuple[Value, Shape]]) -> None:
        super().__init__(shape, [x for x, _ in parts])
        self.parts = parts

    def forward(self, piece: Piece) -> None:
        for x, corner in self.parts:
            piece.run(moving.copy(_region(piece[self], corner, x.shape), _region(piece[x], None, x.shape), False))

    def backward(self, piece: Piece) -> None:
        for x, corner in self.parts:
            if x.learns:
                dy = _region(piece.blame(self), corner, x.shape)
                piece.run(moving.copy(_region(piece.pass_blame(x), None, x.shape), dy, False))


class LastStep(Value):
    """y = x[-1], of a sequence."""

    def __init__(self, x: Value) -> None:
        super().__init__(x.shape[1:], [x])
        self.x = x

    def forward(self, piece: Piece) -> None:
        x = piece[self.x]
        piece.run(moving.copy(Grid.of(piece[self]), Grid.of(x, x[:, -1]), False))

    def backward(self, piece: Piece) -> None:
        dx = piece.pass_blame(self.x)
        piece.run(moving.copy(Grid.of(dx, dx[:, -1]), Grid.of(piece.blame(self)), False))


def _region(array: Floats, corner: Shape | None, shape: Shape) -> Grid:
    spans = [slice(start, start + size) for start, size in zip(corner or (0,) * len(shape), shape, strict=True)]
    view = array[(spans[-1], *spans[:-1])]
    return Grid.of(array, view.reshape(*view.shape[:-2], -1, copy=False) if view.ndim > 2 else view)


def activate(x: Value, activation: Activation) -> Value:
    return x if activation == "linear" else Activate(x, activation)


def max_pool(x: Value, side: int) -> Value:
    if isinstance(x, Activate) and x.activation in ("relu", "sigmoid", "tanh"):
        # These never fall as x rises, so pooling first gives the same answer, with far fewer numbers to activate.
        return Activate(MaxPool(x.x, side), x.activation)
    return MaxPool(x, side)


def pad(x: Value, margin: int) -> Value:
    """`margin` more rows and columns of zeros, shared between the two sides; an odd one goes last."""
    *sides, channels = x.shape
    corner = (*[margin // 2] * len(sides), 0)
    return Place((*(side + margin for side in sides), channels), [(x, corner)]) if margin else x


def side_by_side(values: Sequence[Value]) -> Value:
    """Joined along the channels."""
    places, parts, channels = values[0].shape[:-1], [], 0
    for x in values:
        parts.append((x, (*[0] * len(places), channels)))
        channels += x.shape[-1]
    return Place((*places, channels), parts) if len(values) > 1 else values[0]
