"""The weighted sum that every neuron makes of its inputs."""

import math
from collections.abc import Sequence

import numpy as np

from neurowire.engine.kernels import moving, products
from neurowire.engine.kernels.compiler import Floats, Instruction
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.kernels.lanes import LANES
from neurowire.engine.ops.arranging import by_channel, in_a_row
from neurowire.engine.piece import Piece
from neurowire.engine.values import Value
from neurowire.engine.weights import Shape, Weight

# For each number of a result, the terms of a product that take as long.
_TRANSPOSING = 3 * LANES
_TOTALLING = 5 * LANES  # the lanes of a dot product


class WeightedSum(Value):
    """Each neuron multiplies every input by a weight, adds them up, and adds its bias.

    forward:   y = w.T @ x + b
    backward:  dx = w @ dy
               dw = x @ dy.T
               db = dy.sum(axis=1)

    x is (inputs, batch), w is (inputs, neurons) and y is (neurons, batch). A layer with several incoming wires has one
    term (x, w) for each, and adds their products together.
    """

    overlaps = False  # whether `as_matrix` shows an input more or less than once

    def __init__(self, terms: Sequence[tuple[Value, Weight]], bias: Weight, places: Shape = ()) -> None:
        inputs = [x for x, _ in terms]
        weights = [w for _, w in terms]
        super().__init__((*places, bias.size), inputs, [*weights, bias])
        self.terms = terms
        self.bias = bias

    def forward(self, piece: Piece) -> None:
        b = piece.context.weights[self.bias]
        if self._is_quicker_by_example(piece):
            self._forward_by_example(piece, b)
            return
        y = self.result_matrix(piece[self])
        for number, (x, w) in enumerate(self.terms):
            weigh(piece, y, w, self.as_matrix(piece[x]), b if number == 0 else None)  # y = w.T @ x + b

    def backward(self, piece: Piece) -> None:
        dy = piece.gradient(self)
        if self.bias.learns:  # the weights are frozen with it
            self.bias_gradient(piece, dy)
            self.weight_gradients(piece, dy)
        for x, w in self.terms:
            if x.learns:
                self.input_gradient(piece, x, w, dy)

    def bias_gradient(self, piece: Piece, dy: Floats) -> None:
        """db = dy.sum(axis=1). A bias is added to every example, so it collects the gradient of them all."""
        db = piece.new_weight_gradient(self.bias)[0]
        piece.run(products.sum_rows(db, dy.reshape(len(dy), -1)))

    def weight_gradients(self, piece: Piece, dy: Floats) -> None:
        """dw = x @ dy.T. A weight matters as much as the input that it multiplied."""
        dy_transposed = self._dy_transposed(piece, dy)
        for x, w in self.terms:
            inputs = self.as_matrix(piece[x])
            if w.size < (x.size + self.size) * piece.batch:  # so it is less to hand over than x and dy are
                multiply(piece, Grid.of(piece.new_weight_gradient(w)), inputs.matrix(), Grid.of(dy_transposed))
            else:
                piece.weight_gradients[w].append(MatrixProduct(piece, inputs, Grid.of(dy_transposed)))

    def input_gradient(self, piece: Piece, x: Value, w: Weight, dy: Floats) -> None:
        """dx = w @ dy. An input matters as much as the weights that it went through."""
        array = piece.new_gradient(x)
        dx = self.as_matrix(array)
        if self._are_dots_quicker(piece):
            piece.run(moving.clear(array.ravel()))
            piece.run(products.add_dots_of(dx, piece.weight(w), Grid.of(self._dy_transposed(piece, dy))))
            return
        if self.overlaps:
            piece.run(moving.clear(array.ravel()))
        multiply(piece, dx, piece.weight(w).matrix(), self.result_matrix(dy), add=self.overlaps)

    def as_matrix(self, x: Floats) -> Grid:
        """The input as the neurons see it, with one row for each weight."""
        return in_a_row(x)

    def result_matrix(self, y: Floats) -> Grid:
        """The result, with one row for each neuron."""
        return Grid.of(y)

    @property
    def work(self) -> int:
        return sum(w.size for w in self.weights) * math.prod(self.shape[:-1])

    # The processor's vectors usually go along the batch. The rest of this class turns them along the neurons, where
    # the batch would leave too many of their lanes empty.

    def _is_quicker_by_example(self, piece: Piece) -> bool:
        if piece[self].size == self.bias.size:  # one example, which needs no transposing
            return True
        run = self.result_matrix(piece[self]).run
        inputs = sum(w.size for _, w in self.terms) // self.bias.size
        return inputs * products.waste(self.bias.size) + _TRANSPOSING < inputs * products.waste(run)

    def _forward_by_example(self, piece: Piece, b: Floats) -> None:
        """y.T = x.T @ w + b, which gives the same digits."""
        y = by_channel(piece[self])
        is_one_example = y.shape[1] == 1
        y_transposed = y.T if is_one_example else piece.borrow(y.shape[::-1])
        start_from_bias(piece, Grid.of(y_transposed), b)
        for x, w in self.terms:
            multiply(piece, Grid.of(y_transposed), self.as_matrix(piece[x]).transposed(), piece.weight(w), add=True)
        if not is_one_example:
            piece.run(moving.transpose(y, y_transposed))
            piece.give_back(y_transposed)

    def _are_dots_quicker(self, piece: Piece) -> bool:
        neurons = self.bias.size
        as_dots = neurons * products.waste(neurons) + _TOTALLING
        return len(self.shape) == 1 and as_dots < neurons * products.waste(piece.batch)

    def _dy_transposed(self, piece: Piece, dy: Floats) -> Floats:
        if self not in piece.saved:
            piece.saved[self] = (piece.zeros(dy.shape[::-1]),)
            piece.run(moving.transpose(*piece.saved[self], dy))
        return piece.saved[self][0]


class MatrixProduct:
    """a @ b, as a weight's gradient.

    The product is as large as the weights, and storing it would be slow. So it is worked out a few rows at a time, each
    just before the optimiser uses them.
    """

    def __init__(self, piece: Piece, a: Grid, b: Grid) -> None:
        self._a = a.matrix()
        self._b = b
        self._no_bias = piece.zeros(a.shape[:1])

    def write(self, dw: Grid, rows: slice, add: bool) -> Instruction:
        """dw[rows] = a[rows] @ b."""
        return products.multiply(dw, self._a.only(rows), self._b, self._no_bias[rows], add)


def multiply(piece: Piece, out: Grid, a: Grid, b: Grid, add: bool = False) -> None:
    """out = a @ b, or out += a @ b."""
    piece.run(products.multiply(out, a, b, piece.zeros(out.shape[:1]), add))


def weigh(piece: Piece, y: Grid, w: Weight, x: Grid, bias: Floats | None) -> None:
    """y = w.T @ x + bias or, with no bias, y += w.T @ x."""
    start = piece.zeros(y.shape[:1]) if bias is None else bias
    piece.run(products.multiply(y, piece.weight(w).transposed(), x, start, bias is None))


def start_from_bias(piece: Piece, y: Grid, bias: Floats) -> None:
    """Each row of y = bias."""
    repeated = Grid.of(bias[None])._replace(rows=np.zeros(len(y.rows), np.int64))
    piece.run(moving.copy(y, repeated, False))
