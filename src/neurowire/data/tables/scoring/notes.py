"""The notes beside predictions, which say what was odd about an example's cells."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from neurowire.arrays import Array
from neurowire.data.features import Category, Date, Feature, FreeText, Limit, Number
from neurowire.data.tables.columns.column import TableColumn
from neurowire.data.tables.columns.limits import MARKS
from neurowire.data.tables.columns.pairs import SIDES
from neurowire.data.tables.fitting import are_too_long, known_options
from neurowire.data.words.packing import describe_room
from neurowire.wording import counted, shortened

_LONGEST_QUOTE = 60  # letters of a cell
Notes = defaultdict[int, list[str]]  # for each example that has any


@dataclass(frozen=True, eq=False)
class Trouble:
    """Something that is odd about some of a column's cells."""

    rows: Array  # a mask
    words: str  # that follow the column's name and the cell
    unit: str = ""  # if the cells were lost for being in this one


def troubles_in_parts(parts: list[Feature], column: TableColumn, of_reading: Sequence[Trouble]) -> Iterator[Trouble]:
    """`parts` are all that are made from this column."""
    if column.kind == "list":  # in which a blank only means that nothing was ticked
        is_unknown = ~known_options(column, parts).astype(bool)
        yield Trouble(column.has_any_of(is_unknown), "has an option that was absent or rare in training")
    elif column.kind == "pair":
        for part, side, word in zip(parts, column.sides, SIDES, strict=True):
            yield from _far_outside(part, side, f"has a {word} number that is")
        yield from _unread(parts[0], column, of_reading)
    else:
        yield from troubles_in(parts[0], column, of_reading)
        for sign in sorted(MARKS.keys() - {part.sign for part in parts if isinstance(part, Limit)}):
            words = "is a kind of limit that training never had, and was read as the number itself"
            yield Trouble(column.is_beyond(sign), words)


def troubles_in(feature: Feature, column: TableColumn, of_reading: Sequence[Trouble]) -> Iterator[Trouble]:
    if isinstance(feature, Category):
        yield Trouble(feature.is_unusual(column.places_among(feature.values)), "was absent or rare in training")
    if isinstance(feature, FreeText):
        yield Trouble(are_too_long(column, feature.room), f"was cut after {describe_room(feature.room)}")
        texts = column.cells.to_pylist()
        if feature.tokens:
            yield Trouble(feature.tokens.are_cut(texts), f"was cut after {feature.tokens.steps} tokens for MiniLM")
        else:
            is_unknown = np.array([bool(one.strip()) and not feature.terms.knows_any_of(one) for one in texts], bool)
            yield Trouble(is_unknown, "has no word that was common in training")
    yield from _far_outside(feature, column, "is")
    yield from _unread(feature, column, of_reading)


def _far_outside(feature: Feature, column: TableColumn, verb: str) -> Iterator[Trouble]:
    if isinstance(feature, Number | Date) and (is_unusual := feature.is_unusual(column.values)).any():
        yield Trouble(is_unusual, f"{verb} far outside the usual training range, {feature.range_words}")


def _unread(feature: Feature, column: TableColumn, of_reading: Sequence[Trouble]) -> Iterator[Trouble]:
    is_stray = np.zeros(len(column.values), bool)
    is_stray[column.strays] = True
    is_explained = np.logical_or.reduce([np.zeros_like(is_stray), *(trouble.rows for trouble in of_reading)])
    yield Trouble(is_stray & ~is_explained, f"is not a {column.kind}, and was taken as missing")
    yield from of_reading
    is_explained |= is_stray
    if not feature.marks_missing:
        yield Trouble(np.isnan(column.values) & ~is_explained, "is missing, as it never was in training")


def note_rows(notes: Notes, column: TableColumn, trouble: Trouble) -> None:
    rows = np.flatnonzero(trouble.rows)
    for row, cell in zip(rows.tolist(), column.cells.take(rows).to_pylist(), strict=True):
        notes[row].append(_sentence(column.name, cell, trouble))


def note_sequences(notes: Notes, column: TableColumn, trouble: Trouble, members: Array) -> None:
    """`members` are each example's rows, with −1 for none. Its note quotes the first, and counts the others."""
    if not trouble.rows.any():
        return
    is_troubled = np.append(trouble.rows, False)[members]
    counts = is_troubled.sum(axis=1)
    firsts = is_troubled.argmax(axis=1)
    for example in np.flatnonzero(counts).tolist():
        sentence = _sentence(column.name, column.text(members[example, firsts[example]]), trouble)
        notes[example].append(f"{sentence} ({counted(counts[example], 'step')})")


def _sentence(name: str, cell: str, trouble: Trouble) -> str:
    quoted = f' "{shortened(cell.strip(), _LONGEST_QUOTE)}"' if cell.strip() else ""
    return f"{name}{quoted} {trouble.words}"
