"""Numbers as people type them: 0,5 and −0.5, 1/2, 50% and 1,000."""

import math
import re
import unicodedata

_DASHES = str.maketrans(dict.fromkeys("−–—\N{HYPHEN}", "-") | {"\N{FRACTION SLASH}": "/"})
_THOUSANDS = {",": re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?"), ".": re.compile(r"[1-9]\d{0,2}(\.\d{3})+(,\d*)?")}
_PLAIN = re.compile(r"(\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?")
LONGEST = 40


def readings(typed: str, unit: str = "") -> list[float]:
    """What it may mean, the likeliest first: "1,500" is 1500 to some and 1.5 to others. Empty if it is no number.

    With the unit "%", the number is in percent, whether the sign is typed or not.
    """
    words = _squeezed(typed).removeprefix("=")
    if len(words) > LONGEST:
        return []
    scale = 0.01 if words.endswith("%") and unit != "%" else 1
    words = words.removesuffix("%").removesuffix(_squeezed(unit)).removeprefix(_squeezed(unit))
    if words.startswith("-"):
        scale = -scale
    above, slash, below = re.sub(r"^[-+]", "", words).partition("/")
    divisors = _unsigned(below) if slash else [1.0]
    found = [scale * number / divisor for number in _unsigned(above) for divisor in divisors if divisor]
    return [number for number in dict.fromkeys(found) if math.isfinite(number)]


def _squeezed(words: str) -> str:
    """Without spaces. A mark is left where joining digits would make another number, as in "1 1/2" and "2²"."""
    words = re.sub(r"(?<=\d)(\s+(?=\d+\s*/)|(?=[¼-¾⅐-⅞¹²³⁰-⁹]))", "&", words[: 10 * LONGEST])
    return "".join(unicodedata.normalize("NFKC", words).translate(_DASHES).lower().split())


def _unsigned(words: str) -> list[float]:
    spellings = [words]
    if _THOUSANDS[","].fullmatch(words):
        spellings.append(words.replace(",", ""))
    spellings.append(words.replace(",", "."))
    if _THOUSANDS["."].fullmatch(words):
        spellings.append(words.replace(".", "").replace(",", "."))
    return [float(spelling) for spelling in spellings if _PLAIN.fullmatch(spelling)]
