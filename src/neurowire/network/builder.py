"""What a layer's `build` works with."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from neurowire.data.preparation import Preparation, Target, shape_text
from neurowire.engine.losses import IsRight, Loss, LossName
from neurowire.engine.primitives import Activation, Convolution, WeightedSum, activate, side_by_side
from neurowire.engine.sources import Classes, Source
from neurowire.engine.values import Shape, Value, Weight
from neurowire.network.parameters import Parameter, key_of, starting_limit
from neurowire.network.problems import CannotBuild

if TYPE_CHECKING:
    from neurowire.network.graph import Network, Node

Fixes = Mapping[str, Mapping[str, object]]
EXAMPLES = "x"  # the name under which the engine finds the examples


def answers_of(target: Target) -> str:
    """The name under which the engine finds a target's right answers."""
    return f"y/{target.name}"


@dataclass(frozen=True)
class Answer:
    """An Output, lowered."""

    node: int
    target: Target
    value: Value
    loss: Loss
    right: IsRight | None  # for classes


class Builder:
    """One node's view of the network while it is lowered. `inputs` holds one value for each incoming wire."""

    def __init__(self, network: "Network", node: "Node", preparation: Preparation, examples: Source) -> None:
        self.node, self.name, self.preparation, self.examples = node, node.name, preparation, examples
        self.wires = network.wires_into(node.id)
        self.source_name = network[self.wires[0].source].name if self.wires else ""
        self.inputs: list[Value] = []
        self.parameters: list[Parameter] = []
        self.warnings: list[CannotBuild] = []
        self.answered: Answer | None = None

    def problem(self, message: str, fixes: Fixes | None = None) -> CannotBuild:
        return CannotBuild(message, fixes or {})

    def warn(self, message: str, fixes: Fixes) -> None:
        self.warnings.append(self.problem(message, fixes))

    def common_places(self) -> Shape:
        """The height and width, or the steps, that all the inputs share."""
        if len({x.shape[:-1] for x in self.inputs}) > 1:
            shapes = " and ".join(shape_text(x.shape) for x in self.inputs)
            raise self.problem(f'The wires into "{self.name}" carry {shapes}, which cannot be put side by side.')
        return self.inputs[0].shape[:-1]

    def joined(self) -> Value:
        self.common_places()
        return side_by_side(self.inputs)

    def neurons(
        self, inputs: Sequence[Value], count: int, activation: Activation, window: Shape | None = None
    ) -> Value:
        """Neurons that each see all of every input (of a sequence, one step), or else a window that slides."""
        sliding = window is not None
        if window is None and any(len(x.shape) == 2 for x in inputs):
            self.common_places()
            window = (1,)
        shapes = [(*x.shape, count) if window is None else (*window, x.shape[-1], count) for x in inputs]
        limit = starting_limit(
            activation, sum(math.prod(shape[:-1]) for shape in shapes), count * math.prod(window or ())
        )
        blocks = [
            Parameter(self.node.id, wire.id, Weight(key_of(self.node.id, wire.id), shape), sliding, limit)
            for wire, shape in zip(self.wires, shapes, strict=True)
        ]
        bias = Parameter(self.node.id, None, Weight(key_of(self.node.id, None), (count,)))
        self.parameters += [*blocks, bias]
        terms = [(x, block.weight) for x, block in zip(inputs, blocks, strict=True)]
        return activate((WeightedSum if window is None else Convolution)(terms, bias.weight), activation)

    def target(self, name: str) -> Target | None:
        return next((target for target in self.preparation.targets if name in ("", target.name)), None)

    def answer(self, value: Value, target: Target, loss: LossName) -> Value:
        """Declare `value` to be the network's answer for a target."""
        truth = Source(answers_of(target), value.shape) if target.scaling else Classes(answers_of(target), value.size)
        right = None if target.scaling else IsRight(value, truth)
        self.answered = Answer(self.node.id, target, value, Loss(loss, value, truth), right)
        return value
