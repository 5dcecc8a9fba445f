"""Weighted sums over a window within each channel: depthwise convolution, average pooling and upsampling.

`windows` has a row for each (place in the window, channel), and `weights` is laid out the same way.
"""

from typing import Any

from neurowire.engine.kernels.compiler import ZERO, Floats, Integers, inlined, kernel
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.kernels.lanes import LANES, load, spread, store, total


@kernel("_ p n, k p n, k")
def gather(y: Grid, windows: Grid, weights: Floats) -> None:
    """y[c] = sum over the places k of weights[k, c] * windows[k, c]."""
    channels = len(y.rows)
    for c in range(channels):
        for p in range(len(y.columns)):
            for n in range(0, y.run, LANES):
                sums = spread(ZERO)
                at = windows.columns[p] + n
                for k in range(c, len(weights), channels):
                    sums = sums + weights[k] * load(windows.memory, windows.rows[k] + at, y.run - n)
                store(y.memory, y.rows[c] + y.columns[p] + n, y.run - n, sums)


@kernel("k p n, _ p n, k")
def scatter(windows: Grid, y: Grid, weights: Floats) -> None:
    """windows[k, c] += weights[k, c] * y[c]."""
    channels = len(y.rows)
    for c in range(channels):
        for p in range(len(y.columns)):
            for k in range(c, len(weights), channels):
                source = y.rows[c] + y.columns[p]
                target = windows.rows[k] + windows.columns[p]
                for n in range(0, y.run, LANES):
                    more = weights[k] * load(y.memory, source + n, y.run - n)
                    store(windows.memory, target + n, y.run - n, load(windows.memory, target + n, y.run - n) + more)


@kernel("k, k p n, _ p n")
def correlate(out: Floats, windows: Grid, y: Grid) -> None:
    """out[k, c] = (windows[k, c] * y[c]).sum()."""
    channels = len(y.rows)
    for c in range(channels):
        for k in range(c, len(out), channels):
            sums = spread(ZERO)
            for p in range(len(y.columns)):
                mine = windows.rows[k] + windows.columns[p]
                theirs = y.rows[c] + y.columns[p]
                for n in range(0, y.run, LANES):
                    sums = sums + load(windows.memory, mine + n, y.run - n) * load(y.memory, theirs + n, y.run - n)
            out[k] = total(sums)


MIXED = 6


@inlined
def _mix_one(
    out: Floats, target: int, x: Floats, starts: tuple[Any, ...], gains: tuple[Any, ...], at: int, count: int, add: int
) -> None:
    sums = load(out, target, count) if add else spread(ZERO)
    for k in range(MIXED):
        sums = sums + gains[k] * load(x, starts[k] + at, count)
    store(out, target, count, sums)


@kernel("m c n, _ c n, m k, m k, ")
def mix(out: Grid, x: Grid, sources: Integers, factors: Floats, add: int) -> None:
    """out[row] = the sum, over MIXED values of k, of factors[row, k] * x[sources[row, k]]. Or it can `add` that."""
    whole = x.run // LANES * LANES
    rest = x.run % LANES
    for column in range(len(x.columns)):
        for row in range(len(out.rows)):
            s = sources[row]
            f = factors[row]
            at = x.columns[column]
            target = out.rows[row] + out.columns[column]
            starts = x.rows[s[0]], x.rows[s[1]], x.rows[s[2]], x.rows[s[3]], x.rows[s[4]], x.rows[s[5]]
            gains = f[0], f[1], f[2], f[3], f[4], f[5]  # as tuples, these stay in registers
            for n in range(0, whole, LANES):
                _mix_one(out.memory, target + n, x.memory, starts, gains, at + n, LANES, add)
            if rest:
                _mix_one(out.memory, target + whole, x.memory, starts, gains, at + whole, rest, add)
