"""Which lines name the columns, and the names that they give."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence

from neurowire.data.choices import plain
from neurowire.data.tables.spellings import UNIT, is_missing, looks_like_a_value

Row = Sequence[str]
_UNIT = re.compile(
    rf"[(\[].*[)\]]|{UNIT}|\S*[/%°$€£]\S*|[-–]|(?i:units?|n|s|h|count|date|text|string|int|integer|float|number)"
)


class Profile:
    """What a table's rows are like, from a sample of them."""

    def __init__(self, sample: Sequence[Row]) -> None:
        fullest = sorted(map(_filled, sample))[len(sample) // 2]
        self.sample = [row for row in sample if _filled(row) > 2 or _filled(row) >= fullest]
        self.valued = []  # the columns of numbers and dates
        for place, cells in enumerate(zip(*self.sample, strict=True)):
            given = [cell for cell in cells[:: max(1, len(cells) * len(sample[0]) // 6000)] if not is_missing(cell)]
            values = sum(map(looks_like_a_value, given))
            if values and values >= 0.6 * (len(given) - 1):
                self.valued.append(place)
        self.usual_fill = fullest

    def count(self, row: Row) -> tuple[int, int]:
        """In the columns of numbers and dates: how many of its cells are such, and how many are words."""
        given = [row[place] for place in self.valued if not is_missing(row[place])]
        values = sum(map(looks_like_a_value, given))
        return values, len(given) - values

    def is_data(self, row: Row) -> bool:
        values, words = self.count(row)
        return values > words and 2 * _filled(row) > min(4, self.usual_fill) and not self._has_numbers_for_names(row)

    def is_naming(self, row: Row) -> bool:
        values, words = self.count(row)
        return words >= max(1, values) or self._has_numbers_for_names(row)

    def is_a_row_with_a_slip(self, row: Row, above: Row) -> bool:
        """Under a whole header, a line with a word among its numbers is still a row, if it is like the others."""
        if (
            _filled(above) < self.usual_fill
            or len(set(map(plain, filter(None, above)))) < _filled(above)
            or are_units(row)
        ):
            return False
        others = (other for other in self.sample if other not in (row, above))
        recurs = any(cell and cell == theirs for other in others for cell, theirs in zip(row, other, strict=True))
        return self.is_naming(above) and (recurs or self.count(row)[1] == 1)

    def _has_numbers_for_names(self, row: Row) -> bool:
        """Years, dates or a count, where the rows below have something else."""
        places = [place for place in self.valued if looks_like_a_value(row[place])]
        below = [other for other in self.sample[-12:] if other != row]

        def is_series(cells: Row) -> int:
            """0 if not, and 2 if it is surely one."""
            texts = [cells[place] for place in places]
            if not all(map(str.isdecimal, texts)):
                return len(set(texts)) == len(texts) > 2 and not any(
                    re.fullmatch(r"[^-/a-z]*|-.*|.*\de.*", t.lower()) for t in texts
                )
            steps = {int(b) - int(a) for a, b in itertools.pairwise(texts)}
            years = all(1800 < int(text) < 2100 for text in texts) and len(texts) > 1 and 0 not in steps
            fewest = 3 if row == self.sample[0] else 8
            return years + (steps == {1} and len(texts) >= (3 if years else fewest) and (years or int(texts[0]) <= 1))

        return bool(places and below) and is_series(row) > max(map(is_series, below))


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def find_header(rows: Sequence[Row], profile: Profile, wanted: frozenset[str]) -> tuple[list[int], int]:
    """Places among the top rows: the header's, and the first that may be data. `wanted` are plain names to expect."""
    found = []
    for row in rows:
        found.append(len(wanted.intersection(map(plain, row))))
        if found[-1] == len(wanted):  # no later row can do better
            break
    if 2 * max(found, default=0) > len(wanted):
        last = found.index(max(found))
        if last + 1 < len(rows) and are_units(rows[last + 1]):
            return [last, last + 1], last + 2
    elif profile.valued:
        first = next((place for place, row in enumerate(rows) if profile.is_data(row)), len(rows))
        naming = [place for place in range(first) if profile.is_naming(rows[place])]
        naming = [place for place in naming if 2 * _filled(rows[place]) > min(3, profile.usual_fill)]
        naming = [
            p for p in naming if not any(profile.is_a_row_with_a_slip(rows[p], rows[q]) for q in naming if q == p - 1)
        ]
        if not naming:
            return [], first % max(1, len(rows))
        fullest = max(_filled(rows[place]) for place in naming)
        last = max(place for place in naming if 2 * _filled(rows[place]) >= fullest or are_units(rows[place]))
    else:
        last = next((place for place, row in enumerate(rows) if _filled(row) >= profile.usual_fill), 0)
        columns = zip(rows[last], zip(*rows[last + 1 :], strict=True), strict=False)
        if 2 * sum(bool(cell) and cell in below for cell, below in columns) > _filled(rows[last]):
            return [], last
    header = [last]
    while header[0] > 0 and len(header) < 4 and _heads(rows[header[0] - 1], [rows[one] for one in header], profile):
        header.insert(0, header[0] - 1)
    if last + 1 < len(rows) and _are_dashes(rows[last + 1]) and not are_units(rows[last]):
        header.append(last + 1)
    return header, header[-1] + 1


def _heads(upper: Row, lower: Sequence[Row], profile: Profile) -> bool:
    """Whether a line is part of the header under it, and not a title."""
    used = [place for place, cells in enumerate(zip(*profile.sample, strict=True)) if any(cells)]
    filled = [place for place in used if upper[place]]
    if not filled or filled == used[:1] or upper[filled[0]].startswith("#") or upper[filled[0]].endswith(":"):
        return False
    names = [tuple(row[place] for row in lower) for place in used]
    is_needed = len(set(names)) < len(names) or not all(map(any, names[1:]))
    return is_needed or filled != used[: len(filled)] or len(filled) > max(2, 0.8 * len(used)) or are_units(lower[0])


def _are_dashes(row: Row) -> bool:
    return any(row) and not "".join(row).strip("-–")


def are_units(row: Row) -> bool:
    if _are_dashes(row):  # none has one
        return True
    units = sum(bool(_UNIT.fullmatch(cell)) and not looks_like_a_value(cell) for cell in row if not is_missing(cell))
    return 2 * units >= sum(not is_missing(cell) for cell in row) > 0 and not any(
        looks_like_a_value(cell) for cell in row
    )


def names_from(header: Sequence[Row], width: int) -> tuple[list[str], list[str]]:
    """A name for each column, which is "" where it has none, and a unit."""
    rows = [[" ".join(cell.split()) for cell in row] for row in header] or [[""] * width]
    units = [cell.strip("()[]-–") for cell in rows.pop()] if len(rows) > 1 and are_units(rows[-1]) else [""] * width
    *uppers, names = rows
    for upper in reversed(uppers):
        repeats = Counter(map(plain, names))
        is_whole = all(above or not name for above, name in zip(upper, names, strict=True))
        # A merged cell has its text at the left.
        spread = [next(filter(None, upper[place::-1]), "") for place in range(width)]
        names = [
            own
            if not name or name == own
            else f"{above} {name}".strip()
            if is_whole or repeats[plain(name)] > 1
            else name
            for own, above, name in zip(upper, spread, names, strict=True)
        ]
    return names, units


def told_apart(names: Sequence[str]) -> list[str]:
    taken: set[str] = set()
    told = []
    for place, name in enumerate(names):
        name = name or f"column {place + 1}"
        others = (f"{name} ({number})" for number in itertools.count(2))
        told.append(next(one for one in itertools.chain([name], others) if plain(one) not in taken))
        taken.add(plain(told[-1]))
    return told
