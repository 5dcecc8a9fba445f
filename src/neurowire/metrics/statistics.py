"""Intervals and paired tests. SciPy would add a fifth to the app's download; the tests check these against it."""

import functools
import math

import numpy as np

from neurowire.arrays import Array
from neurowire.metrics.dependence import Dependence

Z = 1.959963984540054  # 95% of a normal distribution lies within this many standard deviations
INDEPENDENT = Dependence()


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
    if not differences.mean() or dependence.wanders:
        return 1.0
    error, freedom = dependence.mean_error(differences)
    angle = math.atan2(abs(differences.mean()), error * math.sqrt(freedom))
    return float(np.interp(angle, *_student(freedom)))
