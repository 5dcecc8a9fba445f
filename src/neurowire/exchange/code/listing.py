"""The forward pass of a program, while it is being written: its lines, its names and its weights."""

import builtins
import itertools
import keyword
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from neurowire.arrays import Array
from neurowire.engine.ops.masking import NewLength
from neurowire.engine.values import Value
from neurowire.engine.weights import Shape

_PYTHONS_NAMES = {*keyword.kwlist, *keyword.softkwlist, *dir(builtins)}
_PROGRAMS_NAMES = {
    *("x", "t", "np", "nn", "torch", "self", "re", "csv", "sys", "math"),
    *("length", "terms", "forward", "network", "predict", "prepare", "ensemble", "outputs_of"),
}
# A layer becomes an attribute of a PyTorch module, which has these already.
_MODULES_NAMES = {
    *("train", "training", "eval", "apply", "children", "modules", "parameters", "buffers"),
    *("to", "cpu", "cuda", "xpu", "ipu", "mtia", "half", "double"),
}
_MODULES_PREFIXES = (
    *("register_", "named_", "get_", "set_", "load_", "add_module", "state_dict", "zero_grad", "extra_repr"),
    *("share_memory", "requires_grad", "to_empty", "dump_patches", "call_super", "bfloat"),
)


@dataclass(frozen=True)
class Term:
    code: str
    shape: Shape
    length: str = ""  # the variable that holds each sequence's count of real steps, if those differ


class CodeListing:
    def __init__(self, reserved: Iterable[str]) -> None:
        self.lines = list[str]()
        self.weights = dict[str, Array]()
        self.modules = list[str]()  # the lines of the network's constructor, in a dialect that has one
        self.frozen = list[str]()  # those of its modules that do not learn
        self.lengths = dict[Value, str]()  # the variable that holds each
        self._taken = {*_PYTHONS_NAMES, *_PROGRAMS_NAMES, *_MODULES_NAMES, *reserved}

    def identifier(self, name: str) -> str:
        """A new variable's name, as like `name` as it safely can be."""
        plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
        stem = "_".join(re.findall("[a-z0-9]+", plain))[:30].rstrip("_")
        if not stem[:1].isalpha():
            stem = f"block_{stem}".rstrip("_")
        if stem in self._taken or stem.startswith(_MODULES_PREFIXES):
            stem += "_layer"
        numbered = (f"{stem}_{number}" for number in itertools.count(2))
        free = next(one for one in itertools.chain([stem], numbered) if one not in self._taken)
        self._taken.add(free)
        return free

    def length(self, value: Value | None) -> str:
        """The variable that holds each sequence's count of real steps. It is worked out when it is first wanted."""
        if value is None:
            return ""
        if value not in self.lengths:
            self.lengths[value] = self._new_length(value) if isinstance(value, NewLength) else "length"
        return self.lengths[value]

    def _new_length(self, value: NewLength) -> str:
        before = self.length(value.inputs[0])
        if value.change == (0, 1, 1):
            return before
        lost, stride, repeats = value.change
        code = f"(({before} + {stride - 1 - lost}) // {stride}).clip(min=1)"
        if repeats > 1:
            code += f" * {repeats}"
        name = self.identifier("steps")
        self.lines.append(f"{name} = {code}")
        return name


def call_over_steps(function: str, length: str, *arguments: object) -> str:
    """A call of a function that takes the sequences' lengths last, where they differ."""
    return f"{function}({', '.join(map(str, [*arguments, length] if length else arguments))})"


def region_of(corner: Shape, shape: Shape) -> str:
    """The slices along as many axes as the corner has."""
    return ", ".join(f"{start}:{start + size}" for start, size in zip(corner, shape, strict=False))
