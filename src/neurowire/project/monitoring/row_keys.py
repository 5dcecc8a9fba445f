"""Short keys by which a project knows its own rows in another file, without holding those rows.

As with `file/label_keys.py`, every key is mixed with a secret that is made from the data. The project never holds the
secret: each computer that has read the data remembers it.
"""

import hashlib
import math
import zlib
from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import Any

import numpy as np

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data.dataset import Dataset
from neurowire.data.preparation import Preparation

NO_KEY = 0
SECRET_BYTES = 32
_MOST_NUMBERS = 256  # of a picture or a sequence, that are looked at
_NUMBERS_AT_ONCE = 2**17
_SAMPLE = 100  # rows, from which the secret is made


class RowKey(IntEnum):
    """What a key is made from. A row with a corrected cell, or other spellings, still has some of its keys."""

    WHOLE = 0
    INPUTS = 1
    NUMBERS = 2
    WITHOUT_FIRST_THIRD = 3
    WITHOUT_SECOND_THIRD = 4
    WITHOUT_LAST_THIRD = 5
    FIRST_THIRD = 6
    SECOND_THIRD = 7
    LAST_THIRD = 8
    CATEGORIES = 9
    ID = 10
    SUBJECT = 11


def secret_of(data: Dataset) -> bytes:
    return hashlib.sha256(np.ascontiguousarray(data.x[:: len(data.x) // _SAMPLE + 1]).tobytes()).digest()


def row_keys(
    preparation: Preparation,
    x: Array,
    answers: Mapping[str, Array],
    ids: Sequence[Any] | None,
    subjects: Sequence[Any] | None,
    secret: bytes,
) -> Array:
    """(rows, keys), in the order of `RowKey`."""
    salt = np.frombuffer(secret, np.uint64)
    flat = x.reshape(len(x), -1)
    is_a_row = len(preparation.shape) == 1
    if not is_a_row:
        flat = flat[:, :: max(1, math.prod(preparation.shape) // _MOST_NUMBERS) | 1]
    places = np.arange(flat.shape[1])
    named = range(len(preparation.column_names) if is_a_row else 0)
    is_a_category = np.isin(places, [place for place in named if preparation.column_kind(place) == "category"])
    every = np.ones(len(places), bool)
    thirds = [places % 3 == third for third in range(3)]
    used = [every, every, ~is_a_category, *(~third for third in thirds), *thirds, is_a_category]
    sums = _sums(flat, np.array(used, np.uint64).T, salt[0])
    for target in preparation.targets:
        if target.is_in_the_data and target.name in answers:
            truth = target.as_truth(answers[target.name]).reshape(len(x), -1)
            of_the_answer = _sums(truth, np.ones((truth.shape[1], 1), np.uint64), salt[1])
            sums[:, [RowKey.WHOLE, RowKey.CATEGORIES]] += of_the_answer
    keys = np.full((len(x), len(RowKey)), NO_KEY, np.uint32)
    keys[:, : RowKey.ID] = _shortened(sums, salt[2])
    for key, cells in ((RowKey.ID, ids), (RowKey.SUBJECT, subjects)):
        if cells is not None:
            codes = np.fromiter(map(_code_of, as_texts(cells)), np.uint64, len(x))
            keys[:, key] = np.where(codes, _shortened(codes, salt[3]), NO_KEY)
    return keys


def as_texts(cells: Any) -> list[str]:
    return [str(cell) for cell in (cells.to_pylist() if hasattr(cells, "to_pylist") else cells)]


def _code_of(cell: str) -> int:
    """The same for 0042 and 42.0, as a spreadsheet may save either. A blank gives 0."""
    text = cell.strip().casefold().removesuffix(".0")
    return zlib.crc32((text.lstrip("0") or text[:1]).encode(errors="replace"))


def _sums(values: Array, used: Array, salt: np.uint64) -> Array:
    """A hash of each value and its place, summed over the places that each column of `used` marks.

    A missing value adds nothing, so padding a sequence does not change its keys.
    """
    salts = _mixed(np.arange(values.shape[1], dtype=np.uint64) + salt)
    step = max(1, _NUMBERS_AT_ONCE // values.shape[1])
    sums = np.empty((len(values), used.shape[1]), np.uint64)
    for start in range(0, len(values), step):
        waiting.give_way()
        with np.errstate(over="ignore"):
            some = values[start : start + step].astype(np.float32, order="C") + 0  # which makes −0 into 0
        hashes = _mixed(some.view(np.uint32) + salts)
        hashes[np.isnan(some)] = 0
        sums[start : start + step] = hashes @ used
    return sums


def _mixed(numbers: Array) -> Array:
    """Every bit of the result depends on every bit given. The constants are SplitMix64's."""
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        numbers = (numbers ^ (numbers >> np.uint64(shift))) * np.uint64(multiplier)
    return np.asarray(numbers ^ (numbers >> np.uint64(31)))


def _shortened(numbers: Array, salt: np.uint64) -> Array:
    return np.asarray(np.maximum(1, _mixed(_mixed(numbers ^ salt) + salt) >> np.uint64(32)), np.uint32)
