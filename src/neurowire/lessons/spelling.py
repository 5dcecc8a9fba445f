"""Refusing a name that is not known, and suggesting the one that was probably meant."""

import difflib
from collections.abc import Collection

from neurowire.wording import listed, shortened

_MOST_LISTED = 40


def nearest(given: object, known: Collection[str]) -> str | None:
    by_lower_case = {name.casefold(): name for name in known}
    close = difflib.get_close_matches(str(given)[:100].casefold(), by_lower_case, n=1)
    return by_lower_case[close[0]] if close else None


def unknown(noun: str, given: object, known: Collection[str]) -> str:
    said = f'There is no {noun} "{shortened(str(given), 100)}".'
    if meant := nearest(given, known):
        return f'{said} Did you mean "{meant}"?'
    return f"{said} There are: {listed(list(known), _MOST_LISTED)}." if known else said


def require_among(noun: str, given: object, known: Collection[str]) -> None:
    """Raises ValueError."""
    if not isinstance(given, str) or given not in known:
        raise ValueError(unknown(noun, given, known))
