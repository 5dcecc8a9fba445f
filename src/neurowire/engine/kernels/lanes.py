"""The processor's vectors, for loops too short or too intricate for the compiler to vectorise by itself.

In Python a vector is a NumPy array of LANES numbers; compiled, it is one register.
"""

import operator
import platform
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numpy.typing import NDArray

from neurowire.engine.kernels.compiler import FLOAT, NOTHING, WORD, Floats, cgutils, native, native_operator
from neurowire.engine.kernels.machine.processor import FEATURES

LANES = 16 if "+avx512f" in FEATURES else 8 if "+avx" in FEATURES else 4
IS_ARM = platform.machine().lower() in ("arm64", "aarch64")  # for which LLVM lists no features on macOS
REGISTERS = 32 if LANES == 16 or IS_ARM else 16

Lanes = NDArray[Any]
INT = ir.IntType(32)
VECTOR = ir.VectorType(FLOAT, LANES)
ZEROS = ir.Constant(VECTOR, None)


def emit_call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def emit_shuffle(builder: Any, left: Any, right: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(left, right, ir.Constant(ir.VectorType(INT, len(order)), order))


def emit_spread(builder: Any, number: Any) -> Any:
    one = builder.insert_element(ir.Constant(ir.VectorType(number.type, LANES), None), number, INT(0))
    return emit_shuffle(builder, one, one, [0] * LANES)


def emit_mask(builder: Any, count: Any) -> Any:
    """True in the first `count` lanes."""
    lanes = ir.Constant(ir.VectorType(INT, LANES), list(range(LANES)))
    return builder.icmp_signed("<", lanes, emit_spread(builder, builder.trunc(count, INT)))


def emit_load(builder: Any, pointer: Any, mask: Any = None) -> Any:
    pointer = builder.bitcast(pointer, VECTOR.as_pointer())
    if mask is None:
        return builder.load(pointer, align=4)
    return emit_call(builder, f"llvm.masked.load.v{LANES}f32.p0", VECTOR, pointer, INT(4), mask, ZEROS)


def emit_store(builder: Any, pointer: Any, vector: Any, mask: Any = None) -> None:
    pointer = builder.bitcast(pointer, VECTOR.as_pointer())
    if mask is None:
        builder.store(vector, pointer, align=4)
    else:
        emit_call(builder, f"llvm.masked.store.v{LANES}f32.p0", NOTHING, vector, pointer, INT(4), mask)


def emit_total(builder: Any, vector: Any) -> Any:
    width = LANES
    while width := width // 2:
        halves = (emit_shuffle(builder, vector, vector, list(range(start, start + width))) for start in (0, width))
        vector = builder.fadd(*halves)
    return builder.extract_element(vector, INT(0))


def emit_totals(builder: Any, vectors: list[Any]) -> Callable[[int], Any]:
    """`emit_total` of each, by its place in the list. Two vectors share each addition, so it takes far fewer."""
    width = LANES
    while width := width // 2:
        if len(vectors) % 2:
            vectors = [*vectors, vectors[-1]]
        low = [lane for lane in range(2 * LANES) if not lane & width]
        orders = low, [lane + width for lane in low]
        pairs = zip(vectors[::2], vectors[1::2], strict=True)
        vectors = [builder.fadd(*(emit_shuffle(builder, *pair, order) for order in orders)) for pair in pairs]
    memory = cgutils.alloca_once(builder, ir.ArrayType(VECTOR, len(vectors)))
    for place, vector in enumerate(vectors):
        builder.store(vector, builder.gep(memory, [INT(0), INT(place)]))
    numbers = builder.bitcast(memory, FLOAT.as_pointer())
    return lambda place: builder.load(builder.gep(numbers, [INT(place)]))


def _emit_partial_load(builder: Any, memory: Any, at: Any, count: Any) -> Any:
    # Masks are slow on most processors, so a whole vector goes without.
    pointer = builder.gep(memory, [at])
    result = cgutils.alloca_once(builder, VECTOR)
    with builder.if_else(builder.icmp_signed(">=", count, WORD(LANES)), likely=True) as (whole, part):
        with whole:
            builder.store(emit_load(builder, pointer), result)
        with part:
            builder.store(emit_load(builder, pointer, emit_mask(builder, count)), result)
    return builder.load(result)


def _emit_partial_store(builder: Any, memory: Any, at: Any, count: Any, vector: Any) -> None:
    pointer = builder.gep(memory, [at])
    with builder.if_else(builder.icmp_signed(">=", count, WORD(LANES)), likely=True) as (whole, part):
        with whole:
            emit_store(builder, pointer, vector)
        with part:
            emit_store(builder, pointer, vector, emit_mask(builder, count))


@native(VECTOR, _emit_partial_load)
def load(memory: Floats, at: int, count: int) -> Lanes:
    """Up to `count` numbers of a contiguous array, from flat position `at`; the other lanes are 0."""
    lanes = np.zeros(LANES, memory.dtype)
    lanes[:count] = memory.reshape(-1)[at + np.arange(min(count, LANES))]
    return lanes


@native(NOTHING, _emit_partial_store)
def store(memory: Floats, at: int, count: int, lanes: Lanes) -> None:
    memory.reshape(-1)[at + np.arange(min(count, LANES))] = lanes[:count]


def _emit_fetch(builder: Any, memory: Any, at: Any) -> None:
    pointer = builder.bitcast(builder.gep(memory, [at]), cgutils.voidptr_t)
    emit_call(builder, "llvm.prefetch.p0", NOTHING, pointer, INT(0), INT(2), INT(1))  # data to read, into level 2


@native(NOTHING, _emit_fetch)
def fetch(memory: Floats, at: int) -> None:
    """Start to bring that flat position into the cache. It changes nothing."""


@native(NOTHING, lambda builder, out, x, count: cgutils.raw_memcpy(builder, out, x, count, 4))
def copy_memory(out: Floats, x: Floats, count: int) -> None:
    """With the C library's `memcpy`."""
    out[:count] = x[:count]


@native(VECTOR, emit_spread)
def spread(number: np.float32 | float) -> Lanes:
    return np.full(LANES, number)


def _operator(operation: Any, instruction: str) -> None:
    """Let compiled vectors take an arithmetic operator, with each other or with a float32, as NumPy arrays do."""

    def generate(builder: Any, *values: Any) -> Any:
        operands = (value if value.type == VECTOR else emit_spread(builder, value) for value in values)
        return getattr(builder, instruction)(*operands, flags=["contract"])

    native_operator(operation, VECTOR, [(VECTOR, VECTOR), (VECTOR, FLOAT), (FLOAT, VECTOR)], generate)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _operator(getattr(operator, _name), _instruction)


def emit_multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    return emit_call(builder, f"llvm.fmuladd.v{LANES}f32", VECTOR, a, b, c)


@native(VECTOR, emit_multiply_add)
def multiply_add(a: Lanes, b: Lanes, c: Lanes) -> Any:
    """Rounded once. In a sum of two products the compiler would choose which to fuse, and the last digit with it."""
    return a * b + c


@native(VECTOR, lambda builder, lanes: emit_call(builder, f"llvm.sqrt.v{LANES}f32", VECTOR, lanes))
def root(lanes: Lanes) -> Lanes:
    return np.sqrt(lanes)


@native(VECTOR, lambda builder, count, lanes: builder.select(emit_mask(builder, count), lanes, ZEROS))
def first(count: int, lanes: Lanes) -> Lanes:
    """With 0 in the lanes past `count`."""
    return np.where(np.arange(LANES) < count, lanes, 0)


@native(FLOAT, emit_total)
def total(lanes: Lanes) -> Any:
    return lanes.sum()


@native(VECTOR, lambda builder, a, b, yes, no: builder.select(builder.fcmp_unordered(">", a, b), yes, no))
def if_greater(a: Lanes, b: Lanes, yes: Lanes, no: Lanes) -> Lanes:
    """`yes` where a > b or either is NaN, and `no` elsewhere."""
    return np.where(a <= b, no, yes)


@native(VECTOR, lambda builder, a, b, yes, no: builder.select(builder.fcmp_ordered("==", a, b), yes, no))
def if_equal(a: Lanes, b: Lanes, yes: Lanes, no: Lanes) -> Lanes:
    return np.where(a == b, yes, no)
