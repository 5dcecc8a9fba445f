"""What a workbook's values do not show: which rows are hidden, and which columns have formulas."""

import io
import re
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import pyarrow.compute as pc

from neurowire.data.findings import Finding
from neurowire.data.tables.files import cell_formats
from neurowire.data.tables.grid import Texts

FORMULAS = "unsaved-formulas"  # the code of a finding
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row\b(?=[^>]*\bhidden="(?:1|true)")[^>]*\br="(\d+)"')
_FORMULA = re.compile(rb'<(?:\w+:)?c\b[^>]*\br="([A-Z]+)\d+"[^>]*>\s*<(?:\w+:)?f\b')


@dataclass(frozen=True)
class SheetMarks:
    hidden: set[int] = field(default_factory=set)  # lines, from 1
    formulas: set[int] = field(default_factory=set)  # columns, from 0


def marks_in(content: bytes, sheet: str, size: tuple[int, int]) -> SheetMarks:
    """Of the sheet with this name, which has so many rows and columns."""
    if not content.startswith(b"PK"):
        rows = cell_formats.open_xls(content).sheet_by_name(sheet).rowinfo_map
        return SheetMarks({place + 1 for place, row in rows.items() if row.hidden})
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = set(archive.namelist())
        if "content.xml" in parts:
            return _of_ods(archive.read("content.xml"), sheet, size)
        return (
            _of_xlsx(archive.read(cell_formats.part_of(archive, sheet))) if "xl/workbook.xml" in parts else SheetMarks()
        )


def _of_xlsx(xml: bytes) -> SheetMarks:
    hidden = _HIDDEN_ROW.findall(xml) if b"hidden=" in xml else []
    letters = set(_FORMULA.findall(xml)) if b"<f" in xml or b":f" in xml else set()
    return SheetMarks(set(map(int, hidden)), {cell_formats.column_number(one.decode()) - 1 for one in letters})


def _of_ods(xml: bytes, sheet: str, size: tuple[int, int]) -> SheetMarks:
    marks = SheetMarks()

    def visit(rows: range, columns: range, attributes: dict[str, str]) -> None:
        if attributes.get("table:visibility", "visible") != "visible":
            marks.hidden.update(range(rows.start + 1, min(rows.stop, size[0]) + 1))
        if "table:formula" in attributes:
            marks.formulas.update(range(columns.start, min(columns.stop, size[1])))

    if b"table:visibility" in xml or b"table:formula" in xml:
        cell_formats.walk_ods(xml, sheet, visit)
    return marks


def of_formulas(columns: Mapping[str, Texts]) -> Iterator[Finding]:
    """Of columns that have formulas. A program that writes one without working it out saves nothing, or else 0."""
    for name, cells in columns.items():
        values = pc.unique(cells)
        if len(values) == 1 and values[0].as_py() in ("", "0"):
            state = "is 0 in every row, as its formulas may" if values[0].as_py() else "is empty, because its formulas"
            message = (
                f'"{name}" {state} have no saved value. Open the workbook in a spreadsheet, which works them out, '
                "and save it."
            )
            yield Finding(FORMULAS, name, message)
