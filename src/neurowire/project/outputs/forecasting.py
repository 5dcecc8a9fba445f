"""Forecasts of the steps that follow a project's data, as columns, as a spreadsheet and as charts."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from neurowire.arrays import Array
from neurowire.charts.chart import Chart
from neurowire.charts.date_ticks import period_words
from neurowire.data.choices import Choices
from neurowire.data.kinds import TimeSeries
from neurowire.data.series.history import MOST_AHEAD, Origins, SeriesHistory
from neurowire.errors import DataError, DataWarning, SettingError
from neurowire.evaluation import series_charts
from neurowire.model.ranges import Ends, Ranges, range_columns
from neurowire.project.outputs.sheets import Sheet
from neurowire.project.roles import Evaluable
from neurowire.wording import counted, listed

_MILLISECONDS = {"D": 86_400_000, "m": 60_000, "s": 1000, "ms": 1}  # in each of NumPy's units
_WITHOUT_DATA = (
    "A forecast starts from the latest values, and a project does not keep those unless it includes its data. "
    "Give a file of them with `neurowire forecast PROJECT --data PATH`, or forecast(data=path)."
)


@dataclass(frozen=True, eq=False)
class Forecast:
    """Its arrays are (series, steps ahead)."""

    history: SeriesHistory
    series: Array  # those that have values to start from
    moments: Array
    said: dict[str, Array]  # by target
    units: dict[str, str]
    notes: Sequence[str]  # for each series
    remarks: Sequence[str]
    ends: dict[str, Ends]  # of the 90% ranges, by target
    range_remarks: Sequence[str]  # why there are none, or why they are rough

    @property
    def names(self) -> list[str]:
        return [self.history.names[one] for one in self.series]

    @property
    def ahead(self) -> int:
        return int(self.moments.shape[1])

    def periods(self, place: int) -> list[str]:
        """One series' steps, as people write them."""
        moments = self.moments[place]
        if not self.history.are_dates or np.isnan(moments).any():
            return [f"{moment:.10g}" for moment in moments.tolist()]
        if self.history.are_financial:
            return _financial_quarters(moments)
        if self.history.spacing.length < 1 / 1440:  # seconds apart
            return [str(text) for text in _written(moments)]
        has_times = bool((moments % 1).any())
        return [period_words(day, self.history.spacing.months, has_times) for day in moments.tolist()]

    def with_warnings(self) -> "Forecast":
        for remark in self.remarks:
            warnings.warn(remark, DataWarning, stacklevel=3)  # at the line that called `Project.forecast`
        return self

    def columns(self) -> dict[str, Array]:
        """A row for each series and step."""
        history = self.history
        ahead = self.ahead
        moments = self.moments.ravel()
        if history.are_financial:
            moments = np.array(_financial_quarters(moments))
        elif history.are_dates:
            moments = _written(moments)
        elif np.array_equal(moments, moments.round()):
            moments = moments.astype(np.int64)
        ours = {}
        for name, values in self.said.items():
            ours[f"predicted_{name}"] = values.ravel()
            if name in self.ends:
                ours |= range_columns(name, self.ends[name], (values.size,))
        ours["note"] = np.repeat(self.notes, ahead)
        where = {name: np.array(cells)[self.series].repeat(ahead) for name, cells in history.name_parts.items()}
        where[history.time_name] = moments
        return {f"{name} (given)" if name in ours else name: values for name, values in where.items()} | ours

    def sheet(self, inputs: Sequence[Path | None]) -> Sheet:
        """`inputs` are the files that saving it must never replace."""
        sheet = Sheet(self.columns(), [*self.remarks, *self.range_remarks], own=len(self.said) + 2 * len(self.ends) + 1)
        sheet.inputs = inputs
        return sheet

    def chart(self, place: int, target: str) -> Chart:
        """Of one series, by its place among `names`."""
        said = self.said[target][place]
        ends = self.ends_of(place, target)
        return series_charts.ahead(
            self.history, self.series[place], target, self.units[target], self.moments[place], said, ends
        )

    def ends_of(self, place: int, target: str) -> Ends | None:
        if target not in self.ends:
            return None
        low, high = self.ends[target]
        return low[place], high[place]


def forecast(project: Evaluable, ahead: int | None, given: Any = None, asked: Choices | None = None) -> Forecast:
    """From the end of the project's own data, or of the `given` rows. Unless told, it looks one horizon ahead."""
    project.fit_ranges()
    model = project.predictor
    if not isinstance(model.preparation, TimeSeries):
        raise DataError("Only a project that was made from a series can forecast. To make one, use --as series.")
    if ahead is not None and not (isinstance(ahead, Integral) and 1 <= ahead <= MOST_AHEAD):
        raise SettingError(f"A forecast looks a whole number of steps ahead, from 1 to {MOST_AHEAD:,}.")
    model.lowered.require_ready()
    remarks: list[str] = []
    if given is not None:
        examples = project.take(given, asked or Choices())
        timeline = examples.timeline
        remarks += examples.remarks
    elif project.data:
        timeline = project.data.timeline
    else:
        raise DataError(_WITHOUT_DATA)
    if not timeline:
        raise DataError("A forecast starts from a table with the project’s columns, and not from an array.")

    history = timeline.history
    ahead = timeline.horizon if ahead is None else int(ahead)
    ends = history.ends
    series = np.flatnonzero(ends > history.grid.starts[:-1])
    said = history.forecast(model.predict, series, ahead)
    moments = np.array([history.moments_after(one, ends[one], ahead) for one in series.tolist()])
    remarks += _remarks(project, history, series, ahead)
    units = {target.name: target.unit for target in model.preparation.targets}
    ranges = project.fit_ranges()
    limits = _range_ends(ranges, history.examples(series, ends[series]), said)
    return Forecast(history, series, moments, said, units, _notes(history, series), remarks, limits, ranges.remarks)


def _range_ends(ranges: Ranges, windows: Array, said: dict[str, Array]) -> dict[str, Ends]:
    ends = {}
    for name, one in ranges.forecasts.items():
        shape = said[name].shape
        homes, steps = np.indices(shape).reshape(2, -1)
        low, high = one.around(said[name].ravel(), Origins(windows, homes, steps + 1))
        ends[name] = low.reshape(shape), high.reshape(shape)
    return ends


def _notes(history: SeriesHistory, series: Array) -> list[str]:
    ends = history.ends[series]
    lasts = history.grid.steps[ends - 1]
    fewest = min(history.window, max(4, history.spacing.season))
    notes = []
    for length, early in zip(ends - history.grid.starts[series], lasts.max() - lasts, strict=True):
        said = [f"made from only {counted(length, 'value')}"] if length < fewest else []
        if early:
            said.append(f"for a series that stops {counted(early, history.spacing.noun)} before the latest one")
        notes.append(", ".join(said))
    return notes


def _financial_quarters(days: Array) -> list[str]:
    years, months = np.divmod(np.nan_to_num(days).astype(int).astype("M8[D]").astype("M8[M]").astype(int), 12)
    texts = [
        f"{year}/{(year + 1) % 100:02} Q{month // 3 + 1}" for year, month in zip(years + 1970, months, strict=True)
    ]
    return ["" if np.isnan(day) else text for day, text in zip(days, texts, strict=True)]


def _written(days: Array) -> Array:
    """As year-month-day, with as much of a time as any of them needs."""
    is_known = ~np.isnan(days)
    milliseconds = np.round(np.where(is_known, days, 0) * _MILLISECONDS["D"]).astype(np.int64)
    unit = next(unit for unit, length in _MILLISECONDS.items() if not (milliseconds % length).any())
    texts = milliseconds.astype("M8[ms]").astype(f"M8[{unit}]").astype(str)
    return np.where(is_known, np.strings.replace(texts, "T", " "), "")


def _remarks(project: Evaluable, history: SeriesHistory, series: Array, ahead: int) -> list[str]:
    assert project.source
    remarks = []
    if empty := [history.names[one] for one in np.setdiff1d(np.arange(len(history.names)), series)]:
        remarks.append(f"There are no values to forecast from for {listed(empty, 4)}.")
    others = project.source.reference.choices.inputs
    if others and (history.ends[series] + ahead - 1 > history.grid.starts[series + 1]).any():
        remarks.append(
            f"Later values of {listed(others, 4)} are not known, so the last ones are carried on. To give your own, "
            "add rows to the data that have them, and leave what is forecast blank."
        )
    return remarks
