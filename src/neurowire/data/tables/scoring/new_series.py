"""More of a series, or of several, for a trained network."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.examples import Examples
from neurowire.data.features import Feature
from neurowire.data.preparation import Request
from neurowire.data.series.history import MOST_AHEAD, Predict, SeriesHistory, SeriesTimeline
from neurowire.data.series.spacing import usual_gap
from neurowire.data.tables.scoring import new_steps
from neurowire.data.tables.scoring.new_columns import NewTable
from neurowire.data.tables.scoring.new_rows import with_faulty_lines
from neurowire.data.tables.scoring.notes import Notes, Trouble, note_sequences
from neurowire.data.tables.sequences import Layout
from neurowire.data.tables.series_times import series_of, times_of
from neurowire.data.tables.table import Table
from neurowire.data.targets import Target
from neurowire.errors import DataError
from neurowire.wording import counted


def examples_of(
    new: NewTable,
    history: SeriesHistory,
    features: tuple[Feature, ...],
    targets: Sequence[Target],
    request: Request,
    least_ratio: float,
) -> Examples:
    """One for each row, with its notes, and with forecasts in the windows that look ahead."""
    trained = request.trained
    table = new.table
    grid = history.grid
    _require_the_same_spacing(table, trained)
    has_values = history.ends > grid.starts[:-1]
    if not has_values.any():
        raise DataError("it has no values to forecast from.")
    rows = np.arange(len(table))
    places = np.maximum(grid.places, 0)
    series = grid.series[places]
    usable = (grid.places >= 0) & has_values[series]
    ahead = np.where(usable, places - history.ends[series] + 1, 0)

    members = grid.windows(series, places, history.window, history.spacing.season)
    is_past = (members >= grid.starts[series, None]) & (members < history.ends[series, None])
    is_past &= np.arange(-history.window, 0) >= -grid.count_earlier(places)[:, None]  # and not a stand-in for earlier
    past_rows = np.where(is_past, grid.rows[members], -1)
    layout = Layout(past_rows, rows, rows)
    examples = new_steps.examples_of(
        new, layout, history.examples(series, places), features, targets, request, least_ratio
    )

    notes: Notes = defaultdict(list)
    for row in np.flatnonzero(ahead > 1).tolist():
        notes[row].append(f"{ahead[row]} steps ahead, from the forecasts before it")
    new_steps.note_cells(notes, new, features, past_rows)
    for column in (table.columns[name] for name in trained.targets):
        for row in column.strays.tolist():
            notes[row].append(f'its own {column.name}, "{column.text(row)}", is not a number')
    fewest = trained.warm_up or history.window
    is_early = grid.count_earlier(places) < fewest
    for row in np.flatnonzero(is_early).tolist():
        notes[row].append(f"it has fewer than {fewest} earlier values")
    _note_missing_periods(notes, (is_past & (past_rows < 0)).sum(axis=1), history)
    if trained.time:
        _note_the_times(notes, table, trained.time, history, past_rows)
    for row in np.flatnonzero(~usable).tolist():
        why = "its series has no values to forecast from" if grid.places[row] >= 0 else f"it has no {trained.time}"
        notes[row] = [f"not scored: {why}"]

    x = examples.x
    later = np.flatnonzero(ahead > 1)
    if len(later):
        x[later] = _with_forecasts(history, request.predict, series[later], ahead[later]).examples(
            series[later], places[later]
        )
    assert examples.answered is not None
    examples = replace(
        examples,
        usable=usable,
        notes=notes,
        answered=examples.answered & ~is_early & (grid.rows[places] == rows),
        timeline=SeriesTimeline(history, places, trained.horizon or 1),
        times=grid.steps[places].astype(float) if request.with_answers else None,
    )
    return with_faulty_lines(examples, table)


def _require_the_same_spacing(table: Table, trained: Choices) -> None:
    spacing = trained.spacing
    times = times_of(table, trained.time, trained.clock)
    if not spacing or spacing.unit == "rows" or times is None:
        return
    series = series_of(table, trained.group_columns)
    gap = usual_gap(times, series)
    if gap and not spacing.suits(gap):
        raise DataError(
            f'its rows are {spacing.gap_words(gap)} apart in "{trained.time}", and this network learned from rows '
            f"that were {spacing.gap_words(spacing.length)} apart."
        )
    moments = (series + 1j * times)[~np.isnan(times)]
    if len(np.unique(moments)) < 0.6 * len(moments):
        raise DataError(f'it has several rows for each "{trained.time}", where training had one in each series.')


def _with_forecasts(history: SeriesHistory, predict: Predict, series: Array, ahead: Array) -> SeriesHistory:
    """In the blanks at the end of these series."""
    furthest = int(ahead.max())
    if furthest > MOST_AHEAD:
        raise DataError(f"it asks for {furthest:,} steps ahead, and the limit is {MOST_AHEAD:,}.")
    series = np.unique(series)
    places = history.ends[series, None] + np.arange(furthest - 1)
    are_there = places < history.grid.starts[series + 1, None]
    filled = history.filled.copy()
    for name, forecasts in history.forecast(predict, series, furthest - 1).items():
        filled[places[are_there], history.channels[name]] = forecasts[are_there]
    return replace(history, filled=filled)


def _note_missing_periods(notes: Notes, counts: Array, history: SeriesHistory) -> None:
    for row in np.flatnonzero(counts).tolist():
        missing = counted(counts[row], f"missing {history.spacing.noun}")
        notes[row].append(f"{missing} before it had to be filled in from earlier values")


def _note_the_times(notes: Notes, table: Table, name: str, history: SeriesHistory, past_rows: Array) -> None:
    """Where every row counts as one step, a gap or a repeat misleads each forecast whose window holds it."""
    grid = history.grid
    rows = np.arange(len(table))
    if history.spacing.unit != "rows":
        for row in np.flatnonzero((grid.places >= 0) & (grid.rows[grid.places] != rows)).tolist():
            notes[row].append(f"a later row is for the same {history.spacing.noun}, and is used in its place")
        return
    apart = np.where(np.diff(grid.series, prepend=0), np.nan, np.diff(history.times, prepend=np.nan))[grid.places]
    usual = np.median(apart[apart > 0]) if (apart > 0).any() else np.inf
    steps = np.column_stack([past_rows[:, 1:], rows])
    for troubled, words in (
        (apart > 1.5 * usual, "follows a gap in time, which counts as one step"),
        (apart == 0, "repeats the time before it, and counts as another step"),
    ):
        note_sequences(notes, table.columns[name], Trouble(troubled, words), steps)
