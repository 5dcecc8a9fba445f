"""Operations that slide a window over a picture or a sequence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import as_strided

from neurowire.engine.kernels import moving, pooling, products, windows
from neurowire.engine.kernels.compiler import Floats
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.kernels.lanes import LANES
from neurowire.engine.piece import Piece
from neurowire.engine.primitives import WeightedSum, weigh
from neurowire.engine.values import Shape, Value, Weight


@dataclass(frozen=True)
class SlidingWindow:
    size: Shape
    stride: int
    places: Shape  # where it stops, along each axis

    @staticmethod
    def over(x: Value, size: Shape, stride: int = 1) -> "SlidingWindow":
        """At every place where it fits."""
        return SlidingWindow(
            size, stride, tuple((n - k) // stride + 1 for n, k in zip(x.shape[:-1], size, strict=True))
        )

    def at_each_place(self, y: Floats) -> Grid:
        """A row for each channel. With a stride of 1, a whole line of places and the batch make one run."""
        return Grid.of(y.reshape(*y.shape[:-2], -1) if self.stride == 1 else y)

    def views(self, x: Floats) -> Grid:
        """A row for each (place in the window, channel), and the same columns as `at_each_place`. Nothing is copied."""
        channel, *sides, example = x.strides
        shape = [*self.size, len(x), *self.places, x.shape[-1]]
        strides = [*sides, channel]
        strides += [*(side * self.stride for side in sides), example]
        if self.stride == 1:
            shape[-2:] = [shape[-2] * shape[-1]]
            strides[-2:] = [example]
        return Grid.of(x, as_strided(x, shape, strides), row_axes=len(self.size) + 1)


class Convolution(WeightedSum):
    """The same weighted sum at each place of a window. Weights are (*window, channels, neurons)."""

    def __init__(self, terms: Sequence[tuple[Value, Weight]], bias: Weight, window: SlidingWindow) -> None:
        super().__init__(terms, bias, window.places)
        self.window = window
        self.overlaps = window.places != terms[0][0].shape[:-1]

    def seen(self, x: Floats, w: Weight) -> Grid:
        return self.window.views(x)

    def answers(self, y: Floats) -> Grid:
        return self.window.at_each_place(y)

    def forward(self, piece: Piece) -> None:
        y = piece[self]
        window = self.window
        if y.ndim < 4 or window.stride > 1 or y[0, 0].size >= 2 * LANES:
            return super().forward(piece)
        # One example's lines are too short to fill the vectors. So the window runs on past each line's end, through
        # the whole picture at once, and the places where it hung over the edge are then left out.
        (filters, height, width, batch) = y.shape
        across = self.terms[0][0].shape[1]
        wide = piece.borrow((filters, height, across, batch))
        run = ((height - 1) * across + width) * batch
        out = Grid.of(wide, wide.reshape(filters, -1)[:, :run])
        bias = piece.feed.weights[self.bias]
        for number, (x, w) in enumerate(self.terms):
            channel, *sides, example = (picture := piece[x]).strides
            views = as_strided(picture, (*window.size, len(picture), run), (*sides, channel, example))
            weigh(piece, out, w, Grid.of(picture, views, row_axes=3), None if number else bias)
        kept = wide.reshape(filters, height, -1)[..., : width * batch]
        piece.run(moving.copy(self.answers(y), Grid.of(wide, kept), False))
        return piece.give_back(wide)

    def blame_weights(self, piece: Piece, dy: Floats) -> None:
        parts = [(piece.share(w), self.seen(piece[x], w), slice(None)) for x, w in self.terms]
        sum_over_places(piece, dy, self.answers(dy), parts)


def sum_over_places(piece: Piece, dy: Floats, answers: Grid, parts: Sequence[tuple[Floats, Grid, slice]]) -> None:
    """For each part (dw, x, band): dw = x @ dy.T, summed over that band of their columns. `answers` is a view of dy."""
    filters = len(dy)
    # The vectors go along the places, unless there are enough filters to fill them and inputs to repay a transpose.
    if filters < max(1.5, 0.8 * -(-filters // LANES)) * LANES or len(parts[0][0]) < 48:
        for dw, x, band in parts:
            piece.run(moving.clear(dw.ravel()))
            piece.run(products.add_dots_of(Grid.of(dw), x.band(band), answers.band(band)))
        return
    dy_transposed = piece.borrow((*answers.shape[1:], filters))
    piece.run(moving.transpose(dy_transposed.reshape(-1, filters), dy.reshape(filters, -1)))
    for dw, x, band in parts:
        blame = Grid.of(dy_transposed[band].reshape(-1, filters))
        piece.run(products.multiply(Grid.of(dw), x.band(band).matrix(), blame, piece.zeros(dw.shape[:1]), False))
    piece.give_back(dy_transposed)


class WindowSum(Value):
    """A weighted sum over a window, within each channel. With one number for every weight, it is a sum or a mean."""

    def __init__(self, x: Value, window: SlidingWindow, w: Weight | float) -> None:
        super().__init__((*window.places, x.shape[-1]), [x], [w] if isinstance(w, Weight) else [])
        self.x = x
        self.window = window
        self.w = w

    @property
    def work(self) -> int:
        return self.size * math.prod(self.window.size)

    def forward(self, piece: Piece) -> None:
        seen = self.window.views(piece[self.x])
        piece.run(windows.gather(self.window.at_each_place(piece[self]), seen, _factors(piece, self.w, seen)))

    def backward(self, piece: Piece) -> None:
        dy = self.window.at_each_place(piece.blame(self))
        if isinstance(self.w, Weight) and self.w.learns:
            piece.run(windows.correlate(piece.share(self.w).ravel(), self.window.views(piece[self.x]), dy))
        if self.x.learns:
            _scatter(piece, piece.pass_blame(self.x), self.window, dy, self.w)


class Repeat(Value):
    """Each number repeated `times` along each axis: the reverse of a window's sum."""

    def __init__(self, x: Value, times: int) -> None:
        super().__init__((*(side * times for side in x.shape[:-1]), x.shape[-1]), [x])
        self.x = x
        self.window = SlidingWindow((times,) * (len(x.shape) - 1), times, x.shape[:-1])

    def forward(self, piece: Piece) -> None:
        _scatter(piece, piece[self], self.window, self.window.at_each_place(piece[self.x]), 1.0)

    def backward(self, piece: Piece) -> None:
        dy = self.window.views(piece.blame(self))
        piece.run(windows.gather(self.window.at_each_place(piece.pass_blame(self.x)), dy, _factors(piece, 1.0, dy)))


def _factors(piece: Piece, w: Weight | float, seen: Grid) -> Floats:
    return piece.feed.weights[w].ravel() if isinstance(w, Weight) else np.full(len(seen.rows), w, seen.memory.dtype)


def _scatter(piece: Piece, whole: Floats, window: SlidingWindow, parts: Grid, w: Weight | float) -> None:
    seen = window.views(whole)
    piece.run(moving.clear(whole.ravel()))
    piece.run(windows.scatter(seen, parts, _factors(piece, w, seen)))


class MaxPool(Value):
    """y = the largest x in each patch. Only that x is to blame."""

    def __init__(self, x: Value, patch: Shape, strides: Shape | None = None, frees_x: bool = False) -> None:
        self.x = x
        self.patch = patch
        self.strides = strides or patch
        self._frees_x = frees_x
        sides = zip(x.shape[:-1], patch, self.strides, strict=True)
        super().__init__((*((side - size) // stride + 1 for side, size, stride in sides), x.shape[-1]), [x])
        self._sizes = *(1, *patch)[-2:], *(1, *self.strides)[-2:]

    @property
    def used(self) -> Shape:
        """Rows and columns past these are dropped."""
        return tuple(
            (n - 1) * stride + size for n, size, stride in zip(self.shape, self.patch, self.strides, strict=False)
        )

    def forward(self, piece: Piece) -> None:
        (winner,) = piece.notes[self] = (piece.zeros(piece.shape(self)),)
        piece.run(pooling.max_pool(*map(_as_pictures, (piece[self], winner, piece[self.x])), *self._sizes))
        if self._frees_x:  # nothing else reads it, so the blame on it can take its place in the cache
            piece.give_back(piece[self.x])

    def backward(self, piece: Piece) -> None:
        dy = piece.blame(self)
        (winner,) = piece.notes[self]
        dx = piece.pass_blame(self.x, partly=self.used != self.x.shape[:-1])
        if self.strides != self.patch:
            piece.run(moving.clear(dx.ravel()))
        piece.run(pooling.max_pool_gradient(*map(_as_pictures, (dx, dy, winner)), *self._sizes))


def _as_pictures(array: Floats) -> Floats:
    """A sequence is a picture of one row."""
    return array.reshape(len(array), -1, *array.shape[-2:])
