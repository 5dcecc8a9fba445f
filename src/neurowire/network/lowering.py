"""Lowering: from the drawn network to the engine's values, finding every shape and problem on the way."""

import dataclasses
import functools
from collections.abc import Iterator

from neurowire.data.preparation import Preparation
from neurowire.engine.sources import Source
from neurowire.engine.values import Shape, Value, in_order
from neurowire.errors import NetworkError
from neurowire.network import edits, loose_ends, memory
from neurowire.network.builder import EXAMPLES, Answer, Builder
from neurowire.network.graph import Network, Node
from neurowire.network.parameters import Parameter
from neurowire.network.problems import CannotBuild, Problem


class Lowered:
    """Everything that can be built is built, so that a half-wired network still shows what it does."""

    def __init__(self, network: Network, preparation: Preparation, batch: int) -> None:
        self.network, self.preparation, self._batch = network, preparation, batch
        self.examples = Source(EXAMPLES, preparation.shape)
        self.values: dict[int, Value] = {}
        self.summaries: dict[int, str] = {}
        self.parameters: dict[int, list[Parameter]] = {}
        self.answers: list[Answer] = []
        self._counted: set[Value] = set()
        self._bytes = 0

        outputs = [node.id for node in network.nodes if not node.layer.gives_wires]
        needed = network.upstream([node for node in outputs if network.wires_into(node)] or outputs)
        # Needed nodes first, so that a loose one is never the reason that they do not fit in memory.
        nodes = sorted(network.in_order(), key=lambda node: node.id not in needed)
        found = [problem for node in nodes for problem in self._lower(node)]
        found += loose_ends.problems(network, needed, {problem.node for problem in found}, self.shapes)
        found = [p if p.node is None or p.node in needed else dataclasses.replace(p, blocking=False) for p in found]
        self.problems = sorted(found, key=lambda problem: not problem.blocking)

    @property
    def shapes(self) -> dict[int, Shape]:
        return {node: value.shape for node, value in self.values.items()}

    @property
    def blocker(self) -> Problem | None:
        return next((problem for problem in self.problems if problem.blocking), None)

    def require_ready(self) -> None:
        if self.blocker:
            raise NetworkError(self.blocker.message)

    def weight_count(self, node: int | None = None) -> int:
        """Weights and biases, of one node or of them all."""
        nodes = self.parameters if node is None else [node]
        return sum(parameter.weight.size for one in nodes for parameter in self.parameters.get(one, ()))

    def _lower(self, node: Node) -> Iterator[Problem]:
        net = self._builder(node)
        self.summaries[node.id] = node.layer.summary(net)
        if len(net.inputs) < len(net.wires) or (node.layer.takes_wires and not net.wires):
            return  # the cause is upstream, or is a loose end
        try:
            value = self._build(node, net)
            if (needs := self._bytes + self._cost(value)) > memory.BUDGET:
                raise self._too_large(node, net, needs)
        except CannotBuild as fault:
            yield _problem(node, fault, blocking=True)
            return
        self._bytes = needs
        self._counted.update(in_order([value], self._counted))
        self.values[node.id], self.parameters[node.id] = value, net.parameters
        self.answers += filter(None, [net.answered])
        yield from (_problem(node, fault, blocking=False) for fault in net.warnings)

    def _builder(self, node: Node) -> Builder:
        net = Builder(self.network, node, self.preparation, self.examples)
        net.inputs = [self.values[wire.source] for wire in net.wires if wire.source in self.values]
        return net

    def _build(self, node: Node, net: Builder) -> Value:
        for wire, x in zip(net.wires, net.inputs, strict=True):
            if reason := node.layer.refusal(x.shape, self.network[wire.source].name):
                raise net.problem(reason)
        value = node.layer.build(net)
        for other in self.answers:
            if net.answered and other.target == net.answered.target:
                raise net.problem(f'"{self.network[other.node].name}" already predicts "{other.target.name}".')
        return value

    def _cost(self, value: Value) -> int:
        return memory.bytes_to_train(in_order([value], self._counted), self._batch)

    def _too_large(self, node: Node, net: Builder, needs: int) -> CannotBuild:
        fixes = {}
        if option := node.layer.width_option:
            title = next(declared.title for declared in node.layer.options() if declared.name == option)
            for power in reversed(range(getattr(node.layer, option).bit_length())):
                smaller = node.layer.changed(**{option: 2**power}).build(self._builder(node))
                if self._cost(smaller) < (memory.BUDGET - self._bytes) / 2:  # half, to leave room for what follows
                    fixes[f"Use {2**power:,} {title.lower()}"] = {option: 2**power}
                    break
        return net.problem(
            f'With "{node.name}", training would need {memory.gigabytes(needs)} of memory, and this computer can '
            f"spare {memory.gigabytes(memory.BUDGET)}. Shrink it, the layer before it, or the batch size.",
            fixes,
        )


def _problem(node: Node, fault: CannotBuild, blocking: bool) -> Problem:
    fixes = {
        words: functools.partial(edits.configure, node=node.id, **options) for words, options in fault.fixes.items()
    }
    fallback = {f'Delete "{node.name}"': functools.partial(edits.remove, nodes=[node.id])}
    return Problem(node.id, str(fault), fixes or fallback, blocking)
