"""From a table to a network's examples, and the preparation that is fitted on its training rows."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data import privacy
from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset
from neurowire.data.digits.mnist_style import is_like_mnist
from neurowire.data.features import Category, Date, Feature, Number, Spread
from neurowire.data.preparation import Preparation, Scaling, Target
from neurowire.data.splits import Split
from neurowire.data.tables import grouping, pixels, sequences
from neurowire.data.tables.columns import categories
from neurowire.data.tables.columns.column import TableColumn
from neurowire.data.tables.table import Table
from neurowire.data.wording import date_text

_MOST_VALUES, _FEW_VALUES, _FEWEST_ROWS = 1000, 12, 3  # of a category; past a few, a value needs so many rows
_NO_VALUE = "(too rare to name)"  # holds the place of a category that the user insists on
_ROOM = 2**27  # numbers, for all the rows' categories


NOUNS = {"rows": "row", "recordings": "recording", "series": "step", "pictures": "picture"}


@dataclass(frozen=True, eq=False)
class Arranged:
    """How a table's rows make examples. Each array has a place for each example."""

    answer_rows: Array
    labelled: Array
    groups: Array | None
    times: Array | None
    members: Array | None = None  # for sequences

    def rows_of(self, examples: Array) -> Array:
        """All that go into these examples."""
        if self.members is None:
            return examples
        used = np.zeros(max(self.members.max(), self.answer_rows.max()) + 2, bool)
        used[self.members[examples]] = used[self.answer_rows[examples]] = True
        return np.flatnonzero(used[:-1])


def arranged(table: Table, choices: Choices) -> Arranged:
    labelled = np.zeros(len(table), bool)
    labelled[grouping.labelled_rows(table, choices)] = True
    if choices.read_as not in ("recordings", "series"):
        times = table.columns[choices.time].values if choices.time else None
        return Arranged(np.arange(len(table)), labelled, grouping.groups_of(table, choices), times)
    layout = sequences.to_learn_from(table, choices)
    rows = layout.answer_rows
    if choices.read_as == "series":
        return Arranged(rows, labelled[rows], None, np.arange(len(rows), dtype=float), layout.members)
    return Arranged(rows, labelled[rows], grouping.of_recordings(table, choices, rows), None, layout.members)


def fit(table: Table, choices: Choices, training: Array) -> Preparation:
    if choices.read_as not in ("recordings", "series"):
        targets = tuple(_target(table.columns[name], training) for name in choices.targets)
        if choices.read_as == "pictures":
            some = pixels.pictures(
                pixels.numbers(table, choices.inputs, training[:200]), *choices.pixel_range or (0, 255)
            )
            return Preparation(
                rows=len(training), shape=(*some.shape[1:], 1), targets=targets, is_mnist=is_like_mnist(some)
            )
        return Preparation.of_features(features_of(table, choices, training), len(training), targets)
    parts = arranged(table, choices)
    channels = sequences.channels(table, choices)
    assert parts.members is not None
    rows = parts.rows_of(training)
    subjects = grouping.subjects_of(table, choices)
    whose = None if subjects is None else subjects[rows]
    spreads = [Spread.fit(values[rows], whose) for values in channels.values()]
    step_features = [
        Category(name=name, values=levels, marks_missing=np.isnan(table.columns[name].values[rows]).any())
        if (levels := choices.column(name).levels)
        else Number.fit(name, table.columns[name].values[rows], whose, unit=table.columns[name].unit)
        for name in sequences.sources(choices)
    ]
    return Preparation(
        rows=len(training),
        shape=(parts.members.shape[1], len(channels)),
        scaling=Scaling(centre=tuple(one.centre for one in spreads), scale=tuple(one.scale for one in spreads)),
        targets=tuple(_target(table.columns[name], parts.answer_rows[training]) for name in choices.targets),
        ragged=bool((parts.members < 0).any()),
        columns=tuple(channels),
        units=tuple(table.columns[name].unit if name in table.columns else "" for name in channels),
        forecasts=choices.read_as == "series",
        step_features=tuple(step_features),
        shortest=int((parts.members[training] >= 0).sum(axis=1).min()),
    )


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


def _target(column: TableColumn, training: Array) -> Target:
    if column.kind != "number":
        return Target.fit(column.name, classes_of(column)[np.unique(column.values[training]).astype(int)])
    return Target.of_wild_numbers(column.name, column.values[training], column.unit)


def classes_of(column: TableColumn) -> Array:
    labels = column.labels.to_pylist()
    are_whole = all(re.fullmatch(r"(0|-?[1-9]\d{0,14})([.,]0+)?", label) for label in labels)
    return np.array([int(re.split("[.,]", label)[0]) for label in labels] if are_whole else labels)


def inputs_of(table: Table, features: tuple[Feature, ...]) -> Array:
    x = np.empty((len(table), len(features)), order="F")
    for place, feature in enumerate(features):
        column = table.columns[feature.name]
        x[:, place] = column.places_among(feature.values) if isinstance(feature, Category) else column.values
    return x


def answers_of(column: TableColumn, target: Target) -> Array:
    """As the target spells its classes. Rows with none get one that means nothing."""
    if target.scaling:
        return np.nan_to_num(column.values, nan=target.scaling.centre[0])
    own = column.labels.to_pylist()
    known = target.classes
    places = categories.places_among(column.labels, known, column.is_exact)
    spelt = [known[place] if place < len(known) else label for place, label in zip(places, own, strict=True)]
    return np.asarray(np.take([*spelt, known[0]], np.nan_to_num(column.values, nan=-1).astype(int)))


def steps_of(table: Table, choices: Choices, preparation: Preparation, members: Array) -> Array:
    assert preparation.scaling
    values = np.column_stack(list(sequences.channels(table, choices).values()))
    return sequences.steps(values, members, np.array(preparation.scaling.centre), pads=not preparation.forecasts)


def dataset(table: Table, choices: Choices, split: Split, preparation: Preparation) -> Dataset:
    parts = arranged(table, choices)
    more = dict[str, Any]()
    if parts.members is not None:
        x = steps_of(table, choices, preparation, parts.members)
        namer = table.columns.get(choices.group or choices.time)
        cells = (
            namer.cells.take(parts.answer_rows).to_pylist() if namer else table.cells.lines[parts.answer_rows].tolist()
        )
        if namer and namer.kind == "date":
            cells = map(date_text, np.nan_to_num(namer.values[parts.answer_rows]).tolist())
        more = {
            "names": [f"{namer.name if namer else 'Line'} {cell}".strip() for cell in cells],
            "forecasts": preparation.forecasts,
        }
        if preparation.forecasts and namer:
            more["moments"] = namer.name, namer.kind == "date", namer.values[parts.answer_rows]
    elif choices.pixel_range:
        x = pixels.pictures(pixels.numbers(table, choices.inputs), *choices.pixel_range)
        more = {"names": [f"Line {line:,}" for line in table.cells.lines.tolist()]}
    else:
        x = inputs_of(table, preparation.features)
        shared = {one.name: x[:, place] for place, one in enumerate(preparation.features) if one.kind != "category"}
        table = replace(
            table,
            columns={name: replace(one, values=shared.get(name, one.values)) for name, one in table.columns.items()},
        )
        more = {"table": table}
    return Dataset(
        x,
        {one.name: answers_of(table.columns[one.name], one)[parts.answer_rows] for one in preparation.targets},
        split,
        noun=NOUNS[choices.read_as or "rows"],
        columns=preparation.column_names,
        units={name: preparation.unit(place) for place, name in enumerate(preparation.columns)},
        unlabelled=np.flatnonzero(~parts.labelled),
        groups=parts.groups,
        times=parts.times,
        raw=table.cells,
        identities=lambda rows: table.identities(parts.answer_rows[rows], choices.targets),
        **more,
    )
