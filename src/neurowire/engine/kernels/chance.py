"""Dropout and jitter, with random numbers computed from a counter so that no thread's pace can change them."""

import numpy as np

from neurowire.engine.kernels.compiler import ONE, ZERO, Floats, Integers, inlined, kernel, share_of

BITS = 0xFFFF_FFFF


@inlined
def _scramble(number: int) -> int:
    """A 32-bit hash: each bit of the input flips about half of the result's."""
    number &= BITS
    number = ((number ^ (number >> 16)) * 0x21F0AAAD) & BITS
    number = ((number ^ (number >> 15)) * 0x735A2D97) & BITS
    return number ^ (number >> 15)


@inlined
def key_for(clock: Integers, step: int, salt: int) -> int:
    """`clock` is (steps taken, seed), so the same step always gets the same key."""
    return _scramble(_scramble(_scramble(clock[1]) + salt) + clock[0] + step)


@inlined
def random_bits(key: int, counter: int) -> int:
    return _scramble(_scramble(counter) ^ key)


@kernel("n, n, , _, , ")
def drop(step: int, y: Floats, x: Floats, rate: float, clock: Integers, salt: int, first: int) -> None:
    """y = x * (random >= rate) / (1 - rate)."""
    key = key_for(clock, step, salt)
    threshold = np.int64(rate * 2.0**32)
    gain = ONE / (ONE - rate)
    for n in range(len(y)):
        kept = x[n] * gain
        y[n] = kept if random_bits(key, first + n) >= threshold else ZERO


@inlined
def _between(key: int, counter: int) -> float:
    """From −1 to 1."""
    return random_bits(key, counter) / 2.0**31 - 1


@kernel("c h w b, c h w b, _, , , , ")
def jitter(
    step: int,
    y: Floats,
    x: Floats,
    clock: Integers,
    first: int,
    shift: float,
    turn: float,
    flips: int,
    part: int,
    parts: int,
) -> None:
    """y = x, with each picture moved by up to `shift` of its size, turned by up to `turn` radians, and perhaps flipped.

    `flips` is 1 for left and right, or 2 for up and down too. Beyond its edge, a picture repeats its edge.
    """
    channels, height, width, batch = x.shape
    key = key_for(clock, step, 0)
    middle_row = (height - 1) / 2
    middle_column = (width - 1) / 2
    for example in range(batch):
        draws = 8 * (first + example)
        cos = np.cos(turn * _between(key, draws))
        sin = np.sin(turn * _between(key, draws))
        down = middle_row + shift * height * _between(key, draws + 1)
        across = middle_column + shift * width * _between(key, draws + 2)
        mirror = -1 if flips >= 1 and _between(key, draws + 3) < 0 else 1
        upend = -1 if flips >= 2 and _between(key, draws + 4) < 0 else 1
        for row in share_of(height, 1, part, parts):
            for column in range(width):
                v = upend * (row - middle_row)
                u = mirror * (column - middle_column)
                v, u = (
                    min(max(down + cos * v + sin * u, 0), height - 1),
                    min(max(across + cos * u - sin * v, 0), width - 1),
                )
                top, left = int(v), int(u)
                bottom = min(top + 1, height - 1)
                right = min(left + 1, width - 1)
                for c in range(channels):
                    above = x[c, top, left, example] * (1 + left - u) + x[c, top, right, example] * (u - left)
                    below = x[c, bottom, left, example] * (1 + left - u) + x[c, bottom, right, example] * (u - left)
                    y[c, row, column, example] = above + (below - above) * (v - top)
