"""Writing rows to a workbook. A cell's text becomes a number, a date or a Boolean only where it would look the same."""

import datetime
import functools
import re
from collections.abc import Iterable, Sequence
from typing import Any

_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d*[1-9])?(e[-+]\d\d)?")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}%?")  # where a comma is the decimal mark
_DIGITS = 15  # that a spreadsheet keeps. A longer ID stays text, or its end would turn to zeros
_DATE = re.compile(r"\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d(\.\d{6})?)?")
_FIRST_DATE = datetime.datetime(1900, 3, 1)  # that spreadsheets agree on
_DURATION = re.compile(r"(\d{1,5}):([0-5]\d):([0-5]\d)")
_BOOLEANS = {"True": True, "False": False, "TRUE": True, "FALSE": False}
_DATE_WIDTH = 19  # letters. A date that does not fit its column is shown as ####


def write_cells(book: Any, name: str, rows: Iterable[Sequence[Any]], points_are_decimal: bool) -> None:
    """To a new sheet of an XlsxWriter workbook. The first row holds names, which stay text."""
    sheet = book.add_worksheet(name)
    sheet.freeze_panes(1, 0)
    style = functools.cache(lambda code: book.add_format({"num_format": code}) if code else None)
    dated = set()
    for number, row in enumerate(rows):
        for place, cell in enumerate(row):
            is_plain = number and isinstance(cell, str) and (points_are_decimal or not _THOUSANDS.fullmatch(cell))
            value, code = _typed(cell) if is_plain else (cell, "")
            if not isinstance(value, str):
                sheet.write(number, place, value, style(code))
            elif value:
                sheet.write_string(number, place, value)
            if isinstance(value, datetime.datetime):
                dated.add(place)
    for place in dated:
        sheet.set_column(place, place, _DATE_WIDTH)


def _typed(text: str) -> tuple[Any, str]:
    """Its value, and the code of the format that shows it as it is written."""
    if _is_a_number(text):
        return float(text), ""
    if text in _BOOLEANS:
        return _BOOLEANS[text], ""
    if text.endswith("%") and _is_a_number(text[:-1]):
        decimals = "0" * min(4, len(text[:-1].partition(".")[2]))
        return float(f"{float(text[:-1]) / 100:.{_DIGITS}g}"), f"0.{decimals}%" if decimals else "0%"
    if found := _DURATION.fullmatch(text):
        hours, minutes, seconds = map(int, found.groups())
        shown = "hh:mm:ss" if len(found[1]) == 2 and hours < 24 else "[h]:mm:ss"
        return datetime.timedelta(hours=hours, minutes=minutes, seconds=seconds), shown
    if (found := _DATE.fullmatch(text)) and (moment := _moment(text)):
        return moment, "yyyy-mm-dd hh:mm:ss" if found[1] else "yyyy-mm-dd"
    return text, ""


def _is_a_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text)) and len(re.sub(r"e.*|\D", "", text).lstrip("0")) <= _DIGITS


def _moment(text: str) -> datetime.datetime | None:
    try:
        moment = datetime.datetime.fromisoformat(text)
    except ValueError:  # such as the 30th of February
        return None
    return moment if moment >= _FIRST_DATE else None
