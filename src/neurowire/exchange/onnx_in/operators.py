"""What each ONNX operator becomes."""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import onnx
from onnx.reference import ReferenceEvaluator

from neurowire.arrays import Array
from neurowire.engine.ops.activation import LEAK
from neurowire.exchange import gates
from neurowire.exchange.onnx_in import sliding, specification
from neurowire.exchange.onnx_in.tracing import (
    BLOCK,
    EXAMPLE,
    MOST_NUMBERS,
    Misarranged,
    Traced,
    Tracer,
    Unsupported,
    Use,
)
from neurowire.network import layers

REARRANGING = {
    "Concat",
    "Flatten",
    "Gather",
    "Identity",
    "Reshape",
    "Slice",
    "Split",
    "Squeeze",
    "Transpose",
    "Unsqueeze",
}
# For constants and shapes alone.
ARITHMETIC = {
    "And",
    "Ceil",
    "Constant",
    "ConstantOfShape",
    "Equal",
    "Expand",
    "Floor",
    "Greater",
    "Less",
    "Mod",
    "Not",
    "Pow",
    "Reciprocal",
    "ReduceProd",
    "Sqrt",
    "Where",
}
_ACTIVATIONS = {
    "Relu": "relu",
    "Sigmoid": "sigmoid",
    "Tanh": "tanh",
    "LeakyRelu": "leaky_relu",
    "Gelu": "gelu",
    "Softmax": "softmax",
    "LogSoftmax": "log_softmax",
}


def apply(tracer: Tracer, node: onnx.NodeProto, inputs: Sequence[Any], version: int, is_private: bool) -> list[Any]:
    """`is_private` says that nothing else reads its inputs."""
    specification.require_followed(node, inputs, version)
    inputs = [
        replace(one, is_private=one.is_private and is_private) if isinstance(one, Traced) else one for one in inputs
    ]
    traced = [one for one in inputs if isinstance(one, Traced)]
    if not traced:
        return _evaluate(node, inputs, version)
    if node.op_type == "Shape":
        return _evaluate(node, [traced[0].tags], version)
    if node.op_type in REARRANGING:
        if not isinstance(inputs[0], Traced) or len(traced) != (len(inputs) if node.op_type == "Concat" else 1):
            raise Unsupported("to look numbers up, or to mix in constants")
        moved = _evaluate(node, [one.tags if isinstance(one, Traced) else one for one in inputs], version)
        return [Traced(tags, len(traced) == len(moved) == 1 and traced[0].is_private) for tags in moved]
    if node.op_type not in RULES:
        raise Unsupported("on its data")
    made = RULES[node.op_type](Use(tracer, node.op_type, inputs, specification.options_of(node), version))
    return made if isinstance(made, list) else [made]


def _evaluate(node: onnx.NodeProto, inputs: Sequence[Any], version: int) -> list[Array]:
    given = [one for one in inputs if one is not None]
    largest = (
        math.prod(np.broadcast_shapes(*(one.shape for one in given)))
        if node.op_type in ("Add", "Sub", "Mul", "Div", "Pow", "Where")
        else 0
    )
    sizes: dict[str, Callable[[], int]] = {
        "ConstantOfShape": lambda: math.prod(given[0].tolist()),
        "Expand": lambda: math.prod(np.broadcast_shapes(given[0].shape, given[1].tolist())),
        "Gather": lambda: given[0].size * given[1].size // max(given[0].shape),
        "Concat": lambda: sum(one.size for one in given),
    }
    largest = sizes[node.op_type]() if node.op_type in sizes else largest
    if largest > MOST_NUMBERS or node.op_type in {*sliding.RULES, "Gemm", "MatMul", "LSTM", "GRU", "RNN"}:
        raise Unsupported("on constants of such a size")
    # ONNX's own evaluator departs from the specification in the older versions of these five.
    options = specification.options_of(node)
    if node.op_type in ("Squeeze", "Unsqueeze") and "axes" in options:
        move = np.squeeze if node.op_type == "Squeeze" else np.expand_dims
        return [move(given[0], tuple(options["axes"]))]
    is_old_softmax = node.op_type.endswith("Softmax") and version < 13
    if is_old_softmax and options.get("axis", 1) not in (-1, given[0].ndim - 1):
        raise Unsupported("over several axes of a constant")
    if node.op_type == "BatchNormalization" and version < 14:
        raise Unsupported("on constants")
    feeds = {name: value for name, value in zip(node.input, inputs, strict=True) if name}
    return [np.asarray(one) for one in ReferenceEvaluator(node, opsets={"": version}).run(None, feeds)]


def _as_it_is(use: Use) -> Traced:
    if use.name == "Cast" and use.options["to"] not in (
        onnx.TensorProto.FLOAT,
        onnx.TensorProto.DOUBLE,
        onnx.TensorProto.FLOAT16,
    ):
        raise Unsupported("to whole numbers")
    return use.x


def _activate(use: Use) -> Traced:
    tracer = use.tracer
    x = use.x
    activation = _ACTIVATIONS[use.name]
    slope = round(use.options.get("alpha", 0.01), 7) if use.name == "LeakyRelu" else LEAK
    if activation.endswith("softmax"):
        axis = use.options.get("axis", 1 if use.version < 13 else -1)
        rows = Traced(x.tags.reshape(*x.tags.shape[:axis], -1)) if use.version < 13 else x
        if tracer.along(rows, -1 if use.version < 13 else axis) is None:
            raise Misarranged
    made = tracer.blocks[x.block]
    if x.is_private and slope == LEAK and getattr(made.layer, "activation", "") == "linear":
        return x.of(tracer.like(x.block, layer=made.layer.changed(activation=activation)))
    return x.of(tracer.add(layers.Activation(activation=activation, negative_slope=slope), [x.block], made.shape))


def _sum(use: Use) -> Any:
    constants_last = sorted(use.inputs, key=lambda one: not isinstance(one, Traced))
    return functools.reduce(lambda a, b: _arithmetic(replace(use, name="Add", inputs=(a, b))), constants_last)


def _arithmetic(use: Use) -> Traced:
    a: Any
    b: Any
    a, b = use.inputs if use.name != "Neg" else (use.inputs[0], -1)
    if isinstance(a, Traced) and isinstance(b, Traced):
        if use.name not in ("Add", "Sub"):
            raise Unsupported("between two computed values")
        return _add(use.tracer, a, _rescaled(use.tracer, b, -1, 0) if use.name == "Sub" else b)
    x, number = (a, b) if isinstance(a, Traced) else (b, a)
    if use.name == "Div" and x is b:
        raise Unsupported("by a computed value")
    number = np.asarray(number, float)
    if use.name == "Add":
        return _rescaled(use.tracer, x, scale=1, offset=number)
    if use.name == "Sub" and x is a:
        return _rescaled(use.tracer, x, scale=1, offset=-number)
    if use.name == "Sub":
        return _rescaled(use.tracer, x, scale=-1, offset=number)
    if use.name == "Div":
        return _rescaled(use.tracer, x, scale=1 / number, offset=0)
    return _rescaled(use.tracer, x, scale=number, offset=0)


def _rescaled(tracer: Tracer, x: Traced, scale: Any, offset: Any) -> Traced:
    """It is folded into the layer before, where that is all that reads it."""
    x = tracer.single(x)
    x = replace(x, tags=x.tags.reshape(np.broadcast_shapes(x.tags.shape, np.shape(scale), np.shape(offset))))
    x, by = tracer.by_channel(x, {"scale": scale, "offset": offset})
    made = tracer.blocks[x.block]
    scaled, shifted = next(
        (pair for pair in (("kernel", "bias"), ("gamma", "beta"), ("scale", "offset")) if pair[0] in made.weights),
        ("", ""),
    )
    if (
        x.is_private
        and scaled
        and getattr(made.layer, "activation", "linear") == "linear"
        and "recurrent_kernel" not in made.weights
    ):
        weights = {
            scaled: made.weights[scaled] * by["scale"],
            shifted: made.weights[shifted] * by["scale"] + by["offset"],
        }
        return x.of(tracer.like(x.block, weights={**made.weights, **weights}))
    return x.of(tracer.add(layers.Rescaling(), [x.block], made.shape, by))


def _add(tracer: Tracer, a: Traced, b: Traced) -> Traced:
    a = tracer.single(a)
    b = tracer.single(b)
    shape = tracer.blocks[a.block].shape
    if not np.array_equal(a.tags % BLOCK, b.tags % BLOCK) or math.prod(shape) != tracer.blocks[b.block].size:
        raise Misarranged
    if a.block == b.block:
        return _rescaled(tracer, replace(a, is_private=False), 2, 0)
    return a.of(tracer.add(layers.Add(), [a.block, tracer.reshaped(b.block, shape)], shape))


def _product(use: Use) -> Traced:
    tracer = use.tracer
    kernel = use.constant(1)
    if not isinstance(use.inputs[0], Traced) or use.options.get("transA") or kernel.ndim != 2:
        raise Unsupported("other than as data times a matrix of weights")
    x = use.x
    kernel = (kernel.T if use.options.get("transB") else kernel) * use.options.get("alpha", 1)
    units = kernel.shape[1]
    bias = np.broadcast_to(use.constant(2, 0.0), (1, units))[0] * use.options.get("beta", 1)
    if x.tags.size == tracer.batch * len(kernel):
        return Traced(tracer.tags(tracer.dense(x, kernel, bias)).reshape(*x.tags.shape[:-1], units), True)
    if (channels := tracer.along(x, -1)) is None:  # the same neurons at each step, of a sequence that is yet to be made
        x = Traced(tracer.tags(tracer.whole(x.tags.reshape(tracer.batch, -1, len(kernel)))).reshape(x.tags.shape))
        channels = np.arange(len(kernel))
    shape = tracer.blocks[x.block].shape
    kernel = kernel[np.argsort(channels)]
    layer = (
        layers.Dense(units=units, activation="linear")
        if len(shape) < 3
        else layers.Conv2D(filters=units, kernel_size=1, activation="linear")
    )
    block = tracer.add(
        layer,
        [x.block],
        (*shape[:-1], units),
        {"kernel": kernel if len(shape) < 3 else kernel[None, None], "bias": bias},
    )
    first = x.tags[..., :1] % BLOCK
    return Traced(
        block * BLOCK + first // EXAMPLE * EXAMPLE + first % EXAMPLE // shape[-1] * units + np.arange(units), True
    )


def _normalise(use: Use) -> Traced:
    tracer = use.tracer
    x = use.x
    epsilon = float(f"{use.options.get('epsilon', 1e-5):.6g}")
    arrays = {"gamma": use.constant(1), "beta": use.constant(2, np.zeros(1))}
    if use.name == "BatchNormalization":
        arrays |= {"moving_mean": use.constant(3), "moving_variance": use.constant(4)}
        arrays = {name: array.reshape(-1, *[1] * (x.tags.ndim - 2)) for name, array in arrays.items()}
    elif use.options.get("axis", -1) % x.tags.ndim != x.tags.ndim - 1:
        raise Unsupported("over several axes")
    elif tracer.along(x, -1) is None:
        x = tracer.flat(x)
        if tracer.along(x, -1) is None:
            raise Misarranged
    x, weights = tracer.by_channel(x, arrays)
    if use.name == "LayerNormalization" and tracer.along(x, -1) is None:
        raise Unsupported("with a scale for each place")
    return x.of(
        tracer.add(getattr(layers, use.name)(epsilon=epsilon), [x.block], tracer.blocks[x.block].shape, weights)
    )


def _recurrent(use: Use) -> list[Traced]:
    tracer = use.tracer
    options = use.options
    tags = use.inputs[0].tags
    usual = {"LSTM": [b"Sigmoid", b"Tanh", b"Tanh"], "GRU": [b"Sigmoid", b"Tanh"], "RNN": [b"Tanh"]}[use.name]
    troubles = {
        "in both directions, or backwards": options.get("direction", b"forward") != b"forward",
        "with other activations": options.get("activations", usual) != usual,
        "with its reset gate before the product": use.name == "GRU" and not options.get("linear_before_reset"),
        "with a starting state or peepholes": any(np.any(use.constant(place, 0)) for place in (5, 6, 7)),
        "with lengths": np.any(use.constant(4, len(tags)) != len(tags)),
    }
    if trouble := next((words for words, has in troubles.items() if has), None):
        raise Unsupported(trouble)
    (w,) = use.constant(1)
    (u,) = use.constant(2)
    first, second = use.constant(3, np.zeros((1, 2 * len(u)))).reshape(2, -1)
    arrays = {"kernel": w.T, "recurrent_kernel": u.T} | (
        {"bias": first, "recurrent_bias": second} if use.name == "GRU" else {"bias": first + second}
    )
    kind = {"LSTM": layers.LSTM, "GRU": layers.GRU, "RNN": layers.SimpleRNN}[use.name]
    weights = {
        name: gates.reordered(array, np.argsort(gates.IN_ONNX[use.name]).tolist()) for name, array in arrays.items()
    }
    if w.shape != (len(u), tags.shape[2]) or len(u) != u.shape[1] * len(gates.IN_ONNX[use.name]):
        raise ValueError
    block = tracer.add(
        kind(units=u.shape[1], return_sequences=True),
        [tracer.whole(tags.swapaxes(0, 1))],
        (len(tags), u.shape[1]),
        weights,
    )
    steps = tracer.tags(block).swapaxes(0, 1)[:, None]
    return [Traced(steps), Traced(steps[-1])]


RULES: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("Cast", "Dropout"), _as_it_is),
    **dict.fromkeys(_ACTIVATIONS, _activate),
    "Sum": _sum,
    **dict.fromkeys(("Add", "Sub", "Mul", "Div", "Neg"), _arithmetic),
    **dict.fromkeys(("Gemm", "MatMul"), _product),
    **dict.fromkeys(("BatchNormalization", "LayerNormalization"), _normalise),
    **dict.fromkeys(("LSTM", "GRU", "RNN"), _recurrent),
    **sliding.RULES,
}
KNOWN = {"Shape", *REARRANGING, *ARITHMETIC, *RULES}
