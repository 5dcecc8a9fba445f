"""A table's column of right answers, for each kind of target."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Kind
from neurowire.data.features import Number
from neurowire.data.kinded import look_up
from neurowire.data.tables.columns import categories
from neurowire.data.tables.columns.column import TableColumn, Wanted
from neurowire.data.targets import Classes, Numbers, Target, TargetKind, target_for


def target_in(column: TableColumn, training: Array) -> Target:
    """The kind of target that suits a column, fitted on these rows."""
    if column.kind == "number":
        return target_for(column.name, column.values[training], column.unit, may_be_wild=True)
    return target_for(column.name, classes_of(column)[column.values[training].astype(int)])


def classes_of(column: TableColumn) -> Array:
    labels = column.labels.to_pylist()
    are_whole = all(re.fullmatch(r"(0|-?[1-9]\d{0,14})([.,]0+)?", label) for label in labels)
    return np.array([int(re.split("[.,]", label)[0]) for label in labels] if are_whole else labels)


def _numbers(column: TableColumn, target: Numbers) -> Array:
    return np.nan_to_num(column.values, nan=target.scaling.centre[0])


def _labels(column: TableColumn, target: Classes) -> Array:
    own = column.labels.to_pylist()
    known = target.classes
    places = categories.places_among(column.labels, known, column.is_exact)
    spelt = [known[place] if place < len(known) else label for place, label in zip(places, own, strict=True)]
    return np.asarray(np.take([*spelt, known[0]], np.nan_to_num(column.values, nan=-1).astype(int)))


def _wanted_numbers(target: Numbers) -> Wanted:
    scaling = target.scaling
    return Wanted("number", measure=Number.around(target.name, scaling.centre[0], scaling.scale[0], target.unit))


class AnswerColumn(NamedTuple):
    wanted: Callable[[Any], Wanted]  # how to read it in a new file
    answers: Callable[[TableColumn, Any], Array]


BY_TARGET: dict[TargetKind, AnswerColumn] = {
    Classes: AnswerColumn(lambda target: Wanted("category", target.class_names), _labels),
    Numbers: AnswerColumn(_wanted_numbers, _numbers),
}


def wanted_for(target: Target) -> Wanted:
    return look_up(BY_TARGET, target).wanted(target)


def column_kind_of(target: Target) -> Kind:
    return wanted_for(target).kind


def answers_of(column: TableColumn, target: Target) -> Array:
    """As the target spells them. A row with none gets one that means nothing."""
    return look_up(BY_TARGET, target).answers(column, target)
