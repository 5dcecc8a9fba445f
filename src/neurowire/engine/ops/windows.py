"""A window that slides over a picture or a sequence, as convolution and pooling both need."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import as_strided

from neurowire.engine.kernels import moving, windows
from neurowire.engine.kernels.compiler import Floats
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.piece import Piece
from neurowire.engine.values import Value
from neurowire.engine.weights import Shape, Weight


@dataclass(frozen=True)
class SlidingWindow:
    size: Shape
    stride: int
    places: Shape  # where it stops, along each axis
    dilation: int = 1  # from each number that it sees to the next

    @staticmethod
    def over(x: Value, size: Shape, stride: int = 1, dilation: int = 1) -> "SlidingWindow":
        """At every place where it fits."""
        sides = zip(x.shape[:-1], size, strict=True)
        places = tuple((side - span(width, dilation)) // stride + 1 for side, width in sides)
        return SlidingWindow(size, stride, places, dilation)

    def at_each_place(self, y: Floats) -> Grid:
        """A row for each channel. With a stride of 1, a whole line of places and the batch make one run."""
        return Grid.of(y.reshape(*y.shape[:-2], -1) if self.stride == 1 else y)

    def views(self, x: Floats) -> Grid:
        """A row for each (place in the window, channel), and the same columns as `at_each_place`. Nothing is copied."""
        channel, *sides, example = x.strides
        shape = [*self.size, len(x), *self.places, x.shape[-1]]
        strides = [*(side * self.dilation for side in sides), channel]
        strides += [*(side * self.stride for side in sides), example]
        if self.stride == 1:
            shape[-2:] = [shape[-2] * shape[-1]]
            strides[-2:] = [example]
        return Grid.of(x, as_strided(x, shape, strides), row_axes=len(self.size) + 1)


def span(size: int, dilation: int) -> int:
    """How far a window reaches along one axis, with its gaps."""
    return (size - 1) * dilation + 1


def gather_windows(piece: Piece, parts: Floats, window: SlidingWindow, whole: Floats, w: Weight | float) -> None:
    """parts[place] = (w * whole[the window at that place]).sum(), within each channel."""
    seen = window.views(whole)
    piece.run(windows.gather(window.at_each_place(parts), seen, _factors(piece, w, seen)))


def scatter_windows(piece: Piece, whole: Floats, window: SlidingWindow, parts: Floats, w: Weight | float) -> None:
    """The reverse: starting from zeros, whole[the window at each place] += w * parts[place]."""
    seen = window.views(whole)
    piece.run(moving.clear(whole.ravel()))
    piece.run(windows.scatter(seen, window.at_each_place(parts), _factors(piece, w, seen)))


def _factors(piece: Piece, w: Weight | float, seen: Grid) -> Floats:
    if isinstance(w, Weight):
        return piece.context.weights[w].ravel()
    return np.full(len(seen.rows), w, seen.memory.dtype)
