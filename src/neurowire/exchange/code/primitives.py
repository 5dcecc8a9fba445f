"""Writing a layer that has no rule of its own, as one line for each of the engine's primitives that it is made of.

Such code is longer than a person would write, but it lets a new layer be exported without a word about it in any
dialect. Values have their channels last here. This file has the rules that read the same in NumPy and in PyTorch.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from neurowire.arrays import Array
from neurowire.engine.ops.activation import LEAK, Activate
from neurowire.engine.ops.arranging import ChannelSlice, Crop, Place, Reshaped, Stack, TimeStep
from neurowire.engine.ops.attention import Attention
from neurowire.engine.ops.elementwise import AddBias, ChannelMask, Sum
from neurowire.engine.ops.embedding import AddPositions, LookUp, TiedSums
from neurowire.engine.ops.masking import LOWEST, NewLength, Reversed, SequenceMask
from neurowire.engine.ops.normalisation import ScaleAndShift
from neurowire.engine.ops.pooling import AdaptiveAverage, SharesAbove
from neurowire.engine.ops.ramps import Ramps
from neurowire.engine.ops.sources import Source
from neurowire.engine.ops.weighted_sum import WeightedSum
from neurowire.engine.values import Value, in_order
from neurowire.engine.weights import Weight
from neurowire.errors import NetworkError
from neurowire.exchange.code.listing import CodeListing, Term, call_over_steps, region_of
from neurowire.model.model import Model
from neurowire.network.builder import Signal
from neurowire.network.graph import Node
from neurowire.network.parameters import Parameter


class PrimitiveWriter:
    """Writes one node. It builds the node afresh on stand-ins for its inputs, to see just the node's own work."""

    RULES: ClassVar[Mapping[type[Value], Callable[[Any, Any], str]]]
    ACTIVATIONS: ClassVar[Mapping[str, str]]
    FULL: ClassVar[str]  # an array of a shape, filled with a number
    STACK: ClassVar[str]  # a sequence, from a list of its steps
    REAL_STEPS: ClassVar[str]  # the function that blanks out a sequence's padding
    SHARES_ABOVE: ClassVar[str]  # the function that pools by the share of steps above each level
    PART_MEANS: ClassVar[str]  # the function that pools into a fixed number of parts
    LOOK_UP: ClassVar[str]  # the function that swaps ids for rows of a table
    ATTEND: ClassVar[str]  # the function that makes the heads' results from the queries, keys and values
    REVERSE: ClassVar[str]  # the function that reverses a sequence's real steps

    def __init__(self, listing: CodeListing, model: Model, node: Node, name: str, inputs: Sequence[Term]) -> None:
        self.listing = listing
        self.model = model
        self.node = node
        self.name = name
        self.code: dict[Value, str] = {model.lowered.examples: "x"}
        if model.lowered.length:
            self.code[model.lowered.length] = "length"
        self._inputs = inputs or [Term("x", model.lowered.examples.shape)]
        self._weights: dict[Weight, str] = {}
        wires = model.network.wires_into(node.id)
        signals = {wire: self._stand_in(term, wire.source) for wire, term in zip(wires, inputs, strict=True)}
        net, self.result = model.lowered.alone(node, signals)
        self.answer = net.answered
        self.parameters = {parameter.weight: parameter for parameter in (*model.parameters, *net.parameters)}

    def _stand_in(self, term: Term, source: int) -> Signal:
        is_the_data = term.code == "x" and term.shape == self.model.lowered.examples.shape
        value = self.model.lowered.examples if is_the_data else Source(term.code, term.shape)
        if not is_the_data:  # a layer may look further back, to share an earlier one's weights
            value.inputs = (self.model.lowered.signals[source].value,)
        self.code[value] = self.channels_last(term)
        length = None
        if term.length:
            length = Source(term.length, (1,))
            self.code[length] = term.length
            self.listing.lengths[length] = term.length
        return Signal(value, slice(0, term.shape[-1]), source, length)

    def write(self) -> str:
        """Adds the lines that the node needs, and gives the code for its result."""
        for term in self._inputs:
            if len(term.shape) == 2:  # the layer was built for this many steps, and its primitives may count on that
                self.listing.lines.append(f"require_steps({term.code}, {term.shape[0]})")
        for value in in_order([self.result], known=self.code):
            if type(value) not in self.RULES:
                raise NetworkError(
                    f'"{self.node.name}" uses the operation {type(value).__name__}, which cannot be exported to this.'
                )
            self.code[value] = self.named(self.RULES[type(value)](self, value))
        return self.code[self.result]

    def named(self, code: str) -> str:
        """A variable that holds it."""
        if code.isidentifier():
            return code
        name = self.listing.identifier(f"{self.name} part")
        self.listing.lines.append(f"{name} = {code}")
        return name

    def array(self, weight: Weight) -> Array:
        return self.model[self.parameters[weight].owner]

    def weight(self, weight: Weight, *shape: int) -> str:
        """The code for it, in another shape if one is given."""
        if weight not in self._weights:
            parameter = self.parameters[weight]
            part = "kernel" if parameter.wire else str(parameter.owner[1] or "bias")
            self._weights[weight] = self.keep(part, self.array(weight), parameter)
        code = self._weights[weight]
        return code if shape in ((), weight.shape) else f"{code}.reshape{shape}"

    def keep(self, part: str, array: Array, parameter: Parameter | None = None) -> str:
        """Put an array in the file of weights, and give the code for it. With no `parameter`, it is a constant."""
        raise NotImplementedError

    def channels_last(self, term: Term) -> str:
        """The code for what another layer gives."""
        return term.code

    def weighted_sum(self, y: WeightedSum) -> str:
        products = []
        for x, w in y.terms:
            row = self.code[x] if len(x.shape) == 1 else f"{self.code[x]}.reshape(len(x), -1)"
            products.append(f"{row} @ {self.weight(w, x.size, y.size)}")
        return " + ".join([*products, self.weight(y.bias)])

    def activate(self, y: Activate) -> str:
        slope = y.constants[0] if y.constants else LEAK
        return self.ACTIVATIONS[y.activation].format(self.code[y.x], slope=slope, dim=-1)

    def add(self, y: Sum) -> str:
        return " + ".join(self.code[x] for x in y.inputs)

    def add_bias(self, y: AddBias) -> str:
        return f"{self.code[y.x]} + {self.weight(y.bias)}"

    def channel_mask(self, y: ChannelMask) -> str:
        return f"{self.code[y.x]} * {self.keep('mask', np.array(y.open_channels, np.float32))}"

    def scale_and_shift(self, y: ScaleAndShift) -> str:
        return f"{self.code[y.x]} * {self.weight(y.gamma)} + {self.weight(y.beta)}"

    def ramps(self, y: Ramps) -> str:
        parts = zip(("slope", "offset", "low", "high"), y.lines.T, strict=True)
        slope, offset, low, high = (self.keep(part, array) for part, array in parts)
        return f"({self.code[y.x]}[:, {self.keep('sources', y.sources)}] * {slope} + {offset}).clip({low}, {high})"

    def place(self, y: Place) -> str:
        shape = ", ".join(map(str, y.shape))
        fill = float(y.fill) if math.isfinite(y.fill) else f'float("{y.fill}")'
        name = self.named(self.FULL.format(shape=shape, fill=fill))
        for x, corner in y.parts:
            self.listing.lines.append(f"{name}[:, {region_of(corner, x.shape)}] = {self.code[x]}")
        return name

    def crop(self, y: Crop) -> str:
        return f"{self.code[y.x]}[:, {region_of(y.corner, y.shape)}]"

    def channel_slice(self, y: ChannelSlice) -> str:
        return f"{self.code[y.x]}[..., {y.span.start}:{y.span.stop}]"

    def stack(self, y: Stack) -> str:
        return self.STACK.format(f"[{', '.join(self.code[x] for x in y.inputs)}]")

    def time_step(self, y: TimeStep) -> str:
        return f"{self.code[y.x]}[:, {y.step}]"

    def reshape(self, y: Reshaped) -> str:
        return f"{self.code[y.x]}.reshape(len(x), {', '.join(map(str, y.shape))})"

    def shares_above(self, y: SharesAbove) -> str:
        return self._call(self.SHARES_ABOVE, y.length, self.code[y.x], self.weight(y.levels), self.weight(y.sharpness))

    def adaptive_average(self, y: AdaptiveAverage) -> str:
        return self._call(self.PART_MEANS, y.length, self.code[y.x], y.shape[0])

    def attention(self, y: Attention) -> str:
        return self._call(self.ATTEND, y.length, self.code[y.q], self.code[y.k], self.code[y.v], y.heads, y.causal)

    def reverse(self, y: Reversed) -> str:
        return self._call(self.REVERSE, y.length, self.code[y.x])

    def _call(self, function: str, length: Value | None, *arguments: object) -> str:
        return call_over_steps(function, self.code[length] if length else "", *arguments)

    def look_up(self, y: LookUp) -> str:
        return f"{self.LOOK_UP}({self.code[y.ids]}, {self.weight(y.table)})"

    def add_positions(self, y: AddPositions) -> str:
        return f"{self.code[y.x]} + {self.weight(y.table)}[:{y.shape[0]}]"

    def tied_sums(self, y: TiedSums) -> str:
        return f"{self.code[y.x]} @ {self.weight(y.table)}.T + {self.weight(y.bias)}"

    def new_length(self, y: NewLength) -> str:
        return self.listing.length(y)

    def sequence_mask(self, y: SequenceMask) -> str:
        x = self.code[y.x]
        length = self.code[y.length]
        fill = LOWEST if y.keeping == "largest" else 0
        real = f"{self.REAL_STEPS}({x}, {length}, {fill})"
        if y.keeping == "mean":
            return f"{real} / {length}[:, None, None]"
        if y.keeping == "last":
            return f"{real} - {self.REAL_STEPS}({x}, {length} - 1, 0)"
        return real


SHARED_RULES: dict[type[Value], Callable[[Any, Any], str]] = {
    WeightedSum: PrimitiveWriter.weighted_sum,
    Activate: PrimitiveWriter.activate,
    Sum: PrimitiveWriter.add,
    AddBias: PrimitiveWriter.add_bias,
    ChannelMask: PrimitiveWriter.channel_mask,
    ScaleAndShift: PrimitiveWriter.scale_and_shift,
    Ramps: PrimitiveWriter.ramps,
    Place: PrimitiveWriter.place,
    ChannelSlice: PrimitiveWriter.channel_slice,
    Stack: PrimitiveWriter.stack,
    TimeStep: PrimitiveWriter.time_step,
    Reshaped: PrimitiveWriter.reshape,
    SharesAbove: PrimitiveWriter.shares_above,
    AdaptiveAverage: PrimitiveWriter.adaptive_average,
    Crop: PrimitiveWriter.crop,
    Reversed: PrimitiveWriter.reverse,
    Attention: PrimitiveWriter.attention,
    LookUp: PrimitiveWriter.look_up,
    AddPositions: PrimitiveWriter.add_positions,
    TiedSums: PrimitiveWriter.tied_sums,
    NewLength: PrimitiveWriter.new_length,
    SequenceMask: PrimitiveWriter.sequence_mask,
}
