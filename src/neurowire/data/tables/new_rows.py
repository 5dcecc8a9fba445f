"""New rows for a trained network: columns are matched by name, and read as they were in training."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from neurowire.data.choices import Choices, ColumnChoices, plain
from neurowire.data.dataset import Array
from neurowire.data.examples import Examples
from neurowire.data.features import Category, Feature, Number, Spread
from neurowire.data.findings import Unsettled
from neurowire.data.preparation import FAR, Preparation
from neurowire.data.tables import checks
from neurowire.data.tables.columns import Column
from neurowire.data.tables.examples import answers_of, inputs_of
from neurowire.data.tables.layout import EMPTY, Cells
from neurowire.data.tables.spellings import CURRENCY
from neurowire.data.tables.table import Readers, Table
from neurowire.data.wording import counted, listed
from neurowire.errors import DataError


def read_like_training(
    cells: Cells, kinds: dict[str, Any], known: dict[str, tuple[str, ...]], trained: Choices, asked: Choices
) -> tuple[Table, dict[str, str]]:
    """Reads the columns that `kinds` names. It gives the table's own name for each."""
    names = _matched(list(kinds), cells, trained)
    ways = {names[name]: ColumnChoices(**dict(trained.column(name)) | {"kind": kind}) for name, kind in kinds.items()}
    readers = Readers(cells, {names[name]: known.get(name, ()) for name in kinds})
    table, choices = readers.read(asked.changed(columns=ways), as_before=True)
    found = [one for column in table.columns.values() for one in checks.of_the_values(column, table, choices, True)]
    if blocker := next((one for one in (*checks.of_the_layout(cells, asked), *found) if one.blocks), None):
        raise Unsettled(blocker)
    return table, names


def new_rows(cells: Cells, preparation: Preparation, trained: Choices, asked: Choices, with_answers: bool) -> Examples:
    features = preparation.features or _plain_numbers(preparation)
    kinds = {feature.name: feature.kind for feature in features}
    kinds |= {target.name: "number" if target.scaling else "category" for target in preparation.targets if with_answers}
    known = {one.name: one.values for one in features if isinstance(one, Category)}
    known |= {target.name: tuple(target.class_names) for target in preparation.targets}
    table, names = read_like_training(cells, kinds, known, trained, asked)
    x, notes = inputs_of(table, features, names), defaultdict[int, list[str]](list)
    usable = np.isnan(x).sum(axis=1) < (len(features) if preparation.features else 1)
    for place, feature in enumerate(features):
        column = table.columns[names[feature.name]]
        if isinstance(feature, Number):
            x[:, place] *= _percent_factor(feature, column, "separator" not in cells.settled)
        _note(feature, column, x[:, place], notes)
    for row in np.flatnonzero(~usable).tolist():
        notes[row] = [f"not scored: {'; '.join(notes[row]) if not preparation.features else 'it has no values'}"]
    columns = [table.columns[names[target.name]] for target in preparation.targets if with_answers]
    answers = {
        target.name: answers_of(column, target) for target, column in zip(preparation.targets, columns, strict=False)
    }
    answered = ~np.any([np.isnan(column.values) for column in columns], axis=0) if columns else None
    dropped = [one for one in cells.skipped if one.why != EMPTY and not one.cells]
    remarks = [f"Line {one.line:,} is left out: {one.why}." for one in dropped[:5]]
    remarks += [f"So are {counted(len(dropped) - 5, 'more line')}."] * (len(dropped) > 5)
    carried = dict(zip(cells.names, cells.columns, strict=True))
    return _with_faulty_lines(Examples(x, usable, notes, carried, answers, answered, remarks), table)


def _plain_numbers(preparation: Preparation) -> tuple[Feature, ...]:
    """The columns of a network that was not made from a file."""
    if len(preparation.shape) > 1 or not (scaling := preparation.scaling):
        raise DataError("it is a table, and this network takes pictures or sequences.")
    return tuple(
        Number(
            name=name,
            spread=Spread(centre=centre, scale=scale),
            low=centre - FAR * scale / 2,
            high=centre + FAR * scale / 2,
        )
        for name, centre, scale in zip(preparation.column_names, scaling.centre, scaling.scale, strict=True)
    )


def _matched(needed: list[str], cells: Cells, trained: Choices) -> dict[str, str]:
    """The table's own name for each column that is needed."""
    own = {plain(name): name for name in cells.names}
    if cells.settled.get("header") == ():  # by position, which is safe only where training went by position too
        everything = list(trained.columns) or needed
        layouts = everything, [name for name in everything if name not in trained.targets], needed
        layout = next((names for names in layouts if len(names) == len(own)), None)
        if trained.header or not layout:
            raise DataError(
                f"it has no header to name its {counted(len(own), 'column')}. It needs {listed(needed, 40)}."
            )
        own = dict(zip(map(plain, layout), cells.names, strict=True))
    if absent := [name for name in needed if plain(name) not in own]:
        raise DataError(
            f"it has no column {listed(absent, 40)}, which this network needs. "
            f"Its columns are: {listed(cells.names, 40)}."
        )
    if twice := [
        name
        for name in needed
        if plain(f"{name} (2)") in own and plain(f"{name} (2)") not in map(plain, trained.columns)
    ]:
        raise DataError(f"it has two columns called {listed(twice)}. Rename the one that is not to be used.")
    return {name: own[plain(name)] for name in needed}


def _percent_factor(feature: Number, column: Column, is_a_workbook: bool) -> Array | float:
    """A workbook holds 42% as 0.42, and a text file as 42%."""
    if column.unit == "%" and not feature.unit and max(-feature.low, feature.high) <= 1.5:
        return 0.01
    if feature.unit == "%" and not column.unit and is_a_workbook and feature.spread.centre > 5:
        return (
            np.where(np.abs(column.values) <= 1.5, 100, 1)
            if feature.low > 1.5 or np.abs(column.given).max(initial=0) <= 1.5
            else 1
        )
    return 1


def _note(feature: Feature, column: Column, values: Array, notes: defaultdict[int, list[str]]) -> None:
    name = feature.name
    if isinstance(feature, Category):
        trouble = "was absent or rare in training"
    else:
        trouble = f"is far outside the training range, {feature.words(feature.low)} to {feature.words(feature.high)}"
    unusual = np.flatnonzero(feature.is_unusual(values))
    for row, text in zip(unusual.tolist(), column.cells.take(unusual).to_pylist(), strict=True):
        notes[row].append(f'{name} "{text.strip()}" {trouble}')
    for row in column.strays.tolist():
        notes[row].append(f'{name} "{column.text(row)}" is not a {column.kind}, and was taken as missing')
    if not feature.marks_missing:
        for row in np.setdiff1d(np.flatnonzero(np.isnan(values)), column.strays).tolist():
            notes[row].append(f"{name} is missing, as it never was in training")
    if (
        isinstance(feature, Number)
        and column.unit not in ("", "%")
        and plain(feature.unit).rstrip("s") != plain(column.unit).rstrip("s")
    ):
        before = f"was in {feature.unit}" if feature.unit else "had no unit"
        for row in range(len(values)) if feature.unit or not re.fullmatch(CURRENCY, column.unit) else ():
            notes[row].append(f"{name} is in {column.unit}, and {before} in training")


def _with_faulty_lines(examples: Examples, table: Table) -> Examples:
    """A line that could not be read still has its place among the results."""
    if not (faulty := [one for one in table.cells.skipped if one.cells]):
        return examples
    order = np.argsort(np.concatenate([table.cells.lines, [one.line for one in faulty]]))
    places, rows = np.argsort(order), len(table)
    sources = np.where(order < rows, order, 0)
    notes = {int(places[row]): said for row, said in examples.notes.items()}
    notes |= {int(places[rows + count]): [f"not scored: {one.why}"] for count, one in enumerate(faulty)}
    extras = zip(*(one.cells for one in faulty), strict=True)
    return replace(
        examples,
        x=examples.x[sources],
        usable=examples.usable[sources] & (order < rows),
        notes=notes,
        carried={
            name: pa.array([*texts.to_pylist(), *extra]).take(order)  # type: ignore[attr-defined]
            for (name, texts), extra in zip(examples.carried.items(), extras, strict=True)
        },
        answers={name: values[sources] for name, values in examples.answers.items()},
        answered=None if examples.answered is None else examples.answered[sources],
    )
