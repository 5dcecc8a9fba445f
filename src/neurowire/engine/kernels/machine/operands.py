"""How a kernel's operands are written in a row of the tape, as 64-bit words."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir

from neurowire.engine.kernels.grid import Grid, address_of

WORD = ir.IntType(64)


class ArrayKind(NamedTuple):
    """A contiguous array."""

    dtype: np.dtype[Any]
    axes: int


OperandKind = ArrayKind | type[Grid] | type[int] | type[float]
_OFFSETS = ArrayKind(np.dtype(np.int64), 1)
GRID_PARTS: list[OperandKind] = [ArrayKind(np.dtype(np.float32), 1), _OFFSETS, _OFFSETS, int]


def words(kind: OperandKind, operand: Any) -> Iterator[int]:
    """A number as it is, and an array as its address and its shape."""
    if isinstance(kind, ArrayKind):
        if operand.dtype != kind.dtype or not operand.flags.c_contiguous:
            raise TypeError(f"a kernel expected {kind}, and got {operand.dtype} with strides {operand.strides}")
        yield address_of(operand)
        yield from operand.shape
    elif kind is Grid:
        for part_kind, part in zip(GRID_PARTS, operand, strict=True):
            yield from words(part_kind, part)
    elif kind is int:
        yield int(operand)
    else:
        yield int(np.float32(operand).view(np.int32))
