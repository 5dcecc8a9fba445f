"""Turns a plain Python loop into a kernel: native code that reads its operands from a row of the tape."""

import functools
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import FunctionType
from typing import Annotated, Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core.ccallback import CFunc
from numba.core.typing import templates
from numba.extending import lower_builtin, register_jitable
from numpy.typing import NDArray

from neurowire import waiting
from neurowire.engine.kernels.cache import KernelCache
from neurowire.engine.kernels.grid import Grid, address_of

Floats = Annotated[NDArray[Any], "float32"]
Bytes = Annotated[NDArray[Any], "uint8"]
Integers = Annotated[NDArray[Any], "int64"]
Operand = NDArray[Any] | Grid | int | float
Function = TypeVar("Function", bound=Callable[..., Any])

# A bare 1.0 would widen a compiled loop to float64.
ZERO = np.float32(0)
HALF = np.float32(0.5)
ONE = np.float32(1)
TWO = np.float32(2)
WORD = ir.IntType(64)
# Of fastmath, only fused multiply-add: the rest would let NaN vanish and reorder sums.
OPTIONS = {"fastmath": {"contract"}, "error_model": "numpy", "_nrt": False}

_OFFSETS = types.int64[::1]
_GRID = types.NamedTuple([types.float32[::1], _OFFSETS, _OFFSETS, types.int64], Grid)
_PLAIN = {int: types.int64, float: types.float32, Grid: _GRID}


def inlined(function: Function) -> Function:
    """Let kernels call this plain Python function."""
    return cast(Function, register_jitable(forceinline=True, no_cfunc_wrapper=True, **OPTIONS)(function))


def native(result: Any, generate: Callable[..., Any]) -> Callable[[Function], Function]:
    """Compile calls to a function as `generate(builder, *arguments)`. Its Python body says what that code means.

    A `result` of None is the first argument's type.
    An array reaches `generate` as a pointer to its first element, and a Grid as a Grid of pointers.
    """

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def unpack(kind: Any, value: Any) -> Any:
            if isinstance(kind, types.Array):
                return context.make_array(kind)(context, builder, value).data
            if kind == _GRID:
                return Grid(*(unpack(part, builder.extract_value(value, i)) for i, part in enumerate(kind)))
            return value

        made = generate(builder, *map(unpack, signature.args, values))
        return context.get_dummy_value() if result is types.none else made

    def attach(function: Function) -> Function:
        def generic(self: Any, arguments: Any, keywords: Any) -> Any:
            return templates.signature(result or arguments[0], *map(types.unliteral, arguments))

        template = type(function.__name__, (templates.AbstractTemplate,), {"key": function, "generic": generic})
        templates.infer_global(function, types.Function(template))
        lower_builtin(function, types.VarArg(types.Any))(lower)
        return function

    return attach


@dataclass(frozen=True)
class Instruction:
    """A kernel and its operands. Holding it keeps the operands' memory alive."""

    kernel: "Kernel"
    operands: tuple[Operand, ...]

    def row(self) -> list[int]:
        """The kernel's address, then each operand: numbers as they are, arrays as address and shape."""
        waiting.give_way()
        return [self.kernel.compiled.address, *self.kernel.words(self.operands)]

    def interpret(self, step: int) -> None:
        """Run the loop as Python, which checks every index and works in float64 too."""
        self.kernel.function(*([step] if self.kernel.takes_step else []), *self.operands)


class Kernel:
    """Calling a kernel runs nothing: it checks the operands and gives an Instruction for the tape."""

    def __init__(self, function: Callable[..., None], layout: str) -> None:
        self.function = function
        parameters = dict(inspect.signature(function).parameters)
        self.takes_step = parameters.pop("step", None) is not None
        self._axes = [axes.split() for axes in layout.split(",")]
        self._kinds = [
            _PLAIN.get(p.annotation) or types.Array(getattr(types, p.annotation.__metadata__[0]), len(axes), "C")
            for p, axes in zip(parameters.values(), self._axes, strict=True)
        ]

    def __call__(self, *operands: Operand) -> Instruction:
        sizes: dict[str, int] = {}
        for axes, operand in zip(self._axes, operands, strict=True):
            for axis, size in zip(axes, getattr(operand, "shape", ()), strict=bool(axes)):
                if axis != "_" and sizes.setdefault(axis, size) != size:
                    raise ValueError(f"{self.function.__name__}: {axis} is both {sizes[axis]} and {size}")
        return Instruction(self, operands)

    def words(self, operands: tuple[Operand, ...]) -> Iterator[int]:
        for kind, operand in zip(self._kinds, operands, strict=True):
            yield from _words(kind, operand)

    @functools.cached_property
    def compiled(self) -> Any:
        """Compiled on first use, then read from the cache on disk."""
        kinds = [types.int64] * self.takes_step + self._kinds

        def read(typing_context: Any, row: Any, step: Any) -> Any:
            def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
                words = _row_words(builder, values[0], [values[1]] * self.takes_step)
                operands = [_read(context, builder, kind, words) for kind in kinds]
                return context.make_tuple(builder, signature.return_type, operands)

            return types.Tuple(kinds)(row, step), generate

        names = {"_body": inlined(self.function), "_operands": numba.extending.intrinsic(read)}
        name = f"{self.function.__module__.rpartition('.')[2]}_{self.function.__name__}"
        entry = FunctionType(_entry.__code__, globals() | names)
        entry.__qualname__ = name
        made = CFunc(entry, ((types.CPointer(types.int64), types.int64), types.void), {}, dict(OPTIONS))
        made._cache = KernelCache(name)
        made.compile()
        return made


KERNELS: list[Kernel] = []


def kernel(layout: str) -> Callable[[Callable[..., None]], Kernel]:
    """Declare a kernel. `layout` names each operand's axes; sizes with the same name must agree, and `_` is free.

    A first parameter called `step` is no operand: the tape passes the number of the step that it is replaying.
    """

    def declare(function: Callable[..., None]) -> Kernel:
        KERNELS.append(Kernel(function, layout))
        return KERNELS[-1]

    return declare


_body: Any
_operands: Any


def _entry(row: Any, step: int) -> None:
    _body(*_operands(row, step))  # noqa: F821 (each kernel supplies both)


def _words(kind: Any, operand: Any) -> Iterator[int]:
    if kind is _GRID:
        for part_kind, part in zip(kind, operand, strict=True):
            yield from _words(part_kind, part)
    elif kind is types.int64:
        yield int(operand)
    elif kind is types.float32:
        yield int(np.float32(operand).view(np.int32))
    elif operand.dtype == kind.dtype.name and operand.flags.c_contiguous:
        yield address_of(operand)
        yield from operand.shape
    else:
        raise TypeError(f"a kernel expected {kind}, and got {operand.dtype} with strides {operand.strides}")


def _row_words(builder: Any, row: Any, first: list[Any]) -> Iterator[Any]:
    yield from first
    while True:
        yield builder.load(row)
        row = builder.gep(row, [WORD(1)])


def _read(context: Any, builder: Any, kind: Any, words: Iterator[Any]) -> Any:
    """The compiled inverse of `_words`."""
    if kind is _GRID:
        return context.make_tuple(builder, kind, [_read(context, builder, part, words) for part in kind])
    if kind is types.int64:
        return next(words)
    if kind is types.float32:
        return builder.bitcast(builder.trunc(next(words), ir.IntType(32)), ir.FloatType())
    array = context.make_array(kind)(context, builder)
    data = builder.inttoptr(next(words), array.data.type)
    shape = [next(words) for _ in range(kind.ndim)]
    strides = [WORD(kind.dtype.bitwidth // 8)]
    for size in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], size))
    context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None)
    return array._getvalue()
