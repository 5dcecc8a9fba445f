"""Which of a table's rows have answers, and which must stay together when it is split."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from neurowire.arrays import Array
from neurowire.data import likeness
from neurowire.data.choices import Choices
from neurowire.data.tables import event_times, identifiers
from neurowire.data.tables.columns.column import TableColumn, trimmed
from neurowire.data.tables.dependence import near_copies, subjects
from neurowire.data.tables.readings import reading_of
from neurowire.data.tables.spellings import words_of
from neurowire.data.tables.table import Table

_FEWEST_PEOPLE = 10
_COMMON_SHARE, _COMMON_ROWS = 0.05, 20  # that a set of copies must reach, to be a common case


def count_copies(table: Table, names: list[str]) -> int:
    return len(table) - likeness.count_different(table.row_keys(names))


def count_exact_copies(table: Table) -> int:
    """Rows in which every cell is written as it is in an earlier row."""
    _, sets, sizes = np.unique(table.row_keys(table.columns), return_inverse=True, return_counts=True)
    rows = np.flatnonzero(sizes[sets] > 1)  # those that are read alike, which may still be written differently
    if not len(rows):
        return 0
    written = [
        np.asarray(pc.dictionary_encode(trimmed(one.cells.take(rows))).indices) for one in table.columns.values()
    ]
    return len(rows) - likeness.count_different(likeness.row_keys(written, len(rows)))


def describing(table: Table, choices: Choices) -> list[TableColumn]:
    """The columns that are neither answers nor identifiers."""
    first = table.cells.names[0]
    others = (column for name, column in table.columns.items() if name not in choices.answer_columns)
    return [column for column in others if not identifiers.is_identifier(column, column.name == first)]


def has_true_copies(table: Table, choices: Choices, labels: set[str], copies: int) -> bool:
    """Where most rows repeat, that may be only because the columns have few values. `copies` counts whole rows."""
    names = [name for name in table.columns if name not in (*labels, *choices.answer_columns)]
    alike = copies and count_copies(table, names)
    if alike <= len(table) / 2:
        return alike > 0
    patterns = len(table) - alike
    answers_agree = len(table) - copies <= 1.25 * patterns
    return answers_agree and likeness.are_true_copies([table.columns[name].values for name in names], patterns)


def has_near_copies(table: Table, choices: Choices) -> bool:
    return near_copies.groups_in(describing(table, choices)) is not None


def find_subjects(table: Table, choices: Choices, others: list[TableColumn], labels: set[str]) -> list[str]:
    """Of these columns, the IDs that nest. The last is the subject."""
    if not others:
        return []
    keys = table.row_keys(name for name in table.columns if name not in labels)
    has_copies = likeness.count_different(keys) < len(keys)
    rows = np.sort(np.unique(keys, return_index=True)[1]) if has_copies else np.arange(len(keys))
    wanted = (one for one in others if not choices.column(one.name).is_input or identifiers.is_named_for_people(one))
    return subjects.find(
        [one for one in others if one.name != choices.time],
        [table.columns[name] for name in choices.targets],
        rows,
        {one.name for one in wanted},
    )


def times_of(table: Table, choices: Choices) -> Array | None:
    if choices.time:
        return table.columns[choices.time].values
    return np.arange(len(table), dtype=float) if choices.in_order else None


def groups_of(table: Table, choices: Choices) -> Array | None:
    """A number for each row, the same for those that must stay together."""
    if choices.group:
        values = table.columns[choices.group].values
        return np.where(np.isnan(values), np.nanmin(values, initial=0) - 1 - np.arange(len(values)), values)
    if not choices.duplicates_together or choices.time or choices.in_order:
        return None
    columns = describing(table, choices)
    near = near_copies.groups_in(columns) if choices.near_copies else None
    return _without_common_cases(table.row_keys(column.name for column in columns)) if near is None else near


def _without_common_cases(keys: Array) -> Array:
    """A set of copies that is far larger than the others is no one record, but a case such as "nothing found".

    New rows will have it too, so every part of the split should. Each of its rows gets a key of its own.
    """
    _, sets, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    is_common = sizes >= max(_COMMON_SHARE * len(keys), _COMMON_ROWS, 5 * np.median(sizes))
    return np.where(is_common[sets], np.arange(len(keys), dtype=keys.dtype), keys)


def count_common_cases(table: Table, choices: Choices) -> int:
    """The rows that are split freely, though copies are kept together."""
    keys = table.row_keys(column.name for column in describing(table, choices))
    return int(np.count_nonzero(_without_common_cases(keys) != keys))


def subjects_of(table: Table, choices: Choices) -> Array | None:
    """For each row, a number for the person that it is about. None if each row is about a different one.

    That does not depend on how the rows are split. A group of only a few values is more like a list of hospitals.
    """
    left_out = (False, None) if reading_of(choices).rows_are_steps else (False,)  # rows have been searched already
    others = [
        column
        for name, column in table.columns.items()
        if name not in (*choices.answer_columns, choices.time)
        and (identifiers.is_named_for_people(column) or choices.column(name).is_input in left_out)
    ]
    names = [identifiers.find_subject(others) or identifiers.find_few_people(others)]
    if choices.subject in table.columns:
        names.append(choices.subject)
    if choices.group:
        is_of_people = len(table.columns[choices.group].tally[0]) >= _FEWEST_PEOPLE
        names.append(choices.group if is_of_people or reading_of(choices).groups_are_examples else None)
    found = [name for name in names if name]
    named = [name for name in found if identifiers.is_named_for_people(table.columns[name]) and words_of(name) != "id"]
    surest = [*named, choices.subject] if named and choices.subject in found else named
    coarsest = min(surest or found, key=lambda name: len(table.columns[name].tally[0]), default="")
    groups = groups_of(table, choices.changed(group=coarsest, time="", in_order=False))
    return None if groups is None else np.unique(groups, return_inverse=True)[1]


def labelled_rows(table: Table, choices: Choices) -> Array:
    are_labelled = ~np.any([np.isnan(table.columns[name].values) for name in choices.targets], axis=0)
    if choices.duration:
        are_labelled &= event_times.has_a_time(table.columns[choices.duration])
    return np.flatnonzero(are_labelled)


def of_recordings(table: Table, choices: Choices, firsts: Array) -> Array | None:
    """For the recordings that begin at these rows: whose each one is, if some people have several."""
    others = (one for name, one in table.columns.items() if name not in (*choices.targets, choices.group, choices.time))
    subject = identifiers.find_subject(replace(one, values=one.values[firsts]) for one in others)
    return groups_of(table, choices.changed(group=subject))[firsts] if subject else None  # type: ignore[index]
