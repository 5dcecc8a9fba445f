"""Results that lie beyond what was measured, such as `<5` or `>60`. Each is read as its limit, and marked."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from neurowire.arrays import Array
from neurowire.data.tables.grid import Texts

MARKS = {"<": -1, ">": 1}
_BELOW = r"^(?:[<≤]=?|=<|(?i:less than|under|below))\s*([-.,]?\d.*)$"
_ABOVE = r"^(?:(?:[>≥]=?|=>|(?i:more than|greater than|over|above))\s*([-.,]?\d.*)|([\d.,]+) ?\+)$"


def without_signs(texts: Texts, unread: Array) -> tuple[Texts, Array | None]:
    """With each limit as a bare number; and one of the `MARKS` or 0 for each cell, or None if there are no limits.

    It looks only at the cells that are `unread`, a mask.
    """
    if not unread.any():
        return texts, None
    encoded = pc.dictionary_encode(texts.filter(unread))
    distinct = encoded.dictionary
    is_below, is_above = (np.asarray(pc.match_substring_regex(distinct, form)) for form in (_BELOW, _ABOVE))
    if not (is_below | is_above).any():
        return texts, None
    bare = pc.replace_substring_regex(pc.replace_substring_regex(distinct, _BELOW, r"\1"), _ABOVE, r"\1\2")
    marks = np.zeros(len(texts), np.int8)
    marks[unread] = np.select([is_below, is_above], [MARKS["<"], MARKS[">"]])[np.asarray(encoded.indices)]
    return pc.replace_with_mask(texts, pa.array(unread), bare.take(encoded.indices)), marks
