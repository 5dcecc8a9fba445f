"""Kernels that move numbers: from the data into a batch, between layouts, and out again."""

import numpy as np

from neurowire.engine.kernels.compiler import ONE, ZERO, Bytes, Floats, Integers, kernel, share_of
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.kernels.lanes import LANES, copy_memory, if_equal, if_greater, load, spread, store
from neurowire.engine.kernels.tiles import transpose_tile

PER_BYTE = np.float32(1 / 255)


@kernel("b n, _ n, _ _, ")
def gather(step: int, out: Floats, data: Floats, rows: Integers, first: int) -> None:
    """out = data[rows[step, first:][:len(out)]]."""
    for example in range(out.shape[0]):
        source = data[rows[step, first + example]]
        target = out[example]
        for n in range(len(target)):
            target[n] = source[n]


@kernel("b n, _ n, _ _, ")
def gather_bytes(step: int, out: Floats, data: Bytes, rows: Integers, first: int) -> None:
    """out = data[rows[step, first:][:len(out)]] / 255."""
    for example in range(out.shape[0]):
        source = data[rows[step, first + example]]
        target = out[example]
        for n in range(len(target)):
            target[n] = np.float32(source[n]) * PER_BYTE


@kernel("_ _, _, _ _, , ")
def gather_classes(step: int, out: Floats, labels: Integers, rows: Integers, first: int, lowest: int) -> None:
    """out[c, example] = 1 if the example's label is `lowest + c`, and else 0."""
    for example in range(out.shape[1]):
        label = labels[rows[step, first + example]] - lowest
        for c in range(out.shape[0]):
            out[c, example] = ONE if c == label else ZERO


@kernel("_ _ n, n _, ")
def report(step: int, out: Floats, x: Floats, first: int) -> None:
    """out[step, first:][:batch] = x.T, with x laid out (numbers, batch)."""
    for example in range(x.shape[1]):
        target = out[step, first + example]
        for n in range(len(target)):
            target[n] = x[n, example]


@kernel("n m, m n")
def transpose(out: Floats, x: Floats, part: int, parts: int) -> None:
    """out = x.T."""
    height, width = x.shape
    is_wide = width >= height  # the parts share out its longer side
    row_part, row_parts = (0, 1) if is_wide else (part, parts)
    column_part, column_parts = (part, parts) if is_wide else (0, 1)
    side = 1 if height < LANES or width < LANES else LANES
    rows = share_of(height, side, row_part, row_parts)
    columns = share_of(width, side, column_part, column_parts)
    if side == 1:
        for row in range(rows.start, rows.stop):
            for column in range(columns.start, columns.stop):
                out[np.uint64(column), np.uint64(row)] = x[np.uint64(row), np.uint64(column)]  # unsigned is faster
        return
    for column in range(columns.start, columns.stop, LANES):
        for row in range(rows.start, rows.stop, LANES):  # the last squares overlap their neighbours
            transpose_tile(out, x, min(row, height - LANES), min(column, width - LANES), height, width)


@kernel("n, n")
def copy_whole(out: Floats, x: Floats) -> None:
    """out = x, where they do not overlap."""
    copy_memory(out, x, len(x))


@kernel("n")
def clear(out: Floats) -> None:
    """out[:] = 0."""
    for n in range(len(out)):
        out[n] = ZERO


@kernel("m c n, m c n, ")
def copy(out: Grid, x: Grid, add: int) -> None:
    """out = x + (out if add else 0)."""
    for row in range(len(x.rows)):
        for column in range(len(x.columns)):
            source = x.rows[row] + x.columns[column]
            target = out.rows[row] + out.columns[column]
            for n in range(0, x.run, LANES):
                numbers = load(x.memory, source + n, x.run - n)
                if add:
                    numbers = numbers + load(out.memory, target + n, x.run - n)
                store(out.memory, target + n, x.run - n, numbers)


@kernel("n, n, n, ")
def add(y: Floats, a: Floats, b: Floats, floor: float) -> None:
    """y = max(a + b, floor): a floor of 0 is a ReLU, and −inf is none."""
    for n in range(0, len(y), LANES):
        numbers = load(a, n, len(y) - n) + load(b, n, len(y) - n)
        store(y, n, len(y) - n, if_greater(numbers, spread(floor), numbers, spread(floor)))


@kernel("b, b, , , ")
def new_lengths(out: Floats, lengths: Floats, lost: int, stride: int, repeats: int) -> None:
    """out = max(1, ceil((lengths - lost) / stride)) * repeats."""
    for example in range(len(out)):
        out[example] = max(1, (int(lengths[example]) - lost + stride - 1) // stride) * repeats


@kernel("c t b, c t b, b")
def reverse_steps(y: Floats, x: Floats, lengths: Floats) -> None:
    """y[:, t] = x[:, length - 1 - t] at each sequence's real steps, and x[:, t] at its padding."""
    channels, steps, batch = x.shape
    for c in range(channels):
        for b in range(batch):
            length = min(steps, int(lengths[b]))
            for t in range(steps):
                y[c, t, b] = x[c, length - 1 - t if t < length else t, b]


@kernel("c t b, c t b, b, , , ")
def keep_steps(y: Floats, x: Floats, lengths: Floats, only_last: int, average: int, fill: float) -> None:
    """y = x at each sequence's real steps, or at its last alone, divided by their count to `average`; else `fill`."""
    channels, steps, batch = x.shape
    for b in range(0, batch, LANES):
        length = load(lengths, b, batch - b)
        gain = ONE / (length + if_greater(length, spread(ZERO), spread(ZERO), spread(ONE))) if average else spread(ONE)
        for c in range(channels):
            for t in range(steps):
                at = (c * steps + t) * batch + b
                number = spread(np.float32(t + 1))
                kept = load(x, at, batch - b) * gain
                kept = if_equal(number, length, kept, spread(fill)) if only_last else kept
                store(y, at, batch - b, if_greater(number, length, spread(fill), kept))
