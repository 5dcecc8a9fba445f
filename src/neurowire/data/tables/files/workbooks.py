"""Tables in xlsx, xls and ods workbooks."""

import datetime
import decimal
import io
import zipfile
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import python_calamine as calamine

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data.choices import Choices, plain
from neurowire.data.tables.files import cell_formats, other_formats, sheet_marks
from neurowire.data.tables.grid import CellGrid, require_bytes, require_room
from neurowire.errors import DataError

SIGNATURES = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def read_workbook(content: bytes, choices: Choices, wanted: frozenset[str] = frozenset()) -> CellGrid:
    """The sheet that is asked for; or else the one with most of the `wanted` plain names, and then the most values."""
    try:
        merges = True
        if content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                require_bytes(sum(member.file_size for member in archive.infolist()))
                merges = "content.xml" not in archive.namelist()  # calamine does not know an ods file's
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [one for one in book.sheets_metadata if one.typ == calamine.SheetTypeEnum.WorkSheet]
        names = [one.name for one in sheets]
        candidates = [one.name for one in sheets if one.visible == calamine.SheetVisibleEnum.Visible]
        if choices.sheet is not None and not (candidates := [n for n in names if plain(n) == plain(choices.sheet)]):
            raise DataError(f'it has no sheet called "{choices.sheet}". Its sheets are: {", ".join(names)}.')
        loaded = (book.get_sheet_by_name(name, load_merged_cells=merges) for name in candidates)
        sheet = max(loaded, key=lambda sheet: _promise(sheet, wanted), default=None)
        if not (sheet and sheet.end):
            raise DataError("it is empty.")
        size = sheet.end[0] + 1, sheet.end[1] + 1
        require_room(*size)
        rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
        marks = sheet_marks.SheetMarks()
        if not choices.as_in_format_2:
            formats, marks = _looks(content, sheet.name, size)
            _show_as_formatted(rows, formats)
        for (top, left), (bottom, right) in (merges and sheet.merged_cell_ranges) or ():
            for row in rows[top + 1 : bottom + 1] if left == right <= sheet.end[1] else ():
                row[left] = rows[top][left]
    except calamine.PasswordError:
        raise DataError("it is locked with a password. Save a copy without one.") from None
    except (calamine.CalamineError, zipfile.BadZipFile, OSError) as error:
        other_formats.refuse_if_packed(content)
        raise DataError(f"it cannot be read as a workbook ({error}).") from None
    is_an_old_projects_own = choices.as_in_format_2 and choices.targets
    spell = _as_text_of_15_digits if is_an_old_projects_own else as_text
    texts = []
    numeric = []
    for column in waiting.each(list(zip(*rows, strict=True))):
        texts.append(list(map(spell, column)))
        numeric.append(are_numeric(column))
    grid = CellGrid.of(texts, {"sheet": sheet.name}, names)
    return replace(grid, numeric=numeric, hidden=marks.hidden, formulas=marks.formulas)


class _Percentage(str):
    """A number that is shown with a percent sign."""


def _looks(content: bytes, sheet: str, size: tuple[int, int]) -> tuple[cell_formats.Formats, sheet_marks.SheetMarks]:
    try:
        return cell_formats.formats_in(content, sheet, size), sheet_marks.marks_in(content, sheet, size)
    except Exception:  # three parsers, each with errors of its own
        raise DataError("its cells’ formats cannot be read. Open it in a spreadsheet, and save it as xlsx.") from None


def _show_as_formatted(rows: list[list[Any]], formats: cell_formats.Formats) -> None:
    """As "Save as CSV" would write them, but with all their digits."""
    for (row, column), shown in formats.items():
        cell = rows[row][column] if row < len(rows) and column < len(rows[row]) else None
        if type(cell) not in (int, float):
            continue
        assert cell is not None
        if shown == cell_formats.PERCENT:
            rows[row][column] = _Percentage(f"{100 * cell:.15g}%")
        elif cell >= 0 and cell % 1 == 0:
            rows[row][column] = f"{int(cell):0{len(shown)}}"


def are_numeric(cells: Iterable[Any]) -> Array:
    """Which came as numbers and not as text, so that a point in them can only be a decimal point."""
    kinds = float, np.floating, decimal.Decimal, _Percentage
    return np.array([isinstance(cell, kinds) for cell in cells], bool)


def _promise(sheet: calamine.CalamineSheet, wanted: frozenset[str]) -> tuple[int, float]:
    top = [cell for row in sheet.to_python(nrows=60) for cell in row]
    values = sum(0 if cell == "" else 0.2 if isinstance(cell, str) else 1 for cell in top)
    return len(wanted & {plain(as_text(cell)) for cell in top}), values * max(1, sheet.height / 60)


def as_text(cell: Any) -> str:
    is_a_long_id = isinstance(cell, float) and 1e15 <= abs(cell) < 1e20
    return f"{cell:.0f}" if is_a_long_id else _as_text_of_15_digits(cell)


def _as_text_of_15_digits(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}" if cell == cell else ""  # a spreadsheet's own precision
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return "" if cell is None else str(cell)
