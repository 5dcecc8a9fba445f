"""Whether the chances given for an event are true risks, and whether acting on them would do good."""

from typing import Any, NamedTuple

import numpy as np

from neurowire.arrays import Array
from neurowire.metrics import statistics
from neurowire.metrics.classification import SMALLEST_CHANCE
from neurowire.metrics.dependence import Dependence

MOST_BANDS = 10
_EVENTS_FOR_A_BAND = 8
_FEWEST_IN_A_BAND = 10  # rows, so that none is shown alone
_MOST_STEPS = 50
_SETTLED = 1e-8


def calibration(chances: Array, events: Array, dependence: Dependence) -> dict[str, Any]:
    """The `slope` is 1 and the `intercept` is 0 for true risks, as Van Calster and others (2016) define them.

    A slope under 1 means that the chances are too extreme. An intercept under 0 means that they are too high.
    """
    held = chances.astype(float).clip(SMALLEST_CHANCE, 1 - SMALLEST_CHANCE)
    logits = np.log(held / (1 - held))
    ones = np.ones(len(logits))
    found: dict[str, Any] = {}
    fits = {
        "slope": _logistic(np.column_stack([ones, logits - logits.mean()]), 0 * ones, events),
        "intercept": _logistic(ones[:, None], logits, events),
    }
    for name, pulls in fits.items():
        found[name] = None if pulls is None else float(pulls.mean())
        found[f"{name}_interval"] = None if pulls is None else statistics.mean_interval(pulls, dependence)
    return found | {
        "predicted": float(chances.mean(dtype=float)),
        "observed": float(events.mean()),
        "observed_interval": statistics.share_interval(events, dependence),
    }


def _logistic(x: Array, offset: Array, events: Array) -> Array | None:
    """A logistic regression's last coefficient, plus each row's influence on it. None if no finite one fits best."""

    def loss(coefficients: Array) -> float:
        sums = x @ coefficients + offset
        return float((np.logaddexp(0, sums) - events * sums).sum())

    coefficients = np.zeros(x.shape[1])
    for _ in range(_MOST_STEPS):  # of Newton's method
        fitted = np.exp(-np.logaddexp(0, -(x @ coefficients + offset)))
        information = (x.T * (fitted * (1 - fitted))) @ x
        if np.linalg.eigvalsh(information)[0] < _SETTLED:
            return None
        pulls = np.linalg.solve(information, x.T * (events - fitted))
        step = pulls.sum(axis=1)
        if np.abs(step).max() < _SETTLED:
            return np.asarray(coefficients[-1] + len(x) * pulls[-1])
        before = loss(coefficients)
        while loss(coefficients + step) > before + _SETTLED:
            step /= 2
        coefficients += step
    return None


class Band(NamedTuple):
    """Some rows of like risk."""

    predicted: float
    observed: float
    interval: list[float]
    rows: int


def count_of_bands(rarer: int, rows: int) -> int:
    """There are fewer where the rarer outcome has few rows."""
    return max(1, min(MOST_BANDS, max(3, rarer // _EVENTS_FOR_A_BAND), rows // _FEWEST_IN_A_BAND))


def equal_bands(chances: Array, count: int) -> list[Array]:
    """The places in each. They are about equally full, so that small risks are spread out too."""
    edges = np.quantile(chances, np.linspace(0, 1, count + 1)[1:-1])
    band_of = np.searchsorted(edges, chances)
    return [np.flatnonzero(band_of == band) for band in np.unique(band_of)]


def bands(chances: Array, events: Array, dependence: Dependence) -> list[Band]:
    rarer = int(np.bincount(events, minlength=2).min())
    found = []
    for places in equal_bands(chances, count_of_bands(rarer, len(events))):
        interval = statistics.share_interval(events[places], dependence.only(places))
        assert interval
        found.append(Band(float(chances[places].mean()), float(events[places].mean()), interval, len(places)))
    return found


def net_benefit(chances: Array, events: Array, thresholds: Array) -> Array:
    """Of acting on each chance over a threshold (Vickers and Elkin, 2006), in events found for each row.

    Each false alarm costs the odds of the threshold, since that is what someone who would act there takes it to cost.
    """
    found, false = (
        len(some) - np.searchsorted(np.sort(some), thresholds, "right") for some in (chances[events], chances[~events])
    )
    return np.asarray((found - false * thresholds / (1 - thresholds)) / len(events))
