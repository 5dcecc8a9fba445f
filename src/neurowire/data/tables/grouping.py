"""Which of a table's rows have answers, and which must stay together when it is split."""

from dataclasses import replace

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.tables import identifiers
from neurowire.data.tables.readings import reading_of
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

    That does not depend on how the rows are split. A group of only a few values is more like a list of hospitals.
    """
    others = [
        column
        for name, column in table.columns.items()
        if name not in (*choices.targets, choices.time)
        and (identifiers.is_named_for_people(column) or not choices.column(name).is_input)
    ]
    names = [identifiers.find_subject(others) or identifiers.find_few_people(others)]
    if choices.group:
        is_of_people = len(table.columns[choices.group].tally[0]) >= _FEWEST_PEOPLE
        names.append(choices.group if is_of_people or reading_of(choices).groups_are_examples else None)
    found = [name for name in names if name]
    named = [name for name in found if identifiers.is_named_for_people(table.columns[name]) and words_of(name) != "id"]
    coarsest = min(named or found, key=lambda name: len(table.columns[name].tally[0]), default="")
    groups = groups_of(table, choices.changed(group=coarsest, time=""))
    return None if groups is None else np.unique(groups, return_inverse=True)[1]


def labelled_rows(table: Table, choices: Choices) -> Array:
    return np.flatnonzero(~np.any([np.isnan(table.columns[name].values) for name in choices.targets], axis=0))


def of_recordings(table: Table, choices: Choices, firsts: Array) -> Array | None:
    """For the recordings that begin at these rows: whose each one is, if some people have several."""
    others = (one for name, one in table.columns.items() if name not in (*choices.targets, choices.group, choices.time))
    subject = identifiers.find_subject(replace(one, values=one.values[firsts]) for one in others)
    return groups_of(table, choices.changed(group=subject))[firsts] if subject else None  # type: ignore[index]
