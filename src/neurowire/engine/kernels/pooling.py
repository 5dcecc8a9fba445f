"""Max pooling. Pictures are laid out (channels, height, width, batch); rows and columns left over are dropped."""

import numpy as np

from neurowire.engine.kernels.compiler import ONE, ZERO, Floats, inlined, kernel
from neurowire.engine.kernels.lanes import LANES, if_equal, if_greater, load, spread, store


@inlined
def _place(picture: Floats, channel: int, row: int, column: int) -> int:
    _, height, width, batch = picture.shape
    place: int = ((channel * height + row) * width + column) * batch
    return place


@inlined
def _pool_one(y: Floats, winner: Floats, x: Floats, down: int, across: int, fall: int, stride: int) -> None:
    channels, height, width, _ = y.shape
    tops = y.reshape((channels * height, width))
    places = winner.reshape((channels * height, width))
    numbers = x.reshape((channels, x.shape[1], x.shape[2]))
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


@kernel("c h w b, c h w b, c _ _ b, , , , ")
def max_pool(y: Floats, winner: Floats, x: Floats, down: int, across: int, fall: int, stride: int) -> None:
    """y = the largest x in each `down` × `across` patch, and winner = where in the patch it first occurs.

    Patches are `fall` rows and `stride` columns apart.
    """
    channels, height, width, batch = y.shape
    if batch == 1:  # one example would fill one lane
        if down == across == fall == stride == 2:  # the compiler unrolls sizes that it knows
            _pool_one(y, winner, x, 2, 2, 2, 2)
        else:
            _pool_one(y, winner, x, down, across, fall, stride)
        return
    for channel in range(channels):
        for row in range(height):
            for b in range(0, batch, LANES):
                count = batch - b
                for column in range(width):
                    corner = _place(x, channel, row * fall, column * stride) + b
                    best = load(x, corner, count)
                    where = spread(ZERO)
                    here = spread(ZERO)
                    for i in range(down):
                        for j in range(across):
                            other = load(x, corner + _place(x, 0, i, j), count)
                            where = if_greater(other, best, here, where)
                            best = if_greater(other, best, other, best)
                            here = here + ONE
                    store(y, _place(y, channel, row, column) + b, count, best)
                    store(winner, _place(y, channel, row, column) + b, count, where)


@kernel("c _ _ b, c h w b, c h w b, , , , ")
def max_pool_gradient(dx: Floats, dy: Floats, winner: Floats, down: int, across: int, fall: int, stride: int) -> None:
    """dx = dy at each patch's winner, and 0 in the rest of the patch. Patches that overlap add to dx."""
    overlaps = fall < down or stride < across
    channels, height, width, batch = dy.shape
    for channel in range(channels):
        for row in range(height):
            for b in range(0, batch, LANES):
                count = batch - b
                for column in range(width):
                    corner = _place(dx, channel, row * fall, column * stride) + b
                    place = _place(dy, channel, row, column) + b
                    blame = load(dy, place, count)
                    where = load(winner, place, count)
                    here = spread(ZERO)
                    for i in range(down):
                        for j in range(across):
                            at = corner + _place(dx, 0, i, j)
                            share = if_equal(where, here, blame, spread(ZERO))
                            store(dx, at, count, share + load(dx, at, count) if overlaps else share)
                            here = here + ONE
