"""Exponential smoothing as a weighted sum of a window's values, which is all that one linear neuron computes.

A series is pictured as a sum of parts: noise, a level that wanders, a trend that fades, a season that slowly changes,
and so on. Given the size of each part, the best weights follow from a set of linear equations. Damped trends, the Theta
method and seasonal means are all such weights. The sizes are not known, so many sets of them are drawn. Their weights
are averaged, and each set counts by how well it would have forecast the training rows.
"""

from collections.abc import Iterator

import numpy as np

from neurowire.arrays import Array
from neurowire.data.series.history import SeriesTimeline
from neurowire.data.series.spacing import Spacing

_DRAWS = 1024
_FEWER_DRAWS = 512  # for a long window
_LONG_WINDOW = 128
_TEMPER = 0.45  # below 1, which keeps a short series from settling on the one set that fits it by luck
_MOST_EVIDENCE = 300  # rows' worth, so that a long series too gets an average
_ENOUGH_TO_REFINE = 200  # rows' worth. With so many, it draws again close to the best sets
_REFINING = 0.7
_HALF_LIFE = 12  # seasons, after which a row counts half as much
_PLAIN_SEASON = 4  # steps: the unit of time where there is no season
_WITHOUT_CYCLES = 5  # one draw in so many
# The usual natural logarithm of each size, and its spread. Sizes are standard deviations, where the noise's is 1, and
# times are in seasons. They were tuned on monthly and quarterly series: see benchmarks/forecasts.py.
_SIZES = {
    "level": (0.4, 1.2),  # how far it wanders in a season
    "swing": (-0.7, 1.0),  # which dies away
    "swing time": (-1.3, 0.6),
    "trend": (0.1, 1.2),
    "trend time": (0.3, 0.8),
    "drift": (1.1, 0.8),  # a trend that never fades
    "jagged season": (1.0, 1.0),
    "jagged change": (-1.3, 0.8),
    "smooth season": (1.0, 1.0),
    "smooth change": (-1.5, 0.8),
    "weekdays": (-2.5, 1.0),
    "long season": (0.0, 1.5),
    "long change": (-2.0, 1.0),
    "cycle": (0.0, 1.5),  # of no fixed length, where there is no season
    "cycle time": (2.0, 0.7),  # in steps
}
_CALM = 0.1  # for series that hardly wander, some sizes are so much smaller, in one draw of so many
_CALMED = {
    ("level", "trend", "swing", "jagged change", "smooth change", "long change"): 3,
    ("drift",): 6,
    ("jagged season",): 7,
}
_CYCLES = (
    *("jagged season", "jagged change", "smooth season", "smooth change"),
    *("long season", "long change", "weekdays", "cycle"),
)
_NOTHING = 1e-3
_WEEKDAYS_IN_MONTHS = 0.348125  # turns for each month: a month's count of each weekday repeats at this rate


def weights_for(windows: Array, answers: Array, timeline: SeriesTimeline) -> Array:
    """One for each step of the window, the oldest first. They add up to 1, so they suit a series at any level."""
    spacing = timeline.history.spacing
    series = np.unique(timeline.series, return_inverse=True)[1]
    ages = timeline.steps.max() - timeline.steps
    counts = 0.5 ** (ages / max(_HALF_LIFE * max(4, spacing.season), ages.max() / 4))  # how much each row counts
    changes = np.diff(windows)
    next_changes = answers - windows[:, -1]
    real = np.minimum(timeline.history.grid.count_earlier(timeline.places), windows.shape[1]) - 1  # of its changes

    def tried(logarithms: Array) -> tuple[Array, Array]:
        """Each draw's weights, and its share of the average. An early row is forecast from its real values alone."""
        totals = np.zeros((series.max() + 1, logarithms.shape[1]))
        misfits = np.zeros(logarithms.shape[1])
        covariances = _covariances(_variograms(logarithms, windows.shape[1], spacing))
        for known, (candidates, usual_error) in enumerate(_best_weights(covariances)):
            rows = np.flatnonzero(real == known)
            errors = next_changes[rows, None] - changes[rows, changes.shape[1] - known :] @ candidates.T
            np.add.at(totals, series[rows], counts[rows, None] * np.abs(errors) / usual_error)
            misfits += counts[rows].sum() * np.log(usual_error)
        misfits += np.bincount(series, counts) @ np.log(totals + 1e-9)  # each series has noise of its own size
        shares = np.exp(-_TEMPER * min(1, _MOST_EVIDENCE / counts.sum()) * (misfits - misfits.min()))
        return candidates, shares / shares.sum()

    random = np.random.default_rng(0)
    logarithms = _drawn(random, _DRAWS if windows.shape[1] <= _LONG_WINDOW else _FEWER_DRAWS)
    candidates, shares = tried(logarithms)
    if counts.sum() >= _ENOUGH_TO_REFINE:
        logarithms = logarithms[:, random.choice(len(shares), _FEWER_DRAWS, p=shares)]
        candidates, shares = tried(logarithms + random.normal(0, _REFINING, logarithms.shape))
    of_changes = shares @ candidates
    return np.asarray(-np.diff(of_changes, prepend=0, append=-1))


def _drawn(random: np.random.Generator, count: int) -> Array:
    """The logarithms of the sizes: (sizes, draws)."""
    usual, spread = np.array(list(_SIZES.values())).T
    half = random.standard_normal((len(_SIZES), count // 2))
    logarithms = usual[:, None] + spread[:, None] * np.hstack([half, -half])
    for names, every in _CALMED.items():
        logarithms[np.isin(list(_SIZES), names), ::every] += np.log(_CALM)
    logarithms[np.isin(list(_SIZES), _CYCLES), ::_WITHOUT_CYCLES] += np.log(_NOTHING)
    return np.asarray(logarithms)


def _variograms(logarithms: Array, longest: int, spacing: Spacing) -> Array:
    """For each draw, and each gap from 0 steps up: half the variance of the difference between values so far apart."""
    size = dict(zip(_SIZES, np.exp(logarithms[..., None]), strict=True))
    seasons = spacing.seasons
    gaps = np.arange(longest + 1.0)
    time = gaps / (seasons[0] if seasons else _PLAIN_SEASON)
    fading = time / size["trend time"]
    plain = (
        (gaps > 0)
        + size["level"] ** 2 * time
        - size["swing"] ** 2 * np.expm1(-time / size["swing time"])
        + (size["trend"] * size["trend time"]) ** 2 * (fading + np.expm1(-fading))
        + (size["drift"] * time) ** 2
    )
    cycles = np.zeros_like(plain)
    for season in seasons[:1]:
        cycles += _of_a_season(gaps, season, size["jagged season"], size["jagged change"], smoothness=0)
        cycles += _of_a_season(gaps, season, size["smooth season"], size["smooth change"], smoothness=2)
    for season in seasons[1:]:
        cycles += _of_a_season(gaps, season, size["long season"], size["long change"], smoothness=1)
    if spacing.months == 1:
        cycles += size["weekdays"] ** 2 * (1 - np.cos(2 * np.pi * _WEEKDAYS_IN_MONTHS * gaps) * np.exp(-time / 30))
    if not seasons:
        turns = gaps / (2 + size["cycle time"])
        cycles += size["cycle"] ** 2 * (1 - np.cos(2 * np.pi * turns) * np.exp(-turns / 2))
    return np.asarray(plain + cycles)


def _of_a_season(gaps: Array, season: float, size: Array, change: Array, smoothness: int) -> Array:
    """A pattern that repeats, as a sum of waves. The smoother it is, the less the short waves count."""
    turns = np.arange(1, season // 2 + 1)
    strengths = np.where(2 * turns == season, 0.5, 1) / turns**smoothness
    likeness = strengths @ np.cos(2 * np.pi * np.outer(turns, gaps) / season) / strengths.sum()
    variance = size**2 + 2 * change**2
    return np.asarray(variance * (1 - likeness * np.exp(-gaps / season * change**2 / variance / 2)))


def _covariances(variograms: Array) -> Array:
    """Of two changes from one step to the next, for each gap between them."""
    return np.diff(variograms, n=2, prepend=variograms[:, 1:2])


def _best_weights(covariances: Array) -> Iterator[tuple[Array, Array]]:
    """For the next change, from none of the earlier ones, then one, and so on: the weights, and their usual error.

    This is Levinson's recursion, for all the draws at once. The oldest change comes first.
    """
    weights = np.zeros((len(covariances), 0))
    variance = covariances[:, 0]
    yield weights, np.sqrt(variance)
    for known in range(covariances.shape[1] - 1):
        unexplained = covariances[:, known + 1] - np.einsum("dk,dk->d", weights, covariances[:, 1 : known + 1])
        oldest = (unexplained / variance)[:, None]
        weights = np.hstack([oldest, weights - oldest * weights[:, ::-1]])
        variance = variance * (1 - oldest[:, 0] ** 2)
        yield weights, np.sqrt(variance)
