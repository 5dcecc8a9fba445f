"""Walking a network to write its forward pass. A dialect says how each kind of layer is written."""

import builtins
import keyword
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from neurowire.arrays import Array
from neurowire.engine.lengths import NewLength
from neurowire.engine.values import Shape, Value
from neurowire.errors import NetworkError
from neurowire.model.model import Model
from neurowire.network import banks
from neurowire.network.graph import Node
from neurowire.network.layer import Layer

# The program's own names, and those of a PyTorch module.
_TAKEN = {
    *keyword.kwlist,
    *keyword.softkwlist,
    *dir(builtins),
    "x",
    "t",
    "np",
    "nn",
    "torch",
    "self",
    "re",
    "csv",
    "sys",
    "length",
    "forward",
    "math",
    "network",
    "predict",
    "prepare",
}
_TAKEN |= {
    "train",
    "training",
    "eval",
    "to",
    "cpu",
    "cuda",
    "half",
    "double",
    "apply",
    "children",
    "modules",
    "parameters",
    "buffers",
    "xpu",
    "ipu",
    "mtia",
}


@dataclass(frozen=True)
class Term:
    code: str
    shape: Shape
    length: str = ""  # the variable that holds each sequence's count of real steps, if those differ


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


class Writer:
    RULES: ClassVar[Mapping[type[Layer], Rule]]
    ZEROS: ClassVar[str]
    STACK: ClassVar[str]

    def __init__(self, model: Model, reserved: Iterable[str]) -> None:
        self.model = model
        self.lines = list[str]()
        self.weights = dict[str, Array]()
        self._taken = {*_TAKEN, *reserved}
        self._lengths = dict[Value, str]()
        self._terms: dict[int, Term] = {}
        network = model.network
        lowered = model.lowered
        before, looped, after = (
            [node for bank in stage for node in bank]
            for stage in banks.plan(network, network.upstream(a.node for a in lowered.answers))
        )
        self.names = {node.id: self._identifier(node.name) for node in (*before, *looped, *after)}
        for node in before:
            self._write(node)
        if looped:
            self._write_loop(looped)
        for node in after:
            self._write(node)
        self.outputs = [self.names[answer.node] for answer in lowered.answers]

    def _identifier(self, name: str) -> str:
        plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
        stem = "_".join(re.findall("[a-z0-9]+", plain))[:30].rstrip("_")
        stem = stem if stem[:1].isalpha() else f"block_{stem}".rstrip("_")
        is_a_modules = stem.startswith(
            (
                "register_",
                "named_",
                "get_",
                "set_",
                "load_",
                "add_module",
                "state_dict",
                "zero_grad",
                "extra_repr",
                "share_memory",
                "requires_grad",
                "to_empty",
                "dump_patches",
                "call_super",
                "bfloat",
            )
        )
        candidates = (
            stem + ("_layer" if is_a_modules or stem in self._taken else "") + (f"_{n}" if n > 1 else "")
            for n in range(1, len(self._taken) + 2)
        )
        self._taken.add(free := next(one for one in candidates if one not in self._taken))
        return free

    def _length(self, value: Value | None) -> str:
        if not isinstance(value, NewLength):
            return "length" if value is not None else ""
        if value not in self._lengths:
            before = self._length(value.inputs[0])
            (lost, stride, repeats) = value.change
            self._lengths[value] = before if value.change == (0, 1, 1) else self._identifier("steps")
            if self._lengths[value] != before:
                self.lines.append(
                    f"{self._lengths[value]} = (({before} + {stride - 1 - lost}) // {stride}).clip(min=1)"
                    + (f" * {repeats}" if repeats > 1 else "")
                )
        return self._lengths[value]

    def _code(self, node: Node, inputs: Sequence[Term], shape: Shape) -> str:
        if type(node.layer) not in self.RULES:
            raise NetworkError(f'"{node.name}" is a {node.layer.title}, which cannot be exported to this.')
        model = self.model
        parameters = self.model.lowered.parameters.get(node.id, ())
        own = {str(p.owner[1] or "bias"): model[p.owner] for p in parameters if not p.wire}
        answer = model.lowered.answer_at(node.id)
        layer: Any = node.layer
        activation = layer.chosen_activation(answer.target) if answer else getattr(layer, "activation", "linear")
        block = CodeBlock(
            node.layer,
            self.names[node.id],
            inputs,
            shape,
            own,
            [model[p.owner] for p in parameters if p.wire],
            activation,
        )
        code = self.RULES[type(node.layer)](self, block)
        return f"0 * ({code})" if node.silenced else code

    def _write(self, node: Node) -> None:
        signal = self.model.lowered.signals[node.id]
        inputs = [self._terms[wire.source] for wire in self.model.network.wires_into(node.id)]
        code = self._code(node, inputs or [Term("x", self.model.preparation.shape)], signal.shape)
        name = "x" if code == "x" and node.layer.gives_wires else self.names[node.id]
        self.lines += [f"{name} = {code}"] if name != code else []
        self._terms[node.id] = Term(name, signal.shape, self._length(signal.length))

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
        now |= {node: Term(self.names[node], lowered.shapes[node][is_a_sequence:]) for node in inside}
        delayed = dict.fromkeys(wire.source for node in inside for wire in network.wires_into(node) if wire.delay)
        earlier = {node: Term(self._identifier(f"{self.names[node]} before"), now[node].shape) for node in delayed}
        used = [
            node
            for node in inside
            if any(wire.target not in inside and wire.target in self.names for wire in network.wires_out_of(node))
        ]
        kept = {node: self._identifier(f"{self.names[node]} steps") for node in used if is_a_sequence}
        self.lines += [f"{term.code} = {self.ZEROS.format(term.shape[-1])}" for term in earlier.values()]
        body = []
        for node in nodes:
            inputs = [(earlier if wire.delay else now)[wire.source] for wire in network.wires_into(node.id)]
            body.append(f"{self.names[node.id]} = {self._code(node, inputs, now[node.id].shape)}")
        if is_a_sequence:
            body += [f"{term.code} = {now[node].code}" for node, term in earlier.items()]
            body += [f"{steps}.append({self.names[node]})" for node, steps in kept.items()]
            counted = next(
                (
                    term.code
                    for node, term in self._terms.items()
                    if len(term.shape) == 2 and any(w.target in inside for w in network.wires_out_of(node))
                ),
                "x",
            )
            self.lines += [*(f"{steps} = []" for steps in kept.values()), f"for t in range({counted}.shape[1]):"]
        self.lines += [("    " if is_a_sequence else "") + line for line in body]
        self.lines += [f"{self.names[node]} = {self.STACK.format(steps)}" for node, steps in kept.items()]
        self._terms |= {
            node: Term(self.names[node], lowered.shapes[node], self._length(lowered.signals[node].length))
            for node in inside
        }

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

    @staticmethod
    def last_step(term: Term) -> Term:
        if len(term.shape) != 2:
            return term
        return Term(
            f"{term.code}[range(len(x)), {term.length} - 1]" if term.length else f"{term.code}[:, -1]", term.shape[1:]
        )

    def column(self, block: CodeBlock) -> str:
        names = self.model.preparation.input_names
        return f"x[..., [{names.index(block.layer.column) if block.layer.column else 0}]]"


def same_borders(block: CodeBlock) -> list[tuple[int, int]]:
    """The zeros that a convolution puts before and after each axis."""
    layer = block.layer
    sides = block.inputs[0].shape[:-1]
    totals = (
        [max(0, (n - 1) // layer.strides * layer.strides + layer.kernel_size - n) for n in sides]
        if len(sides) == 2
        else [layer.kernel_size - 1]
    )
    return [(total // 2, total - total // 2) if layer.padding == "same" else (0, 0) for total in totals]
