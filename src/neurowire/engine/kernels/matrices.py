"""Many small matrices of one size, which are multiplied in pairs."""

from dataclasses import dataclass

import numpy as np

from neurowire.engine.kernels import products
from neurowire.engine.kernels.compiler import Floats, Instruction
from neurowire.engine.kernels.grid import Grid


@dataclass(frozen=True)
class Matrices:
    memory: Floats
    view: Floats  # of the memory: (matrices, rows, columns)

    @staticmethod
    def of(array: Floats) -> "Matrices":
        return Matrices(array, array)

    @property
    def T(self) -> "Matrices":
        return Matrices(self.memory, self.view.mT)

    def __getitem__(self, part: slice | tuple[slice, slice]) -> "Matrices":
        """The same rows, or rows and columns, of each."""
        rows, columns = part if isinstance(part, tuple) else (part, slice(None))
        return Matrices(self.memory, self.view[:, rows, columns])

    def side_by_side(self) -> Grid:
        return Grid.of(self.memory, self.view.swapaxes(0, 1))


def multiply_pairs(out: Matrices, a: Matrices, b: Matrices, add: bool = False) -> Instruction:
    """out[i] = a[i] @ b[i] + (out[i] if add else 0). The rows of `out` and of `b` must be contiguous."""
    count, rows, _ = a.view.shape
    first = Grid.of(a.memory, a.view[0, :, :, None])
    shifts = np.arange(count) * (a.view.strides[0] // a.view.itemsize)
    no_bias = np.zeros(rows, a.memory.dtype)
    return products.multiply_each(out.side_by_side(), first, b.side_by_side(), shifts, no_bias, add)
