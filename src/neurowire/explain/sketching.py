"""Changing a sequence by drawing on it, to see what the network makes of that."""

import numpy as np

from neurowire.arrays import Array
from neurowire.data.dataset import lengths_of

Point = tuple[int, float]  # a step, counted from 0, and a value


def with_stroke(example: Array, channel: int, start: Point, end: Point) -> Array:
    """A copy, in which one channel follows a straight line between two points.

    Drawing past the end of a short recording makes it longer: each channel keeps its last value up to there.
    """
    drawn = example.astype(float)
    (first, first_value), (last, last_value) = sorted((start, end))
    length = int(lengths_of(example[None])[0])
    drawn[length : last + 1] = drawn[length - 1]
    drawn[first : last + 1, channel] = np.linspace(first_value, last_value, last - first + 1)
    drawn[end[0], channel] = end[1]  # a stroke within one step ends where the pen does
    return drawn
