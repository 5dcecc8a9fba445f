"""Dropout, with random numbers computed from a counter so that no thread's pace can change them."""

import numpy as np

from neurowire.engine.kernels.compiler import ONE, ZERO, Floats, Integers, inlined, kernel

BITS = 0xFFFF_FFFF


@inlined
def _scramble(number: int) -> int:
    """A 32-bit hash: each bit of the input flips about half of the result's."""
    number &= BITS
    number = ((number ^ (number >> 16)) * 0x21F0AAAD) & BITS
    number = ((number ^ (number >> 15)) * 0x735A2D97) & BITS
    return number ^ (number >> 15)


@kernel("n, n, , _, , ")
def drop(step: int, y: Floats, x: Floats, rate: float, clock: Integers, salt: int, first: int) -> None:
    """y = x * (random >= rate) / (1 - rate). `clock` is (steps taken, seed): the same step drops the same places."""
    key = _scramble(_scramble(_scramble(clock[1]) + salt) + clock[0] + step)
    threshold, gain = np.int64(rate * 2.0**32), ONE / (ONE - rate)
    for n in range(len(y)):
        kept = x[n] * gain
        y[n] = kept if _scramble(_scramble(first + n) ^ key) >= threshold else ZERO
