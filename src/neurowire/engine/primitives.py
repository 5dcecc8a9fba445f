"""The operations that most layers are made of. Each says how to go forward, and how blame passes back.

"Blame" is the gradient of the loss: dy is the blame on an operation's result, and dx the blame on its input.
Backpropagation is nothing more than running each `backward` in reverse order.
"""

import functools
import math
from collections.abc import Sequence
from typing import Literal

import numpy as np

from neurowire.engine.arranging import in_a_row
from neurowire.engine.kernels import activations, chance, moving, products
from neurowire.engine.kernels.compiler import Floats, Instruction
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.piece import Piece
from neurowire.engine.values import Shape, Value, Weight

Activation = Literal["linear", "sigmoid", "tanh", "relu", "leaky_relu", "gelu", "step", "not", "softmax", "log_softmax"]
LEAK = 0.2  # a leaky ReLU's slope below 0


class WeightedSum(Value):
    """y = bias + the sum, over the terms, of w.T @ x. Each term is an input and its block of weights."""

    overlaps = False  # whether `seen` shows an input more or less than once

    def __init__(self, terms: Sequence[tuple[Value, Weight]], bias: Weight, places: Shape = ()) -> None:
        super().__init__((*places, bias.size), [x for x, _ in terms], [*(w for _, w in terms), bias])
        self.terms = terms
        self.bias = bias

    @property
    def work(self) -> int:
        return sum(w.size for w in self.weights) * math.prod(self.shape[:-1])

    def seen(self, x: Floats, w: Weight) -> Grid:
        """The input as the neurons see it, one row for each weight."""
        return in_a_row(x)

    def answers(self, y: Floats) -> Grid:
        return Grid.of(y)

    def forward(self, piece: Piece) -> None:
        y = piece[self]
        bias = piece.feed.weights[self.bias]
        for number, (x, w) in enumerate(self.terms):
            weigh(piece, self.answers(y), w, self.seen(piece[x], w), None if number else bias)

    def backward(self, piece: Piece) -> None:
        dy = piece.blame(self)
        if self.bias.learns:
            piece.run(products.sum_rows(piece.share(self.bias)[0], dy.reshape(len(dy), -1)))
            self.blame_weights(piece, dy)
        for x, w in self.terms:
            if x.learns:  # dx = w @ dy
                dx = piece.pass_blame(x)
                if self.overlaps:
                    piece.run(moving.clear(dx.ravel()))
                seen = self.seen(dx, w)
                weights = piece.weight(w).matrix()
                piece.run(
                    products.multiply(seen, weights, self.answers(dy), piece.zeros(seen.shape[:1]), self.overlaps)
                )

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


def weigh(piece: Piece, y: Grid, w: Weight, x: Grid, bias: Floats | None) -> None:
    """y = w.T @ x + bias or, with no bias, y += w.T @ x."""
    if y.shape[1:] != (1, 1) or y.rows[-1] - y.rows[0] >= len(y.rows):
        start = piece.zeros(y.shape[:1]) if bias is None else bias
        piece.run(products.multiply(y, piece.weight(w).transposed(), x, start, bias is None))
        return
    # A single example would fill one lane of each vector, so the vectors go along the neurons instead.
    row = Grid(y.memory, y.rows[:1], y.columns, len(y.rows))
    if bias is not None:
        piece.run(moving.copy(row, Grid.of(bias[None]), False))
    piece.run(products.multiply(row, x.transposed(), piece.weight(w), piece.zeros((1,)), True))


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
        "log_softmax": (activations.log_softmax, activations.log_softmax_gradient),
    }

    def __init__(self, x: Value, activation: Activation, leak: float = LEAK) -> None:
        super().__init__(x.shape, [x])
        self.x = x
        self.activation = activation
        self._layout = (x.shape[-1], -1) if activation.endswith("softmax") else (-1,)
        self.constants = [leak] if activation == "leaky_relu" else []

    def forward(self, piece: Piece) -> None:
        function, _ = self.RULES[self.activation]
        piece.run(function(piece[self].reshape(self._layout), piece[self.x].reshape(self._layout), *self.constants))

    def backward(self, piece: Piece) -> None:
        _, gradient = self.RULES[self.activation]
        # Most slopes can be read off y. GELU dips and rises again, so its slope needs x.
        dy = piece.blame(self)
        known = piece[self.x if self.activation == "gelu" else self]
        piece.run(
            gradient(*(array.reshape(self._layout) for array in (piece.pass_blame(self.x), dy, known)), *self.constants)
        )


class Sum(Value):
    """y = a + b, perhaps with a ReLU. Both get all of the blame."""

    def __init__(self, a: Value, b: Value, rectified: bool = False) -> None:
        super().__init__(a.shape, [a, b])
        self.rectified = rectified

    def forward(self, piece: Piece) -> None:
        a, b = (piece[x].ravel() for x in self.inputs)
        piece.run(moving.add(piece[self].ravel(), a, b, 0.0 if self.rectified else -math.inf))

    def backward(self, piece: Piece) -> None:
        dx = dy = piece.blame(self)
        first, *others = [x for x in self.inputs if x.learns]
        if self.rectified:
            dx = piece.pass_blame(first)
            piece.run(activations.relu_gradient(dx.ravel(), dy.ravel(), piece[self].ravel()))
        for x in others if self.rectified else [first, *others]:
            piece.pass_on(x, dx)


class Drop(Value):
    """In training, y = x with a random share set to 0 and the rest scaled up. What was dropped gets no blame."""

    is_random = True

    def __init__(self, x: Value, rate: float, salt: int) -> None:
        super().__init__(x.shape, [x])
        self.x = x
        self.rate = rate
        self.salt = salt

    def forward(self, piece: Piece) -> None:
        if piece.feed.training:
            self._drop(piece, piece[self], piece[self.x])
        else:
            piece[self] = piece[self.x]

    def backward(self, piece: Piece) -> None:
        dy = piece.blame(self)
        self._drop(piece, piece.pass_blame(self.x), dy) if piece.feed.training else piece.pass_on(self.x, dy)

    def _drop(self, piece: Piece, out: Floats, x: Floats) -> None:
        first = piece.first * self.size
        piece.run(chance.drop(out.ravel(), x.ravel(), self.rate, piece.feed.clock, self.salt, first))


class Gate(Value):
    """y = x, with some channels silenced. Those get no blame."""

    def __init__(self, x: Value, open_channels: Sequence[bool]) -> None:
        super().__init__(x.shape, [x])
        self.x = x
        self.open_channels = open_channels

    def forward(self, piece: Piece) -> None:
        (gates,) = piece.notes[self] = (piece.zeros(piece.shape(self)),)
        gates[np.array(self.open_channels)] = 1
        piece.run(products.times(piece[self].ravel(), piece[self.x].ravel(), gates.ravel()))

    def backward(self, piece: Piece) -> None:
        dy = piece.blame(self)
        (gates,) = piece.notes[self]
        piece.run(products.times(piece.pass_blame(self.x).ravel(), dy.ravel(), gates.ravel()))


def activate(x: Value, activation: Activation) -> Value:
    return x if activation == "linear" else Activate(x, activation)
