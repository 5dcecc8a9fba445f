"""What a project remembers of its rows: their keys, and the profile of their columns. Neither needs the data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from neurowire import folders
from neurowire.arrays import Array
from neurowire.data.choices import Choices, plain
from neurowire.data.dataset import Dataset
from neurowire.data.examples import Examples
from neurowire.data.preparation import Preparation
from neurowire.evaluation.monitoring import profiles
from neurowire.evaluation.monitoring.profiles import ColumnProfile, TableProfile
from neurowire.project.monitoring import precision, row_keys
from neurowire.project.monitoring.matching import NEW, RowMatch, look_alikes, matched
from neurowire.project.monitoring.row_keys import NO_KEY, RowKey

if TYPE_CHECKING:  # Arrow takes a while to import
    from neurowire.data.tables.table import Table

TRAINING, VALIDATION, TEST, NO_PART = range(4)
_FOLDER = "row-secrets"
_DISTINCT = 0.95  # of the values of a column that names each row


def parts_of(data: Dataset) -> Array:
    """For each row. One that is in several parts, as in a table of logic, counts as a training row."""
    parts = np.full(len(data.x), NO_PART, np.uint8)
    parts[data.split.test] = TEST
    parts[data.split.validation] = VALIDATION
    parts[data.split.training] = TRAINING
    return parts


def remember_secret(digest: str, data: Dataset) -> None:
    folders.remember(_FOLDER, digest, row_keys.secret_of(data))


def cells_in(examples: Examples, column: str | None) -> Sequence[Any] | None:
    """One for each example, if a table has that column, and each of its rows is an example."""
    if not column or examples.homes is not None:
        return None
    return next((cells for name, cells in examples.carried.items() if plain(name) == plain(column)), None)


@dataclass(frozen=True, eq=False)
class KnownRows:
    keys: Array
    parts: Array
    id_column: str
    group_column: str
    secret: bytes
    decimals: Mapping[int, int] = field(default_factory=dict)  # to which some columns are rounded for their keys

    @classmethod
    def of(cls, data: Dataset, preparation: Preparation, choices: Choices) -> Self:
        columns = data.table_columns
        id_column = _id_column(data.table, choices) if data.table else ""
        group_column = choices.group or ""
        ids, subjects = (columns[name].cells if name in columns else None for name in (id_column, group_column))
        secret = row_keys.secret_of(data)
        keys = row_keys.row_keys(preparation, data.x, data.targets, ids, subjects, secret)
        return cls(keys, parts_of(data), id_column, group_column, secret)

    @classmethod
    def saved(cls, packed: Array, id_column: str, choices: Choices, digest: str) -> Self | None:
        """None if this computer has never read the data."""
        secret = folders.recall(_FOLDER, digest)
        if secret is None or len(secret) != row_keys.SECRET_BYTES:
            return None
        return cls(packed[:, :-1], packed[:, -1], id_column, choices.group or "", secret)

    def packed(self) -> Array:
        return np.column_stack([self.keys, self.parts])

    def as_precise_as(self, x: Array, data: Dataset | None, preparation: Preparation) -> Self:
        """For a file with these examples, whose copies of the rows may be rounded. That needs the project's `data`."""
        if not (data and (decimals := precision.shared_decimals(preparation, data.x, x))):
            return self
        keys = row_keys.row_keys(
            preparation, precision.rounded(data.x, decimals), data.targets, None, None, self.secret
        )
        keys[:, RowKey.ID :] = self.keys[:, RowKey.ID :]
        return replace(self, keys=keys, decimals=decimals)

    def keys_of(self, preparation: Preparation, examples: Examples, answers: Mapping[str, Array]) -> Array:
        ids = cells_in(examples, self.id_column)
        subjects = cells_in(examples, self.group_column)
        x = precision.rounded(examples.x, self.decimals)
        return row_keys.row_keys(preparation, x, answers, ids, subjects, self.secret)

    def match(self, keys: Array) -> RowMatch:
        return matched(self.keys, keys)

    def parts_for(self, match: RowMatch) -> Array:
        """For each of a file's rows: the part that it is in here. A new row is in none."""
        return self._parts_at(match.old_rows)

    def parts_of_look_alikes(self, keys: Array, match: RowMatch) -> Array:
        """For each of a file's new rows: the part of an old row that it may repeat."""
        return self._parts_at(look_alikes(self.keys, keys, match))

    def _parts_at(self, old_rows: Array) -> Array:
        return np.where(old_rows == NEW, NO_PART, self.parts[old_rows])

    def share_a_subject(self, keys: Array, *parts: int) -> Array:
        """For each of a file's rows, whether its subject has rows in these parts."""
        theirs = self.keys[np.isin(self.parts, parts), RowKey.SUBJECT]
        return np.isin(keys[:, RowKey.SUBJECT], theirs[theirs != NO_KEY])


def _identifiers(table: "Table", names: Sequence[str]) -> list[str]:
    from neurowire.data.tables.identifiers import is_identifier

    return [name for name in names if is_identifier(table.columns[name], name == table.cells.names[0])]


def _id_column(table: "Table", choices: Choices) -> str:
    columns = table.columns
    distinct = [
        name
        for name, column in columns.items()
        if name not in (*choices.answer_columns, *choices.inputs) and len(column.tally[0]) >= _DISTINCT * len(table)
    ]
    return next(iter(_identifiers(table, distinct)), "")


def subject_column(choices: Choices) -> str:
    return choices.group or choices.subject


def profile_of(data: Dataset, preparation: Preparation, choices: Choices) -> TableProfile | None:
    """None for pictures and sequences."""
    rows = profiles.at_most_enough(np.union1d(data.split.seen, data.split.test))
    if len(preparation.shape) != 1 or data.whole:
        return None
    inputs = list(profiles.observed_inputs(preparation, data.x[rows]))
    if not inputs:
        return None
    subjects = data.groups
    moving = [choices.time, choices.group]
    if data.table:
        from neurowire.data.tables.grouping import groups_of

        moving += _identifiers(data.table, [name for name in choices.inputs if name not in choices.texts])
        if subject_column(choices) in data.table_columns:
            subjects = groups_of(data.table, choices.changed(group=subject_column(choices)))
    subjects = None if subjects is None else subjects[rows]
    outcomes = profiles.observed_outcomes(preparation, {name: y[rows] for name, y in data.targets.items()})
    return TableProfile(
        rows=len(rows),
        rows_for_a_subject=profiles.rows_for_a_subject(subjects),
        inputs=tuple(ColumnProfile.of(column, subjects, column.source in moving) for column in inputs),
        outcomes=tuple(ColumnProfile.of(column, subjects, moves_on=False) for column in outcomes),
    )
