"""Numbers that stand for missing, such as 999, −200, or a blood pressure of 0."""

import re
from collections.abc import Sequence

import numpy as np

from neurowire.data.tables.columns.column import TableColumn
from neurowire.data.tables.spellings import words_of

_CODE = re.compile(r"-?(9+[78]?(\.9+)?|88+|77+)|-[1278]|-[12]00+")
_NO_DATES = np.array(
    [
        "1899-12-30",
        "1899-12-31",
        "1900-01-01",
        "1901-01-01",
        "1970-01-01",
        "2099-12-31",
        "9999-01-01",
        "9999-09-09",
        "9999-12-31",
    ],
    "M8[D]",
).astype(float)
_NEVER_ZERO = re.compile(
    r"\b(blood ?pressure|[sd]?bp|systolic|diastolic|pulse|heart ?rate|glucose"
    r"|insulin|bmi|body mass|skin ?(fold|thickness)"
    r"|cholesterol|chol|ha?emoglobin|hba1c|creatinine|sodium|potassium|height|weight|lat|latitude|lon|lng|longitude)\b"
)
_ENDS_OF_SCALES = 0, 1, 10, 100
_CAN_BE_ZERO = re.compile(r"\b(change|diff|difference|gain|loss|lost|delta|dose|units|score|drop|z)\b")


def _of_a_pair(column: TableColumn) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """A code is plain if both sides show it, as they do in 999/999."""
    (first, may_be_first), (second, may_be_second) = map(find, column.sides)
    plain = {*first, *second} & {*first, *may_be_first} & {*second, *may_be_second}
    return tuple(sorted(plain)), tuple(sorted({*first, *second, *may_be_first, *may_be_second} - plain))


def find(column: TableColumn, labelled: Sequence[float] = ()) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Codes that plainly stand for missing, and those that may. The file has given words to the `labelled` ones."""
    if column.kind == "pair":
        return _of_a_pair(column)
    if column.labels is not None or len(column.tally[0]) < 3:
        return (), ()
    values, counts = column.tally
    if column.kind == "date":
        is_real = ~np.isin(values, _NO_DATES)
        far = [
            code
            for code in values[~is_real].tolist()
            if np.abs(values[is_real] - code).min(initial=0 if is_real.sum() < 2 else np.inf) > 3650
        ]
        return tuple(far), ()
    ends = {place % len(values) for place in (0, 1, 2, -3, -2, -1)}
    suspects = [
        place for place in sorted(ends) if _CODE.fullmatch(f"{values[place]:.10g}") and abs(values[place]) > 0.5
    ]
    named = [code for code in labelled if code not in _ENDS_OF_SCALES]
    suspects = sorted({*suspects, *np.flatnonzero(np.isin(values, named)).tolist()})
    plain = []
    possible = []
    rest = np.delete(values, suspects)
    for place in suspects if len(rest) > 1 else ():
        code = float(values[place])
        span = rest[-1] - rest[0]
        distance = max(rest[0] - code, code - rest[-1])
        is_far = distance >= span and distance > max(
            span / (len(rest) - 1), abs(code) / 10
        )  # unlike 97 after 95 and 96
        is_alone_below_zero = code < 0 <= rest[0] and len(rest) >= 5
        if (is_far and abs(code) > 9) or (is_alone_below_zero and (code <= -9 or rest[0] > 1 or code in named)):
            plain.append(code)
        elif (is_far or is_alone_below_zero) and counts[place] >= 3 and len(rest) > 2:
            possible.append(code)
    real = ~np.isin(values, [0, *plain])
    if 0 in values and real.sum() >= 10 and counts[real].sum() > 0.3 * counts.sum():
        low, middle, high = np.quantile(values[real], [0.05, 0.5, 0.95], weights=counts[real], method="inverted_cdf")
        gap = min(abs(low), abs(high)) * (low * high > 0)
        name = words_of(column.name)
        nearest = np.abs(values[real]).min()
        step = np.median(np.diff(values[real]))
        is_named = _NEVER_ZERO.search(name) and not _CAN_BE_ZERO.search(name) and gap > 0 and nearest > 2 * step
        if is_named or (gap > 5 * (high - low) and counts[real].sum() > 0.8 * counts.sum()):
            plain.append(0.0)
        elif nearest > 0.25 * abs(middle) and gap > (high - low) / 2 and nearest > 4 * step:
            possible.append(0.0)
    return tuple(plain), tuple(possible)
