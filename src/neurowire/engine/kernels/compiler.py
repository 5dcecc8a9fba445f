"""Turns a plain Python loop into a kernel: native code that reads its operands from a row of the tape."""

import ctypes
import functools
import importlib
import inspect
import struct
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar, cast

import numpy as np
from llvmlite import ir
from numpy.typing import NDArray

from neurowire import waiting
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.kernels.machine import cache, loading
from neurowire.engine.kernels.machine.operands import WORD as WORD
from neurowire.engine.kernels.machine.operands import ArrayKind, OperandKind, words

Floats = Annotated[NDArray[Any], "float32"]
Doubles = Annotated[NDArray[Any], "float64"]
Bytes = Annotated[NDArray[Any], "uint8"]
Integers = Annotated[NDArray[Any], "int64"]
Operand = NDArray[Any] | Grid | int | float
Function = TypeVar("Function", bound=Callable[..., Any])

# A bare 1.0 would widen a compiled loop to float64.
ZERO = np.float32(0)
HALF = np.float32(0.5)
ONE = np.float32(1)
TWO = np.float32(2)
NOTHING = ir.VoidType()
FLAG = ir.IntType(1)
FLOAT = ir.FloatType()

# What Numba has yet to be taught, before it next compiles.
_inlined: list[tuple[Any, ...]] = []
_natives: list[tuple[Any, ...]] = []
_operators: list[tuple[Any, ...]] = []
_compiling = threading.Lock()


class _CodeGenerationTools:
    """Stands for `numba.core.cgutils`, which cannot be imported without the whole of Numba."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(importlib.import_module("numba.core.cgutils"), name)


cgutils = _CodeGenerationTools()


def inlined(function: Function, body: Callable[..., Any] | None = None) -> Function:
    """Let kernels call this plain Python function. With a `body`, that is compiled in its place."""
    _inlined.append((function, body or function))
    return function


@inlined
def share_of(count: int, stride: int, part: int, parts: int) -> range:
    """One of so many stretches of `range(0, count, stride)`."""
    strides = (count + stride - 1) // stride
    return range(strides * part // parts * stride, strides * (part + 1) // parts * stride, stride)


def native(result: Any, generate: Callable[..., Any]) -> Callable[[Function], Function]:
    """Compile calls to a function as `generate(builder, *arguments)`. Its Python body says what that code means.

    `result` is one of LLVM's types, or None for the first argument's.
    An array reaches `generate` as a pointer to its first element, and a Grid as a Grid of pointers.
    """

    def attach(function: Function) -> Function:
        _natives.append((function, result, generate))
        return function

    return attach


def native_operator(operation: Any, result: Any, pairs: Sequence[Sequence[Any]], generate: Callable[..., Any]) -> None:
    """Like `native`, for one of Python's operators between these pairs of LLVM's types."""
    _operators.append((operation, result, pairs, generate))


def emit_run(builder: Any, address: Any, row: Any, step: Any) -> None:
    """Call a kernel. Numba's functions first take places for a result and an error, which are not read here."""
    arguments = [cgutils.alloca_once(builder, WORD), cgutils.alloca_once(builder, WORD), row, step]
    kind = ir.FunctionType(ir.IntType(32), [argument.type for argument in arguments])
    builder.call(builder.inttoptr(address, kind.as_pointer()), arguments)


_FROM_PYTHON = ctypes.CFUNCTYPE(None)  # declaring its arguments would make a call three times as slow


@dataclass(frozen=True)
class Instruction:
    """A kernel and its operands. Holding it keeps the operands' memory alive."""

    kernel: "Kernel"
    operands: tuple[Operand, ...]

    @property
    def sizes(self) -> dict[str, int]:
        return self.kernel.sizes(self.operands)

    def row(self) -> list[int]:
        """The kernel's address, then each operand: numbers as they are, arrays as address and shape."""
        waiting.give_way()
        return [self.kernel.address, *self.kernel.words(self.operands)]

    def interpret(self, step: int) -> None:
        """Run the loop as Python, which checks every index and works in float64 too."""
        self.kernel.function(*([step] if self.kernel.takes_step else []), *self.operands)


class Kernel:
    """Calling a kernel runs nothing: it checks the operands and gives an Instruction for the tape."""

    def __init__(self, function: Callable[..., None], layout: str) -> None:
        self.function = function
        parameters = dict(inspect.signature(function).parameters)
        self.takes_step = parameters.pop("step", None) is not None
        self.takes_part = list(parameters)[-2:] == ["part", "parts"]
        self.axes = [axes.split() for axes in layout.split(",")]
        if self.takes_part:
            self.axes += [[], []]
        self._kinds = [
            _kind(parameter.annotation, axes) for parameter, axes in zip(parameters.values(), self.axes, strict=True)
        ]

    def __call__(self, *operands: Operand) -> Instruction:
        if self.takes_part:
            operands = (*operands, 0, 1)
        self.sizes(operands)
        return Instruction(self, operands)

    def sizes(self, operands: tuple[Operand, ...]) -> dict[str, int]:
        """Of each named axis. It raises an error if two operands disagree."""
        sizes: dict[str, int] = {}
        for axes, operand in zip(self.axes, operands, strict=True):
            for axis, size in zip(axes, getattr(operand, "shape", ()), strict=bool(axes)):
                if axis != "_" and sizes.setdefault(axis, size) != size:
                    raise ValueError(f"{self.function.__name__}: {axis} is both {sizes[axis]} and {size}")
        return sizes

    def words(self, operands: tuple[Operand, ...]) -> Iterator[int]:
        for kind, operand in zip(self._kinds, operands, strict=True):
            yield from words(kind, operand)

    def partial(self, *first: Operand) -> Callable[..., None]:
        """A function that runs the kernel at once, without the GIL. It takes the other operands, all whole numbers."""
        count = len(self._kinds) - len(first)
        instruction = self(*first, *[0] * count)
        address, *row = instruction.row()
        start_of_row = np.array(row[: len(row) - count], np.int64).tobytes()
        pack = struct.Struct(f"{count}q").pack
        machine_code = _FROM_PYTHON(address)
        result = ctypes.byref(ctypes.c_int64())
        error = ctypes.byref(ctypes.c_int64())

        def run(*others: int, _kept_alive: Instruction = instruction) -> None:
            machine_code(result, error, start_of_row + pack(*others), None)  # a null pointer is a step of 0

        return run

    @functools.cached_property
    def address(self) -> int:
        """Of its machine code, which is compiled on first use, and from then on read from the cache on disk."""
        name = f"{self.function.__module__.rpartition('.')[2]}_{self.function.__name__}"
        code = cache.read(name)
        if code is None:
            code = self._compile(name)
            cache.write(name, code)
        return loading.load(code)

    def _compile(self, name: str) -> loading.MachineCode:
        with _compiling:
            from neurowire.engine.kernels.machine import with_numba

            while _inlined:
                with_numba.inline(*_inlined.pop())
            while _natives:
                with_numba.add_native(*_natives.pop())
            while _operators:
                with_numba.add_operator(*_operators.pop())
            return with_numba.compiled(name, self.function, self.takes_step, self._kinds)


def _kind(annotation: Any, axes: list[str]) -> OperandKind:
    if annotation in (int, float, Grid):
        return cast(OperandKind, annotation)
    return ArrayKind(np.dtype(annotation.__metadata__[0]), len(axes))


KERNELS: list[Kernel] = []


def kernel(layout: str) -> Callable[[Callable[..., None]], Kernel]:
    """Declare a kernel. `layout` names each operand's axes; sizes with the same name must agree, and `_` is free.

    A first parameter called `step` is no operand: the tape passes the number of the step that it is replaying.
    Nor does the caller give last parameters called `part` and `parts`. They say which `share_of` the work to do.
    """

    def declare(function: Callable[..., None]) -> Kernel:
        KERNELS.append(Kernel(function, layout))
        return KERNELS[-1]

    return declare


def for_python(function: Callable[..., None]) -> Kernel:
    """Declare a kernel that is run through `partial`. Each of its arrays has one axis, of any size."""
    parameters = inspect.signature(function).parameters.values()
    return kernel(",".join("" if parameter.annotation is int else "_" for parameter in parameters))(function)
