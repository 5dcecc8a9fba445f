"""Reading the file for an update, and finding the project's own rows in it."""

import hashlib
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from neurowire.arrays import Array
from neurowire.data.choices import Choices, ColumnChoices
from neurowire.data.examples import Examples
from neurowire.data.findings import Unsettled
from neurowire.data.pictures import collection
from neurowire.data.pictures.files import holds_pictures
from neurowire.data.pictures.review import CollectionReview
from neurowire.data.review import Review
from neurowire.data.tables.checks import review as table_review
from neurowire.data.tables.files.joining import joined_like
from neurowire.data.tables.files.layout import Cells
from neurowire.data.tables.readings import reading_of
from neurowire.data.tables.scoring import later_units
from neurowire.data.tables.table import Readers, read_bytes, read_cells
from neurowire.data.targets import YesOrNo
from neurowire.errors import DataError
from neurowire.project import create
from neurowire.project.file.sources import DataSource
from neurowire.project.file.supplements import Supplement, named_like
from neurowire.project.monitoring.known_rows import KnownRows
from neurowire.project.monitoring.matching import NEW, RowMatch
from neurowire.project.monitoring.roles import Monitored
from neurowire.project.monitoring.row_keys import as_texts
from neurowire.wording import counted, listed

_NEARLY_ALL = 0.9  # of the old rows. A file with fewer is added to them, where they can be had
_READ_ALIKE = 0.9  # of a second file's values in each column, alone and after the first's
_ANOTHER_FORM = "{} is in another unit or form than before. Convert it in the file first."


@dataclass(frozen=True, eq=False)
class NewData:
    """All of the rows that the updated project will have."""

    review: Review
    as_it_was_read: Examples  # by the old model, with one for each of the review's examples
    known: KnownRows
    supplement: Supplement | None = None  # if the file is added to the old rows, and does not replace them
    remarks: list[str] = field(default_factory=list)


def read(project: Monitored, source: DataSource, file: Path, asked: Choices) -> NewData:
    if source.reference.is_a_table:
        return _of_a_table(project, source, file, asked)
    return _of_a_collection(project, source, file)


def _known_rows(project: Monitored, source: DataSource, cells: Cells | None) -> KnownRows:
    known = project.rows.known_rows(may_load=True)
    if not known and cells and (data := source.at_the_start_of(cells, project.model.preparation)):
        known = KnownRows.of(data, project.model.preparation, source.reference.choices)
    if not known:
        raise DataError(
            f"its rows cannot be told from the old test rows, because this computer has never read the project’s data. "
            f'Use Find the data once, on the original "{source.reference.name}", and then update.'
        )
    return known


def _of_a_collection(project: Monitored, source: DataSource, file: Path) -> NewData:
    trained = source.reference.choices
    review = create.review(file, trained.for_other_rows)
    if not isinstance(review, CollectionReview):
        raise DataError("it is a table, and this project was made from pictures or arrays.")
    _require_settled(review)
    found = review.collection
    if holds_pictures(file) and review.choices.brightness != trained.brightness:
        found = collection.read(file, trained)
    if len(found.x) != len(review.collection.x) or found.x.shape[1:] != project.model.preparation.given_shape:
        raise DataError("its examples are not of the size that this project’s are.")
    examples = Examples(found.x, np.ones(len(found.x), bool), {}, {}, review.examples()[0].targets)
    known = _known_rows(project, source, None)
    if not _match(project, known, examples).has_most:
        raise DataError(
            f"it does not hold the old {review.noun}s. Only tables can be updated from a second file. "
            f"Put the new {review.noun}s in with the old ones, and update with those."
        )
    return NewData(review, examples, known)


def _of_a_table(project: Monitored, source: DataSource, file: Path, asked: Choices) -> NewData:
    trained = source.reference.choices
    if holds_pictures(file):
        raise DataError("it holds pictures, and this project was made from a table.")
    content = read_bytes(file)
    own = asked.like(trained)
    cells = joined_like(read_cells(content, own, trained.used, file), trained, asked)
    examples = _taken(project, cells, asked)
    _require_the_same_two_classes(project, examples)
    known = _known_rows(project, source, cells).as_precise_as(examples.x, project.data, project.model.preparation)
    match = _match(project, known, examples)
    later_units.require_the_same_units(project.model.preparation, examples, match.old_rows == NEW, asked)
    count = np.count_nonzero(match.old_rows != NEW)
    choices = _for_the_file(trained, asked, cells)
    was_overwritten = any(place.exists() and file.samefile(place) for place in source.every_place())
    old = project.data if project.file.holds_data or not was_overwritten else None
    if match.has_most and (count >= _NEARLY_ALL * len(known.keys) or not old):
        review = _reviewed(cells, choices, trained)
        _require_no_lost_numbers(project, examples, review, match)
        return NewData(review, _for_each_example(examples, review), known)
    if not (old and isinstance(old.raw, Cells)):
        why = "It has taken the place of their file" if was_overwritten else "Their own file cannot be found"
        raise DataError(
            f"it does not hold the old rows, which an update needs too. {why}. Put the old and the new rows in one "
            "file, or keep them in two, and use Find the data on the old one."
        )

    cells = named_like(cells, old.raw.names)
    choices = Readers(cells).read(_for_the_file(trained, asked, cells), as_before=True)[1].changed(**cells.settled)
    supplement = Supplement(
        name=file.name.encode(errors="replace").decode(),
        digest=hashlib.sha256(content).hexdigest(),
        choices=choices,
        converted=tuple(name for name in trained.used if _differ(trained.column(name), choices.column(name))),
        replaces=tuple(_replaced(old.raw, cells, match, trained).tolist()),
    )
    together = supplement.added_to(old.raw, cells)
    ways = {name: way.model_copy(update={"levels": ()}) for name, way in trained.columns.items()}
    review = _reviewed(together, trained.changed(columns=ways), trained)
    all_examples = _taken(project, together, _without_factors(asked))
    if not reading_of(trained).rows_are_steps:
        _require_read_alike(project, examples, all_examples)
    _require_no_lost_numbers(project, examples, review, match)
    remarks = []
    if supplement.replaces:
        remarks.append(f"It repeats {counted(len(supplement.replaces), 'old row')}, and its version of them is used.")
    return NewData(review, _for_each_example(all_examples, review), known, supplement, remarks)


def _taken(project: Monitored, cells: Cells, asked: Choices) -> Examples:
    """Without the lines that could not be read, which no review has either."""
    return project.take(replace(cells, skipped=[]), asked, with_answers=True)


def _require_the_same_two_classes(project: Monitored, examples: Examples) -> None:
    """A third is most likely another spelling, and would take away the threshold and the risks."""
    for target in project.model.preparation.targets:
        if isinstance(target, YesOrNo) and examples.answered is not None:
            given = np.unique(examples.answers[target.name][examples.answered]).tolist()
            if others := [str(label) for label in given if str(label) not in target.class_names]:
                raise DataError(
                    f'"{target.name}" has {listed(others)}, and the model knows only {listed(target.class_names)}. '
                    "Write each answer as one of those, or leave it empty. For more classes, start a new project."
                )


def _without_factors(asked: Choices) -> Choices:
    """A column that the user has answered for is still not asked about again."""
    return Choices(columns={name: ColumnChoices() for name in asked.columns})


def _match(project: Monitored, known: KnownRows, examples: Examples) -> RowMatch:
    return known.match(known.keys_of(project.model.preparation, examples, examples.answers))


def _for_the_file(trained: Choices, asked: Choices, cells: Cells) -> Choices:
    """The same columns are used in the same way. Any that the file has gained are not."""
    if scaled := [name for name, way in asked.columns.items() if way.factor not in (None, 1)]:
        raise DataError(f"{listed(scaled)} must first be converted in the file itself, for a network to learn from it.")
    choices = trained.for_other_rows
    names = named_like(cells, list(trained.columns)).names
    ways = {name: way for name, way in choices.columns.items() if name in names or name in trained.used}
    ways |= {name: ColumnChoices(is_input=False) for name in names if name not in ways}
    given = {"decimal": asked.decimal, "day_first": asked.day_first}
    return choices.changed(columns=ways, duplicates_together=trained.duplicates_together, **asked.layout, **given)


def _reviewed(cells: Cells, choices: Choices, trained: Choices) -> table_review.TableReview:
    review = table_review.review(Readers(cells), choices)
    _require_settled(review)
    return replace(review, choices=review.choices.changed(in_order=trained.in_order))


def _require_settled(review: Review) -> None:
    if review.blocker:
        raise DataError(str(Unsettled(review.blocker)))


def _for_each_example(examples: Examples, review: table_review.TableReview) -> Examples:
    """A series has an example to score for each of its rows, but none to learn from for the first few."""
    if not examples.timeline:
        return examples
    rows = table_review.kind_of(review.choices).arranged(review.table, review.choices).answer_rows
    answers = {name: values[rows] for name, values in examples.answers.items()}
    return Examples(examples.x[rows], examples.usable[rows], {}, {}, answers, timeline=examples.timeline.only(rows))


def _differ(old: ColumnChoices, new: ColumnChoices) -> bool:
    if old.kind == "date":
        return new.day_first is not None and new.day_first != old.day_first
    return old.kind == "number" and None not in (old.decimal, new.decimal) and old.decimal != new.decimal


def _replaced(old: Cells, new: Cells, match: RowMatch, trained: Choices) -> Array:
    """The old rows that the new file has too. A step is known by its series and its time."""
    reading = reading_of(trained)
    if not reading.rows_are_steps:
        return np.sort(match.old_rows[match.old_rows != NEW])
    times = [] if reading.groups_are_examples else [trained.time, trained.clock.column if trained.clock else None]
    if not (reading.groups_are_examples or trained.time):
        return np.zeros(0, int)

    def names_in(cells: Cells) -> list[tuple[str, ...]]:
        columns = [cells.columns[cells.names.index(name)] for name in (*trained.group_columns, *times) if name]
        return list(zip(*([text.strip().casefold() for text in as_texts(one)] for one in columns), strict=True))

    own = set(names_in(new))
    old_names = names_in(old)
    if reading.groups_are_examples and len(own & set(old_names)) > np.count_nonzero(match.old_rows != NEW):
        raise DataError(f'some of its recordings have the same "{trained.group}" as old ones. Give them other names.')
    return np.flatnonzero([name in own for name in old_names])


def _require_read_alike(project: Monitored, alone: Examples, together: Examples) -> None:
    """Scoring converts a column whose heading gives another unit. Under the first file's heading, nothing would."""
    preparation = project.model.preparation
    if len(preparation.shape) != 1:
        return
    rows = slice(-len(alone.x), None)

    def agree(own: Array, joined: Array) -> Array:
        return np.isclose(own, joined[rows], rtol=1e-6, atol=1e-3, equal_nan=True)

    shares = dict(zip(preparation.column_names, agree(alone.x, together.x).mean(axis=0), strict=False))
    for target in preparation.targets:
        if not target.encodes_as_labels and target.name in alone.answers:
            are_alike = agree(alone.answers[target.name], together.answers[target.name])
            shares[target.answer_columns[-1]] = are_alike.reshape(len(alone.x), -1).all(axis=1).mean()
    if unlike := [name for name, share in shares.items() if share < _READ_ALIKE]:
        raise DataError(_ANOTHER_FORM.format(listed(unlike)))


def _require_no_lost_numbers(
    project: Monitored, examples: Examples, review: table_review.TableReview, match: RowMatch
) -> None:
    """Scoring converts a cell such as "154 lb". Among bare numbers, training would take it as missing."""
    preparation = project.model.preparation
    are_new = match.old_rows == NEW
    if len(preparation.shape) != 1 or examples.answered is None or not are_new.any():
        return
    were_read = dict(zip(preparation.column_names, ~np.isnan(examples.x.T), strict=False))
    were_read |= dict.fromkeys(review.choices.answer_columns, examples.answered)
    lost = []
    for name, column in review.table.columns.items():
        is_a_stray = np.isin(np.arange(len(review.table)), column.strays)[-len(are_new) :]
        if name in were_read and (is_a_stray & were_read[name])[are_new].mean() > 1 - _READ_ALIKE:
            lost.append(name)
    if lost:
        raise DataError(_ANOTHER_FORM.format(listed(lost)))
