"""Tables of pixels, with one square grey picture in each row."""

import math
from collections.abc import Sequence

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.tables.table import Table

SMALLEST_SIDE = 8


def side_of(count: int) -> int:
    """0 if so many pixels make no square."""
    return side if (side := math.isqrt(count)) ** 2 == count and side >= SMALLEST_SIDE else 0


def label_column(table: Table) -> str | None:
    """The first or the last, if it holds classes and the others could be a picture."""
    columns = list(table.columns.values())
    ends = [columns[0], columns[-1]] if side_of(len(columns) - 1) else []
    return next((one.name for one in ends if one.kind == "category" or one.is_like_classes), None)


def numbers(table: Table, names: Sequence[str], rows: slice | Array = slice(None)) -> Array:
    return np.nan_to_num(np.array([table.columns[name].values[rows] for name in names], np.float32).T, copy=False)


def are_pixels(table: Table, names: Sequence[str]) -> bool:
    """A pixel is more like the one below it than like one half a row away, as a spectrum's numbers are not."""
    if not (side := side_of(len(names))) or any(table.columns[name].kind != "number" for name in names):
        return False
    some = numbers(table, names, slice(500))
    below, along = (np.abs(some[:, lag:] - some[:, :-lag]).mean() for lag in (side, side // 2))
    return bool(below < 0.7 * along)


def range_of(values: Array) -> tuple[float, float]:
    """The usual range that holds them."""
    low, high = float(values.min()), float(values.max())
    return (low, max(high, -low)) if low < 0 else (0, next((top for top in (1, 16, 255) if high <= top), high))


def pictures_in(table: Table, choices: Choices, rows: slice | Array = slice(None)) -> Array:
    black, white = choices.pixel_range or (0, 255)
    return pictures(numbers(table, choices.inputs, rows), black, white)


def pictures(values: Array, black: float, white: float) -> Array:
    side = side_of(values.shape[1])
    return np.asarray(((values - black) * (255 / (white - black or 1))).clip(0, 255).round(), np.uint8).reshape(
        -1, side, side
    )
