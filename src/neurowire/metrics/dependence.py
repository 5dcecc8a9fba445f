"""How far some rows depend on each other, and so how much less they tell than independent rows would."""

import math
from dataclasses import dataclass, replace

import numpy as np

from neurowire.arrays import Array

_SLOWEST_WAVES = 3  # whose share of the variance shows how slowly a series wanders
_ROWS_FOR_A_WAVE = 3  # independent rows' worth
_MOST_WAVES = 200
FEWEST_IN_TIME = 7  # independent rows' worth. Errors that are worth fewer cannot be told from a random walk


@dataclass(frozen=True, eq=False)
class Dependence:
    """By default, the rows are independent."""

    groups: Array | None = None  # rows that share one are of one subject
    times: Array | None = None  # rows that are close in time err alike. It is not used where there are groups
    worth: float = math.inf  # in time: how many independent rows they are worth
    inflation: float = 1  # of a variance. In cross-validation it is 2, since each row also trains the others' models
    series: Array | None = None  # for each row, if they are the steps of series

    @classmethod
    def in_time(cls, times: Array, *errors: Array, horizon: int = 1) -> "Dependence":
        """Going by whichever of some measures of the rows' errors is the most persistent.

        The forecasts over one `horizon` share their start, and so its luck, even where their errors do not show it.
        """
        order = np.argsort(times, kind="stable")
        worth = min(_worth(values[order]) for values in errors)
        if horizon > 1:
            worth = min(worth, max(FEWEST_IN_TIME, _ROWS_FOR_A_WAVE * len(np.unique(times)) / horizon))
        return cls(times=times, worth=worth)

    def only(self, places: Array) -> "Dependence":
        groups = None if self.groups is None else self.groups[places]
        times = None if self.times is None else self.times[places]
        series = None if self.series is None else self.series[places]
        return replace(self, groups=groups, times=times, series=series)

    @property
    def wanders(self) -> bool:
        """Whether the errors drift so slowly that any score may be the luck of one stretch of time."""
        return self.worth < FEWEST_IN_TIME

    def count(self, among: Array) -> float:
        """Of the independent units among the rows that are marked."""
        if self.groups is not None:
            return len(np.unique(self.groups[among]))
        return min(int(np.count_nonzero(among)), self.worth)

    def mean_error(self, values: Array) -> tuple[float, int]:
        """The standard error of the mean of a value for each row, and its degrees of freedom."""
        if len(values) < 2:
            return math.inf, 1
        deviations = values - values.mean()
        if self.wanders:
            return wandering_error(deviations)
        if self.groups is not None:
            variance, freedom = _between_groups(deviations, self.groups)
        elif self.times is not None:
            variance, freedom = _over_time(deviations[np.argsort(self.times, kind="stable")], self.worth)
        else:
            freedom = len(values) - 1
            variance = np.square(deviations).sum() / freedom / len(values)
        return math.sqrt(variance * self.inflation), freedom


def wandering_error(deviations: Array) -> tuple[float, int]:
    """A random walk's mean has twice the variance that its values have about that mean, and few degrees of freedom."""
    return math.sqrt(2 * np.square(deviations).mean()), 2


def _between_groups(deviations: Array, groups: Array) -> tuple[float, int]:
    """Groups of unequal size count as fewer, by Kish's rule."""
    _, places, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        return math.inf, 1
    shares = sizes / len(deviations)
    sums = np.bincount(places, deviations)
    variance = (np.square(sums) / (1 - shares)).sum() / len(deviations) ** 2
    return float(variance), max(1, round(1 / np.square(shares).sum()) - 1)


def _over_time(deviations: Array, worth: float) -> tuple[float, int]:
    """The equal-weighted cosine estimate (Lazarus, Lewis, Stock and Watson, 2018), which follows Student's law."""
    rows = len(deviations)
    waves = int(np.clip(min(worth, rows) / _ROWS_FOR_A_WAVE, 1, _MOST_WAVES))
    return float(np.square(_amplitudes(deviations, waves)).mean() / rows), waves


def _amplitudes(values: Array, waves: int) -> Array:
    """Of the slowest cosines: the start of the orthonormal discrete cosine transform."""
    rows = len(values)
    turns = np.arange(1, waves + 1)
    spectrum = np.fft.rfft(values, 2 * rows)[turns] * np.exp(-0.5j * np.pi * turns / rows)
    return np.asarray(math.sqrt(2 / rows) * spectrum.real)


def _worth(values: Array) -> float:
    """The lower of two estimates: from each row's likeness to the next, and from the slowest waves."""
    rows = len(values)
    deviations = values - values.mean()
    total = float(np.square(deviations).sum())
    if rows <= 2 * _SLOWEST_WAVES or not total:
        return rows
    correlation = max(0.0, float(deviations[1:] @ deviations[:-1]) / total)
    slow = float(np.square(_amplitudes(deviations, _SLOWEST_WAVES)).mean())
    return min(rows * (1 - correlation) / (1 + correlation), total / slow if slow else math.inf)
