"""Layers that exporters spell out as many small operators. Each is put back together as one, before tracing."""

import math
from collections.abc import Callable, Mapping, Sequence

import onnx
from onnx import helper

from neurowire.arrays import Array
from neurowire.exchange.onnx_in import loops
from neurowire.exchange.onnx_in.patterns import Match, Matcher, Op, Operand, Pattern, reads
from neurowire.exchange.onnx_in.specification import options_of

IDIOM = "neurowire.idiom"  # the domain of the operators that are made here
Found = tuple[onnx.NodeProto, Sequence[onnx.NodeProto]]  # the one operator, and those that it stands for

X = Operand("x", is_data=True)


def _layer_norms() -> Pattern:
    mean = Op("ReduceMean", X)
    centred = Op("Sub", X, mean)
    mean_square = Op("ReduceMean", (Op("Mul", centred, centred), Op("Pow", centred, 2.0)))
    nothing = Op("ReduceMean", centred)  # Keras takes away its square, to make up for rounding
    variance = mean_square, Op("Max", Op("Sub", mean_square, Op("Mul", nothing, nothing)), 0.0)
    deviation = Op("Sqrt", Op("Add", variance, Operand("epsilon")))
    inverse = Op("Reciprocal", deviation)
    gain = inverse, Op("Mul", inverse, Operand("gamma"))
    less_the_mean = Op("Mul", Op("Neg", mean), gain)
    shift = less_the_mean, Op("Add", less_the_mean, Operand("beta")), Op("Sub", Operand("beta"), Op("Mul", mean, gain))
    return Op("Div", centred, deviation), Op("Mul", centred, gain), Op("Add", Op("Mul", X, gain), shift)


def _gelus(curve: Pattern) -> Pattern:
    """x * (1 + curve) / 2, in any order."""
    share = Op("Add", curve, 1.0)
    orders: list[tuple[Pattern, Pattern, Pattern]] = [(X, share, 0.5), (X, 0.5, share), (share, 0.5, X)]
    return tuple(Op("Mul", Op("Mul", a, b), c) for a, b, c in orders)


def _attentions() -> Pattern:
    products = Op("MatMul", Operand("queries", is_data=True), Operand("keys", is_data=True))
    scores = products, Op("Mul", products, Operand("factor")), Op("Div", products, Operand("divisor"))
    shares = Op("Softmax", (scores, Op("Add", scores, Operand("mask"))))
    guarded = Op("Where", Op("IsNaN", shares), 0.0, shares)  # against a query that sees no key
    return Op("MatMul", (shares, guarded), Operand("values", is_data=True))


_LAYER_NORM = _layer_norms()
_CUBE = Op("Pow", X, 3.0), Op("Mul", Op("Mul", X, X), X)
_GELUS = {
    "none": _gelus(Op("Erf", (Op("Div", X, math.sqrt(2)), Op("Mul", X, math.sqrt(0.5))))),
    "tanh": _gelus(Op("Tanh", Op("Mul", Op("Add", X, Op("Mul", _CUBE, 0.044715)), math.sqrt(2 / math.pi)))),
}
_ATTENTION = _attentions()
_REMEMBERED = Op("MatMul", Operand("before", is_data=True), Operand("kernel"))
_FIRST_STEP = Op("Tanh", (Op("Add", Operand("bias"), X), X))
_LATER_STEP = Op("Tanh", Op("Add", (Op("Add", _REMEMBERED, Operand("bias")), _REMEMBERED), X))


def _layer_norm(matcher: Matcher, node: onnx.NodeProto) -> Found | None:
    match = matcher.find(_LAYER_NORM, node.output[0])
    if not match:
        return None
    axes = {_kept_axis(matcher, mean) for mean in match.nodes if mean.op_type == "ReduceMean"}
    if len(axes) > 1 or None in axes:
        return None
    inputs = match.of("x", "epsilon", "gamma", "beta")
    return helper.make_node("LayerNormalization", inputs, node.output, domain=IDIOM, axis=axes.pop()), match.nodes


def _kept_axis(matcher: Matcher, mean: onnx.NodeProto) -> int | None:
    """The one axis that a mean is over, if it keeps that."""
    options = options_of(mean)
    axes = options.get("axes", [matcher.number(name) for name in mean.input[1:]])
    is_plain = options.get("keepdims", 1) == 1 and isinstance(axes, list) and len(axes) == 1
    return int(axes[0]) if is_plain and axes[0] in range(-4, 4) else None


def _gelu(matcher: Matcher, node: onnx.NodeProto) -> Found | None:
    for approximate, pattern in _GELUS.items():
        if match := matcher.find(pattern, node.output[0]):
            return helper.make_node("Gelu", match.of("x"), node.output, approximate=approximate), match.nodes
    return None


def _attention(matcher: Matcher, node: onnx.NodeProto) -> Found | None:
    match = matcher.find(_ATTENTION, node.output[0])
    if not match:
        return None
    softmaxes = [one for one in match.nodes if one.op_type == "Softmax"]
    if any(one != softmaxes[0] for one in softmaxes):
        return None
    inputs = match.of("queries", "keys", "values", "factor", "divisor", "mask")
    made = helper.make_node("Attention", inputs, node.output, domain=IDIOM)
    made.attribute.extend(softmaxes[0].attribute)
    return made, match.nodes


def _unrolled_rnn(matcher: Matcher, node: onnx.NodeProto) -> Found | None:
    """The states of every step, joined. Its inputs are each step's sums from x, its bias and its recurrent kernel."""
    if node.op_type != "Concat" or len(node.input) < 2:
        return None
    for direction, states in (("forward", list(node.input)), ("reverse", list(node.input)[::-1])):
        if steps := _steps_of(matcher, states):
            inputs = [name for step in steps for name in step.of("x", "bias", "kernel")]
            made = helper.make_node("RNN", inputs, node.output, domain=IDIOM, direction=direction)
            made.attribute.extend(node.attribute)
            return made, [one for step in steps for one in step.nodes]
    return None


def _steps_of(matcher: Matcher, states: Sequence[str]) -> list[Match]:
    steps = []
    for place, state in enumerate(states):
        step = matcher.find(_LATER_STEP if place else _FIRST_STEP, state)
        if not step or (place and step.operands["before"] != states[place - 1]):
            return []
        steps.append(step)
    return steps


def _loop(matcher: Matcher, node: onnx.NodeProto) -> Found | None:
    if not loops.may_be_recurrent(node):
        return None
    outer = reads(node)[len(node.input) :]
    made = helper.make_node("Loop", [*node.input, *outer], node.output, domain=IDIOM)
    made.attribute.extend(
        [*node.attribute, helper.make_attribute("outer", outer, attr_type=onnx.AttributeProto.STRINGS)]
    )
    return made, []


_FINDERS: list[Callable[[Matcher, onnx.NodeProto], Found | None]] = [
    _layer_norm,
    _gelu,
    _attention,
    _unrolled_rnn,
    _loop,
]


def put_together(graph: onnx.GraphProto, constants: Mapping[str, Array], given: Sequence[str]) -> list[onnx.NodeProto]:
    """The graph's operators, with one in place of each idiom. A part stays if something else reads it."""
    matcher = Matcher(graph.node, constants, given)
    needed = {one.name for one in graph.output}
    parts = set[str]()
    nodes = []
    for node in reversed(graph.node):
        if parts.intersection(node.output) and not needed.intersection(node.output):
            continue
        found = next(filter(None, (find(matcher, node) for find in _FINDERS)), None) if node.output else None
        whole, its_parts = found or (node, [])
        parts.update(part.output[0] for part in its_parts)
        needed.update(reads(whole))
        nodes.append(whole)
    return nodes[::-1]
