"""Dates as people type them, read as days since 1970. A time keeps its own clock: any zone is dropped."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from neurowire.arrays import Array
from neurowire.data.tables.columns import months, periods, serials
from neurowire.data.tables.columns.numbers import clock_hours, floats
from neurowire.data.tables.grid import Texts
from neurowire.data.tables.spellings import MONTHS
from neurowire.data.tables.texts import for_each_distinct

LATEST_YEAR = 2035  # that two digits can stand for
_D = r"(?P<d>\d\d?)(?:st|nd|rd|th)?"
_M = r"(?P<m>\d\d?)"
_Y = r"(?P<y>\d{4})"
_LETTER = r"[a-zß-öø-\x{52f}]"  # Latin, Greek or Cyrillic: far quicker to compile than \pL
_WORD = rf"(?P<word>{_LETTER}{{3,}})\.?"
_WORD_IN_FORMAT_2 = rf"(?P<word>{'|'.join(MONTHS)})[a-z]*\.?"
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
_ZONE = r"(?:[a-z]{1,5}|[a-z]+/[a-z_/-]+|[a-z ]+ time)?(?: ?[-+−]\d\d?(?::?\d\d)?)?(?: [a-z]{1,5})?(?: ?[(\[].*[)\]])?"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m\b)?"
_TIDYING = (  # what a date that could not be read is rewritten by, in turn
    (r"[\s\x{a0}\x{202f}]+", " "),
    (r"\b([ap])\. ?m\.?", r"\1m"),
    (rf"^(\d{{4}})\. ?({_LETTER}+|\d\d?)\.? ?(\d\d?)(?:\.|$)", r"\1-\2-\3"),  # Hungarian
    (r"(\d\d,? (?:\S+ ){0,2}\d\d?)(?:\.| ?h ?)(\d\d)([ap]m)?\b", r"\1:\2\3"),  # a time such as 11.30 or 11h30
    (r"( \d\d?:\d\d)\.(\d\d)", r"\1:\2"),
    (r"( \d\d?) ?h$", r"\1:00"),
    (rf"^(?:[a-z]{{3}} )?([a-z]{{3}} \d\d?) ({_CLOCK}) (?:\S+ )?(\d{{4}})$", r"\1 \3 \2"),  # as Unix writes them
    (rf"({_CLOCK}) ?{_ZONE}$", r"\1"),
    (r"^(\d{4}-\d\d-\d\d) ?(?:z|utc|gmt|[-+]\d\d:\d\d)$", r"\1"),
    (rf",? (?:at|um|om|à|a las|às|alle|kl\.?|klo|-) ({_CLOCK})$", r" \1"),
    (
        rf"^(?:{_LETTER}|-){{2,}}\.?,? (?:den |der |le )?(\d\d?(?:\.\d\d?\.|/\d\d?/|\S* {_LETTER}.* )\d{{4}})",
        r"\1",
    ),  # weekday
    (r"^(\d\d?)(?:er|\.?[º°])", r"\1"),
    (r" (?:(?:de|del|of) |d['’])", " "),
    (r"(\d{4}) ?(?:\x{433}|\x{440}|r|года|року|roku)\.?( |$)", r"\1\2"),  # "year" in Russian, Ukrainian and Polish
)
_ISO_ZONED = r"[1-9]\d{3}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.0+)? ?(?:Z|UTC|[-+]\d\d:?\d\d)?"
_ISO = rf"^(?:\d{{4}}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d)?|{_ISO_ZONED})$"
_ISO_LENGTH = len("2024-01-31 23:59:59")
_PLACEHOLDER = r"^(\d\d?[-/.]\d\d?[-/.])?0\d{3}\b"
_CONVERTED = r"^\d{4}-\d\d-(?P<day>\d\d)"
_SERIAL = r"^[1-5]\d{4}(?:[.,]\d+)?$"  # a converted date that has lost its format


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


def read_dates(texts: Texts, day_first: bool, latest_year: int = LATEST_YEAR, as_in_format_2: bool = False) -> Array:
    """NaN for whatever is not one."""
    return for_each_distinct(texts, lambda distinct: _read_each(distinct, day_first, latest_year, as_in_format_2))


def _read_each(texts: Texts, day_first: bool, latest_year: int, as_in_format_2: bool) -> Array:
    if pc.all(pc.match_substring_regex(texts, _ISO)).as_py():
        try:
            local = pc.utf8_slice_codeunits(texts, 0, _ISO_LENGTH)
            return np.asarray(pc.divide(local.cast(pa.timestamp("s")).cast(pa.int64()), 86_400.0))
        except pa.ArrowInvalid:  # such as the 30th of February
            pass
    texts = pc.utf8_lower(texts)
    if as_in_format_2:
        forms = [form.replace(_WORD, _WORD_IN_FORMAT_2) for form in _FORMS]
        return _in_forms(texts, forms, day_first, latest_year)
    days = periods.read_periods(texts, latest_year)
    for rewritings in ((), _TIDYING):
        rest = np.flatnonzero(np.isnan(days))
        unread = texts.take(rest)
        if rewritings and not pc.any(pc.match_substring_regex(unread, r"\d\D+\d.*\d\d|\D \d{4}|^\d{4}\. ")).as_py():
            break
        for pattern, replacement in rewritings:
            unread = pc.replace_substring_regex(unread, pattern, replacement)
        days[rest] = _in_forms(unread, (*_FORMS, rf"{_Y}[-/. ]+{_WORD}"), day_first, latest_year)
    return days


def _in_forms(texts: Texts, forms: Sequence[str], day_first: bool, latest_year: int) -> Array:
    days = np.full(len(texts), np.nan)
    for form in forms:
        if len(rest := np.flatnonzero(np.isnan(days))):
            found = pc.extract_regex(texts.take(rest), f"^{_WEEKDAY}{form}{_TIME}$")
            if found.null_count < len(found):
                parts = dict(zip((field.name for field in found.type), found.flatten(), strict=True))
                days[rest] = _days(parts, day_first, latest_year)
    return days


def language_of(texts: Texts) -> str:
    """Of the months that these dates name. It is "" for English, or if they name none."""
    some = " ".join(texts[:: max(1, len(texts) // 500)].to_pylist()).lower()
    return months.language_of(word for word in set(re.findall(r"[^\W\d_]{3,}", some)) if word not in ("utc", "gmt"))


def half_swapped(texts: Texts, is_expected: bool = False) -> Array | None:
    """Which cells a spreadsheet has turned into dates, with the day and the month the wrong way round. None if none.

    One that expects the other order converts 03/04/2024, and leaves 23/04/2024 as text. So no true date has a day
    above 12, and every text has. If that `is_expected`, one of each is enough to show it.
    """
    if not may_have_either_order(texts[:: max(1, len(texts) // 2000)]):
        return None
    distinct = _with_serials_written_out(pc.unique(texts))
    converted = floats(pc.extract_regex(distinct, _CONVERTED).flatten()[0])
    converted = converted[~np.isnan(converted)]
    a, b, *_ = map(floats, pc.extract_regex(distinct, f"^{_EITHER}").flatten())
    left = np.fmax(a, b)[~np.isnan(a)]
    if not (len(converted) and len(left)) or converted.max() > 12 or np.mean(left <= 12) > 0.02:
        return None
    chance = 0.4 ** len(converted) * 0.6 ** len(left)  # of that, if nothing were amiss
    if not (is_expected or chance < 0.001):
        return None
    return np.asarray(pc.match_substring_regex(texts, f"{_CONVERTED}|{_SERIAL}"))


def _with_serials_written_out(texts: Texts) -> Texts:
    is_serial = pc.match_substring_regex(texts, _SERIAL)
    days = floats(pc.replace_substring(texts.filter(is_serial), ",", ".")) - serials.DAY_0
    moments = pa.array(np.round(days * 86_400).astype("M8[s]"))
    return pc.replace_with_mask(texts, is_serial, moments.cast(texts.type))


def swapped_back(texts: Texts, rows: Array) -> Texts:
    written = _with_serials_written_out(texts)
    return pc.if_else(rows, pc.replace_substring_regex(written, r"^(\d{4})-(\d\d)-(\d\d)", r"\1-\3-\2"), texts)


def are_placeholders(texts: Texts) -> Array:
    """Databases write the year 0001 where there is no date."""
    return for_each_distinct(texts, lambda distinct: np.asarray(pc.match_substring_regex(distinct, _PLACEHOLDER)))


def _days(part: dict[str, Texts], day_first: bool, latest_year: int) -> Array:
    number = {name: floats(texts) for name, texts in part.items() if name not in ("word", "half")}
    if "a" in number:
        number["d"], number["m"] = (number["a"], number["b"])[:: 1 if day_first else -1]
    if "word" in part:
        words = pc.dictionary_encode(part["word"].fill_null("jan"))
        numbers = [months.number_of(word) for word in words.dictionary.to_pylist()]
        number["m"] = np.take(numbers, np.asarray(words.indices))
    year = np.nan_to_num(periods.whole_years(number["y"], latest_year))
    month = np.nan_to_num(number["m"])
    day = number.get("d", np.ones(len(part["y"])))
    first = periods.first_of(year, month)
    following = periods.first_of(year, month + 1)
    hours = clock_hours(number["h"], number["min"], number["s"], part["half"])
    real = (year >= 1000) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= following - first) & (hours <= 24)
    return np.where(real, np.round((first + day - 1) * 86_400 + hours * 3600, 3) / 86_400, np.nan)
