"""With no backward pass, a value is dead once its last reader has run. Its array, still in cache, can hold another."""

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence

from neurowire.engine.ops.activation import Activate
from neurowire.engine.ops.arranging import Place
from neurowire.engine.ops.convolution import DepthwiseConvolution
from neurowire.engine.ops.elementwise import Sum
from neurowire.engine.ops.normalisation import LayerNorm, ScaleAndShift
from neurowire.engine.ops.pooling import MaxPool
from neurowire.engine.ops.turned import ChannelsAsExamples, Turned, TurnedBack
from neurowire.engine.ops.weighted_sum import WeightedSum
from neurowire.engine.values import Value

# Each of these writes the whole of its own array at every step, and keeps no view of its inputs' arrays.
_OVERWRITING = (
    WeightedSum | DepthwiseConvolution | Activate | Sum | ScaleAndShift | LayerNorm | MaxPool | Turned | TurnedBack
)


def donors(values: Sequence[Value], wanted: Sequence[Value], instead: Mapping[Value, Value]) -> dict[Value, Value]:
    """For some of the `values`, in their order: an earlier one whose array it can take over."""
    inputs = {value: dict.fromkeys(instead.get(x, x) for x in value.inputs) for value in values}
    last_readers = {x: value for value in values for x in inputs[value]}
    kept = {instead.get(value, value) for value in wanted}
    kept.update(x for value in values if _array_kind(value) is None for x in (value, *inputs[value]))
    dead: dict[Hashable, list[Value]] = defaultdict(list)
    found = {}
    for value in values:
        if spare := dead[_array_kind(value)]:
            found[value] = spare.pop()
        for x in inputs[value]:
            if last_readers[x] is value and x not in kept:
                dead[_array_kind(x)].append(x)
    return found


def _array_kind(value: Value) -> Hashable | None:
    """Values of one kind can take turns with an array. Those of no kind keep their own arrays, and their inputs'."""
    operation = value.plain if isinstance(value, ChannelsAsExamples) else value
    if isinstance(operation, Place):  # whose border is written only once
        return value.shape, operation.fill, tuple((x.shape, corner) for x, corner in operation.parts)
    return math.prod(value.shape) if isinstance(value, _OVERWRITING) else None
