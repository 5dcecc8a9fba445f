"""Numbers, dates and shapes, as they are shown."""

import math
import os
import re
from collections.abc import Sequence

import numpy as np


def shape_text(shape: tuple[int, ...]) -> str:
    """A picture's single channel goes without saying."""
    return " × ".join(f"{size:,}" for size in (shape[:2] if shape[2:] == (1,) else shape))


def with_unit(name: str, unit: str) -> str:
    return f"{name} ({unit})" if unit else name


def number_text(number: float, unit: str = "", digits: int = 4) -> str:
    """To so many significant digits, without an exponent unless it is extreme."""
    if math.isnan(number):
        return ""
    rounded = float(f"{number:.{digits}g}")
    words = f"{rounded:,.10g}" if 1e-4 <= abs(rounded) < 1e10 else f"{rounded + 0:.{min(digits, 2)}g}"
    if unit in ("$", "£", "€"):
        return f"{'−' if number <= -0.005 else ''}{unit}{abs(number):,.2f}"
    return f"{words} {unit}".strip().replace("-", "−")


def even_text(number: float, size: float) -> str:
    """For a column of numbers, which all get as many decimals as give `size` three digits."""
    if not (1e-4 <= size < 1e10 and math.isfinite(number)):
        return number_text(number, digits=5)
    decimals = max(0, 2 - math.floor(math.log10(size)))
    return f"{number:z,.{decimals}f}".replace("-", "−")


def told_apart(low: float, high: float) -> tuple[str, str]:
    """The ends of a range, to three digits or to as many more as it takes for their difference to show."""
    closeness = max(abs(low), abs(high)) / (abs(high - low) or math.inf)
    digits = min(9, max(3, 2 + int(math.log10(closeness or 1))))
    return number_text(low, digits=digits), number_text(high, digits=digits)


def date_text(days: float) -> str:
    """From days since 1970. It has a time unless that is midnight."""
    minute = np.datetime64(round(min(3e6, max(-7e5, days)) * 1440), "m")
    return str(minute).replace("T", " ").removesuffix(" 00:00")


def time_text(time: float, unit: str) -> str:
    """Such as "1,825 days" or "1 year". With no unit, "time 30"."""
    number = number_text(time, digits=7)
    return f"{number} {unit.removesuffix('s') if time == 1 and len(unit) > 2 else unit}" if unit else f"time {number}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


def listed(names: Sequence[str], most: int = 6) -> str:
    quoted = ", ".join(f'"{name}"' for name in names[:most])
    return quoted + (f" and {len(names) - most:,} more" if len(names) > most else "")


def shortened(text: str, most: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= most else f"{line[: most - 1]}…"


def shortened_in_the_middle(text: str, most: int) -> str:
    """For an input's name, whose end tells it from the other parts of its column."""
    line = " ".join(text.split())
    if len(line) <= most:
        return line
    start = max(1, most // 4)
    return f"{line[:start]}…{line[len(line) - (most - 1 - start) :]}"


def in_two_lines(text: str) -> list[str]:
    """Broken before a bracket or an arrow that is not near its end, or else at the space nearest to its middle."""
    spaces = [place for place, letter in enumerate(text) if letter == " "]
    if not spaces:
        return [text]
    natural = [place for place in spaces if text.startswith(("(", "→"), place + 1) and place < 0.7 * len(text)]
    place = min(natural or spaces, key=lambda place: abs(place - len(text) / 2))
    return [text[:place], text[place + 1 :]]


def distinctive(names: Sequence[str]) -> list[str]:
    """Without any words that they all start with, for where there is little room."""
    shared = len(re.sub(r"[^ _-]*$", "", os.path.commonprefix(list(names)))) if len(names) > 1 else 0  # noqa: RUF071
    return [name[shared:] or name for name in names]


def listed_with_and(parts: Sequence[str]) -> str:
    """The end of a list whose start has been written: "b, and c"."""
    *others, last = parts
    return ", ".join([*others, f"and {last}"])


def chance_text(chance: float) -> str:
    """Small risks get one more digit."""
    return f"{chance:.1%}" if chance < 0.095 else f"{chance:.0%}"
