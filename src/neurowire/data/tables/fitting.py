"""Fitting each of a table's columns on its training rows."""

from typing import Any

import numpy as np

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data import privacy
from neurowire.data.choices import Choices
from neurowire.data.features import Category, Date, Feature, Number, Spread
from neurowire.data.scaling import Scaling
from neurowire.data.tables import grouping, sequences
from neurowire.data.tables.columns.column import TableColumn
from neurowire.data.tables.table import Table

_MOST_VALUES, _FEW_VALUES, _FEWEST_ROWS = 1000, 12, 3  # of a category; past a few, a value needs so many rows
_NO_VALUE = "(too rare to name)"  # holds the place of a category that the user insists on
_ROOM = 2**27  # numbers, for all the rows' categories


def features_of(table: Table, choices: Choices, training: Array) -> tuple[Feature, ...]:
    inputs = [table.columns[name] for name in choices.inputs]
    shares = max(1, sum(column.labels is not None and len(column.labels) > _FEW_VALUES for column in inputs))
    most_values = int(np.clip(_ROOM // len(table) // shares, 24, _MOST_VALUES))
    first_date = next((column for column in inputs if column.kind == "date"), None)
    subjects = grouping.subjects_of(table, choices)
    whose = None if subjects is None else subjects[training]
    features: list[Feature] = []
    for column in waiting.each(inputs):
        values = column.values[training]
        if column.kind == "number":
            features.append(Number.fit(column.name, values, whose, unit=column.unit))
        elif column.kind == "date":
            more: dict[str, Any] = {"cycles": Date.cycles_in(values)}
            if first_date and first_date is not column:
                gaps = values - first_date.values[training]
                more |= {"since": inputs.index(first_date), "gap": Spread.fit(gaps, whose)}
            features.append(Date.fit(column.name, values, whose, **more))
        else:
            features.append(_category(column, values, usable_labels(column, subjects, choices), most_values))
    return tuple(features)


def usable_labels(column: TableColumn, subjects: Array | None, choices: Choices) -> Array:
    """For each of a column's labels, whether the network may know it by name."""
    if choices.keep_rare or choices.as_in_format_2:
        return np.ones(len(column.labels), bool)
    return privacy.are_shared(column.values, subjects, len(column.labels))


def _category(column: TableColumn, values: Array, is_usable: Array, most: int) -> Category:
    counts = np.bincount(values[~np.isnan(values)].astype(int), minlength=len(is_usable))
    marks_missing = counts.sum() < len(values)
    counts = np.where(is_usable, counts, 0)
    fewest = 1 if np.count_nonzero(counts) <= _FEW_VALUES else min(_FEWEST_ROWS, counts.max())
    kept = np.sort(np.argsort(-counts, kind="stable")[: min(most, np.count_nonzero(counts >= fewest))])
    names = tuple(column.labels.take(kept).to_pylist()) or (_NO_VALUE,)
    return Category(name=column.name, values=names, marks_missing=marks_missing)


def inputs_of(table: Table, features: tuple[Feature, ...]) -> Array:
    x = np.empty((len(table), len(features)), order="F")
    for place, feature in enumerate(features):
        column = table.columns[feature.name]
        x[:, place] = column.places_among(feature.values) if isinstance(feature, Category) else column.values
    return x


def channels_of(table: Table, choices: Choices, rows: Array) -> tuple[tuple[str, ...], Scaling, tuple[Feature, ...]]:
    """For sequences: the channels' names, their scaling, and the columns that they are made from."""
    subjects = grouping.subjects_of(table, choices)
    whose = None if subjects is None else subjects[rows]
    channels = sequences.channels(table, choices)
    spreads = [Spread.fit(values[rows], whose) for values in channels.values()]
    scaling = Scaling(centre=tuple(one.centre for one in spreads), scale=tuple(one.scale for one in spreads))
    features: list[Feature] = []
    for column in (table.columns[name] for name in sequences.sources(choices)):
        values = column.values[rows]
        if levels := choices.column(column.name).levels:
            features.append(Category(name=column.name, values=levels, marks_missing=np.isnan(values).any()))
        else:
            features.append(Number.fit(column.name, values, whose, unit=column.unit))
    return tuple(channels), scaling, tuple(features)
