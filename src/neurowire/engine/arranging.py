"""Operations that only rearrange numbers. Blame simply goes back to where each number came from."""

from collections.abc import Sequence

import numpy as np

from neurowire.engine.kernels import moving
from neurowire.engine.kernels.compiler import Floats
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.piece import Piece
from neurowire.engine.values import Shape, Value


class Place(Value):
    """y = zeros, or another `fill`, with each input copied to its own corner: padding, or values side by side."""

    def __init__(self, shape: Shape, parts: Sequence[tuple[Value, Shape]] = (), fill: float = 0) -> None:
        super().__init__(shape, [x for x, _ in parts])
        self.parts = parts
        self.fill = fill

    def forward(self, piece: Piece) -> None:
        if self.fill:
            piece[self][...] = self.fill
        for x, corner in self.parts:
            piece.run(moving.copy(_region(piece[self], corner, x.shape), _region(piece[x], None, x.shape), False))

    def backward(self, piece: Piece) -> None:
        for x, corner in self.parts:
            if x.learns:
                dy = _region(piece.blame(self), corner, x.shape)
                piece.run(moving.copy(_region(piece.pass_blame(x), None, x.shape), dy, False))


class Channels(Value):
    """y = x[..., span]."""

    def __init__(self, x: Value, span: slice) -> None:
        super().__init__((*x.shape[:-1], span.stop - span.start), [x])
        self.x = x
        self.span = span

    def forward(self, piece: Piece) -> None:
        piece[self] = piece[self.x][self.span]

    def backward(self, piece: Piece) -> None:
        dx = piece.pass_blame(self.x, partly=True)[self.span]
        dy = piece.blame(self)
        piece.run(moving.copy(Grid.of(dx.reshape(1, -1)), Grid.of(dy.reshape(1, -1)), False))


class Stack(Value):
    """A sequence, from its steps."""

    def __init__(self, steps: Sequence[Value]) -> None:
        super().__init__((len(steps), *steps[0].shape), steps)
        self.steps = dict(enumerate(steps))

    def forward(self, piece: Piece) -> None:
        y = piece[self]
        for step, x in enumerate(self.inputs):
            piece.run(moving.copy(Grid.of(y, y[:, step]), Grid.of(piece[x]), False))

    def backward(self, piece: Piece) -> None:
        dy = piece.blame(self)
        for step, x in enumerate(self.inputs):
            if x.learns:
                piece.run(moving.copy(Grid.of(piece.pass_blame(x)), Grid.of(dy, dy[:, step]), False))


class TimeStep(Value):
    """y = x[step], of a sequence."""

    def __init__(self, x: Value, step: int) -> None:
        super().__init__(x.shape[1:], [x])
        self.x = x
        self.step = step

    def forward(self, piece: Piece) -> None:
        x = piece[self.x]
        piece.run(moving.copy(Grid.of(piece[self]), Grid.of(x, x[:, self.step]), False))

    def backward(self, piece: Piece) -> None:
        dx = piece.pass_blame_by_steps(self.x)
        piece.run(moving.copy(Grid.of(dx, dx[:, self.step]), Grid.of(piece.blame(self)), False))


def step_of(x: Value, step: int) -> Value:
    """One step of a sequence. Anything else is its own only step."""
    if len(x.shape) != 2:
        return x
    step %= x.shape[0]
    if step not in x.steps:
        x.steps[step] = TimeStep(x, step)
    return x.steps[step]


class Reshaped(Value):
    """The same numbers in another shape, read and written channels last."""

    def __init__(self, x: Value, shape: Shape) -> None:
        super().__init__(shape, [x])
        self.x = x

    def forward(self, piece: Piece) -> None:
        piece.run(moving.copy(in_a_row(piece[self]), in_a_row(piece[self.x]), False))

    def backward(self, piece: Piece) -> None:
        dy = piece.blame(self)
        piece.run(moving.copy(in_a_row(piece.pass_blame(self.x)), in_a_row(dy), False))


def in_a_row(array: Floats) -> Grid:
    """A row for each of an example's numbers, in the order that users know: channels last."""
    return Grid.of(array, np.moveaxis(array, 0, -2), row_axes=array.ndim - 1)


def pad(x: Value, margins: Shape) -> Value:
    """So many more rows and columns of zeros, shared between the two sides; an odd one goes last."""
    shape = (*(side + margin for side, margin in zip(x.shape, margins, strict=False)), x.shape[-1])
    return Place(shape, [(x, (*(margin // 2 for margin in margins), 0))]) if any(margins) else x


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
