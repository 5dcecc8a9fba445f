"""Tables whose rows are steps, and above all those of many recordings, each with a label."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.findings import Finding, refusal, setting
from neurowire.data.likeness import numbered_as_they_come
from neurowire.data.series.history import without_gaps
from neurowire.data.tables import identifiers
from neurowire.data.tables.columns.column import TableColumn
from neurowire.data.tables.readings import reading_of
from neurowire.data.tables.series_times import naming_rows
from neurowire.data.tables.spellings import words_of
from neurowire.data.tables.table import Table
from neurowire.errors import DataError
from neurowire.wording import counted

MOST_STEPS = 10_000
MOST_NUMBERS = 2**28
MOST_LEVELS = 12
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


def is_a_time(column: TableColumn) -> bool:
    return column.labels is None and (column.kind == "date" or is_named_as_a_time(column))


class Ordering(NamedTuple):
    """The columns that seem to say where each row belongs. A name is "" where none does."""

    named: str  # as a recording's ID is
    group: str
    subject: str
    time: str
    times: list[TableColumn]  # all that could be it


def ordering_of(table: Table, asked: Choices, choices: Choices) -> Ordering:
    others = [one for one in table.columns.values() if one.name not in choices.targets]
    named = next((one.name for one in others if _RECORDING.fullmatch(words_of(one.name))), "")
    group = asked.group or (named if asked.group is None else "")
    times = [one for one in others if one.name != group and is_a_time(one)]
    subject = group or identifiers.find_subject(one for one in others if one not in times) or ""
    time = asked.time or next((one.name for one in times if _orders(one, table.columns.get(subject))), "")
    return Ordering(named, group, subject, time, times)


def settled(table: Table, asked: Choices, choices: Choices, ordering: Ordering) -> tuple[Choices, list[Finding]]:
    """Whether the rows are recordings or just rows; and the finding that lets the user say otherwise."""
    named, group, subject, time, times = ordering
    as_rows = {"Take each row alone": setting(read_as="rows", time="")}
    found = []
    if asked.read_as == "recordings" and subject and times and not time and has_repeats(times, table.columns[subject]):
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
    is_named_well = named and _are_nearly_recordings(table, named, choices)  # so a stray label does not cause a leak
    return choices.changed(read_as="rows", group=named if is_named_well else None), found


def has_repeats(times: list[TableColumn], *others: TableColumn) -> bool:
    keys = np.nan_to_num(np.column_stack([one.values[:50_000] for one in (*others, *times)]))
    return len(np.unique(keys, axis=0)) < 0.9 * len(keys)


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
    return numbered_as_they_come(group.values[naming_rows(group)])


def changes_within(column: TableColumn, homes: Array) -> bool:
    given = ~np.isnan(column.values)
    one_of_each = np.zeros(homes.max() + 1)
    one_of_each[homes[given]] = column.values[given]
    return bool((one_of_each[homes[given]] != column.values[given]).any())


def _times(table: Table, choices: Choices) -> Array:
    return table.columns[choices.time].values if choices.time else np.arange(len(table))


def of_recordings(table: Table, choices: Choices) -> Layout:
    times = _times(table, choices)
    homes = _homes(table.columns[choices.group or ""])
    order = np.lexsort((times, homes))
    lengths = np.bincount(homes)
    require_room(len(lengths), int(lengths.max()), choices)
    members = np.full((len(lengths), lengths.max()), -1)
    members[np.arange(lengths.max()) < lengths[:, None]] = order
    answer_rows = members[:, 0].copy()
    if targets := [table.columns[name].values for name in choices.targets if name in table.columns]:
        answered = np.flatnonzero(~np.isnan(targets).any(axis=0))
        answer_rows[homes[answered]] = answered
    return Layout(members, answer_rows, homes)


def require_room(examples: int, steps: int, choices: Choices) -> None:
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
    """The recordings, with their gaps filled. If it `pads`, a place in `members` that has no row is NaN."""
    values = np.column_stack(list(channels(table, choices).values()))
    x = np.vstack([values, np.full(values.shape[1], np.nan)])[members]
    if np.isnan(values).any() or not pads:
        without_gaps(x, usual)
    if pads:
        x[members < 0] = np.nan
    return np.asarray(x)
