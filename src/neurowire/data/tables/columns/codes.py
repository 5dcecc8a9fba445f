"""Codes that look like amounts, such as the diagnosis 250.01 or the postcode 00501."""

import re
from collections.abc import Sequence

import numpy as np

from neurowire.arrays import Array
from neurowire.data.tables.spellings import words_of

_NAMED_AS_A_CODE = re.compile(r"\b(codes?|id|zip|zipcode|postcode|drg|cpt|icd ?\d*( ?cm)?)( \d+)?$")
_NAMED_AS_A_DIAGNOSIS = re.compile(
    r"((primary|secondary|principal|main|admitting|admission|discharge|prim|sec) )?"
    r"(diag|diagnosis|diagnose|diagn[oó]stico?|diagnosi|dx|dgns)( ?(cd|\d+))*"
)
_NEVER_AN_AMOUNT = re.compile(r"0\d+|\d{16,}|\+\d{9,}")
_LETTERED = re.compile(r"[A-Z]{1,2}\d{2,}(\.\d+)?|\d{4}[FTU]")  # V45 and E880.1 in ICD-9; G0008 and 3074F in CPT
_ICD_9 = re.compile(r"\d{1,3}(\.\d\d?)?|\d{4,5}")
_ICD_10 = re.compile(r"[A-Z]\d\d(\.?\d[\dA-Z]{0,3})?")


def are_tags(texts: Sequence[str], values: Array, name: str) -> bool:
    """Such as postcodes and account numbers. `values` are what the texts would be as numbers."""
    if sum(map(bool, map(_NEVER_AN_AMOUNT.fullmatch, texts))) > 0.01 * len(texts):
        return True
    are_whole = not np.isnan(values).any() and not (values % 1).any()
    return are_whole and bool(_NAMED_AS_A_CODE.search(words_of(name))) and len(set(texts)) <= len(texts) / 2


def are_diagnoses(texts: Sequence[str], values: Array, name: str) -> bool:
    """Or procedures, in a classification such as ICD-9, most of whose codes could be numbers."""
    is_number = ~np.isnan(values)
    if is_number.mean() < 0.5:
        return False
    numbers = values[is_number]
    do_repeat = len(set(texts)) <= len(texts) / 2
    is_named = bool(_NAMED_AS_A_CODE.search(words_of(name))) and not words_of(name).endswith("id")
    digits = [text for text, good in zip(texts, is_number, strict=True) if good]
    if not all(map(_ICD_9.fullmatch, digits)):
        return False
    if is_named and do_repeat and (numbers % 1).any():
        return True
    if np.median(numbers) < 100:
        return False
    others = [text for text, good in zip(texts, is_number, strict=True) if not good]
    lettered = list(filter(_LETTERED.fullmatch, others))
    if len(lettered) >= max(2, len(others) / 2):
        return True
    if _NAMED_AS_A_DIAGNOSIS.fullmatch(words_of(name)) or is_named:
        return bool(lettered or do_repeat or (numbers % 1).any()) and bool(numbers.max() > 1.5 * numbers.min())
    if any(re.fullmatch(r"0\d\d\.\d\d?", text) for text in digits) and numbers.max() > 360:  # unlike a bearing
        return do_repeat
    return do_repeat and _have_telling_zeros(set(digits))


def _have_telling_zeros(numbers: set[str]) -> bool:
    """Amounts have a fixed number of places, or no final zeros. Only codes mix 486, 428.0, 401.9 and 250.00."""
    forms = (r"\d{3}", r"\d{3}\.\d", r"\d{3}\.\d\d", r"\d{3}\.\d?0")
    return all(any(re.fullmatch(form, number) for number in numbers) for form in forms) and all(
        re.match(r"\d{3}(\.|$)", number) for number in numbers
    )


def are_from_a_classification(labels: Sequence[str]) -> bool:
    """Such as ICD-10's C18, C25 and I21.4. Subjects such as P01 and P02 are counted out one by one."""
    if not labels or not all(map(_ICD_10.fullmatch, labels)):
        return False
    if any("." in label for label in labels):
        return True
    if min(map(len, labels)) > 3:
        return False
    numbers = {(label[0], int(label[1:3])) for label in labels}
    return sum((letter, number + 1) in numbers for letter, number in numbers) < 0.6 * len(numbers)
