"""The innermost loops of products and transposes: small tiles that stay in the processor's registers.

Each function's Python body says what it computes. The `_emit` function above it unrolls that for LLVM.
"""

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from llvmlite import ir

from neurowire.engine.kernels import lanes
from neurowire.engine.kernels.compiler import NOTHING, WORD, Floats, cgutils, native
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.kernels.lanes import LANES, REGISTERS, VECTOR, ZEROS

# As large as the registers allow, with a few left for the operands.
TILE_ROWS, TILE_VECTORS = (8, 3) if REGISTERS == 32 else (6, 2)
ROW_VECTORS = 8
DOT_ROWS, DOT_COLUMNS = (4, 6) if REGISTERS == 32 else (3, 4)


def _at(builder: Any, pointer: Any, offset: Any) -> Any:
    return builder.gep(pointer, [WORD(offset) if isinstance(offset, int) else offset])


def _entry(builder: Any, table: Any, index: Any) -> Any:
    return builder.load(_at(builder, table, index))


def _indexes(builder: Any, first: Any, count: Any, size: int) -> list[Any]:
    """`size` indexes from `first`. Those past `count` repeat the first: they are computed, but not stored."""
    inside = [builder.icmp_signed("<", WORD(i), count) for i in range(size)]
    return [builder.select(inside[i], builder.add(first, WORD(i)), first) for i in range(size)]


@contextlib.contextmanager
def _loop(builder: Any, start: Any, end: Any) -> Iterator[Any]:
    """A loop that LLVM may not unroll: a tile already fills the registers, and unrolling spills them."""
    with cgutils.for_range(builder, end, start=start) as loop:
        yield loop.index
        last = builder.block
    module = builder.module
    note = ir.MDValue(module, [], name=str(len(module.metadata)))
    note.operands = (note, module.add_metadata(["llvm.loop.unroll.disable"]))  # a loop's note starts with itself
    last.terminator.set_metadata("llvm.loop", note)


def _one_of(builder: Any, key: Any, variants: Mapping[int, Callable[[], None]]) -> None:
    """Write out each variant's code, and run the one with that key."""
    done = builder.append_basic_block()
    choice = builder.switch(key, done)
    for number, emit in variants.items():
        variant = builder.append_basic_block()
        choice.add_case(WORD(number), variant)
        builder.position_at_end(variant)
        emit()
        builder.branch(done)
    builder.position_at_end(done)


def _multiply_add(builder: Any, total: Any, a: Any, b: Any) -> None:
    builder.store(lanes.emit_multiply_add(builder, a, b, builder.load(total)), total)


def _finish_first(builder: Any, totals: list[Any]) -> None:
    """An empty piece of assembly that needs these now. Else LLVM may load all the factors first, and spill totals."""
    register = "w" if lanes.IS_ARM else "v"
    kind = ir.FunctionType(NOTHING, [VECTOR] * len(totals))
    builder.asm(kind, "", ",".join([*register * len(totals), "~{memory}"]), list(map(builder.load, totals)), True)


def _emit_product(builder: Any, out: Any, a: Any, b: Any, start: Any, add: Any, *where: Any) -> None:
    shift, row, rows, column, n, count, term, end = where
    a_memory = _at(builder, a.memory, shift)
    b_run = _at(builder, b.memory, builder.add(_entry(builder, b.columns, column), n))
    out_run = _at(builder, out.memory, builder.add(_entry(builder, out.columns, column), n))

    def tile(height: int, vectors: int) -> None:
        mask = None if vectors else lanes.emit_mask(builder, count)
        vectors = max(vectors, 1)
        indexes = _indexes(builder, row, rows, height)
        a_rows = [_at(builder, a_memory, _entry(builder, a.rows, index)) for index in indexes]
        totals = [[cgutils.alloca_once_value(builder, ZEROS) for _ in range(vectors)] for _ in indexes]
        offsets: list[Any] = [v * LANES for v in range(vectors)]
        if vectors > 1:  # the last vector may overlap the one before, so that it needs no mask
            offsets[-1] = builder.sub(count, WORD(LANES))
        b_starts = [_at(builder, b_run, offset) for offset in offsets]
        with _loop(builder, term, end) as k:
            a_column = _entry(builder, a.columns, k)
            b_row = _entry(builder, b.rows, k)
            bs = [lanes.emit_load(builder, _at(builder, b_start, b_row), mask) for b_start in b_starts]
            for a_row, row_totals in zip(a_rows, totals, strict=True):
                factor = lanes.emit_spread(builder, _entry(builder, a_row, a_column))
                for total, vector in zip(row_totals, bs, strict=True):
                    _multiply_add(builder, total, factor, vector)
                _finish_first(builder, row_totals)

        def write(adding: bool) -> None:
            # One row at a time, because a picture's windows overlap.
            for i, index in enumerate(indexes):
                with builder.if_then(builder.icmp_signed("<", WORD(i), rows) if i == height - 1 else cgutils.true_bit):
                    out_row = _at(builder, out_run, _entry(builder, out.rows, index))
                    places = [_at(builder, out_row, offset) for offset in offsets]
                    if adding:
                        befores = [lanes.emit_load(builder, place, mask) for place in places]
                    else:
                        befores = [lanes.emit_spread(builder, _entry(builder, start, index))] * vectors
                    for place, before, total in zip(places, befores, totals[i], strict=True):
                        lanes.emit_store(builder, place, builder.fadd(before, builder.load(total)), mask)

        with builder.if_else(add) as (adding, replacing):
            with adding:
                write(True)
            with replacing:
                write(False)

    # One variant for each even height and each number of vectors, where 0 is less than one, and a wide single row.
    rounded_up = builder.sdiv(builder.add(count, WORD(LANES - 1)), WORD(LANES))
    needed = builder.select(builder.icmp_signed("<", count, WORD(LANES)), WORD(0), rounded_up)
    pairs = builder.sdiv(builder.add(rows, WORD(1)), WORD(2))
    sizes = [*itertools.product(range(2, TILE_ROWS + 1, 2), range(TILE_VECTORS + 1)), (1, ROW_VECTORS)]
    variants = {
        16 * ((height + 1) // 2) + vectors: functools.partial(tile, height, vectors) for height, vectors in sizes
    }
    _one_of(builder, builder.add(builder.mul(pairs, WORD(16)), needed), variants)


@native(NOTHING, _emit_product)
def product_tile(
    out: Grid, a: Grid, b: Grid, start: Floats, add: bool, shift: int, row: int, rows: int, column: int, n: int,
    count: int, term: int, end: int,
) -> None:  # fmt: skip
    """`rows` rows and `count` places of a @ b, summed over terms `term` to `end`, and added to `out` or to `start`."""
    places = n + np.arange(count)
    right = b.memory[b.rows[term:end, None] + b.columns[column] + places]
    for r in range(row, row + rows):
        target = out.rows[r] + out.columns[column] + places
        left = a.memory[shift + a.rows[r] + a.columns[term:end]]
        out.memory[target] = (out.memory[target] if add else start[r]) + left @ right


def _emit_dots(builder: Any, out: Any, a: Any, b: Any, *where: Any) -> None:
    row, rows, other, others, column, end = where
    b_indexes = _indexes(builder, other, others, DOT_COLUMNS)
    b_rows = [_at(builder, b.memory, _entry(builder, b.rows, index)) for index in b_indexes]
    whole = builder.sdiv(a.run, WORD(LANES))
    rest = builder.srem(a.run, WORD(LANES))

    def tile(height: int) -> None:
        a_indexes = [builder.add(row, WORD(i)) for i in range(height)]
        a_rows = [_at(builder, a.memory, _entry(builder, a.rows, index)) for index in a_indexes]
        totals = [[cgutils.alloca_once_value(builder, ZEROS) for _ in a_rows] for _ in b_rows]
        with cgutils.for_range(builder, end, start=column) as columns:
            a_start = _entry(builder, a.columns, columns.index)
            b_start = _entry(builder, b.columns, columns.index)

            def accumulate(vector: Any, mask: Any) -> None:
                n = builder.mul(vector, WORD(LANES))
                lefts = [lanes.emit_load(builder, _at(builder, p, builder.add(a_start, n)), mask) for p in a_rows]
                for b_row, some_totals in zip(b_rows, totals, strict=True):
                    right = lanes.emit_load(builder, _at(builder, b_row, builder.add(b_start, n)), mask)
                    for total, left in zip(some_totals, lefts, strict=True):
                        _multiply_add(builder, total, left, right)

            with _loop(builder, WORD(0), whole) as vector:
                accumulate(vector, None)
            with builder.if_then(builder.icmp_signed(">", rest, WORD(0))):
                accumulate(whole, lanes.emit_mask(builder, rest))

        dots = lanes.emit_totals(builder, [builder.load(total) for some in totals for total in some])
        out_rows = [_at(builder, out.memory, _entry(builder, out.rows, index)) for index in a_indexes]
        for j, b_index in enumerate(b_indexes):
            with builder.if_then(builder.icmp_signed("<", WORD(j), others), likely=True):
                offset = _entry(builder, out.columns, b_index)
                for i, out_row in enumerate(out_rows):
                    place = _at(builder, out_row, offset)
                    builder.store(builder.fadd(builder.load(place), dots(j * height + i)), place)

    _one_of(builder, rows, {height: functools.partial(tile, height) for height in range(1, DOT_ROWS + 1)})


@native(NOTHING, _emit_dots)
def dots_tile(out: Grid, a: Grid, b: Grid, row: int, rows: int, other: int, others: int, column: int, end: int) -> None:
    """Add to `out` the dot products of `rows` rows of `a` and `others` rows of `b`, over columns `column` to `end`."""
    mine = slice(row, row + rows)
    theirs = slice(other, other + others)
    left, right = (
        grid.memory[grid.rows[some, None, None] + grid.columns[column:end, None] + np.arange(grid.run)]
        for grid, some in ((a, mine), (b, theirs))
    )
    out.memory[out.rows[mine, None] + out.columns[theirs]] += np.einsum("icn,jcn->ij", left, right)


def _emit_transpose(builder: Any, out: Any, x: Any, row: Any, column: Any, height: Any, width: Any) -> None:
    source = _at(builder, x, builder.add(builder.mul(row, width), column))
    target = _at(builder, out, builder.add(builder.mul(column, height), row))
    vectors = [lanes.emit_load(builder, _at(builder, source, builder.mul(WORD(i), width))) for i in range(LANES)]
    half = LANES // 2
    interleaves = [[start + i // 2 + i % 2 * LANES for i in range(LANES)] for start in (0, half)]
    for _ in range(half.bit_length()):  # log2(LANES) perfect shuffles transpose a square
        pairs = zip(vectors[:half], vectors[half:], strict=True)
        vectors = [lanes.emit_shuffle(builder, *pair, order) for pair in pairs for order in interleaves]
    for i, vector in enumerate(vectors):
        lanes.emit_store(builder, _at(builder, target, builder.mul(WORD(i), height)), vector)


@native(NOTHING, _emit_transpose)
def transpose_tile(out: Floats, x: Floats, row: int, column: int, height: int, width: int) -> None:
    """Transpose one square of LANES × LANES numbers from `x`, which is `height` × `width`."""
    out[column : column + LANES, row : row + LANES] = x[row : row + LANES, column : column + LANES].T
