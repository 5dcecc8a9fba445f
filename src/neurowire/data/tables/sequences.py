"""Tables whose rows are steps: of many recordings, each with a label, or of one series to forecast."""

import re
from dataclasses import dataclass

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.findings import Finding, refusal, setting
from neurowire.data.review import FEWEST
from neurowire.data.tables import identifiers
from neurowire.data.tables.columns.column import TableColumn
from neurowire.data.tables.readings import reading_of
from neurowire.data.tables.spellings import words_of
from neurowire.data.tables.table import Table
from neurowire.errors import DataError
from neurowire.wording import counted

MOST_STEPS = 10_000
MOST_NUMBERS = 2**28
MOST_LEVELS = 12
SHORTEST_SERIES = 40
_TIME = re.compile(
    r"(.* )?(time ?step|step|time ?stamp|time|frame|sample|tick|year|month|week|day|hour|minute|second|period|date)s?"
    r"( (s|ms|no|number|index|id))?|t|ms|sec"
)
_RECORDING = re.compile(
    r"(recording|utterance|sequence|seq|series|trial|segment|session|gesture|episode)( (id|no|number))?"
)


@dataclass(frozen=True, eq=False)
class Layout:
    """Which of a table's rows make up each example."""

    members: Array  # (examples, steps), with −1 where there is no row
    answer_rows: Array  # for each example, the row that holds its answer
    homes: Array  # for each row, its example


def is_named_as_a_time(column: TableColumn) -> bool:
    return bool(_TIME.fullmatch(words_of(column.name)))


def settled(table: Table, asked: Choices, choices: Choices) -> tuple[Choices, list[Finding]]:
    """Whether the rows are recordings, a series or just rows; and the finding that lets the user say otherwise."""
    others = [one for one in table.columns.values() if one.name not in choices.targets]
    named = next((one.name for one in others if _RECORDING.fullmatch(words_of(one.name))), "")
    group = asked.group or (named if asked.group is None else "")
    times = [
        one
        for one in others
        if one.name != group and one.labels is None and (one.kind == "date" or is_named_as_a_time(one))
    ]
    subject = group or identifiers.find_subject(one for one in others if one not in times) or ""
    time = asked.time or next((one.name for one in times if _orders(one, table.columns.get(subject))), "")
    as_rows = {"Take each row alone": setting(read_as="rows", time="")}
    found = []
    if asked.read_as == "recordings" and subject and times and not time and _has_repeats(times, table.columns[subject]):
        words = (
            f'"{times[0].name}" repeats within a "{subject}", so each holds several recordings. Add a column that is '
            "different for each recording, and group by that."
        )
        return choices.changed(read_as="recordings", group=subject), [refusal(words, fixes=as_rows)]
    if asked.read_as == "recordings" or (subject and time and are_recordings(table, subject, choices)):
        if asked.read_as == "recordings" or (group and not asked.read_as):
            order = f', in the order of "{time}"' if time else ", in the file’s order"
            words = f'The rows that share "{subject}" are taken as one recording{order}. Splits never cut through one.'
            return choices.changed(read_as="recordings", group=subject, time=time), (
                [Finding("sequences", None, words, as_rows, "--as rows", True)] if subject else []
            )
        fixes = {"Take them as recordings": setting(read_as="recordings", group=subject)}
        words = f'The answer never changes within a "{subject}", so its rows could be one recording.'
        found.append(Finding("sequences", None, words, fixes, f'--as recordings --group "{subject}"'))
    are_numbers = all(table.columns[name].kind == "number" for name in choices.targets)
    is_one_series = are_numbers and not subject and len(table) >= SHORTEST_SERIES and bool(time or not others)
    has_inputs = any(
        one.name != time
        and choices.column(one.name).is_input is not False
        and one.kind != "text"
        and len(one.tally[0]) > 1
        and not identifiers.is_identifier(one, one.name == table.cells.names[0])
        for one in others
    )
    if asked.read_as == "series" or (is_one_series and not asked.read_as and not has_inputs):
        window = asked.window or int(
            np.clip(min(len(table) // 16, MOST_NUMBERS // len(table) // len(table.columns) // 8), 4, 64)
        )
        words = (
            f"This is taken as one series. Each value is forecast from the {window} before it, and the latest are "
            f"held out."
        )
        choices = choices.changed(read_as="series", group="", time=time, window=window)
        if why := _why_not_one_series(table, choices, asked.group, times):
            return choices, [refusal(why, fixes=as_rows, option="--as rows")]
        words += (" The rows are taken as oldest first." if not time else "") + _of_gaps(table, choices)
        return choices, [Finding("sequences", None, words, as_rows, "--window N or --as rows", True)]
    if is_one_series and asked.time:
        words = "Each answer is predicted from its own row. It could be forecast from the rows before it instead."
        found.append(Finding("sequences", None, words, {"Forecast it": setting(read_as="series")}, "--as series"))
    is_named_well = named and _are_nearly_recordings(table, named, choices)  # so a stray label does not cause a leak
    return choices.changed(read_as="rows", group=named if is_named_well else None), found


def _has_repeats(times: list[TableColumn], *others: TableColumn) -> bool:
    keys = np.nan_to_num(np.column_stack([one.values[:50_000] for one in (*others, *times)]))
    return len(np.unique(keys, axis=0)) < 0.9 * len(keys)


def _why_not_one_series(table: Table, choices: Choices, group: str | None, times: list[TableColumn]) -> str:
    times = (
        [table.columns[choices.time], *(one for one in times if one.name != choices.time)] if choices.time else times
    )
    if group or (times and _has_repeats(times)):
        by = f'each "{group}"' if group else f'several rows for each "{times[0].name}"'
        return (
            f"It has {'a series for ' if group else ''}{by}, and only one series can be forecast. Keep the rows of one."
        )
    if (choices.window or 0) > len(table) - FEWEST:
        return f"A window of {choices.window:,} leaves too few of its {len(table):,} rows to learn from."
    if times and not (choices.time and _orders(times[0], None)):
        taken = np.argsort(times[0].values, kind="stable") if choices.time else np.arange(len(table))
        keys = [np.nan_to_num(one.values[taken]) for one in times]
        if not any((np.diff(np.lexsort(order)) > 0).all() for order in (keys[::-1], keys)):
            return "No one column puts its rows in order of time, and they are not oldest first. Sort them so."
    return ""


def long_gaps(times: Array) -> Array:
    """For each of these moments, in order, whether it comes much later than usual after the one before."""
    apart = np.diff(times, prepend=times[:1])
    return np.asarray(apart > 1.5 * np.nanmedian(apart[apart > 0]) if (apart > 0).any() else apart > 0)


def _of_gaps(table: Table, choices: Choices) -> str:
    blanks = sum(table.columns[name].missing for name in choices.targets)
    gaps = int(long_gaps(np.sort(table.columns[choices.time].values)).sum()) if choices.time else 0
    return (f" {counted(blanks, 'blank')} will take the value before, and not be scored." if blanks else "") + (
        f" Its time has {counted(gaps, 'gap')}, but every row counts as one step." if gaps else ""
    )


def _orders(time: TableColumn, subject: TableColumn | None) -> bool:
    """Whether it hardly ever repeats within a subject."""
    moments = time.values + 1j * (0 if subject is None else subject.values)
    return len(np.unique(moments[:50_000])) >= 0.9 * min(len(moments), 50_000)


def are_recordings(table: Table, group: str, choices: Choices) -> bool:
    homes = _homes(table.columns[group])
    return len(homes) >= 2 * (homes.max() + 1) and not any(
        changes_within(table.columns[name], homes) for name in choices.targets
    )


def _are_nearly_recordings(table: Table, group: str, choices: Choices) -> bool:
    homes = _homes(table.columns[group])
    pairs = (np.unique(homes + 1j * np.nan_to_num(table.columns[name].values)) for name in choices.targets)
    return bool(len(homes) >= 2 * (count := homes.max() + 1) >= 10 and all(len(one) <= 1.2 * count for one in pairs))


def _homes(group: TableColumn) -> Array:
    """Recordings are numbered as they first appear. A row with no id continues the one above."""
    given = np.maximum.accumulate(np.where(np.isnan(group.values), 0, np.arange(len(group.values))))
    _, firsts, homes = np.unique(group.values[given], return_index=True, return_inverse=True)
    return np.asarray(np.argsort(np.argsort(firsts))[homes])


def changes_within(column: TableColumn, homes: Array) -> bool:
    given = ~np.isnan(column.values)
    one_of_each = np.zeros(homes.max() + 1)
    one_of_each[homes[given]] = column.values[given]
    return bool((one_of_each[homes[given]] != column.values[given]).any())


def _times(table: Table, choices: Choices) -> Array:
    return table.columns[choices.time].values if choices.time else np.arange(len(table))


def of_a_series(table: Table, choices: Choices) -> Layout:
    order = np.argsort(_times(table, choices), kind="stable")
    window = choices.window or 2
    _require_room(len(table), window, choices)
    before = np.lib.stride_tricks.sliding_window_view(np.append(np.full(window, -1), order[:-1]), window)
    return Layout(before, order, np.argsort(order))


def of_recordings(table: Table, choices: Choices) -> Layout:
    times = _times(table, choices)
    homes = _homes(table.columns[choices.group or ""])
    order = np.lexsort((times, homes))
    lengths = np.bincount(homes)
    _require_room(len(lengths), int(lengths.max()), choices)
    members = np.full((len(lengths), lengths.max()), -1)
    members[np.arange(lengths.max()) < lengths[:, None]] = order
    answer_rows = members[:, 0].copy()
    if targets := [table.columns[name].values for name in choices.targets if name in table.columns]:
        answered = np.flatnonzero(~np.isnan(targets).any(axis=0))
        answer_rows[homes[answered]] = answered
    return Layout(members, answer_rows, homes)


def _require_room(examples: int, steps: int, choices: Choices) -> None:
    if steps > MOST_STEPS or examples * steps * max(1, len(choices.inputs)) > MOST_NUMBERS:
        raise DataError(
            f"it would make {counted(examples, 'sequence')} of {steps:,} steps. The limits are {MOST_STEPS:,} steps, "
            f"and {MOST_NUMBERS:,} numbers in all."
        )


def sources(choices: Choices) -> list[str]:
    """The columns that make the channels."""
    earlier_answers = choices.targets if reading_of(choices).targets_are_inputs else ()
    return [*earlier_answers, *choices.inputs]


def channels(table: Table, choices: Choices) -> dict[str, Array]:
    found: dict[str, Array] = {}
    for column in (table.columns[name] for name in sources(choices)):
        if levels := choices.column(column.name).levels:
            places = column.places_among(levels)
            found |= {
                f"{column.name}: {level}": np.where(np.isnan(places), np.nan, places == place)
                for place, level in enumerate(levels)
            }
        else:
            found[column.name] = column.values
    return found


def steps(table: Table, choices: Choices, members: Array, usual: Array, pads: bool) -> Array:
    """The examples. A gap takes the value before it, or else after it, or else the `usual` one."""
    values = np.column_stack(list(channels(table, choices).values()))
    x = np.vstack([values, np.full(values.shape[1], np.nan)])[members]
    if np.isnan(values).any() or not pads:
        for ahead in (x, x[:, ::-1]):
            for step in range(1, x.shape[1]):
                np.copyto(ahead[:, step], ahead[:, step - 1], where=np.isnan(ahead[:, step]))
        np.copyto(x, usual, where=np.isnan(x))
    if pads:
        x[members < 0] = np.nan
    return np.asarray(x)
