"""Which of two labels says that something happened."""

import re
from collections.abc import Sequence

from neurowire.data.choices import plain

_HAPPENED = re.compile(
    r"1|y|yes|t|true|ja|oui|s[ií]|sim|\+|pos|positive?|present|event|case|"
    r"died|dead|death|deceased|expired|ill|sick|diseased?|malignant|abnormal|fail(ed|ure)?|"
    r"relapsed?|recurred|recurrence|progressed|progression"
)
_DID_NOT = re.compile(
    r"-1|0|n|no|false|nein|nee|n[aã]o|-|neg|negative?|absent|none|never|control|censored|"
    r"alive|lived|living|survived|well|healthy|benign|normal|ok|(no|not|non|without)\b.*"
)


def event_among(labels: Sequence[str]) -> int | None:
    """Its place, or None if the two do not show it, as with "cat" and "dog", or 1 and 2."""
    first, second = (
        re.sub(r"^\d ?[:=] ?(?=[a-z])|[.,]0+$", "", label.strip().casefold().replace("_", " ")) for label in labels
    )
    if first.isdigit() and second.isdigit() and "0" not in (first, second):
        return None
    lead = _weight(second, first) - _weight(first, second)
    return None if lead == 0 else int(lead > 0)


def events_among(labels: Sequence[str]) -> list[int]:
    """Of several labels, such as "dead", "alive" and "censored": the event's place, if the words leave no doubt."""
    weights = [_weight(label.strip().casefold(), "") for label in labels]
    is_plain = weights.count(1) == 1 and 0 not in weights and "-1" not in labels
    return [weights.index(1)] if is_plain else []


def _weight(label: str, other: str) -> int:
    """Above 0 if it sounds like the event, and below 0 if it sounds like its absence."""
    denies_the_other = plain(label) in {plain(prefix + other) for prefix in ("no", "not", "non")}
    if denies_the_other or _DID_NOT.fullmatch(label):
        return -1
    return int(bool(_HAPPENED.fullmatch(label)))
