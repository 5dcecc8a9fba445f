"""Whatever someone hands a project to score: arrays, a file, or columns by name. Its kind of data reads each."""

import math
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from neurowire.arrays import Array
from neurowire.data.arrays import first_idx, holds_arrays, read_arrays, read_parts
from neurowire.data.choices import Choices, plain
from neurowire.data.examples import Examples
from neurowire.data.kinds.recordings import TableSteps
from neurowire.data.kinds.text import RunningText
from neurowire.data.preparation import Preparation, Request
from neurowire.errors import DataError, reading
from neurowire.model.predictor import PreparedPredictor

if TYPE_CHECKING:  # Arrow and Pillow take a while to import
    from neurowire.data.tables.files.layout import Cells


def is_named(given: Any, preparation: Preparation) -> bool:
    """Whether it is a file or has named columns, or needs to be read as if it had."""
    if isinstance(given, np.ndarray):
        return preparation.needs_names
    if hasattr(given, "columns") and isinstance(preparation, TableSteps):  # a data frame
        names = {plain(str(name)) for name in given.columns}
        is_an_example_wide = len(given.columns) == math.prod(preparation.shape)
        return not is_an_example_wide or any(plain(one.name) in names for one in preparation.step_features)
    return isinstance(given, str | os.PathLike | Mapping) or preparation.needs_names


def take(
    given: Any, model: PreparedPredictor, trained: Choices, asked: Choices, with_answers: bool = False
) -> Examples:
    preparation = model.preparation
    request = Request(trained, asked, with_answers, model.predict)
    if not is_named(given, preparation):
        return preparation.read_arrays(given)
    if not isinstance(given, str | os.PathLike):
        return _of_columns(given, preparation, request)
    with reading(path := Path(given)):
        return _of_a_file(path, preparation, request)


def _of_a_file(path: Path, preparation: Preparation, request: Request) -> Examples:
    from neurowire.data.pictures.files import holds_pictures
    from neurowire.data.tables import table
    from neurowire.data.text.reading import read_text

    if isinstance(preparation, RunningText):
        return preparation.read_text(read_text(path, request.asked.encoding)[0])
    trained = request.trained
    idx = first_idx(path)
    if not idx and holds_pictures(path):
        return preparation.read_pictures(path, request)
    if not holds_arrays(idx or path):
        expected = [*(trained.used or preparation.source_names), *(target.name for target in preparation.targets)]
        cells = table.read_cells(table.read_bytes(path), request.asked.like(trained), expected, path)
        return _of_cells(cells, preparation, request)
    x, y = read_parts(idx or path).popitem()[1] if path.is_dir() else read_arrays(idx or path)
    if preparation.needs_names:
        return _of_columns(x, preparation, request)
    return preparation.read_array_file(x, _named(y, trained.class_names), request)


def _named(y: Array | None, names: tuple[str, ...]) -> Array | None:
    """Labels that are 0, 1 and so on, by the names that the project has for them."""
    if y is None or not names or y.dtype.kind not in "iu" or not 0 <= y.min() <= y.max() < len(names):
        return y
    return np.asarray(np.array(names)[y])


def _of_columns(given: Any, preparation: Preparation, request: Request) -> Examples:
    from neurowire.data.tables import table
    from neurowire.data.tables.files.layout import Cells

    cells = given if isinstance(given, Cells) else table.cells_of(_by_name(given, preparation))
    return _of_cells(cells, preparation, request)


def _of_cells(cells: "Cells", preparation: Preparation, request: Request) -> Examples:
    from neurowire.data.tables.files.joining import joined_like

    cells = joined_like(cells, request.trained, request.asked)
    asked = request.asked
    marks = {asked.decimal, asked.usual_decimal, *(way.decimal for way in request.trained.columns.values())}
    is_text = "separator" in cells.settled
    may_be_thousands = is_text and ("," in marks or cells.settled["separator"] != ",")
    return replace(preparation.read_cells(cells, request), points_are_decimal=not may_be_thousands)


def _by_name(given: Any, preparation: Preparation) -> Any:
    if isinstance(given, Mapping) or hasattr(given, "columns"):
        return given
    if isinstance(given, list) and given and all(isinstance(row, Mapping) for row in given):
        return {name: [row.get(name) for row in given] for row in given[:1] for name in row}
    rows = np.asarray(given, object)
    names = preparation.source_names
    if rows.shape[1:] != (len(names),):
        raise DataError(f"Give a file, columns by name, or rows of {len(names):,} values: {', '.join(names)}.")
    return dict(zip(names, rows.T, strict=True))
