"""A matrix described by offsets, so that a transpose, a crop or a picture's windows need no copy."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


def address_of(array: NDArray[Any]) -> int:
    """`array.ctypes` runs an import each time, and PySide makes every import slow."""
    return int(array.__array_interface__["data"][0])


def reshaped(array: NDArray[Any], shape: tuple[int, ...]) -> NDArray[Any]:
    """For a contiguous array in a kernel. Compiled, the array's own `reshape` would call into Numba's library."""
    return array.reshape(shape, copy=False)


class Grid(NamedTuple):
    """Element (r, c, n) is `memory[rows[r] + columns[c] + n]`, for n below `run`.

    The run is contiguous, and is what the processor's vectors go along.
    """

    memory: NDArray[Any]
    rows: NDArray[np.int64]
    columns: NDArray[np.int64]
    run: int

    @staticmethod
    def of(array: NDArray[Any], view: NDArray[Any] | None = None, row_axes: int = 1) -> "Grid":
        """`view` of a contiguous `array`: its first axes are rows, its last is the run, and any between are columns."""
        view = array if view is None else view
        start = (address_of(view) - address_of(array)) // array.itemsize
        steps = [stride // view.itemsize for stride in view.strides]
        rows = start + _offsets(view.shape[:row_axes], steps[:row_axes])
        columns = _offsets(view.shape[row_axes:-1], steps[row_axes:-1])
        run = view.shape[-1]
        if (run > 1 and steps[-1] != 1) or rows.min() < 0 or rows.max() + columns.max() + run > array.size:
            raise ValueError("the view is not a grid over the array")
        return Grid(array.reshape(-1, copy=False), rows, columns, run)

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.rows), len(self.columns), self.run

    def matrix(self) -> "Grid":
        """The same numbers with every column listed, so with a run of 1."""
        return Grid(self.memory, self.rows, np.add.outer(self.columns, np.arange(self.run)).ravel(), 1)

    def transposed(self) -> "Grid":
        return Grid(self.memory, self.matrix().columns, self.rows, 1)

    def only(self, rows: slice) -> "Grid":
        return self._replace(rows=self.rows[rows])

    def along(self, part: slice) -> "Grid":
        """Only that part of each run."""
        start, stop, _ = part.indices(self.run)
        return self._replace(columns=self.columns + start, run=stop - start)

    def band(self, columns: slice) -> "Grid":
        return self._replace(columns=self.columns[columns])


def _offsets(shape: tuple[int, ...], steps: list[int]) -> NDArray[np.int64]:
    offsets = np.zeros(1, np.int64)
    for size, step in zip(shape, steps, strict=True):
        offsets = np.add.outer(offsets, np.arange(size) * step).ravel()
    return offsets
