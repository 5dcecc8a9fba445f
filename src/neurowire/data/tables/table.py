"""Reading a table: from a file, from pasted text, or from columns in Python."""

import datetime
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
import pyarrow.csv

from neurowire import waiting
from neurowire.data.choices import Choices, ColumnChoices, plain
from neurowire.data.tables import grid, text, workbooks
from neurowire.data.tables.columns import Column, Reader
from neurowire.data.tables.layout import Cells, find_table
from neurowire.data.tables.spellings import words_of
from neurowire.data.wording import listed
from neurowire.errors import DataError

Way = TypeVar("Way")


@dataclass(frozen=True, eq=False)
class Table:
    cells: Cells
    columns: dict[str, Column]

    def __len__(self) -> int:
        return len(self.cells.lines)

    def key(self, row: int, targets: Sequence[str]) -> str:
        """Knows a row by the letters and digits in its other cells."""
        texts = (
            re.sub(r"\W", "", column.text(row).lower()) for name, column in self.columns.items() if name not in targets
        )
        return hashlib.sha256(" ".join(sorted(filter(None, texts))).encode()).hexdigest()[:16]

    def digest(self, names: Iterable[str]) -> str:
        """Of these columns' values. It survives saving the file again, in any format."""
        digest = hashlib.sha256()
        for column in (self.columns[name] for name in names):
            digest.update(np.where(np.isnan(column.values), np.inf, column.values + 0.0).astype("<f4").data)
            digest.update(repr(column.labels.to_pylist() if column.kind == "category" else None).encode())
        return digest.hexdigest()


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


def read_cells(content: bytes, choices: Choices, expected: Iterable[str] = ()) -> Cells:
    """`expected` are names that the header is likely to have."""
    wanted = frozenset(map(plain, expected))
    with waiting.stage(0, 0.7):
        if content.startswith(workbooks.SIGNATURES):
            found = workbooks.read_workbook(content, choices, wanted)
        else:
            found = text.read_text(content, choices)
    with waiting.stage(0.7, 1):
        return find_table(found, choices, wanted)


def cells_of(columns: Mapping[Any, Any]) -> Cells:
    """From lists or arrays by name, or a data frame. A value on its own stands for one row."""
    lists = {str(name): np.atleast_1d(np.asarray(columns[name], object)) for name in columns}
    if (
        len(shapes := {values.shape for values in lists.values()}) != 1
        or len(shape := shapes.pop()) != 1
        or not shape[0]
    ):
        raise DataError("Each column needs a list of values, and all of the same length.")
    found = grid.Grid.of([[workbooks.as_text(value) for value in values] for values in lists.values()], {})
    return Cells(list(lists), [""] * len(lists), found.columns, found.lines, [], found.lines[:0], [], {}, [])


def find_name(name: str, names: Sequence[str]) -> str:
    """Whatever its case and spacing, or by its number."""
    found = [one for one in names if one == name] or [one for one in names if plain(one) == plain(name)]
    if found or (name.isdecimal() and 0 < int(name) <= len(names)):
        return found[0] if found else names[int(name) - 1]
    raise DataError(f'it has no column "{name}". Its columns are: {listed(names, 40)}.')


class Readers:
    """A table's columns, which remember how they were last read."""

    def __init__(self, cells: Cells, only: Mapping[str, Sequence[str]] | None = None) -> None:
        """`only` names the columns to read, with the categories that each is known to have."""
        self.cells = cells
        parts = [
            one for one in zip(cells.names, cells.units, cells.columns, strict=True) if only is None or one[0] in only
        ]
        self._readers = [Reader(*one, only[one[0]] if only else ()) for one in waiting.each(parts)]

    def read(self, choices: Choices, as_before: bool = False) -> tuple[Table, Choices]:
        """Gives how each was read. `as_before` choices are another file's, and yield to what this one shows."""
        marks = sum((reader.marks for reader in self._readers if reader.kind == "number"), Counter[str]())
        orders = sum((reader.orders[0] for reader in self._readers), Counter[bool]())
        # A workbook's own numbers are written with a point here, and a file of commas has no room for decimal ones.
        usual = "." if self.cells.settled.get("separator", ",") == "," else None

        def settled(reader: Reader) -> ColumnChoices:
            asked = choices.column(reader.name)
            firm = ColumnChoices() if as_before else asked
            pointed = (
                "." if "." in (reader.either_number or ".") and self.cells.settled.get("separator") != ";" else None
            )
            shown = _clear(reader.marks) or choices.decimal or (None if self.cells.sheets else _clear(marks))
            # A point in a workbook or from Python is a decimal one, whatever the training file had.
            is_native = "separator" not in self.cells.settled and "." in (reader.either_number or "")
            decimal = firm.decimal or shown or (None if is_native else asked.decimal) or usual or pointed
            ways = firm.day_first, _clear(reader.orders[0]), choices.day_first, _clear(orders), asked.day_first
            is_a_birth = re.search(r"\b(dob|birth|born|birthdate|birthday)\b", words_of(reader.name))
            latest = asked.latest_year or (datetime.date.today().year if is_a_birth else None)
            day_first = next((way for way in ways if way is not None), None)
            return asked.model_copy(update={"decimal": decimal, "day_first": day_first, "latest_year": latest})

        ways = [settled(reader) for reader in self._readers]

        def read(place: int) -> Column:
            return self._readers[place].read(ways[place]).without(ways[place].missing_codes or ())

        columns = waiting.in_parallel(read, range(len(ways)))
        pa.default_memory_pool().release_unused()
        chosen = {}
        for column, way, reader in zip(columns, ways, self._readers, strict=True):
            shows = {"decimal": reader.marks or reader.either_number, "day_first": any(reader.orders)}
            chosen[column.name] = way.model_copy(
                update={"kind": column.kind} | {name: None for name in shows if not shows[name]}
            )
        return Table(self.cells, {column.name: column for column in columns}), choices.changed(columns=chosen)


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
        lines, columns = saved.column(0).cast(pa.int64()).to_numpy()[1:], saved.columns[1:]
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
