"""A convolution with half the multiplications or fewer, by Winograd's algorithm down the picture.

Sliding a kernel is multiplying polynomials, and a product is known from its values at a few points. So for a kernel
three lines high, each four lines of the answer come from six mixtures of the input's lines. Each is convolved along the
line alone, with its own mixture of the kernel's lines: six lines' work, where the plain way takes twelve. A kernel five
lines high takes eight in place of twenty. The answers differ only in rounding.
"""

import functools
import itertools
import math
from collections.abc import Iterator

import numpy as np

from neurowire.engine.kernels import moving, products, windows
from neurowire.engine.kernels.compiler import Floats
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.ops.convolution import Convolution, sum_over_places
from neurowire.engine.ops.windows import SlidingWindow
from neurowire.engine.piece import Piece
from neurowire.engine.values import Value
from neurowire.engine.weights import Shape

_POINTS = (1, 0, math.inf, -1, 2, -2, 0.5, -0.5)  # a lower kernel, or a last tile of fewer lines, takes the first few
_TILE = 4  # lines of the answer
_SIZES = (3, 3), (5, 5)


def _powers(points: int, count: int) -> Floats:
    """Evaluates a polynomial with `count` coefficients at each point. Its value at infinity is its last coefficient."""
    return np.array([np.eye(count)[-1] if p == math.inf else float(p) ** np.arange(count) for p in _POINTS[:points]])


@functools.lru_cache(32)
def _mixtures(height: int, reach: int) -> tuple[Floats, Floats, list[slice]]:
    """The matrices from the input's lines to the mixed lines and from those to the answer's, and each point's band.

    The input has `reach` more lines than the answer.
    """
    tiles = [(top, min(_TILE, height - top)) for top in range(0, height, _TILE)]
    counts = [sum(point < lines + reach for _, lines in tiles) for point in range(_TILE + reach)]
    edges = [0, *itertools.accumulate(counts)]
    into = np.zeros((edges[-1], height + reach))
    out_of = np.zeros((height, edges[-1]))
    for tile, (top, lines) in enumerate(tiles):
        points = lines + reach
        mixed = np.add(edges[:points], tile)
        into[mixed, top : top + points] = np.linalg.inv(_powers(points, points)).T
        out_of[top : top + lines, mixed] = _powers(points, lines).T
    into[np.abs(into) < 1e-9] = 0
    return into, out_of, [slice(*pair) for pair in itertools.pairwise(edges)]


def repays(plain: Convolution, batch: int) -> bool:
    """Whether it would save more than the mixing costs."""
    window = plain.window
    channels, filters = plain.terms[0][1].shape[-2:]
    return (
        window.size in _SIZES
        and len(plain.terms) == window.stride == window.dilation == 1
        and channels * filters >= 3 * (channels + filters)
        and window.places[0] >= _TILE
        and math.prod(window.places) * batch >= 512
    )


class Winograd(Value):
    """The same as `plain`, whose input is `x` put at a `corner` among zeros. There must be at least four lines.

    forward:   mixed = into @ x, down the picture
               sums = each line of mixed, convolved with its own mixture of the kernel's lines
               y = out_of @ sums
    backward:  dsums = out_of.T @ dy
               dmixed and the gradient of each mixture, as for any `Convolution`
               dx = into.T @ dmixed
    """

    def __init__(self, plain: Convolution, x: Value, corner: Shape = (0, 0)) -> None:
        super().__init__(plain.shape, [x], plain.weights)
        self.x = x
        self.w, self.bias = plain.weights
        self._work = plain.work
        height, width = plain.window.places
        top, left = corner[:2]
        self._side = plain.window.size[0]
        into, self._out_of, self._bands = _mixtures(height, self._side - 1)
        self._of_the_kernel = _powers(len(self._bands), self._side)
        self._into = np.pad(into, [(0, 0), (0, top + x.shape[0])])[:, top : top + x.shape[0]]
        self._window = SlidingWindow((1, self._side), 1, (len(into), width))
        self._left = left
        self._used = min(x.shape[1], width + self._side - 1 - left)

    @property
    def work(self) -> int:
        return self._work

    def forward(self, piece: Piece) -> None:
        lines, width = self._window.places
        mixed = piece.zeros((self.x.shape[-1], lines, width + self._side - 1, piece.batch))
        piece.saved[self] = (mixed,)
        _mix(piece, _lines(mixed, self._left, self._used), self._into, _lines(piece[self.x], 0, self._used))
        sums = piece.borrow((self.bias.size, lines, width, piece.batch))
        seen = self._window.views(mixed)
        answers = self._window.at_each_place(sums)
        start = piece.context.weights[self.bias]  # every line of the answer takes the first point's sums once
        for band, kernel in self._kernels(piece):
            piece.run(products.multiply(answers.band(band), kernel.transposed(), seen.band(band), start, False))
            start = piece.zeros(self.bias.shape)
        _mix(piece, _lines(piece[self], 0, width), self._out_of, _lines(sums, 0, width))
        piece.give_back(sums)

    def backward(self, piece: Piece) -> None:
        dy = piece.gradient(self)
        (mixed,) = piece.saved[self]
        lines, width = self._window.places
        d_sums = piece.borrow((len(dy), lines, width, piece.batch))
        _mix(piece, _lines(d_sums, 0, width), self._out_of.T, _lines(dy, 0, width))
        answers = self._window.at_each_place(d_sums)
        if self.bias.learns:
            piece.run(products.sum_rows(piece.new_weight_gradient(self.bias)[0], dy.reshape(len(dy), -1)))
            d_kernels = piece.borrow(self._kernels_shape)
            seen = self._window.views(mixed)
            parts = [(dw, seen, band) for dw, band in zip(d_kernels, self._bands, strict=True)]
            sum_over_places(piece, d_sums, answers, parts)
            dw = piece.new_weight_gradient(self.w).reshape(self.w.shape)
            _mix(piece, _flat(dw), self._of_the_kernel.T, _flat(d_kernels))
            piece.give_back(d_kernels)
        if self.x.learns:
            d_mixed = piece.borrow(mixed.shape)
            piece.run(moving.clear(d_mixed.ravel()))
            seen = self._window.views(d_mixed)
            start = piece.zeros((self._side * len(mixed),))
            for band, kernel in self._kernels(piece):
                piece.run(products.multiply(seen.band(band), kernel.matrix(), answers.band(band), start, True))
            dx = piece.new_gradient(self.x, partly=self._used < self.x.shape[1])
            _mix(piece, _lines(dx, 0, self._used), self._into.T, _lines(d_mixed, self._left, self._used))
            piece.give_back(d_mixed)
        piece.give_back(d_sums)

    @property
    def _kernels_shape(self) -> Shape:
        return len(self._bands), self._side * self.x.shape[-1], self.bias.size

    def _kernels(self, piece: Piece) -> Iterator[tuple[slice, Grid]]:
        """Each point's band, and its mixture of the kernel's lines."""
        kernels = piece.borrow(self._kernels_shape)
        _mix(piece, _flat(kernels), self._of_the_kernel, _flat(piece.context.weights[self.w]))
        yield from zip(self._bands, map(Grid.of, kernels), strict=True)
        piece.give_back(kernels)


def _flat(kernels: Floats) -> Grid:
    return Grid.of(kernels.reshape(len(kernels), -1))


def _lines(picture: Floats, left: int, width: int) -> Grid:
    """A row for each line and a column for each channel, over so many places from the left."""
    channels, height, _, batch = picture.shape
    return Grid.of(
        picture, picture.reshape(channels, height, -1)[..., left * batch : (left + width) * batch].swapaxes(0, 1)
    )


def _mix(piece: Piece, out: Grid, matrix: Floats, x: Grid) -> None:
    """out = matrix @ x, for a matrix that is mostly 0. Each pass adds a few more terms to the rows that have more."""
    padded = np.pad(matrix, [(0, 0), (0, windows.MIXED)])
    order = np.argsort(padded == 0, axis=1, kind="stable")
    counts = np.count_nonzero(matrix, axis=1)
    for done in range(0, counts.max(), windows.MIXED):
        rows = np.flatnonzero(counts > done) if done else np.arange(len(matrix))
        some = order[rows, done : done + windows.MIXED]
        factors = np.take_along_axis(padded[rows], some, axis=1).astype(x.memory.dtype)
        sources = np.where(factors != 0, some, some[:, :1])
        piece.run(windows.mix(out._replace(rows=out.rows[rows]), x, sources, factors, done > 0))
