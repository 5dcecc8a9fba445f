"""Quarters, ISO weeks and numbered months, such as `1990 Q1`, `2023-W05` and `2020M03`. Each is its first day.

Financial years start in different months in different places, so `2015/16 Q1` is placed as `2015 Q1` is.
"""

import re

import numpy as np
import pyarrow.compute as pc

from neurowire.arrays import Array
from neurowire.data.tables.columns.numbers import floats
from neurowire.data.tables.grid import Texts

_YEAR = r"(?P<year>(?:1[6-9]|2[01])\d\d)"
_ANY_YEAR = rf"(?:fy ?)?{_YEAR}(?:[-/–](?:\d\d){{1,2}})?"  # perhaps a financial one
_GAP = r"[-/.,:_ ]*"
_QUARTER = r"(?:q|qtr|quarter|quartal|t|trim|trimestre|k|kv|kvartal|kwartaal)\.?"
_WEEK = r"(?:w|wk|week|kw|cw|woche|sem|semaine|semana|settimana|uge|uke|vecka)\.?"
_NTH = r"(?:st|nd|rd|th|er|e|º|°|\.)?"
_FORMS = (
    rf"{_ANY_YEAR}{_GAP}{_QUARTER}[- ]?0?(?P<quarter>[1-4])",
    rf"{_QUARTER}[- ]?(?P<quarter>[1-4]){_GAP}{_ANY_YEAR}",
    rf"(?P<quarter>[1-4]){_NTH} ?{_QUARTER}{_GAP}{_ANY_YEAR}",
    rf"{_ANY_YEAR}{_GAP}(?P<quarter>[1-4]){_NTH} ?{_QUARTER}",
    r"q(?P<quarter>[1-4])[-/ '’]+(?P<year>\d\d)",
    r"(?P<quarter>[1-4])q['’ ]?(?P<year>\d\d)",
    rf"{_YEAR}{_GAP}{_WEEK}[- ]?(?P<week>\d\d?)(?:-?(?P<weekday>[1-7]))?",
    rf"{_WEEK}[- ]?(?P<week>\d\d?)[-/.,_ ]+{_YEAR}",
    rf"{_YEAR}[- ]?m(?P<month>0?[1-9]|1[0-2])",
)


def read_periods(texts: Texts, latest_year: int) -> Array:
    """Days since 1970, from texts in lower case. NaN for whatever is not one."""
    days = np.full(len(texts), np.nan)
    if not pc.any(pc.match_substring_regex(texts, rf"(?:^|[^a-z])(?:{_QUARTER}|{_WEEK}|m){_GAP}(?:\d|$)")).as_py():
        return days
    for form in _FORMS:
        found = pc.extract_regex(texts, f"^{form}$")
        fits = np.asarray(found.is_valid())
        if fits.any():
            parts = zip(found.type, found.filter(fits).flatten(), strict=True)
            days[fits] = _first_days({field.name: floats(digits) for field, digits in parts}, latest_year)
    return days


def is_financial(text: str) -> bool:
    """Whether it is a quarter of a year that spans two, such as `2015/16 Q1`."""
    years = re.search(r"(\d{4})[-/–](?:\d\d)?(\d\d)(?!\d)", text)
    is_a_quarter = any(re.fullmatch(form, text.lower()) for form in _FORMS if "quarter" in form)
    return bool(is_a_quarter and years and (int(years[1]) + 1) % 100 == int(years[2]))


def _first_days(number: dict[str, Array], latest_year: int) -> Array:
    year = whole_years(number["year"], latest_year)
    if "week" not in number:
        return first_of(year, 3 * number["quarter"] - 2 if "quarter" in number else number["month"])
    monday = _first_monday(year) + 7 * (number["week"] - 1)
    is_real = (number["week"] >= 1) & (monday < _first_monday(year + 1))
    return np.where(is_real, monday + np.maximum(number.get("weekday", 1), 1) - 1, np.nan)


def _first_monday(year: Array) -> Array:
    """An ISO year's first week is the one that has 4 January. Day 0 was a Thursday."""
    fourth = first_of(year, 1) + 3
    return np.asarray(fourth - (fourth + 3) % 7)


def whole_years(year: Array, latest_year: int) -> Array:
    """A year of two digits is given its century."""
    return np.where(year >= 100, year, year + np.where(year > latest_year - 2000, 1900, 2000))


def first_of(year: Array, month: Array | int) -> Array:
    """The month's first day, as days since 1970."""
    return np.asarray(((year - 1970) * 12 + month - 1).astype(np.int64).astype("M8[M]").astype("M8[D]").astype(float))
