"""Which part of the input one number of a feature map can see.

A mask of places goes backwards through the engine's values, as blame does, so it follows branches and loops too.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from neurowire.arrays import Array
from neurowire.engine.ops.activation import Activate
from neurowire.engine.ops.arranging import ChannelSlice, Crop, Place, Reshaped, Stack, TimeStep
from neurowire.engine.ops.attention import Attention
from neurowire.engine.ops.convolution import Convolution, DepthwiseConvolution, TransposedConvolution
from neurowire.engine.ops.elementwise import AddBias, ChannelMask, InvertedDropout, Sum
from neurowire.engine.ops.embedding import AddPositions, LookUp
from neurowire.engine.ops.masking import Reversed, SequenceMask
from neurowire.engine.ops.normalisation import BatchNorm, LayerNorm, ScaleAndShift
from neurowire.engine.ops.pooling import MaxPool, Upsample
from neurowire.engine.ops.recurrent import GRURecurrence, LSTMRecurrence, Recurrent, SimpleRecurrence
from neurowire.engine.values import Value, in_order
from neurowire.engine.weights import Shape
from neurowire.network.lowering import Lowered

Reach = Iterable[tuple[Value, Array]]  # for each input of a value: which of its places are read


def receptive_field(lowered: Lowered, start: Value, places: tuple[int | slice, ...]) -> Array:
    """True at each of the example's places that can change a value at some places of its own, whatever the weights."""
    masks = {start: _blank(start)}
    masks[start][places] = True
    for value in reversed(in_order([start])):
        if value in masks and masks[value].any():
            for x, mask in RULES.get(type(value), _everywhere)(value, masks[value]):
                masks[x] = np.asarray(masks.get(x, False) | mask)
    return masks.get(lowered.examples, _blank(lowered.examples))


def bounds(field: Array) -> tuple[slice, ...]:
    """The smallest box round a field, or round everything if the field is empty."""
    return tuple(slice(int(at.min()), int(at.max()) + 1) if len(at) else slice(0, None) for at in np.nonzero(field))


def _blank(value: Value) -> Array:
    return np.zeros(value.shape[:-1], bool)


def _everywhere(value: Value, mask: Array) -> Reach:
    return [(x, ~_blank(x)) for x in value.inputs]


def _in_place(value: Value, mask: Array) -> Reach:
    return [(x, mask) for x in value.inputs if x.shape[:-1] == mask.shape]


def _spread(mask: Array, sides: Shape, size: Shape, stride: Shape, dilation: int = 1) -> Array:
    """From the places where a window stops to those that it covers there, one axis at a time."""
    for axis, side in enumerate(sides):
        stops = np.moveaxis(mask, axis, 0)
        covered = np.zeros((side, *stops.shape[1:]), bool)
        if len(stops) == 1:  # a window over a whole recording may be thousands of steps long
            covered[: size[axis] * dilation : dilation] = stops
        else:
            for offset in range(size[axis]):
                covered[offset * dilation :: stride[axis]][: len(stops)] |= stops
        mask = np.moveaxis(covered, 0, axis)
    return mask


def _through_a_window(value: Convolution | DepthwiseConvolution, mask: Array) -> Reach:
    window = value.window
    strides = (window.stride,) * mask.ndim
    return [(x, _spread(mask, x.shape[:-1], window.size, strides, window.dilation)) for x in value.inputs]


def _through_stamping(value: TransposedConvolution, mask: Array) -> Reach:
    window = value.window
    stamping = _blank(value.x)
    height, width = stamping.shape
    for row, column in np.ndindex(window.size):
        stamping |= mask[row * window.dilation :: window.stride, column * window.dilation :: window.stride][
            :height, :width
        ]
    return [(value.x, stamping)]


def _through_cropping(value: Crop, mask: Array) -> Reach:
    whole = _blank(value.x)
    whole[tuple(slice(start, start + side) for start, side in zip(value.corner, mask.shape, strict=True))] = mask
    return [(value.x, whole)]


def _through_reversal(value: Reversed, mask: Array) -> Reach:
    """Where the sequences differ in length, so does the step that each one comes from."""
    return _everywhere(value, mask) if value.length else [(value.x, mask[::-1])]


def _through_attention(value: Attention, mask: Array) -> Reach:
    return [(x, _up_to(mask)) for x in (value.q, value.k, value.v)] if value.causal else _everywhere(value, mask)


def _up_to(mask: Array) -> Array:
    """Every step up to the last that is in the mask."""
    return np.logical_or.accumulate(mask[::-1])[::-1]


def _through_max_pooling(value: MaxPool, mask: Array) -> Reach:
    return [(value.x, _spread(mask, value.x.shape[:-1], value.patch, value.strides))]


def _through_upsampling(value: Upsample, mask: Array) -> Reach:
    source = _blank(value.x)
    source[tuple(at // value.window.stride for at in np.nonzero(mask))] = True
    return [(value.x, source)]


def _through_placing(value: Place, mask: Array) -> Reach:
    for x, corner in value.parts:
        region = tuple(slice(start, start + side) for start, side in zip(corner, x.shape[:-1], strict=False))
        yield x, np.asarray(mask[region])


def _through_reshaping(value: Reshaped, mask: Array) -> Reach:
    numbers = np.broadcast_to(mask[..., None], value.shape)
    return [(value.x, np.asarray(numbers.reshape(value.x.shape).any(axis=-1)))]


def _through_recurrence(value: Recurrent, mask: Array) -> Reach:
    """A step's state has heard every step up to it."""
    return [(value.x, _up_to(mask))] if value.every_step else _everywhere(value, mask)


def _through_stacking(value: Stack, mask: Array) -> Reach:
    return [(x, np.asarray(is_seen)) for x, is_seen in zip(value.inputs, mask, strict=True)]


def _through_one_step(value: TimeStep, mask: Array) -> Reach:
    return [(value.x, np.arange(value.x.shape[0]) == value.step)]


_PLACE_BY_PLACE = (
    *(Activate, Sum, InvertedDropout, ChannelMask, ChannelSlice, SequenceMask),
    *(ScaleAndShift, BatchNorm, LayerNorm, AddBias, AddPositions, LookUp),
)
# A primitive with no rule is taken to read every place of its inputs.
RULES: dict[type[Value], Callable[[Any, Array], Reach]] = {
    **dict.fromkeys(_PLACE_BY_PLACE, _in_place),
    **dict.fromkeys((Convolution, DepthwiseConvolution), _through_a_window),
    **dict.fromkeys((SimpleRecurrence, GRURecurrence, LSTMRecurrence), _through_recurrence),
    TransposedConvolution: _through_stamping,
    Crop: _through_cropping,
    Reversed: _through_reversal,
    Attention: _through_attention,
    MaxPool: _through_max_pooling,
    Upsample: _through_upsampling,
    Place: _through_placing,
    Reshaped: _through_reshaping,
    Stack: _through_stacking,
    TimeStep: _through_one_step,
}
