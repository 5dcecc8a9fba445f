"""From a table to a network's examples, and the preparation that is fitted on its training rows."""

import math
import re
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from neurowire import waiting
from neurowire.data.choices import Choices
from neurowire.data.dataset import Array, Dataset
from neurowire.data.features import Category, Date, Feature, Number, Spread
from neurowire.data.preparation import Preparation, Target
from neurowire.data.splits import Split
from neurowire.data.tables.columns import Column, label_keys
from neurowire.data.tables.review import Review, groups_of, labelled_rows
from neurowire.data.tables.table import Table

_MOST_VALUES, _FEW_VALUES, _FEWEST_ROWS = 1000, 12, 3  # of a category; past a few, a value needs so many rows
_ROOM = 2**27  # numbers, for all the rows' categories


def fit(table: Table, choices: Choices, training: Array) -> Preparation:
    targets = tuple(_target(table.columns[name], training) for name in choices.targets)
    return Preparation.of_features(features_of(table, choices, training), len(training), targets)


def features_of(table: Table, choices: Choices, training: Array) -> tuple[Feature, ...]:
    inputs = [table.columns[name] for name in choices.inputs]
    shares = max(1, sum(column.labels is not None and len(column.labels) > _FEW_VALUES for column in inputs))
    most_values = int(np.clip(_ROOM // len(table) // shares, 24, _MOST_VALUES))
    first_date = next((column for column in inputs if column.kind == "date"), None)
    features: list[Feature] = []
    for column in waiting.each(inputs):
        values = column.values[training]
        if column.kind == "number":
            features.append(Number.fit(column.name, values, unit=column.unit))
        elif column.kind == "date":
            more: dict[str, Any] = {"cycles": Date.cycles_in(values)}
            if first_date and first_date is not column:
                gaps = values - first_date.values[training]
                more |= {"since": inputs.index(first_date), "gap": Spread.fit(gaps[~np.isnan(gaps)])}
            features.append(Date.fit(column.name, values, **more))
        else:
            features.append(_category(column, values, most_values))
    return tuple(features)


def _category(column: Column, values: Array, most: int) -> Category:
    counts = np.bincount(values[~np.isnan(values)].astype(int), minlength=1)
    fewest = 1 if np.count_nonzero(counts) <= _FEW_VALUES else min(_FEWEST_ROWS, counts.max())
    kept = np.sort(np.argsort(-counts, kind="stable")[: min(most, np.count_nonzero(counts >= fewest)) or 1])
    return Category(
        name=column.name, values=tuple(column.labels.take(kept).to_pylist()), marks_missing=counts.sum() < len(values)
    )


def _target(column: Column, training: Array) -> Target:
    if column.kind != "number":
        return Target.fit(column.name, _classes(column)[np.unique(column.values[training]).astype(int)])
    return Target.of_wild_numbers(column.name, column.values[training], column.unit)


def _classes(column: Column) -> Array:
    labels = column.labels.to_pylist()
    are_whole = all(re.fullmatch(r"(0|-?[1-9]\d{0,14})([.,]0+)?", label) for label in labels)
    return np.array([int(re.split("[.,]", label)[0]) for label in labels] if are_whole else labels)


def places_among(column: Column, known: tuple[Any, ...]) -> Array:
    """For each of the column's labels, whatever its case and spacing. One past the end if it is not there."""
    mine, theirs = label_keys(column.labels), label_keys(pa.array(map(str, known), pa.string()))
    # A spreadsheet may have dropped a code's leading zeros.
    bare = (pc.replace_substring_regex(keys, r"^0+(\d+)$", r"\1") for keys in (mine, theirs))
    return np.asarray(pc.coalesce(pc.index_in(mine, theirs), pc.index_in(*bare)).fill_null(len(known)))


def inputs_of(table: Table, features: tuple[Feature, ...], names: dict[str, str] | None = None) -> Array:
    """`names` gives the table's own name for each feature's column."""
    x = np.empty((len(table), len(features)), order="F")
    for place, feature in enumerate(features):
        column = table.columns[names[feature.name] if names else feature.name]
        x[:, place] = column.values
        if isinstance(feature, Category):
            places = np.append(places_among(column, feature.values), math.nan)
            x[:, place] = places[np.nan_to_num(column.values, nan=-1).astype(int)]
    return x


def answers_of(column: Column, target: Target) -> Array:
    """As the target spells its classes. Rows with none get one that means nothing."""
    if target.scaling:
        return np.nan_to_num(column.values, nan=target.scaling.centre[0])
    own, known = column.labels.to_pylist(), target.classes
    spelt = [
        known[place] if place < len(known) else label
        for place, label in zip(places_among(column, known), own, strict=True)
    ]
    return np.asarray(np.take([*spelt, known[0]], np.nan_to_num(column.values, nan=-1).astype(int)))


def dataset(table: Table, choices: Choices, split: Split, preparation: Preparation, **about: str) -> Dataset:
    x = inputs_of(table, preparation.features)
    shared = {one.name: x[:, place] for place, one in enumerate(preparation.features) if one.kind != "category"}
    table = replace(
        table, columns={name: replace(one, values=shared.get(name, one.values)) for name, one in table.columns.items()}
    )
    return Dataset(
        x,
        {target.name: answers_of(table.columns[target.name], target) for target in preparation.targets},
        split,
        columns=preparation.column_names,
        table=table,
        unlabelled=np.setdiff1d(np.arange(len(table)), labelled_rows(table, choices), assume_unique=True),
        groups=groups_of(table, choices),
        times=table.columns[choices.time].values if choices.time else None,
        **{"noun": "row"} | about,  # type: ignore[arg-type]
    )


def carried_labels(review: Review, given: dict[str, dict[str, Any]]) -> tuple[dict[int, tuple[Any, ...]], int]:
    """From answers by target, for rows by key. It also counts those that fit no row."""
    table, targets, carried = review.table, review.choices.targets, {}
    waiting_rows: Any = (
        np.setdiff1d(np.arange(len(table)), labelled_rows(table, review.choices)) if given and review.split else []
    )
    used, named = set(), list(next(iter(given.values()), ()))
    for row in map(int, waiting_rows):
        answers = given.get(key := table.key(row, named), {})
        if review.split and all(
            name in answers and _is_an_answer(answers[name], table.columns[name], review.split.training)
            for name in targets
        ):
            carried[row] = tuple(answers[name] for name in targets)
            used.add(key)
    return carried, len(given.keys() - used)


def _is_an_answer(answer: Any, column: Column, training: Array) -> bool:
    return not isinstance(answer, str) if column.kind == "number" else answer in _target(column, training).classes
