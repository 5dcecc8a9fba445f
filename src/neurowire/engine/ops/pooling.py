"""Shrinking and enlarging a picture or a sequence. Average pooling is a `DepthwiseConvolution`."""

from neurowire.engine.kernels import moving, pooling
from neurowire.engine.kernels.compiler import Floats
from neurowire.engine.ops.windows import SlidingWindow, gather_windows, scatter_windows
from neurowire.engine.piece import Piece
from neurowire.engine.values import Value
from neurowire.engine.weights import Shape, Weight


class MaxPool(Value):
    """Keeps the largest number in each patch. The others made no difference, so they get no gradient.

    forward:   y[place] = x[patch at place].max()
    backward:  dx[where that largest was] += dy[place]
    """

    def __init__(self, x: Value, patch: Shape, strides: Shape | None = None, frees_x: bool = False) -> None:
        self.x = x
        self.patch = patch
        self.strides = strides or patch
        self._frees_x = frees_x
        self.reach = patch[0] - 1
        sides = zip(x.shape[:-1], patch, self.strides, strict=True)
        places = [(side - size) // stride + 1 for side, size, stride in sides]
        super().__init__((*places, x.shape[-1]), [x])
        one_row = (1,) if len(patch) == 1 else ()  # a sequence is a picture of one row
        self._sizes = (*one_row, *patch, *one_row, *self.strides)

    @property
    def used(self) -> Shape:
        """Rows and columns past these are dropped."""
        return tuple(
            (n - 1) * stride + size for n, size, stride in zip(self.shape, self.patch, self.strides, strict=False)
        )

    def forward(self, piece: Piece) -> None:
        winner = piece.zeros(piece[self].shape)  # where in its patch each largest number was
        piece.saved[self] = (winner,)
        piece.run(pooling.max_pool(*map(_as_pictures, (piece[self], winner, piece[self.x])), *self._sizes))
        if self._frees_x and piece.context.has_backward:
            piece.give_back(piece[self.x])  # nothing else reads it, so its gradient can take its place in the cache

    def backward(self, piece: Piece) -> None:
        dy = piece.gradient(self)
        (winner,) = piece.saved[self]
        dx = piece.new_gradient(self.x, partly=self.used != self.x.shape[:-1])
        if self.strides != self.patch:
            piece.run(moving.clear(dx.ravel()))
        piece.run(pooling.max_pool_gradient(*map(_as_pictures, (dx, dy, winner)), *self._sizes))


class SharesAbove(Value):
    """For each channel of a sequence and each of that channel's levels: the share of the steps that are above it.

    A step that is close to a level counts in part. So rounding cannot tip a count, and blame has a way back.

    forward:   above = clip((x[channel] - level) * sharpness + 0.5, 0, 1)
               y[channel, level] = above.mean(), over the real steps
    backward:  dx[channel] += dy[channel, level] * sharpness / steps, where 0 < above < 1

    `levels` and `sharpness` are (channels, levels), and do not learn.
    """

    def __init__(self, x: Value, length: Value | None, levels: Weight, sharpness: Weight) -> None:
        super().__init__((levels.size,), [x, length] if length else [x], [levels, sharpness])
        self.x = x
        self.length = length
        self.levels = levels
        self.sharpness = sharpness

    @property
    def work(self) -> int:
        return self.size * self.x.shape[0]

    def forward(self, piece: Piece) -> None:
        by_example = piece.zeros((piece.batch, *self.levels.shape))
        piece.run(pooling.shares_above(by_example, *self._operands(piece)))
        piece.run(moving.transpose(piece[self], by_example.reshape(piece.batch, -1)))

    def backward(self, piece: Piece) -> None:
        dy_by_example = piece.zeros((piece.batch, *self.levels.shape))
        piece.run(moving.transpose(dy_by_example.reshape(piece.batch, -1), piece.gradient(self)))
        dx = piece.new_gradient(self.x)
        piece.run(moving.clear(dx.ravel()))
        piece.run(pooling.shares_above_gradient(dx, dy_by_example, *self._operands(piece)))

    def _operands(self, piece: Piece) -> tuple[Floats, ...]:
        lengths = _lengths(piece, self.x, self.length)
        weights = piece.context.weights
        return piece[self.x], lengths, weights[self.levels], weights[self.sharpness]


class AdaptiveAverage(Value):
    """Cuts a sequence of any length into so many equal `parts`, and takes the mean of each.

    forward:   y[part] = x[the real steps in that part].mean()
    backward:  dx[the real steps in that part] += dy[part] / their count
    """

    def __init__(self, x: Value, length: Value | None, parts: int) -> None:
        super().__init__((parts, x.shape[-1]), [x, length] if length else [x])
        self.x = x
        self.length = length

    def forward(self, piece: Piece) -> None:
        piece.run(pooling.part_means(piece[self], piece[self.x], _lengths(piece, self.x, self.length)))

    def backward(self, piece: Piece) -> None:
        dy = piece.gradient(self)
        dx = piece.new_gradient(self.x)
        piece.run(moving.clear(dx.ravel()))
        piece.run(pooling.part_means_gradient(dx, dy, _lengths(piece, self.x, self.length)))


class Upsample(Value):
    """Repeats each number so many `times` along each axis.

    forward:   y[patch at place] = x[place]
    backward:  dx[place] = dy[patch at place].sum()
    """

    def __init__(self, x: Value, times: int) -> None:
        super().__init__((*(side * times for side in x.shape[:-1]), x.shape[-1]), [x])
        self.x = x
        self.window = SlidingWindow((times,) * (len(x.shape) - 1), times, x.shape[:-1])

    def forward(self, piece: Piece) -> None:
        scatter_windows(piece, piece[self], self.window, piece[self.x], 1.0)

    def backward(self, piece: Piece) -> None:
        dy = piece.gradient(self)
        gather_windows(piece, piece.new_gradient(self.x), self.window, dy, 1.0)


def _lengths(piece: Piece, x: Value, length: Value | None) -> Floats:
    """Each sequence's count of real steps."""
    return piece[length][0] if length else piece.zeros((piece.batch,)) + x.shape[0]


def _as_pictures(array: Floats) -> Floats:
    """A sequence is a picture of one row."""
    return array.reshape(len(array), -1, *array.shape[-2:])
