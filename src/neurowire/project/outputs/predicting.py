"""A project's predictions for new examples, as columns or as a spreadsheet."""

import warnings
from pathlib import Path

import numpy as np

from neurowire.arrays import Array
from neurowire.data.examples import Examples
from neurowire.errors import DataError, DataWarning
from neurowire.model.model import Model
from neurowire.project.outputs.sheets import Sheet, notes_of, with_gaps


def as_columns(model: Model, examples: Examples) -> dict[str, Array]:
    """A row that cannot be scored gets gaps, and a note that says why."""
    _require_usable(examples)
    for remark in examples.remarks:
        warnings.warn(remark, DataWarning, stacklevel=3)  # at the line that called `Project.predict`
    said = model.checked_columns(examples.x[examples.usable], examples.origins)
    said = {name: with_gaps(values, examples.usable) for name, values in said.items()}
    said["note"] = notes_of(examples).astype(str)
    if list(examples.carried) == ["file"] and not model.preparation.column_names:
        said["file"] = np.array(examples.carried["file"])
    return said if examples.homes is None else {name: values[examples.homes] for name, values in said.items()}


def as_sheet(model: Model, examples: Examples, inputs: list[Path | None]) -> Sheet:
    """`inputs` are the files that saving it must never replace."""
    _require_usable(examples)
    said = model.columns_for_a_sheet(examples.x[examples.usable], examples.origins)
    sheet = Sheet.of_predictions(examples, said, inputs)
    sheet.remarks = [*sheet.remarks, *(model.ranges.remarks if model.ranges else ())]
    return sheet


def _require_usable(examples: Examples) -> None:
    if not examples.usable.any():
        raise DataError(f"No row could be scored. The first was {examples.notes[0][0]}.")
