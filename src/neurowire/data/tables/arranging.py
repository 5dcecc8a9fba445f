"""Which of a table's rows make each example."""

from dataclasses import dataclass

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.tables import grouping, sequences, series_times
from neurowire.data.tables.table import Table
from neurowire.wording import date_text


@dataclass(frozen=True, eq=False)
class Arranged:
    """How a table's rows make examples. Each array has a place for each example."""

    answer_rows: Array
    labelled: Array
    groups: Array | None
    times: Array | None
    members: Array | None = None  # for sequences

    def rows_of(self, examples: Array) -> Array:
        """All that go into these examples."""
        if self.members is None:
            return examples
        used = np.zeros(max(self.members.max(), self.answer_rows.max()) + 2, bool)
        used[self.members[examples]] = used[self.answer_rows[examples]] = True
        return np.flatnonzero(used[:-1])


def _are_labelled(table: Table, choices: Choices) -> Array:
    labelled = np.zeros(len(table), bool)
    labelled[grouping.labelled_rows(table, choices)] = True
    return labelled


def row_by_row(table: Table, choices: Choices) -> Arranged:
    times = grouping.times_of(table, choices)
    return Arranged(np.arange(len(table)), _are_labelled(table, choices), grouping.groups_of(table, choices), times)


def by_recording(table: Table, choices: Choices) -> Arranged:
    layout = sequences.of_recordings(table, choices)
    rows = layout.answer_rows
    groups = grouping.of_recordings(table, choices, rows)
    return Arranged(rows, _are_labelled(table, choices)[rows], groups, None, layout.members)


def by_window(table: Table, choices: Choices) -> Arranged:
    """Of series: the values that are known, and have enough steps before them. The earliest come first.

    A period that is missing has no row, so the row before stands for it among the members.
    """
    grid = series_times.grid_of(table, choices)
    window = choices.window or 2
    sequences.require_room(len(grid.rows), window, choices)
    every = np.arange(len(grid.rows))
    is_known = np.append(_are_labelled(table, choices), False)[grid.rows]
    is_known &= ~series_times.slips_in(table, choices, grid)
    places = np.flatnonzero(is_known & (grid.count_earlier(every) >= (choices.warm_up or window)))
    places = places[np.argsort(grid.steps[places], kind="stable")]
    latest_rows = grid.rows[np.maximum.accumulate(np.where(grid.rows < 0, 0, every))]
    season = choices.spacing.season if choices.spacing else 1
    members = latest_rows[grid.windows(grid.series[places], places, window, season)]
    return Arranged(grid.rows[places], np.ones(len(places), bool), None, grid.steps[places].astype(float), members)


def names_of(table: Table, column: str | None, rows: Array) -> list[str]:
    """For the examples whose answers are in these rows: by a column, or else by their lines."""
    if not (namer := table.columns.get(column or "")):
        return [f"Line {line}" for line in table.cells.lines[rows].tolist()]
    if namer.kind == "date":
        return [f"{namer.name} {date_text(day)}" for day in np.nan_to_num(namer.values[rows]).tolist()]
    return [f"{namer.name} {cell}".strip() for cell in namer.cells.take(rows).to_pylist()]
