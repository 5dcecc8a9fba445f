"""The range of one predicted number, from its errors on held-out rows.

First it finds how the size of the errors depends on the prediction, and on the inputs. Each error is divided by the
size that was expected of it. The range is then cut where it holds nine in ten of those, as in conformal prediction.
"""

import numpy as np

from neurowire.arrays import Array
from neurowire.data import privacy
from neurowire.model.ranges import COVERAGE, FARTHEST_INPUT, Limits, NumberRange, stretch_of

_ROWS_A_BAND = 80
_MOST_BANDS = 10
_PRIOR_ROWS = 15  # the weight of the overall error, in a band's
_WILD = 0.98  # the quantile past which an error counts as no larger
_ROWS_FOR_SLOPES = 150
_MOST_INPUTS = 400
_PENALTIES = 3, 1, 0.3, 0.1, 0.03  # for each row
_FOLDS = 5
_LEAST_GAIN = 0.02  # the share of the errors' varying size that the inputs must explain
_ROWS_FOR_TAILS = 100
_TAIL_SHARES = np.linspace(0, 1, 11)  # of the misses, that may fall below the range
_LEAST_SAVING = 0.97  # of the width, for which the misses may be shared unevenly
_DIGITS = 3


def fit(said: Array, truth: Array, inputs: Array | None, subjects: Array, limits: Limits) -> NumberRange:
    errors = truth - said
    sizes = np.abs(errors).clip(max=np.quantile(np.abs(errors), _WILD) or None)
    if not sizes.any():
        return NumberRange(at=(0,), below=(0,), above=(0,), **dict(limits))
    count = len(np.unique(subjects))
    bands = _bands(said, count)
    at = np.array([said[band].mean() for band in bands])

    slopes = np.zeros(0)
    stretch = np.ones(len(said))
    if inputs is not None and count >= _ROWS_FOR_SLOPES and inputs.shape[1] <= _MOST_INPUTS:
        slopes, stretch = _slopes(inputs, sizes / np.interp(said, at, _band_sizes(sizes, bands)), subjects)
    usual = _band_sizes(sizes / stretch, bands)
    at, usual = _carried_to_the_ends(at, usual, said, subjects)
    expected = np.interp(said, at, usual) * stretch

    below, above = _cuts(errors / expected, _share_to_hold(len(said), count), said, expected, limits)
    return NumberRange(
        at=tuple(at.round(_DIGITS - int(np.log10(sizes.mean())))),
        below=rounded(below * usual),
        above=rounded(above * usual),
        slopes=rounded(slopes),
        **dict(limits),
    )


def rounded(values: Array) -> tuple[float, ...]:
    return tuple(privacy.rounded(value, _DIGITS) for value in values.tolist())


def _share_to_hold(rows: int, subjects: int) -> float:
    """A range must hold more of a few rows, for it to hold 90% of new ones. One subject's rows count for less."""
    by_rows = COVERAGE * (1 + 1 / rows)
    by_subjects = COVERAGE * (1 + 1 / max(subjects, 15))
    return min(1, max(by_rows, by_subjects))


def _bands(said: Array, subjects: int) -> list[Array]:
    """The rows' places, from the lowest predictions to the highest. Equal predictions share a band."""
    count = int(np.clip(subjects // _ROWS_A_BAND, 1 if subjects < _ROWS_A_BAND else 2, _MOST_BANDS))
    homes = np.searchsorted(np.quantile(said, np.arange(1, count) / count), said)
    return [np.flatnonzero(homes == home) for home in np.unique(homes)]


def _band_sizes(sizes: Array, bands: list[Array]) -> Array:
    """Each band's average error, drawn a little towards that of all the rows."""
    overall = sizes.mean()
    own = np.array([max(sizes[band].mean(), overall / 100) for band in bands])
    trust = np.array([len(band) / (len(band) + _PRIOR_ROWS) for band in bands])
    return np.asarray(own**trust * overall ** (1 - trust))


def _carried_to_the_ends(at: Array, usual: Array, said: Array, subjects: Array) -> tuple[Array, Array]:
    """Errors that grow towards an end go on growing, as far as the predictions usually reach."""
    if len(at) < 2:
        return at, usual
    low, high = privacy.usual_range(said, subjects)
    inner = min(2, len(at) - 1)  # a longer line is steadier

    def at_the_end(place: float, last: int, earlier: int) -> float:
        slope = (usual[last] - usual[earlier]) / (at[last] - at[earlier])
        return float(np.clip(usual[last] + slope * (place - at[last]), usual[last], 3 * usual[last]))

    first = min(low, at[0])
    last = max(high, at[-1])
    sizes = [at_the_end(first, 0, inner), *usual, at_the_end(last, -1, -1 - inner)]
    return np.array([first, *at, last]), np.array(sizes)


def _slopes(inputs: Array, sizes: Array, subjects: Array) -> tuple[Array, Array]:
    """A ridge regression for the logarithm of the errors' size. There are none unless they help on other subjects.

    Each row's stretch comes too. It is from slopes that were fitted without the row, as a new row's will be.
    """
    x = inputs.clip(-FARTHEST_INPUT, FARTHEST_INPUT).astype(float)
    centre = x.mean(axis=0)
    x -= centre
    y = np.log(sizes + sizes.mean() / 4)  # or the errors that are nearly 0 by luck would count most
    y -= y.mean()
    gram = x.T @ x
    pull = x.T @ y

    def solved(gram: Array, pull: Array, penalty: float) -> Array:
        return np.asarray(np.linalg.solve(gram + penalty * len(x) * np.eye(len(gram)), pull))

    folds = np.unique(subjects, return_inverse=True)[1] % _FOLDS
    guesses = np.empty((len(_PENALTIES), len(y)))
    for fold in range(_FOLDS):
        own_x = x[folds == fold]
        own_y = y[folds == fold]
        others = gram - own_x.T @ own_x, pull - own_x.T @ own_y
        guesses[:, folds == fold] = [own_x @ solved(*others, penalty) for penalty in _PENALTIES]
    misfits = np.square(y - guesses).sum(axis=1)
    if misfits.min() >= (1 - _LEAST_GAIN) * (y @ y):
        return np.zeros(0), np.ones(len(y))
    best = misfits.argmin()
    slopes = solved(gram, pull, _PENALTIES[best])
    return slopes, stretch_of(guesses[best] + centre @ slopes)


def _cuts(scores: Array, share: float, said: Array, expected: Array, limits: Limits) -> tuple[float, float]:
    """How many expected errors the range reaches below and above. It is lopsided if that makes it clearly narrower."""

    def width(cuts: tuple[float, float]) -> float:
        low, high = limits.confine(said, said - cuts[0] * expected, said + cuts[1] * expected)
        return float((high - low).mean())

    reach = float(np.quantile(np.abs(scores), share))
    even = reach, reach
    if len(scores) < _ROWS_FOR_TAILS:
        return even
    misses = (1 - share) * _TAIL_SHARES
    belows = np.maximum(0, -np.quantile(scores, misses))
    aboves = np.maximum(0, np.quantile(scores, np.minimum(1, misses + share)))
    narrowest = min(zip(belows.tolist(), aboves.tolist(), strict=True), key=width)
    return narrowest if width(narrowest) < _LEAST_SAVING * width(even) else even
