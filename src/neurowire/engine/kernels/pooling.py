"""Max pooling. Pictures are laid out (channels, height, width, batch); rows and columns left over are dropped."""

import numpy as np

from neurowire.engine.kernels.compiler import ONE, ZERO, Floats, inlined, kernel
from neurowire.engine.kernels.lanes import LANES, if_equal, if_greater, load, spread, store


@inlined
def _place(picture: Floats, channel: int, row: int, column: int) -> int:
    _, height, width, batch = picture.shape
    place: int = ((channel * height + row) * width + column) * batch
    return place


@kernel("c h w b, c h w b, c _ _ b, , ")
def max_pool(y: Floats, winner: Floats, x: Floats, down: int, across: int) -> None:
    """y = the largest x in each `down` × `across` patch, and winner = where in the patch it first occurs."""
    channels, height, width, batch = y.shape
    if batch == 1:  # one example would fill one lane
        for channel, row, column in np.ndindex(channels, height, width):
            top, place = x[channel, row * down, column * across, 0], 0
            for i in range(down):
                for j in range(across):
                    number = x[channel, row * down + i, column * across + j, 0]
                    top, place = (top, place) if number <= top else (number, i * across + j)
            y[channel, row, column, 0], winner[channel, row, column, 0] = top, place
        return
    for channel in range(channels):
        for row in range(height):
            for b in range(0, batch, LANES):
                count = batch - b
                for column in range(width):
                    corner = _place(x, channel, row * down, column * across) + b
                    best, where, here = load(x, corner, count), spread(ZERO), spread(ZERO)
                    for i in range(down):
                        for j in range(across):
                            other = load(x, corner + _place(x, 0, i, j), count)
                            where = if_greater(other, best, here, where)
                            best = if_greater(other, best, other, best)
                            here = here + ONE
                    store(y, _place(y, channel, row, column) + b, count, best)
                    store(winner, _place(y, channel, row, column) + b, count, where)


@kernel("c _ _ b, c h w b, c h w b, , ")
def max_pool_gradient(dx: Floats, dy: Floats, winner: Floats, down: int, across: int) -> None:
    """dx = dy at each patch's winner, and 0 in the rest of the patch."""
    channels, height, width, batch = dy.shape
    for channel in range(channels):
        for row in range(height):
            for b in range(0, batch, LANES):
                count = batch - b
                for column in range(width):
                    corner = _place(dx, channel, row * down, column * across) + b
                    place = _place(dy, channel, row, column) + b
                    blame, where, here = load(dy, place, count), load(winner, place, count), spread(ZERO)
                    for i in range(down):
                        for j in range(across):
                            store(dx, corner + _place(dx, 0, i, j), count, if_equal(where, here, blame, spread(ZERO)))
                            here = here + ONE
