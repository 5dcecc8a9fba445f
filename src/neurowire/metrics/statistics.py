"""Intervals and paired tests. SciPy would add a fifth to the app's download; the tests check these against it."""

import functools
import math

import numpy as np

from neurowire.arrays import Array
from neurowire.metrics.dependence import Dependence

Z = 1.959963984540054  # 95% of a normal distribution lies within this many standard deviations
_SKEWED = 2  # as an exponential distribution is
INDEPENDENT = Dependence()


def ranks_of(values: Array) -> Array:
    """From 0 to 1, and the same for equal values. A missing value stays missing."""
    given = ~np.isnan(values)
    _, places, counts = np.unique(values[given], return_inverse=True, return_counts=True)
    ranks = np.full(len(values), np.nan)
    ranks[given] = (np.cumsum(counts) - counts / 2)[places] / max(1, len(places))
    return ranks


def wilson_interval(share: float, count: float, z: float = Z) -> list[float]:
    """The 95% interval of a share of so many rows."""
    centre = share * count + z**2 / 2
    half = z * math.sqrt(max(0, share * (1 - share)) * count + z**2 / 4)
    return [max(0.0, (centre - half) / (count + z**2)), min(1.0, (centre + half) / (count + z**2))]


@functools.lru_cache(16)
def _student(freedom: int) -> tuple[Array, Array]:
    """Angles, where t = √freedom × tan(angle), and the chance that |t| is greater."""
    angles = np.linspace(0, min(np.pi / 2, 12 / math.sqrt(freedom)), 20_001)
    density = np.cos(angles) ** (freedom - 1)
    beyond = np.append(np.cumsum((density[1:] + density[:-1])[::-1])[::-1], 0)
    return angles, beyond / beyond[0]


def student_quantile(freedom: int) -> float:
    """95% of Student's distribution lies within this many standard errors."""
    angles, chances = _student(freedom)
    return math.sqrt(freedom) * math.tan(np.interp(0.05, chances[::-1], angles[::-1]))


def mean_interval(values: Array, dependence: Dependence = INDEPENDENT) -> list[float] | None:
    """Student's 95% interval."""
    error, freedom = dependence.mean_error(values)
    half = student_quantile(freedom) * error
    return [float(values.mean() - half), float(values.mean() + half)] if math.isfinite(half) else None


def error_interval(errors: Array, dependence: Dependence = INDEPENDENT) -> list[float] | None:
    """Student's. Where a few errors are far the largest, its top is raised by Hall's transformation (1992)."""
    interval = mean_interval(errors, dependence)
    spread = float(errors.std())
    if interval is None or not spread:
        return interval
    mean = float(errors.mean())
    skewness = float(np.mean(((errors - mean) / spread) ** 3))
    if skewness < _SKEWED:
        return interval
    error, _ = dependence.mean_error(errors)
    shifted = (mean - interval[1]) / spread - skewness * (error / spread) ** 2 / 6
    top = mean - spread * 3 / skewness * (math.cbrt(1 + skewness * shifted) - 1)
    return [interval[0], max(interval[1], top)]


def skewed_mean_interval(values: Array, dependence: Dependence = INDEPENDENT) -> list[float] | None:
    """Student's, for the logarithm of the mean. It suits losses, which are mostly small and sometimes large."""
    interval = mean_interval(values, dependence)
    mean = float(values.mean())
    if interval is None or mean <= 0:
        return interval
    factor = math.exp(min((interval[1] - mean) / mean, 20))
    return [mean / factor, mean * factor]


def share_interval(hits: Array, dependence: Dependence = INDEPENDENT) -> list[float] | None:
    """Wilson's. For rows that depend on each other, with Korn and Graubard's count and degrees of freedom."""
    count = len(hits)
    if not count:
        return None
    share = float(hits.mean())
    if dependence.groups is None and dependence.times is None:
        return wilson_interval(share, count / dependence.inflation)
    error, freedom = dependence.mean_error(hits.astype(float))
    units = dependence.count(np.ones(count, bool))
    worth = share * (1 - share) / error**2 if 0 < error < math.inf else units
    return wilson_interval(share, min(count, worth), student_quantile(freedom))


def paired_t(differences: Array, dependence: Dependence = INDEPENDENT) -> float:
    """The two-sided p-value that their mean is 0."""
    return t_test(float(differences.mean()), *dependence.mean_error(differences))


def t_test(estimate: float, error: float, freedom: int) -> float:
    """The two-sided p-value that it is 0."""
    if not estimate:
        return 1.0
    angle = math.atan2(abs(estimate), error * math.sqrt(freedom))
    return float(np.interp(angle, *_student(freedom)))
