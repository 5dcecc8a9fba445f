"""Attention: each step of a sequence takes a weighted mean of what the steps offer."""

import math

import numpy as np

from neurowire.engine.kernels import attention, moving
from neurowire.engine.kernels.compiler import Floats
from neurowire.engine.kernels.matrices import Matrices, multiply_pairs
from neurowire.engine.ops.masking import lengths_in
from neurowire.engine.piece import Piece
from neurowire.engine.values import Value

BAND = 32  # queries at a time, so that their scores stay in the cache, and most keys that they cannot see are skipped


class Attention(Value):
    """Each step's query is compared with every step's key, and the best matches give it the most of their values.

    The channels are shared out among the heads, which work apart. For one head of one example, q, k, v and y are
    (channels, steps), and the scores and the shares are (keys, queries):

    forward:   scores = k.T @ q / sqrt(channels)
               shares = softmax(scores, axis=0)
               y = v @ shares
    backward:  dv = dy @ shares.T
               dshares = v.T @ dy
               dscores = shares * (dshares - (dshares * shares).sum(axis=0)) / sqrt(channels)
               dq = k @ dscores
               dk = q @ dscores.T

    A key gets no share if it is padding or, where attention is `causal`, if it comes after the query.
    """

    def __init__(self, q: Value, k: Value, v: Value, heads: int, causal: bool, length: Value | None) -> None:
        super().__init__(q.shape, filter(None, [q, k, v, length]))
        self.q = q
        self.k = k
        self.v = v
        self.heads = heads
        self.causal = causal
        self.length = length
        self.count = q.shape[0]  # of steps
        self.head_size = q.shape[1] // heads
        self.scale = 1 / math.sqrt(self.head_size)
        self.reach = 0 if causal else math.inf

    def forward(self, piece: Piece) -> None:
        layout = HeadLayout(piece, self)
        q, k, v = (layout.of(piece[x]) for x in (self.q, self.k, self.v))
        y = layout.new()
        lengths = lengths_in(piece, self.length, self.count)
        last_seen = piece.zeros((self.count,))
        last_seen[:] = np.arange(self.count) if self.causal else self.count
        saved = [k.memory, v.memory]
        for band, seen in self._bands():
            shares = Matrices.of(piece.borrow((layout.matrices, seen.stop, band.stop - band.start)))
            piece.run(multiply_pairs(shares, k.T[seen], q[:, band]))  # scores = k.T @ q
            piece.run(attention.share_out(shares.memory, last_seen[band], lengths, self.scale))
            piece.run(multiply_pairs(y[:, band], v[:, seen], shares))  # y = v @ shares
            if piece.context.has_backward:
                saved.append(shares.memory)
            else:
                piece.give_back(shares.memory)
        piece.give_back(q.memory)
        layout.put(piece[self], y)
        if piece.context.has_backward:
            piece.saved[self] = tuple(saved)
        else:
            piece.give_back(*saved)

    def backward(self, piece: Piece) -> None:
        layout = HeadLayout(piece, self)
        k, v, *all_shares = map(Matrices.of, piece.saved[self])
        q_t = layout.transposed_of(piece[self.q])
        dy_t = layout.transposed_of(piece.gradient(self))
        dy = layout.turned(dy_t)
        dq = layout.new()
        dk_t = layout.new_transposed()
        dv_t = layout.new_transposed()
        for (band, seen), shares in zip(self._bands(), all_shares, strict=True):
            add = band.stop < self.count
            blame = Matrices.of(piece.borrow(shares.memory.shape))
            piece.run(multiply_pairs(dv_t[seen], shares, dy_t[band], add))  # dv.T = shares @ dy.T
            piece.run(multiply_pairs(blame, v.T[seen], dy[:, band]))  # dshares = v.T @ dy
            piece.run(attention.share_out_gradient(blame.memory, shares.memory, self.scale))
            piece.run(multiply_pairs(dq[:, band], k[:, seen], blame))  # dq = k @ dscores
            piece.run(multiply_pairs(dk_t[seen], blame, q_t[band], add))  # dk.T = dscores @ q.T
            piece.give_back(blame.memory)
        piece.give_back(q_t.memory, dy_t.memory, dy.memory)
        layout.put(piece.new_gradient(self.q), dq)
        layout.put_transposed(piece.new_gradient(self.k), dk_t)
        layout.put_transposed(piece.new_gradient(self.v), dv_t)

    def _bands(self) -> list[tuple[slice, slice]]:
        """Some queries, and the keys that any of them may see. The last queries come first, and see every key."""
        bands = [slice(start, min(start + BAND, self.count)) for start in reversed(range(0, self.count, BAND))]
        return [(band, slice(0, band.stop if self.causal else self.count)) for band in bands]

    @property
    def work(self) -> int:
        return self.size * self.count * (1 if self.causal else 2)

    @property
    def saved_size(self) -> int:
        return 2 * self.size + self.heads * self.count**2


class HeadLayout:
    """Copies a value to a matrix for each head of each example, and back.

    A value has its batch innermost, but attention multiplies within one example. Transposing (channels, steps × batch)
    gives (steps, batch × channels), which holds each matrix transposed. Transposing that gives the matrices themselves.
    Whatever is `put` back is used up.
    """

    def __init__(self, piece: Piece, attention: Attention) -> None:
        self._piece = piece
        self._steps = attention.count
        self._size = attention.head_size
        self.matrices = piece.batch * attention.heads

    def new(self) -> Matrices:
        return Matrices.of(self._piece.borrow((self.matrices, self._size, self._steps)))

    def new_transposed(self) -> Matrices:
        memory = self._piece.borrow((self._steps, self.matrices, self._size))
        return Matrices(memory, memory.swapaxes(0, 1))

    def of(self, x: Floats) -> Matrices:
        transposed = self.transposed_of(x)
        matrices = self.turned(transposed)
        self._piece.give_back(transposed.memory)
        return matrices

    def transposed_of(self, x: Floats) -> Matrices:
        transposed = self.new_transposed()
        self._transpose(transposed.memory, x, len(x))
        return transposed

    def turned(self, transposed: Matrices) -> Matrices:
        matrices = self.new()
        self._transpose(matrices.memory, transposed.memory, self._steps)
        return matrices

    def put(self, out: Floats, matrices: Matrices) -> None:
        transposed = self.new_transposed()
        self._transpose(transposed.memory, matrices.memory, self.matrices * self._size)
        self._piece.give_back(matrices.memory)
        self.put_transposed(out, transposed)

    def put_transposed(self, out: Floats, transposed: Matrices) -> None:
        self._transpose(out, transposed.memory, self._steps * self._piece.batch)
        self._piece.give_back(transposed.memory)

    def _transpose(self, out: Floats, x: Floats, rows: int) -> None:
        self._piece.run(moving.transpose(out.reshape(-1, rows), x.reshape(rows, -1)))
