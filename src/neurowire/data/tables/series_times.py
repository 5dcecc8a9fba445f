"""When each row of a table of series was, and which series it belongs to."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.series.clock import Clock
from neurowire.data.series.history import StepGrid
from neurowire.data.series.slips import are_slips
from neurowire.data.series.spacing import Spacing
from neurowire.data.tables.columns import dates
from neurowire.data.tables.columns.column import TableColumn
from neurowire.data.tables.table import Table
from neurowire.errors import DataError

PARTS_IN_A_YEAR = {"quarters": 4, "months": 12, "weeks": 53}
_MOST_EMPTY_PLACES = 100_000  # beyond ten for each row


def times_of(table: Table, time: str | None, clock: Clock | None) -> Array | None:
    """Days since 1970, or the time column's own numbers."""
    if not time:
        return None
    values = table.columns[time].values
    if not clock:
        return values
    count = PARTS_IN_A_YEAR[clock.parts]
    if clock.column:
        years, parts = values, parts_in(table.columns[clock.column]) - 1
    elif clock.digits:
        years, parts = np.divmod(values - 1, 10**clock.digits)
    else:
        years, parts = np.divmod(np.round(values * count), count)
    is_real = (years >= 1) & (years <= 9999) & (parts >= 0) & (parts < count)
    januaries = np.where(is_real, years - 1970, 0).astype(int).astype("M8[Y]")
    parts = np.where(is_real, parts, 0).astype(int)
    if clock.parts == "weeks":  # the first is the one with 4 January in it
        days = np.busday_offset(januaries.astype("M8[D]") + 3, parts, "backward", "Mon")
    else:
        days = (januaries.astype("M8[M]") + parts * (12 // count)).astype("M8[D]")
    return np.where(is_real, days.astype(float), np.nan)


def parts_in(column: TableColumn) -> Array:
    """Each row's month, quarter or week as a number from 1, from such cells as 3, "Mar" or "Q3"."""
    if column.labels is None:
        return column.values
    labels = column.labels.to_pylist()
    days = dates.read_dates(pa.array([f"{label} 2000" for label in labels], pa.string()), day_first=True)
    months = np.nan_to_num(days).astype(int).astype("M8[D]").astype("M8[M]").astype(int) % 12 + 1
    digits = [label[1:].strip() for label in labels]
    numbers = [
        int(digit) if digit.isdecimal() and label[0].isalpha() else np.nan if np.isnan(day) else month
        for label, digit, day, month in zip(labels, digits, days, months, strict=True)
    ]
    return np.asarray(np.append(numbers, np.nan)[np.nan_to_num(column.values, nan=-1).astype(int)])


def series_of(table: Table, namers: Sequence[str]) -> Array:
    """Each row's, numbered from 0."""
    series = np.zeros(len(table), int)
    for column in (table.columns[name] for name in namers):
        own = np.unique(column.values[naming_rows(column)], return_inverse=True)[1]
        series = np.unique(series * len(table) + own, return_inverse=True)[1] if series.any() else own
    return series


def naming_rows(column: TableColumn) -> Array:
    """For each row, the one that has its name. A row with none continues the one above, as under a merged cell."""
    return np.maximum.accumulate(np.where(np.isnan(column.values), 0, np.arange(len(column.values))))


def grid_of(table: Table, choices: Choices) -> StepGrid:
    """Of two rows for one step, the later is used."""
    series = series_of(table, choices.group_columns)
    steps = _steps(table, choices, series)
    placed = np.flatnonzero(~np.isnan(steps))
    count = series.max() + 1
    firsts = np.full(count, np.inf)
    lasts = np.full(count, -np.inf)
    np.minimum.at(firsts, series[placed], steps[placed])
    np.maximum.at(lasts, series[placed], steps[placed])
    lengths = np.maximum(lasts - firsts + 1, 0)
    if lengths.sum() > 10 * len(table) + _MOST_EMPTY_PLACES:
        raise DataError(f'"{choices.time}" leaves out {lengths.sum() - len(placed):,.0f} steps. Is one mistyped?')

    starts = np.append(0, np.cumsum(lengths)).astype(int)
    places = np.full(len(table), -1)
    places[placed] = starts[series[placed]] + steps[placed] - firsts[series[placed]]
    rows = np.full(starts[-1], -1)
    np.maximum.at(rows, places[placed], placed)
    whose = np.repeat(np.arange(count), np.diff(starts))
    return StepGrid(starts, whose, np.arange(starts[-1]) - starts[whose] + firsts[whose].astype(int), rows, places)


def slips_in(table: Table, choices: Choices, grid: StepGrid) -> Array:
    """For each place, whether a target's value there is to be taken as missing. Format 2 took none so."""
    each = [are_slips(grid.laid_out(table.columns[name].values), grid.series) for name in choices.targets]
    return np.asarray(np.any(each, axis=0) & bool(choices.spacing))


def _steps(table: Table, choices: Choices, series: Array) -> Array:
    """Each row's. One with neither a time nor an answer follows its series' last; one with only an answer gets NaN."""
    times = times_of(table, choices.time, choices.clock)
    spacing = choices.spacing or Spacing()
    if times is None or spacing.unit == "rows":
        ranks = _ranks(series, np.arange(len(table)) if times is None else times)
        lengths = np.bincount(series)
        return np.asarray(ranks + (lengths.max() - lengths)[series], float)  # the series end together
    is_timed = ~np.isnan(times)
    if not is_timed.any():
        raise DataError(f'no row has a time in "{choices.time}".')
    steps = np.full(len(table), np.nan)
    steps[is_timed] = spacing.steps_of(times[is_timed])
    blanks = np.flatnonzero(~is_timed & np.isnan([table.columns[name].values for name in choices.targets]).all(axis=0))
    lasts = np.full(series.max() + 1, np.nan)
    np.fmax.at(lasts, series, steps)
    steps[blanks] = lasts[series[blanks]] + 1 + _ranks(series[blanks], blanks)
    return steps


def _ranks(series: Array, times: Array) -> Array:
    """Each row's place in its series, from 0."""
    order = np.lexsort((times, series))
    ranks = np.empty(len(series), int)
    ranks[order] = np.arange(len(series)) - np.searchsorted(series[order], series[order])
    return ranks
