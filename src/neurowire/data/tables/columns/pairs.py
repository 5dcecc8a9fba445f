"""Cells that hold two numbers, such as a blood pressure of 126/83."""

import numpy as np
import pyarrow.compute as pc

from neurowire.arrays import Array
from neurowire.data.tables.columns.numbers import floats
from neurowire.data.tables.grid import Texts

SIDES = ("first", "second")
_NUMBER = r"-?\d{1,15}(?:[.,]\d+)?"
_PAIR = rf"(?i)^(?P<first>{_NUMBER})\s*(?:[-/\\x×:]|over)\s*(?P<second>{_NUMBER})\s*[a-z ]*$"
_SHORT = r"(?:0|[1-9]\d{0,2})(?:[.,]\d+)?"  # dates, seasons and case numbers have a year or a leading zero
_PLAINLY_A_PAIR = rf"(?i)^(?:{_SHORT}\s*(?:[-/\\]|over)\s*{_SHORT}|[1-9][\d.,]*\s*[x×]\s*[\d.,]+)\s*[a-z ]*$"


def read_pairs(texts: Texts) -> Array:
    """(2, cells), with NaN for whatever is not one."""
    sides = pc.extract_regex(texts, _PAIR).flatten()
    return np.array([floats(pc.replace_substring(side, ",", ".")) for side in sides])


def are_pairs(sample: Texts) -> bool:
    """Days and months, ranges, fractions, and scores out of a fixed total are each one thing."""
    if not pc.any(pc.match_substring_regex(sample, r"\d *(?:[-/\\xX×]|over) *\d")).as_py():
        return False
    plain = sample.filter(pc.match_substring_regex(sample, _PLAINLY_A_PAIR))
    with_digits = np.count_nonzero(pc.match_substring_regex(sample, r"\d"))  # the others say such things as "refused"
    if len(plain) < max(0.8 * with_digits, 0.4 * len(sample)):
        return False
    first, second = read_pairs(plain)
    if min(len(np.unique(first)), len(np.unique(second))) < 3:
        return False
    has_dash = np.asarray(pc.match_substring(plain, "-"))
    are_like_pressures = (first / 4 < second) & (second < first)  # a range such as 18-24 rises, and 101-2 is a code
    if has_dash.mean() > 0.2 and are_like_pressures[has_dash].mean() < 0.9:
        return False
    are_whole = not (first % 1).any() and not (second % 1).any()
    if not are_whole or not pc.any(pc.match_substring_regex(plain, "[-/]")).as_py():
        return True
    could_be_dates = min(first.min(), second.min()) >= 1 and (
        (first.max() <= 12 and second.max() <= 99) or (first.max() <= 31 and second.max() <= 12)
    )
    is_in_lowest_terms = np.mean(np.gcd(first.astype(int), second.astype(int)) == 1) > 0.95
    are_scores = np.mean(first <= second) > 0.98 and len(np.unique(second)) <= 6
    return not (could_be_dates or are_scores or (is_in_lowest_terms and np.mean(first <= second) > 0.5))
