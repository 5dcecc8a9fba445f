"""Convolution: the same few weights, used at every place of a picture or a sequence."""

import math
from collections.abc import Sequence

from numpy.lib.stride_tricks import as_strided

from neurowire.engine.kernels import moving, products, windows
from neurowire.engine.kernels.compiler import Floats
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.kernels.lanes import LANES
from neurowire.engine.ops.weighted_sum import WeightedSum, multiply, weigh
from neurowire.engine.ops.windows import SlidingWindow, gather_windows, scatter_windows, span
from neurowire.engine.piece import Piece
from neurowire.engine.values import Value
from neurowire.engine.weights import Weight


class Convolution(WeightedSum):
    """The same weighted sum at each place of a window. Weights are (*window, channels, neurons).

    Let `patches` be a matrix with a column for each place in each example, which holds what the window covers there.
    Then this is a `WeightedSum` of that matrix:

    forward:   y = w.T @ patches + b
    backward:  dpatches = w @ dy, and dx adds up dpatches wherever the windows overlap
               dw = patches @ dy.T
               db = dy.sum(axis=1)
    """

    def __init__(self, terms: Sequence[tuple[Value, Weight]], bias: Weight, window: SlidingWindow) -> None:
        super().__init__(terms, bias, window.places)
        self.window = window
        self.reach = span(window.size[0], window.dilation) - 1
        self.overlaps = window.places != terms[0][0].shape[:-1]

    def as_matrix(self, x: Floats) -> Grid:
        """`patches`, which is only a way to read x: nothing is copied."""
        return self.window.views(x)

    def result_matrix(self, y: Floats) -> Grid:
        return self.window.at_each_place(y)

    def forward(self, piece: Piece) -> None:
        y = piece[self]
        has_short_lines = y.ndim == 4 and self.window.stride == 1 and y[0, 0].size < 2 * LANES
        if has_short_lines:
            self._forward_in_one_run(piece)
        else:
            super().forward(piece)

    def weight_gradients(self, piece: Piece, dy: Floats) -> None:
        """dw = patches @ dy.T. A kernel is small, so it is worked out at once."""
        parts = [(piece.new_weight_gradient(w), self.as_matrix(piece[x]), slice(None)) for x, w in self.terms]
        sum_over_places(piece, dy, self.result_matrix(dy), parts)

    def _forward_in_one_run(self, piece: Piece) -> None:
        """The same numbers, faster, where one example's lines are too short to fill the processor's vectors.

        The window runs on past each line's end, through the whole picture at once, and the places where it hung over
        the edge are then left out.
        """
        y = piece[self]
        filters, height, width, batch = y.shape
        across = self.terms[0][0].shape[1]
        wide = piece.borrow((filters, height, across, batch))
        run = ((height - 1) * across + width) * batch
        out = Grid.of(wide, wide.reshape(filters, -1)[:, :run])
        bias = piece.context.weights[self.bias]
        for number, (x, w) in enumerate(self.terms):
            picture = piece[x]
            channel, *sides, example = picture.strides
            gaps = [side * self.window.dilation for side in sides]
            views = as_strided(picture, (*self.window.size, len(picture), run), (*gaps, channel, example))
            weigh(piece, out, w, Grid.of(picture, views, row_axes=3), bias if number == 0 else None)
        kept = wide.reshape(filters, height, -1)[..., : width * batch]
        piece.run(moving.copy(self.result_matrix(y), Grid.of(wide, kept), False))
        piece.give_back(wide)


def at_every_step(terms: Sequence[tuple[Value, Weight]], bias: Weight) -> Convolution:
    """The same neurons at each step of a sequence: a window that is one step wide."""
    return Convolution(terms, bias, SlidingWindow.over(terms[0][0], (1,)))


def sum_over_places(piece: Piece, dy: Floats, answers: Grid, parts: Sequence[tuple[Floats, Grid, slice]]) -> None:
    """For each part (dw, x, band): dw = x @ dy.T, summed over that band of their columns. `answers` is a view of dy."""
    filters = len(dy)
    # The vectors go along the places, unless there are enough filters to fill them and inputs to repay a transpose.
    vectors = math.ceil(filters / LANES)
    fills_the_vectors = filters >= max(1.5, 0.8 * vectors) * LANES
    inputs = len(parts[0][0])
    if not fills_the_vectors or inputs < 48:
        for dw, x, band in parts:
            piece.run(moving.clear(dw.ravel()))
            piece.run(products.add_dots_of(Grid.of(dw), x.band(band), answers.band(band)))
        return
    dy_transposed = piece.borrow((*answers.shape[1:], filters))
    piece.run(moving.transpose(dy_transposed.reshape(-1, filters), dy.reshape(filters, -1)))
    for dw, x, band in parts:
        dy_band = Grid.of(dy_transposed[band].reshape(-1, filters))
        multiply(piece, Grid.of(dw), x.band(band).matrix(), dy_band)
    piece.give_back(dy_transposed)


class TransposedConvolution(Value):
    """A convolution run backwards: each place of x stamps a weighted window on a larger picture.

    Weights are (*window, neurons, channels). With `patches` as in `Convolution`, but of y:

    forward:   patches = w @ x, and y adds up the patches wherever they overlap
    backward:  dx = w.T @ dpatches
               dw = dpatches @ x.T
    """

    def __init__(self, x: Value, w: Weight, stride: int, dilation: int) -> None:
        self.window = SlidingWindow(w.shape[:-2], stride, x.shape[:-1], dilation)
        reach = span(w.shape[0], dilation)
        self.gap = max(0, stride - reach)  # after each stamp, and so also after the last
        places = [(side - 1) * stride + reach + self.gap for side in x.shape[:-1]]
        super().__init__((*places, w.shape[-2]), [x], [w])
        self.x = x
        self.w = w

    def forward(self, piece: Piece) -> None:
        piece.run(moving.clear(piece[self].ravel()))
        x = self.window.at_each_place(piece[self.x])
        multiply(piece, self.window.views(piece[self]), piece.weight(self.w).matrix(), x, add=True)

    def backward(self, piece: Piece) -> None:
        dpatches = self.window.views(piece.gradient(self))
        if self.w.learns:
            x = piece[self.x]
            dw = piece.new_weight_gradient(self.w)
            sum_over_places(piece, x, self.window.at_each_place(x), [(dw, dpatches, slice(None))])
        if self.x.learns:
            dx = self.window.at_each_place(piece.new_gradient(self.x))
            multiply(piece, dx, piece.weight(self.w).transposed(), dpatches)

    @property
    def work(self) -> int:
        return self.w.size * math.prod(self.window.places)


class DepthwiseConvolution(Value):
    """A weighted sum over a window, within each channel. With one number for every weight, it is average pooling.

    forward:   y[place] = (w * x[window at place]).sum()
    backward:  dx[window at place] += w * dy[place]
               dw = the sum, over the places, of x[window at place] * dy[place]
    """

    def __init__(self, x: Value, window: SlidingWindow, w: Weight | float) -> None:
        super().__init__((*window.places, x.shape[-1]), [x], [w] if isinstance(w, Weight) else [])
        self.x = x
        self.window = window
        self.reach = span(window.size[0], window.dilation) - 1
        self.w = w

    @property
    def work(self) -> int:
        return self.size * math.prod(self.window.size)

    def forward(self, piece: Piece) -> None:
        gather_windows(piece, piece[self], self.window, piece[self.x], self.w)

    def backward(self, piece: Piece) -> None:
        dy = piece.gradient(self)
        if isinstance(self.w, Weight) and self.w.learns:
            dw = piece.new_weight_gradient(self.w).ravel()
            piece.run(windows.correlate(dw, self.window.views(piece[self.x]), self.window.at_each_place(dy)))
        if self.x.learns:
            scatter_windows(piece, piece.new_gradient(self.x), self.window, dy, self.w)
