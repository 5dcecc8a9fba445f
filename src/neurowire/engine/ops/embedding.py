"""Tables of learned vectors: one for each token, or for each position in a sequence."""

import math

import numpy as np

from neurowire.engine.kernels import moving, products, tokens
from neurowire.engine.kernels.compiler import Floats, Instruction
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.ops.arranging import by_channel
from neurowire.engine.ops.weighted_sum import multiply
from neurowire.engine.piece import Piece
from neurowire.engine.values import Value
from neurowire.engine.weights import Weight


class LookUp(Value):
    """Swaps each id for its row of a table. An id that the table does not have gives zeros.

    forward:   y = table[ids]
    backward:  dtable[ids] += dy
    """

    def __init__(self, ids: Value, table: Weight) -> None:
        super().__init__((ids.shape[0], table.shape[1]), [ids], [table])
        self.ids = ids
        self.table = table

    def forward(self, piece: Piece) -> None:
        _look_up(piece, piece[self], self.table, piece[self.ids].ravel())

    def backward(self, piece: Piece) -> None:
        _blame_rows(piece, piece.gradient(self), self.table, piece[self.ids].ravel())
        if self.ids.learns:  # an id has no slope
            piece.new_gradient(self.ids, partly=True)


class AddPositions(Value):
    """Adds to each step of a sequence its own row of a table.

    forward:   y[t] = x[t] + table[t]
    backward:  dx = dy
               dtable[t] = dy[t].sum(axis=1)
    """

    def __init__(self, x: Value, table: Weight) -> None:
        super().__init__(x.shape, [x], [table])
        self.x = x
        self.table = table

    def forward(self, piece: Piece) -> None:
        y = piece[self].ravel()
        _look_up(piece, piece[self], self.table, self._positions(piece))
        piece.run(moving.add(y, y, piece[self.x].ravel(), -math.inf))

    def backward(self, piece: Piece) -> None:
        dy = piece.gradient(self)
        _blame_rows(piece, dy, self.table, self._positions(piece))
        if self.x.learns:
            piece.add_gradient(self.x, dy)

    def _positions(self, piece: Piece) -> Floats:
        positions = piece.zeros((self.shape[0], piece.batch))
        positions[:] = np.arange(self.shape[0])[:, None]
        return positions.ravel()


class TiedSums(Value):
    """A neuron for each token, whose weights are that token's row of the table that looked it up.

    forward:   y = table @ x + b
    backward:  dx = table.T @ dy
               dtable = dy @ x.T
               db = dy.sum(axis=1)
    """

    def __init__(self, x: Value, table: Weight, bias: Weight) -> None:
        super().__init__((*x.shape[:-1], table.shape[0]), [x], [table, bias])
        self.x = x
        self.table = table
        self.bias = bias

    def forward(self, piece: Piece) -> None:
        y = by_channel(piece[self])
        x = by_channel(piece[self.x])
        table = piece.weight(self.table)
        b = piece.context.weights[self.bias]
        if x.shape[1] > 1:
            piece.run(products.multiply(Grid.of(y), table.matrix(), Grid.of(x), b, False))
            return
        # A single example would fill one lane of each vector, so the vectors go along the channels instead.
        piece.run(moving.copy(Grid.of(y.T), Grid.of(b[None]), False))
        piece.run(products.add_dots(Grid.of(y), table, Grid.of(x.T)))

    def backward(self, piece: Piece) -> None:
        dy = by_channel(piece.gradient(self))
        if self.bias.learns:
            piece.run(products.sum_rows(piece.new_weight_gradient(self.bias)[0], dy))
        if self.table.learns:
            dtable = Grid.of(piece.new_weight_gradient(self.table))
            x_transposed = Grid.of(_transposed(piece, piece[self.x]))
            multiply(piece, dtable, Grid.of(dy).matrix(), x_transposed)
        if self.x.learns:
            dx = by_channel(piece.new_gradient(self.x))
            multiply(piece, Grid.of(dx), piece.weight(self.table).transposed(), Grid.of(dy))

    @property
    def work(self) -> int:
        return self.size * self.x.shape[-1]


class BlamedRows:
    """A table's gradient. Most of it is 0, and storing that would be slow, so it is made a few rows at a time."""

    def __init__(self, dy_transposed: Floats, ids: Floats) -> None:
        self._dy = dy_transposed
        self._ids = ids

    def write(self, dw: Grid, rows: slice, add: bool) -> Instruction:
        return tokens.add_to_rows(dw.memory.reshape(-1, dw.run), self._dy, self._ids, rows.start, add)


def _look_up(piece: Piece, y: Floats, table: Weight, ids: Floats) -> None:
    rows = piece.borrow((len(ids), len(y)))
    piece.run(tokens.look_up(rows, piece.context.weights[table], ids))
    piece.run(moving.transpose(by_channel(y), rows))
    piece.give_back(rows)


def _blame_rows(piece: Piece, dy: Floats, table: Weight, ids: Floats) -> None:
    if table.learns:
        piece.weight_gradients[table].append(BlamedRows(_transposed(piece, dy), ids))


def _transposed(piece: Piece, x: Floats) -> Floats:
    transposed = piece.zeros(by_channel(x).shape[::-1])
    piece.run(moving.transpose(transposed, by_channel(x)))
    return transposed
