"""Reading a table: from a file, from pasted text, or from columns in Python."""

import datetime
import functools
import gzip
import hashlib
import io
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data import likeness
from neurowire.data.choices import Choices, ColumnChoices, plain
from neurowire.data.tables import grid
from neurowire.data.tables.columns.categories import label_keys
from neurowire.data.tables.columns.column import ColumnReader, TableColumn
from neurowire.data.tables.files import surveys, text, workbooks
from neurowire.data.tables.files.layout import Cells
from neurowire.data.tables.files.reading import read_cells as read_cells
from neurowire.data.tables.spellings import words_of
from neurowire.errors import DataError
from neurowire.wording import listed

Way = TypeVar("Way")
_MILLISECONDS = 86_400_000  # in a day
_CODE_AND_QUESTION = re.compile(rf"\[?({surveys.CODE})[\].:)\s-]+(.+)")


@dataclass(frozen=True, eq=False)
class Table:
    cells: Cells
    columns: dict[str, TableColumn]

    def __len__(self) -> int:
        return len(self.cells.lines)

    def row_keys(self, names: Iterable[str]) -> Array:
        """A hash of each row's values in these columns."""
        if (names := tuple(names)) not in self._keys:
            self._keys[names] = likeness.row_keys([self.columns[name].values for name in names], len(self))
        return self._keys[names]

    @functools.cached_property
    def _keys(self) -> dict[tuple[str, ...], Array]:
        return {}

    def identities(self, rows: Array, targets: Sequence[str]) -> list[str]:
        """For each of these rows, all that its other columns say, however the file was saved."""
        names = sorted(self.columns.keys() - set(targets), key=plain)
        parts = []
        for column in (self.columns[name] for name in names):
            values = column.values[rows]
            if column.labels is None:
                plain_values = values / 100 if column.unit == "%" else values  # as a workbook holds them
                texts = [f"{value:.12g}" if value % 1 else f"{value:.0f}" for value in plain_values.tolist()]
            else:
                places = pa.array(np.nan_to_num(values).astype(int), mask=np.isnan(values))
                keys = label_keys(column.labels.take(places), column.is_exact).fill_null("nan")
                texts = pc.replace_substring_regex(keys, r"^0+(\d+)$", r"\1").to_pylist()
            for place in np.flatnonzero(np.isin(rows, column.strays)).tolist():
                texts[place] = column.text(rows[place])
            parts.append(texts)
        header = repr(list(map(plain, names)))
        return [header + repr(cells) for cells in zip(*parts, strict=True)]

    def digest(self, names: Iterable[str]) -> str:
        """Of these columns' values. It survives saving the file again, in any format."""
        names = list(names)
        digest = hashlib.sha256(self.rough_digest(names).encode())
        for column in (self.columns[name] for name in names):
            values = np.round(column.values * _MILLISECONDS) if column.kind == "date" else column.values
            digest.update(_lasting_digits(np.nan_to_num(values)).astype("<f8").data)
            digest.update(repr(column.labels.to_pylist() if column.kind in ("text", "list", "pair") else None).encode())
        return digest.hexdigest()

    def rough_digest(self, names: Iterable[str]) -> str:
        """Of the categories, and seven digits of each number. That is all that format 2 kept."""
        digest = hashlib.sha256()
        for column in (self.columns[name] for name in names):
            digest.update(np.where(np.isnan(column.values), np.inf, column.values + 0.0).astype("<f4").data)
            digest.update(repr(column.labels.to_pylist() if column.kind == "category" else None).encode())
        return digest.hexdigest()


def _lasting_digits(values: Array) -> Array:
    """Every digit of numbers that were typed. Computed ones have more than a workbook keeps, so just the whole part."""
    whole_digits = len(f"{np.abs(values).max(initial=0):.0f}")
    shifted = values * 10.0 ** max(0, 14 - whole_digits)
    were_typed = (np.abs(shifted - np.round(shifted)) < 0.1).all()
    return np.round(shifted if were_typed else values) + 0.0  # adding 0 turns −0 into 0


def read_bytes(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise DataError("it is a folder or a device, not a file.")
        grid.require_bytes(path.stat().st_size)
        if not (content := path.read_bytes()).startswith(b"\x1f\x8b"):
            return content
        with gzip.GzipFile(fileobj=io.BytesIO(content)) as unpacked:
            parts = []
            while part := unpacked.read(2**24):
                parts.append(part)
                grid.require_bytes(sum(map(len, parts)))
                waiting.report(0)
            return b"".join(parts)
    except (OSError, EOFError, zlib.error) as error:
        raise DataError(f"it cannot be read: {getattr(error, 'strerror', None) or error}.") from None


def cells_of(columns: Mapping[Any, Any]) -> Cells:
    """From lists or arrays by name, or a data frame. A value on its own stands for one row."""
    lists = {str(name): np.atleast_1d(np.asarray(columns[name], object)) for name in columns}
    if (
        len(shapes := {values.shape for values in lists.values()}) != 1
        or len(shape := shapes.pop()) != 1
        or not shape[0]
    ):
        raise DataError("Each column needs a list of values, and all of the same length.")
    found = grid.CellGrid.of([[workbooks.as_text(value) for value in values] for values in lists.values()], {})
    numeric = {name: workbooks.are_numeric(values) for name, values in lists.items()}
    return Cells(list(lists), [""] * len(lists), found.columns, found.lines, [], found.lines[:0], [], {}, [], numeric)


def find_name(name: str, names: Sequence[str]) -> str:
    """Whatever its case and spacing, or by its number. "Q3. Age?" also goes by its code, and by its question."""
    found = [one for one in names if one == name] or [one for one in names if plain(one) == plain(name)]
    if found or (name.isdecimal() and 0 < int(name) <= len(names)):
        return found[0] if found else names[int(name) - 1]
    coded = [(one, match.groups()) for one in names if (match := _CODE_AND_QUESTION.fullmatch(one))]
    if len(found := [one for one, parts in coded if plain(name) in map(plain, parts)]) == 1:
        return found[0]
    raise DataError(f'it has no column "{name}". Its columns are: {listed(names, 40)}.')


class Readers:
    """A table's columns, which remember how they were last read."""

    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        parts = list(zip(cells.names, cells.units, cells.columns, strict=True))
        self._readers = [ColumnReader(*one) for one in waiting.each(parts)]
        self._last: dict[int, tuple[tuple[ColumnChoices, bool], TableColumn]] = {}  # by each column's place

    def _column(self, place: int, way: ColumnChoices, as_in_format_2: bool) -> TableColumn:
        """Asking for the kind that a column was found to have does not read it again."""
        way = way.model_copy(update={"is_input": None, "missing_codes": None})
        if place in self._last and self._last[place][0] == (way, as_in_format_2):
            return self._last[place][1]
        column = self._readers[place].read(way, as_in_format_2)
        self._last[place] = (way.model_copy(update=_found(column, way)), as_in_format_2), column
        return column

    def read(self, choices: Choices, as_before: bool = False) -> tuple[Table, Choices]:
        """Gives how each was read. `as_before` choices are another file's, and yield to what this one shows."""
        marks = sum((one.marks for one in self._readers if one.marks and one.kind == "number"), Counter[str]())
        orders = sum((reader.orders[0] for reader in self._readers), Counter[bool]())
        # A workbook's own numbers are written with a point here, and a file of commas has no room for decimal ones.
        usual = "." if self.cells.settled.get("separator", ",") == "," else None

        def settled(reader: ColumnReader) -> ColumnChoices:
            asked = choices.column(reader.name)
            firm = ColumnChoices() if as_before else asked
            pointed = (
                "." if "." in (reader.either_number or ".") and self.cells.settled.get("separator") != ";" else None
            )
            shown = _clear(reader.marks) or choices.usual_decimal or (None if self.cells.sheets else _clear(marks))
            # A point in a workbook or from Python is a decimal one, whatever the training file had.
            is_native = "separator" not in self.cells.settled and "." in (reader.either_number or "")
            decimal = (
                firm.decimal or choices.decimal or shown or (None if is_native else asked.decimal) or usual or pointed
            )
            given = firm.day_first, choices.day_first
            ways = *given, _clear(reader.orders[0]), choices.usual_day_first, _clear(orders), asked.day_first
            is_a_birth = re.search(r"\b(dob|birth|born|birthdate|birthday)\b", words_of(reader.name))
            latest = asked.latest_year or (datetime.date.today().year if is_a_birth else None)
            day_first = next((way for way in ways if way is not None), None)
            return asked.model_copy(update={"decimal": decimal, "day_first": day_first, "latest_year": latest})

        ways = [settled(reader) for reader in self._readers]

        def read(place: int) -> TableColumn:
            column = self._column(place, ways[place], choices.as_in_format_2)
            column = column.without(ways[place].missing_codes or ())
            _ = column.tally  # which the checks need, and is best made while there is a thread for each core
            return column

        columns = waiting.in_parallel(read, range(len(ways)))
        pa.default_memory_pool().release_unused()
        chosen = {}
        for column, way, reader in zip(columns, ways, self._readers, strict=True):
            shows = {"decimal": reader.marks or reader.either_number, "day_first": any(reader.orders)}
            found = _found(column, way)
            chosen[column.name] = way.model_copy(update=found | {name: None for name in shows if not shows[name]})
        return Table(self.cells, {column.name: column for column in columns}), choices.changed(columns=chosen)


def _found(column: TableColumn, way: ColumnChoices) -> dict[str, Any]:
    return {"kind": column.kind, "exact": column.is_exact or way.exact}


def _clear(votes: Counter[Way]) -> Way | None:
    """The winner, if the others are few enough to be slips."""
    return next((way for way, count in votes.items() if count >= 0.8 * votes.total()), None)


def pack(cells: Cells) -> bytes:
    """As CSV, with each row's line in the file first, and a row of units under the names."""
    lines = pa.array([0, *cells.lines.tolist()]).cast(pa.string())
    columns = [
        pa.chunked_array([pa.array([unit]), texts]) for unit, texts in zip(cells.units, cells.columns, strict=True)
    ]
    pa.csv.write_csv(pa.table([lines, *columns], names=["", *cells.names]), file := io.BytesIO())
    return file.getvalue()


def unpack(content: bytes) -> Cells:
    try:
        options = pa.csv.ParseOptions(newlines_in_values=True), pa.csv.ConvertOptions(default_column_type=pa.string())
        pool = text.pool_for(content.count(b",", 0, content.find(b"\n")), len(content))
        saved = pa.csv.read_csv(pa.BufferReader(content), None, *options, pool)
        lines = saved.column(0).cast(pa.int64()).to_numpy()[1:]
        columns = saved.columns[1:]
        units = [column[0].as_py() for column in columns]
    except (pa.ArrowException, IndexError, UnicodeError):
        raise DataError("the table in the project is damaged.") from None
    return Cells(
        saved.column_names[1:],
        units,
        [column[1:].combine_chunks() for column in columns],
        lines,
        [],
        lines[:0],
        [],
        {},
        [],
    )
