"""Where a line of a lesson must not end, since a sum reads badly in two parts."""

import re

_SIGN = re.compile(r"(?<=\d) ([×÷+−]) (?=[\d−(])")
_SUM = re.compile(r"\d[\d.,]{0,20}(?: [×÷+−=] −?\d[\d.,]{0,20})+")
_SHORT_SUM = 22  # letters, which fit the narrowest column
_NO_BREAK = "\N{NO-BREAK SPACE}"


def in_words(words: str) -> str:
    """A short sum stays on one line, and a number stays with its unit. A long sum breaks only before +, − and =."""

    def joined(found: re.Match[str]) -> str:
        spaces = " " if len(found[0]) <= _SHORT_SUM else " (?![+−=] )"
        return re.sub(spaces, _NO_BREAK, found[0])

    return re.sub(r"(?<=\d) (?=°|%)", _NO_BREAK, _SUM.sub(joined, words))


def in_html(finished: str) -> str:
    """For the sums that `in_words` does not see: those with live facts or brackets, in formulas, or on buttons."""
    return _SIGN.sub(r"&nbsp;\1&nbsp;", finished)
