"""Settling which columns are the targets, and whether each holds classes."""

import re

import numpy as np

from neurowire.data.choices import Choices, ColumnChoices, Kind
from neurowire.data.tables import identifiers, pixels
from neurowire.data.tables.checks import missing_codes
from neurowire.data.tables.columns import serials
from neurowire.data.tables.columns.column import TableColumn
from neurowire.data.tables.spellings import words_of
from neurowire.data.tables.table import Readers, Table, find_name

_ANSWERS = re.compile(r"target|label|class|outcome|diagnosis|result|response|y|survived|species")


def with_a_target(readers: Readers, asked: Choices) -> Choices:
    """If none is chosen: one that is named as an answer, or else the last column that could be."""
    if asked.targets:
        return asked
    asked = with_exact_names(asked, readers.cells.names)
    table, _ = readers.read(asked)
    if label := pixels.label_column(table):
        return asked.changed(targets=[label])
    usable = [
        name
        for name, column in table.columns.items()
        if column.kind in ("number", "category")
        and column.missing < 0.9 * len(table)
        and np.ptp(column.given)
        and name not in (asked.group, asked.time, asked.duration)
        and asked.column(name).is_input is None
        and not identifiers.is_identifier(column, False)
    ]
    named = [name for name in usable if _ANSWERS.fullmatch(words_of(name))]
    full = [name for name in usable if table.columns[name].missing < len(table) / 2]
    return asked.changed(targets=(named or full or usable or list(table.columns))[-1:])


def with_exact_names(asked: Choices, names: list[str]) -> Choices:
    columns: dict[str, ColumnChoices] = {}
    known = set(names)
    for name, column in asked.columns.items():
        exact = name if name in known else find_name(name, names)
        before = columns.get(exact, ColumnChoices())
        columns[exact] = before.model_copy(update=column.model_dump(exclude_defaults=True))
    return asked.changed(
        columns=columns,
        targets=tuple(dict.fromkeys(find_name(name, names) for name in asked.targets)),
        group=asked.group and find_name(asked.group, names),
        duration=asked.duration and find_name(asked.duration, names),
        time=asked.time and find_name(asked.time, names),
    )


def _kind_to_predict(target: TableColumn, asked: Choices) -> Kind | None:
    """In place of a guess that could not be predicted, where there is another way to read it."""
    if asked.column(target.name).kind:
        return None
    if target.kind in ("list", "pair") and len(target.labels) <= max(20, target.count / 10):
        return "category"
    is_in_doubt = target.kind == "date" and not serials.is_named_as_a_date(target.name)
    return "number" if is_in_doubt and target.are_written_as_numbers else None


def _hardly_repeats(target: TableColumn) -> bool:
    """Whether it has more values than a rating has, and half of them come only once or twice. Those are amounts."""
    counts = target.tally[1]
    return bool(len(counts) > 5 and counts.min() == 1 and np.median(counts) <= 2)


def with_classes(readers: Readers, asked: Choices) -> tuple[Table, Choices]:
    """Read with no codes for missing, and then with each target of a few whole numbers as classes."""
    bare = {name: column.model_copy(update={"missing_codes": None}) for name, column in asked.columns.items()}
    table, choices = readers.read(asked.changed(columns=bare))
    if plainer := {name: kind for name in asked.targets if (kind := _kind_to_predict(table.columns[name], asked))}:
        bare |= {
            name: asked.column(name).model_copy(update={"kind": kind, "missing_codes": None})
            for name, kind in plainer.items()
        }
        table, choices = readers.read(asked.changed(columns=bare))
    for target in (table.columns[name] for name in asked.targets):
        way = asked.column(target.name)
        codes = missing_codes.find(target)[0] if way.missing_codes is None else way.missing_codes
        choices = choices.with_column(target.name, missing_codes=codes)
        real = target.without(codes)
        if not way.kind and real.is_like_classes and not _hardly_repeats(real):
            absent = (*way.missing_labels, *(f"{code:g}" for code in codes))
            choices = choices.with_column(target.name, kind="category", missing_labels=absent)
    if asked.duration:
        given = asked.column(asked.duration).missing_codes
        found = [code for code in missing_codes.find(table.columns[asked.duration])[0] if code]  # 0 is a real time
        choices = choices.with_column(asked.duration, missing_codes=found if given is None else given)
    return readers.read(choices)
