"""The words of the craft, in plain language."""

import functools
import re
import tomllib
from collections.abc import Iterator
from importlib.resources import files


@functools.cache
def glossary() -> dict[str, str]:
    return tomllib.loads((files("neurowire_resources") / "glossary.toml").read_text("utf-8"))


@functools.cache
def _pattern() -> re.Pattern[str]:
    terms = "|".join(map(re.escape, sorted(glossary(), key=len, reverse=True)))
    return re.compile(rf"\b({terms})(?:e?s)?\b", re.I | re.A)


@functools.cache
def _terms_by_lower_case() -> dict[str, str]:
    return {term.casefold(): term for term in glossary()}


def pieces(text: str) -> Iterator[tuple[str, str]]:
    """The whole text, in pieces, each with the term that it is, or with ""."""
    end = 0
    for found in _pattern().finditer(text):
        yield text[end : found.start()], ""
        yield found[0], _terms_by_lower_case()[found[1].casefold()]
        end = found.end()
    yield text[end:], ""


@functools.lru_cache(1000)
def terms_in(text: str, most: int = 2) -> dict[str, str]:
    """The first few that the text uses, with their meanings."""
    found = dict.fromkeys(term for _, term in pieces(text) if term)
    return {term: glossary()[term] for term in list(found)[:most]}
