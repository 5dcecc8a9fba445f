"""Intervals and paired tests. SciPy would add a fifth to the app's download; the tests check these against it."""

import functools
import math

import numpy as np

from neurowire.arrays import Array

Z = 1.959963984540054  # 95% of a normal distribution lies within this many standard deviations


def wilson_interval(right: float, count: float) -> list[float]:
    """The 95% interval of a share."""
    centre = right + Z**2 / 2
    half = Z * math.sqrt(max(0, right * (count - right)) / count + Z**2 / 4)
    return [max(0.0, (centre - half) / (count + Z**2)), min(1.0, (centre + half) / (count + Z**2))]


@functools.lru_cache(16)
def _student(freedom: int) -> tuple[Array, Array]:
    """Angles, where t = √freedom × tan(angle), and the chance that |t| is greater."""
    angles = np.linspace(0, min(np.pi / 2, 12 / math.sqrt(freedom)), 20_001)
    density = np.cos(angles) ** (freedom - 1)
    beyond = np.append(np.cumsum((density[1:] + density[:-1])[::-1])[::-1], 0)
    return angles, beyond / beyond[0]


def mean_error(values: Array, groups: Array | None) -> tuple[float, int]:
    """The standard error of their mean, and its degrees of freedom. With groups, it counts groups and not rows."""
    sums = values - values.mean()
    if groups is not None:
        sums = np.bincount(np.unique(groups, return_inverse=True)[1], sums)
    if (count := len(sums)) < 2:
        return math.inf, 1
    return math.sqrt(np.square(sums).sum() * count / (count - 1)) / len(values), count - 1


def mean_interval(values: Array, groups: Array | None = None) -> list[float] | None:
    """Student's 95% interval."""
    error, freedom = mean_error(values, groups)
    angles, chances = _student(freedom)
    half = math.sqrt(freedom) * math.tan(np.interp(0.05, chances[::-1], angles[::-1])) * error
    return [float(values.mean() - half), float(values.mean() + half)] if math.isfinite(half) else None


def share_interval(hits: Array, groups: Array | None = None) -> list[float] | None:
    """Wilson's, for as many rows as these are worth."""
    if not (count := len(hits)):
        return None
    share = float(hits.mean())
    worth = float(count)
    if groups is not None:
        error, freedom = mean_error(hits.astype(float), groups)
        worth = min(count, max(freedom + 1, share * (1 - share) / error**2)) if error else freedom + 1
    return wilson_interval(share * worth, worth)


def paired_t(differences: Array, groups: Array | None = None) -> float:
    """The two-sided p-value that their mean is 0."""
    error, freedom = mean_error(differences, groups)
    if not differences.mean():
        return 1.0
    angle = math.atan2(abs(differences.mean()), error * math.sqrt(freedom))
    return float(np.interp(angle, *_student(freedom)))


def sign_test(wins: int, losses: int) -> float:
    """The exact two-sided p-value. On the rows where just one of two models is right, it is McNemar's test."""
    count = wins + losses
    fewer = np.arange(1, min(wins, losses) + 1)
    logs = np.append(0, np.cumsum(np.log((count - fewer + 1) / fewer))) - count * math.log(2)
    return min(1.0, 2 * float(np.exp(logs).sum()))
