"""How one large instruction is divided into parts, so that several threads can work on one piece of the batch.

Each number of the result is computed by one part, from the same terms in the same order. So dividing changes no digit,
and it may depend on the machine, as the cuts of a batch may not.
"""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from neurowire.engine.kernels import activations, attention, chance, moving, pooling, products, windows
from neurowire.engine.kernels.compiler import KERNELS, Instruction, Integers, Kernel, Operand
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.kernels.lanes import LANES
from neurowire.engine.kernels.tiles import DOT_COLUMNS, DOT_ROWS, TILE_ROWS, TILE_VECTORS

WORTH_A_PART = 2**18  # multiplications, which take far longer than handing them to another core does
READING = 8  # multiplications that take about as long as fetching one number for a product
PASSING = 16  # and as reading or writing one in any other kernel
_WHOLE_LOOPS = 1024  # numbers: a multiple of any vectorised loop's stride, so that the same few are left over

_ELEMENTWISE = [
    moving.add,
    moving.clear,
    *(kernel for kernel in KERNELS if kernel in vars(activations).values() and kernel.axes[0] == ["n"]),
]
# The axes of its layout along which a kernel's operands can be sliced, each with the size that slices come in.
# A kernel whose operands cannot be sliced may take `part` and `parts`, and keep to its own share.
AXES: dict[Kernel, dict[str, int]] = {
    products.multiply_each: {"c": 1, "m": TILE_ROWS, "n": TILE_VECTORS * LANES},
    products.add_dots: {"i": DOT_ROWS, "j": DOT_COLUMNS},
    products.sum_rows: {"m": 1},
    moving.copy: {"m": 1, "n": _WHOLE_LOOPS},
    windows.mix: {"c": 1, "n": LANES},
    pooling.max_pool: {"c": 1},
    pooling.max_pool_gradient: {"c": 1},
    attention.share_out_gradient: {"p": 1},
} | {kernel: {"n": _WHOLE_LOOPS} for kernel in _ELEMENTWISE}
_PRODUCTS = products.multiply_each, products.add_dots
# How many times longer than most others a kernel spends on a number.
_SLOWNESS = {activations.softmax: 4, attention.share_out: 4, chance.jitter: 16}


def work_of(instruction: Instruction, axis: str = "", share: float = 1) -> int:
    """Roughly how long it takes, in multiplications, or that `share` of an axis does. 0 if it cannot be divided."""
    kernel = instruction.kernel
    if not (kernel.takes_part or kernel in AXES):
        return 0
    is_product = kernel in _PRODUCTS
    work = share * math.prod(instruction.sizes.values()) if is_product else 0
    each = READING if is_product else PASSING * _SLOWNESS.get(kernel, 1)
    for operand, axes in zip(instruction.operands, kernel.axes, strict=True):
        work += each * math.prod(getattr(operand, "shape", ())) * (share if axis in axes else 1)
    return int(work)


def in_parts(instruction: Instruction, most: int) -> list[Instruction]:
    """Up to `most` instructions that together do the same, and may run at the same time."""
    affordable = work_of(instruction) // WORTH_A_PART
    count = most
    while count > affordable:  # halving keeps the cores' shares equal
        count //= 2
    if count < 2:
        return [instruction]
    kernel = instruction.kernel
    if kernel.takes_part:
        return [Instruction(kernel, (*instruction.operands[:-2], part, count)) for part in range(count)]
    out = instruction.operands[0]
    if isinstance(out, Grid) and _overlaps(out):
        adds_products = kernel is products.multiply_each and instruction.operands[-1]
        return _sliced(instruction, "m", _rows_apart(out, count)) if adds_products else [instruction]

    sizes = instruction.sizes
    choices = {axis: _slices(sizes[axis], grain, count) for axis, grain in AXES[kernel].items()}

    def longest_part(axis: str) -> int:
        return work_of(instruction, axis, max(some.stop - some.start for some in choices[axis]) / sizes[axis])

    best = min(choices, key=longest_part)
    return _sliced(instruction, best, choices[best])


def _slices(size: int, grain: int, count: int) -> list[slice]:
    grains = math.ceil(size / grain)
    count = min(count, grains)
    edges = [min(size, grains * part // count * grain) for part in range(count + 1)]
    return [slice(start, stop) for start, stop in itertools.pairwise(edges)]


def _overlaps(grid: Grid) -> bool:
    """Whether it shows some number twice, as a picture's windows do."""
    starts = np.sort(np.add.outer(grid.rows, grid.columns), axis=None)
    return bool((np.diff(starts) < grid.run).any())


def _rows_apart(grid: Grid, count: int) -> list[Integers]:
    """Sets of rows that share no memory. For a picture's windows, each set has all the rows of some channels."""
    order = np.argsort(grid.rows)
    reach = np.ptp(grid.columns) + grid.run
    clusters = np.split(order, 1 + np.flatnonzero(np.diff(grid.rows[order]) >= reach))
    return [np.sort(np.concatenate(clusters[some])) for some in _slices(len(clusters), 1, count)]


def _sliced(instruction: Instruction, axis: str, slices: Sequence[slice | Integers]) -> list[Instruction]:
    kernel = instruction.kernel
    named = list(zip(instruction.operands, kernel.axes, strict=True))
    return [
        Instruction(
            kernel, tuple(_some_of(one, axes.index(axis), some) if axis in axes else one for one, axes in named)
        )
        for some in slices
    ]


def _some_of(operand: Operand, axis: int, some: slice | Integers) -> Operand:
    if isinstance(operand, np.ndarray) and axis == 0:
        return operand[some]
    assert isinstance(operand, Grid)
    if axis == 0:
        return operand._replace(rows=operand.rows[some])
    assert isinstance(some, slice)
    return operand.band(some) if axis == 1 else operand.along(some)
