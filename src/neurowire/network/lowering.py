"""Lowering: from the drawn network to the engine's values, finding every shape and problem on the way."""

import copy
import dataclasses
import functools
from collections.abc import Callable, Collection, Iterable, Mapping

from neurowire import waiting
from neurowire.data.preparation import EXAMPLES, LENGTHS, Preparation
from neurowire.engine.ops.arranging import Place, Stack, step_of
from neurowire.engine.ops.elementwise import ChannelMask
from neurowire.engine.ops.sources import Source
from neurowire.engine.values import Value, in_order
from neurowire.engine.weights import Shape, Weight
from neurowire.errors import NetworkError
from neurowire.network import banks, loose_ends, memory
from neurowire.network.banks import Bank
from neurowire.network.builder import Answer, Builder, CannotBuild, Neurons, Signal, WireFacts
from neurowire.network.graph import Network, Node, Wire
from neurowire.network.parameters import Owner, Parameter
from neurowire.network.problems import Fix, LazyFixes, Problem
from neurowire.network.repairs import choosing, data_ends
from neurowire.network.repairs.site import Site, configuring, cutting, deleting

MOST_UNROLLED = 20_000  # steps × banks in the loops
Repair = Callable[[Site], Iterable[Fix]]


class Lowered:
    """Everything that can be built is built, so that a half-wired network still shows what it does."""

    def __init__(
        self, network: Network, preparation: Preparation, batch: int, examples: Source | None = None, members: int = 1
    ) -> None:
        """`members` is how many copies of it must fit in memory."""
        self._members = members
        self.network = network
        self.preparation = preparation
        self._batch = min(batch, preparation.rows)
        self.examples = examples or Source(EXAMPLES, preparation.shape)
        self.length = Source(LENGTHS, (1,)) if preparation.has_lengths else None
        self.signals: dict[int, Signal] = {}
        self.neurons: dict[int, Neurons] = {}
        self.parameters: dict[int, list[Parameter]] = {}  # for each node with weights: its blocks, then its biases
        self.answers: list[Answer] = []
        self.looped: set[int] = set()  # nodes that are built once for each step of a sequence
        self._found: list[Problem] = []
        self._counted: set[Value] = set()
        self._bytes = 0

        outputs = [node.id for node in network.nodes if not node.layer.gives_wires]
        needed = network.upstream([node for node in outputs if network.wires_into(node)] or outputs)
        # Needed nodes first, so that a loose one is never the reason that they cannot be built.
        for nodes in (needed, {node.id for node in network.nodes} - needed):
            self._lower(nodes)
        blocked = {problem.node for problem in self._found if problem.blocking}
        own = [dataclasses.replace(p, blocking=p.blocking and p.node in needed) for p in self._found]
        found = [*own, *loose_ends.problems(network, needed, blocked, self.shapes)]
        self.problems = sorted(found, key=lambda problem: not problem.blocking)

    def edited(self, network: Network, batch: int, members: int) -> "Lowered":
        """Moving blocks changes nothing here, and names are only in the problems' messages."""
        same_names = not self.problems or [n.name for n in network.nodes] == [n.name for n in self.network.nodes]
        same_size = min(batch, self.preparation.rows) == self._batch and members == self._members
        if not (same_names and same_size and network.computes_like(self.network)):
            return Lowered(network, self.preparation, batch, members=members)
        same = copy.copy(self)
        same.network = network
        return same

    @property
    def shapes(self) -> dict[int, Shape]:
        return {node: signal.shape for node, signal in self.signals.items()}

    @functools.cached_property
    def owned(self) -> dict[Owner, Parameter]:
        return {parameter.owner: parameter for parameters in self.parameters.values() for parameter in parameters}

    @property
    def blocker(self) -> Problem | None:
        return next((problem for problem in self.problems if problem.blocking), None)

    @property
    def affordable_batch(self) -> int:
        """As many examples as can be looked at together without adding much to the memory in use."""
        return max(1, 2**23 // max(1, sum(value.size for value in self._counted)))

    @property
    def input_weights(self) -> set[Weight]:
        """The weights that read the data, with nothing that learns in between."""
        return {weight for neurons in self.neurons.values() for x, weight in neurons.sums.terms if not x.learns}

    def require_ready(self) -> None:
        if self.blocker:
            raise NetworkError(self.blocker.message)

    def alone(self, node: Node, signals: Mapping[Wire, Signal]) -> tuple[Builder, Value]:
        """Build one node afresh, outside its bank and its loop, as if its wires carried these signals."""
        net = self._builder([node], signals)
        made = node.layer.build(net)
        return net, made.alone() if isinstance(made, Signal) else made

    def summary(self, node: Node) -> str:
        return node.layer.summary(self._builder([node], {}))

    def answer_at(self, node: int | None) -> Answer | None:
        return next((answer for answer in self.answers if answer.node == node), None)

    def weight_count(self, node: int | None = None) -> int:
        """Weights and biases, of one node or of them all."""
        return sum(
            parameter.size for parameter in (self.owned.values() if node is None else self.parameters.get(node, ()))
        )

    def _lower(self, nodes: Collection[int]) -> None:
        before, looped, after = banks.plan(self.network, nodes)
        for bank in before:
            self._lower_bank(bank)
        if looped:
            self._lower_loops(looped)
        for bank in after:
            self._lower_bank(bank)

    def _is_fed(self, node: Node, also: Collection[int] = ()) -> bool:
        """If not, the cause is upstream or is a loose end, and is reported there."""
        sources = [wire.source for wire in self.network.wires_into(node.id)]
        return bool(sources or not node.layer.takes_wires) and all(s in self.signals or s in also for s in sources)

    def _wires(self, bank: Bank) -> list[Wire]:
        return [wire for node in bank for wire in self.network.wires_into(node.id)]

    def _lower_bank(self, bank: Bank) -> None:
        waiting.give_way()
        by_steps: dict[frozenset[Shape], Bank] = {}
        for node in filter(self._is_fed, bank):
            by_steps.setdefault(self._steps_into(node), []).append(node)
        for alike in by_steps.values():
            net = self._builder(alike, {wire: self.signals[wire.source] for wire in self._wires(alike)})
            signals = self._build(net)
            if signals and self._fits(net, signals):
                self._keep(net, signals)

    def _steps_into(self, node: Node) -> frozenset[Shape]:
        """Neurons that read a sequence can share a bank only with those that read as many steps."""
        places = frozenset(self.signals[wire.source].shape[:-1] for wire in self.network.wires_into(node.id))
        return places if any(len(one) == 1 for one in places) else frozenset()

    def _lower_loops(self, looped: list[Bank]) -> None:
        """Build the loops' nodes once for each step of the sequence. Every step uses the same weights."""
        inside = {node.id for bank in looped for node in bank}
        if not all(self._is_fed(node, inside) for bank in looped for node in bank):
            return
        feeding = [self.signals[w.source].shape for b in looped for w in self._wires(b) if w.source not in inside]
        steps = next((shape[0] for shape in feeding or [self.preparation.shape] if len(shape) == 2), 0)
        sequence = steps > 0
        steps = max(1, steps)
        previous = self._before_the_first_step(looped, steps)
        if previous is None:
            return
        outside = {w.source: self.signals[w.source] for b in looped for w in self._wires(b) if w.source not in inside}
        if sequence:
            self.looped |= inside
        length = next((signal.length for signal in outside.values()), None)
        wires = [wire for bank in looped for wire in self._wires(bank)]
        odd = [wire for wire in wires if wire.source in outside and outside[wire.source].shape[:-1] != (steps,)]
        if sequence and odd:
            fixes = {
                f'Cut the wire from "{self.network[odd[0].source].name}"': cutting(odd),
                "Cut the feedback wire": cutting([wire for wire in wires if wire.delay]),
            }
            words = "Every wire into a loop must carry the same steps, or none of them any."
            self._found.append(Problem(odd[0].target, words, fixes))
            return
        history: list[dict[int, Signal]] = []
        for step in range(steps):
            now = {
                node: dataclasses.replace(s, value=step_of(s.value, step), length=None) for node, s in outside.items()
            }
            nets = []
            for bank in looped:
                carried = {wire: (previous if wire.delay else now)[wire.source] for wire in self._wires(bank)}
                nets.append(self._builder(bank, carried, step))
                signals = self._build(nets[-1])
                if not signals:
                    return
                now |= signals
            history.append(now)
            previous = now
        for net in nets:
            signals = {node.id: history[-1][node.id] for node in net.nodes}
            if sequence:
                stack = Stack([at[net.nodes[0].id].value for at in history])
                signals = {
                    node: dataclasses.replace(signal, value=stack, length=length) for node, signal in signals.items()
                }
            if not self._fits(net, signals):
                return
            self._keep(net, signals)

    def _before_the_first_step(self, looped: list[Bank], steps: int) -> dict[int, Signal] | None:
        """The zeros that feedback wires carry at first, or None if one of those wires has a problem."""
        zeros: dict[int, Signal] = {}
        for node, signal in self.signals.items():
            if len(signal.shape) < 3:
                zeros[node] = dataclasses.replace(signal, value=Place(signal.value.shape[-1:]), length=None)
        for bank in looped:
            if width := banks.looped_width(self.network, bank[0].id, self.shapes):
                zeros |= _shared_out(Place((width * len(bank),)), bank)
        for wire in (wire for bank in looped for wire in self._wires(bank) if wire.delay):
            cut = {"Cut the feedback wire": cutting([wire])}
            source = self.network[wire.source].name
            if wire.source not in zeros or steps * len(looped) > MOST_UNROLLED:
                why = (
                    f"{steps:,} steps are too many for its loop"
                    if wire.source in zeros
                    else "a wire back to an earlier block can carry only a row of numbers"
                )
                self._found.append(Problem(wire.target, f'The feedback wire from "{source}" cannot work: {why}.', cut))
                return None
            if steps == 1:
                words = f'This data has no earlier step, so the feedback wire from "{source}" always carries 0.'
                self._found.append(Problem(wire.target, words, cut, blocking=False))
        return zeros

    def _builder(
        self, bank: Bank, signals: Mapping[Wire, Signal] | Mapping[WireFacts, Signal], step: int = 0
    ) -> Builder:
        layer = bank[0].layer
        first_wire = next(iter(signals), None)
        return Builder(
            bank,
            self.preparation,
            self.examples,
            self.length,
            signals.items(),
            learns=not layer.is_frozen,
            needs=layer.needs,
            source_name=self.network[first_wire.source].name if first_wire else "",
            step=step,
        )

    def _bank_of(self, net: Builder) -> Bank:
        return [self.network[node.id] for node in net.nodes]

    def _build(self, net: Builder) -> dict[int, Signal] | None:
        bank = self._bank_of(net)
        layer = bank[0].layer
        try:
            for wire, signal in net.signals.items():
                if reason := layer.refusal(signal.shape, self.network[wire.source].name):
                    raise net.problem(reason)
            made = layer.build(net)
        except CannotBuild as fault:
            self._report(net, fault, choosing.for_its_wires_or_data)
            return None
        fed_back = [node for node in bank if any(wire.delay for wire in self.network.wires_out_of(node.id))]
        if fed_back and len(made.shape) > 1 and net.signals:
            words = f'"{fed_back[0].name}" has a feedback wire, which can carry only a row of numbers.'
            self._add_problem(net, fed_back[0], words, choosing.for_its_feedback)
            return None
        for other in self.answers:
            if net.answered and other.target == net.answered.target:
                words = f'"{self.network[other.node].name}" already predicts "{other.target.name}".'
                self._add_problem(net, bank[0], words, data_ends.for_an_output)
                return None
        silenced = [node.silenced for node in bank]
        if isinstance(made, Signal):
            if not silenced[0]:
                return {net.nodes[0].id: made}
            made = made.alone()
        if any(silenced):
            made = ChannelMask(
                made, [not silent for silent in silenced for _ in range(made.shape[-1] // len(silenced))]
            )
        return _shared_out(made, bank, net.length if len(made.shape) == 2 else None)

    def _fits(self, net: Builder, signals: dict[int, Signal]) -> bool:
        bank = self._bank_of(net)
        value = net.answered.loss if net.answered else signals[bank[0].id].value
        needs = self._bytes + self._cost(value)
        if needs <= memory.BUDGET:
            self._bytes = needs
            self._counted.update(in_order([value], self._counted))
            return True
        message = (
            f'With "{net.name}", training would need {memory.gigabytes(needs)} of memory, and this computer can '
            f"spare {memory.gigabytes(memory.BUDGET)}. Shrink it, the layer before it, or the batch size."
        )
        self._add_problem(net, bank[0], message, choosing.for_too_little_memory)
        return False

    def _cost(self, value: Value) -> int:
        is_read_beforehand = self.preparation.texts and not value.learns  # a few texts at a time
        batch = 1 if is_read_beforehand else self._batch
        return self._members * memory.bytes_to_train(in_order([value], self._counted), batch)

    def _keep(self, net: Builder, signals: dict[int, Signal]) -> None:
        self.signals |= signals
        self.neurons |= net.made
        for parameter in net.parameters:
            self.parameters.setdefault(parameter.owner[0], []).append(parameter)
        if net.answered:
            self.answers.append(net.answered)
        for fault in net.warnings:
            self._report(net, fault, lambda site: [deleting(site.node)], blocking=False)

    def _report(self, net: Builder, fault: CannotBuild, repair: Repair, blocking: bool = True) -> None:
        """`repair` finds the fixes, if the layer has offered none."""
        for node in self._bank_of(net):
            if fault.fixes:
                fixes = {words: configuring([node], **options) for words, options in fault.fixes.items()}
                self._found.append(Problem(node.id, str(fault), fixes, blocking))
            else:
                self._add_problem(net, node, str(fault), repair, blocking)

    def _add_problem(self, net: Builder, node: Node, message: str, repair: Repair, blocking: bool = True) -> None:
        def lower(network: Network) -> Lowered:
            return Lowered(network, self.preparation, self._batch, members=self._members)

        def fixes() -> Iterable[Fix]:
            arriving = {wire: net.signals[wire].shape for wire in self.network.wires_into(node.id)}
            return repair(Site(self.network, node, message, arriving, self.shapes, self.preparation, lower))

        self._found.append(Problem(node.id, message, LazyFixes(fixes), blocking))


def _shared_out(value: Value, bank: Bank, length: Value | None = None) -> dict[int, Signal]:
    width = value.shape[-1] // len(bank)
    return {
        node.id: Signal(value, slice(i * width, (i + 1) * width), bank[0].id, length) for i, node in enumerate(bank)
    }
