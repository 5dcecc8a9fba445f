"""A file's cells as text, before anything is known of what they mean."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from neurowire.arrays import Array
from neurowire.errors import DataError

Texts = Any  # an Arrow array of strings
MOST_BYTES = 2**30
MOST_COLUMNS = 10_000
MOST_CELLS = 100_000_000


@dataclass(frozen=True, eq=False)
class CellGrid:
    columns: list[Texts]
    lines: Array  # where each row starts in the file, from 1
    widths: Array  # how many cells each row came with
    settled: dict[str, Any] = field(default_factory=dict)  # the encoding and separator, or the sheet
    sheets: Sequence[str] = ()  # of a workbook: all that have cells
    numeric: Sequence[Array] = ()  # of a workbook: for each column, which cells came as numbers
    hidden: Collection[int] = ()  # of a workbook: the lines that it does not show
    formulas: Collection[int] = ()  # of a workbook: the places of the columns that have some

    @classmethod
    def of(cls, columns: Sequence[Sequence[str]], settled: dict[str, Any], sheets: Sequence[str] = ()) -> "CellGrid":
        rows = len(columns[0]) if columns else 0
        texts = [pa.array(column, pa.string()) for column in columns]
        return cls(texts, np.arange(1, rows + 1), np.full(rows, len(columns)), settled, sheets)

    def part(self, places: range) -> "CellGrid":
        """With only these columns."""
        return replace(
            self,
            columns=self.columns[places.start : places.stop],
            widths=np.full(len(self.lines), len(places)),
            numeric=self.numeric[places.start : places.stop],
            formulas={place - places.start for place in self.formulas if place in places},
        )

    def row(self, place: int) -> list[str]:
        return [column[int(place)].as_py().strip() for column in self.columns]

    def rows(self, places: Array) -> list[tuple[str, ...]]:
        places = pa.array(places)
        cells = ([text.strip() for text in column.take(places).to_pylist()] for column in self.columns)
        return list(zip(*cells, strict=True))


def require_room(rows: int, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise DataError(f"it has {columns:,} columns, and the limit is {MOST_COLUMNS:,}.")
    if rows * columns > MOST_CELLS:
        raise DataError(f"it has {rows:,} rows of {columns:,} columns, and the limit is {MOST_CELLS:,} cells.")


def require_bytes(count: int) -> None:
    if count > MOST_BYTES:
        raise DataError(f"it holds more than {MOST_BYTES // 2**30} GB, which is the limit for a table.")
