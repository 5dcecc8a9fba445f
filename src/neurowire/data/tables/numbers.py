"""Numbers as people type them: with either decimal mark, thousands set apart, and currencies or units."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from neurowire.data.dataset import Array
from neurowire.data.tables.grid import Texts
from neurowire.data.tables.spellings import CURRENCY, UNIT

_GAP = "[ \xa0\u202f\u2009]"
_DRESSED = (
    rf"^(?P<open>\(?)(?P<sign>[-+−–]?){_GAP}*(?P<before>{CURRENCY}?){_GAP}*(?P<inner>[-−(]?)"
    rf"(?P<digits>[.,]?\d(?:[\d.,'’]|{_GAP})*?(?:[eE][-+]?\d+)?){_GAP}*(?P<after>(?:{CURRENCY}|{UNIT})?)(?P<close>[-)]?)$"
)
_CLOCK = r"^(?P<hours>\d{1,3}):(?P<minutes>[0-5]\d)(?::(?P<seconds>[0-5]\d(?:\.\d+)?))? ?(?P<half>(?i:[ap]m)?)$"
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_BEYOND_DOUBT = re.compile(r"-?\d+(?:\.\d\d?|\.\d{4,})?")  # most numbers, which need no closer look
CENSORED = re.compile(r"(?:[<>≤≥]=? ?|(?=.*\+))(-?\d*[.,]?\d+)\+?")


def _plain(decimal: str) -> str:
    return rf"^[-+]?(?:\d+[{decimal}]?\d*|[{decimal}]\d+)(?:[eE][-+]?\d+)?$"


def _grouped(decimal: str) -> str:
    mark = f"(?:[{',' if decimal == '.' else '.'}'’]|{_GAP})"
    return rf"^[1-9]\d{{0,2}}(?:{mark}\d{{2,3}})*{mark}\d{{3}}(?:[{decimal}]\d*)?$"


def decimal_marks(sample: Sequence[str]) -> tuple[Counter[str], str | None]:
    """How many values can be read with only one mark, for each; and one that can be read with either, such as 1,234."""
    votes = Counter("." for text in filter(_BEYOND_DOUBT.fullmatch, sample) if "." in text)
    sample = list(itertools.filterfalse(_BEYOND_DOUBT.fullmatch, sample))
    either, patterns = None, {mark: re.compile(f"{_plain(mark)}|{_grouped(mark)}") for mark in ".,"}
    for match in filter(None, map(re.compile(_DRESSED).match, sample)):
        fitting = [mark for mark, pattern in patterns.items() if pattern.match(match["digits"])]
        votes.update(fitting * (len(fitting) == 1))
        either = either or (match[0] if _EITHER.fullmatch(match["digits"]) else None)
    return votes, either


def read_numbers(texts: Texts, decimal: str) -> tuple[Array, str]:
    """NaN for whatever is not one, or is in another unit than most; and that unit."""
    try:  # a pattern is slow, and in most columns whatever ends in a digit is a plain number
        is_plain = ends_in_a_digit(texts)
        plain = _cast(texts if is_plain.all() else texts.filter(is_plain), decimal)
    except pa.ArrowInvalid:
        is_plain = np.asarray(pc.match_substring_regex(texts, _plain(decimal)))
        plain = _cast(texts.filter(is_plain), decimal)
    values, unit = np.empty(len(texts)), ""
    values[is_plain] = plain
    if len(plain) < len(texts):
        rest = pc.dictionary_encode(texts.filter(~is_plain))
        values[~is_plain] = np.nan
        if pc.any(pc.match_substring_regex(rest.dictionary, r"\pN")).as_py():
            values[~is_plain], unit = _undressed(rest.dictionary, np.asarray(rest.indices), decimal, len(plain))
    values[np.abs(values) > 1e30] = np.nan
    return values, unit


def ends_in_a_digit(texts: Texts) -> Array:
    return np.asarray(pc.ascii_is_decimal(pc.binary_slice(texts.view(pa.binary()), -1).view(pa.string())))


def _cast(texts: Texts, decimal: str) -> Array:
    if decimal == "," and len(texts):  # swapping the bytes is ten times as fast as `replace_substring`
        *rest, letters = texts.buffers()
        swapped = pa.py_buffer(letters.to_pybytes().translate(bytes.maketrans(b",.", b".,")))
        texts = pa.Array.from_buffers(texts.type, len(texts), [*rest, swapped], offset=texts.offset)
    return np.asarray(pc.cast(texts, pa.float64()))


def _undressed(distinct: Texts, places: Array, decimal: str, bare: int) -> tuple[Array, str]:
    if not pc.all(pc.string_is_ascii(distinct)).as_py():  # such as the wide digits of a Japanese keyboard
        distinct = pc.utf8_normalize(distinct, "NFKC")
    found = pc.extract_regex(distinct, _DRESSED)
    part = {field.name: array.fill_null("") for field, array in zip(found.type, found.flatten(), strict=True)}
    good = np.array(pc.match_substring_regex(part["digits"], f"{_plain(decimal)}|{_grouped(decimal)}"))
    values = np.full(len(distinct), np.nan)
    values[good] = _cast(pc.replace_substring_regex(part["digits"].filter(good), rf"[^-+\deE{decimal}]", ""), decimal)
    other = "," if decimal == "." else "."  # people mix them, and 36,9 can be nothing else
    slips = ~good & np.asarray(pc.match_substring_regex(part["digits"], rf"^\d+[{other}](\d\d?|\d{{4,}})$"))
    values[slips], good = _cast(part["digits"].filter(slips), other), good | slips
    signs = pc.binary_join_element_wise(part["open"], part["sign"], part["inner"], part["close"], "")
    values *= np.where(
        pc.is_in(signs, pa.array(["", "+"])), 1, np.where(pc.is_in(signs, pa.array(["-", "−", "–", "()"])), -1, np.nan)
    )
    units = pc.binary_join_element_wise(part["before"], part["after"], "")
    spelt = pc.dictionary_encode(pc.utf8_rtrim(pc.utf8_lower(units), "s"))  # "1 Day" goes with "2 days"
    codes, has_unit = np.asarray(spelt.indices), np.asarray(pc.not_equal(units, "")) & good
    unit = ""
    if has_unit.any():
        counts = np.bincount(codes[places], has_unit[places])
        values[has_unit & (codes != counts.argmax())] = np.nan
        if counts.max() > 0.02 * bare:
            unit = units[int(np.argmax(has_unit & (codes == counts.argmax())))].as_py()
        else:  # one "150 lb" among bare numbers may not be in their unit
            values[has_unit & ~np.asarray(pc.match_substring_regex(units, f"%|{CURRENCY}"))] = np.nan
    if not good.any() and not bare and (hours := _hours(distinct)) is not None:
        return hours[places], "h"
    return values[places], unit


def _hours(texts: Texts) -> Array | None:
    """Times of day, and durations, as hours."""
    found = pc.extract_regex(texts, _CLOCK)
    if found.null_count == len(texts):
        return None
    hours, minutes, seconds, half = found.flatten()
    return clock_hours(floats(hours), floats(minutes), floats(seconds), half)


def floats(digits: Texts) -> Array:
    """Of a pattern's group: 0 where it is empty, and NaN where the pattern did not match."""
    return np.asarray(pc.cast(pc.utf8_lpad(digits, 1, "0"), pa.float64()).fill_null(np.nan))


def clock_hours(hours: Array, minutes: Array, seconds: Array, half: Texts) -> Array:
    half = pc.utf8_lower(half.fill_null(""))
    hours = np.where(pc.equal(half, ""), hours, hours % 12 + 12 * np.asarray(pc.equal(half, "pm")))
    return np.asarray(hours + minutes / 60 + seconds / 3600)
