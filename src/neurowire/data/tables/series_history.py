"""A table's series, as the values that forecasts are made from."""

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.series.history import SeriesHistory, carried_forward
from neurowire.data.series.spacing import Spacing
from neurowire.data.tables import sequences
from neurowire.data.tables.columns import periods
from neurowire.data.tables.series_times import grid_of, naming_rows, series_of, slips_in, times_of
from neurowire.data.tables.table import Table


def history_of(table: Table, choices: Choices, window: int, usual: Array) -> SeriesHistory:
    grid = grid_of(table, choices)
    sequences.require_room(len(grid.rows), window, choices)
    channels = sequences.channels(table, choices)
    given = np.column_stack([grid.laid_out(values) for values in channels.values()])
    given[slips_in(table, choices, grid), : len(choices.targets)] = np.nan
    filled = given
    if choices.spacing:  # format 2 has none, and fills each window's gaps from that window alone
        seasons = [choices.spacing.season if name in choices.targets else 1 for name in channels]
        filled = np.column_stack([carried_forward(one, grid, own) for one, own in zip(given.T, seasons, strict=True)])

    times = times_of(table, choices.time, choices.clock)
    firsts = np.unique(series_of(table, choices.group_columns), return_index=True)[1]
    namers = [table.columns[name] for name in choices.group_columns]
    time = table.columns.get(choices.time or "")
    is_in_parts = choices.clock and choices.clock.column
    return SeriesHistory(
        grid,
        choices.spacing or Spacing(),
        window,
        given,
        filled,
        usual,
        {name: list(channels).index(name) for name in choices.targets},
        grid.count_earlier(np.arange(len(given))) + 1.0 if times is None else grid.laid_out(times),
        are_dates=bool(choices.clock or (time and time.kind == "date")),
        are_financial=bool(time and periods.is_financial(time.text(int(np.isnan(time.values).argmin())))),
        time_name="date" if is_in_parts else choices.time or "step",
        name_parts={one.name: [one.text(row) for row in naming_rows(one)[firsts]] for one in namers},
    )
