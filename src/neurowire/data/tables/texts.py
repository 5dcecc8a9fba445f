"""Work on a whole column of text that would be slow if it were done cell by cell."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow.compute as pc

from neurowire.arrays import Array
from neurowire.data.tables.grid import Texts

_SAMPLE = 2000


def _bytes_of(texts: Texts) -> tuple[Array, Array]:
    """The bytes that hold the cells; and where each cell starts among them, and the last one ends."""
    _, bounds, letters = texts.buffers()
    return np.frombuffer(letters or b"", np.uint8), np.frombuffer(bounds, np.int32, len(texts) + 1, 4 * texts.offset)


def stripped(texts: Texts) -> Texts:
    """Without spaces around them. A column of printable ASCII with no space in it is not copied."""
    letters, bounds = _bytes_of(texts)
    lowest = letters[bounds[0] : bounds[-1]].view(np.int8).min(initial=127)  # bytes beyond ASCII are then negative
    return texts if lowest > ord(" ") else pc.utf8_trim_whitespace(texts)


def are_filled(texts: Texts) -> Array:
    """Whether each has anything at all in it."""
    _, bounds = _bytes_of(texts)
    return np.asarray(bounds[1:] > bounds[:-1])


def ends_in_a_digit(texts: Texts) -> Array:
    letters, bounds = _bytes_of(texts)
    if not len(letters):
        return np.zeros(len(texts), bool)
    last = letters.take(bounds[1:] - 1)
    return np.asarray(are_filled(texts) & (last >= ord("0")) & (last <= ord("9")))


def for_each_distinct(texts: Texts, work: Callable[[Texts], Array]) -> Array:
    """What `work` gives for each cell. If a sample has repeats, it is given each different text only once."""
    sample = texts.take(np.arange(0, len(texts), len(texts) // _SAMPLE + 1))
    if len(pc.unique(sample)) > 0.99 * len(sample):
        return work(texts)
    encoded = pc.dictionary_encode(texts)
    return np.asarray(work(encoded.dictionary)[np.asarray(encoded.indices)])


def without_ending(texts: Texts, ending: str, after_letters: int) -> Texts:
    """The ending stays unless at least that many letters come just before it."""
    if not pc.any(pc.ends_with(texts, ending)).as_py():
        return texts  # which saves the milliseconds that it takes to compile each \pL
    return pc.replace_substring_regex(texts, rf"(\pL{{{after_letters}}}){re.escape(ending)}$", r"\1")
