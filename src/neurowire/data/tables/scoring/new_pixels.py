"""New rows of pixels, for a network that takes pictures."""

from collections.abc import Sequence

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.examples import Examples
from neurowire.data.preparation import Request
from neurowire.data.tables import pixels
from neurowire.data.tables.answers import answers_of, are_answered
from neurowire.data.tables.columns.column import Wanted
from neurowire.data.tables.files.layout import Cells
from neurowire.data.tables.scoring.new_columns import read_like_training
from neurowire.data.tables.scoring.new_rows import wanted_columns, with_faulty_lines
from neurowire.data.tables.table import Readers
from neurowire.data.targets import Target
from neurowire.errors import DataError
from neurowire.wording import counted, number_text

_BYTES = 0.0, 255.0
_NOT_PIXELS = "it is a table that is not of pixels, and this network takes pictures."


def new_pixels(cells: Cells, targets: Sequence[Target], request: Request) -> Examples:
    """Its pictures are of the table's own size, and its columns are taken in their order."""
    trained = request.trained
    asked = request.asked
    labels = _label_columns(cells, targets, asked)
    names = [name for name in cells.names if name not in labels.values()]
    if not pixels.side_of(len(names)):
        raise DataError(_NOT_PIXELS)
    scored = [target for target in targets if request.with_answers and target.name in labels]
    as_named_here = {target.name: target.model_copy(update={"name": labels[target.name]}) for target in scored}
    wanted = dict.fromkeys(names, Wanted("number")) | wanted_columns((), list(as_named_here.values()))
    decimal = next((way.decimal for way in trained.columns.values() if way.decimal), None)
    like = Choices(separator=trained.separator, encoding=trained.encoding).changed(
        columns={name: {"decimal": decimal} for name in cells.names}
    )
    new = read_like_training(cells, wanted, like, asked)
    table = new.table

    missing = np.sum([np.isnan(table.columns[name].values) for name in names], axis=0)
    if sum(len(table.columns[name].strays) > len(table) / 2 for name in names) > len(names) / 10:
        raise DataError(_NOT_PIXELS)
    usable = missing < len(names)
    values = pixels.numbers(table, names)
    expected = trained.pixel_range or _BYTES
    black, white = _range(values[usable], expected, is_trained=bool(trained.pixel_range))
    remarks = new.remarks
    if (black, white) != expected:
        remarks.append(f"Its pixels are read as running from {number_text(black)} to {number_text(white)}.")

    notes = {
        row: [f"{counted(missing[row], 'pixel')} missing, and taken as 0"] for row in np.flatnonzero(missing).tolist()
    }
    for row in np.flatnonzero(_overflow(values, black, white)).tolist():
        notes.setdefault(row, []).append(f"a pixel is far outside {number_text(black)} to {number_text(white)}")
    notes |= {row: ["not scored: it has no values"] for row in np.flatnonzero(~usable).tolist()}
    answers = {name: answers_of(table, target) for name, target in as_named_here.items()}
    answered = are_answered(table, list(as_named_here.values()))
    carried = dict(zip(cells.names, cells.columns, strict=True))
    x = pixels.pictures(values, black, white)
    return with_faulty_lines(Examples(x, usable, notes, carried, answers, answered, remarks), table)


def _label_columns(cells: Cells, targets: Sequence[Target], asked: Choices) -> dict[str, str]:
    """For each target that the table has answers for, their column. A lone one may have another name."""
    if pixels.side_of(len(cells.names)):
        return {}
    if named := {target.name: target.name for target in targets if target.name in cells.names}:
        return named
    return {targets[0].name: pixels.label_column(Readers(cells).read(asked)[0]) or cells.names[0]}


def _overflow(values: Array, black: float, white: float) -> Array:
    margin = (white - black) / 2
    return np.asarray((values.min(axis=1) < black - margin) | (values.max(axis=1) > white + margin))


def _range(values: Array, expected: tuple[float, float], is_trained: bool) -> tuple[float, float]:
    """Black and white. They are as expected, unless most of the pictures plainly have others."""
    if not len(values):
        return expected
    ends = np.array([np.median(values.min(axis=1)), np.quantile(values.max(axis=1), 0.5, method="higher")])
    own = pixels.range_of(ends)
    if not is_trained:
        return own if own[1] else expected
    are_fractions = own == (0, 1) and expected[1] > 2 and (values % 1 != 0).any(axis=1).mean() > 0.5
    return own if are_fractions or _overflow(values, *expected).mean() > 0.5 else expected
