"""New recordings, more of a series, or rows of pixels, for a trained network."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from neurowire.data.choices import Choices
from neurowire.data.dataset import Array
from neurowire.data.examples import Examples
from neurowire.data.preparation import Preparation
from neurowire.data.tables import pixels, sequences
from neurowire.data.tables.examples import answers_of, steps_of
from neurowire.data.tables.layout import Cells
from neurowire.data.tables.new_rows import read_like_training
from neurowire.data.tables.table import Readers, Table
from neurowire.errors import DataError

MOST_AHEAD = 1000


def new_steps(
    cells: Cells,
    preparation: Preparation,
    trained: Choices,
    asked: Choices,
    with_answers: bool,
    predict: Callable[[Array], dict[str, Array]],
) -> Examples:
    """Each row gets its recording's answer, or its forecast. Blank rows at a series' end are forecast in turn."""
    needed = [
        *filter(None, [trained.group, trained.time]),
        *sequences.sources(trained),
        *trained.targets * with_answers,
    ]
    kinds = {name: "category" if name == trained.group else trained.column(name).kind for name in needed}
    known = {name: trained.column(name).levels for name in needed} | {
        t.name: tuple(t.class_names) for t in preparation.targets
    }
    table, names = read_like_training(cells, kinds, known, trained, asked)
    table = Table(cells, {name: replace(table.columns[own], name=name) for name, own in names.items()})
    layout = sequences.layout(table, trained)
    x, rows = steps_of(table, trained, preparation, layout.members), layout.answer_rows
    notes = {
        row: ["a value is far outside the range of the training data"]
        for row in np.flatnonzero(preparation.unusual(x)).tolist()
    }
    targets = [table.columns[name] for name in trained.targets if name in table.columns]
    answered = np.asarray(~np.isnan([one.values[rows] for one in targets]).any(axis=0)) if targets else None
    for column in (table.columns[name] for name in sequences.sources(trained)):
        for row in column.strays.tolist():
            notes.setdefault(int(layout.homes[row]), []).append(
                f'{column.name} "{column.text(row)}" is not a number, and was taken as missing'
            )
    if preparation.forecasts and answered is not None:
        early = np.flatnonzero(layout.members[:, 0] < 0)
        notes |= {row: [f"it has fewer than {x.shape[1]} earlier values"] for row in early.tolist()}
        _forecast_in_turn(x, len(x) - int(answered[::-1].argmax()), preparation, predict, notes)
        answered[early] = False
        for row in (
            np.flatnonzero(sequences.long_gaps(table.columns[trained.time].values[rows])).tolist()
            if trained.time
            else ()
        ):
            notes.setdefault(row, []).append("it follows a gap in time, which counts as one step")
    answers = {t.name: answers_of(table.columns[t.name], t)[rows] for t in preparation.targets if with_answers}
    carried = dict(zip(cells.names, cells.columns, strict=True))
    return Examples(x, np.ones(len(x), bool), notes, carried, answers, answered, homes=layout.homes)


def _forecast_in_turn(
    x: Array,
    first: int,
    preparation: Preparation,
    predict: Callable[[Array], dict[str, Array]],
    notes: dict[int, list[str]],
) -> None:
    if len(x) - first > MOST_AHEAD:
        raise DataError(f"it asks for {len(x) - first:,} steps ahead, and the limit is {MOST_AHEAD:,}.")
    for row in range(first + 1, len(x)):
        for name, said in predict(x[row - 1 : row]).items():
            place = preparation.columns.index(name)
            x[row, :, place] = [*x[row - 1, 1:, place], said[0, 0]]
        notes[row] = [f"{row - first + 1} steps ahead, from the forecasts before it"]


def new_pixels(
    cells: Cells, preparation: Preparation, trained: Choices, asked: Choices, with_answers: bool
) -> Examples:
    """Its pictures are of the table's own size."""
    table, _ = Readers(cells).read(asked)
    label = (
        None
        if pixels.side_of(len(cells.names))
        else next(iter(set(trained.targets) & set(cells.names)), None) or pixels.label_column(table) or cells.names[0]
    )
    names = [name for name in cells.names if name != label]
    if not pixels.side_of(len(names)) or any(table.columns[name].kind != "number" for name in names):
        raise DataError("it is a table that is not of pixels, and this network takes pictures.")
    values, answers = pixels.numbers(table, names), {}
    if with_answers and label:
        target = preparation.targets[0]
        column = (
            Readers(cells, {label: ()})
            .read(asked.with_column(label, kind="number" if target.scaling else "category"))[0]
            .columns[label]
        )
        answers = {target.name: answers_of(column, target)}
    x = pixels.pictures(values, *(trained.pixel_range or pixels.range_of(values)))
    return Examples(x, np.ones(len(x), bool), {}, dict(zip(cells.names, cells.columns, strict=True)), answers)
