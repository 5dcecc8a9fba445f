"""Operations that only rearrange numbers. Each gradient simply goes back to where each number came from."""

from collections.abc import Sequence

import numpy as np

from neurowire.engine.kernels import moving
from neurowire.engine.kernels.compiler import Floats
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.piece import Piece
from neurowire.engine.values import Value
from neurowire.engine.weights import Shape


class Place(Value):
    """Copies each input to its own corner of an array of zeros, or of another `fill`. This pads, and concatenates.

    forward:   y[the region of x] = x
    backward:  dx = dy[the region of x]
    """

    def __init__(self, shape: Shape, parts: Sequence[tuple[Value, Shape]] = (), fill: float = 0) -> None:
        super().__init__(shape, [x for x, _ in parts])
        self.parts = parts
        self.fill = fill
        self.reach = -min((corner[0] for _, corner in parts), default=0)

    def forward(self, piece: Piece) -> None:
        if self.fill:
            piece[self][...] = self.fill
        for x, corner in self.parts:
            piece.run(moving.copy(_region(piece[self], corner, x.shape), _region(piece[x], None, x.shape), False))

    def backward(self, piece: Piece) -> None:
        for x, corner in self.parts:
            if x.learns:
                dy = _region(piece.gradient(self), corner, x.shape)
                piece.run(moving.copy(_region(piece.new_gradient(x), None, x.shape), dy, False))


class Crop(Value):
    """A part of a picture or of a sequence, from a corner.

    forward:   y = x[the region of y]
    backward:  dx[the region of y] = dy, and the rest of dx is 0
    """

    def __init__(self, x: Value, corner: Shape, places: Shape) -> None:
        super().__init__((*places, x.shape[-1]), [x])
        self.x = x
        self.corner = corner
        self.reach = corner[0]

    def forward(self, piece: Piece) -> None:
        piece.run(moving.copy(_region(piece[self], None, self.shape), self._kept(piece[self.x]), False))

    def backward(self, piece: Piece) -> None:
        dy = _region(piece.gradient(self), None, self.shape)
        piece.run(moving.copy(self._kept(piece.new_gradient(self.x, partly=True)), dy, False))

    def _kept(self, x: Floats) -> Grid:
        return _region(x, (*self.corner, 0), self.shape)


class ChannelSlice(Value):
    """Some neighbouring channels.

    forward:   y = x[span]
    backward:  dx[span] = dy, and the rest of dx is 0
    """

    def __init__(self, x: Value, span: slice) -> None:
        super().__init__((*x.shape[:-1], span.stop - span.start), [x])
        self.x = x
        self.span = span

    def forward(self, piece: Piece) -> None:
        piece[self] = piece[self.x][self.span]

    def backward(self, piece: Piece) -> None:
        dx = piece.new_gradient(self.x, partly=True)[self.span]
        dy = piece.gradient(self)
        piece.run(moving.copy(Grid.of(dx.reshape(1, -1)), Grid.of(dy.reshape(1, -1)), False))


class Stack(Value):
    """A sequence, from its steps.

    forward:   y[:, t] = the input for step t
    backward:  the gradient of that input = dy[:, t]
    """

    def __init__(self, steps: Sequence[Value]) -> None:
        super().__init__((len(steps), *steps[0].shape), steps)
        self.steps = dict(enumerate(steps))

    def forward(self, piece: Piece) -> None:
        y = piece[self]
        for step, x in enumerate(self.inputs):
            piece.run(moving.copy(Grid.of(y, y[:, step]), Grid.of(piece[x]), False))

    def backward(self, piece: Piece) -> None:
        dy = piece.gradient(self)
        for step, x in enumerate(self.inputs):
            if x.learns:
                piece.run(moving.copy(Grid.of(piece.new_gradient(x)), Grid.of(dy, dy[:, step]), False))


class TimeStep(Value):
    """One step of a sequence.

    forward:   y = x[:, step]
    backward:  dx[:, step] = dy
    """

    def __init__(self, x: Value, step: int) -> None:
        super().__init__(x.shape[1:], [x])
        self.x = x
        self.step = step

    def forward(self, piece: Piece) -> None:
        x = piece[self.x]
        piece.run(moving.copy(Grid.of(piece[self]), Grid.of(x, x[:, self.step]), False))

    def backward(self, piece: Piece) -> None:
        dx = piece.new_gradient_by_steps(self.x)
        piece.run(moving.copy(Grid.of(dx, dx[:, self.step]), Grid.of(piece.gradient(self)), False))


def step_of(x: Value, step: int) -> Value:
    """One step of a sequence. Anything else is its own only step."""
    if len(x.shape) != 2:
        return x
    step %= x.shape[0]
    if step not in x.steps:
        x.steps[step] = TimeStep(x, step)
    return x.steps[step]


class Reshaped(Value):
    """The same numbers in another shape, read and written channels last.

    forward:   y = x.reshape(shape)
    backward:  dx = dy.reshape(x.shape)
    """

    def __init__(self, x: Value, shape: Shape) -> None:
        super().__init__(shape, [x])
        self.x = x

    def forward(self, piece: Piece) -> None:
        piece.run(moving.copy(in_a_row(piece[self]), in_a_row(piece[self.x]), False))

    def backward(self, piece: Piece) -> None:
        dy = piece.gradient(self)
        piece.run(moving.copy(in_a_row(piece.new_gradient(self.x)), in_a_row(dy), False))


def by_channel(array: Floats) -> Floats:
    """A row for each channel, and a column for each place in each example."""
    return array.reshape(len(array), -1)


def in_a_row(array: Floats) -> Grid:
    """A row for each of an example's numbers, in the order that users know: channels last."""
    return Grid.of(array, np.moveaxis(array, 0, -2), row_axes=array.ndim - 1)


def pad(x: Value, margins: Shape) -> Value:
    """So many more rows and columns of zeros, shared between the two sides; an odd one goes last."""
    if not any(margins):
        return x
    sides = [side + margin for side, margin in zip(x.shape, margins, strict=False)]
    before = [margin // 2 for margin in margins]
    return Place((*sides, x.shape[-1]), [(x, (*before, 0))])


def side_by_side(values: Sequence[Value]) -> Value:
    """Joined along the channels."""
    places = values[0].shape[:-1]
    parts = []
    channels = 0
    for x in values:
        parts.append((x, (*[0] * len(places), channels)))
        channels += x.shape[-1]
    return Place((*places, channels), parts) if len(values) > 1 else values[0]


def _region(array: Floats, corner: Shape | None, shape: Shape) -> Grid:
    spans = [slice(start, start + size) for start, size in zip(corner or (0,) * len(shape), shape, strict=True)]
    view = array[(spans[-1], *spans[:-1])]
    return Grid.of(array, view.reshape(*view.shape[:-2], -1, copy=False) if view.ndim > 2 else view)
