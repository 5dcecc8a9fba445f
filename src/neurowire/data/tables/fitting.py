"""Fitting each of a table's columns on its training rows."""

from typing import Any

import numpy as np
import pyarrow.compute as pc

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data import privacy
from neurowire.data.choices import Choices
from neurowire.data.features import (
    Category,
    Date,
    Feature,
    FreeText,
    Limit,
    Number,
    Spread,
    TickedOption,
    by_source,
    text_spans,
)
from neurowire.data.scaling import Scaling
from neurowire.data.tables import grouping, sequences
from neurowire.data.tables.columns import categories, dates, lists, pairs
from neurowire.data.tables.columns.column import TableColumn
from neurowire.data.tables.table import Table
from neurowire.data.words import packing

_MOST_VALUES, _FEW_VALUES, _FEWEST_ROWS = 1000, 12, 3  # of a category; past a few, a value needs so many rows
MOST_OPTIONS = 200  # of a list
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
            features += _limits(column, training)
        elif column.name in choices.texts:
            texts = column.cells.take(training).to_pylist()
            features.append(FreeText.fit(column.name, texts, whose, room_for(column, training), choices))
        elif column.kind == "pair":
            features += _sides(column, training, whose)
        elif column.kind == "list":
            most = min(MOST_OPTIONS, most_values // 2)  # an example holds each in a double
            features += _options(column, training, usable_labels(column, subjects, choices), most)
        elif column.kind == "date":
            more: dict[str, Any] = {"cycles": Date.cycles_in(values), "language": dates.language_of(column.cells)}
            if first_date and first_date is not column:
                gaps = values - first_date.values[training]
                since = [feature.source for feature in features].index(first_date.name)
                more |= {"since": since, "gap": Spread.fit(gaps, whose)}
            features.append(Date.fit(column.name, values, whose, **more))
        else:
            features.append(_category(column, values, usable_labels(column, subjects, choices), most_values))
    return _named_apart(features, table)


def _named_apart(features: list[Feature], table: Table) -> tuple[Feature, ...]:
    """A file may already have a column with the name that a part is given."""
    taken = set(table.columns)
    named = []
    for feature in features:
        name = feature.name
        while feature.part_of and name in taken:
            name += " (2)"
        taken.add(name)
        named.append(feature.model_copy(update={"name": name}))
    return tuple(named)


def room_for(column: TableColumn, training: Array) -> int:
    """The bytes of each of its texts that are read."""
    return packing.room_for(np.asarray(pc.binary_length(column.cells))[training], len(column.values))


def are_too_long(column: TableColumn, room: int) -> Array:
    return np.asarray(pc.binary_length(pc.utf8_trim_whitespace(column.cells))) > room


def _limits(column: TableColumn, training: Array) -> list[Limit]:
    return [
        Limit(name=f"{column.name}: {words} the limit", part_of=column.name, sign=sign)
        for sign, words in (("<", "below"), (">", "above"))
        if column.is_beyond(sign)[training].any()
    ]


def _sides(column: TableColumn, training: Array, whose: Array | None) -> list[Number]:
    return [
        Number.fit(
            f"{column.name}: {pairs.SIDES[place]}", side.values[training], whose, part_of=column.name, side=place
        )
        for place, side in enumerate(column.sides)
    ]


def _options(column: TableColumn, training: Array, is_usable: Array, most: int) -> list[TickedOption]:
    counts = np.where(is_usable, column.counts_in(training), 0)
    kept = np.sort(np.argsort(-counts, kind="stable")[: min(most, np.count_nonzero(counts))])
    return [
        TickedOption(name=f"{column.name}: {option}", part_of=column.name, option=option, separators=column.separators)
        for option in column.ticks.options.take(kept).to_pylist() or [_NO_VALUE]
    ]


def usable_labels(column: TableColumn, subjects: Array | None, choices: Choices) -> Array:
    """For each of a column's labels, or of a list's options, whether the network may know it by name."""
    count = len(column.ticks.options if column.kind == "list" else column.labels)
    if choices.keep_rare or choices.as_in_format_2:
        return np.ones(count, bool)
    if column.kind != "list":
        return privacy.are_shared(column.values, subjects, count)
    rows, places = column.every_tick()
    return privacy.are_shared(places.astype(float), None if subjects is None else subjects[rows], count)


def _category(column: TableColumn, values: Array, is_usable: Array, most: int) -> Category:
    counts = np.bincount(values[~np.isnan(values)].astype(int), minlength=len(is_usable))
    marks_missing = counts.sum() < len(values)
    counts = np.where(is_usable, counts, 0)
    fewest = 1 if np.count_nonzero(counts) <= _FEW_VALUES else min(_FEWEST_ROWS, counts.max())
    kept = np.sort(np.argsort(-counts, kind="stable")[: min(most, np.count_nonzero(counts >= fewest))])
    names = tuple(column.labels.take(kept).to_pylist()) or (_NO_VALUE,)
    commonest = names[counts[kept].argmax()] if len(kept) else ""
    return Category(name=column.name, values=names, commonest=commonest, marks_missing=marks_missing)


def inputs_of(table: Table, features: tuple[Feature, ...]) -> Array:
    spans = text_spans(features)
    width = max((span.stop for span in spans.values()), default=len(features))
    x = np.empty((len(table), width), order="C" if spans else "F")
    known = {name: known_options(table.columns[name], parts) for name, parts in by_source(features).items()}
    for place, feature in enumerate(features):
        column = table.columns[feature.source]
        if isinstance(feature, Category):
            x[:, place] = column.places_among(feature.values)
        elif isinstance(feature, TickedOption):
            x[:, place] = column.has_any_of(known[column.name] == feature.option)
        elif isinstance(feature, FreeText):
            x[:, place], x[:, spans[place]] = feature.hold(column.cells.to_pylist())
        elif isinstance(feature, Limit):
            x[:, place] = column.is_beyond(feature.sign)
        elif isinstance(feature, Number) and feature.side is not None:
            x[:, place] = column.sides[feature.side].values
        else:
            x[:, place] = column.values
    return x


def known_options(column: TableColumn, parts: list[Feature]) -> Array:
    """For each option in a list, the network's own spelling of it, or None. Another kind of column has none."""
    if not (options := [part.option for part in parts if isinstance(part, TickedOption)]):
        return np.zeros(0, object)
    known = lists.spellings_of(options, column.separators)
    return np.array([*known.values(), None], object)[categories.places_among(column.ticks.options, list(known))]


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
