"""Frozen layers at the front of a network, which are computed once for every row and not at each step."""

import weakref
import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from neurowire.arrays import Array
from neurowire.data.preparation import EXAMPLES
from neurowire.data.splits import Split
from neurowire.engine.ops.sources import Source
from neurowire.engine.values import Value, in_order
from neurowire.engine.weights import FlatWeights
from neurowire.model.forward import Forward
from neurowire.network import memory

WORTH_KEEPING = 8  # multiplications for each number, below which computing again is as quick as reading
_SMALL = 2**26  # bytes of results, which may outlast their examples, as they must to serve the next fold


class _Computed(NamedTuple):
    values: list[Array]
    is_done: Array  # for each row


# The latest results, by the checksums of all that they depend on. An edit or a fold then does not repeat that work.
_computed: dict[tuple[int, ...], _Computed] = {}


def frozen_front(wanted: Sequence[Value], jittered: Value | None, rows: int) -> list[Value]:
    """The last values that training cannot change, where keeping them for every row is worth it and fits."""
    values = in_order(wanted)
    fixed = set()
    for value in values:
        varies = value.learns or value.is_random or value is jittered
        if not varies and all(x in fixed for x in value.inputs):
            fixed.add(value)
    front = dict.fromkeys(x for value in values if value not in fixed for x in value.inputs if x in fixed)
    worth = [x for x in front if _is_worth_keeping(x)]
    return worth if 4 * rows * sum(x.size for x in worth) < memory.BUDGET / 3 else []


def _is_worth_keeping(x: Value) -> bool:
    values = in_order([x])
    return any(value.weights for value in values) and sum(value.work for value in values) > WORTH_KEEPING * x.size


def computing_once(forward: Forward, weights: FlatWeights, arrays: dict[str, Array], split: Split) -> Iterator[float]:
    """Adds each value to `arrays`, in slices, yielding its progress. Unlabelled rows may soon be wanted too."""
    only_for_testing = np.setdiff1d(split.test, split.seen)
    rows = np.setdiff1d(np.arange(len(arrays[EXAMPLES])), only_for_testing)
    front = forward.wanted
    stride = min(2048, max(64, 2**22 // sum(value.size for value in front)))
    held = (weights[weight] for value in in_order(front) for weight in value.weights)
    sources = {EXAMPLES, *(value.name for value in in_order(front) if isinstance(value, Source))}
    read = (array for name, array in arrays.items() if name in sources)
    tried = forward(arrays, np.arange(len(arrays[EXAMPLES]))[:3])
    key = tuple(zlib.crc32(np.ascontiguousarray(array).data) for array in (*read, *held, *tried))
    kept, is_done = _computed.get(key) or _begin(key, front, arrays[EXAMPLES])
    rows = rows[~is_done[rows]]
    for start in range(0, len(rows), stride):
        some = rows[start : start + stride]
        for results in forward.in_slices(dict(arrays), some):
            for array, result in zip(kept, results or (), strict=False):
                array[some] = result
            yield start / len(rows)
        is_done[some] = True
    arrays |= {source.name: array for source, array in zip(stand_ins(front).values(), kept, strict=True)}


def _begin(key: tuple[int, ...], front: Sequence[Value], examples: Array) -> _Computed:
    values = [np.zeros((len(examples), *value.shape), np.float32) for value in front]
    _computed.clear()
    computed = _computed[key] = _Computed(values, np.zeros(len(examples), bool))
    if sum(array.nbytes for array in values) > _SMALL:
        weakref.finalize(examples, _computed.pop, key, None)
    return computed


def stand_ins(front: Sequence[Value]) -> Mapping[Value, Source]:
    return {value: Source(f"frozen/{place}", value.shape) for place, value in enumerate(front)}
