"""Whatever someone hands a project to score: arrays, a file, or columns by name."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data.arrays import first_idx, holds_arrays, read_arrays, read_parts
from neurowire.data.choices import Choices
from neurowire.data.dataset import checked_inputs, checked_target, finite_rows
from neurowire.data.examples import Examples
from neurowire.data.preparation import Preparation
from neurowire.errors import DataError, reading
from neurowire.model.model import Model

if TYPE_CHECKING:  # Arrow and Pillow take a while to import
    from PIL.Image import Image

    from neurowire.data.tables.files.layout import Cells


def is_named(given: Any, preparation: Preparation) -> bool:
    """Whether it is a file or has named columns, or needs to be read as if it had."""
    return isinstance(given, str | os.PathLike | Mapping) or bool(preparation.features)


def take(given: Any, model: Model, trained: Choices, asked: Choices, with_answers: bool = False) -> Examples:
    preparation = model.preparation
    if not is_named(given, preparation):
        return of_arrays(given, None, preparation)
    from neurowire.data.pictures.files import holds_pictures
    from neurowire.data.pictures.new_pictures import new_pictures, of_deep_arrays
    from neurowire.data.tables import table
    from neurowire.data.tables.files.layout import Cells

    if not isinstance(given, str | os.PathLike):
        cells = given if isinstance(given, Cells) else table.cells_of(_by_name(given, preparation))
        return _of_cells(cells, model, trained, asked, with_answers)
    with reading(path := Path(given)):
        if not first_idx(path) and holds_pictures(path):
            return new_pictures(path, preparation, trained, with_answers, fitter(preparation))
        if not holds_arrays(path := first_idx(path) or path):
            expected = [*(trained.used or preparation.column_names), *(target.name for target in preparation.targets)]
            cells = table.read_cells(table.read_bytes(path), asked.like(trained), expected)
            return _of_cells(cells, model, trained, asked, with_answers)
        x, y = read_parts(path).popitem()[1] if Path(given).is_dir() else read_arrays(path)
        if preparation.features:
            return take(x, model, trained, asked, with_answers)
        if (
            trained.class_names
            and y is not None
            and y.dtype.kind in "iu"
            and 0 <= y.min() <= y.max() < len(trained.class_names)
        ):
            y = np.array(trained.class_names)[y]
        if trained.brightness and trained.brightness.span and x.dtype != np.uint8 and x.ndim > 2:
            x, notes, remarks = of_deep_arrays(preparation.turned(checked_inputs(x)), preparation.shape, trained)
            examples = of_arrays(x, y if with_answers else None, preparation, with_answers)
            return replace(examples, notes=notes, remarks=remarks)
        if (trained.size or trained.pretrained) and x.dtype == np.uint8 and x.ndim > 2:
            x = _fitted(x, preparation)
        return of_arrays(x, y if with_answers else None, preparation, with_answers)


def fitter(preparation: Preparation) -> Callable[["Image"], Array]:
    """How a picture becomes an example. For a network that learned from MNIST, it is made to look like MNIST."""
    from neurowire.data.digits import segmentation
    from neurowire.data.pictures import decoding

    if preparation.is_mnist:
        return segmentation.one_digit
    return lambda picture: decoding.fitted(picture, preparation.shape, crops=not preparation.stretches)


def _fitted(x: Array, preparation: Preparation) -> Array:
    from PIL import Image

    from neurowire.data.pictures.collection import resized

    if preparation.is_mnist and x.shape[1:3] != preparation.shape[:2]:
        return np.array([fitter(preparation)(Image.fromarray(x[row])) for row in waiting.each(range(len(x)))])
    return resized(x, preparation.shape)


def _of_cells(cells: "Cells", model: Model, trained: Choices, asked: Choices, with_answers: bool) -> Examples:
    marks = {asked.decimal, asked.usual_decimal, *(way.decimal for way in trained.columns.values())}
    is_text = "separator" in cells.settled
    may_be_thousands = is_text and ("," in marks or cells.settled["separator"] != ",")
    return replace(_examples_in(cells, model, trained, asked, with_answers), points_are_decimal=not may_be_thousands)


def _examples_in(cells: "Cells", model: Model, trained: Choices, asked: Choices, with_answers: bool) -> Examples:
    from neurowire.data.tables.scoring import new_pixels, new_rows, new_steps

    preparation = model.preparation
    if trained.read_as in ("recordings", "series"):
        return new_steps.new_steps(cells, preparation, trained, asked, with_answers, model.predict)
    if len(preparation.shape) == 3 and not preparation.scaling:
        examples = new_pixels.new_pixels(cells, preparation, trained, asked, with_answers)
        return replace(examples, x=_fitted(examples.x, preparation))
    return new_rows.new_rows(cells, preparation, trained, asked, with_answers)


def _by_name(given: Any, preparation: Preparation) -> Any:
    if isinstance(given, Mapping) or hasattr(given, "columns"):
        return given
    if isinstance(given, list) and given and all(isinstance(row, Mapping) for row in given):
        return {name: [row.get(name) for row in given] for row in given[:1] for name in row}
    rows = np.asarray(given, object)
    names = preparation.column_names
    if rows.shape[1:] != (len(names),):
        raise DataError(f"Give a file, columns by name, or rows of {len(names):,} values: {', '.join(names)}.")
    return dict(zip(names, rows.T, strict=True))


def of_arrays(x: Any, y: Any, preparation: Preparation, with_answers: bool = False) -> Examples:
    usable = finite_rows(x := preparation.turned(checked_inputs(x)))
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
