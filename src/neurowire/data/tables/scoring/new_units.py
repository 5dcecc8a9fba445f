"""A new file's numbers, in the unit and on the scale that the network learned them in."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from neurowire.arrays import Array
from neurowire.data.features import Number, typical_size
from neurowire.data.findings import SCALE, Finding, Unsettled, for_column
from neurowire.data.tables.columns import units
from neurowire.data.tables.columns.numbers import Amounts
from neurowire.data.tables.columns.units import PERCENT
from neurowire.data.tables.scoring.notes import Trouble
from neurowire.data.wording import number_text

FEWEST = 5  # examples: fewer cannot show that a whole column has changed, and get notes instead
_MOST = 0.8  # the share of a column that speaks for all of it
_MANY = 30  # examples, to trust their median


@dataclass(frozen=True, eq=False)
class Converted:
    values: Array
    troubles: list[Trouble] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def as_trained(amounts: Amounts, heading: str, measure: Number | None, factor: float | None) -> Converted:
    """`heading` is the unit that the file gives for the whole column. With no `measure`, they only put rows in order.

    A number in another unit is converted where that is exact, and is otherwise missing.
    """
    found = Converted(amounts.values.copy())
    trained = _trained_unit(measure) if measure else ""
    heading = heading if trained and units.is_known(heading) else ""
    for mark in np.flatnonzero(np.bincount(amounts.marks)).tolist():
        rows = (amounts.marks == mark) & ~np.isnan(amounts.values)
        unit = amounts.units[mark] or heading
        given = amounts.values[rows]
        if not measure:
            found.values[rows] = units.comparable(given, unit)
        elif not len(given) or (unit and units.key(unit) == units.key(trained)):
            continue
        elif factor is not None:
            found.values[rows] = given * factor
        elif not unit or (not trained and (unit == PERCENT or units.is_money(unit))):
            found.values[rows] = given * _percent_factor(given, unit, trained, measure, found.remarks)
        elif (converted := units.converted(given, unit, trained)) is not None:
            found.values[rows] = converted
            if (converted != given).any():
                found.troubles.append(Trouble(rows, f"is in {unit}, and was converted to {trained}"))
        else:
            found.values[rows] = np.nan
            before = f"it was in {trained}" if trained else "it had no unit"
            words = f"is in {unit}, where {before} in training, and was taken as missing"
            found.troubles.append(Trouble(rows, words, unit=unit))
    return found


def _trained_unit(measure: Number) -> str:
    """The cells' own, or else one that ends the column's name, as in weight_kg."""
    if units.is_known(measure.unit):
        return measure.unit
    ending = re.search(r"[ _(\[]([^ _(\[]+?)[)\]]?$", measure.name)
    return ending[1] if ending and ending[1] != PERCENT and len(ending[1]) > 1 and units.is_known(ending[1]) else ""


def _percent_factor(given: Array, unit: str, trained: str, measure: Number, remarks: list[str]) -> float:
    """42% is 42 in some files and 0.42 in others, and only the training values can say which is wanted."""
    if units.key(trained) == PERCENT and not unit:
        usual = 1.0
        other = 100.0
        words = "has fractions, which are read as percentages: 0.5 is 50%"
    elif unit == PERCENT and max(-measure.low, measure.high) <= 1.5:
        usual = 0.01
        other = 1.0
        words = "has percentages, which are read as plain numbers: 0.5% is 0.5"
    elif unit == PERCENT:
        usual = 1.0
        other = 0.01
        words = "has percentages, which are read as fractions: 50% is 0.5"
    else:
        return 1
    telling = given[given != 0]
    if len(telling) and _suit_better(telling * other, telling * usual, measure):
        remarks.append(f'"{measure.name}" {words}.')
        return other
    return usual


def _suit_better(values: Array, rivals: Array, measure: Number) -> bool:
    """Whether these are plainly like the training values, and the same numbers on another scale are not."""
    if measure.is_unusual(values).mean() > 1 - _MOST:
        return False
    if measure.is_unusual(rivals).mean() > 0.5:
        return True
    size = measure.typical or np.hypot(measure.spread.centre, measure.spread.scale)
    return len(values) >= FEWEST and typical_size(rivals) < size / 20 < typical_size(values)


def require_the_same_unit(measure: Number, values: Array, troubles: list[Trouble], examples: int) -> None:
    """Asks, if most of a column is in a unit that cannot be converted."""
    lost: Counter[str] = Counter()
    for trouble in troubles:
        lost[trouble.unit] += int(trouble.rows.sum()) if trouble.unit else 0
    trained = _trained_unit(measure)
    is_most = lost.total() > 0 and lost.total() >= _MOST * (lost.total() + np.count_nonzero(~np.isnan(values)))
    if is_most and (examples >= FEWEST or not trained):
        before = f"was in {trained}" if trained else f"had no unit, and ran from {measure.range_words},"
        unit = lost.most_common(1)[0][0]
        raise _question(measure.name, f'"{measure.name}" is in {unit}, but {before} in training.')


def require_the_same_scale(measure: Number, values: Array, examples: int, least_ratio: float = 1.5) -> None:
    """Asks, if a column's numbers are plainly larger or smaller than the training rows' by some factor."""
    given = values[~np.isnan(values)]
    count = min(examples, len(given))
    if count < FEWEST or not given.any():
        return
    given = given[:: max(1, len(given) // 50_000)]
    if not (ratio := _plain_ratio(measure, given, count)) or 1 / least_ratio < ratio < least_ratio:
        return
    low, high = (measure.words(end) for end in np.quantile(given, [0.05, 0.95]))
    change = f"{number_text(max(ratio, 1 / ratio), digits=2)} times {'larger' if ratio > 1 else 'smaller'}"
    raise _question(
        measure.name,
        f'"{measure.name}" runs from {low} to {high} here, and from {measure.range_words} in training. '
        f"It is about {change}, so it may be in another unit.",
    )


def _plain_ratio(measure: Number, given: Array, count: int) -> float | None:
    """How many times as large the values are, if chance or another mix of rows would hardly explain it."""
    centre, scale = measure.spread.centre, measure.spread.scale
    tamed = given.clip(*np.quantile(given, [0.02, 0.98], method="nearest"))
    ratio = float(np.hypot(tamed.mean(), tamed.std()) / np.hypot(centre, scale))
    if measure.typical and count >= _MANY and np.count_nonzero(given) >= _MANY and len(np.unique(given)) >= FEWEST:
        typical_ratio = typical_size(given) / measure.typical  # which shows it even in a skewed amount that starts at 0
        if not 1 / 5 < typical_ratio < 5:
            return ratio if not 1 / 5 < ratio < 5 else typical_ratio
    if measure.is_unusual(given).mean() >= _MOST:
        return ratio
    has_moved = ((given < measure.low) | (given > measure.high)).mean() >= _MOST
    has_moved = has_moved or abs(np.median(given) - centre) > 3 * scale
    has_stretched = ratio / 3 < tamed.std() / scale < ratio * 3  # a count of days that has only moved on has not
    return ratio if has_moved and has_stretched else None


def _question(name: str, what: str) -> Unsettled:
    fixes = {"Use them as they are": for_column(name, factor=1)}
    option = f'--scale "{name}=FACTOR" multiplies its numbers, and --scale "{name}=1" uses them as they are'
    message = f"{what} Should its numbers be converted first?"
    return Unsettled(Finding(SCALE, name, message, fixes, option, blocks=True))
