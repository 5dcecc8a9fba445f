"""Dates as people type them, read as days since 1970. A time keeps its own clock: any zone is dropped."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from neurowire.arrays import Array
from neurowire.data.tables.columns.numbers import clock_hours, floats
from neurowire.data.tables.grid import Texts
from neurowire.data.tables.spellings import MONTHS

LATEST_YEAR = 2035  # that two digits can stand for
_D = r"(?P<d>\d\d?)(?:st|nd|rd|th)?"
_M = r"(?P<m>\d\d?)"
_Y = r"(?P<y>\d{4})"
_WORD = rf"(?P<word>{'|'.join(MONTHS)})[a-z]*\.?"
_ANY_Y = r"(?P<y>\d{4}|\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_TIME = (
    r"(?:(?:t|,? +|:)(?P<h>\d\d?):(?P<min>\d\d)(?::(?P<s>\d\d(?:\.\d+)?))? ?(?P<half>(?:[ap]m)?)"
    r" ?(?:z|utc|gmt|[-+]\d\d:?(?:\d\d)?)?)?"
)
_EITHER = rf"(?P<a>\d\d?)[-/.] ?(?P<b>\d\d?)[-/.] ?{_ANY_Y}"
_FORMS = (
    rf"{_Y}[-/.年]{_M}[-/.月]{_D}日?",
    _EITHER,
    rf"{_D}[-/. ]*{_WORD}[-/, ]*{_ANY_Y}",
    rf"{_WORD}[-/ ]*{_D}[-/, ]+{_ANY_Y}",
    rf"{_Y}[-/ ]{_WORD}[-/ ]{_D}",
    rf"{_WORD}[-/, ]*{_ANY_Y}",
    rf"{_Y}[-年]{_M}月?",
    rf"{_M}/{_Y}",
    r"(?P<y>(?:18|19|20)\d\d)(?P<m>\d\d)(?P<d>\d\d)",
)
_ISO = r"^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d)?$"


def may_have_either_order(texts: Texts) -> bool:
    return bool(pc.any(pc.match_substring_regex(texts, r"^\D*\d\d?[-/.] ?\d\d?[-/.]")).as_py())


def day_orders(texts: Texts) -> tuple[Counter[bool], str | None]:
    """How many dates must have the day first (True) or second; and one that can be read either way."""
    if not may_have_either_order(texts):
        return Counter(), None
    distinct = pc.unique(texts)
    a, b, *_ = map(floats, pc.extract_regex(pc.utf8_lower(distinct), f"^{_WEEKDAY}{_EITHER}").flatten())
    either = np.flatnonzero((a <= 12) & (b <= 12) & (a != b))
    votes = Counter({True: int(((a > 12) & (b <= 12)).sum()), False: int(((b > 12) & (a <= 12)).sum())})
    example = distinct[int(either[0])].as_py() if len(either) else None
    return +votes or Counter([True] if example and "." in example[:3] else []), example  # nobody writes month.day.year


def read_dates(texts: Texts, day_first: bool, latest_year: int = LATEST_YEAR) -> Array:
    """NaN for whatever is not one."""
    if pc.all(pc.match_substring_regex(texts, _ISO)).as_py():
        try:
            return np.asarray(pc.divide(texts.cast(pa.timestamp("s")).cast(pa.int64()), 86_400.0))
        except pa.ArrowInvalid:  # such as the 30th of February
            pass
    encoded = pc.dictionary_encode(texts)
    distinct = pc.utf8_lower(encoded.dictionary)
    days = np.full(len(encoded.dictionary), np.nan)
    for form in _FORMS:
        if len(rest := np.flatnonzero(np.isnan(days))):
            found = pc.extract_regex(distinct.take(rest), f"^{_WEEKDAY}{form}{_TIME}$")
            if found.null_count < len(found):
                days[rest] = _days(
                    dict(zip((field.name for field in found.type), found.flatten(), strict=True)),
                    day_first,
                    latest_year,
                )
    return np.asarray(days[np.asarray(encoded.indices)])


def are_placeholders(texts: Texts) -> Array:
    """Databases write the year 0001 where there is no date."""
    return np.asarray(pc.match_substring_regex(texts, r"^(\d\d?[-/.]\d\d?[-/.])?0\d{3}\b"))


def _days(part: dict[str, Texts], day_first: bool, latest_year: int) -> Array:
    number = {name: floats(texts) for name, texts in part.items() if name not in ("word", "half")}
    if "a" in number:
        number["d"], number["m"] = (number["a"], number["b"])[:: 1 if day_first else -1]
    if "word" in part:
        number["m"] = np.asarray(pc.index_in(part["word"], pa.array(MONTHS)).fill_null(-1)) + 1
    year = number["y"]
    month = np.nan_to_num(number["m"])
    day = number.get("d", np.ones(len(part["y"])))
    year = np.nan_to_num(np.where(year >= 100, year, year + np.where(year > latest_year - 2000, 1900, 2000)))
    months = ((year - 1970) * 12 + month - 1).astype(np.int64).astype("M8[M]")
    first, following = (one.astype("M8[D]").astype(float) for one in (months, months + 1))
    hours = clock_hours(number["h"], number["min"], number["s"], part["half"])
    real = (year >= 1000) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= following - first) & (hours <= 24)
    return np.where(real, np.round((first + day - 1) * 86_400 + hours * 3600, 3) / 86_400, np.nan)


def from_serials(numbers: Array) -> Array:
    """Dates that were saved as numbers: years, a spreadsheet's count of days, or seconds since 1970."""
    years = (np.nan_to_num(numbers).clip(0, 3000) - 1970).astype(np.int64).astype("M8[Y]").astype("M8[D]").astype(float)
    kinds = [
        (numbers >= 1000) & (numbers <= 2200),
        (numbers > 2200) & (numbers < 1e5),
        (numbers > 1e8) & (numbers < 1e10),
    ]
    return np.asarray(np.select(kinds, [years, numbers - 25_569, numbers / 86_400], np.nan))
