"""Cells that list the options that were ticked, such as `cough;fever` or `1,3`."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from neurowire.arrays import Array
from neurowire.data.tables.columns.categories import commonest_spellings, label_keys
from neurowire.data.tables.grid import Texts

_PLAIN_MARKS = ";|\n,"
_OTHER_MARKS = "/+ "  # which are more often part of an option than between two
_ANY_MARKS = r"[\s;|,/+.]+"
_CUT = "\x1f"
_MOST_WORDS = 8  # in the average option
_MOST_CELLS = 2000  # different ones, to choose the separators by
_FEWEST_CELLS = 3  # different ones, to show that two options never come apart
_SHORT_NUMBERS = re.compile(r"\d\d?(,[1-9]\d?)?")


@dataclass(frozen=True, eq=False)
class Ticks:
    """Every tick in some cells."""

    options: Texts  # the commonest spelling of each, in order
    cells: Array  # for each tick, its cell
    places: Array  # and its option

    @classmethod
    def in_cells(cls, texts: Texts, separators: str, join_halves: bool = False) -> "Ticks":
        items, cells = _items(texts, separators)
        encoded = pc.dictionary_encode(items)
        spellings = encoded.dictionary
        spelt = np.asarray(encoded.indices)
        keys = np.asarray(pc.dictionary_encode(label_keys(spellings)).indices)
        best = commonest_spellings(keys, np.bincount(spelt, minlength=len(spellings)))
        in_natural_order = pc.utf8_lower(pc.replace_substring_regex(spellings.take(best), r"^(\d)$", r"0\1"))
        best = best[np.asarray(pc.sort_indices(in_natural_order))]
        places = np.argsort(keys[best])[keys][spelt]
        ticks = cls(spellings.take(best), cells, places)
        ticks = ticks._with_halves_joined(texts) if join_halves else ticks
        once_each = np.unique(ticks.cells * len(ticks.options) + ticks.places)
        return cls(ticks.options, *np.divmod(once_each, max(1, len(ticks.options))))

    def _with_halves_joined(self, texts: Texts) -> "Ticks":
        """An option such as "Aches, pains or stiffness" is cut at its comma, but its halves never come apart."""
        counts = np.bincount(self.places)
        are_neighbours = self.cells[1:] == self.cells[:-1]
        neighbours = (self.places[:-1].astype(np.int64) * len(counts) + self.places[1:])[are_neighbours]
        keys, together = np.unique(neighbours, return_counts=True)
        firsts, seconds = np.divmod(keys, max(1, len(counts)))
        are_halves = (together >= _FEWEST_CELLS) & (together == counts[firsts]) & (together == counts[seconds])
        if not are_halves.any():
            return self
        names = self.options.to_pylist()
        written = "\n".join(texts[:_MOST_CELLS].to_pylist())
        following = {
            first: second
            for first, second in zip(firsts[are_halves].tolist(), seconds[are_halves].tolist(), strict=True)
            if f"{names[first]}, {names[second]}" in written and not names[second].isdigit()
        }
        is_kept = ~np.isin(np.arange(len(names)), list(following.values()))
        for start in np.flatnonzero(is_kept).tolist():
            place = start
            while place in following:
                place = following[place]
                names[start] += f", {names[place]}"
        kept = is_kept[self.places]
        return Ticks(pa.array(names).filter(is_kept), self.cells[kept], (np.cumsum(is_kept) - 1)[self.places[kept]])


def spellings_of(options: Sequence[str], separators: str) -> dict[str, str]:
    """The option that each stands for. One that has a separator in it is also known by its halves."""
    halves, places = _items(pa.array(options, pa.string()), separators)
    by_half = {half: options[place] for half, place in zip(halves.to_pylist(), places.tolist(), strict=True)}
    return by_half | {option: option for option in options}


def _items(texts: Texts, separators: str) -> tuple[Texts, Array]:
    """Each item, and its cell. Nothing is cut between round brackets, and a program's `["a", "b"]` loses its marks."""
    marks = re.escape(separators).replace("\\\n", r"\n").replace("\\ ", " ")
    texts = pc.replace_substring_regex(texts, r"(?s)^[\[{](.*)[\]}]$", r"\1")
    ended = pc.binary_join_element_wise(texts, separators[0], "")
    parts = pc.split_pattern(
        pc.replace_substring_regex(ended, rf"((?:\([^()]*\)|[^{marks}])*)[{marks}]", rf"\1{_CUT}"), _CUT
    )
    items = pc.utf8_trim(pc.utf8_trim_whitespace(parts.flatten()), "\"'")
    is_given = pc.not_equal(items, "")
    return items.filter(is_given), np.asarray(pc.list_parent_indices(parts).filter(is_given))


def separators_in(texts: Texts) -> str:
    """Those that cut these cells into the fewest different options. So "Yes, often;Never" keeps its comma."""
    texts = pc.unique(texts)[:_MOST_CELLS]
    used = {mark for mark in _PLAIN_MARKS + _OTHER_MARKS if pc.any(pc.match_substring(texts, mark)).as_py()}
    if used & set(_PLAIN_MARKS):
        ways = [_PLAIN_MARKS, *(marks for marks in (";|\n", ",") if used & set(marks))]
    else:
        ways = [_PLAIN_MARKS + mark for mark in _OTHER_MARKS if mark in used] or [_PLAIN_MARKS]
    if _are_half_converted(texts):
        ways.append(_PLAIN_MARKS + ".")
    return min(ways, key=lambda marks: len(pc.unique(pc.utf8_lower(_items(texts, marks)[0]))))


def _are_half_converted(texts: Texts) -> bool:
    """A spreadsheet takes 1,3 for a number, which it may save as 1.3, and leaves 1,3,4 as text."""
    has_point = pc.match_substring(texts, ".")
    are_numbers = pc.all(pc.match_substring_regex(texts.filter(has_point), r"^\d\d?\.\d\d?$")).as_py()
    return bool(are_numbers and pc.any(pc.match_substring_regex(texts, r"^\d+(,\d+){2,}$")).as_py())


def with_known_options_apart(texts: Texts, separators: str, known: Sequence[str]) -> Texts:
    """For a new file, in which "cough fever" is two options if it is not one, and each of its words is."""
    names = {option.lower() for option in known}
    items, cells = _items(texts, separators)
    apart = {}
    for item in pc.unique(items).to_pylist():
        words = re.split(_ANY_MARKS, item.lower())
        if item.lower() not in names and names.issuperset(words):
            apart[item] = words
    if not apart:
        return texts
    by_cell: list[list[str]] = [[] for _ in range(len(texts))]
    for cell, item in zip(cells.tolist(), items.to_pylist(), strict=True):
        by_cell[cell] += apart.get(item, [item])
    return pa.array(map(separators[0].join, by_cell), pa.string())


def are_lists(sample: Texts, is_number: Array) -> bool:
    """Whether a few options come again and again, in different company. Names, places and sentences do not."""
    has_marks = np.asarray(pc.match_substring_regex(sample, f"[{_PLAIN_MARKS}{_OTHER_MARKS}]"))
    marked = pc.unique(sample.filter(has_marks))
    if not len(marked):
        return False
    could_be_numbers = len(pc.unique(sample.filter(has_marks & is_number))) > 0.8 * len(marked)
    if could_be_numbers and not _may_be_options(pc.unique(sample.filter(is_number)).to_pylist()):
        return False
    separators = separators_in(sample)
    items, cells = _items(pc.unique(pc.utf8_lower(sample)), separators)
    by_cell: dict[int, list[str]] = {}
    for cell, item in zip(cells.tolist(), items.to_pylist(), strict=True):
        by_cell.setdefault(cell, []).append(item)
    lists = set(map(tuple, by_cell.values()))
    several = [one for one in lists if len(one) > 1]
    if not several or sum(len(set(one)) < len(one) for one in several) > 0.05 * len(several):
        return False
    company = Counter(item for one in set(map(frozenset, lists)) for item in one)
    recurring = {item for item, count in company.items() if count > 1}
    firsts = {one[0] for one in lists}
    later = [item for one in several for item in one[1:]]
    alone = {one[0] for one in lists if len(one) == 1}
    if len(recurring) < 2 or np.mean([len(item.split()) for item in recurring]) > _MOST_WORDS:
        return False
    if set(separators) & set(_OTHER_MARKS) and (len(several) < len(recurring) or len(alone) < 0.6 * len(recurring)):
        return False
    is_unplaced = np.mean([item in firsts for item in later]) >= 0.5  # as a state is not, after its town
    return bool(is_unplaced and sum(map(company.__getitem__, recurring)) >= 0.75 * company.total())


def _may_be_options(numbers: list[str]) -> bool:
    """Decimals would soon have a 2,2, or would end in only a few ways, as 1,5 and 2,5 do."""
    if not all(map(_SHORT_NUMBERS.fullmatch, numbers)):
        return False
    ticked = [list(map(int, text.split(","))) for text in numbers]
    pairs = [one for one in ticked if len(one) == 2]
    lasts = {last for _, last in pairs}
    firsts = {one[0] for one in ticked}
    are_in_order = all(first < last for first, last in pairs)
    are_as_clicked = all(first != last for first, last in pairs) and any(one[::-1] in pairs for one in pairs)
    return (
        len(pairs) >= 3 and len(lasts) >= 2 and (are_in_order or are_as_clicked) and lasts <= firsts | {max(firsts) + 1}
    )


def could_be_decimals(texts: Sequence[str]) -> bool:
    """Whether no cell has more than two options, so that a list such as 1,3 is in doubt."""
    several = [text for text in texts if re.search(r"\d\D+\d", text)]
    return bool(several) and all(map(_SHORT_NUMBERS.fullmatch, several))
