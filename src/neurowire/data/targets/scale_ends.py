"""Telling from a target's values that they lie on a scale with ends, such as a score from 1 to 5."""

import math

import numpy as np

from neurowire.arrays import Array
from neurowire.data import privacy

_USUAL_TOPS = 1, 4, 5, 6, 7, 10, 100
_WHOLES = 1, 100  # of proportions and of percentages
_LEAST_SHARE = 0.01  # of the rows, at an end
_HEAP = 1.5  # times as many rows as have the next value
_NEARLY = 0.95
_MOST_STRAYS = 0.01  # the share of the rows that may be on the wrong side of 0
_STRAYS_TO_A_TAIL = 1 / 3  # of those that a bell curve would put there

Bounds = tuple[float | None, float | None]  # the lowest value and the highest, where there is one


def bounds_of(values: Array, subjects: Array | None, unit: str) -> Bounds:
    """The ends of their scale. 0 is one, if they keep to one side of it."""
    stops_above_0 = stop_at_0(values)
    stops_below_0 = not stops_above_0 and stop_at_0(-values)
    are_strays = (values < 0) if stops_above_0 else (values > 0) & stops_below_0
    lowest, highest = _ends_of(values[~are_strays], None if subjects is None else subjects[~are_strays], unit)
    if stops_above_0 and lowest is None:
        lowest = 0.0
    if stops_below_0 and highest is None:
        highest = 0.0
    return lowest, highest


def stop_at_0(values: Array) -> bool:
    """Whether none is negative, but for strays such as a refund among costs.

    Values that may pass 0, as temperatures do, thin out gradually. Costs crowd up to it, and then stop.
    """
    negatives = np.count_nonzero(values < 0)
    if not negatives:
        return True
    if negatives > max(1, _MOST_STRAYS * len(values)) or not (values > 0).any():
        return False
    others = values.clip(0)
    in_a_bells_tail = len(values) * math.erfc(others.mean() / others.std() / math.sqrt(2)) / 2
    return bool(negatives < _STRAYS_TO_A_TAIL * in_a_bells_tail)


def _ends_of(values: Array, subjects: Array | None, unit: str) -> Bounds:
    """The lowest and the highest possible value, where there is little doubt of them.

    An end is a whole number that many subjects share. Either the values heap up there, or scales often end there.
    """
    if unit == "%" and 0 <= values.min() <= values.max() <= 100:
        return 0.0, 100.0
    levels, counts = np.unique(values, return_counts=True)
    if len(levels) < 2:
        return None, None

    def end(place: int, beside: int, is_usual: bool) -> float | None:
        is_heaped = counts[place] >= _HEAP * counts[beside]
        is_an_end = (is_usual or is_heaped) and not levels[place] % 1 and _are_many(values == levels[place], subjects)
        return float(levels[place]) if is_an_end else None

    highest = end(-1, -2, levels[-1] in _USUAL_TOPS or levels[-1] == -levels[0])
    counts_from_1 = levels[0] == 1 and not (levels % 1).any()  # as the days of a stay do
    lowest = end(0, 1, counts_from_1 or (highest is not None and levels[0] in (1, -highest)))
    return lowest, highest


def likely_top(values: Array, subjects: Array | None) -> float | None:
    """1 or 100, if many values come near to it and none passes it."""
    tops = (top for top in _WHOLES if values.max() <= top and _are_many(values >= _NEARLY * top, subjects))
    return next(tops, None)


def _are_many(rows: Array, subjects: Array | None) -> bool:
    return bool(rows.mean() >= _LEAST_SHARE) and privacy.count_subjects(subjects, rows) >= privacy.FEWEST_SUBJECTS
