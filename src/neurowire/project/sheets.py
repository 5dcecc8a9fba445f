"""Predictions as a spreadsheet: one row for each example, in order."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import numpy as np

from neurowire.data.dataset import Array, checked_inputs, finite_rows
from neurowire.errors import DataError, FileError
from neurowire.project.writing import replacing

if TYPE_CHECKING:
    from neurowire.project.project import Project

_EXCEL_ROWS, _EXCEL_COLUMNS = 2**20, 2**14


class Sheet:
    def __init__(self, project: "Project", x: Array) -> None:
        x = checked_inputs(x)
        self._scored = finite_rows(x)
        if not self._scored.any():
            raise DataError("Every row holds a value that is missing (NaN) or infinite.")
        good = x if self._scored.all() else x[self._scored]
        self._columns: dict[str, Array] = {}
        for name, values in project.predict(good).items():
            self._columns |= {name: values} if values.ndim == 1 else {f"{name}_{i}": c for i, c in enumerate(values.T)}
        far = project.model.preparation.unusual(good)
        self._columns["note"] = np.where(far, "a value is far outside the range of the training data", "")

    def rows(self) -> Iterator[list[Any]]:
        yield ["index", *self._columns]
        # float32's own digits: as a float64 it would print as 0.10000000149011612.
        columns = (c.astype(str).astype(float) if c.dtype == np.float32 else c for c in self._columns.values())
        results = zip(*(column.tolist() for column in columns), strict=True)
        unscored = [""] * (len(self._columns) - 1) + ["not scored: a value is missing (NaN) or infinite"]
        for index, scored in enumerate(self._scored):
            yield [index, *(next(results) if scored else unscored)]

    def write_csv(self, file: TextIO) -> None:
        """A spreadsheet would run text that looks like a formula, so such text gets a leading apostrophe."""
        formula = ("=", "+", "-", "@", "\t", "\r")
        safe = ([f"'{v}" if isinstance(v, str) and v.startswith(formula) else v for v in row] for row in self.rows())
        csv.writer(file, lineterminator="\n").writerows(safe)

    def save(self, path: Path) -> None:
        if path.suffix.lower() not in (".csv", ".xlsx"):
            raise FileError(f"{path}: predictions are written to a .csv or an .xlsx file.")
        with replacing(path) as file:
            if path.suffix.lower() == ".csv":
                text = io.TextIOWrapper(file, "utf-8", newline="")
                self.write_csv(text)
                text.detach()
                return
            if len(self._scored) >= _EXCEL_ROWS or len(self._columns) >= _EXCEL_COLUMNS:
                raise FileError(f"{path}: that is more than a workbook can hold. Write a .csv file instead.")
            import xlsxwriter

            options = {"strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True}
            with xlsxwriter.Workbook(file, options | {"in_memory": True}) as book:
                sheet = book.add_worksheet("Predictions")
                for number, row in enumerate(self.rows()):
                    sheet.write_row(number, 0, row)
