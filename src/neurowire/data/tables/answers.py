"""A table's column of right answers, for each kind of target."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices, Kind
from neurowire.data.features import Number
from neurowire.data.kinded import look_up
from neurowire.data.tables import event_times, grouping
from neurowire.data.tables.columns import categories
from neurowire.data.tables.columns.column import TableColumn, Wanted
from neurowire.data.tables.table import Table
from neurowire.data.targets import Classes, Numbers, Target, TargetKind, TimeToEvent, target_for, unnamed_classes


def targets_in(table: Table, choices: Choices, training: Array) -> tuple[Target, ...]:
    """Each of the kind that suits it, fitted on these rows."""
    if choices.duration:
        return (event_times.target_in(table, choices, training),)
    return tuple(target_in(table.columns[name], table, choices, training) for name in choices.targets)


def target_in(column: TableColumn, table: Table, choices: Choices, training: Array) -> Target:
    """The kind of target that suits one column."""
    if column.kind == "number":
        return target_for(column.name, column.values[training], column.unit, may_be_wild=True)
    classes = classes_of(column)
    unnamed = are_unnamed(column, table, choices)
    if unnamed.any():
        classes = np.where(unnamed, unnamed_classes.ANOTHER, classes.astype(str))
    return target_for(column.name, classes[column.values[training].astype(int)])


def are_unnamed(column: TableColumn, table: Table, choices: Choices) -> Array:
    """For each of a target's labels, whether it is too rare to name."""
    labels = column.labels.to_pylist()
    if choices.keep_rare or choices.as_in_format_2 or not unnamed_classes.may_be_among(labels):
        return np.zeros(len(labels), bool)
    return unnamed_classes.find(column.values, grouping.subjects_of(table, choices), len(labels))


def classes_of(column: TableColumn) -> Array:
    labels = column.labels.to_pylist()
    are_whole = all(re.fullmatch(r"(0|-?[1-9]\d{0,14})([.,]0+)?", label) for label in labels)
    return np.array([int(re.split("[.,]", label)[0]) for label in labels] if are_whole else labels)


def _numbers(table: Table, target: Numbers) -> Array:
    return np.nan_to_num(table.columns[target.name].values, nan=target.scaling.centre[0])


def _labels(table: Table, target: Classes) -> Array:
    column = table.columns[target.name]
    own = column.labels.to_pylist()
    known = target.classes
    places = categories.places_among(column.labels, known, column.is_exact)
    spelt = [known[place] if place < len(known) else label for place, label in zip(places, own, strict=True)]
    return np.asarray(
        np.take([*target.pooled(np.array(spelt)).tolist(), known[0]], np.nan_to_num(column.values, nan=-1).astype(int))
    )


def _wanted_numbers(target: Numbers) -> dict[str, Wanted]:
    scaling = target.scaling
    measure = Number.around(target.name, scaling.centre[0], scaling.scale[0], target.unit)
    return {target.name: Wanted("number", measure=measure)}


def _are_filled_in(table: Table, target: Target) -> Array:
    return np.asarray(~np.isnan(table.columns[target.name].values))


class AnswerColumn(NamedTuple):
    wanted: Callable[[Any], dict[str, Wanted]]  # how to read its columns in a new file
    answers: Callable[[Table, Any], Array]
    are_answered: Callable[[Table, Any], Array] = _are_filled_in
    with_inputs: Callable[[Any, Array, Array], Target] | None = None  # fits it again, on answers and encoded inputs


BY_TARGET: dict[TargetKind, AnswerColumn] = {
    Classes: AnswerColumn(lambda target: {target.name: Wanted("category", target.class_names)}, _labels),
    Numbers: AnswerColumn(_wanted_numbers, _numbers),
    TimeToEvent: AnswerColumn(
        event_times.wanted, event_times.answers, event_times.are_answered, event_times.with_baseline
    ),
}


def wanted_for(target: Target) -> dict[str, Wanted]:
    return look_up(BY_TARGET, target).wanted(target)


def column_kind_of(target: Target) -> Kind:
    return wanted_for(target)[target.name].kind


def answers_of(table: Table, target: Target) -> Array:
    """As the target spells them. A row with none gets one that means nothing."""
    return look_up(BY_TARGET, target).answers(table, target)


def are_answered(table: Table, targets: Sequence[Target]) -> Array | None:
    """For each row, whether it has an answer for every one of these. None if there are none."""
    each = [look_up(BY_TARGET, target).are_answered(table, target) for target in targets]
    return np.all(each, axis=0) if targets else None


def with_inputs(target: Target, table: Table, training: Array, encoded: Callable[[], Array]) -> Target:
    """For a kind whose fit depends on the training rows' inputs too. No other kind waits for them to be encoded."""
    fit = look_up(BY_TARGET, target).with_inputs
    return fit(target, answers_of(table, target)[training], encoded()) if fit else target
