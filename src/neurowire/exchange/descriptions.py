"""What every export says of its outputs, and the text that it takes for a column."""

import math
from typing import Any

import numpy as np

from neurowire.arrays import Array
from neurowire.data.features import Feature, Limit, TickedOption, by_source, source_kind
from neurowire.data.kinds import TableRows, TextRows
from neurowire.data.preparation import Preparation
from neurowire.model.model import Model


def of_outputs(model: Model) -> list[str]:
    targets = (answer.target for answer in model.lowered.answers)
    return [f"The output {target.name!a} is {target.describe_said(model.settings.cut(target))}" for target in targets]


def as_in_a_file(preparation: Preparation, x: Array) -> dict[str, list[Any]]:
    """Some examples, as the columns that they could have been read from.

    Numbers stay numbers, since as text they would have to be spelt with the column's own decimal mark.
    """
    columns: dict[str, list[Any]] = {
        name: _as_given(preparation, x, place) for place, name in enumerate(preparation.column_names)
    }
    for name, parts in by_source(preparation.features if isinstance(preparation, TableRows) else ()).items():
        if parts[-1].part_of:
            rows = zip(*(columns.pop(part.name) for part in parts), strict=True)
            columns[name] = [_joined(parts, values) for values in rows]
    return columns


def _as_given(preparation: Preparation, x: Array, column: int) -> list[Any]:
    if isinstance(preparation, TextRows) and column in preparation.texts:
        return preparation.texts_in(x, column)
    values = x[:, column]
    return list(values.tolist()) if preparation.column_kind(column) == "number" else cells(preparation, column, values)


def _joined(parts: list[Feature], values: tuple[Any, ...]) -> Any:
    """The cell that these parts of it come from."""
    flagged = [part for part, value in zip(parts, values, strict=True) if value == "yes"]
    if isinstance(parts[0], TickedOption):
        return parts[0].separators[0].join(part.option for part in flagged if isinstance(part, TickedOption))
    if source_kind(parts[0]) == "pair":
        return "" if math.isnan(values[0]) else "/".join(np.format_float_positional(one, trim="-") for one in values)
    sign = next((part.sign for part in flagged if isinstance(part, Limit)), "")  # its number has no decimal mark either
    return f"{sign}{round(values[0] * 1e12)}e-12" if sign else values[0]


def cells(preparation: Preparation, column: int, values: Array) -> list[str]:
    """One column of some examples, as plain text."""
    kind = preparation.column_kind(column)
    categories = preparation.categories(column)

    def text(value: float) -> str:
        if kind == "category":
            return categories[int(value)] if value < len(categories) else "(one that training never saw)"
        return str(np.datetime64(round(value * 86_400), "s")) if kind == "date" else repr(value)

    return ["" if math.isnan(value) else text(value) for value in values.tolist()]
