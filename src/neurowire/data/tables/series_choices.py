"""Whether a table holds series, and what follows if it does: the spacing, the season, the window and the horizon."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.findings import Finding, Fix, refusal, setting
from neurowire.data.review import FEWEST
from neurowire.data.series.clock import Clock
from neurowire.data.series.spacing import Spacing, reach_words, season_in
from neurowire.data.tables import identifiers, sequences
from neurowire.data.tables.answers import classes_of
from neurowire.data.tables.columns.column import TableColumn
from neurowire.data.tables.sequences import MOST_NUMBERS, changes_within, has_repeats, is_a_time
from neurowire.data.tables.series_times import (
    PARTS_IN_A_YEAR,
    grid_of,
    naming_rows,
    parts_in,
    series_of,
    slips_in,
    times_of,
)
from neurowire.data.tables.table import Table
from neurowire.wording import counted

SHORTEST_EVEN = 20  # steps, for a table to be taken as series unasked
SHORTEST_UNEVEN = 40
_SHORTEST = FEWEST + 4  # that leaves enough steps to learn from, after the shortest window
_FEWEST_TIMES = 5  # to split by
_PLAIN_WINDOW = 32  # where there is no season
_LONGEST_WINDOW = 700
_MOST_TRIED = 4  # columns, as the time and as the series' names
_MOST_COMBINED = 8  # columns, of which two or three may name the series together
_MOST_GRADES = 5  # whole numbers, that may be classes where other columns predict them
_MOST_SIDE_BY_SIDE = 12  # columns, that are offered to be forecast together
_AS_ROWS = {"Take each row alone": setting(read_as="rows", time="")}


class Timing(NamedTuple):
    time: str
    clock: Clock | None
    namers: tuple[str, ...]  # the columns that name each series
    spacing: Spacing


def settled(table: Table, asked: Choices, choices: Choices) -> tuple[Choices, list[Finding]]:
    """Whether the rows are series, recordings or just rows; and the finding that lets the user say otherwise."""
    ordering = sequences.ordering_of(table, asked, choices)
    otherwise, found = sequences.settled(table, asked, choices, ordering)
    otherwise = otherwise.changed(spacing=None, clock=None, warm_up=None, group_with=())
    is_asked_for = asked.read_as == "series" or (not asked.read_as and bool(asked.horizon))
    are_numbers = all(table.columns[name].kind == "number" for name in choices.targets)
    if not is_asked_for and (otherwise.read_as == "recordings" or not are_numbers):
        return otherwise, found
    even = _even_timing(table, asked, choices)
    timing = even or Timing(ordering.time, None, (asked.group,) if asked.group else (), Spacing())
    if even:
        could_be = _length(table, even.namers) >= SHORTEST_EVEN
    else:
        is_bare = len(table.columns) == len(choices.targets)
        could_be = not ordering.subject and len(table) >= SHORTEST_UNEVEN and bool(ordering.time or is_bare)
    if is_asked_for:
        return _as_series(table, asked, choices, timing)
    is_in_time = bool(even) and _plainly_follows_time(table, timing)
    if (could_be or is_in_time) and not asked.read_as and not _has_inputs(table, choices, timing):
        if could_be or _length(table, timing.namers) >= _SHORTEST:
            return _as_series(table, asked, choices, timing)
        if asked.time is None and len(table.columns[timing.time].tally[0]) >= _FEWEST_TIMES:
            return otherwise.changed(time=timing.time), found
    if could_be and (asked.time or timing.spacing.is_dated):
        words = "Each answer is predicted from its own row. It could be forecast from the rows before it instead."
        found.append(Finding("sequences", None, words, _ways_to_forecast(table, choices, timing), "--as series"))
    return otherwise, found


def as_counts(table: Table, asked: Choices) -> Choices | None:
    """What to ask instead, if its answers make a dated series, and were taken for classes as a few whole numbers."""
    targets = [table.columns[name] for name in asked.targets]
    if asked.read_as or not targets or any(asked.column(one.name).kind or one.labels is None for one in targets):
        return None
    if not all(classes_of(one).dtype.kind == "i" for one in targets):
        return None
    timing = _even_timing(table, asked, asked)
    if not (timing and _is_in_the_calendar(table, timing)):
        return None
    fewest_values = min(len(one.labels) for one in targets)
    if _is_of_people(table, timing) and fewest_values < 4:
        return None
    shortest = _SHORTEST if _plainly_follows_time(table, timing) else SHORTEST_EVEN
    if _length(table, timing.namers) < shortest:
        return None
    if not _has_inputs(table, asked, timing):
        return asked.changed(read_as="series")
    if fewest_values <= _MOST_GRADES or _is_of_people(table, timing):
        return None
    for one in targets:
        asked = asked.with_column(one.name, kind="number")
    return asked


def _ways_to_forecast(table: Table, choices: Choices, timing: Timing) -> dict[str, Fix]:
    """A sheet that has only times and numbers may have a column for each series, such as each ward."""
    ways = {"Forecast it": setting(read_as="series")}
    columns = [
        one
        for one in table.columns.values()
        if choices.column(one.name).is_input is not False and not _says_nothing_more(table, one, timing)
    ]
    are_numbers = all(one.kind == "number" for one in columns)
    if are_numbers and not timing.namers and len(choices.targets) < len(columns) <= _MOST_SIDE_BY_SIDE:
        names = tuple(one.name for one in columns)
        ways[f"Forecast all {len(names)} columns"] = setting(read_as="series", targets=names)
    return ways


def _even_timing(table: Table, asked: Choices, choices: Choices) -> Timing | None:
    others = [one for one in table.columns.values() if one.name not in choices.targets]
    for time, clock in list(_clocks([one for one in others if one.name != asked.group], asked))[:_MOST_TRIED]:
        times = times_of(table, time.name, clock)
        assert times is not None
        moments, at_once = np.unique(times[~np.isnan(times)], return_counts=True)
        if len(at_once) < _FEWEST_TIMES:
            continue
        tags = [
            one
            for one in others
            if identifiers.could_be_a_tag(one)
            and not is_a_time(one)
            and one.name not in (time.name, clock and clock.column, asked.group)
            and 2 <= len(one.tally[0]) <= len(table) / min(FEWEST, len(moments))
        ]
        busiest = np.flatnonzero(times == moments[at_once.argmax()])
        for namers in _namings(table, asked, tags, float(np.median(at_once)), busiest):
            if spacing := Spacing.of(times, series_of(table, namers), time.kind == "date" or bool(clock)):
                return Timing(time.name, clock, namers, spacing)
    return None


def _namings(
    table: Table, asked: Choices, tags: list[TableColumn], at_once: float, busiest: Array
) -> Iterator[tuple[str, ...]]:
    """The sets of columns that may name the series, the smallest first.

    A usual moment has `at_once` rows, and the `busiest` are the rows of the moment that has most.
    """
    given = (asked.group,) if asked.group else ()
    yield given
    if asked.group is None:
        yield from [(one.name,) for one in tags if len(one.tally[0]) >= at_once][:_MOST_TRIED]
    if asked.group == "" or at_once < 2:
        return
    free = [one.name for one in tags[:_MOST_COMBINED]]
    cells = {name: table.columns[name].values[naming_rows(table.columns[name])[busiest]] for name in (*given, *free)}
    for size in (2, 3):
        for more in itertools.combinations(free, size - len(given)):
            namers = (*given, *more)
            apart = len(np.unique(np.column_stack([cells[name] for name in namers]), axis=0))
            if apart >= 0.9 * len(busiest) and series_of(table, namers).max() < 2 * at_once:
                yield namers


def _clocks(columns: list[TableColumn], asked: Choices) -> Iterator[tuple[TableColumn, Clock | None]]:
    """The ways in which the table may tell the time, the likeliest first."""
    allowed = [one for one in columns if one.labels is None and one.count and asked.time in (None, "", one.name)]
    yield from ((one, None) for one in allowed if one.kind == "date")
    numbers = [one for one in allowed if one.kind == "number"]
    for years in filter(_are_years, numbers):
        if years.is_whole:
            yield from ((years, clock) for one in columns if one is not years and (clock := _as_parts(one)))
        else:
            parts: Literal["quarters", "months"]
            for parts in ("quarters", "months"):
                counts = years.tally[0] * PARTS_IN_A_YEAR[parts]
                if np.abs(counts - np.round(counts)).max() < 0.1:
                    yield years, Clock(parts=parts)
                    break
    yield from ((one, clock) for one in numbers if (clock := _as_digits(one)))
    yield from ((one, None) for one in numbers if asked.time or is_a_time(one) or _are_years(one))


def _are_years(column: TableColumn) -> bool:
    return column.kind == "number" and bool(column.count) and column.given.min() >= 1600 and column.given.max() <= 2200


def _as_digits(column: TableColumn) -> Clock | None:
    """If each number is a year and then its quarter, month or week, such as 202312."""
    if not column.is_whole:
        return None
    digits: Literal[1, 2] = 1 if column.tally[0][0] < 100_000 else 2
    years, parts = np.divmod(column.tally[0], 10**digits)
    if years[0] < 1600 or years[-1] > 2200 or not parts.all() or not (np.ptp(years) or is_a_time(column)):
        return None
    if digits == 1:
        return Clock(parts="quarters", digits=1) if parts.max() == 4 else None
    if parts.max() <= 12:
        return Clock(parts="months", digits=2)
    return Clock(parts="weeks", digits=2) if parts.max() in (52, 53) else None


def _as_parts(column: TableColumn) -> Clock | None:
    """If it holds every quarter, month or week of a year, and nothing else."""
    if column.kind not in ("number", "category") or len(column.tally[0]) not in (4, 12, 52, 53):
        return None
    found = np.unique(parts_in(column)[~np.isnan(column.values)])
    if not np.array_equal(found, np.arange(len(column.tally[0])) + 1):
        return None
    return Clock(parts="quarters" if len(found) == 4 else "months" if len(found) == 12 else "weeks", column=column.name)


def _is_in_the_calendar(table: Table, timing: Timing) -> bool:
    return timing.spacing.is_dated or (timing.spacing.unit == "numbers" and _are_years(table.columns[timing.time]))


def _is_of_people(table: Table, timing: Timing) -> bool:
    return any(identifiers.is_named_for_people(table.columns[name]) for name in timing.namers)


def _plainly_follows_time(table: Table, timing: Timing) -> bool:
    """However few its even times are. A few visits by each of some people are a study, and are split by person."""
    return not _is_of_people(table, timing) and (_is_in_the_calendar(table, timing) or bool(timing.namers))


def _length(table: Table, namers: Sequence[str]) -> int:
    """Of a usual series, in rows."""
    return int(np.median(np.bincount(series_of(table, namers))))


def _says_nothing_more(table: Table, column: TableColumn, timing: Timing) -> bool:
    """Whether it is part of the time, or only describes a series that is no person's, like a hospital's region."""
    if column.name in (timing.time, *timing.namers, timing.clock and timing.clock.column):
        return True
    if timing.spacing.is_dated and not timing.clock and column.kind in ("number", "category"):
        days = np.nan_to_num(table.columns[timing.time].values).astype(int).astype("M8[D]")
        years, months = np.divmod(days.astype("M8[M]").astype(int), 12)
        own = parts_in(column) if len(column.tally[0]) <= 12 else column.values
        if any(np.array_equal(own, part) for part in (years + 1970, months + 1, months // 3 + 1)):
            return True
    if not timing.namers or not _is_in_the_calendar(table, timing):
        return False
    return not _is_of_people(table, timing) and not changes_within(column, series_of(table, timing.namers))


def _has_inputs(table: Table, choices: Choices, timing: Timing) -> bool:
    return any(
        one.name not in choices.targets
        and choices.column(one.name).is_input is not False
        and one.kind != "text"
        and len(one.tally[0]) > 1
        and not identifiers.is_identifier(one, one.name == table.cells.names[0])
        and not _says_nothing_more(table, one, timing)
        for one in table.columns.values()
    )


def _as_series(table: Table, asked: Choices, choices: Choices, timing: Timing) -> tuple[Choices, list[Finding]]:
    choices = choices.changed(
        read_as="series",
        time=timing.time,
        clock=timing.clock,
        spacing=timing.spacing,
        group=timing.namers[0] if timing.namers else "",
        group_with=timing.namers[1:],
    )
    for name, column in table.columns.items():
        is_open = name not in choices.targets and choices.column(name).is_input is None
        if is_open and _says_nothing_more(table, column, timing):
            choices = choices.with_column(name, is_input=False)
    length = _length(table, timing.namers)
    seasons = timing.spacing.seasons
    if not seasons and not (_is_in_the_calendar(table, timing) and timing.spacing.length >= 1):
        seasons = _seasons_in_the_values(table, choices)
    room = MOST_NUMBERS // len(table) // len(table.columns)
    longest = min(asked.window or min(length * 3 // 4, room), length - FEWEST)
    seasons = tuple(season for season in seasons if round(season) <= longest)
    spacing = timing.spacing.model_copy(update={"seasons": seasons})
    window = asked.window or _window(spacing, min(longest, max(room // 8, spacing.season)))
    choices = choices.changed(
        spacing=spacing,
        window=window,
        warm_up=window if window <= length / 4 else min(window, max(4, spacing.season)),
        horizon=asked.horizon or _horizon(timing.spacing),
    )
    if why := _why_not(table, choices):
        return choices, [refusal(why, fixes=_AS_ROWS, option="--as rows")]
    options = "--window N, --horizon N or --as rows"
    return choices, [Finding("sequences", None, _described(table, choices), _AS_ROWS, options, True)]


def _seasons_in_the_values(table: Table, choices: Choices) -> tuple[int, ...]:
    """Of the longest series, in the part of it that trains."""
    grid = grid_of(table, choices)
    rows = grid.rows[grid.series == np.diff(grid.starts).argmax()]
    rows = rows[: int(len(rows) * max(0, 1 - choices.validation - choices.test))][-10_000:]
    season = season_in(np.append(table.columns[choices.targets[0]].values, np.nan)[rows])
    return (season,) if season else ()


def _window(spacing: Spacing, longest: int) -> int:
    """Whole seasons: twelve short ones, eight of months, or four long ones."""
    if not spacing.seasons:
        return max(4, min(longest, _PLAIN_WINDOW))
    fitting = [round(season) for season in spacing.seasons if round(season) <= longest]
    season = fitting[-1]
    wanted = min(12 * season, max(96, 4 * season), _LONGEST_WINDOW, longest)
    return wanted // season * season


def _horizon(spacing: Spacing) -> int:
    """A season of the calendar, but a quarter for weeks."""
    return 13 if spacing.noun == "week" else spacing.season


def _why_not(table: Table, choices: Choices) -> str:
    length = int(np.bincount(series_of(table, choices.group_columns)).max())
    if (choices.window or 0) > length - FEWEST:
        return f"A window of {choices.window:,} leaves too few of its {length:,} rows to learn from."
    if choices.spacing and choices.spacing.unit != "rows":
        return ""
    times = [one for one in table.columns.values() if is_a_time(one) and one.name not in choices.targets]
    if choices.time:
        times = [table.columns[choices.time], *(one for one in times if one.name != choices.time)]
    group = [table.columns[choices.group]] if choices.group else []
    if times and has_repeats(times, *group):
        return (
            f'It has several rows for each "{times[0].name}", and no one column tells its series apart. '
            "Add a column that names each series, or keep the rows of one."
        )
    if times and not (choices.time and not has_repeats(times[:1], *group)):
        series = series_of(table, choices.group_columns)
        taken = np.lexsort((times[0].values if choices.time else np.arange(len(table)), series))
        keys = [np.nan_to_num(one.values[taken]) for one in times]
        if not any((np.diff(np.lexsort([*order, series[taken]])) > 0).all() for order in (keys[::-1], keys)):
            return "No one column puts its rows in order of time, and they are not oldest first. Sort them so."
    return ""


def _described(table: Table, choices: Choices) -> str:
    spacing = choices.spacing
    assert spacing
    grid = grid_of(table, choices)
    noun = spacing.noun
    namers = " and ".join(f'"{name}"' for name in choices.group_columns)
    what = f"{len(grid.starts) - 1:,} series, one for each {namers}" if namers else "one series"
    every = f", with a value every {spacing.gap_words(spacing.length).removeprefix('1 ')}" if spacing.is_dated else ""
    if spacing.unit == "weekdays":
        every = f", with a value every {noun}"
    season = f" Its season is {counted(spacing.season, noun)}." if spacing.seasons else ""
    said = [
        f"This is taken as {what}{every}.{season} Each value is forecast from the {choices.window} before it.",
        f"The latest are held out, and are forecast {reach_words(choices.horizon or 1, spacing)}.",
    ]
    if not choices.time:
        said.append("The rows are taken as oldest first.")
    elif spacing.unit == "rows":
        said.append("Its times are not evenly spaced, so every row counts as one step.")
    missing = int(np.count_nonzero(grid.rows < 0))
    blanks = sum(table.columns[name].missing for name in choices.targets)
    gaps = [counted(count, name) for count, name in ((missing, f"missing {noun}"), (blanks, "blank")) if count]
    if gaps:
        said.append(f"{' and '.join(gaps)} will be filled in from earlier values, and not be scored.")
    if len(lines := table.cells.lines[grid.rows[slips_in(table, choices, grid)]]):
        slips = counted(len(lines), "value")
        said.append(f"{slips} far beyond all the others will be taken as missing, starting on line {lines.min():,}.")
    if unused := len(table) - int(np.count_nonzero(grid.rows >= 0)):
        said.append(f"{counted(unused, 'row')} with no time, or with the same {noun} as a later row, will be left out.")
    return " ".join(said)
