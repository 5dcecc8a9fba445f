"""The range of a forecast, from forecasting the past: from each of many earlier moments, over a whole horizon.

A short series has only a few validation rows. So the latest training rows are forecast too, and their errors are
enlarged, by as much as the validation rows show that they flatter. No test row is read.
"""

from dataclasses import dataclass

import numpy as np

from neurowire.arrays import Array
from neurowire.data import privacy
from neurowire.data.dataset import Dataset
from neurowire.data.kinds import TimeSeries
from neurowire.data.scaling import raised
from neurowire.data.series.history import in_turn, usual_change
from neurowire.data.targets import Numbers
from neurowire.model.model import Model
from neurowire.model.ranges import COVERAGE, ForecastRange
from neurowire.training.ranges.numbers import rounded

FEWEST_STARTS = 5
_USUAL_STEPS = 12, 60  # the fewest and the most steps ahead that are measured
_HORIZONS = 5  # of time, that the starts should span
_STARTS = 100, 800  # the fewest and the most, as the work allows
_WORK = 5e9  # multiplications
_FLATTERY = 1.1  # at least, of the training rows' errors
_USUAL_GROWTH = 0.4  # the power of the steps ahead, by which errors grow. A random walk's is 0.5
_GROWTHS = 0.1, 1
_PRIOR_HORIZONS = 4  # the weight of the usual growth
_DOUBT = 0.3  # how much wider it is made, if it rests on one horizon


@dataclass(frozen=True, eq=False)
class Backtest:
    """Its arrays are (starts, steps ahead), but for `windows`."""

    windows: Array
    said: dict[str, Array]
    truth: dict[str, Array]  # NaN for a step that is missing, or is not a training or validation row
    is_held_out: Array
    horizons: float  # how many of them the starts span

    @classmethod
    def of(cls, model: Model, data: Dataset) -> "Backtest":
        timeline = data.timeline
        assert timeline
        history = timeline.history
        split = data.split
        ahead = int(np.clip(max(timeline.horizon, history.spacing.season), *_USUAL_STEPS))

        seen = split.seen
        steps = timeline.steps
        earliest = min(steps[split.validation].min(), steps[seen].max() - _HORIZONS * ahead)
        starts = seen[steps[seen] >= earliest]
        span = len(np.unique(steps[starts]))
        most = int(np.clip(_WORK / (model.work * ahead), *_STARTS))
        if len(starts) > most:
            starts = np.random.default_rng(0).choice(starts, most, replace=False)

        row_at = np.full(len(history.given) + ahead, -1)
        row_at[timeline.places[seen]] = seen
        rows = row_at[timeline.places[starts, None] + np.arange(ahead)]
        is_known = (rows >= 0) & (timeline.series[rows] == timeline.series[starts, None])
        said = in_turn(model.predict, data.x[starts], history.channels, ahead)
        truth = {name: np.where(is_known, data.targets[name][rows], np.nan) for name in said}
        return cls(data.x[starts], said, truth, np.isin(rows, split.validation), span / ahead)


def fit(backtest: Backtest, preparation: TimeSeries, target: Numbers) -> ForecastRange | None:
    """None if the network's forecasts are not finite."""
    channel = preparation.columns.index(target.name)
    power = target.scaling.powers[0] if target.scaling.powers else 1
    changes = usual_change(raised(backtest.windows[..., channel], power), preparation.season)
    unfitted = ForecastRange(
        reaches=(1,),
        channel=channel,
        season=preparation.season,
        power=power,
        own_share=1 if preparation.are_several else 0.5,
        typical_change=privacy.rounded(np.median(changes[changes > 0])) if changes.any() else 1,
        lowest=target.bounds[0],
        highest=target.highest,
    )
    truth = backtest.truth[target.name]
    errors = np.abs(raised(truth, power) - raised(backtest.said[target.name], power))
    errors /= unfitted.yardsticks(backtest.windows)[:, None]
    is_known = ~np.isnan(truth)
    if not np.isfinite(errors[is_known]).all():
        return None
    errors[~backtest.is_held_out] *= _flattery(errors[:, 0], backtest.is_held_out[:, 0])

    steps = np.arange(1, errors.shape[1] + 1)
    growth = steps ** _growth_power(errors, backtest.horizons)
    reach = np.quantile((errors / growth)[is_known], COVERAGE) * (1 + _DOUBT / max(backtest.horizons, 0.5))
    return unfitted.model_copy(update={"reaches": rounded(reach * growth)})


def _flattery(errors: Array, is_held_out: Array) -> float:
    """How many times larger the errors are on the validation rows, less what luck would explain."""
    if is_held_out.all() or not is_held_out.any() or not errors[~is_held_out].any():
        return _FLATTERY
    ratio = errors[is_held_out].mean() / errors[~is_held_out].mean()
    return max(_FLATTERY, float(ratio / (1 + 1 / np.sqrt(is_held_out.sum()))))


def _growth_power(errors: Array, horizons: float) -> float:
    """The slope of the errors against the steps ahead, both in logarithms. It is drawn towards the usual one."""
    counts = (~np.isnan(errors)).sum(axis=0)
    sums = np.nansum(errors, axis=0)
    measured = np.flatnonzero(sums > 0)
    if len(measured) < 2:
        return _USUAL_GROWTH
    sizes = sums[measured] / counts[measured]
    slope = np.polyfit(np.log(measured + 1), np.log(sizes), 1, w=np.sqrt(counts[measured]))[0]
    trust = horizons / (horizons + _PRIOR_HORIZONS)
    return float(np.clip(trust * slope + (1 - trust) * _USUAL_GROWTH, *_GROWTHS))
