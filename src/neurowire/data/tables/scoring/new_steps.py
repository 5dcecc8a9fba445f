"""New recordings for a trained network, and what reading those shares with reading a series."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from neurowire.arrays import Array
from neurowire.data.examples import Examples
from neurowire.data.features import Feature
from neurowire.data.preparation import Request
from neurowire.data.series.history import Predict
from neurowire.data.tables import grouping, sequences
from neurowire.data.tables.answers import answers_of, are_answered
from neurowire.data.tables.columns.column import Wanted
from neurowire.data.tables.files.layout import Cells
from neurowire.data.tables.readings import reading_of
from neurowire.data.tables.scoring.new_columns import NewTable, read_like_training
from neurowire.data.tables.scoring.new_dependence import with_every_column
from neurowire.data.tables.scoring.new_rows import (
    require_as_in_training,
    wanted_columns,
    with_faulty_lines,
)
from neurowire.data.tables.scoring.notes import Notes, note_sequences, troubles_in
from neurowire.data.tables.table import Table
from neurowire.data.targets import Target
from neurowire.errors import DataError
from neurowire.wording import counted


def read(cells: Cells, features: tuple[Feature, ...], targets: Sequence[Target], request: Request) -> NewTable:
    """The columns that make the channels, and those that say where each row belongs."""
    trained = request.trained
    wanted = {}
    for name in trained.group_columns:
        wanted[name] = Wanted("category", is_an_id=True)
    if trained.time:
        wanted[trained.time] = Wanted(trained.column(trained.time).kind or "number")
    if trained.clock and trained.clock.column:
        wanted[trained.clock.column] = Wanted(trained.column(trained.clock.column).kind or "number")
    wanted |= wanted_columns(features, targets if request.with_answers else ())
    return read_like_training(cells, wanted, trained, request.asked)


def examples_of(
    new: NewTable,
    layout: sequences.Layout,
    x: Array,
    features: tuple[Feature, ...],
    targets: Sequence[Target],
    request: Request,
    least_ratio: float = 1.5,
) -> Examples:
    """With their answers, and as yet no notes. It asks if a column's scale has changed by the `least_ratio`."""
    table = new.table
    rows = layout.answer_rows
    require_as_in_training(new, features, request.asked, len(x), least_ratio)
    answered = are_answered(table, [target for target in targets if target.name in table.columns])
    groups = None
    if request.with_answers and reading_of(request.trained).groups_are_examples:
        groups = grouping.of_recordings(with_every_column(table, request.trained), request.trained, rows)
    return Examples(
        x,
        np.ones(len(x), bool),
        {},
        dict(zip(table.cells.names, table.cells.columns, strict=True)),
        {one.name: answers_of(table, one)[rows] for one in targets if request.with_answers},
        None if answered is None else answered[rows],
        new.remarks,
        layout.homes,
        groups=groups,
    )


def note_cells(notes: Notes, new: NewTable, features: tuple[Feature, ...], members: Array) -> None:
    for feature in features:
        column = new.table.columns[feature.name]
        for trouble in troubles_in(feature, column, new.troubles.get(feature.name, ())):
            note_sequences(notes, column, trouble, members)


def _have_values(table: Table, name: str, members: Array) -> Array:
    """For each example, whether this column has a value at any of its steps."""
    return np.asarray(np.append(~np.isnan(table.columns[name].values), False)[members].any(axis=1))


def as_recordings(
    examples: Examples,
    new: NewTable,
    layout: sequences.Layout,
    features: tuple[Feature, ...],
    trained_lengths: tuple[int, int],
    were_ragged: bool,
    request: Request,
) -> Examples:
    """With their notes, and without those that cannot be scored."""
    members = layout.members
    notes: Notes = defaultdict(list)
    note_cells(notes, new, features, members)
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
    shortest, longest = trained_lengths
    span = f"{longest:,}" if shortest == longest else f"{shortest:,} to {longest:,}"
    if not _takes(request.predict, x):
        misfits = lengths > longest if were_ragged else lengths != longest
        for example in np.flatnonzero(misfits & usable).tolist():
            notes[example] = [f"not scored: it has {counted(lengths[example], 'step')}, and this network takes {span}"]
        usable &= ~misfits
        x = x[:, :longest]
    for example in np.flatnonzero(usable & ((lengths < shortest / 2) | (lengths > 2 * longest))).tolist():
        notes[example].append(f"it has {counted(lengths[example], 'step')}, and those in training had {span}")
    return with_faulty_lines(replace(examples, x=x, usable=usable, notes=notes), new.table)


def _takes(predict: Predict, x: Array) -> bool:
    """Whether the network takes all these lengths. After a Flatten, its weights depend on the length."""
    try:
        predict(x[[np.isnan(x[:, -1, 0]).argmax()]])
    except DataError:
        return False
    return True
