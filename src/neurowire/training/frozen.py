"""Frozen layers at the front of a network, which are computed once for every row and not at each step."""

import weakref
import zlib
from collections.abc import Iterator, Mapping, Sequence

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
# For each array of examples: the frozen layers' last results, so that an edit after them does not repeat that work.
_computed: dict[int, tuple[list[int], list[Array]]] = {}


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


def computing_once(
    front: Sequence[Value], weights: FlatWeights, arrays: dict[str, Array], split: Split
) -> Iterator[float]:
    """Adds each value to `arrays`, in slices, yielding its progress. Unlabelled rows may soon be wanted too."""
    only_for_testing = np.setdiff1d(split.test, split.seen)
    rows = np.setdiff1d(np.arange(len(arrays[EXAMPLES])), only_for_testing)
    forward = Forward(front, weights)
    stride = max(64, 2**22 // sum(value.size for value in front))
    held = (weights[weight] for value in in_order(front) for weight in value.weights)
    key = [zlib.crc32(np.ascontiguousarray(array).data) for array in (rows, *held, *forward(arrays, rows[:3]))]
    examples = id(arrays[EXAMPLES])
    known = _computed.get(examples)
    if known and known[0] == key:
        kept = known[1]
    else:
        kept = [np.zeros((len(arrays[EXAMPLES]), *value.shape), np.float32) for value in front]
        for some in np.split(rows, range(stride, len(rows), stride)):
            for results in forward.in_slices(dict(arrays), some):
                for array, result in zip(kept, results or (), strict=False):
                    array[some] = result
                yield float(np.searchsorted(rows, some[0]) / len(rows))
        weakref.finalize(arrays[EXAMPLES], _computed.pop, examples, None)
        _computed[examples] = key, kept
    arrays |= {source.name: array for source, array in zip(stand_ins(front).values(), kept, strict=True)}


def stand_ins(front: Sequence[Value]) -> Mapping[Value, Source]:
    return {value: Source(f"frozen/{place}", value.shape) for place, value in enumerate(front)}
