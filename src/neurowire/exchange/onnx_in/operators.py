"""What each ONNX operator becomes."""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import onnx

from neurowire.arrays import Array
from neurowire.engine.ops.activation import LEAK
from neurowire.exchange.onnx_in import attention, loops, recurrent, sliding, specification
from neurowire.exchange.onnx_in.constants import evaluate
from neurowire.exchange.onnx_in.idioms import IDIOM
from neurowire.exchange.onnx_in.tracing import (
    BLOCK,
    EXAMPLE,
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
    "Trilu",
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
_UNBOUNDED = 1e30
_FARTHEST_BOUND = 256  # from 0. Shifting by more would round away too much of a small number
# The arrays of a block in which a scale and an offset for each channel can be absorbed.
_ABSORBING = ("kernel", "bias"), ("gamma", "beta"), ("scale", "offset"), ("output_kernel", "output_bias")


def apply(tracer: Tracer, node: onnx.NodeProto, inputs: Sequence[Any], version: int, is_private: bool) -> list[Any]:
    """`is_private` says that nothing else reads its inputs."""
    inputs = [
        replace(one, is_private=one.is_private and is_private) if isinstance(one, Traced) else one for one in inputs
    ]
    use = Use(tracer, node.op_type, inputs, specification.options_of(node), version)
    if node.domain == IDIOM:
        return _listed(IDIOMS[node.op_type](use))
    specification.require_followed(node, inputs, version)
    traced = [one for one in inputs if isinstance(one, Traced)]
    if not traced:
        return evaluate(node, inputs, version)
    if node.op_type == "Shape":
        return evaluate(node, [traced[0].tags], version)
    if node.op_type in REARRANGING:
        if not isinstance(inputs[0], Traced) or len(traced) != (len(inputs) if node.op_type == "Concat" else 1):
            raise Unsupported("to look numbers up, or to mix in constants")
        moved = evaluate(node, [one.tags if isinstance(one, Traced) else one for one in inputs], version)
        if node.op_type in ("Gather", "Slice") and (picture := sliding.resized(tracer, moved[0])):
            return [picture]
        return [Traced(tags, len(traced) == len(moved) == 1 and traced[0].is_private) for tags in moved]
    if node.op_type not in RULES:
        raise Unsupported("on its data")
    return _listed(RULES[node.op_type](use))


def _listed(made: Any) -> list[Any]:
    return made if isinstance(made, list) else [made]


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
    if use.name == "Gelu":
        activation = {b"none": "gelu", b"tanh": "gelu_tanh"}[use.options.get("approximate", b"none")]
    slope = round(use.options.get("alpha", 0.01), 7) if use.name == "LeakyRelu" else LEAK
    if activation.endswith("softmax"):
        axis = use.options.get("axis", 1 if use.version < 13 else -1)
        rows = Traced(x.tags.reshape(*x.tags.shape[:axis], -1)) if use.version < 13 else x
        if tracer.along(rows, -1 if use.version < 13 else axis) is None:
            raise Misarranged
    return _activated(tracer, x, activation, slope)


def _activated(tracer: Tracer, x: Traced, activation: str, slope: float = LEAK) -> Traced:
    made = tracer.blocks[x.block]
    if x.is_private and slope == LEAK and getattr(made.layer, "activation", "") == "linear":
        return x.of(tracer.like(x.block, layer=made.layer.changed(activation=activation)))
    return x.of(tracer.add(layers.Activation(activation=activation, negative_slope=slope), [x.block], made.shape))


def _clip(use: Use) -> Traced:
    """Any bounds are those of a ReLU or of a ReLU6, between two changes of scale."""
    tracer = use.tracer
    if use.name == "Clip":
        low = use.options.get("min", use.constant(1, -np.inf))
        high = use.options.get("max", use.constant(2, np.inf))
    else:
        low, high = (use.constant(1), np.inf) if use.name == "Max" else (-np.inf, use.constant(1))
    if len(use.inputs) > (3 if use.name == "Clip" else 2) or np.size(low) > 1 or np.size(high) > 1:
        raise Unsupported("other than with a single number for a bound")
    low, high = (float(np.ravel(bound)[0]) for bound in (low, high))
    x = use.x
    is_sigmoid = getattr(tracer.blocks[x.block].layer, "activation", "") == "sigmoid"
    lowest, highest = (0, 1) if is_sigmoid else (-_UNBOUNDED, _UNBOUNDED)
    if low <= lowest and high >= highest:
        return x
    if high >= highest:
        start, unit, activation = low, 1.0, "relu"
    elif low <= lowest:
        start, unit, activation = high, -1.0, "relu"
    else:
        start, unit, activation = low, (high - low) / 6, "relu6"
    if high <= low or abs(start) > _FARTHEST_BOUND:
        raise Unsupported("with such bounds")
    if (start, unit) == (0, 1):
        return _activated(tracer, x, activation)
    clipped = _activated(tracer, _rescaled(tracer, x, 1 / unit, -start / unit), activation)
    return _rescaled(tracer, clipped, unit, start)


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
    if np.all(scale == 1) and (table := _positions(tracer, x, offset)) is not None:
        layer = layers.PositionEmbedding(sequence_length=len(table))
        return x.of(tracer.add(layer, [x.block], table.shape, {"embeddings": table}))
    x, by = tracer.by_channel(x, {"scale": scale, "offset": offset})
    made = tracer.blocks[x.block]
    scaled, shifted = next(
        (pair for pair in _ABSORBING if pair[0] in made.weights),
        ("", ""),
    )
    if (
        x.is_private
        and scaled
        and getattr(made.layer, "activation", "linear") == "linear"
        and "recurrent_kernel" not in made.weights
    ):
        filters_are_last = not isinstance(made.layer, layers.Conv2DTranspose | layers.DepthwiseConv2D)
        weights = {
            scaled: made.weights[scaled] * (by["scale"] if filters_are_last else by["scale"][:, None]),
            shifted: made.weights[shifted] * by["scale"] + by["offset"],
        }
        return x.of(tracer.like(x.block, weights={**made.weights, **weights}))
    return x.of(tracer.add(layers.Rescaling(), [x.block], made.shape, by))


def _positions(tracer: Tracer, x: Traced, offset: Any) -> Array | None:
    """The offset as (steps, channels), if `x` is a whole sequence and the offset differs from step to step."""
    made = tracer.blocks[x.block]
    if len(made.shape) != 2 or x.tags.size != tracer.batch * made.size:
        return None
    table = np.zeros(made.shape)
    table.flat[x.places] = np.broadcast_to(offset, x.tags.shape)
    is_one_table = (table.flat[x.places] == offset).all()
    return table if is_one_table and (table != table[0]).any() and tracer.along(x, -1) is not None else None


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
    made = tracer.blocks[x.block]
    shape = made.shape
    kernel = kernel[np.argsort(channels)]
    if attention.awaits_mixing(made) and units == tracer.blocks[made.sources[0]].shape[-1]:
        mixing = {"output_kernel": kernel, "output_bias": bias}
        block = tracer.like(x.block, shape=(shape[0], units), weights={**made.weights, **mixing})
    elif len(shape) < 3:
        dense = layers.Dense(units=units, activation="linear")
        block = tracer.add(dense, [x.block], (*shape[:-1], units), {"kernel": kernel, "bias": bias})
    else:
        pointwise = layers.Conv2D(filters=units, kernel_size=1, activation="linear")
        block = tracer.add(pointwise, [x.block], (*shape[:-1], units), {"kernel": kernel[None, None], "bias": bias})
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


def _spelt_out_layer_norm(use: Use) -> Traced:
    """Along any one axis. Its scale and its shift are folded into the block."""
    axis = use.options["axis"]
    turned = Traced(np.moveaxis(use.inputs[0].tags, axis, -1))
    normed = _normalise(replace(use, inputs=[turned, np.ones(1)], options={"epsilon": use.constant(1).item()}))
    normed = replace(normed, tags=np.moveaxis(normed.tags, -1, axis))
    return _rescaled(use.tracer, normed, use.constant(2, 1), use.constant(3, 0))


RULES: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("Cast", "Dropout"), _as_it_is),
    **dict.fromkeys(_ACTIVATIONS, _activate),
    "Sum": _sum,
    **dict.fromkeys(("Add", "Sub", "Mul", "Div", "Neg"), _arithmetic),
    **dict.fromkeys(("Gemm", "MatMul"), _product),
    **dict.fromkeys(("BatchNormalization", "LayerNormalization"), _normalise),
    **dict.fromkeys(("Clip", "Max", "Min"), _clip),
    **dict.fromkeys(("LSTM", "GRU", "RNN"), recurrent.recurrent),
    **sliding.RULES,
}
IDIOMS: dict[str, Callable[[Use], Any]] = {
    "LayerNormalization": _spelt_out_layer_norm,
    "Attention": attention.attention,
    "RNN": recurrent.unrolled,
    "Loop": loops.loop,
}
KNOWN = {"Shape", *REARRANGING, *ARITHMETIC, *RULES}
