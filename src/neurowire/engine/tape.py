"""A tape: one step's instructions, written down once and replayed many times by every core."""

import contextlib
import itertools
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from neurowire.engine.kernels.compiler import KERNELS, Floats, Instruction, Integers
from neurowire.engine.kernels.grid import address_of
from neurowire.engine.kernels.machine import processor
from neurowire.engine.kernels.replay import ABANDONED, LINE, SLEEP, replay

# A phase is pieces that may run at the same time. It starts when the phase before it has finished.
Phase = Sequence[Sequence[Instruction]]
Result = TypeVar("Result")

THREADS: int = processor.THREADS
_helpers = ThreadPoolExecutor(max(1, THREADS - 1), "neurowire-engine")


class Tape:
    def __init__(self, phases: Sequence[Phase], harmless: int = 0, halt: Integers | None = None) -> None:
        """Another thread may set `halt[0]`, to abandon the step that is under way, if it is in a `harmless` phase."""
        self.pieces = [piece for phase in phases for piece in phase]
        rows = [instruction.row() for piece in self.pieces for instruction in piece]
        words = self._words = np.fromiter(itertools.chain.from_iterable(rows), np.int64)
        self._counters = np.zeros((len(self.pieces) + 2) * LINE, np.int64)
        starts = [_starts(map(len, parts)) for parts in (rows, self.pieces, phases)]
        self._replay = replay.partial(
            words, *starts, self._counters, np.zeros(1, np.int64) if halt is None else halt, harmless
        )
        self._threads = min(THREADS, max(map(len, phases)))

    def pointer_to(self, array: Floats) -> Callable[[Floats], None]:
        """A function that makes the tape read another array, which the caller keeps alive, in place of this one."""
        words = self._words
        places = np.flatnonzero(self._words == address_of(array))

        def point(other: Floats) -> None:
            if (other.dtype, other.shape[1:]) != (array.dtype, array.shape[1:]) or not other.flags.c_contiguous:
                raise TypeError("the array is not like the one that was recorded")
            words[places] = address_of(other)

        return point

    def replay(self, steps: int) -> int:
        """Gives the number of steps that were completed."""
        counters = self._counters
        threads = self._threads
        turn = counters.item(0) // len(self.pieces)
        counters[ABANDONED] = steps
        # Nobody waits for a helper: one that starts late finds every piece claimed, and touches no operand.
        try:
            for thread in range(1, threads):
                with contextlib.suppress(RuntimeError):  # once the main thread has ended, this one works alone
                    _helpers.submit(self._replay, turn, steps, thread, threads, SLEEP)
        finally:  # even on Ctrl+C, this thread stays until the helpers have finished with the operands
            self._replay(turn, steps, 0, threads, SLEEP)
        return int(counters.item(ABANDONED))


class PlainTape:
    """The same instructions run as Python: slow, but with every index checked, and in any precision."""

    def __init__(self, phases: Sequence[Phase]) -> None:
        self._instructions = [instruction for phase in phases for piece in phase for instruction in piece]

    def replay(self, steps: int) -> int:
        for step, instruction in itertools.product(range(steps), self._instructions):
            instruction.interpret(step)
        return steps


def at_once(jobs: Sequence[Callable[[], Result]]) -> list[Result]:
    """Each job on whichever core is free. Their tapes must be of `one_thread`, unless there is only one job."""
    if len(jobs) == 1:
        return [jobs[0]()]
    unclaimed = iter(list(enumerate(jobs)))
    results: dict[int, Result] = {}

    def work() -> None:
        for place, job in unclaimed:
            results[place] = job()

    helping = []
    try:
        for _ in range(1, min(THREADS, len(jobs))):
            with contextlib.suppress(RuntimeError):  # once the main thread has ended, this one works alone
                helping.append(_helpers.submit(work))
        work()
    finally:
        for helper in helping:
            if not helper.cancel():
                helper.result()
    return [results[place] for place in range(len(jobs))]


def warm_up() -> Iterable[object]:
    """Compile each kernel in turn, or read it from the cache, so that no later edit has to wait."""
    for kernel in KERNELS:
        yield kernel.address


def _starts(lengths: Iterable[int]) -> Integers:
    return np.array([0, *itertools.accumulate(lengths)], np.int64)
