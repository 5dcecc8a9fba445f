"""Neurons with a weight for every term of a language, of which one text has only a few."""

import numpy as np

from neurowire.engine.kernels import moving, products, tokens
from neurowire.engine.kernels.compiler import Floats, Instruction
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.piece import Piece
from neurowire.engine.values import Value
from neurowire.engine.weights import Weight

LENGTH = 10  # of a text's inputs together. At this size, words learn at the rate that suits a table's other columns


class WordSums(Value):
    """A weighted sum in which only the terms that are present cost anything. Its inputs are TF-IDF.

    forward:   x = LENGTH * rarities[ids] / norm(rarities[ids])
               y = x @ table[ids] + b
    backward:  dtable[ids] += outer(x, dy)
               db = dy.sum(axis=1)

    `ids` rise, and end with ids that the table does not have. In training, `decay * table` is added to dtable.
    """

    def __init__(self, ids: Value, rarities: Floats, table: Weight, bias: Weight, decay: float) -> None:
        if len(rarities) != table.shape[0]:
            raise ValueError("the rarities do not fit the table")
        super().__init__(table.shape[1:], [ids], [table, bias])
        self.ids = ids
        self.rarities = np.array(rarities, np.float32)
        self.table = table
        self.bias = bias
        self.decay = decay

    def forward(self, piece: Piece) -> None:
        weights = piece.context.weights
        ids = piece.context.shared[self, piece.number, "ids"] = piece.zeros((piece.batch, self.ids.size))
        x = piece.context.shared[self, piece.number, "x"] = piece.zeros(ids.shape)
        rarities = piece.zeros(self.rarities.shape)
        rarities[:] = self.rarities
        sums = piece.zeros((piece.batch, self.size))
        piece.run(moving.transpose(ids, piece[self.ids]))
        piece.run(tokens.weigh_terms(x, ids, rarities, LENGTH))
        piece.run(tokens.sum_terms(sums, weights[self.table], weights[self.bias], ids, x))
        piece.run(moving.transpose(piece[self], sums))

    def backward(self, piece: Piece) -> None:
        dy = piece.gradient(self)
        if self.bias.learns:
            piece.run(products.sum_rows(piece.new_weight_gradient(self.bias)[0], dy))
        if self.table.learns:
            dy_transposed = piece.zeros(dy.shape[::-1])
            piece.run(moving.transpose(dy_transposed, dy))
            ids, x = (piece.context.shared[self, piece.number, name] for name in ("ids", "x"))
            decay = self.decay if piece.number == 0 and piece.context.training else 0
            blamed = BlamedTerms(dy_transposed, ids, x, piece.context.weights[self.table], decay)
            piece.weight_gradients[self.table].append(blamed)

    @property
    def work(self) -> int:
        return self.ids.size * max(8, self.size)


class BlamedTerms:
    """The table's gradient, which is made a few rows at a time."""

    def __init__(self, dy_transposed: Floats, ids: Floats, x: Floats, table: Floats, decay: float) -> None:
        self._dy = dy_transposed
        self._ids = ids
        self._x = x
        self._table = table
        self._decay = decay

    def write(self, dw: Grid, rows: slice, add: bool) -> Instruction:
        dtable = dw.memory.reshape(-1, dw.run)
        return tokens.blame_terms(dtable, self._table[rows], self._dy, self._ids, self._x, rows.start, self._decay, add)
