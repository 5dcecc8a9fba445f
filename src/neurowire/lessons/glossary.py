"""The words of the craft, in plain language."""

import functools
import re
import tomllib
from importlib.resources import files


@functools.cache
def glossary() -> dict[str, str]:
    return tomllib.loads((files("neurowire_resources") / "glossary.toml").read_text("utf-8"))


@functools.cache
def _pattern() -> re.Pattern[str]:
    terms = "|".join(map(re.escape, sorted(glossary(), key=len, reverse=True)))
    return re.compile(rf"\b({terms})(?:e?s)?\b", re.I | re.A)


@functools.lru_cache(1000)
def terms_in(text: str, most: int = 2) -> dict[str, str]:
    """The first few that the text uses, with their meanings."""
    names = {term.casefold(): term for term in glossary()}
    found = dict.fromkeys(names[match.casefold()] for match in _pattern().findall(text))
    return {term: glossary()[term] for term in list(found)[:most]}
