"""Each of the engine's primitives as ONNX operators, so that every layer's export comes from its primitives.

A value is (rows, channels, …) there.
"""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from neurowire.data.preparation import EXAMPLES
from neurowire.engine import arranging, lengths, normalising, primitives, recurrent, sliding, sources
from neurowire.engine.values import FlatWeights, Value
from neurowire.exchange import gates


class Graph:
    def __init__(self, weights: FlatWeights, taken: Sequence[str]) -> None:
        self.weights = weights
        self.names = dict[Value, str]()
        self.sources = dict[str, str]()
        self.nodes = list[onnx.NodeProto]()
        self.constants = list[onnx.TensorProto]()
        self._prefix = "_" * (1 + max(len(name) - len(name.lstrip("_")) for name in taken))  # unlike the user's names

    def op(self, kind: str, *inputs: Any, **options: Any) -> str:
        """An input is a name, a value, an array or a float."""
        name = f"{self._prefix}{kind.lower()}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, [self._name(one) for one in inputs], [name], **options))
        return name

    def _name(self, given: Any) -> str:
        if isinstance(given, str | Value):
            return given if isinstance(given, str) else self.names[given]
        array = np.array(given, np.float32) if isinstance(given, float) else np.array(given, order="C")
        self.constants.append(numpy_helper.from_array(array, f"{self._prefix}constant{len(self.constants)}"))
        return self.constants[-1].name

    def channels_first(self, x: str, axes: int) -> str:
        return self.op("Transpose", x, perm=[0, axes, *range(1, axes)]) if axes > 1 else x

    def row(self, x: Value) -> str:
        if (axes := len(x.shape)) == 1:
            return self.names[x]
        return self.op("Flatten", self.op("Transpose", x, perm=[0, *range(2, axes + 1), 1]))

    def total(self, terms: Sequence[Any]) -> str:
        return str(functools.reduce(functools.partial(self.op, "Add"), terms))


def _per_channel(array: Any, value: Value) -> Any:
    return np.asarray(array, np.float32).reshape(-1, *[1] * (len(value.shape) - 1))


def _weighted_sum(graph: Graph, y: primitives.WeightedSum) -> str:
    products = [graph.op("MatMul", graph.row(x), graph.weights[w].reshape(-1, y.size)) for x, w in y.terms]
    return graph.total([*products, graph.weights[y.bias]])


def _convolution(graph: Graph, y: sliding.Convolution) -> str:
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
            )
        )
    return graph.total(parts)


def _window_sum(graph: Graph, y: sliding.WindowSum) -> str:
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
        return mean if math.isclose(gain := float(y.w * math.prod(size)), 1) else graph.op("Mul", mean, gain)
    return graph.op("Conv", y.x, np.moveaxis(graph.weights[y.w], (-2, -1), (0, 1)), group=channels, strides=strides)


def _max_pool(graph: Graph, y: sliding.MaxPool) -> str:
    if y.patch == y.x.shape[:-1]:
        return graph.op("ReduceMax", y.x, axes=list(range(2, len(y.shape) + 1)))
    return graph.op("MaxPool", y.x, kernel_shape=y.patch, strides=y.strides)


def _repeat(graph: Graph, y: sliding.Repeat) -> str:
    x = graph.names[y.x]
    for axis, side in enumerate(y.shape[:-1], 2):
        x = graph.op("Gather", x, np.arange(side) // y.window.stride, axis=axis)
    return x


def _activate(graph: Graph, y: primitives.Activate) -> str:
    x = y.x
    rules: dict[str, Callable[[], str]] = {
        "leaky_relu": lambda: graph.op("LeakyRelu", x, alpha=float(y.constants[0])),
        "gelu": lambda: graph.op(
            "Mul", graph.op("Mul", x, graph.op("Add", graph.op("Erf", graph.op("Div", x, math.sqrt(2))), 1.0)), 0.5
        ),
        "step": lambda: graph.op("Cast", graph.op("Greater", x, 0.0), to=onnx.TensorProto.FLOAT),
        "not": lambda: graph.op("Sub", 1.0, x),
        "softmax": lambda: graph.op("Softmax", x, axis=1),
        "log_softmax": lambda: graph.op("LogSoftmax", x, axis=1),
    }
    return rules[y.activation]() if y.activation in rules else graph.op(y.activation.capitalize(), x)


def _place(graph: Graph, y: arranging.Place) -> str:
    if not y.parts:
        rows = graph.op("Shape", graph.sources[EXAMPLES], end=1)
        return graph.op("ConstantOfShape", graph.op("Concat", rows, np.array(y.shape), axis=0))
    if len(y.parts) > 1:
        return graph.op("Concat", *y.inputs, axis=1)
    ((x, corner),) = y.parts
    after = np.subtract(y.shape, x.shape) - corner
    return graph.op("Pad", x, np.array([0, 0, *corner[:-1], 0, 0, *after[:-1]]), float(y.fill))


def _rescale(graph: Graph, y: normalising.Rescale) -> str:
    gamma = graph.weights[y.gamma]
    beta = graph.weights[y.beta]
    if kept := y.statistics:
        gamma = gamma / np.sqrt(graph.weights[kept.variance] + kept.epsilon)
        return graph.op(
            "Add",
            graph.op("Mul", graph.op("Sub", y.x, _per_channel(graph.weights[kept.mean], y)), _per_channel(gamma, y)),
            _per_channel(beta, y),
        )
    return graph.op("Add", graph.op("Mul", y.x, _per_channel(gamma, y)), _per_channel(beta, y))


def _standardise(graph: Graph, y: normalising.Standardise) -> str:
    centred = graph.op("Sub", y.x, graph.op("ReduceMean", y.x, axes=[1]))
    variance = graph.op("ReduceMean", graph.op("Mul", centred, centred), axes=[1])
    return graph.op("Div", centred, graph.op("Sqrt", graph.op("Add", variance, y.epsilon)))


def _recurrent(kind: str, graph: Graph, y: recurrent.Recurrent) -> str:
    w, u, first, *second = (gates.reordered(graph.weights[one], gates.IN_ONNX[kind]) for one in y.weights)
    biases = np.concatenate([first, *(second or [0 * first])])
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


def _new_length(graph: Graph, y: lengths.NewLength) -> str:
    lost, stride, repeats = map(float, y.change)
    return graph.op(
        "Mul",
        graph.op("Max", graph.op("Ceil", graph.op("Div", graph.op("Sub", y.inputs[0], lost), stride)), 1.0),
        repeats,
    )


def _keep_steps(graph: Graph, y: lengths.KeepSteps) -> str:
    length = graph.op("Unsqueeze", y.length, np.array([2]))
    is_kept = graph.op(
        "Equal" if y.keeping == "last" else "LessOrEqual", np.arange(1, y.shape[0] + 1, dtype=np.float32), length
    )
    return graph.op(
        "Where", is_kept, graph.op("Div", y.x, length) if y.keeping == "mean" else y.x, -3e38 * (y.keeping == "largest")
    )


def _reshape(graph: Graph, y: arranging.Reshaped) -> str:
    row = graph.row(y.x)
    return (
        row
        if len(y.shape) == 1
        else graph.channels_first(graph.op("Reshape", row, np.array([0, *y.shape])), len(y.shape))
    )


RULES: dict[type[Value], Callable[[Graph, Any], str]] = {
    sources.Source: lambda graph, y: graph.sources[y.name],
    primitives.WeightedSum: _weighted_sum,
    primitives.Activate: _activate,
    primitives.Sum: lambda graph, y: graph.op("Add", *y.inputs),
    primitives.Drop: lambda graph, y: graph.names[y.x],
    primitives.Gate: lambda graph, y: graph.op("Mul", y.x, _per_channel(y.open_channels, y)),
    sliding.Convolution: _convolution,
    sliding.WindowSum: _window_sum,
    sliding.MaxPool: _max_pool,
    sliding.Repeat: _repeat,
    arranging.Place: _place,
    arranging.Channels: lambda graph, y: graph.op("Gather", y.x, np.arange(y.span.start, y.span.stop), axis=1),
    arranging.Stack: lambda graph, y: graph.op(
        "Concat", *(graph.op("Unsqueeze", x, np.array([2])) for x in y.inputs), axis=2
    ),
    arranging.TimeStep: lambda graph, y: graph.op("Gather", y.x, np.array(y.step), axis=2),
    arranging.Reshaped: _reshape,
    normalising.Rescale: _rescale,
    normalising.Standardise: _standardise,
    recurrent.Simple: functools.partial(_recurrent, "RNN"),
    recurrent.LongShortTerm: functools.partial(_recurrent, "LSTM"),
    recurrent.Gated: functools.partial(_recurrent, "GRU"),
    lengths.NewLength: _new_length,
    lengths.KeepSteps: _keep_steps,
}
