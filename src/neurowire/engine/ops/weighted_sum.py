"""The weighted sum that every neuron makes of its inputs."""

import math
from collections.abc import Sequence

from neurowire.engine.kernels import moving, products
from neurowire.engine.kernels.compiler import Floats, Instruction
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.ops.arranging import in_a_row
from neurowire.engine.piece import Piece
from neurowire.engine.values import Value
from neurowire.engine.weights import Shape, Weight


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
        y = self.result_matrix(piece[self])
        b = piece.context.weights[self.bias]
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
        dy_transposed = piece.zeros(dy.shape[::-1])
        piece.run(moving.transpose(dy_transposed, dy))
        for x, w in self.terms:
            dw = MatrixProduct(piece, self.as_matrix(piece[x]), Grid.of(dy_transposed))
            piece.weight_gradients[w].append(dw)

    def input_gradient(self, piece: Piece, x: Value, w: Weight, dy: Floats) -> None:
        """dx = w @ dy. An input matters as much as the weights that it went through."""
        array = piece.new_gradient(x)
        if self.overlaps:
            piece.run(moving.clear(array.ravel()))
        dx = self.as_matrix(array)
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
    is_one_example = y.shape[1:] == (1, 1) and y.rows[-1] - y.rows[0] < len(y.rows)
    if not is_one_example:
        start = piece.zeros(y.shape[:1]) if bias is None else bias
        piece.run(products.multiply(y, piece.weight(w).transposed(), x, start, bias is None))
        return
    # A single example would fill one lane of each vector, so the vectors go along the neurons instead.
    row = Grid(y.memory, y.rows[:1], y.columns, len(y.rows))
    if bias is not None:
        piece.run(moving.copy(row, Grid.of(bias[None]), False))
    multiply(piece, row, x.transposed(), piece.weight(w), add=True)
