"""Finding the examples that are copies of each other, even where one has been resized or saved again."""

import numpy as np

from neurowire.arrays import Array
from neurowire.data.likeness import joined

_CELLS = 8
_NEIGHBOURS = 24
_LEEWAY = 5
_LIKENESS = 0.17


def originals(x: Array) -> Array:
    """For each example, the first of those that are the same as it."""
    firsts: dict[int, int] = {}
    found = np.array([firsts.setdefault(hash(one.tobytes()), row) for row, one in enumerate(x)])
    if x.dtype != np.uint8 or x.ndim < 3 or min(x.shape[1:3]) < 2 * _CELLS:
        return found
    rows = np.fromiter(firsts.values(), int)
    sketches = np.concatenate([sketches_of(x[rows[start : start + 512]]) for start in range(0, len(rows), 512)])
    order = np.argsort(sketches @ np.linspace(0.2, 1, _CELLS**2, dtype=np.float32))
    rows = rows[order]
    sketches = sketches[order]
    pairs = [(found, np.arange(len(x)))]
    for apart in range(1, min(_NEIGHBOURS, len(rows))):
        near = np.flatnonzero(np.abs(sketches[apart:] - sketches[:-apart]).max(axis=1) <= _LEEWAY)[: len(rows) // 2]
        same = [
            a
            for a in near
            if np.abs(x[rows[a]].astype(np.int16) - x[rows[a + apart]]).mean() <= min(9, _LIKENESS * x[rows[a]].std())
        ]
        pairs.append((rows[same], rows[np.array(same, int) + apart]))
    return joined(len(x), *(np.concatenate(side) for side in zip(*pairs, strict=True)))


def sketches_of(x: Array) -> Array:
    """The mean of each cell of a coarse grid."""
    down = x.shape[1] // _CELLS
    across = x.shape[2] // _CELLS
    rows = x[:, : down * _CELLS, : across * _CELLS].reshape(len(x), _CELLS, down, -1).sum(axis=2, dtype=np.float32)
    return np.asarray(rows.reshape(len(x), _CELLS**2, -1).mean(axis=2) / down)


def firsts_of(names: Array) -> Array:
    """For each, the first place that has its name. A blank stands alone."""
    _, firsts, places = np.unique(names, return_index=True, return_inverse=True)
    return np.where(names == "", np.arange(len(names)), firsts[places])
