"""A tape: one step's instructions, written down once and replayed many times by every core."""

import contextlib
import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

import numpy as np

from neurowire.engine.kernels.compiler import KERNELS, Floats, Instruction, Integers
from neurowire.engine.kernels.grid import address_of
from neurowire.engine.kernels.machine import processor
from neurowire.engine.kernels.replay import ABANDONED, FINISHED, SLEEP, new_counters, replay
from neurowire.engine.parts import in_parts, work_of

# A phase is pieces that may run at the same time. It starts when the phase before it has finished.
Phase = Sequence[Sequence[Instruction]]
Result = TypeVar("Result")

WORTH_A_THREAD = 2**23  # multiplications in a step, which take far longer than waking a thread does
THREADS: int = processor.THREADS
_helpers = ThreadPoolExecutor(max(1, THREADS - 1), "neurowire-engine")


def threads_for(phases: Sequence[Phase]) -> int:
    """A thread for each piece, and more if there is enough work that can be divided."""
    pieces = max(map(len, phases))
    if pieces >= THREADS:
        return THREADS
    work = sum(work_of(instruction) for phase in phases for piece in phase for instruction in piece)
    return min(THREADS, max(pieces, work // WORTH_A_THREAD))


def tasks_for(threads: int) -> int:
    """How many to offer at a time. Among many cores some are slow, and spare tasks let the fast ones do more."""
    return 2 * threads if threads > 2 else threads


class Task(NamedTuple):
    """What one thread claims of a piece."""

    instructions: list[Instruction]
    after: int  # it may start once so many of its piece's tasks have finished


def tasks_of(piece: Sequence[Instruction], most_parts: int) -> list[Task]:
    """Each part of a large instruction is a task, and so is each run of the instructions between."""
    if most_parts == 1 or not piece:
        return [Task(list(piece), 0)]
    tasks: list[Task] = []
    divided = (in_parts(instruction, most_parts) for instruction in piece)
    for is_whole, run in itertools.groupby(divided, lambda parts: len(parts) == 1):
        if is_whole:
            tasks.append(Task([whole for (whole,) in run], len(tasks)))
        else:
            for parts in run:
                tasks += [Task([part], len(tasks)) for part in parts]
    return tasks


class Tape:
    def __init__(
        self, phases: Sequence[Phase], threads: int = 1, harmless: int = 0, halt: Integers | None = None
    ) -> None:
        """Another thread may set `halt[0]`, to abandon the step that is under way, if it is in a `harmless` phase."""
        self.threads = threads
        self.pieces = [piece for phase in phases for piece in phase]
        # By phase, and then by piece.
        self.tasks = [
            [tasks_of(piece, math.ceil(tasks_for(threads) / len(phase))) for piece in phase] for phase in phases
        ]
        pieces = [piece for phase in self.tasks for piece in phase]
        tasks = [task for piece in pieces for task in piece]
        rows = [instruction.row() for task in tasks for instruction in task.instructions]
        words = self._words = np.fromiter(itertools.chain.from_iterable(rows), np.int64)
        self._counters = new_counters(len(pieces))
        starts = [_starts(map(len, parts)) for parts in (rows, [task.instructions for task in tasks], pieces, phases)]
        after = np.array([task.after for task in tasks], np.int64)
        halt = np.zeros(1, np.int64) if halt is None else halt
        self._replay = replay.partial(words, *starts, after, self._counters, halt, harmless)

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
        threads = self.threads
        turn = counters.item(FINISHED) // len(self.pieces)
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
    """Each job on whichever core is free. A core that finds no job left helps to replay the others' tapes."""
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
