"""Whatever someone hands a project to score: arrays, a file, or columns by name."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from neurowire.data.arrays import holds_arrays, read_arrays
from neurowire.data.choices import Choices
from neurowire.data.dataset import checked_inputs, checked_target, finite_rows
from neurowire.data.examples import Examples
from neurowire.data.preparation import Preparation
from neurowire.errors import DataError, reading


def is_named(given: Any, preparation: Preparation) -> bool:
    """Whether it is a file or has named columns, or needs to be read as if it had."""
    return isinstance(given, str | os.PathLike | Mapping) or bool(preparation.features)


def take(
    given: Any, preparation: Preparation, trained: Choices, asked: Choices, with_answers: bool = False
) -> Examples:
    if not is_named(given, preparation):
        return of_arrays(given, None, preparation)
    from neurowire.data.tables import table
    from neurowire.data.tables.layout import Cells
    from neurowire.data.tables.new_rows import new_rows

    if isinstance(given, Cells):
        return new_rows(given, preparation, trained, asked, with_answers)
    if not isinstance(given, str | os.PathLike):
        return new_rows(table.cells_of(_by_name(given, preparation)), preparation, trained, asked, with_answers)
    with reading(path := Path(given)):
        if not holds_arrays(path):
            expected = [*preparation.column_names, *(target.name for target in preparation.targets)]
            cells = table.read_cells(table.read_bytes(path), asked, expected)
            return new_rows(cells, preparation, trained, asked, with_answers)
        x, y = read_arrays(path)
        if preparation.features:
            return take(x, preparation, trained, asked, with_answers)
        return of_arrays(x, y if with_answers else None, preparation, with_answers)


def _by_name(given: Any, preparation: Preparation) -> Any:
    if isinstance(given, Mapping) or hasattr(given, "columns"):
        return given
    if isinstance(given, list) and given and all(isinstance(row, Mapping) for row in given):
        return {name: [row.get(name) for row in given] for row in given[:1] for name in row}
    rows, names = np.asarray(given, object), preparation.column_names
    if rows.shape[1:] != (len(names),):
        raise DataError(f"Give a file, columns by name, or rows of {len(names):,} values: {', '.join(names)}.")
    return dict(zip(names, rows.T, strict=True))


def of_arrays(x: Any, y: Any, preparation: Preparation, with_answers: bool = False) -> Examples:
    usable = finite_rows(x := checked_inputs(x))
    if not usable.any():
        raise DataError("Every row holds a value that is missing (NaN) or infinite.")
    far = np.flatnonzero(usable)[preparation.unusual(x if usable.all() else x[usable])]
    notes = {row: ["a value is far outside the range of the training data"] for row in far.tolist()}
    notes |= {row: ["not scored: a value is missing (NaN) or infinite"] for row in np.flatnonzero(~usable).tolist()}
    answers = given_answers(y, preparation, len(x)) if with_answers else {}
    return Examples(x, usable, notes, {"index": range(len(x))}, answers)


def given_answers(y: Any, preparation: Preparation, rows: int) -> dict[str, Any]:
    named = y if isinstance(y, Mapping) else {preparation.targets[0].name: y}
    return {name: checked_target(values, rows) for name, values in named.items() if values is not None}
