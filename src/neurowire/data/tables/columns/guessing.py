"""Guessing a column's kind from a sample of its cells."""

import functools
import re
from collections import Counter

import numpy as np
import pyarrow.compute as pc

from neurowire.arrays import Array
from neurowire.data.choices import Kind
from neurowire.data.tables.columns import codes, dates, limits, lists, months, numbers, pairs, serials
from neurowire.data.tables.grid import Texts
from neurowire.data.tables.spellings import words_of

_NUMBERED = re.compile(r"([^\W\d_]+)([-_ ]?)(\d+)")
_NAMED_AS_A_TAG = re.compile(r"\b(id|no|nr|ref|code)$")


class Sample:
    """Some of a column's cells, none of them missing."""

    def __init__(self, name: str, cells: Texts, decimal: str) -> None:
        self._name = name
        self._cells = cells
        self._texts: list[str] = cells.to_pylist()
        self._decimal = decimal
        self._values = numbers.read_numbers(cells, decimal)[0]
        self._is_number = ~np.isnan(self._values)

    @functools.cached_property
    def kind(self) -> Kind | None:
        """None for words, which are categories or free text by how many different ones there are."""
        are_numbers = bool(self._is_number.all())
        if self._are_dates():
            return "date"
        if not are_numbers and pairs.are_pairs(self._cells) and not _NAMED_AS_A_TAG.search(words_of(self._name)):
            return "pair"
        if lists.are_lists(self._cells, self._is_number):
            return "list"
        if codes.are_diagnoses(self._texts, self._values, self._name):
            return "category"
        if codes.are_tags(self._texts, self._values, self._name):
            return None
        if not (are_numbers or self._are_mostly_numbers()):
            return None
        return "date" if self._are_counts_of_days() else "number"

    def _are_counts_of_days(self) -> bool:
        if self._is_number.mean() < 0.95 or not serials.are_days(self._values[self._is_number], self._name):
            return False
        return bool(
            pc.all(pc.match_substring_regex(self._cells.filter(self._is_number), r"^\d{4,5}([.,]\d+)?$")).as_py()
        )

    def _are_dates(self) -> bool:
        texts = self._texts
        if self._is_number.all() and any(len(text) != 8 for text in texts):
            return False
        if not re.search(r"\d\d", " ".join(texts)) or _are_numbered_names(texts):
            return False
        days = dates.read_dates(self._cells, day_first=True)
        if np.isnan(days).any() and dates.may_have_either_order(self._cells):
            days = np.fmax(days, dates.read_dates(self._cells, day_first=False))
        is_date = ~np.isnan(days)
        if is_date.mean() >= 0.1:  # a spreadsheet may have turned the rest into its count of days
            is_date |= ~np.isnan(serials.near(days, self._values))
        must_all_be = self._is_number.all() or all(len(text) == 7 and text[4] == "-" for text in texts)  # 2019-20
        return bool(is_date.mean() >= (1 if must_all_be else 0.7))

    def _are_mostly_numbers(self) -> bool:
        is_read = self._is_number | self._are_limits()
        words = Counter(text for text, good in zip(self._texts, is_read, strict=True) if not good or text[-1] == "+")
        is_a_scale = len(set(self._texts)) <= 12 and max(words.values(), default=0) > 1
        return bool(self._is_number.any() and words.total() <= 0.25 * len(self._texts) and not is_a_scale)

    def _are_limits(self) -> Array:
        bare, marks = limits.without_signs(self._cells, ~self._is_number)
        return self._is_number if marks is None else ~np.isnan(numbers.read_amounts(bare, self._decimal).values)


def _are_numbered_names(texts: list[str]) -> bool:
    """Such as "Grade 10" or MAR01: one of a few words, which may happen to be a month's, and then a number."""
    if any(re.search(r"\d\D+\d", text) for text in texts):
        return False
    found = list(filter(None, map(_NUMBERED.fullmatch, texts)))
    words = {match[1].lower() for match in found}
    if not 1 <= len(words) <= 3:
        return False
    if not words <= months.ENGLISH.keys():
        return not all(1700 < int(match[3][:5]) < 2100 for match in found) or len(found) < 0.7 * len(texts)
    return len(words) == 1 and not all(match[2] or 1700 < int(match[3][:5]) < 2100 for match in found)
