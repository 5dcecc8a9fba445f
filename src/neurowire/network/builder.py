"""What a layer's `build` works with."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from neurowire.arrays import Array
from neurowire.data.preparation import Preparation
from neurowire.data.targets import Target
from neurowire.engine.ops.activation import Activation, activate
from neurowire.engine.ops.arranging import ChannelSlice, side_by_side
from neurowire.engine.ops.convolution import Convolution
from neurowire.engine.ops.losses import Loss, LossName, loss_and_score
from neurowire.engine.ops.masking import NewLength
from neurowire.engine.ops.sources import ClassLabels, Source
from neurowire.engine.ops.weighted_sum import WeightedSum
from neurowire.engine.ops.windows import SlidingWindow
from neurowire.engine.values import Value
from neurowire.engine.weights import Shape, Weight
from neurowire.network import initializers
from neurowire.network.parameters import NodeFacts, Parameter, key_of
from neurowire.wording import shape_text

Fixes = Mapping[str, Mapping[str, Any]]
DATA = 0  # the bank that every Input draws on


def answers_of(target: Target) -> str:
    """The name under which the engine finds a target's right answers."""
    return f"y/{target.name}"


class CannotBuild(Exception):
    """Raised by a layer's `build`: the message, and each fix as the options that it would change."""

    def __init__(self, message: str, fixes: Fixes) -> None:
        super().__init__(message)
        self.fixes = fixes


class WireFacts(Protocol):
    """What building a node needs to know about a wire into it."""

    @property
    def id(self) -> int: ...
    @property
    def source(self) -> int: ...
    @property
    def target(self) -> int: ...
    @property
    def delay(self) -> int: ...
    @property
    def locked(self) -> bool: ...


@dataclass(frozen=True, eq=False)
class Signal:
    """What a node gives: some channels of a value that it may share with the neurons beside it."""

    value: Value
    span: slice
    bank: int  # names the value, and stays the same from step to step of a loop
    length: Value | None = None  # each sequence's own count of steps, where they differ

    @property
    def shape(self) -> Shape:
        return *self.value.shape[:-1], self.span.stop - self.span.start

    def alone(self) -> Value:
        return self.value if self.shape == self.value.shape else ChannelSlice(self.value, self.span)


@dataclass(frozen=True, eq=False)
class Neurons:
    """A node's neurons, as the engine computes them. In a loop, at the last step."""

    sums: WeightedSum
    values: Value
    span: slice
    activation: Activation


@dataclass(frozen=True)
class Answer:
    """An Output, lowered."""

    node: int
    target: Target
    value: Value
    truth: Value
    loss: Loss
    score: Value
    column: int  # of its loss in the curves; its score's is the next

    def decode(self, neurons: Array) -> Array:
        """Numbers in their own units, or a probability for each class."""
        return neurons if self.loss.name == "categorical_crossentropy" else self.target.decode(neurons)


class Builder:
    """Lowers one node, or a bank of like neurons that are computed as one layer.

    `inputs` holds the values that feed them: wires from the same bank share one.
    """

    def __init__(
        self,
        nodes: Sequence[NodeFacts],
        preparation: Preparation,
        examples: Source,
        length: Value | None,
        signals: Iterable[tuple[WireFacts, Signal]],
        *,
        learns: bool,
        needs: str | None,
        source_name: str,
        step: int = 0,
    ) -> None:
        """`needs` is the kind of input that the layer takes, and `source_name` is the first block that feeds it."""
        self.nodes = nodes
        self.name = nodes[0].name
        self.preparation = preparation
        self.examples = examples
        self.signals = dict(signals)
        self.salt = nodes[0].id + step * 1_000_003  # for random numbers that differ between nodes and steps
        self.source_name = source_name
        self.inputs: list[Value] = []
        self.lengths: list[Value | None] = []
        # That of what it gives. A layer that adds or loses steps changes it.
        self.length = next((signal.length for signal in self.signals.values()), length)
        self._learns = learns
        self._needs = needs
        self.parameters: list[Parameter] = []
        self.made: dict[int, Neurons] = {}
        self.warnings: list[CannotBuild] = []
        self.answered: Answer | None = None

        self._terms: dict[WireFacts, int] = {}  # each wire's place in `inputs`
        self._gather_inputs()

    def _gather_inputs(self) -> None:
        places: dict[object, int] = {}
        uses: Counter[object] = Counter()
        for wire, signal in self.signals.items():
            repeat = 0
            if signal.bank == DATA:  # two Inputs may give one column to one neuron, and each needs its own weight
                columns = [(wire.target, column) for column in range(signal.span.start, signal.span.stop)]
                repeat = max(uses[column] for column in columns)
                uses |= Counter(dict.fromkeys(columns, repeat + 1))
            term = (signal.bank, wire.delay, repeat)
            if term not in places:
                places[term] = len(self.inputs)
                self.inputs.append(signal.value)
                self.lengths.append(signal.length)
            self._terms[wire] = places[term]

    def problem(self, message: str, fixes: Fixes | None = None) -> CannotBuild:
        return CannotBuild(message, fixes or {})

    def warn(self, message: str, fixes: Fixes) -> None:
        self.warnings.append(self.problem(message, fixes))

    def common_places(self) -> Shape:
        """The height and width, or the steps, that all the inputs share."""
        if len({x.shape[:-1] for x in self.inputs}) > 1:
            shapes = " and ".join(dict.fromkeys(shape_text(signal.shape) for signal in self.signals.values()))
            raise self.problem(f'The wires into "{self.name}" carry {shapes}, which cannot be put side by side.')
        return self.inputs[0].shape[:-1]

    def what_reaches_it(self) -> str:
        places = self.common_places()
        size = f"{places[0]} steps long" if len(places) == 1 else "×".join(map(str, places))
        return f'the {self._needs} reaching it from "{self.source_name}" is only {size}'

    def change_length(self, lost: int = 0, stride: int = 1, repeats: int = 1) -> None:
        self.length = self.length and NewLength(self.length, lost, stride, repeats)

    def weight(
        self,
        name: str,
        shape: Shape,
        initializer: initializers.Initializer = "zeros",
        fans: tuple[int, int] = (1, 1),
        *,
        learns: bool = True,
        sliding: bool = False,
        ones: slice | None = None,
        tag: str = "",
    ) -> Weight:
        """An array of the node's own. What is learned under one `tag` is not carried over to another."""
        node = self.nodes[0]
        spans = tuple(slice(0, size) for size in shape[-2:])
        weight = Weight(f"{node.id}/{name}", shape, learns and self._learns)
        key = key_of(node, name) + (f"~{tag}" if tag else "")
        self.parameters.append(Parameter((node.id, name), key, weight, spans, False, initializer, fans, sliding, ones))
        return weight

    def joined(self) -> Value:
        """What the wires carry, side by side."""
        self.common_places()
        runs: list[Signal] = []
        for signal in self.signals.values():
            if runs and runs[-1].value is signal.value and runs[-1].span.stop == signal.span.start:
                signal = Signal(signal.value, slice(runs.pop().span.start, signal.span.stop), signal.bank)
            runs.append(signal)
        return side_by_side([run.alone() for run in runs])

    def neurons(
        self,
        inputs: Sequence[Value],
        count: int,
        activation: Activation,
        initializer: initializers.Initializer,
        window: SlidingWindow | None = None,
    ) -> Value:
        """`count` neurons for each node. Each sees all of every wire (of a sequence, one step), or a sliding window."""
        sliding = window is not None
        first = self.nodes[0].id
        width = count * len(self.nodes)
        if window is None and any(len(x.shape) == 2 for x in inputs):
            self.common_places()
            window = SlidingWindow.over(inputs[0], (1,))
        size = window.size if window and sliding else ()
        seen = [(*size, x.shape[-1]) if window else x.shape for x in inputs]
        weights = [Weight(f"{first}/{term}", (*shape, width), self._learns) for term, shape in enumerate(seen)]
        bias = Weight(f"{first}/bias", (width,), self._learns)
        terms = list(zip(inputs, weights, strict=True))
        sums = Convolution(terms, bias, window) if window else WeightedSum(terms, bias)
        values = activate(sums, activation)

        initializer = initializers.chosen(initializer, activation)
        wires: dict[int, list[WireFacts]] = {node.id: [] for node in self.nodes}
        for wire in self.signals:
            wires[wire.target].append(wire)
        for place, node in enumerate(self.nodes):
            span = slice(place * count, (place + 1) * count)
            blocks = [(wire, weights[self._terms[wire]], self.signals[wire]) for wire in wires[node.id]]
            fan_in = sum(math.prod(weight.shape[:-2]) * signal.shape[-1] for _, weight, signal in blocks)
            fans = fan_in, count * math.prod(size)
            for wire, weight, signal in blocks:
                owner = (node.id, wire.id)
                key = key_of(node, wire.id)
                spans = (signal.span, span)
                self.parameters.append(Parameter(owner, key, weight, spans, wire.locked, initializer, fans, sliding))
            self.parameters.append(Parameter((node.id, None), key_of(node, None), bias, (span,), node.bias_locked))
            self.made[node.id] = Neurons(sums, values, span, activation)
        return values

    def answer(self, value: Value, target: Target, loss: LossName) -> Value:
        """Declare `value` to be the network's answer for a target."""
        name = answers_of(target)
        shape = target.encoded_shape(value.shape)
        truth = ClassLabels(name, value.size) if target.encodes_as_labels else Source(name, shape)
        wrongness, score = loss_and_score(loss, value, truth, target.encodes_as_labels)
        column = 1 + 2 * self.preparation.targets.index(target)
        self.answered = Answer(self.nodes[0].id, target, value, truth, wrongness, score, column)
        return value
