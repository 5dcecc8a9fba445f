"""Walking a network to write its forward pass. A dialect says how each kind of layer, or primitive, is written."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from neurowire.arrays import Array
from neurowire.engine.ops.embedding import TiedSums
from neurowire.engine.weights import Shape
from neurowire.errors import NetworkError
from neurowire.exchange.code.listing import CodeListing, Term, call_over_steps
from neurowire.exchange.code.primitives import PrimitiveWriter
from neurowire.model.model import Model
from neurowire.network import banks
from neurowire.network.builder import Answer
from neurowire.network.graph import Node
from neurowire.network.layer import Layer
from neurowire.network.layers.recurrent import BACKWARD


@dataclass(frozen=True)
class CodeBlock:
    """What a layer's rule is given."""

    layer: Any
    name: str
    inputs: Sequence[Term]
    shape: Shape  # of what it gives
    own: Mapping[str, Array]  # its arrays
    kernels: Sequence[Array]  # and one for each wire, if it has neurons
    activation: str


Rule = Callable[[Any, CodeBlock], str]


class Writer(CodeListing):
    RULES: ClassVar[Mapping[type[Layer], Rule]]
    ZEROS: ClassVar[str]
    PRIMITIVES: ClassVar[type[PrimitiveWriter]]

    def __init__(self, model: Model, reserved: Iterable[str]) -> None:
        super().__init__(reserved)
        self.model = model
        self._terms: dict[int, Term] = {}
        network = model.network
        lowered = model.lowered
        needed = network.upstream(answer.node for answer in lowered.answers)
        before, looped, after = map(_nodes_of, banks.plan(network, needed))
        self.names = {node.id: self.identifier(node.name) for node in (*before, *looped, *after)}
        for node in before:
            self._write(node)
        if looped:
            self._write_loop(looped)
        for node in after:
            self._write(node)
        self.outputs = [self.names[answer.node] for answer in lowered.answers]

    def _code(self, node: Node, inputs: Sequence[Term], shape: Shape) -> str:
        """A layer's own rule reads as a person's code would. One that has none is written from its primitives."""
        if rule := self.RULES.get(type(node.layer)):
            code = rule(self, self._block(node, inputs or [Term("x", self.model.preparation.shape)], shape))
        else:
            code = self.PRIMITIVES(self, self.model, node, self.names[node.id], inputs).write()
        return f"0 * ({code})" if node.silenced else code

    def _block(self, node: Node, inputs: Sequence[Term], shape: Shape) -> CodeBlock:
        model = self.model
        parameters = model.lowered.parameters.get(node.id, ())
        own = {str(p.owner[1] or "bias"): model[p.owner] for p in parameters if not p.wire}
        kernels = [model[p.owner] for p in parameters if p.wire]
        answer = model.lowered.answer_at(node.id)
        layer: Any = node.layer
        activation = layer.chosen_activation(answer.target) if answer else getattr(layer, "activation", "linear")
        return CodeBlock(layer, self.names[node.id], inputs, shape, own, kernels, activation)

    def _write(self, node: Node) -> None:
        signal = self.model.lowered.signals[node.id]
        inputs = [self._terms[wire.source] for wire in self.model.network.wires_into(node.id)]
        code = self._code(node, inputs, signal.shape)
        name = "x" if code == "x" and node.layer.gives_wires else self.names[node.id]
        if name != code:
            self.lines.append(f"{name} = {code}")
        self._terms[node.id] = Term(name, signal.shape, self.length(signal.length))

    def _write_loop(self, nodes: Sequence[Node]) -> None:
        """Feedback wires carry the values of the step before."""
        network = self.model.network
        lowered = self.model.lowered
        is_a_sequence = nodes[0].id in lowered.looped
        inside = [node.id for node in nodes]
        now = {
            node: Term(f"{term.code}[:, t]", term.shape[1:]) if len(term.shape) == 2 else term
            for node, term in self._terms.items()
        }
        for member in inside:
            shape = lowered.shapes[member]
            now[member] = Term(self.names[member], shape[1:] if is_a_sequence else shape)
        delayed = dict.fromkeys(wire.source for node in inside for wire in network.wires_into(node) if wire.delay)
        earlier = {node: Term(self.identifier(f"{self.names[node]} before"), now[node].shape) for node in delayed}
        used = [
            node
            for node in inside
            if any(wire.target not in inside and wire.target in self.names for wire in network.wires_out_of(node))
        ]
        kept = {node: self.identifier(f"{self.names[node]} steps") for node in used if is_a_sequence}
        self.lines += [f"{term.code} = {self.ZEROS.format(term.shape[-1])}" for term in earlier.values()]
        if is_a_sequence:
            self.lines += [f"{steps} = []" for steps in kept.values()]
            self.lines.append(f"for t in range({self._sequence_into(inside)}.shape[1]):")
        body = len(self.lines)
        for node in nodes:
            inputs = [(earlier if wire.delay else now)[wire.source] for wire in network.wires_into(node.id)]
            code = self._code(node, inputs, now[node.id].shape)
            self.lines.append(f"{self.names[node.id]} = {code}")
        if is_a_sequence:
            self.lines += [f"{term.code} = {now[node].code}" for node, term in earlier.items()]
            self.lines += [f"{steps}.append({self.names[node]})" for node, steps in kept.items()]
            self.lines[body:] = [f"    {line}" for line in self.lines[body:]]
        self.lines += [f"{self.names[node]} = {self.PRIMITIVES.STACK.format(steps)}" for node, steps in kept.items()]
        self._terms |= {
            node: Term(self.names[node], lowered.shapes[node], self.length(lowered.signals[node].length))
            for node in inside
        }

    def _sequence_into(self, loop: Sequence[int]) -> str:
        """The code for a sequence whose steps the loop goes through."""
        for node, term in self._terms.items():
            feeds_the_loop = any(wire.target in loop for wire in self.model.network.wires_out_of(node))
            if feeds_the_loop and len(term.shape) == 2:
                return term.code
        return "x"

    def join(self, terms: Sequence[Term]) -> str:
        raise NotImplementedError

    def joined(self, terms: Sequence[Term]) -> Term:
        if len(terms) == 1:
            return terms[0]
        return Term(self.join(terms), (*terms[0].shape[:-1], sum(term.shape[-1] for term in terms)), terms[0].length)

    def x(self, block: CodeBlock) -> str:
        return self.joined(block.inputs).code

    def real(self, block: CodeBlock, fill: str = "0") -> str:
        """Its input, with the padding of short sequences blanked out."""
        raise NotImplementedError

    def over_real_steps(self, function: str, block: CodeBlock, *options: object) -> str:
        """A call of a function that takes the sequences' lengths last, where they differ."""
        return call_over_steps(function, block.inputs[0].length, self.x(block), *options)

    def recurrence(self, block: CodeBlock, kind: str, x: str, arrays: Mapping[str, Array], way: str) -> str:
        """The state at every step of `x`. `way` begins the names of those arrays."""
        raise NotImplementedError

    def recurrent(self, block: CodeBlock, kind: str) -> str:
        x = self.joined(block.inputs)
        every_step = block.layer.return_sequences

        def read(steps: str, way: str) -> str:
            arrays = {name: array for name, array in block.own.items() if name.startswith(BACKWARD) == bool(way)}
            states = Term(self.recurrence(block, kind, steps, arrays, way), x.shape, x.length)
            return states.code if every_step else self.last_step(states).code

        forwards = read(x.code, "")
        if not block.layer.bidirectional:
            return forwards
        backwards = read(call_over_steps(self.PRIMITIVES.REVERSE, x.length, x.code), BACKWARD)
        if every_step:
            backwards = call_over_steps(self.PRIMITIVES.REVERSE, x.length, backwards)
        return self.join([Term(forwards, block.shape), Term(backwards, block.shape)])

    def dense(self, block: CodeBlock, part: str, x: str) -> str:
        """By the block's own arrays `part`_kernel and `part`_bias."""
        raise NotImplementedError

    def constant(self, block: CodeBlock, part: str, array: Array) -> str:
        """An array that is saved with the weights, and does not learn."""
        raise NotImplementedError

    def attention(self, block: CodeBlock) -> str:
        layer = block.layer
        x = self.joined(block.inputs)
        parts = [self._named(block, part, self.dense(block, part, x.code)) for part in ("query", "key", "value")]
        heads = call_over_steps(self.PRIMITIVES.ATTEND, x.length, *parts, layer.num_heads, layer.causal)
        if layer.silenced_heads:
            heads += " * " + self.constant(block, "heard", np.array(layer.open_channels(x.shape[-1]), np.float32))
        return self.dense(block, "output", self._named(block, "heads", heads))

    def _named(self, block: CodeBlock, part: str, code: str) -> str:
        """A variable that holds it."""
        name = self.identifier(f"{part} of {block.name}")
        self.lines.append(f"{name} = {code}")
        return name

    def answer_of(self, block: CodeBlock) -> Answer:
        return next(answer for answer in self.model.lowered.answers if self.names[answer.node] == block.name)

    def shared_table(self, block: CodeBlock) -> tuple[str, Array]:
        """For an Output that shares an Embedding's weights: that block's name, and those."""
        sums = self.answer_of(block).loss.sums
        assert isinstance(sums, TiedSums)
        owner = next(parameter.owner for parameter in self.model.parameters if parameter.weight == sums.table)
        return self.names[owner[0]], self.model[owner]

    @staticmethod
    def last_step(term: Term) -> Term:
        if len(term.shape) != 2:
            return term
        return Term(
            f"{term.code}[range(len(x)), {term.length} - 1]" if term.length else f"{term.code}[:, -1]", term.shape[1:]
        )

    def terms(self, block: CodeBlock) -> tuple[str, Array]:
        """For a Words block: the code for its ids, and the rarity of each term."""
        preparation = self.model.preparation
        found = preparation.find_text(block.layer.text)
        assert found
        column, text = found
        start = sum(one.terms.slots for place, one in preparation.texts.items() if place < column)
        code = f"terms[:, {start} : {start + text.terms.slots}]" if len(preparation.texts) > 1 else "terms"
        return code, text.terms.rarity_array

    def refuse_tokens(self, block: CodeBlock) -> str:
        raise NetworkError(
            "A program cannot be written for a Tokens block, which needs MiniLM’s own tokenizer. "
            "Score with `neurowire predict`, or make the project without --pretrained."
        )

    def column(self, block: CodeBlock) -> str:
        names = self.model.preparation.input_names
        return f"x[..., [{names.index(block.layer.column) if block.layer.column else 0}]]"


def _nodes_of(stage: Sequence[banks.Bank]) -> list[Node]:
    return [node for bank in stage for node in bank]


def same_borders(block: CodeBlock) -> list[tuple[int, int]]:
    """The zeros that a convolution puts before and after each axis."""
    margins = block.layer.margins(block.inputs[0].shape[:-1])
    return [(margin // 2, margin - margin // 2) for margin in margins]
