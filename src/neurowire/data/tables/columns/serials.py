"""Dates that were saved as numbers, and how to tell a spreadsheet's count of days from an amount."""

import re

import numpy as np

from neurowire.arrays import Array
from neurowire.data.tables.spellings import is_named_as_an_amount, words_of

DAY_0 = 25_569  # 1 January 1970, as a spreadsheet counts
_1990, _2000, _2036 = 32_874, 36_526, 49_675
_LONGEST = 20 * 365  # days: amounts are spread more widely
_NAMED_AS_A_DATE = re.compile(r"(?<![a-z])(?<!to[ _])(?i:date|dob|datum|fecha)(?![a-z])|[a-z]Date")
_NAMED_AS_A_BIRTH = re.compile(r"born|birth|birthday|birthdate|geboren|geburtstag")
_NAMED_AS_A_MOMENT = re.compile(
    r"\b(day|when|time|timestamp|dt|data|dato|start|end|visit|admission|discharge|onset|due|month|week|period)$"
    r"|\b[a-z]{3,}ed( on| at)?$"
)
_NAMED_AS_A_TAG = re.compile(
    r"\b(id|no|number|code|zip|n)\b"
    r"|\b(invoice|order|ticket|record|row|index|case|patient|subject|serial|ref|key|sample)$"
)


def from_serials(numbers: Array) -> Array:
    """Days since 1970, from years, a spreadsheet's count of days, or seconds since 1970."""
    years = (np.nan_to_num(numbers).clip(0, 3000) - 1970).astype(np.int64).astype("M8[Y]").astype("M8[D]").astype(float)
    kinds = [
        (numbers >= 1000) & (numbers <= 2200),
        (numbers > 2200) & (numbers < 1e5),
        (numbers > 1e8) & (numbers < 1e10),
    ]
    return np.asarray(np.select(kinds, [years, numbers - DAY_0, numbers / 86_400], np.nan))


def near(days: Array, numbers: Array) -> Array:
    """These numbers as days since 1970, where that puts them within ten years of some `days`. NaN for the others."""
    theirs = numbers - DAY_0
    is_near = (numbers > 5000) & (theirs > np.nanmin(days) - 3653) & (theirs < np.nanmax(days) + 3653)
    return np.where(is_near, theirs, np.nan)


def is_named_as_a_date(name: str) -> bool:
    return bool(_NAMED_AS_A_DATE.search(name) or _NAMED_AS_A_BIRTH.fullmatch(words_of(name)))


def is_named_as_a_moment(name: str) -> bool:
    return bool(_NAMED_AS_A_MOMENT.search(words_of(name)))


def could_be_days(numbers: Array, name: str) -> bool:
    """Whether they all fall in recent years, and have nothing of an amount about them."""
    if len(numbers) < 8 or not (numbers.min() >= _1990 and numbers.max() < _2036 and 7 <= np.ptp(numbers) <= _LONGEST):
        return False
    has_cents = (numbers % 1).any() and np.allclose(numbers, numbers.round(2), rtol=0, atol=1e-9)
    are_rounded = np.mean(numbers % 5 == 0) > 0.6
    return not (has_cents or are_rounded or is_named_as_an_amount(name) or _NAMED_AS_A_TAG.search(words_of(name)))


def are_days(numbers: Array, name: str) -> bool:
    """Amounts gather round their middle. Dates are spread evenly, or keep to some days of the week."""
    if is_named_as_a_date(name):
        return bool(((numbers > 5000) & (numbers < 60_000)).all())
    if not could_be_days(numbers, name):
        return False
    if is_named_as_a_moment(name):
        return True
    distinct = np.unique(numbers // 1)
    if len(distinct) < 20 or distinct[0] < _2000:
        return False
    if np.mean(distinct % 7 < 2) < 0.03 or len(np.unique(distinct % 7)) == 1:  # 0 is a Saturday
        return True
    low, high = np.quantile(numbers, [0.25, 0.75])
    return bool(high - low > 0.39 * np.ptp(numbers))
