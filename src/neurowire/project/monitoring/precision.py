"""Comparing the rows of two files, when one of them was saved with fewer decimals than the other."""

from collections.abc import Mapping

import numpy as np

from neurowire.arrays import Array
from neurowire.data.preparation import Preparation

_MOST_DECIMALS = 7  # past which a row's keys see no difference
_SAMPLE = 2000  # rows


def shared_decimals(preparation: Preparation, old: Array, new: Array) -> dict[int, int]:
    """For the place of each column of numbers that has more decimals in one than in the other: the fewer."""
    if len(preparation.shape) != 1:
        return {}
    shared = {}
    for place in range(len(preparation.column_names)):
        if preparation.column_kind(place) == "number":
            ours, theirs = (_decimals_of(x[:: len(x) // _SAMPLE + 1, place]) for x in (old, new))
            if ours is not None and theirs is not None and ours != theirs:
                shared[place] = min(ours, theirs)
    return shared


def _decimals_of(values: Array) -> int | None:
    """None if they are all missing."""
    given = values[~np.isnan(values)].astype(float)
    if not len(given):
        return None
    enough = (one for one in range(_MOST_DECIMALS) if np.allclose(given.round(one), given, rtol=1e-7, atol=0))
    return next(enough, _MOST_DECIMALS)


def rounded(x: Array, decimals: Mapping[int, int]) -> Array:
    """Halves go away from 0, as in a spreadsheet."""
    if not decimals:
        return x
    coarse = x.astype(float)
    for place, digits in decimals.items():
        scaled = (coarse[:, place] * 10.0**digits).round(4)  # or 1.005 would be a hair short of its half
        coarse[:, place] = np.trunc(scaled + np.copysign(0.5, scaled)) / 10.0**digits
    return coarse
