"""Matrix products: nearly all of a network's arithmetic."""

import math

import numpy as np

from neurowire.engine.kernels.compiler import ZERO, Floats, Instruction, Integers, inlined, kernel
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.kernels.lanes import LANES, fetch, load, spread, store, total
from neurowire.engine.kernels.tiles import (
    DOT_COLUMNS,
    DOT_ROWS,
    ROW_VECTORS,
    TILE_ROWS,
    TILE_VECTORS,
    dots_tile,
    product_tile,
)

TERMS = 128  # of a sum at a time, so that this much of `b` stays in the fastest cache
CACHED = 2**18  # numbers that fit in a core's own cache
NARROW = 128  # numbers in a row of a larger one, which are too few for the processor to read ahead by itself
_LONE_VECTOR = 1.35  # how many times longer a vector takes in a tile of its own
DOT_RUN = 1536  # numbers of each row at a time, for the same reason


def waste(run: int) -> float:
    """How many times longer a product takes along this run than along a very long one."""
    vectors = _LONE_VECTOR if run <= LANES else math.ceil(run / LANES)
    return vectors * LANES / run


def multiply(out: Grid, a: Grid, b: Grid, start: Floats, add: int) -> Instruction:
    """out = a @ b + (out if add else start[:, None]). Where rows of `out` overlap, `add` sums them all."""
    return multiply_each(out, a, b, np.zeros(len(b.columns), np.int64), start, add)


@inlined
def _tile_width(left: int, height: int) -> int:
    """How many places to take next, of those that are left. It never leaves one vector, the slowest tile, for last."""
    vectors = (left + LANES - 1) // LANES
    widest = ROW_VECTORS if height == 1 and vectors >= ROW_VECTORS else TILE_VECTORS
    if vectors <= widest:
        return left
    return LANES * (min(widest - 1, TILE_VECTORS) if vectors == widest + 1 else widest)


@inlined
def _fetch_next_terms(a: Grid, row: int, first: int) -> None:
    """For a large transposed matrix, whose order the processor cannot foresee. Two tiles share each line of cache."""
    for term in range(first + row // TILE_ROWS % 2, min(first + TERMS, len(a.columns)), 2):
        fetch(a.memory, a.rows[row] + a.columns[term])


@kernel("m c n, m k _, k c n, c, m, ")
def multiply_each(out: Grid, a: Grid, b: Grid, shifts: Integers, start: Floats, add: int) -> None:
    """`multiply`, where each column of `b` has an `a` of its own, which lies so much further on in memory."""
    height = len(a.rows)
    terms = len(b.rows)
    is_far = len(a.memory) > CACHED and len(b.columns) == 1 and 1 < height <= NARROW and a.rows[1] == a.rows[0] + 1
    for column in range(len(b.columns)):
        for term in range(0, terms, TERMS):
            end = min(term + TERMS, terms)
            adding = add > 0 or term > 0
            n = 0
            while n < b.run:
                count = _tile_width(b.run - n, height)
                for row in range(0, height, TILE_ROWS):
                    rows = min(TILE_ROWS, height - row)
                    if is_far and n == 0:
                        _fetch_next_terms(a, row, end)
                    product_tile(out, a, b, start, adding, shifts[column], row, rows, column, n, count, term, end)
                n += count


@kernel("i j _, i c n, j c n")
def add_dots(out: Grid, a: Grid, b: Grid) -> None:
    """out += a @ b.T, for long rows: the sum goes along the vectors."""
    height = len(a.rows)
    width = len(b.rows)
    columns = len(a.columns)
    rounds = -(-columns * a.run // DOT_RUN)
    stride = -(-columns // rounds)
    for column in range(0, columns, stride):
        end = min(column + stride, columns)
        for other in range(0, width, DOT_COLUMNS):
            for row in range(0, height, DOT_ROWS):
                rows = min(DOT_ROWS, height - row)
                others = min(DOT_COLUMNS, width - other)
                dots_tile(out, a, b, row, rows, other, others, column, end)


@kernel("m, m n")
def sum_rows(out: Floats, x: Floats) -> None:
    """out = x.sum(axis=1)."""
    height, width = x.shape
    for row in range(height):
        sums = spread(ZERO)
        for n in range(0, width, LANES):
            sums = sums + load(x, row * width + n, width - n)
        out[row] = total(sums)


def add_dots_of(out: Grid, a: Grid, b: Grid) -> Instruction:
    """`add_dots`, whichever way round leaves less of its tiles empty."""

    def tiles(rows: Grid, others: Grid) -> int:
        return len(rows.rows) * -(-len(others.rows) // DOT_COLUMNS)

    return add_dots(out.matrix(), a, b) if tiles(a, b) < tiles(b, a) else add_dots(out.transposed(), b, a)


@kernel("n, n, n")
def times(out: Floats, x: Floats, factors: Floats) -> None:
    """out = x * factors."""
    for n in range(0, len(out), LANES):
        store(out, n, len(out) - n, load(x, n, len(out) - n) * load(factors, n, len(out) - n))
