"""Statistics of the time to an event, where some rows are censored: their follow-up ended before anything happened.

`times` says how long each row was followed, and `events` whether that ended in the event. At equal times, an event
comes before a censoring.
"""

from typing import NamedTuple

import numpy as np

from neurowire.arrays import Array

_MOST_STEPS = 30  # of Newton's method
_SETTLED = 1e-7
_MOST_OF_THE_RISK = 0.9  # that one moment's events can hold. If they held it all, the hazard would be infinite


class Steps(NamedTuple):
    """A curve that jumps at some times, and is level between them."""

    times: Array
    values: Array  # from each of those times on
    start: float

    def at(self, times: Array | float) -> Array:
        return np.asarray(np.append(self.start, self.values)[np.searchsorted(self.times, times, "right")])

    def just_before(self, times: Array | float) -> Array:
        return np.asarray(np.append(self.start, self.values)[np.searchsorted(self.times, times, "left")])


class RiskSets:
    """The rows that are still being followed at each distinct time."""

    def __init__(self, times: Array, events: Array) -> None:
        self.times, self.places = np.unique(times, return_inverse=True)
        self.events = events.astype(float)
        self.counts = self.ending(self.events)  # of the events at each time

    def ending(self, values: Array) -> Array:
        """The sum of a value over the rows that end at each time."""
        return np.bincount(self.places, values, len(self.times))

    def followed(self, values: Array | None = None) -> Array:
        """The sum of a value over the rows that last until each time, or their count."""
        return np.cumsum(self.ending(np.ones(len(self.places)) if values is None else values)[::-1])[::-1]


def kaplan_meier(times: Array, events: Array) -> Steps:
    """The share that is still free of the event."""
    sets = RiskSets(times, events)
    return Steps(sets.times, np.cumprod(1 - sets.counts / sets.followed()), 1)


def still_followed(times: Array, events: Array) -> Steps:
    """The same for being censored: the chance that a row to which nothing happens is followed past each time."""
    sets = RiskSets(times, events)
    could_leave = np.maximum(1, sets.followed() - sets.counts)
    return Steps(sets.times, np.cumprod(1 - sets.ending(1 - sets.events) / could_leave), 1)


def risk_with_pulls(times: Array, events: Array) -> tuple[float, Array]:
    """Kaplan and Meier's risk by the last event, and each row's influence. Those give Greenwood's variance."""
    sets = RiskSets(times, events)
    followed = sets.followed()
    survival = float(np.prod(1 - sets.counts / followed))
    spared = np.maximum(1, followed - sets.counts)
    expected = np.cumsum(sets.counts / followed / spared)
    pulls = sets.events / spared[sets.places] - expected[sets.places]
    return 1 - survival, len(times) * survival * pulls


def baseline_hazard(times: Array, events: Array, ratios: Array) -> Steps:
    """The cumulative hazard of a row whose hazard ratio is 1. Tied events leave one by one, much as in Efron's rule."""
    sets = RiskSets(times, events)
    followed = sets.followed(ratios)
    shares = (sets.ending(ratios * sets.events) / followed).clip(1e-12, _MOST_OF_THE_RISK)
    for_ties = np.where(sets.counts > 1, -np.log1p(-shares) / shares, 1)
    return Steps(sets.times, np.cumsum(sets.counts / followed * for_ties), 0)


class CoxFit(NamedTuple):
    weights: Array
    information: Array  # the inverse of their covariance


def cox(x: Array, times: Array, events: Array, penalty: float = 0) -> CoxFit | None:
    """Cox's regression, with Breslow's rule for ties and a penalty on half the squared weights.

    None if no finite weights fit best.
    """
    sets = RiskSets(times, events)
    x = x - x.mean(axis=0)

    def loss(weights: Array) -> float:
        sums = x @ weights
        sums -= sums.max()
        fit = sets.counts @ np.log(sets.followed(np.exp(sums)).clip(1e-300)) - sets.events @ sums
        return float(fit + penalty * weights @ weights / 2)

    weights = np.zeros(x.shape[1])
    for _ in range(_MOST_STEPS):
        ratios = np.exp((x @ weights).clip(-200, 200))
        followed = sets.followed(ratios)
        expected = ratios * np.cumsum(sets.counts / followed)[sets.places]
        means = np.array([sets.followed(ratios * column) / followed for column in x.T])  # (inputs, times)
        information = (x.T * expected) @ x - (means * sets.counts) @ means.T + penalty * np.eye(len(weights))
        if np.linalg.eigvalsh(information)[0] < _SETTLED:
            return None
        step = np.linalg.solve(information, x.T @ (sets.events - expected) - penalty * weights)
        if np.abs(step).max() < 1e-5:
            return CoxFit(weights + step, information)
        before = loss(weights)
        while loss(weights + step) > before + _SETTLED:
            step /= 2
        weights += step
    return None
