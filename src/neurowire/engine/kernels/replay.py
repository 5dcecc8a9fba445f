"""The loop that replays a tape, without Python and so without the GIL."""

import ctypes
import functools
import platform
import sys
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils

from neurowire.engine.kernels.cache import KernelCache
from neurowire.engine.kernels.compiler import OPTIONS, WORD, Integers, native
from neurowire.engine.kernels.lanes import INT, IS_ARM, emit_call

LINE = 16  # words from one counter to the next, so that each has a cache line to itself
ABANDONED = LINE
SPINS = 20_000  # looks at an unfinished phase, a few hundred microseconds in all, before giving up the core
_FULL_SYSTEM = 15  # the only kind of instruction barrier
_X86 = platform.machine().lower() in ("x86_64", "amd64")

if sys.platform == "win32":
    _sleep = ctypes.windll.kernel32.Sleep
    NAP = 0
else:
    _sleep = ctypes.CDLL(None).usleep
    NAP = 20
SLEEP = ctypes.cast(_sleep, ctypes.c_void_p).value


def _call_address(builder: Any, address: Any, *arguments: Any) -> None:
    kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
    builder.call(builder.inttoptr(address, kind.as_pointer()), arguments)


def _emit_run(builder: Any, words: Any, at: Any, step: Any) -> None:
    _call_address(builder, builder.load(builder.gep(words, [at])), builder.gep(words, [builder.add(at, WORD(1))]), step)


def _emit_claim(builder: Any, counters: Any, at: Any, turn: Any) -> Any:
    swap = builder.cmpxchg(builder.gep(counters, [at]), turn, builder.add(turn, WORD(1)), "seq_cst")
    return builder.extract_value(swap, 1)


def _emit_finished(builder: Any, counters: Any) -> Any:
    return builder.load_atomic(counters, "acquire", 8)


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


_run = _compiled_only(types.none, _emit_run)
_claim = _compiled_only(types.boolean, _emit_claim)
_finish = _compiled_only(types.none, lambda builder, counters: builder.atomic_rmw("add", counters, WORD(1), "seq_cst"))
_finished = _compiled_only(types.int64, _emit_finished)
_relax = _compiled_only(types.none, _emit_relax)
_nap = _compiled_only(types.none, lambda builder, sleep: _call_address(builder, sleep, INT(NAP)))
_float_mode = _compiled_only(types.int64, _emit_float_mode)
_FLUSH_DENORMALS = 0x8040


def _replay(
    words: Integers, rows: Integers, pieces: Integers, phases: Integers, counters: Integers, halt: Integers,
    harmless: int, turn: int, steps: int, thread: int, threads: int, sleep: int,
) -> None:  # fmt: skip
    """Take `steps` steps. `phases` indexes `pieces`, which indexes `rows`, which indexes `words`.

    Each thread claims its own pieces of a phase and then any that are left, so a thread that is late, or has lost
    its core to the window, holds nobody up. counters[0] counts finished pieces, and each later line a piece's claims.

    The first `harmless` phases change no weight. If halt[0] is set during one, that step and all later ones are
    abandoned, and counters[ABANDONED] is lowered to its number.
    """
    mode = _float_mode(-1, _FLUSH_DENORMALS)
    for step in range(steps):
        for phase in range(len(phases) - 1):
            first = phases[phase]
            count = phases[phase + 1] - phases[phase]
            mine = thread * count // threads
            after_mine = (thread + 1) * count // threads
            for i in range(count):  # others' pieces from the far end, which their owners reach last
                piece = first + (mine + i if mine + i < after_mine else (mine - 1 - (mine + i - after_mine)) % count)
                if _claim(counters, (piece + 2) * LINE, turn + step):
                    for row in range(pieces[piece], pieces[piece + 1]):
                        if phase < harmless and halt[0] and step < counters[ABANDONED]:
                            counters[ABANDONED] = step
                        if counters[ABANDONED] <= step:
                            break
                        _run(words, rows[row], step)
                    _finish(counters)
            spins = 0
            while _finished(counters) < (turn + step) * phases[-1] + phases[phase + 1]:
                spins += 1
                if spins < SPINS:
                    _relax()
                else:
                    _nap(sleep)
    _float_mode(0, mode)


@functools.cache
def replayer() -> Any:
    signature = types.void(*[types.int64[::1]] * 6, *[types.int64] * 6)
    made = numba.njit(nogil=True, **OPTIONS)(_replay)
    made._cache = KernelCache("replay")
    made.compile(signature)
    made.disable_compile()
    return made
