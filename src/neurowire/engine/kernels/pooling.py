"""Pooling by the maximum, by the share of steps above a level, and into a fixed number of parts.

Pictures are laid out (channels, height, width, batch); rows and columns left over are dropped.
"""

import numpy as np

from neurowire.engine.kernels.compiler import HALF, ONE, ZERO, Floats, inlined, kernel
from neurowire.engine.kernels.grid import reshaped
from neurowire.engine.kernels.lanes import LANES, if_equal, if_greater, load, spread, store, total


@inlined
def _place(picture: Floats, channel: int, row: int, column: int) -> int:
    _, height, width, batch = picture.shape
    place: int = ((channel * height + row) * width + column) * batch
    return place


@inlined
def _pool_one(y: Floats, winner: Floats, x: Floats, down: int, across: int, fall: int, stride: int) -> None:
    channels, height, width, _ = y.shape
    tops = reshaped(y, (channels * height, width))
    places = reshaped(winner, (channels * height, width))
    numbers = reshaped(x, (channels, x.shape[1], x.shape[2]))
    for channel in range(channels):
        for row in range(height):
            for column in range(width):  # an unsigned index needs no check for counting from the end
                top = numbers[channel, row * fall, np.uint64(column * stride)]
                place = ZERO
                for i in range(down):
                    for j in range(across):
                        number = numbers[channel, row * fall + i, np.uint64(column * stride + j)]
                        place = max(place, np.float32(i * across + j) * np.float32(number > top))  # with no branch
                        top = max(top, number)
                tops[channel * height + row, column] = top
                places[channel * height + row, column] = place


@inlined
def _pool(y: Floats, winner: Floats, x: Floats, down: int, across: int, fall: int, stride: int) -> None:
    channels, height, width, batch = y.shape
    if batch == 1:  # one example would fill one lane
        _pool_one(y, winner, x, down, across, fall, stride)
        return
    for channel in range(channels):
        for row in range(height):
            for b in range(0, batch, LANES):
                count = batch - b
                corner = _place(x, channel, row * fall, 0) + b
                place = _place(y, channel, row, 0) + b
                for _ in range(width):
                    best = load(x, corner, count)
                    where = spread(ZERO)
                    for i in range(down):
                        for j in range(across):
                            other = load(x, corner + _place(x, 0, i, j), count)
                            where = if_greater(other, best, spread(np.float32(i * across + j)), where)
                            best = if_greater(other, best, other, best)
                    store(y, place, count, best)
                    store(winner, place, count, where)
                    corner += stride * batch
                    place += batch


@kernel("c h w b, c h w b, c _ _ b, , , , ")
def max_pool(y: Floats, winner: Floats, x: Floats, down: int, across: int, fall: int, stride: int) -> None:
    """y = the largest x in each `down` × `across` patch, and winner = where in the patch it first occurs.

    Patches are `fall` rows and `stride` columns apart.
    """
    if down == across == fall == stride == 2:  # the compiler unrolls sizes that it knows
        _pool(y, winner, x, 2, 2, 2, 2)
    else:
        _pool(y, winner, x, down, across, fall, stride)


@inlined
def _unpool(dx: Floats, dy: Floats, winner: Floats, down: int, across: int, fall: int, stride: int) -> None:
    overlaps = fall < down or stride < across
    channels, height, width, batch = dy.shape
    for channel in range(channels):
        for row in range(height):
            for b in range(0, batch, LANES):
                count = batch - b
                corner = _place(dx, channel, row * fall, 0) + b
                place = _place(dy, channel, row, 0) + b
                for _ in range(width):
                    blame = load(dy, place, count)
                    where = load(winner, place, count)
                    for i in range(down):
                        for j in range(across):
                            at = corner + _place(dx, 0, i, j)
                            share = if_equal(where, spread(np.float32(i * across + j)), blame, spread(ZERO))
                            store(dx, at, count, share + load(dx, at, count) if overlaps else share)
                    corner += stride * batch
                    place += batch


@kernel("c _ _ b, c h w b, c h w b, , , , ")
def max_pool_gradient(dx: Floats, dy: Floats, winner: Floats, down: int, across: int, fall: int, stride: int) -> None:
    """dx = dy at each patch's winner, and 0 in the rest of the patch. Patches that overlap add to dx."""
    if down == across == fall == stride == 2:
        _unpool(dx, dy, winner, 2, 2, 2, 2)
    else:
        _unpool(dx, dy, winner, down, across, fall, stride)


@kernel("b c k, c t b, b, c k, c k")
def shares_above(y: Floats, x: Floats, lengths: Floats, levels: Floats, sharpness: Floats) -> None:
    """y[b, c, k] = the mean, over the real steps t, of clip((x[c, t, b] - levels[c, k]) * sharpness[c, k] + ½, 0, 1).

    The vectors go along the levels, so a single long sequence fills them as well as a whole batch does.
    """
    batch, channels, count = y.shape
    for c in range(channels):
        for k in range(0, count, LANES):
            level = load(levels, c * count + k, count - k)
            slope = load(sharpness, c * count + k, count - k)
            for b in range(batch):
                steps = max(1, min(int(lengths[b]), x.shape[1]))
                sums = spread(ZERO)
                for t in range(steps):
                    above = (x[c, t, b] - level) * slope + HALF
                    above = if_greater(above, spread(ZERO), above, spread(ZERO))
                    sums = sums + if_greater(spread(ONE), above, above, spread(ONE))
                store(y, (b * channels + c) * count + k, count - k, sums / np.float32(steps))


@kernel("c t b, b c k, c t b, b, c k, c k")
def shares_above_gradient(
    dx: Floats, dy: Floats, x: Floats, lengths: Floats, levels: Floats, sharpness: Floats
) -> None:
    """dx[c, t, b] += dy[b, c, k] * sharpness[c, k] / the count of real steps, for each level k that x is close to."""
    batch, channels, count = dy.shape
    for c in range(channels):
        for k in range(0, count, LANES):
            level = load(levels, c * count + k, count - k)
            slope = load(sharpness, c * count + k, count - k)
            for b in range(batch):
                steps = max(1, min(int(lengths[b]), x.shape[1]))
                blame = load(dy, (b * channels + c) * count + k, count - k) * slope / np.float32(steps)
                for t in range(steps):
                    away = (x[c, t, b] - level) * slope
                    dx[c, t, b] += total(if_greater(spread(HALF * HALF), away * away, blame, spread(ZERO)))


@inlined
def _stretch(part: int, parts: int, length: float, steps: int) -> tuple[int, int]:
    """Where one of several equal parts of a sequence starts and stops. Two parts share any step between them."""
    real = max(1, min(int(length), steps))
    return part * real // parts, ((part + 1) * real + parts - 1) // parts


@kernel("c p b, c _ b, b")
def part_means(y: Floats, x: Floats, lengths: Floats) -> None:
    """y[c, p, b] = the mean of x[c, :, b] over the pth part of its real steps."""
    channels, parts, batch = y.shape
    for b in range(batch):
        for p in range(parts):
            start, stop = _stretch(p, parts, lengths[b], x.shape[1])
            for c in range(channels):
                added = ZERO
                for t in range(start, stop):
                    added += x[c, t, b]
                y[c, p, b] = added / np.float32(stop - start)


@kernel("c _ b, c p b, b")
def part_means_gradient(dx: Floats, dy: Floats, lengths: Floats) -> None:
    """dx[c, t, b] += dy[c, p, b] / the count of steps in that part, for each part p that holds t."""
    channels, parts, batch = dy.shape
    for b in range(batch):
        for p in range(parts):
            start, stop = _stretch(p, parts, lengths[b], dx.shape[1])
            for c in range(channels):
                for t in range(start, stop):
                    dx[c, t, b] += dy[c, p, b] / np.float32(stop - start)
