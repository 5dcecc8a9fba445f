"""Columns that name a row or a subject, and say nothing about it."""

import re
from collections.abc import Iterable

import numpy as np

from neurowire.arrays import Array
from neurowire.data.tables.columns import codes
from neurowire.data.tables.columns.column import TableColumn
from neurowire.data.tables.spellings import is_named_as_an_amount, words_of

_WHO = (
    r"(patient|pat|pt|subject|subj|participant|person|individual|customer|client|user|member|student|pupil|employee|donor"
    r"|case|animal|mouse|respondent|child|household|family|nhs|medical record)"
)
_TAG = r"(id|ids|identifier|uid|uuid|guid|key|ref|reference|no|nr|nbr|num|number|#|index|idx|serial)"
_PERSONAL = (
    r"((full|first|last|family|given) ?)?name|surname|forename|e ?mail( address)?"
    r"|(hosp|hospital|unit|chart) (no|number)"
)
_SUBJECT = re.compile(rf"(.* )?({_WHO} ?({_TAG}|code|name)|mrn|ssn|pid|usubjid)|{_WHO}|id|{_PERSONAL}")
_SURELY_PEOPLE = re.compile(rf"(.* )?({_WHO} ?(id|identifier)|mrn|usubjid)|(patient|subject|participant)( no| number)?")
_PERSONS_NAME = re.compile(r".* ((first|last|family|given|full) ?name|surname|forename)")
_TAGGED = re.compile(rf"(.* )?({_TAG}|mrn|ssn)|id .*|row( ?names?)?|record|unnamed 0")
_CONTACT = re.compile(
    r"\b((tele|cell)?phone|tel|tele?f[oó]+n\w*|téléphone|mobile?|cell|handy|fax|contact|nhs|ssn|passport)\b"
)
_MEASURE = re.compile(
    r"\b(year|age|step|time|day|week|month|x|mass|count|total|price|amount|income|salary|population|platelets?|cells?|copy)\b"
)


def could_be_a_tag(column: TableColumn) -> bool:
    return column.kind in ("category", "text") or column.is_whole


def holds_diagnoses(column: TableColumn) -> bool:
    """By their form. Many people share each, however much they look like IDs."""
    return column.labels is not None and codes.are_from_a_classification(column.labels[:2000].to_pylist())


def _holds_contact_numbers(column: TableColumn) -> bool:
    """Telephone numbers and the like, by its name. A family may share one, so they need not all differ."""
    if not _CONTACT.search(words_of(column.name)):
        return False
    if column.labels is None:
        if is_named_as_a_measure(column):  # "cell" may be either
            return _are_long_numbers_of_one_length(column.tally[0])
        return bool(np.median(column.given) >= 1e6)
    return bool(np.mean([len(re.findall(r"\d", label)) >= 7 for label in column.labels[:50].to_pylist()]) > 0.5)


def _are_long_numbers_of_one_length(values: Array) -> bool:
    """As telephone and account numbers are. Amounts so large differ in length, or are rounded."""
    if len(values) < 20 or values[0] < 0 or values[len(values) // 10] < 1e8:
        return False
    lengths = np.floor(np.log10(np.maximum(values, 1))).astype(int)
    return bool(np.bincount(lengths).max() >= 0.9 * len(values) and np.mean(values % 100 == 0) < 0.5)


def _are_codes(column: TableColumn) -> bool:
    """Such as P0042: the same letters, and then a number."""
    labels = [] if column.labels is None else column.labels[:: max(1, len(column.labels) // 50)].to_pylist()
    found = [re.fullmatch(r"([A-Za-z]+[-_ ]?)\d{2,}", label) for label in labels]
    return len({match and match[1].lower() for match in found} or {None}) == 1 and bool(found and found[0])


def are_plain_words(column: TableColumn) -> bool:
    """Whether its values have no digits, as the names of towns and brands have none. Short capitals may be initials."""
    labels = [] if column.labels is None else column.labels[:50].to_pylist()
    return sum(not re.search(r"\d|^[A-Z]{2,}$", label) for label in labels) > len(labels) / 2


def is_named_as_a_measure(column: TableColumn) -> bool:
    name = words_of(column.name)
    return bool(_MEASURE.search(name)) and not name.endswith("id") and column.labels is None


def is_named_as_an_id(column: TableColumn) -> bool:
    return bool(re.fullmatch(r".* (id|ref|uid|no)", words_of(column.name)))


def looks_like_an_id(column: TableColumn) -> bool:
    return is_named_as_an_id(column) or (_are_codes(column) and not holds_diagnoses(column))


def is_identifier(column: TableColumn, is_first: bool) -> bool:
    if not could_be_a_tag(column) or column.count < 8:
        return False
    values = column.tally[0]
    name = words_of(column.name)
    share = len(values) / column.count
    if _holds_contact_numbers(column) and len(values) >= 8:
        return True
    if is_named_as_a_measure(column):
        return False
    if _PERSONS_NAME.fullmatch(name) and len(values) >= 8:
        return True
    if _TAGGED.fullmatch(name) or _SUBJECT.fullmatch(name):
        return (share > (0.9 if name.endswith(" index") else 0.3) and len(values) >= 8) or bool(
            re.fullmatch(_PERSONAL, name) and len(values) >= 8
        )
    if share < 0.95:
        return False
    if column.labels is not None:
        return True
    if _are_long_numbers_of_one_length(values):
        return True
    if is_named_as_an_amount(column.name):
        return False
    has_only_gaps = is_first and np.mean(np.diff(column.given) == 1) > 0.5  # where rows were taken out
    is_a_count = (values[-1] - values[0] < len(column.values) or has_only_gaps) and not 1500 < values[0] < 2100
    is_long = (
        values[0] >= (1e4 if is_first else 1e8)
        and len(f"{values[0]:.0f}") == len(f"{values[-1]:.0f}")
        and values[-1] < 1.5 * values[0]
    )
    is_unnamed = is_first and name == "column 1" and values[0] > 2100
    return bool((is_a_count and (is_first or (np.diff(column.given) > 0).all())) or is_long or is_unnamed)


def is_named_as_a_tag(column: TableColumn) -> bool:
    name = words_of(column.name)
    is_named = any(form.fullmatch(name) for form in (_TAGGED, _SUBJECT, _PERSONS_NAME))
    return is_named or _holds_contact_numbers(column)


def is_named_for_people(column: TableColumn) -> bool:
    return bool(_SUBJECT.fullmatch(words_of(column.name))) and not _counts_people(column)


def _counts_people(column: TableColumn) -> bool:
    """As a "family" or a "household" may be its size: a few small numbers, of which the largest are rare."""
    if column.labels is not None or not re.fullmatch(_WHO, words_of(column.name)):
        return False
    values, counts = column.tally
    return bool(len(values) > 2 and values[-1] <= 30 and counts[-2:].max() < counts.max() / 20)


def find_few_people(columns: Iterable[TableColumn]) -> str | None:
    """A column of IDs that has too few people to split the rows by."""
    for column in filter(could_be_a_tag, columns):
        if _SURELY_PEOPLE.fullmatch(words_of(column.name)) and 2 <= len(column.tally[0]) < 5:
            is_a_flag = len(column.tally[0]) == 2 and not re.search(r"id|mrn|no|number", words_of(column.name))
            labels = ["0"] if column.labels is None else column.labels.to_pylist()
            if not is_a_flag and all(re.search(r"\d", label) for label in labels):
                return column.name
    return None


def _repeats(column: TableColumn, fewest: float) -> bool:
    is_mostly_given = column.count > len(column.values) / 2
    return could_be_a_tag(column) and is_mostly_given and fewest <= len(column.tally[0]) < column.count


def names_repeated_people(column: TableColumn) -> bool:
    return is_named_for_people(column) and _repeats(column, 5)


def find_subject(columns: Iterable[TableColumn]) -> str | None:
    """By its name and its form alone: the column that says whom each row is about, if any of them has several rows."""
    columns = list(columns)
    named = (one for one in columns if names_repeated_people(one))
    coded = (one for one in columns if looks_like_an_id(one) and _repeats(one, max(10, one.count / 25)))
    found = next(named, None) or next(coded, None)
    return found.name if found else None
