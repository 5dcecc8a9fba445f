"""Units of measure: which spellings mean the same, and how to go from one unit to another."""

import re
import unicodedata

import numpy as np

from neurowire.arrays import Array
from neurowire.data.tables.spellings import CURRENCY, UNIT

PERCENT, CLOCK = "%", "h"  # the second is given to times of day, and to durations such as 1:30
_SYNONYMS = {"$": "usd", "us$": "usd", "€": "eur", "£": "gbp", "percent": PERCENT, "kr.": "kr"}
_SYNONYMS |= {"minute": "min", "hr": "hour", "yr": "year"}
_GRAMS = {"kg": 1e3, "g": 1, "mg": 1e-3, "μg": 1e-6, "ug": 1e-6, "ng": 1e-9, "pg": 1e-12}
_MOLES = {"mol": 1, "mmol": 1e-3, "μmol": 1e-6, "umol": 1e-6, "nmol": 1e-9, "pmol": 1e-12}
_LITRES = {"l": 1, "dl": 0.1, "ml": 1e-3}
_DAY = 86_400  # seconds


def _per_volume(amounts: dict[str, float]) -> dict[str, float]:
    return {
        f"{amount}/{volume}": size / litres for amount, size in amounts.items() for volume, litres in _LITRES.items()
    }


# The sizes of each quantity's units. Grams and moles are not one quantity: their ratio depends on the substance.
_QUANTITIES: tuple[dict[str, float], ...] = (
    _GRAMS | {"lb": 453.59237, "oz": 28.349523125},
    {"km": 1e3, "m": 1, "cm": 0.01, "mm": 1e-3, "ft": 0.3048, "mi": 1609.344},
    {"ms": 1e-3, "sec": 1, "min": 60, "hour": 3600, "day": _DAY, "week": 7 * _DAY}
    | {"month": 365.25 / 12 * _DAY, "year": 365.25 * _DAY},
    {"m/s": 1, "km/h": 1 / 3.6, "mph": 0.44704},
    {PERCENT: 1, "‰": 0.1},
    _LITRES,
    _per_volume(_GRAMS),
    _per_volume(_MOLES),
)


def squeezed(unit: str) -> str:
    return unicodedata.normalize("NFKC", unit).lower().replace(" ", "")


def key(unit: str) -> str:
    """The same for "Days" and "day", or for "$" and "USD"."""
    plain = squeezed(unit)
    singular = plain if plain in ("ms", "m/s") else plain.removesuffix("s")
    return _SYNONYMS.get(singular, singular)


def is_known(unit: str) -> bool:
    """Whether it is a unit at all. A row of units may hold any words, such as "count"."""
    return unit == CLOCK or key(unit) == PERCENT or bool(re.fullmatch(f"{UNIT}|{CURRENCY}", unit))


def is_money(unit: str) -> bool:
    return bool(re.fullmatch(CURRENCY, unit))


def converted(values: Array, unit: str, wanted: str) -> Array | None:
    """None if the two do not measure the same thing."""
    start, end = key(unit), key(wanted)
    if start == end or {start, end} == {CLOCK, "hour"}:
        return values
    if (start, end) == ("°f", "°c"):
        return np.asarray((values - 32) / 1.8)
    if (start, end) == ("°c", "°f"):
        return np.asarray(values * 1.8 + 32)
    sizes = next((sizes for sizes in _QUANTITIES if start in sizes and end in sizes), None)
    return None if sizes is None else values * (sizes[start] / sizes[end])


def conversions_to(wanted: str) -> dict[str, tuple[float, float]]:
    """For each spelling of a unit that measures the same thing: the factor and the offset that bring it to this one."""
    singulars = [key(wanted), "°c", "°f", *_SYNONYMS, *(unit for sizes in _QUANTITIES for unit in sizes)]
    found = {}
    for spelling in (squeezed(wanted), *singulars, *(f"{unit}s" for unit in singulars)):
        line = converted(np.array([0.0, 1.0]), spelling, wanted)
        if line is not None:
            found[spelling] = float(line[1] - line[0]), float(line[0])
    return found


def comparable(values: Array, unit: str) -> Array:
    """In one unit for each quantity, so that 900 ms comes before 1 sec."""
    sizes = next((sizes for sizes in _QUANTITIES if key(unit) in sizes), None)
    return values * sizes[key(unit)] if sizes else values
