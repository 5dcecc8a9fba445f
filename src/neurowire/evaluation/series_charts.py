"""The charts of a series and its forecasts."""

import numpy as np

from neurowire.arrays import Array
from neurowire.charts.chart import Chart, Series
from neurowire.data.dataset import Dataset
from neurowire.data.series.history import SeriesHistory
from neurowire.data.series.spacing import reach_words
from neurowire.evaluation.predictions import Predictions
from neurowire.model.ranges import Ends
from neurowire.wording import counted, shortened, with_unit

MOST_STEPS = 1200
_HAPPENED = "what happened"


def names_in(said: Predictions, data: Dataset) -> dict[int, str]:
    """Of the series that these rows are in, by their numbers."""
    assert data.timeline
    return {one: data.timeline.history.names[one] for one in np.unique(data.timeline.series[said.rows]).tolist()}


def series_at(data: Dataset | None, row: int | None) -> int | None:
    """The series that an example is in."""
    return int(data.timeline.series[row]) if data and data.timeline and row is not None else None


def held_out(said: Predictions, data: Dataset, series: int | None = None, is_named: bool = False) -> Chart:
    """The forecasts of one series, by default the first, beside what happened.

    Unless it `is_named` it goes by its number, since a report may show it, and its name may be a person's.
    """
    assert data.timeline
    timeline = data.timeline.only(said.rows)
    history = timeline.history
    series = int(timeline.series.min()) if series is None else series
    own = np.flatnonzero(timeline.series == series)
    target = said.target
    up = with_unit(target.name, target.unit)
    name = shortened(history.names[series], 24) if is_named else f"series {series + 1:,} of {len(history.names):,}"
    if not len(own):
        past = _happened(history, series, target.name, history.ends[series], MOST_STEPS)
        return _chart(history, f"{name} has no held-out steps", up, [past])
    own = own[np.argsort(timeline.places[own])][-MOST_STEPS:]
    places = timeline.places[own]
    before = history.spacing.season if history.spacing.seasons else 0
    lines = [
        _happened(history, series, target.name, places[-1] + 1, np.ptp(places) + 1 + before),
        Series("dashed" if len(own) > 1 else "dots", history.times[places], said.said[own, 0], "forecast", 3),
    ]
    if said.ends is not None:
        low, high = said.ends[own, 0].T
        lines.insert(0, _band(history.times[places], low, high))
    caption = reach_words(said.horizon, history.spacing)
    return _chart(history, f"{name}, {caption}" if history.group_name else caption, up, lines)


def ahead(
    history: SeriesHistory, series: int, target: str, unit: str, moments: Array, said: Array, ends: Ends | None
) -> Chart:
    """The end of a series, and the forecasts that follow it."""
    shown = max(3 * len(said), 3 * history.spacing.season, 24)
    past = _happened(history, series, target, history.ends[series], shown)
    joined = Series("dashed", np.append(past.x[-1], moments), np.append(past.y[-1], said), "forecast", 3)
    bands = [_band(joined.x, *(np.append(past.y[-1], end) for end in ends))] if ends else []
    caption = f"the next {counted(len(said), history.spacing.noun).removeprefix('1 ')}"
    return _chart(history, caption, with_unit(target, unit), [*bands, past, joined])


def _band(times: Array, low: Array, high: Array) -> Series:
    return Series("band", times, low, "90% range", 3, tops=high)


def _happened(history: SeriesHistory, series: int, target: str, end: int, steps: int) -> Series:
    places = slice(max(history.grid.starts[series], end - min(steps, MOST_STEPS)), end)
    return Series("line", history.times[places], history.given[places, history.channels[target]], _HAPPENED, 2)


def _chart(history: SeriesHistory, caption: str, up: str, lines: list[Series]) -> Chart:
    months = history.spacing.months
    across = "financial quarter, by its first year" if history.are_financial else history.time_name
    return Chart("Forecast", caption, across, up, lines, is_dated=history.are_dates, months_apart=months)
