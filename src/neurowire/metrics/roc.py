"""The area under the ROC curve, and its interval."""

import math
from collections.abc import Sequence

import numpy as np

from neurowire.arrays import Array
from neurowire.metrics import statistics
from neurowire.metrics.dependence import Dependence

Contest = tuple[Array, Array]  # each row's score, and whether the row is positive
_MOST_WORTH = 4  # rows of a plain share, for each row of the rarer class. Chance alone gives 3


def area_under_roc(scores: Array, positive: Array) -> float | None:
    """The chance that a positive row scores above a negative one, counting ties as half."""
    if positive.all() or not positive.any():
        return None
    return float(share_below(scores[positive], scores[~positive]).mean())


def share_below(scores: Array, others: Array) -> Array:
    """For each score, the share of the others that are below it. A tie counts as half."""
    ordered = np.sort(others)
    twice = np.searchsorted(ordered, scores, "left") + np.searchsorted(ordered, scores, "right")
    return np.asarray(twice / (2 * len(others)))


def _influences(scores: Array, positive: Array) -> Array:
    """How far each row pulls the area. The standard error of their mean is DeLong's."""
    rows = len(scores)
    influences = np.zeros(rows)
    for side, sign in ((positive, 1), (~positive, -1)):
        placements = sign * share_below(scores[side], scores[~side])
        count = len(placements)
        scale = math.sqrt(rows * (rows - 1) / (count * max(1, count - 1)))
        influences[side] = (placements - placements.mean()) * scale
    return influences


def area_error(contests: Sequence[Contest], dependence: Dependence) -> tuple[float, int]:
    """The standard error of their mean area, and its degrees of freedom."""
    total = sum((_influences(*contest) for contest in contests), np.zeros(len(contests[0][0])))
    return dependence.mean_error(total / len(contests))


def area_interval(area: float, contests: Sequence[Contest], dependence: Dependence) -> list[float]:
    """Wilson's, for as many rows as DeLong's error says that they are worth.

    With few events that error is itself unsure, and it is 0 for a perfect score. So the events also limit the worth and
    the degrees of freedom.
    """
    error, freedom = area_error(contests, dependence)
    sides = [(dependence.count(positive), dependence.count(~positive)) for _, positive in contests]
    rarer = sum(min(counts) for counts in sides)
    most = _MOST_WORTH * len(sides) ** 2 / sum(1 / yes + 1 / no for yes, no in sides) / dependence.inflation
    worth = min(most, area * (1 - area) / error**2) if error and 0 < area < 1 else most
    return statistics.wilson_interval(area, worth, statistics.student_quantile(max(1, min(freedom, int(rarer) - 1))))
