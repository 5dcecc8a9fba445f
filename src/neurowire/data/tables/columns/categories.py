"""When two spellings are one category, and when they are different codes."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from neurowire.arrays import Array
from neurowire.data.tables.grid import Texts
from neurowire.data.tables.texts import without_ending

SPELT_OUT = {"y": "yes", "n": "no", "m": "male", "f": "female"}
Variants = dict[str, int]  # the spellings that share a key, and the rows that have each

_LONGEST_CODE = 8  # letters
_COMMON = 5  # rows
_ALLELES = re.compile(r"(?:([a-z])[/|]?\1[-/,;]?)+", re.IGNORECASE)  # such as Aa, or AaBb
_DECIMAL = re.compile(r"\d+[.,]\d+")
_FRACTION = r"^\d+[.,]\d*[1-9]"


def label_keys(labels: Texts, exact: bool = False) -> Texts:
    """What is left of labels without their case, spacing and any full stop at the end, with 1.0 as 1 and Y as yes.

    `exact` labels are left as they are.
    """
    keys = pc.utf8_normalize(labels, "NFKD")  # an accent is the same, typed on its letter or after it
    if exact:
        return keys
    keys = without_ending(pc.utf8_lower(keys), ".", after_letters=1)
    keys = pc.replace_substring_regex(keys, r"[\s\x{200b}]+|^(-?\d+)[.,]0+$", r"\1")
    return pc.coalesce(pa.array(SPELT_OUT.values()).take(pc.index_in(keys, pa.array(list(SPELT_OUT)))), keys)


def places_among(labels: Texts, known: Sequence[Any], exact: bool = False) -> Array:
    """For each label, its place among those that are known, or one past the end."""
    mine = label_keys(labels, exact)
    theirs = label_keys(pa.array(map(str, known), pa.string()), exact)
    # A spreadsheet may have dropped a code's leading zeros.
    bare = (pc.replace_substring_regex(keys, r"^0+(\d+)$", r"\1") for keys in (mine, theirs))
    return np.asarray(pc.coalesce(pc.index_in(mine, theirs), pc.index_in(*bare)).fill_null(len(known)))


def commonest_spellings(keys: Array, counts: Array) -> Array:
    """For each key in turn, the place of the spelling that has it most often."""
    order = np.lexsort((-counts, keys))
    return order[np.flatnonzero(np.diff(keys[order], prepend=-1))]


def short_variants(spellings: Texts, keys: Texts, counts: Array) -> list[Variants]:
    """The spellings that would be merged, where they are short enough to be codes and are not a word such as yes."""
    places = np.asarray(pc.dictionary_encode(keys).indices)
    is_shared = np.bincount(places)[places] > 1
    is_short = np.asarray(pc.utf8_length(keys)) <= _LONGEST_CODE
    is_a_word = np.asarray(pc.is_in(keys, pa.array([*SPELT_OUT.values(), "true", "false"])))
    found: defaultdict[int, Variants] = defaultdict(dict)
    for place in np.flatnonzero(is_shared & is_short & ~is_a_word).tolist():
        found[places[place]][spellings[place].as_py()] = int(counts[place])
    return list(found.values())


def are_codes(merged: Sequence[Variants], spellings: Texts, counts: Array) -> bool:
    """Whether their form shows that some of a column's variants mean different things."""
    if not merged:
        return False
    if any(map(_differ_in_digits, merged)) or any(map(_have_telling_capitals, merged)):
        return True
    has_fractions = pc.any(pc.match_substring_regex(spellings, _FRACTION)).as_py()
    for variants in merged:
        decimals = sum(bool(_DECIMAL.fullmatch(spelling)) for spelling in variants)
        if decimals > 1 or (decimals and has_fractions):  # 250.0 is not 250.00, though 1.0 is 1 among whole numbers
            return True
    alleles = [variants for variants in merged if all(map(_ALLELES.fullmatch, variants))]
    genotyped = sum(count for variants in alleles for count in variants.values())
    filled = counts[np.asarray(pc.not_equal(spellings, ""))].sum()
    return bool(genotyped > filled / 2)


def _differ_in_digits(variants: Variants) -> bool:
    """As "1 2" and "12" do."""
    return len({tuple(re.findall(r"(?<![.,\d])\d+", spelling)) for spelling in variants}) > 1


def _have_telling_capitals(variants: Variants) -> bool:
    """Nobody types both CcDEe and ccDEe again and again by mistake."""
    irregular = {
        spelling.replace(" ", "")
        for spelling, count in variants.items()
        if count >= _COMMON and spelling not in (spelling.lower(), spelling.upper(), spelling.title())
    }
    return len(irregular) > 1


def common_variants(merged: Sequence[Variants]) -> list[list[str]]:
    """Those that are too frequent to be slips of the finger."""
    common = ([spelling for spelling, count in variants.items() if count >= _COMMON] for variants in merged)
    return [spellings for spellings in common if len(spellings) > 1]


def differ_in_outcome(variants: Array, outcomes: Array) -> bool:
    """Whether the rows of each spelling have other outcomes than chance would give them (Kruskal–Wallis).

    A test that slips would pass about once in ten thousand times.
    """
    _, variants, sizes = np.unique(variants, return_inverse=True, return_counts=True)
    _, places, ties = np.unique(outcomes, return_inverse=True, return_counts=True)
    if len(sizes) < 2 or len(ties) < 2:
        return False
    ranks = (np.cumsum(ties) - ties / 2)[places]
    means = np.bincount(variants, ranks) / sizes
    statistic = sizes @ np.square(means - ranks.mean()) / ranks.var(ddof=1)
    return bool(statistic > 12 + 3 * (len(sizes) - 1))  # close to the 0.9999 quantile of chi-squared
