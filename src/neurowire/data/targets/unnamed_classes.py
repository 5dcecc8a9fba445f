"""The classes that could identify someone. They are learned as one class, and are never named."""

import re
from collections.abc import Sequence

import numpy as np

from neurowire.arrays import Array
from neurowire.data import privacy
from neurowire.data.findings import Finding, refusal, setting
from neurowire.wording import counted

ANOTHER = "(another)"  # the class that stands for them
_COMMON_SHARE = 0.2  # of the subjects. In a tiny table, a class that so many share singles nobody out
_GRADE = re.compile(r"-?\d\d?([.,]0+)?")


def may_be_among(labels: Sequence[str]) -> bool:
    """Two answers are the question itself, and a grade such as 5 tells of nobody."""
    return len(labels) > 2 and not all(map(_GRADE.fullmatch, labels))


def find(places: Array, subjects: Array | None, classes: int) -> Array:
    """For each class, whether it is one. `places` gives each row's class, or NaN."""
    everyone = privacy.count_subjects(subjects, ~np.isnan(places))
    sharers = privacy.count_sharers(places, subjects, classes)
    return np.asarray((sharers > 0) & (sharers < min(privacy.FEWEST_SUBJECTS, _COMMON_SHARE * everyone)))


def finding(target: str, unnamed: int, named: int) -> Finding:
    few = privacy.FEWEST_SUBJECTS
    rule = f"A class that fewer than {few} subjects share could identify someone, so its name is never saved."
    fixes = {"Nothing here is personal: keep them": setting(keep_rare=True)}
    option = "--keep-rare keeps them"
    if not named:
        return refusal(f'{rule} "{target}" has no other classes.', target, fixes=fixes, option=option)
    message = f'{rule} In "{target}", {counted(unnamed, "such class")} will be predicted as "{ANOTHER}".'
    return Finding("rare-values", target, message, fixes, option, is_handled=True)
