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
from neurowire.wording import number_text

FEWEST = 5  # examples: fewer cannot show that a whole column has changed, and get notes instead
_MOST = 0.8  # the share of a column that speaks for all of it
_MANY = 30  # examples, to trust their median
_OF_A_RATE = {"per", "a", "each", "every", "last", "past", "next", "this", "of"}


@dataclass(frozen=True, eq=False)
class Converted:
    values: Array
    troubles: list[Trouble] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def as_trained(amounts: Amounts, heading: str, measure: Number | None, factor: float | None) -> Converted:
    """`heading` is the unit that the file gives for the whole column. With no `measure`, they only put rows in order.

    A number in another unit is converted where that is exact, and is otherwise missing. The user's `factor` is for
    bare numbers, and for the column's usual unit where that cannot be converted.
    """
    found = Converted(amounts.values.copy())
    trained = _trained_unit(measure) if measure else ""
    heading = heading if trained and units.is_known(heading) else ""
    counts = np.bincount(amounts.marks[~np.isnan(amounts.values)], minlength=1)
    if measure and factor not in (None, 1):
        found.remarks.append(f'"{measure.name}" is multiplied by {factor:g}.')
    for mark in np.flatnonzero(counts).tolist():
        rows = (amounts.marks == mark) & ~np.isnan(amounts.values)
        unit = amounts.units[mark] or heading
        given = amounts.values[rows]
        converted = units.converted(given, unit, trained) if unit and trained else None
        if not measure:
            found.values[rows] = units.comparable(given, unit)
        elif converted is not None:
            found.values[rows] = converted
            if (converted != given).any():
                found.troubles.append(Trouble(rows, f"is in {unit}, and was converted to {trained}"))
        elif factor is not None and (not unit or counts[mark] == counts.max()):
            found.values[rows] = given * factor
        elif not unit and units.key(trained) == PERCENT:
            _as_percentages(found, rows, measure)
        elif unit == PERCENT and not trained:
            _without_percent_signs(found, rows, measure)
        elif unit and (trained or not units.is_money(unit)):
            found.values[rows] = np.nan
            before = f"it was in {trained}" if trained else "it had no unit"
            words = f"is in {unit}, where {before} in training, and was taken as missing"
            found.troubles.append(Trouble(rows, words, unit=unit))
    return found


def _trained_unit(measure: Number) -> str:
    """The cells' own, or else the one unit that ends the column's name, as in weight_kg but not in dose_per_kg."""
    if units.is_known(measure.unit):
        return measure.unit
    *others, ending = re.split(r"[ _(\[]+", measure.name.rstrip(")]"))
    is_a_unit = bool(others) and len(ending) > 1 and units.is_known(ending)
    is_of_a_rate = any(word.lower() in _OF_A_RATE or (len(word) > 1 and units.is_known(word)) for word in others)
    return ending if is_a_unit and not is_of_a_rate else ""


def _as_percentages(found: Converted, rows: Array, measure: Number) -> None:
    """Bare numbers, where training had percent signs. They are percentages, unless they are plainly fractions."""
    given = found.values[rows]
    if _suit_better(given * 100, given, measure):
        found.values[rows] = _unless_only_the_other_fits(given * 100, given, measure)
        found.remarks.append(f'"{measure.name}" has fractions, which are read as percentages: 0.5 is 50%.')
    elif measure.typical >= 5:
        may_be_fractions = rows & (found.values > 0) & (found.values < 1)
        found.troubles.append(Trouble(may_be_fractions, "may be a fraction, but was taken to be in percent"))


def _without_percent_signs(found: Converted, rows: Array, measure: Number) -> None:
    """Percentages, where training had bare numbers. Their size there says whether 42% was 42 or 0.42."""
    given = found.values[rows]
    readings = {"fractions: 50% is 0.5": given / 100, "plain numbers: 0.5% is 0.5": given}
    usual, other = readings if _size(measure) <= 1.5 else reversed(readings)
    if _suit_better(readings[other], readings[usual], measure):
        found.values[rows] = _unless_only_the_other_fits(readings[other], readings[usual], measure)
        usual = other
    else:
        found.values[rows] = readings[usual]
    found.remarks.append(f'"{measure.name}" has percentages, which are read as {usual}.')


def _size(measure: Number) -> float:
    return measure.typical or float(np.hypot(measure.spread.centre, measure.spread.scale))


def _suit_better(values: Array, rivals: Array, measure: Number) -> bool:
    """Whether these are plainly like the training values, and the same numbers on another scale are not."""
    is_telling = values != 0
    if not is_telling.any() or measure.is_unusual(values[is_telling]).mean() > 1 - _MOST:
        return False
    if measure.is_unusual(rivals[is_telling]).mean() > 0.5:
        return True
    return is_telling.sum() >= FEWEST and typical_size(rivals) < measure.typical / 20 < typical_size(values)


def _unless_only_the_other_fits(values: Array, others: Array, measure: Number) -> Array:
    return np.where(measure.is_unusual(values) & ~measure.is_unusual(others), others, values)


def require_the_same_unit(measure: Number, values: Array, troubles: list[Trouble], examples: int) -> None:
    """Asks, if most of a column is in a unit that cannot be converted."""
    lost: Counter[str] = Counter()
    for trouble in troubles:
        lost[trouble.unit] += int(trouble.rows.sum()) if trouble.unit else 0
    trained = _trained_unit(measure)
    is_most = lost.total() > 0 and lost.total() >= _MOST * (lost.total() + np.count_nonzero(~np.isnan(values)))
    if is_most and (examples >= FEWEST or not trained):
        unit = lost.most_common(1)[0][0]
        before = f"was in {trained}" if trained else f"had no unit, and usually ran from {measure.range_words}"
        raise question(measure.name, f'"{measure.name}" is in {unit} here. In training it {before}.')


def require_the_same_scale(measure: Number, values: Array, examples: int, least_ratio: float = 1.5) -> None:
    """Asks, if a column's numbers are plainly larger or smaller than the training rows' by some factor."""
    given = values[~np.isnan(values)]
    count = min(examples, len(given))
    if count < FEWEST or not given.any():
        return
    given = given[:: max(1, len(given) // 50_000)]
    if not (ratio := plain_ratio(measure, given, count)) or 1 / least_ratio < ratio < least_ratio:
        return
    low, high = (measure.words(end) for end in np.quantile(given, [0.05, 0.95]))
    change = f"{number_text(max(ratio, 1 / ratio), digits=2)} times {'larger' if ratio > 1 else 'smaller'}"
    raise question(
        measure.name,
        f'"{measure.name}" mostly runs from {low} to {high} here, where training had {measure.range_words}. '
        f"It is about {change}, so it may be in another unit.",
    )


def plain_ratio(measure: Number, given: Array, count: int) -> float | None:
    """How many times as large the values are, if chance or another mix of rows would hardly explain it."""
    centre, scale = measure.spread.centre, measure.spread.scale
    tamed = given.clip(*np.quantile(given, [0.02, 0.98], method="nearest"))
    ratio = float(np.hypot(tamed.mean(), tamed.std()) / np.hypot(centre, scale))
    outside = ((given < measure.low) | (given > measure.high)).mean()
    if measure.is_unusual(given).mean() >= _MOST:
        return ratio
    if measure.typical and min(count, int(np.count_nonzero(given))) >= _MANY and len(np.unique(given)) >= FEWEST:
        # A skewed amount that starts at 0 can change its unit and stay inside its range.
        ratios = ratio, typical_size(given) / measure.typical
        if max(ratios) < 1 / 7 or (min(ratios) > 7 and outside > 0.05):
            return ratio
    has_moved = outside >= _MOST or (outside >= 0.25 and abs(np.median(given) - centre) > 3 * scale)
    stretch = tamed.std() / scale  # another unit changes the spread too, and a count of days that has moved on does not
    has_stretched = stretch > np.sqrt(ratio) if ratio > 1 else stretch < np.sqrt(ratio)
    return ratio if has_moved and has_stretched else None


def question(name: str, what: str) -> Unsettled:
    fixes = {"Use them as they are": for_column(name, factor=1)}
    option = f'--scale "{name}=FACTOR" multiplies its numbers, and --scale "{name}=1" uses them as they are'
    message = f"{what} Should its numbers be converted first?"
    return Unsettled(Finding(SCALE, name, message, fixes, option, blocks=True))
