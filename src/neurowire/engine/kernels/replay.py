"""The loop that replays a tape, without Python and so without the GIL."""

import ctypes
import platform
import sys
from typing import Any, cast

import numpy as np
from llvmlite import ir

from neurowire.engine.kernels.compiler import (
    FLAG,
    NOTHING,
    WORD,
    Integers,
    cgutils,
    emit_run,
    for_python,
    inlined,
    native,
)
from neurowire.engine.kernels.lanes import INT, IS_ARM, emit_call

LINE = 16  # words from one counter to the next, so that each has a cache line to itself
FINISHED = 0  # pieces, in all the steps so far
ABANDONED = LINE
OFFERED = 2 * LINE  # steps, to helpers that stand by
LEFT = 3 * LINE  # helpers that have stopped standing by
_OF_PIECES = 4 * LINE
SPINS = 40_000  # looks at a piece with nothing to claim, a few hundred microseconds in all, before giving up the core
STANDING_BY = 10_000  # looks for another step, about 0.2 ms in all
_FULL_SYSTEM = 15  # the only kind of instruction barrier
_X86 = platform.machine().lower() in ("x86_64", "amd64")

if sys.platform == "win32":
    _sleep = ctypes.windll.kernel32.Sleep
    NAP = 0
else:
    _sleep = ctypes.CDLL(None).usleep
    NAP = 20
SLEEP = cast(int, ctypes.cast(_sleep, ctypes.c_void_p).value)


def _emit_run(builder: Any, words: Any, at: Any, step: Any) -> None:
    emit_run(builder, builder.load(builder.gep(words, [at])), builder.gep(words, [builder.add(at, WORD(1))]), step)


def _emit_nap(builder: Any, sleep: Any) -> None:
    builder.call(builder.inttoptr(sleep, ir.FunctionType(NOTHING, [INT]).as_pointer()), [INT(NAP)])


def _emit_claim(builder: Any, counters: Any, at: Any, turn: Any) -> Any:
    swap = builder.cmpxchg(builder.gep(counters, [at]), turn, builder.add(turn, WORD(1)), "seq_cst")
    return builder.extract_value(swap, 1)


def _emit_read(builder: Any, counters: Any, at: Any) -> Any:
    return builder.load_atomic(builder.gep(counters, [at]), "acquire", 8)


def _emit_count(builder: Any, counters: Any, at: Any) -> Any:
    return builder.add(builder.atomic_rmw("add", builder.gep(counters, [at]), WORD(1), "seq_cst"), WORD(1))


def _emit_relax(builder: Any) -> None:
    if _X86:
        emit_call(builder, "llvm.x86.sse2.pause", ir.VoidType())
    elif IS_ARM:  # whose `yield` does nothing on most cores, while this barrier does wait
        emit_call(builder, "llvm.aarch64.isb", ir.VoidType(), INT(_FULL_SYSTEM))


def _emit_float_mode(builder: Any, keep: Any, add: Any) -> Any:
    if not _X86:  # other processors take denormals at full speed
        return WORD(0)
    slot = cgutils.alloca_once(builder, INT)
    pointer = builder.bitcast(slot, cgutils.voidptr_t)
    emit_call(builder, "llvm.x86.sse.stmxcsr", ir.VoidType(), pointer)
    before = builder.zext(builder.load(slot), WORD)
    builder.store(builder.trunc(builder.or_(builder.and_(before, keep), add), INT), slot)
    emit_call(builder, "llvm.x86.sse.ldmxcsr", ir.VoidType(), pointer)
    return before


def _compiled_only(result: Any, generate: Any) -> Any:
    return native(result, generate)(lambda *arguments: None)


_run = _compiled_only(NOTHING, _emit_run)
_claim = _compiled_only(FLAG, _emit_claim)
_read = _compiled_only(WORD, _emit_read)
_count = _compiled_only(WORD, _emit_count)  # adds 1, and gives the new count
_relax = _compiled_only(NOTHING, _emit_relax)
_nap = _compiled_only(NOTHING, _emit_nap)
_float_mode = _compiled_only(WORD, _emit_float_mode)
_FLUSH_DENORMALS = 0x8040


def new_counters(pieces: int) -> Integers:
    """After the named ones, each piece counts its claimed tasks and its finished ones, in all steps."""
    return np.zeros(_OF_PIECES + 2 * pieces * LINE, np.int64)


@inlined
def _claim_a_task(counters: Integers, pieces: Integers, after: Integers, piece: int, turn: int) -> int:
    """The piece's next task, or −1 if that must wait or none is left."""
    claims = _OF_PIECES + 2 * piece * LINE
    count = pieces[piece + 1] - pieces[piece]
    while True:
        claimed = _read(counters, claims)
        task: int = pieces[piece] + claimed - turn * count
        if task >= pieces[piece + 1]:
            return -1
        if after[task] and _read(counters, claims + LINE) < turn * count + after[task]:
            return -1
        if _claim(counters, claims, claimed):
            return task


@inlined
def _finish_a_task(counters: Integers, pieces: Integers, piece: int, turn: int) -> None:
    count = pieces[piece + 1] - pieces[piece]
    if count == 1 or _count(counters, _OF_PIECES + (2 * piece + 1) * LINE) == (turn + 1) * count:
        _count(counters, FINISHED)


@inlined
def _take_steps(
    words: Integers, rows: Integers, tasks: Integers, pieces: Integers, phases: Integers, after: Integers,
    counters: Integers, halt: Integers, harmless: int, turn: int, steps: int, thread: int, threads: int, sleep: int,
) -> None:  # fmt: skip
    """Take `steps` steps. `phases` indexes `pieces`, which indexes `tasks`, then `rows`, and then `words`.

    Each thread claims the tasks of its own pieces, whose numbers are in its cache. When none is ready it claims any
    other's. So a thread that is slow or late, or has lost its core to the window, holds up only the task that it has.

    The first `harmless` phases change no weight. If halt[0] is set during one, that step and all later ones are
    abandoned, and counters[ABANDONED] is lowered to its number.
    """
    mode = _float_mode(-1, _FLUSH_DENORMALS)
    for step in range(steps):
        for phase in range(len(phases) - 1):
            count = phases[phase + 1] - phases[phase]
            mine = thread * count // threads
            own = max(1, (thread + 1) * count // threads - mine)
            spins = 0
            tried = 0  # pieces, since it last found a task
            while _read(counters, FINISHED) < (turn + step) * phases[-1] + phases[phase + 1]:
                # Others' pieces are tried from the far end, which their owners reach last.
                place = mine + tried if tried < own else mine + own - 1 - tried
                piece = phases[phase] + (place if place >= 0 else place + count)
                task = _claim_a_task(counters, pieces, after, piece, turn + step)
                if task >= 0:
                    for row in range(tasks[task], tasks[task + 1]):
                        if phase < harmless and halt[0] and step < counters[ABANDONED]:
                            counters[ABANDONED] = step
                        if counters[ABANDONED] <= step:
                            break
                        _run(words, rows[row], step)
                    _finish_a_task(counters, pieces, piece, turn + step)
                    spins = 0
                    tried = 0
                    continue
                spins += 1
                tried += 1
                if tried == count:
                    tried = 0
                    if spins < SPINS:
                        _relax()
                    else:
                        _nap(sleep)
    _float_mode(0, mode)


replay = for_python(_take_steps)


@for_python
def replay_standing_by(
    words: Integers, rows: Integers, tasks: Integers, pieces: Integers, phases: Integers, after: Integers,
    counters: Integers, wanted: Integers, name: int, sleep: int, thread: int, threads: int,
) -> None:  # fmt: skip
    """Thread 0 takes one step. The others help with each such step, until none comes soon or another tape is `wanted`.

    Waking a thread takes about as long as a single example does, so in a loop of predictions they stay awake.
    """
    halt = wanted  # any array will do, since no phase is harmless
    if thread == 0:
        turn = _read(counters, FINISHED) // phases[-1]
        if threads > 1:
            counters[OFFERED] = turn
            _count(counters, OFFERED)  # which shows the helpers all that was written before
        _take_steps(words, rows, tasks, pieces, phases, after, counters, halt, 0, turn, 1, 0, threads, sleep)
        return
    helped = 0
    spins = 0
    while spins < STANDING_BY and _read(wanted, 0) == name:
        offered = _read(counters, OFFERED)
        if offered > helped:
            turn = offered - 1
            _take_steps(words, rows, tasks, pieces, phases, after, counters, halt, 0, turn, 1, thread, threads, sleep)
            helped = offered
            spins = 0
        spins += 1
        _relax()
    _count(counters, LEFT)
