"""Finding a formula among an ONNX graph's operators."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import onnx
from onnx import numpy_helper

from neurowire.arrays import Array

_EITHER_ORDER = {"Add", "Mul", "Max"}


@dataclass(frozen=True)
class Operand:
    """Any value. Where a pattern has the same name twice, it must be the same value."""

    name: str
    is_data: bool = False  # whether it depends on the input's numbers. If not, it must be a constant


class Op:
    def __init__(self, kind: str, *inputs: "Pattern") -> None:
        self.kind = kind
        self.inputs = inputs


# A float stands for that constant, and a tuple for any one of its patterns.
Pattern = Op | Operand | float | tuple["Pattern", ...]


@dataclass(frozen=True)
class Match:
    operands: Mapping[str, str] = field(default_factory=dict)  # the graph's name for each
    nodes: tuple[onnx.NodeProto, ...] = ()

    def of(self, *names: str) -> list[str]:
        """As in ONNX, an empty name is for one that is absent."""
        return [self.operands.get(name, "") for name in names]


def reads(node: onnx.NodeProto) -> list[str]:
    """Its inputs, and whatever else its body takes from outside."""
    names = list(node.input)
    for body in (one.g for one in node.attribute if one.HasField("g")):
        own = {one.name for one in (*body.input, *body.initializer)} | {name for n in body.node for name in n.output}
        names += dict.fromkeys(name for inner in body.node for name in inner.input if name and name not in own)
    return names


class Matcher:
    def __init__(self, nodes: Sequence[onnx.NodeProto], constants: Mapping[str, Array], given: Sequence[str]) -> None:
        """`given` names the graph's inputs."""
        self._constants = constants
        self._makers = {name: node for node in nodes for name in node.output}
        self._data = set(given)
        for node in nodes:
            if node.op_type != "Shape" and self._data.intersection(reads(node)):
                self._data.update(node.output)

    def number(self, name: str) -> float | None:
        """The value of a constant that is stated, and is a single number."""
        value = self._constants.get(name)
        maker = self._makers.get(name)
        if maker and maker.op_type == "Constant" and len(maker.attribute) == 1:
            stated = maker.attribute[0]
            if stated.name == "value" and math.prod(stated.t.dims) == 1:
                value = numpy_helper.to_array(stated.t)
            elif stated.name != "value":
                value = np.array(onnx.helper.get_attribute_value(stated))
        is_a_number = value is not None and value.size == 1 and value.dtype.kind in "if"
        return float(value.item()) if value is not None and is_a_number else None

    def find(self, pattern: Pattern, name: str) -> Match | None:
        """If the value called `name` is made by that pattern."""
        return next(self._matches(pattern, name, Match()), None)

    def _matches(self, pattern: Pattern, name: str, so_far: Match) -> Iterator[Match]:
        if isinstance(pattern, tuple):
            for choice in pattern:
                yield from self._matches(choice, name, so_far)
        elif isinstance(pattern, Operand):
            if so_far.operands.get(pattern.name, name) == name and pattern.is_data == (name in self._data):
                yield Match({**so_far.operands, pattern.name: name}, so_far.nodes)
        elif isinstance(pattern, Op):
            yield from self._operator_matches(pattern, name, so_far)
        elif (number := self.number(name)) is not None and math.isclose(number, pattern, rel_tol=1e-6):
            yield so_far

    def _operator_matches(self, pattern: Op, name: str, so_far: Match) -> Iterator[Match]:
        node = self._makers.get(name)
        if node is None or node.op_type != pattern.kind:
            return
        # These two have attributes, and a mean may have its axes as an input. Whoever made the pattern checks those.
        has_settings = node.op_type in ("ReduceMean", "Softmax")
        inputs = list(node.input[:1] if has_settings else node.input)
        if len(inputs) != len(pattern.inputs) or (node.attribute and not has_settings):
            return
        for order in [inputs, inputs[::-1]] if node.op_type in _EITHER_ORDER else [inputs]:
            yield from self._all_match(pattern.inputs, order, Match(so_far.operands, (*so_far.nodes, node)))

    def _all_match(self, patterns: Sequence[Pattern], names: Sequence[str], so_far: Match) -> Iterator[Match]:
        if not patterns:
            yield so_far
            return
        for match in self._matches(patterns[0], names[0], so_far):
            yield from self._all_match(patterns[1:], names[1:], match)
