"""Ramps: each rises with one input over a short stretch, and is level on both sides of it."""

from neurowire.engine.kernels.compiler import ZERO, Floats, Integers, kernel


@kernel("r b, _ b, r, r _")
def ramps(y: Floats, x: Floats, sources: Integers, lines: Floats) -> None:
    """y = clip(x[sources] * slope + offset, low, high), where each row of `lines` has those four numbers."""
    for r in range(len(y)):
        given = x[sources[r]]
        out = y[r]
        slope, offset, low, high = lines[r, 0], lines[r, 1], lines[r, 2], lines[r, 3]
        for b in range(len(out)):
            height = given[b] * slope + offset
            out[b] = low if height < low else high if height > high else height


@kernel("_ b, r b, r b, r, r _")
def ramps_gradient(dx: Floats, dy: Floats, y: Floats, sources: Integers, lines: Floats) -> None:
    """dx[sources] += dy * slope, where y is between low and high."""
    for channel in range(len(dx)):
        for b in range(dx.shape[1]):
            dx[channel, b] = ZERO
    for r in range(len(y)):
        slope, low, high = lines[r, 0], lines[r, 2], lines[r, 3]
        for b in range(y.shape[1]):
            dx[sources[r], b] += dy[r, b] * slope if low < y[r, b] < high else ZERO
