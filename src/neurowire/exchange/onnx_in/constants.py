"""Working out an operator whose inputs are all known: constants, shapes or tags."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import onnx
from onnx.reference import ReferenceEvaluator

from neurowire.arrays import Array
from neurowire.exchange.onnx_in import sliding, specification
from neurowire.exchange.onnx_in.tracing import MOST_NUMBERS, Unsupported

_BROADCASTING = {"Add", "And", "Div", "Equal", "Greater", "Less", "Max", "Min", "Mul", "Pow", "Sub", "Where"}


def evaluate(node: onnx.NodeProto, inputs: Sequence[Any], version: int) -> list[Array]:
    given = [one for one in inputs if one is not None]
    largest = math.prod(np.broadcast_shapes(*(one.shape for one in given))) if node.op_type in _BROADCASTING else 0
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
