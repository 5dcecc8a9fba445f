"""Each of the engine's primitives as ONNX operators, so that every layer's export comes from its primitives.

A value is (rows, channels, …) there.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper

from neurowire.data.preparation import EXAMPLES
from neurowire.engine.ops import (
    activation,
    arranging,
    convolution,
    elementwise,
    masking,
    normalisation,
    pooling,
    ramps,
    recurrent,
    sources,
    weighted_sum,
)
from neurowire.engine.values import Value
from neurowire.engine.weights import Shape
from neurowire.exchange import gates
from neurowire.exchange.onnx_out.graph import Graph
from neurowire.exchange.onnx_out.tokens import TOKEN_RULES


def _per_channel(array: Any, value: Value) -> Any:
    return np.asarray(array, np.float32).reshape(-1, *[1] * (len(value.shape) - 1))


def _weighted_sum(graph: Graph, y: weighted_sum.WeightedSum) -> str:
    products = [graph.op("MatMul", graph.row(x), graph.weights[w].reshape(-1, y.size)) for x, w in y.terms]
    return graph.total([*products, graph.weights[y.bias]])


def _convolution(graph: Graph, y: convolution.Convolution) -> str:
    size = y.window.size
    parts = list[str]()
    for x, w in y.terms:
        kernel = np.moveaxis(graph.weights[w].reshape(*size, *w.shape[-2:]), (-1, -2), (0, 1))
        parts.append(
            graph.op(
                "Conv",
                x,
                kernel,
                *([graph.weights[y.bias]] if not parts else []),
                strides=[y.window.stride] * len(size),
                dilations=[y.window.dilation] * len(size),
            )
        )
    return graph.total(parts)


def _transposed_convolution(graph: Graph, y: convolution.TransposedConvolution) -> str:
    window = y.window
    return graph.op(
        "ConvTranspose",
        y.x,
        graph.weights[y.w].transpose(3, 2, 0, 1),
        strides=[window.stride] * 2,
        dilations=[window.dilation] * 2,
        output_padding=[y.gap] * 2,
    )


def _crop(graph: Graph, y: arranging.Crop) -> str:
    corner = np.array(y.corner)
    return graph.op("Slice", y.x, corner, corner + y.shape[:-1], 2 + np.arange(len(corner)))


def _reversed(graph: Graph, y: masking.Reversed) -> str:
    steps = np.arange(y.shape[0])
    if not y.length:
        return graph.op("Gather", y.x, steps[::-1], axis=2)
    length = graph.op("Cast", graph.op("Unsqueeze", y.length, np.array([2])), to=onnx.TensorProto.INT64)
    sources = graph.op("Where", graph.op("Less", steps, length), graph.op("Sub", length, steps + 1), steps)
    return graph.op("GatherElements", y.x, graph.op("Expand", sources, graph.op("Shape", y.x)), axis=2)


def _depthwise(graph: Graph, y: convolution.DepthwiseConvolution) -> str:
    size = y.window.size
    channels = y.shape[-1]
    strides = [y.window.stride] * len(y.window.size)
    if isinstance(y.w, float | int):
        whole = size == y.x.shape[:-1]
        mean = (
            graph.op("GlobalAveragePool", y.x)
            if whole
            else graph.op("AveragePool", y.x, kernel_shape=size, strides=strides)
        )
        gain = float(y.w * math.prod(size))
        return mean if math.isclose(gain, 1) else graph.op("Mul", mean, gain)
    kernel = graph.weights[y.w].reshape(*size, channels, 1)
    kernel = np.moveaxis(kernel, (-2, -1), (0, 1))
    return graph.op("Conv", y.x, kernel, group=channels, strides=strides, dilations=[y.window.dilation] * len(size))


def _max_pool(graph: Graph, y: pooling.MaxPool) -> str:
    if y.patch == y.x.shape[:-1]:
        return graph.op("ReduceMax", y.x, axes=list(range(2, len(y.shape) + 1)))
    return graph.op("MaxPool", y.x, kernel_shape=y.patch, strides=y.strides)


def _shares_above(graph: Graph, y: pooling.SharesAbove) -> str:
    """One level at a time, since all at once would take as many times the memory."""
    shares = []
    for level, sharpness in zip(graph.weights[y.levels].T, graph.weights[y.sharpness].T, strict=True):
        away = graph.op("Mul", graph.op("Sub", y.x, _per_channel(level, y.x)), _per_channel(sharpness, y.x))
        above = graph.op("Clip", graph.op("Add", away, 0.5), 0.0, 1.0)
        if y.length:
            above = _masked(graph, above, y.x.shape[0], y.length, "mean")
            shares.append(graph.op("ReduceSum", above, np.array([2])))
        else:
            shares.append(graph.op("GlobalAveragePool", above))
    return graph.op("Flatten", graph.op("Concat", *shares, axis=2))


def _adaptive_average(graph: Graph, y: pooling.AdaptiveAverage) -> str:
    """Each part's sum is the difference of two running totals, which need double precision."""
    parts = np.array(y.shape[0])
    numbers = np.arange(y.shape[0])
    length: Any = np.array(y.x.shape[0])
    if y.length:
        length = graph.op("Cast", graph.op("Unsqueeze", y.length, np.array([2])), to=onnx.TensorProto.INT64)
    first = graph.op("Div", graph.op("Mul", numbers, length), parts)
    last = graph.op("Div", graph.op("Sub", graph.op("Mul", numbers + 1, length), np.array(1)), parts)
    rows_and_channels = graph.op("Shape", graph.op("GlobalMaxPool", y.x))

    def at(steps: str, places: str) -> str:
        return graph.op("GatherElements", steps, graph.op("Expand", places, rows_and_channels), axis=2)

    x = graph.op("Cast", y.x, to=onnx.TensorProto.DOUBLE)
    through_the_last = at(graph.op("CumSum", x, np.array(2)), last)
    before_the_first = at(graph.op("CumSum", x, np.array(2), exclusive=1), first)
    sums = graph.op("Cast", graph.op("Sub", through_the_last, before_the_first), to=onnx.TensorProto.FLOAT)
    counts = graph.op("Add", graph.op("Sub", last, first), np.array(1))
    return graph.op("Div", sums, graph.op("Cast", counts, to=onnx.TensorProto.FLOAT))


def _upsample(graph: Graph, y: pooling.Upsample) -> str:
    x = graph.names[y.x]
    for axis, side in enumerate(y.shape[:-1], 2):
        x = graph.op("Gather", x, np.arange(side) // y.window.stride, axis=axis)
    return x


def _gelu_by_tanh(graph: Graph, x: Value) -> str:
    bent = graph.op("Add", x, graph.op("Mul", graph.op("Pow", x, 3.0), 0.044715))
    twice_the_share = graph.op("Add", graph.op("Tanh", graph.op("Mul", bent, math.sqrt(2 / math.pi))), 1.0)
    return graph.op("Mul", graph.op("Mul", x, twice_the_share), 0.5)


def _activate(graph: Graph, y: activation.Activate) -> str:
    x = y.x
    rules: dict[str, Callable[[], str]] = {
        "leaky_relu": lambda: graph.op("LeakyRelu", x, alpha=float(y.constants[0])),
        "relu6": lambda: graph.op("Clip", x, 0.0, 6.0),
        "gelu": lambda: graph.op(
            "Mul", graph.op("Mul", x, graph.op("Add", graph.op("Erf", graph.op("Div", x, math.sqrt(2))), 1.0)), 0.5
        ),
        "gelu_tanh": lambda: _gelu_by_tanh(graph, x),
        "step": lambda: graph.op("Cast", graph.op("Greater", x, 0.0), to=onnx.TensorProto.FLOAT),
        "not": lambda: graph.op("Sub", 1.0, x),
        "softmax": lambda: graph.op("Softmax", x, axis=1),
        "log_softmax": lambda: graph.op("LogSoftmax", x, axis=1),
    }
    return rules[y.activation]() if y.activation in rules else graph.op(y.activation.capitalize(), x)


def _place(graph: Graph, y: arranging.Place) -> str:
    if not y.parts:
        rows = graph.op("Shape", graph.sources[EXAMPLES], end=1)
        fill = numpy_helper.from_array(np.array([y.fill], np.float32))
        return graph.op("ConstantOfShape", graph.op("Concat", rows, np.array(y.shape), axis=0), value=fill)
    if len(y.parts) > 1 and _is_side_by_side(y):
        return graph.op("Concat", *y.inputs, axis=1)
    placed = _padded(graph, y, *y.parts[0])
    for x, corner in y.parts[1:]:
        covered = np.zeros(y.shape, bool)
        covered[tuple(slice(start, start + size) for start, size in zip(corner, x.shape, strict=True))] = True
        placed = graph.op("Where", np.moveaxis(covered, -1, 0), _padded(graph, y, x, corner), placed)
    return placed


def _is_side_by_side(y: arranging.Place) -> bool:
    channels = 0
    for x, corner in y.parts:
        if x.shape[:-1] != y.shape[:-1] or corner[-1] != channels:
            return False
        channels += x.shape[-1]
    return channels == y.shape[-1]


def _padded(graph: Graph, y: arranging.Place, x: Value, corner: Shape) -> str:
    after = np.subtract(y.shape, x.shape) - corner
    borders = np.array([0, corner[-1], *corner[:-1], 0, after[-1], *after[:-1]])
    return graph.op("Pad", x, borders, float(y.fill))


def _scale_and_shift(graph: Graph, y: normalisation.ScaleAndShift) -> str:
    scaled = graph.op("Mul", y.x, _per_channel(graph.weights[y.gamma], y))
    return graph.op("Add", scaled, _per_channel(graph.weights[y.beta], y))


def _batch_norm(graph: Graph, y: normalisation.BatchNorm) -> str:
    gain = graph.weights[y.gamma] / np.sqrt(graph.weights[y.statistics.variance] + y.epsilon)
    centred = graph.op("Sub", y.x, _per_channel(graph.weights[y.statistics.mean], y))
    scaled = graph.op("Mul", centred, _per_channel(gain, y))
    return graph.op("Add", scaled, _per_channel(graph.weights[y.beta], y))


def _layer_norm(graph: Graph, y: normalisation.LayerNorm) -> str:
    centred = graph.op("Sub", y.x, graph.op("ReduceMean", y.x, axes=[1]))
    variance = graph.op("ReduceMean", graph.op("Mul", centred, centred), axes=[1])
    return graph.op("Div", centred, graph.op("Sqrt", graph.op("Add", variance, y.epsilon)))


def _recurrent(kind: str, graph: Graph, y: recurrent.Recurrent) -> str:
    w, u, input_bias, recurrent_bias = gates.arrays_of([graph.weights[one] for one in y.weights], gates.IN_ONNX[kind])
    biases = np.concatenate([input_bias, recurrent_bias])
    options = {"linear_before_reset": 1} if kind == "GRU" else {}
    steps = graph.op(
        kind,
        graph.op("Transpose", y.x, perm=[2, 0, 1]),
        w.T[None],
        u.T[None],
        biases[None],
        hidden_size=y.neurons,
        **options,
    )
    steps = graph.op("Squeeze", steps, np.array([1]))
    return graph.op("Transpose", steps, perm=[1, 2, 0]) if y.every_step else graph.op("Gather", steps, np.array(-1))


def _new_length(graph: Graph, y: masking.NewLength) -> str:
    lost, stride, repeats = map(float, y.change)
    return graph.op(
        "Mul",
        graph.op("Max", graph.op("Ceil", graph.op("Div", graph.op("Sub", y.inputs[0], lost), stride)), 1.0),
        repeats,
    )


def _sequence_mask(graph: Graph, y: masking.SequenceMask) -> str:
    return _masked(graph, graph.names[y.x], y.shape[0], y.length, y.keeping)


def _masked(graph: Graph, x: str, steps: int, lengths: Value, keeping: masking.Keeping) -> str:
    length = graph.op("Unsqueeze", lengths, np.array([2]))
    numbers = graph.op("Range", 1.0, float(steps + 1), 1.0)
    is_kept = graph.op("Equal" if keeping == "last" else "LessOrEqual", numbers, length)
    kept = graph.op("Div", x, length) if keeping == "mean" else x
    fill = masking.LOWEST if keeping == "largest" else 0.0
    return graph.op("Where", is_kept, kept, fill)


def _reshape(graph: Graph, y: arranging.Reshaped) -> str:
    row = graph.row(y.x)
    return (
        row
        if len(y.shape) == 1
        else graph.channels_first(graph.op("Reshape", row, np.array([0, *y.shape])), len(y.shape))
    )


def _ramps(graph: Graph, y: ramps.Ramps) -> str:
    slope, offset, low, high = y.lines.T
    line = graph.op("Add", graph.op("Mul", graph.op("Gather", y.x, y.sources, axis=1), slope), offset)
    return graph.op("Min", graph.op("Max", line, low), high)


RULES: dict[type[Value], Callable[[Graph, Any], str]] = {
    sources.Source: lambda graph, y: graph.sources[y.name],
    weighted_sum.WeightedSum: _weighted_sum,
    activation.Activate: _activate,
    elementwise.Sum: lambda graph, y: graph.op("Add", *y.inputs),
    elementwise.AddBias: lambda graph, y: graph.op("Add", y.x, _per_channel(graph.weights[y.bias], y)),
    elementwise.InvertedDropout: lambda graph, y: graph.names[y.x],
    elementwise.ChannelMask: lambda graph, y: graph.op("Mul", y.x, _per_channel(y.open_channels, y)),
    convolution.Convolution: _convolution,
    convolution.DepthwiseConvolution: _depthwise,
    convolution.TransposedConvolution: _transposed_convolution,
    pooling.MaxPool: _max_pool,
    pooling.SharesAbove: _shares_above,
    pooling.AdaptiveAverage: _adaptive_average,
    pooling.Upsample: _upsample,
    ramps.Ramps: _ramps,
    arranging.Place: _place,
    arranging.Crop: _crop,
    arranging.ChannelSlice: lambda graph, y: graph.op("Gather", y.x, np.arange(y.span.start, y.span.stop), axis=1),
    arranging.Stack: lambda graph, y: graph.op(
        "Concat", *(graph.op("Unsqueeze", x, np.array([2])) for x in y.inputs), axis=2
    ),
    arranging.TimeStep: lambda graph, y: graph.op("Gather", y.x, np.array(y.step), axis=2),
    arranging.Reshaped: _reshape,
    normalisation.ScaleAndShift: _scale_and_shift,
    normalisation.BatchNorm: _batch_norm,
    normalisation.LayerNorm: _layer_norm,
    recurrent.SimpleRecurrence: functools.partial(_recurrent, "RNN"),
    recurrent.LSTMRecurrence: functools.partial(_recurrent, "LSTM"),
    recurrent.GRURecurrence: functools.partial(_recurrent, "GRU"),
    masking.NewLength: _new_length,
    masking.SequenceMask: _sequence_mask,
    masking.Reversed: _reversed,
    **TOKEN_RULES,
}
