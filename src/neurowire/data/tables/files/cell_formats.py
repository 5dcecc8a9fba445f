"""The formats that change what a workbook's number means to its reader: 0.42 shown as 42%, and 501 as 00501.

Calamine gives a cell's value and not its format, so those are looked up here.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Callable, Iterator
from typing import Any
from xml.etree import ElementTree
from xml.parsers import expat

Formats = dict[tuple[int, int], str]  # by row and column, from 0: "%", or as many zeros as a code has digits
PERCENT = "%"
_BUILT_IN = {"9": PERCENT, "10": PERCENT}  # 0% and 0.00%, in ECMA-376
_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*]')  # quoted text, escaped letters, padding, colours and conditions


def formats_in(content: bytes, sheet: str, size: tuple[int, int]) -> Formats:
    """Of the sheet with this name, which has so many rows and columns."""
    if not content.startswith(b"PK"):
        return _of_xls(content, sheet)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = set(archive.namelist())
        if "content.xml" in parts:
            return _of_ods(archive.read("content.xml"), sheet, size)
        return _of_xlsx(archive, sheet) if {"xl/styles.xml", "xl/workbook.xml"} <= parts else {}


def _meaning(code: str) -> str:
    """Of a format's code, such as 0.0%. It is "" if the format is only for looks."""
    positive = _LITERALS.sub("", code).partition(";")[0]
    if PERCENT in positive:
        return PERCENT
    return code if re.fullmatch("00+", code) else ""


def _each_element(xml: bytes, visit: Callable[[str, dict[str, str]], None]) -> None:
    """Without building a tree, which for a large sheet would take ten times its size."""
    parser = expat.ParserCreate()
    parser.StartElementHandler = visit
    parser.Parse(xml, True)


def _of_xlsx(archive: zipfile.ZipFile, sheet: str) -> Formats:
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    custom = {one.get("numFmtId"): _meaning(one.get("formatCode", "")) for one in styles.iterfind("{*}numFmts/*")}
    meanings = _BUILT_IN | custom
    by_style = {
        str(place): meanings.get(one.get("numFmtId")) for place, one in enumerate(styles.iterfind("{*}cellXfs/*"))
    }
    found: Formats = {}
    if not any(by_style.values()):
        return found
    row = 0
    before, since = "", 0  # a cell may leave out its reference, and then follows the last that had one

    def visit(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, before, since
        if tag == "c" or tag.endswith(":c"):
            before, since = (attributes["r"], 0) if "r" in attributes else (before, since + 1)
            if meaning := by_style.get(attributes.get("s", "0")):
                found[row - 1, column_number(before) + since - 1] = meaning
        elif tag == "row" or tag.endswith(":row"):
            row = int(attributes.get("r", row + 1))
            before = ""
            since = 0

    _each_element(archive.read(part_of(archive, sheet)), visit)
    return found


def part_of(archive: zipfile.ZipFile, sheet: str) -> str:
    """The file in the archive that holds a sheet."""
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/*")
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    about = {one.get("name"): one.attrib for one in sheets}[sheet]
    link = {name.rpartition("}")[2]: value for name, value in about.items()}["id"]
    target = {one.get("Id"): one.attrib["Target"] for one in links}[link]
    path = posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")
    return {name.lower(): name for name in archive.namelist()}[path.lower()]


def column_number(reference: str) -> int:
    """1 for A7, and 27 for AA7."""
    number = 0
    for letter in reference.rstrip("0123456789").upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number


def _of_ods(xml: bytes, sheet: str, size: tuple[int, int]) -> Formats:
    """A percentage is a type of value there."""
    found: Formats = {}

    def visit(rows: range, columns: range, attributes: dict[str, str]) -> None:
        if attributes.get("office:value-type") == "percentage":
            found.update(dict.fromkeys(_within(rows, columns, size), PERCENT))

    if b"percentage" in xml:
        walk_ods(xml, sheet, visit)
    return found


def walk_ods(xml: bytes, sheet: str, visit: Callable[[range, range, dict[str, str]], None]) -> None:
    """Visits a sheet's rows, with no columns, and its cells. A run of like ones is written once, with its length."""
    is_the_sheet = False
    rows = range(0)
    columns = range(0)

    def step(tag: str, attributes: dict[str, str]) -> None:
        nonlocal is_the_sheet, rows, columns
        if tag == "table:table":
            is_the_sheet = attributes.get("table:name") == sheet
            rows = range(0)
        elif is_the_sheet and tag == "table:table-row":
            rows = range(rows.stop, rows.stop + int(attributes.get("table:number-rows-repeated", 1)))
            columns = range(0)
            visit(rows, columns, attributes)
        elif is_the_sheet and tag in ("table:table-cell", "table:covered-table-cell"):
            columns = range(columns.stop, columns.stop + int(attributes.get("table:number-columns-repeated", 1)))
            visit(rows, columns, attributes)

    _each_element(xml, step)


def _within(rows: range, columns: range, size: tuple[int, int]) -> Iterator[tuple[int, int]]:
    for row in range(rows.start, min(rows.stop, size[0])):
        for column in range(columns.start, min(columns.stop, size[1])):
            yield row, column


def open_xls(content: bytes) -> Any:
    import xlrd

    return xlrd.open_workbook(file_contents=content, formatting_info=True, on_demand=True, logfile=io.StringIO())


def _of_xls(content: bytes, sheet: str) -> Formats:
    import xlrd

    book = open_xls(content)
    meanings = {key: _meaning(one.format_str or "") for key, one in book.format_map.items()}
    by_style = [meanings.get(style.format_key) for style in book.xf_list]
    if not any(by_style):
        return {}
    cells = book.sheet_by_name(sheet)
    return {
        (row, column): meaning
        for row in range(cells.nrows)
        for column, cell in enumerate(cells.row(row))
        if cell.ctype == xlrd.XL_CELL_NUMBER and (meaning := by_style[cell.xf_index])
    }
