"""Whether rows that are offered as new are ones that a network has already seen."""

import numpy as np

from neurowire.arrays import Array
from neurowire.data.dataset import Dataset

HARMLESS = 0.02  # a share of the rows
_STRETCH = 64  # tokens, which two texts do not share by chance
_STRETCHES = 100
_NUMBERS_AT_ONCE = 2**22


def count_seen(x: Array, data: Dataset) -> int:
    """Of the examples that are among the training or validation rows. It is 0 if chance explains that many.

    Where columns have few values, different people have the same row. The rows that were seen show how often: a new
    row matches one of them about as often as one of them matches another (Good and Turing's estimate).
    """
    if x.shape[1:] != data.x.shape[1:]:
        return 0
    if isinstance(data.raw, str):
        return _count_seen_passages(x, data)
    rows = data.split.seen
    seen = _fingerprints(data.x)[rows]
    matches = int(np.isin(_fingerprints(x), seen).sum())
    if data.groups is not None:  # the copies within a subject or a block are not chance
        seen = seen[np.unique(data.groups[rows], return_index=True)[1]]
    counts = np.unique(seen, return_counts=True)[1]
    by_chance = 1 - np.count_nonzero(counts == 1) / len(seen)
    margin = HARMLESS + 3 * np.sqrt(by_chance * (1 - by_chance) / len(x))
    return matches if matches / len(x) > by_chance + margin else 0


def _count_seen_passages(x: Array, data: Dataset) -> int:
    """Going by a sample. Another text is cut at other places, so each stretch is sought anywhere in the one seen."""
    seen = data.x[data.split.seen].astype(np.uint32).astype(np.uint16).tobytes()
    ids = np.nan_to_num(x).ravel().astype(np.uint32).astype(np.uint16)
    starts = np.linspace(0, max(0, len(ids) - _STRETCH), _STRETCHES).astype(int)
    share = float(np.mean([ids[start : start + _STRETCH].tobytes() in seen for start in starts]))
    return round(share * len(x)) if share > HARMLESS else 0


def _fingerprints(x: Array) -> Array:
    """One number for each example, which is the same for equal examples."""
    flat = x.reshape(len(x), -1)
    multipliers = np.random.default_rng(0).integers(0, 2**63, flat.shape[1], np.uint64) | np.uint64(1)
    step = max(1, _NUMBERS_AT_ONCE // flat.shape[1])
    parts = []
    for start in range(0, len(flat), step):
        values = np.nan_to_num(flat[start : start + step].astype(np.float32), nan=-np.pi) + 0  # which makes −0 into 0
        parts.append(values.view(np.uint32).astype(np.uint64) @ multipliers)
    return np.concatenate(parts)
