"""The names of the months in the main European languages, from the Unicode CLDR."""

import functools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

ENGLISH = {
    name[:letters]: number
    for number, name in enumerate(
        "january february march april may june july august september october november december".split(),  # noqa: SIM905
        start=1,
    )
    for letters in range(3, len(name) + 1)
}
# Croatian is absent because its months have the names of other months in Polish and Czech.
LANGUAGES = (
    *("de", "de_AT", "fr", "es", "it", "pt", "nl", "ca", "sv", "da", "no", "fi", "et", "lv", "lt"),
    *("pl", "cs", "sk", "sl", "hu", "ro", "el", "tr", "ru", "uk", "bg"),
)
_NOT_IN_THE_CLDR = {"de": {"mrz": 3, "maerz": 3}}  # the first is what a German Excel writes


def key(word: str) -> str:
    """Without its case, its accents and any full stop."""
    return re.sub(r"\W", "", unicodedata.normalize("NFKD", word.casefold()))


@functools.cache
def names_in(language: str) -> dict[str, int]:
    """In full and in short, alone and as they are inflected within a date."""
    from babel.dates import get_month_names  # which takes a while to import

    names = {
        key(re.sub(r"^d(e |’)", "", name)): number
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
        for number, name in get_month_names(width, context, language).items()
    }
    return {name: number for name, number in names.items() if name.isalpha()} | _NOT_IN_THE_CLDR.get(language, {})


@functools.cache
def _beginnings() -> dict[str, int]:
    """Of three letters or more, where they can mean only one month."""
    meanings = defaultdict(set)
    for language in LANGUAGES:
        for name, number in names_in(language).items():
            for letters in range(3, len(name) + 1):
                meanings[name[:letters]].add(number)
    return {start: min(numbers) for start, numbers in meanings.items() if len(numbers) == 1}


def number_of(word: str) -> int:
    """From 1, or 0 if it is not a month. Each language is loaded only when those before it do not have the word."""
    name = key(word)
    if name in ENGLISH:
        return ENGLISH[name]
    known = (names_in(language).get(name) for language in LANGUAGES)
    return next(filter(None, known), 0) or _beginnings().get(name, 0)


def language_of(words: Iterable[str]) -> str:
    """The one that has most of these among its months, or "" if English will do."""
    foreign = set(map(key, words)) - ENGLISH.keys()
    if not foreign:
        return ""
    counts = {language: len(foreign & names_in(language).keys()) for language in LANGUAGES}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else ""
