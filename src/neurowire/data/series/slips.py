"""Values that can only be slips of the finger. A window is long, so one would spoil years of forecasts."""

import numpy as np

from neurowire.arrays import Array

_FEWEST_VALUES = 12
_SKIPPED = 2  # at each end of a series' sorted values, to find its range
_FAR = 20  # such ranges


def are_slips(values: Array, series: Array) -> Array:
    """Each is alone, and far outside its series' range. The latest value is never one, since it may be news."""
    known = np.flatnonzero(~np.isnan(values))
    _, firsts, whose, counts = np.unique(series[known], return_index=True, return_inverse=True, return_counts=True)
    given = values[known]
    ordered = given[np.lexsort((given, whose))]
    skipped = np.where(counts < _FEWEST_VALUES, 0, _SKIPPED)
    low = ordered[firsts + skipped][whose]
    high = ordered[firsts + counts - 1 - skipped][whose]
    is_far = (high > low) & (np.maximum(given - high, low - given) > _FAR * (high - low))
    is_followed = np.diff(whose, append=-1) == 0
    slips = np.zeros(len(values), bool)
    slips[known] = is_far & is_followed & ~np.roll(is_far, 1) & ~np.roll(is_far, -1)
    return slips
