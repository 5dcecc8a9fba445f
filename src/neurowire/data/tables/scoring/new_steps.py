"""New recordings, or more of a series, for a trained network."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.examples import Examples
from neurowire.data.features import Category, Feature
from neurowire.data.preparation import Preparation
from neurowire.data.tables import sequences
from neurowire.data.tables.columns.column import TableColumn
from neurowire.data.tables.examples import answers_of, steps_of
from neurowire.data.tables.files.layout import Cells
from neurowire.data.tables.scoring.new_columns import NewTable, Wanted, read_like_training
from neurowire.data.tables.scoring.new_rows import (
    are_answered,
    number_like,
    require_as_in_training,
    wanted_columns,
    with_faulty_lines,
)
from neurowire.data.tables.scoring.notes import Notes, Trouble, note_sequences, troubles_in
from neurowire.data.tables.table import Table
from neurowire.data.wording import counted
from neurowire.errors import DataError

MOST_AHEAD = 1000
_GROWTH = 4  # how many times larger or smaller a series may become, before its unit is questioned
Predict = Callable[[Array], dict[str, Array]]


def new_steps(
    cells: Cells, preparation: Preparation, trained: Choices, asked: Choices, with_answers: bool, predict: Predict
) -> Examples:
    """Each row gets its recording's answer, or its forecast. Blank rows at a series' end are forecast in turn."""
    features = preparation.step_features or _features_of_format_2(preparation, trained)
    targets = preparation.targets if with_answers else ()
    wanted = {trained.group: Wanted("category", is_an_id=True)} if trained.group else {}
    wanted |= {trained.time: Wanted(trained.column(trained.time).kind or "number")} if trained.time else {}
    new = read_like_training(cells, wanted | wanted_columns(features, targets), trained, asked)
    table = new.table
    layout = sequences.layout(table, trained)
    count = len(layout.members)
    rows = layout.answer_rows
    if preparation.forecasts:
        require_as_in_training(new, features, asked, count, _GROWTH)
    else:
        require_as_in_training(new, features, asked, count)

    answered = are_answered(table, [name for name in trained.targets if name in table.columns])
    examples = Examples(
        steps_of(table, trained, preparation, layout.members),
        np.ones(count, bool),
        defaultdict(list),
        dict(zip(cells.names, cells.columns, strict=True)),
        {target.name: answers_of(table.columns[target.name], target)[rows] for target in targets},
        None if answered is None else answered[rows],
        new.remarks,
        layout.homes,
    )
    if preparation.forecasts:
        _as_a_series(examples, new, layout, features, preparation, trained, predict)
    else:
        examples = _as_recordings(examples, new, layout.members, features, preparation, predict)
    return with_faulty_lines(examples, table)


def _features_of_format_2(preparation: Preparation, trained: Choices) -> tuple[Feature, ...]:
    """It kept only each channel's centre and scale."""
    assert preparation.scaling
    features: list[Feature] = []
    for name in sequences.sources(trained):
        if levels := trained.column(name).levels:
            features.append(Category(name=name, values=levels, marks_missing=True))
        else:
            place = preparation.columns.index(name)
            number = number_like(name, preparation.scaling, place, preparation.unit(place))
            features.append(number.model_copy(update={"marks_missing": True}))
    return tuple(features)


def _note_cells(notes: Notes, new: NewTable, features: tuple[Feature, ...], members: Array) -> None:
    for feature in features:
        column = new.table.columns[feature.name]
        for trouble in troubles_in(feature, column, new.troubles.get(feature.name, ())):
            note_sequences(notes, column, trouble, members)


def _have_values(table: Table, name: str, members: Array) -> Array:
    """For each example, whether this column has a value at any of its steps."""
    return np.asarray(np.append(~np.isnan(table.columns[name].values), False)[members].any(axis=1))


def _as_recordings(
    examples: Examples,
    new: NewTable,
    members: Array,
    features: tuple[Feature, ...],
    preparation: Preparation,
    predict: Predict,
) -> Examples:
    notes: Notes = defaultdict(list)
    _note_cells(notes, new, features, members)
    usable = np.zeros(len(members), bool)
    for feature in features:
        has_values = _have_values(new.table, feature.name, members)
        usable |= has_values
        for example in np.flatnonzero(~has_values & feature.marks_missing).tolist():  # otherwise it is noted already
            notes[example].append(f"{feature.name} has no value at any step")
    for example in np.flatnonzero(~usable).tolist():
        lost = [note for note in notes[example] if note.partition(" (")[0].endswith("taken as missing")]
        notes[example] = [f"not scored: {'; '.join(lost) or 'it has no values'}"]

    x = examples.x
    lengths = (members >= 0).sum(axis=1)
    longest = preparation.shape[0]
    shortest = preparation.shortest if preparation.ragged else longest
    span = f"{longest:,}" if shortest == longest else f"{shortest:,} to {longest:,}"
    if not _takes(predict, x):
        misfits = lengths > longest if preparation.ragged else lengths != longest
        for example in np.flatnonzero(misfits & usable).tolist():
            notes[example] = [f"not scored: it has {counted(lengths[example], 'step')}, and this network takes {span}"]
        usable &= ~misfits
        x = x[:, :longest]
    for example in np.flatnonzero(usable & ((lengths < shortest / 2) | (lengths > 2 * longest))).tolist():
        notes[example].append(f"it has {counted(lengths[example], 'step')}, and those in training had {span}")
    return replace(examples, x=x, usable=usable, notes=notes)


def _takes(predict: Predict, x: Array) -> bool:
    """Whether the network takes all these lengths. After a Flatten, its weights depend on the length."""
    try:
        predict(x[[np.isnan(x[:, -1, 0]).argmax()]])
    except DataError:
        return False
    return True


def _as_a_series(
    examples: Examples,
    new: NewTable,
    layout: sequences.Layout,
    features: tuple[Feature, ...],
    preparation: Preparation,
    trained: Choices,
    predict: Predict,
) -> None:
    """Fills in the examples that look ahead, and the notes."""
    x = examples.x
    answered = examples.answered
    notes = defaultdict[int, list[str]](list)
    assert answered is not None
    if not answered.any():
        raise DataError("it has no values to forecast from.")
    first_ahead = len(x) - int(answered[::-1].argmax())
    is_past = np.append(layout.homes < first_ahead, False)
    _note_cells(notes, new, features, np.where(is_past[layout.members], layout.members, -1))
    for column in (new.table.columns[name] for name in trained.targets):
        for row in column.strays.tolist():
            notes[layout.homes[row]].append(f'its own {column.name}, "{column.text(row)}", is not a number')
    early = np.flatnonzero(layout.members[:, 0] < 0)
    for row in early.tolist():
        notes[row].append(f"it has fewer than {x.shape[1]} earlier values")
    answered[early] = False
    _forecast_in_turn(x, first_ahead, preparation, predict, notes)
    if trained.time:
        _note_the_spacing(notes, new.table.columns[trained.time], layout)
    examples.notes.update(notes)


def _note_the_spacing(notes: Notes, time: TableColumn, layout: sequences.Layout) -> None:
    """Every row counts as one step, so a gap or a repeat misleads each forecast whose window holds it."""
    moments = time.values[layout.answer_rows]
    repeats = np.diff(moments, prepend=np.nan) == 0
    steps = np.column_stack([layout.members[:, 1:], layout.answer_rows])
    for in_order, words in (
        (sequences.long_gaps(moments), "follows a gap in time, which counts as one step"),
        (repeats, "repeats the time before it, and counts as another step"),
    ):
        note_sequences(notes, time, Trouble(in_order[layout.homes], words), steps)


def _forecast_in_turn(x: Array, first: int, preparation: Preparation, predict: Predict, notes: Notes) -> None:
    if len(x) - first > MOST_AHEAD:
        raise DataError(f"it asks for {len(x) - first:,} steps ahead, and the limit is {MOST_AHEAD:,}.")
    for row in range(first + 1, len(x)):
        for name, said in predict(x[row - 1 : row]).items():
            place = preparation.columns.index(name)
            x[row, :, place] = [*x[row - 1, 1:, place], said[0, 0]]
        notes[row].insert(0, f"{row - first + 1} steps ahead, from the forecasts before it")
