"""Which of a table's rows have answers, and which must stay together when it is split."""

from dataclasses import replace

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.tables import identifiers
from neurowire.data.tables.spellings import words_of
from neurowire.data.tables.table import Table

_FEWEST_PEOPLE = 10


def _row_keys(table: Table, names: list[str]) -> Array:
    """A 64-bit hash of each row's values."""
    keys = np.zeros(len(table), np.uint64)
    for name in names:
        keys ^= np.where(np.isnan(values := table.columns[name].values), np.inf, values).view(np.uint64)
        keys *= np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> np.uint64(29)
    return keys


def count_copies(table: Table, names: list[str]) -> int:
    return int(np.count_nonzero(np.diff(np.sort(_row_keys(table, names))) == 0))


def groups_of(table: Table, choices: Choices) -> Array | None:
    """A number for each row, the same for those that must stay together."""
    if choices.group:
        values = table.columns[choices.group].values
        return np.where(np.isnan(values), np.nanmin(values, initial=0) - 1 - np.arange(len(values)), values)
    if not choices.duplicates_together or choices.time:
        return None
    first = table.cells.names[0]
    return _row_keys(
        table,
        [
            n
            for n, column in table.columns.items()
            if n not in choices.targets and not identifiers.is_identifier(column, n == first)
        ],
    )


def subjects_of(table: Table, choices: Choices) -> Array | None:
    """For each row, a number for the person that it is about. None if each row is about a different one.

    A column that is named for people counts however the rows are split. A group of only a few values is more like a
    list of hospitals.
    """
    others = (column for name, column in table.columns.items() if name not in (*choices.targets, choices.time))
    name = identifiers.find_subject(others, only_by_name=True)
    if not name and choices.group:
        is_of_people = len(table.columns[choices.group].tally[0]) >= _FEWEST_PEOPLE
        name = choices.group if is_of_people or choices.read_as == "recordings" else None
    if name and choices.group not in ("", None, name) and _are_finer(table, name, choices.group or ""):
        name = choices.group
    groups = groups_of(table, choices.changed(group=name or "", time=""))
    return None if groups is None else np.unique(groups, return_inverse=True)[1]


def _are_finer(table: Table, subjects: str, groups: str) -> bool:
    """Whether a column that is named "id" is of visits, and the groups are the people who made them."""
    count = len(table.columns[groups].tally[0])
    return _FEWEST_PEOPLE <= count < len(table.columns[subjects].tally[0]) and words_of(subjects) == "id"


def labelled_rows(table: Table, choices: Choices) -> Array:
    return np.flatnonzero(~np.any([np.isnan(table.columns[name].values) for name in choices.targets], axis=0))


def of_recordings(table: Table, choices: Choices, firsts: Array) -> Array | None:
    """For the recordings that begin at these rows: whose each one is, if some people have several."""
    others = (one for name, one in table.columns.items() if name not in (*choices.targets, choices.group, choices.time))
    subject = identifiers.find_subject(replace(one, values=one.values[firsts]) for one in others)
    return groups_of(table, choices.changed(group=subject))[firsts] if subject else None  # type: ignore[index]
