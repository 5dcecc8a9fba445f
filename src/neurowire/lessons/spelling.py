"""Refusing a name that is not known, and suggesting the one that was probably meant."""

import difflib
from collections.abc import Collection

from neurowire.wording import listed, shortened

_MOST_LISTED = 40


def unknown(noun: str, given: object, known: Collection[str]) -> str:
    by_lower_case = {name.casefold(): name for name in known}
    said = f'There is no {noun} "{shortened(str(given), 100)}".'
    if nearest := difflib.get_close_matches(str(given)[:100].casefold(), by_lower_case, n=1):
        return f'{said} Did you mean "{by_lower_case[nearest[0]]}"?'
    return f"{said} There are: {listed(list(known), _MOST_LISTED)}." if known else said


def require_among(noun: str, given: object, known: Collection[str]) -> None:
    """Raises ValueError."""
    if not isinstance(given, str) or given not in known:
        raise ValueError(unknown(noun, given, known))
