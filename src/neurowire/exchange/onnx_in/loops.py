"""A recurrent layer that was written as a Loop over its steps, as Keras writes them.

Bodies differ from version to version. So the loop is run on random numbers, beside each recurrent layer that its
weights could belong to. Only smooth operators may touch the data, so agreeing there means agreeing everywhere.
"""

import dataclasses
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.exchange import gates
from neurowire.exchange.onnx_in import specification
from neurowire.exchange.onnx_in.constants import evaluate
from neurowire.exchange.onnx_in.recurrent import recurrent
from neurowire.exchange.onnx_in.tracing import MOST_NUMBERS, Traced, Unsupported, Use

_SMOOTH = {"Add", "Gather", "Identity", "MatMul", "Mul", "Sigmoid", "Slice", "Split", "Squeeze", "Sub", "Tanh"}
_COUNTING = {"And", "Cast", "Constant", "Less"}
MOST_OPERATORS = 100  # in the body
MOST_STEPS = 2_000
_REFUSAL = "other than as a recurrent layer"


def may_be_recurrent(node: onnx.NodeProto) -> bool:
    if node.op_type != "Loop" or [one.name for one in node.attribute] != ["body"]:
        return False
    body = node.attribute[0].g.node
    return 0 < len(body) <= MOST_OPERATORS and all(not n.domain and n.op_type in _SMOOTH | _COUNTING for n in body)


def loop(use: Use) -> list[Traced | None]:
    """Gives those of its results that are the layer's states, at every step or at the last."""
    traced = [one for one in use.inputs if isinstance(one, Traced)]
    if len(traced) != 1 or traced[0].tags.ndim != 3 or len(traced[0].tags) > MOST_STEPS:
        raise Unsupported(_REFUSAL)
    body = use.options["body"]
    own = {tensor.name: numpy_helper.to_array(tensor) for tensor in body.initializer}
    arrays = [one for one in (*use.inputs, *own.values()) if isinstance(one, np.ndarray) and one.dtype.kind == "f"]
    x = np.random.default_rng(0).standard_normal(traced[0].tags.shape, np.float32)
    results = _run(use, x, own)
    for kind, weights in _candidates(arrays, x.shape[-1]):
        options: dict[str, Any] = {"hidden_size": weights[1].shape[-1]}
        if kind == "GRU":
            options["linear_before_reset"] = 1
        layer: Any = ReferenceEvaluator(helper.make_node(kind, list("xwub"), ["y"], **options))
        states = layer.run(None, dict(zip("xwub", [x, *weights], strict=True)))[0][:, 0]
        if any(_agree(result, states) or _agree(result, states[-1]) for result in results):
            made = recurrent(dataclasses.replace(use, name=kind, inputs=[traced[0], *weights], options=options))
            every = made[0].tags[:, 0]
            return [
                Traced(every) if _agree(result, states) else Traced(every[-1]) if _agree(result, states[-1]) else None
                for result in results
            ]
    raise Unsupported(_REFUSAL)


def _agree(a: Array, b: Array) -> bool:
    return a.shape == b.shape and bool(np.abs(b).max() > 1e-3) and np.allclose(a, b, rtol=0, atol=1e-5)


def _candidates(arrays: Sequence[Array], channels: int) -> Iterator[tuple[str, list[Array]]]:
    """Each kind of layer that some of the arrays would fit, with those as ONNX's operator takes them."""
    for (kind, order), (w, u) in itertools.product(gates.IN_ONNX.items(), itertools.permutations(arrays[:8], 2)):
        width = len(order) * len(u) if u.ndim == 2 else 0
        if not width or w.shape != (channels, width) or u.shape[1] != width:
            continue
        biases = [one for one in arrays[:8] if one.shape in ((width,), (2, width))]
        for bias in [*biases, np.zeros(width, np.float32)]:
            kernel, recurrent_kernel, *both = gates.arrays_of([w, u, *np.atleast_2d(bias)], order)
            yield kind, [kernel.T[None], recurrent_kernel.T[None], np.concatenate(both)[None]]


def _run(use: Use, x: Array, own: Mapping[str, Array]) -> list[Array]:
    """The loop's results, with `x` for its sequence. It must take one turn for each step."""
    body = use.options["body"]
    outer = [name.decode() for name in use.options["outer"]]
    names = [*(one.name for one in body.input), *outer]
    turns, goes_on, *_ = use.inputs
    carried = names[1 : len(body.input)]  # whether to go on, and then what each turn hands to the next
    values = {**own, **dict(zip(names, use.inputs, strict=True))}
    of_data = {name for name, value in values.items() if isinstance(value, Traced)}
    values |= dict.fromkeys(of_data, x)
    values[carried[0]] = np.array(True) if goes_on is None else goes_on
    scanned: list[list[Array]] = [[] for _ in body.output[len(carried) :]]
    for turn in waiting.each(range(len(x))):
        if not values[carried[0]] or turns != len(x):
            raise Unsupported(_REFUSAL)
        values[names[0]] = np.array(turn)
        for node in body.node:
            if of_data.intersection(node.input):
                if node.op_type not in _SMOOTH:
                    raise Unsupported(_REFUSAL)
                of_data.update(node.output)
            values |= zip(
                node.output, _compute(node, [values.get(name) for name in node.input], use.version), strict=True
            )
        results = [values[one.name] for one in body.output]
        values |= zip(carried, results, strict=False)
        of_data.update(name for name, one in zip(carried, body.output, strict=False) if one.name in of_data)
        for steps, result in zip(scanned, results[len(carried) :], strict=True):
            if result.size * len(x) > MOST_NUMBERS:
                raise Unsupported("at such a size")
            steps.append(result)
    return [*(values[name] for name in carried[1:]), *map(np.stack, scanned)]


def _compute(node: onnx.NodeProto, inputs: Sequence[Any], version: int) -> list[Array]:
    specification.require_followed(node, inputs, version)
    if node.op_type != "MatMul":
        return evaluate(node, inputs, version)
    a, b = inputs
    if a.ndim != 2 or b.ndim != 2 or math.prod([len(a), b.shape[1]]) > MOST_NUMBERS:
        raise Unsupported(_REFUSAL)
    return [a @ b]
