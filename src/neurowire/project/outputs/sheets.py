"""Predictions as a spreadsheet: one row for each example, in order, beside whatever came with it."""

import copy
import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data.examples import Examples
from neurowire.errors import FileError, SettingError
from neurowire.evaluation.monitoring.against_the_test import FileCheck
from neurowire.project.file.overwriting import Destination
from neurowire.project.outputs.workbook_cells import write_cells

_EXCEL_ROWS = 2**20
_EXCEL_COLUMNS = 2**14
_BLOCK = 500
_FORMULA = re.compile(r"\s*(?![-+]?[\d.,]+([eE][-+]?\d+)?\s*$)[-=+@]|[\t\r]")


def telling_size(said: Array, ends: Sequence[Array] | None) -> float:
    """The size whose digits are worth showing: that of the narrower ranges, or else of the smaller predictions."""
    sizes = ends[1] - ends[0] if ends else np.abs(said) / 10
    sizes = sizes[sizes > 0]
    return float(np.quantile(sizes, 0.1)) if len(sizes) else 0


class Sheet:
    def __init__(self, columns: Mapping[str, Sequence[Any] | Array], remarks: Sequence[str] = (), own: int = 0) -> None:
        """The last `own` columns are the network's."""
        self.columns = columns
        self.remarks = remarks
        self.own = own
        self.count = len(next(iter(columns.values())))
        self.inputs: Sequence[Path | None] = ()  # the files that it was made from
        self.points_are_decimal = True
        self.title = "Predictions"  # of its tab in a workbook
        self.further: Sequence[Sheet] = ()  # for the workbook's other tabs
        self.risk_column = ""  # by which its rows can be sorted
        self.check: FileCheck | None = None  # what its rows show about the model

    @classmethod
    def of_predictions(cls, examples: Examples, said: Mapping[str, Array], inputs: Sequence[Path | None]) -> "Sheet":
        """`said` is for the examples that are usable."""
        ours: dict[str, Any] = {}
        for name, values in said.items():
            parts = {name: values} if values.ndim == 1 else {f"{name}_{i}": one for i, one in enumerate(values.T)}
            for part, column in parts.items():
                ours[part] = column
                if not examples.usable.all():
                    ours[part] = np.full(len(examples.usable), "", object)
                    ours[part][examples.usable] = _as_list(column)
        ours["note"] = notes_of(examples)
        if examples.homes is not None:
            ours = {name: values[examples.homes] for name, values in ours.items()}
        carried = {f"{name} (given)" if name in ours else name: values for name, values in examples.carried.items()}
        sheet = cls(carried | ours, examples.remarks, len(ours))
        sheet.inputs = inputs
        sheet.points_are_decimal = examples.points_are_decimal
        return sheet

    @property
    def noted(self) -> int:
        return int(np.count_nonzero(np.asarray(self.columns["note"]) != ""))

    def risk_order(self) -> Array:
        """Its rows from the highest risk, or the highest number, down. Those that were not scored come last."""
        if not self.risk_column:
            raise SettingError("Rows can be sorted by risk only where a yes or no, or one number, is predicted.")
        return np.argsort(-self._numbers(self.risk_column), kind="stable")

    def telling_size(self, name: str) -> float:
        """Of one of the network's columns of numbers. A prediction and the ends of its range share one."""
        target = name.partition("_")[2]
        own = list(self.columns)[-self.own :]
        ends = [self._numbers(end) for end in (f"low_{target}", f"high_{target}") if end in own]
        return telling_size(self._numbers(name), ends)

    def _numbers(self, name: str) -> Array:
        """NaN for a row that was not scored."""
        values = np.asarray(self.columns[name])
        return np.where(values == "", np.nan, values).astype(float) if values.dtype == object else values

    def by_risk(self) -> "Sheet":
        order = self.risk_order()
        ordered = copy.copy(self)
        ordered.columns = {
            name: column.take(order) if hasattr(column, "take") else [column[row] for row in order.tolist()]
            for name, column in self.columns.items()
        }
        return ordered

    def block(self, start: int, stop: int) -> list[list[Any]]:
        """Columns, of some rows."""
        return [_as_list(column[start:stop]) for column in self.columns.values()]

    def _blocks(self) -> Iterator[list[list[Any]]]:
        yield [[name] for name in self.columns]
        for start in waiting.each(range(0, self.count, _BLOCK)):
            yield self.block(start, start + _BLOCK)

    def rows(self) -> Iterator[tuple[Any, ...]]:
        for block in self._blocks():
            yield from zip(*block, strict=True)

    def write_csv(self, file: TextIO) -> None:
        """A spreadsheet would run text that looks like a formula, so such text gets a leading apostrophe."""
        writer = csv.writer(file, lineterminator="\n")
        for block in self._blocks():
            writer.writerows(zip(*map(_as_text_for_ever, block), strict=True))

    def save(self, path: str | Path, for_excel: bool = False, *, overwrite: bool = False) -> None:
        """Excel reads a CSV as UTF-8 only if it starts with a mark, which some programs trip over."""
        path = Path(path)
        with destination(path, self.inputs, overwrite).writing() as (file,):
            if path.suffix.lower() == ".csv":
                text = io.TextIOWrapper(file, "utf-8-sig" if for_excel else "utf-8", newline="")
                self.write_csv(text)
                text.detach()
                return
            if self.count >= _EXCEL_ROWS or len(self.columns) > _EXCEL_COLUMNS:
                raise FileError(f"{path}: that is more than a workbook can hold. Write a .csv file instead.")
            import xlsxwriter

            packed = io.BytesIO()  # XlsxWriter leaves its zip open after a failed write
            with xlsxwriter.Workbook(packed, {"nan_inf_to_errors": True, "in_memory": True}) as book:
                for sheet in (self, *self.further):
                    write_cells(book, sheet.title, sheet.rows(), sheet.points_are_decimal)
            file.write(packed.getbuffer())


def destination(path: Path, inputs: Sequence[Path | None], overwrite: bool) -> Destination:
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise FileError(f"{path}: predictions are written to a .csv or an .xlsx file.")
    return Destination([path], "scored sheet", inputs, overwrite)


def write_rows(file: TextIO, rows: Iterable[Sequence[Any]]) -> None:
    csv.writer(file, lineterminator="\n").writerows(_as_text_for_ever(list(row)) for row in rows)


def with_gaps(values: Array, usable: Array) -> Array:
    """From a value for each usable example. The others get NaN among numbers, "" among words, and otherwise None."""
    if usable.all():
        return values
    gap = {"f": np.nan, "U": ""}.get(values.dtype.kind)
    whole = np.full((len(usable), *values.shape[1:]), gap, object if gap is None else values.dtype)
    whole[usable] = values
    return whole


def notes_of(examples: Examples) -> Array:
    notes = np.full(len(examples.x), "", object)
    for row, said in examples.notes.items():
        notes[row] = "; ".join(said)
    return notes


def _as_list(column: Any) -> list[Any]:
    if not isinstance(column, np.ndarray):
        return list(column if isinstance(column, Sequence) else column.to_pylist())
    if column.dtype == np.float32:  # by its own digits: as a float64 it would print as 0.10000000149011612
        import pyarrow as pa

        column = pa.array(column).cast(pa.string()).cast(pa.float64()).to_numpy()
    return list(column.tolist())


def _as_text_for_ever(cells: list[Any]) -> list[Any]:
    risky = ("=", "+", "-", "@", "\t", "\r", " ", "\n")
    return [
        f"'{v}" if isinstance(v, str) and v.startswith(risky) and v != "-" and _FORMULA.match(v) else v for v in cells
    ]
