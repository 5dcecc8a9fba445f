"""What may be written out about the data: nothing that belongs to only a few of the people in it.

`subjects` gives each row's subject as a number. Where it is None, each row is a subject of its own.
"""

import math

import numpy as np

from neurowire.arrays import Array
from neurowire.data.likeness import count_different

FEWEST_SUBJECTS = 5


def count_subjects(subjects: Array | None, rows: Array) -> int:
    """`rows` are places, or a mask."""
    if subjects is None:
        return int(np.count_nonzero(rows)) if rows.dtype == bool else len(rows)
    return count_different(subjects[rows])


def are_shared(places: Array, subjects: Array | None, categories: int) -> Array:
    """For each category, whether enough subjects have it."""
    return count_sharers(places, subjects, categories) >= FEWEST_SUBJECTS


def count_sharers(places: Array, subjects: Array | None, categories: int) -> Array:
    """For each category, how many subjects have it. `places` gives each row's category, or NaN."""
    given = ~np.isnan(places)
    held = places[given].astype(np.int64)
    if subjects is not None:
        held = np.unique(subjects[given].astype(np.int64) * categories + held) % max(1, categories)
    return np.bincount(held, minlength=categories)


def are_personal(values: Array, subjects: Array | None) -> bool:
    """Whether there are so few of these numbers that their mean and spread would give them away."""
    if len(values) < FEWEST_SUBJECTS:
        return True
    if subjects is None or count_different(subjects) >= FEWEST_SUBJECTS:
        return False
    return len(np.unique(values)) < 2 * FEWEST_SUBJECTS


def usual_range(values: Array, subjects: Array | None) -> tuple[float, float]:
    """A range that owes nothing to the most extreme subjects. The values must not be `personal`.

    It runs from the fifth lowest subject to the fifth highest. It is then widened by the room that those left out would
    take if they were evenly spaced, and rounded outwards. With few subjects it leaves out fewer, and rounds more.
    """
    lowest = highest = values
    if subjects is not None and np.ptp(subjects):
        ids, whose = np.unique(subjects, return_inverse=True)
        lowest = np.full(len(ids), np.inf)
        highest = np.full(len(ids), -np.inf)
        np.minimum.at(lowest, whose, values)
        np.maximum.at(highest, whose, values)
    skipped = min(FEWEST_SUBJECTS - 1, len(lowest) // 4)
    low = float(np.partition(lowest, skipped)[skipped])
    high = float(-np.partition(-highest, skipped)[skipped])
    low, high = min(low, high), max(low, high)
    margin = (high - low) * skipped / max(1, len(lowest) - 2 * skipped - 1)
    if low > values.min():
        low = max(low - margin, 0 if values.min() >= 0 else -math.inf)
    if high < values.max():
        high += margin
    return rounded_outwards(low, high, digits=2 if skipped == FEWEST_SUBJECTS - 1 else 1)


def shared_quantiles(scaled: Array, subjects: Array | None, most_bins: int) -> tuple[float, ...]:
    """The edges of bins that each hold about ten subjects or more.

    Each edge is the mean of five subjects' values, rounded. The four lowest and the four highest subjects take no part.
    """
    if subjects is not None:
        scaled = scaled[np.unique(subjects, return_index=True)[1]]
    skipped = FEWEST_SUBJECTS - 1
    values = np.sort(scaled[:: max(1, len(scaled) // 5000)])[skipped:-skipped]
    bins = min(most_bins, len(values) // (2 * FEWEST_SUBJECTS))
    if bins < 2:
        return ()
    firsts = np.linspace(0, len(values) - FEWEST_SUBJECTS, bins + 1).astype(int)
    return tuple(values[firsts[:, None] + np.arange(FEWEST_SUBJECTS)].mean(axis=1).round(2).tolist())


def rounded_outwards(low: float, high: float, digits: int = 2) -> tuple[float, float]:
    """To so many digits of the range's width. An end that is near 0 keeps as many digits of its own."""

    def outwards(end: float, direction: int) -> float:
        size = min(abs(end), high - low or math.inf)
        if not size:
            return 0.0
        places = digits - 1 - math.floor(math.log10(size))
        steps = math.ceil(round(direction * end * 10.0**places, 6))
        return round(direction * steps / 10.0**places, places)

    return outwards(low, -1), outwards(high, 1)


def rounded(value: float, digits: int = 2) -> float:
    """To so many significant digits."""
    return float(f"{value:.{digits}g}")


def order_of_magnitude(values: Array) -> float:
    """The power of ten that is nearest to the largest."""
    largest = float(np.abs(values).max(initial=0))
    return 10.0 ** round(math.log10(largest)) if largest else 1.0
