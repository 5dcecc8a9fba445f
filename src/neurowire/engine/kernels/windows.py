"""Weighted sums over a window within each channel: depthwise convolution, average pooling and upsampling.

`windows` has a row for each (place in the window, channel), and `weights` is laid out the same way.
"""

from neurowire.engine.kernels.compiler import ZERO, Floats, kernel
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.kernels.lanes import LANES, load, spread, store, total


@kernel("_ p n, k p n, k")
def gather(y: Grid, windows: Grid, weights: Floats) -> None:
    """y[c] = sum over the places k of weights[k, c] * windows[k, c]."""
    channels = len(y.rows)
    for c in range(channels):
        for p in range(len(y.columns)):
            for n in range(0, y.run, LANES):
                sums, at = spread(ZERO), windows.columns[p] + n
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
                source, target = y.rows[c] + y.columns[p], windows.rows[k] + windows.columns[p]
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
                mine, theirs = windows.rows[k] + windows.columns[p], y.rows[c] + y.columns[p]
                for n in range(0, y.run, LANES):
                    sums = sums + load(windows.memory, mine + n, y.run - n) * load(y.memory, theirs + n, y.run - n)
            out[k] = total(sums)
