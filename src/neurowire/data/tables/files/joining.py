"""Subjects whose answers are spread over several rows, as REDCap writes a row for each form and each event."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from neurowire.arrays import Array
from neurowire.data.choices import Choices, plain
from neurowire.data.findings import Finding, setting
from neurowire.data.likeness import numbered_as_they_come
from neurowire.data.tables.files.layout import Cells
from neurowire.data.tables.files.variables import Variable
from neurowire.data.tables.grid import Texts
from neurowire.data.tables.spellings import words_of
from neurowire.errors import DataError
from neurowire.wording import counted, listed

CODE = "split-subjects"
_OF_THE_ROW = re.compile(r"(redcap)?(eventname|repeatinstrument|repeatinstance)")  # as plain names
_OF_THE_SUBJECT = re.compile(r"(.* )?(id|mrn|usubjid|record|subject|patient|participant|respondent)( no| number)?")
_SAMPLE = 500  # rows
_MOST_PATTERNS = 200
_FEWEST = 5  # subjects
_WHOSE = "it is not clear whom each row is about. Name that column (--join-by)."
_WAYS = {
    "first": "Join, with the first values",
    "last": "Join, with the last values",
    "fill": "Keep each row, and fill it in",
    "no": "Leave the rows as they are",
}


@dataclass(frozen=True, eq=False)
class _Subjects:
    name: str  # of their column
    of_rows: Array  # a number for each row's subject, in the order in which they first come

    @classmethod
    def by(cls, name: str, cells: Texts) -> "_Subjects":
        """A row that names nobody is a subject of its own."""
        numbers = np.asarray(pc.dictionary_encode(pc.utf8_trim_whitespace(cells)).indices)
        numbers = np.where(_are_given(cells), numbers, -1 - np.arange(len(cells)))
        return cls(name, numbered_as_they_come(numbers))

    @property
    def count(self) -> int:
        return int(self.of_rows.max()) + 1

    def counts(self, rows: Array) -> Array:
        """For each subject, how many of these rows it has."""
        return np.bincount(self.of_rows[rows], minlength=self.count)

    def differ_in(self, cells: Texts) -> bool:
        """Whether any subject has two different values."""
        rows = np.flatnonzero(_are_given(cells))
        values = np.asarray(pc.dictionary_encode(cells).indices)[rows]
        one_of_each = np.zeros(self.count, int)
        one_of_each[self.of_rows[rows]] = values
        return bool((one_of_each[self.of_rows[rows]] != values).any())


def _are_given(cells: Texts) -> Array:
    return ~np.asarray(pc.is_in(pc.utf8_trim_whitespace(cells), pa.array(["", "NA", "NaN", "NULL", "."])))


def settled(cells: Cells, asked: Choices, targets: tuple[str, ...]) -> Cells:
    """Joined as asked, or else in the way that suits the targets, if any subjects are spread over several rows."""
    if asked.join_by:
        subjects = _Subjects.by(*_column(cells, asked.join_by))
    elif asked.as_in_format_2 or (asked.join is None and asked.read_as not in (None, "rows")):
        return cells
    elif found := _spread_subjects(cells):
        subjects = found
    elif asked.join not in (None, "no"):
        raise DataError(_WHOSE)
    else:
        return cells
    answers = [name for name in cells.names if name != subjects.name and not _OF_THE_ROW.fullmatch(plain(name))]
    repeated = [name for name in answers if subjects.differ_in(_column(cells, name)[1])]
    is_open = not targets and bool(repeated)
    way = asked.join or ("no" if is_open else "fill" if set(targets) & set(repeated) else "first")
    finding = _finding(subjects, way, repeated, is_asked=asked.join is not None)
    joined = _joined(cells, subjects, way, targets)
    return joined.noting(finding, join=way, join_by=subjects.name)


def joined_like(cells: Cells, trained: Choices, asked: Choices | None = None) -> Cells:
    """A file to score is joined as asked, or else as in training, if it names its subjects."""
    asked = asked or trained
    way = asked.join or trained.join or ("first" if asked.join_by else "no")
    by = asked.join_by or trained.join_by
    if way == "no" or not len(cells.lines):
        return cells
    if not by:
        raise DataError(_WHOSE)
    if by == trained.join_by and plain(by) not in map(plain, cells.names):
        return cells
    subjects = _Subjects.by(*_column(cells, by))
    joined = _joined(cells, subjects, way, trained.targets)
    if way == "fill":
        is_changed = np.any([pc.not_equal(*both) for both in zip(cells.columns, joined.columns, strict=True)], axis=0)
        count = int(is_changed.sum())
        told = f'Blanks in {counted(count, "row")} are filled in from earlier rows of the same "{subjects.name}".'
    else:
        count = len(cells.lines) - subjects.count
        told = (
            f'Its {len(cells.lines):,} rows are joined into {subjects.count:,}, one for each "{subjects.name}", '
            f"with the {way} value of each column."
        )
    return joined.noting(Finding(CODE, subjects.name, told, option="--join no", is_handled=True)) if count else joined


def _column(cells: Cells, name: str) -> tuple[str, Texts]:
    for own, column in zip(cells.names, cells.columns, strict=True):
        if plain(own) == plain(name):
            return own, column
    raise DataError(f'it has no column "{name}". Its columns are: {listed(cells.names, 40)}.')


def _spread_subjects(cells: Cells) -> _Subjects | None:
    """Some answer is given once for a subject, and never on the rows that hold some other answer of theirs.

    In repeated measurements, by contrast, the same columns are filled on every row.
    """
    count = len(cells.lines)
    is_redcap = any(_OF_THE_ROW.fullmatch(plain(name)) for name in cells.names[1:4])
    sample = np.random.default_rng(0).choice(count, min(count, _SAMPLE), replace=False)
    patterns: dict[bytes, tuple[int, Texts]] = {}
    for name, column in zip(cells.names, cells.columns, strict=True):
        is_given = _are_given(column.take(sample))
        if is_given.any() and not is_given.all() and not _OF_THE_ROW.fullmatch(plain(name)):
            patterns.setdefault(is_given.tobytes(), (int(is_given.sum()), column))
    fullest = sorted(patterns.values(), key=lambda one: -one[0])[:_MOST_PATTERNS]
    if not fullest:
        return None
    sampled = np.array([_are_given(column.take(sample)) for _, column in fullest], np.float32)
    may_be_apart = sampled @ sampled.T == 0
    if not is_redcap and not may_be_apart.any():
        return None
    given = [_are_given(column) for _, column in fullest]
    named = [name for name in cells.names if _OF_THE_SUBJECT.fullmatch(words_of(name))]
    for name in dict.fromkeys([*cells.names[: int(is_redcap)], *named[:3], cells.names[0]]):
        subjects = _Subjects.by(*_column(cells, name))
        fewest = 1 if is_redcap and name == cells.names[0] else _FEWEST  # REDCap puts its subjects first
        if not fewest <= subjects.count <= count / 1.2:
            continue
        counts = [subjects.counts(rows) for rows in given]
        for place, own in enumerate(counts):
            if own.max() > 1 or own.mean() < 0.5:
                continue
            partners = (
                other for other in np.flatnonzero(may_be_apart[place]) if not (given[place] & given[other]).any()
            )
            if is_redcap or any(np.mean(own * counts[other] > 0) > 0.3 for other in partners):
                return subjects
    return None


def _joined(cells: Cells, subjects: _Subjects, way: str, targets: tuple[str, ...]) -> Cells:
    if way == "no":
        return cells
    order = np.argsort(subjects.of_rows, kind="stable")
    starts = np.flatnonzero(np.diff(subjects.of_rows[order], prepend=-1))
    kept = np.arange(len(order)) if way == "fill" else order[starts]
    unfilled = set(map(plain, targets)) if way == "fill" else set()
    sources = {
        name: kept if plain(name) in unfilled else _sources(_are_given(column), order, starts, way)
        for name, column in zip(cells.names, cells.columns, strict=True)
    }
    of_the_row = [name for name in cells.names if _OF_THE_ROW.fullmatch(plain(name)) and way != "fill"]
    return replace(
        cells,
        columns=[column.take(rows) for column, rows in zip(cells.columns, sources.values(), strict=True)],
        lines=cells.lines[kept],
        numeric={name: are[sources[name]] for name, are in cells.numeric.items()},
        variables=cells.variables | {name: Variable(name, role="ignored") for name in of_the_row},
    )


def _sources(is_given: Array, order: Array, starts: Array, way: str) -> Array:
    """The row that each new cell comes from. `order` has the rows by subject, and each one's begin at its start."""
    places = np.arange(len(order))
    if way == "first":
        firsts = np.minimum.reduceat(np.where(is_given[order], places, len(order)), starts)
        return np.asarray(order[np.where(firsts < len(order), firsts, starts)])
    is_a_source = is_given[order]
    is_a_source[starts] = True
    latest = order[np.maximum.accumulate(np.where(is_a_source, places, 0))]
    return np.asarray(latest[np.argsort(order)] if way == "fill" else latest[np.append(starts[1:], len(order)) - 1])


def _finding(subjects: _Subjects, way: str, repeated: list[str], is_asked: bool) -> Finding:
    told = f'The answers of each "{subjects.name}" are spread over several rows.'
    if way == "no":
        outcome = "They are left as they are." if is_asked else "They must be joined, in a way that suits the target."
    elif way == "fill":
        outcome = "Each row is kept, and its blank inputs are filled in from that subject’s earlier rows."
    else:
        outcome = f"They are joined into {counted(subjects.count, 'row')}, one for each."
        if repeated:
            outcome += f" Where a subject has several values of {listed(repeated, 3)}, the {way} is used."
    fixes = {words: setting(join=other) for other, words in _WAYS.items() if other != way}
    option = f"--join {'|'.join(_WAYS)}"
    return Finding(CODE, subjects.name, f"{told} {outcome}", fixes, option, is_handled=is_asked or way != "no")
