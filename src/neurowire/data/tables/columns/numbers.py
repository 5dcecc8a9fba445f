"""Numbers as people type them: with either decimal mark, thousands set apart, and currencies or units."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from neurowire.arrays import Array
from neurowire.data.tables.columns.units import CLOCK, PERCENT, is_money
from neurowire.data.tables.grid import Texts
from neurowire.data.tables.spellings import CURRENCY, UNIT
from neurowire.data.tables.texts import ends_in_a_digit, without_ending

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
    either = None
    patterns = {mark: re.compile(f"{_plain(mark)}|{_grouped(mark)}") for mark in ".,"}
    for match in filter(None, map(re.compile(_DRESSED).match, sample)):
        fitting = [mark for mark, pattern in patterns.items() if pattern.match(match["digits"])]
        votes.update(fitting * (len(fitting) == 1))
        either = either or (match[0] if _EITHER.fullmatch(match["digits"]) else None)
    return votes, either


@dataclass(frozen=True, eq=False)
class Amounts:
    """What each cell says on its own."""

    values: Array  # NaN for whatever is not a number
    marks: Array  # the place of each cell's unit among `units`
    units: list[str]  # the first is "", for a bare number
    misfits: Array  # whether the cell has the other decimal mark, as 36,9 has among points

    def or_else(self, other: "Amounts") -> "Amounts":
        """With another reading's numbers where this one has none."""
        has_none = np.isnan(self.values)
        their_marks = np.where(other.marks > 0, other.marks + len(self.units) - 1, 0)
        return Amounts(
            np.where(has_none, other.values, self.values),
            np.where(has_none, their_marks, self.marks),
            self.units + other.units[1:],
            self.misfits,
        )

    def with_hours(self, texts: Texts) -> "Amounts":
        """Times of day, and durations such as 1:30, become hours."""
        unread = np.flatnonzero(np.isnan(self.values))
        found = pc.extract_regex(texts.take(unread), _CLOCK)
        if found.null_count == len(found):
            return self
        hours, minutes, seconds, half = found.flatten()
        values = self.values.copy()
        marks = self.marks.copy()
        values[unread] = clock_hours(floats(hours), floats(minutes), floats(seconds), half)
        marks[unread[np.asarray(found.is_valid())]] = len(self.units)
        return replace(self, values=values, marks=marks, units=[*self.units, CLOCK])


def read_amounts(texts: Texts, decimal: str) -> Amounts:
    """No cell affects how another is read."""
    try:  # a pattern is slow, and in most columns whatever ends in a digit is a plain number
        is_plain = ends_in_a_digit(texts)
        plain = _cast(texts if is_plain.all() else texts.filter(is_plain), decimal)
    except pa.ArrowInvalid:
        is_plain = np.asarray(pc.match_substring_regex(texts, _plain(decimal)))
        plain = _cast(texts.filter(is_plain), decimal)
    values = np.full(len(texts), np.nan)
    values[is_plain] = plain
    marks = np.zeros(len(texts), np.int32)
    misfits = np.zeros(len(texts), bool)
    units = [""]
    if len(plain) < len(texts):
        rest = pc.dictionary_encode(texts.filter(~is_plain))
        if pc.any(pc.match_substring_regex(rest.dictionary, r"\pN")).as_py():
            dressed = _undressed(rest.dictionary, decimal)
            places = np.asarray(rest.indices)
            values[~is_plain] = dressed.values[places]
            marks[~is_plain] = dressed.marks[places]
            misfits[~is_plain] = dressed.misfits[places]
            units = dressed.units
    values[np.abs(values) > 1e30] = np.nan
    return Amounts(values, marks, units, misfits)


def read_numbers(texts: Texts, decimal: str, as_in_format_2: bool = False) -> tuple[Array, str]:
    """A column to learn from. NaN for whatever is not a number, or is in another unit than most; and that unit."""
    amounts = read_amounts(texts, decimal)
    if np.isnan(amounts.values).all():
        amounts = amounts.with_hours(texts)
    values = amounts.values
    units = amounts.units
    if len(units) == 1:
        return values, ""
    counts = np.bincount(amounts.marks, minlength=len(units))
    usual = 1 + int(counts[1:].argmax())
    is_bare = (amounts.marks == 0) & ~np.isnan(values)
    values[~is_bare & (amounts.marks != usual)] = np.nan
    bare_rows = is_bare.sum()
    if as_in_format_2:
        bare_rows = np.count_nonzero(pc.match_substring_regex(texts, _plain(decimal)))
    elif units[usual] == PERCENT and _are_fractions(values[is_bare], values[amounts.marks == usual]):
        if bare_rows > counts[usual]:
            return np.where(is_bare, values, values / 100), ""
        return np.where(is_bare, values * 100, values), PERCENT
    is_the_columns = as_in_format_2 or counts[usual] >= bare_rows or _are_alike(values[is_bare], values[~is_bare])
    if is_the_columns and counts[usual] > 0.02 * bare_rows:
        return values, units[usual]
    if units[usual] != PERCENT and not is_money(units[usual]):
        values[~is_bare] = np.nan  # one "150 lb" among bare numbers may not be in their unit
    return values, ""


def _are_fractions(bare: Array, percents: Array) -> bool:
    """Whether the bare numbers of a column that also has percentages are like 0.55, and not like 55."""
    return _times_as_large(percents, bare) > 10


def _are_alike(bare: Array, marked: Array) -> bool:
    """Whether a few numbers that have a unit could be in the same one as the many that have none."""
    return 0.7 < _times_as_large(marked, bare) < 1.4


def _times_as_large(these: Array, those: Array) -> float:
    """By their medians, without zeros. It is 1 if either has nothing else."""
    these, those = (np.abs(some[np.nan_to_num(some) != 0]) for some in (these, those))
    return float(np.median(these) / np.median(those)) if len(these) and len(those) else 1


def _cast(texts: Texts, decimal: str) -> Array:
    if decimal == "," and len(texts):  # swapping the bytes is ten times as fast as `replace_substring`
        *rest, letters = texts.buffers()
        swapped = pa.py_buffer(letters.to_pybytes().translate(bytes.maketrans(b",.", b".,")))
        texts = pa.Array.from_buffers(texts.type, len(texts), [*rest, swapped], offset=texts.offset)
    return np.asarray(pc.cast(texts, pa.float64()))


def _undressed(texts: Texts, decimal: str) -> Amounts:
    if not pc.all(pc.string_is_ascii(texts)).as_py():  # such as the wide digits of a Japanese keyboard
        texts = pc.utf8_normalize(texts, "NFKC")
    found = pc.extract_regex(texts, _DRESSED)
    part = {field.name: array.fill_null("") for field, array in zip(found.type, found.flatten(), strict=True)}
    digits = part["digits"]
    fits = np.array(pc.match_substring_regex(digits, f"{_plain(decimal)}|{_grouped(decimal)}"))
    values = np.full(len(texts), np.nan)
    values[fits] = _cast(pc.replace_substring_regex(digits.filter(fits), rf"[^-+\deE{decimal}]", ""), decimal)

    other = "," if decimal == "." else "."  # people mix them, and 36,9 can be nothing else
    misfits = ~fits & np.asarray(pc.match_substring_regex(digits, rf"^\d+[{other}](\d\d?|\d{{4,}})$"))
    values[misfits] = _cast(digits.filter(misfits), other)

    signs = pc.binary_join_element_wise(part["open"], part["sign"], part["inner"], part["close"], "")
    is_positive = pc.is_in(signs, pa.array(["", "+"]))
    is_negative = pc.is_in(signs, pa.array(["-", "−", "–", "()"]))
    values *= np.where(is_positive, 1, np.where(is_negative, -1, np.nan))

    units = pc.binary_join_element_wise(part["before"], part["after"], "")
    has_unit = np.asarray(pc.not_equal(units, "")) & (fits | misfits)
    units = units.filter(has_unit)
    singulars = without_ending(pc.utf8_lower(units), "s", after_letters=2)  # "1 Day" goes with "2 days"
    places = np.asarray(pc.dictionary_encode(singulars).indices)
    marks = np.zeros(len(texts), np.int32)
    marks[has_unit] = places + 1
    firsts = np.unique(places, return_index=True)[1]
    return Amounts(values, marks, ["", *units.take(firsts).to_pylist()], misfits)


def floats(digits: Texts) -> Array:
    """Of a pattern's group: 0 where it is empty, and NaN where the pattern did not match."""
    return np.asarray(pc.cast(pc.utf8_lpad(digits, 1, "0"), pa.float64()).fill_null(np.nan))


def clock_hours(hours: Array, minutes: Array, seconds: Array, half: Texts) -> Array:
    half = pc.utf8_lower(half.fill_null(""))
    hours = np.where(pc.equal(half, ""), hours, hours % 12 + 12 * np.asarray(pc.equal(half, "pm")))
    return np.asarray(hours + minutes / 60 + seconds / 3600)
