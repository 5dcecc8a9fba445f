"""A tape: one step's instructions, written down once and replayed many times by every core."""

import contextlib
import functools
import itertools
import math
import weakref
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple, TypeVar

import numpy as np

from neurowire.engine.kernels.compiler import KERNELS, Floats, Instruction, Integers
from neurowire.engine.kernels.grid import address_of
from neurowire.engine.kernels.machine import processor
from neurowire.engine.kernels.replay import ABANDONED, FINISHED, LEFT, SLEEP, new_counters, replay, replay_standing_by
from neurowire.engine.parts import in_parts, work_of
from neurowire.engine.quickest import Quickest

# A phase is pieces that may run at the same time. It starts when the phase before it has finished.
Phase = Sequence[Sequence[Instruction]]
Result = TypeVar("Result")

WORTH_A_THREAD = 2**23  # multiplications in a step, which take far longer than waking a thread does
WORTH_STANDING_BY = 2**21  # the same, for a thread that is awake already
WEIGHTS_FOR_A_THREAD = 75_000  # to update. With the optimiser's memories, so many fill a core's own cache
THREADS: int = processor.THREADS
_helpers = ThreadPoolExecutor(max(1, THREADS - 1), "neurowire-engine")
_wanted = np.zeros(1, np.int64)  # the id of whatever last called a helper. Any that stand by for another then leave


def _call_a_helper(caller: object, job: Callable[..., None], *arguments: int) -> list[Future[None]]:
    """Gives none once the main thread has ended, and then the caller works alone."""
    _wanted[0] = id(caller)
    with contextlib.suppress(RuntimeError):
        return [_helpers.submit(job, *arguments)]
    return []


def threads_for(phases: Sequence[Phase], stand_by: bool = False) -> int:
    """A thread for each piece, and more if there is enough work that can be divided."""
    pieces = max(map(len, phases))
    if pieces >= THREADS:
        return THREADS
    worth = WORTH_STANDING_BY if stand_by else WORTH_A_THREAD
    works = (work_of(instruction) for phase in phases for piece in phase for instruction in piece)
    work = sum(one for one in works if one >= worth // 8)  # a chain of small ones is quicker on one core
    return min(THREADS, max(pieces, work // worth))


def threads_to_update(weights: int) -> int:
    """With a small batch, moving the weights is most of a step."""
    return max(1, min(THREADS, weights // WEIGHTS_FOR_A_THREAD))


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
        self,
        phases: Sequence[Phase],
        threads: int = 1,
        harmless: int = 0,
        halt: Integers | None = None,
        *,
        may_be_quicker_alone: bool = False,
    ) -> None:
        """Another thread may set `halt[0]`, to abandon the step that is under way, if it is in a `harmless` phase.

        A tape that `may_be_quicker_alone`, as it is on cores that share no cache, is timed both ways as it goes.
        """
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
        self._tables = words, *starts, after, self._counters
        self._replay = replay.partial(*self._tables, halt, harmless)
        self._quickest = None
        if may_be_quicker_alone:
            take_steps = functools.partial(Tape._take_steps, weakref.proxy(self))  # so that it is freed at once
            ways = functools.partial(take_steps, threads), functools.partial(take_steps, 1)
            self._quickest = Quickest(*ways, trials=3, every=60)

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
        if self._quickest:
            self._quickest(steps)
        else:
            self._take_steps(self.threads, steps)
        return int(self._counters.item(ABANDONED))

    def _take_steps(self, threads: int, steps: int) -> None:
        counters = self._counters
        turn = counters.item(FINISHED) // len(self.pieces)
        counters[ABANDONED] = steps
        # Nobody waits for a helper: one that starts late finds every piece claimed, and touches no operand.
        try:
            for thread in range(1, threads):
                _call_a_helper(self, self._replay, turn, steps, thread, threads, SLEEP)
        finally:  # even on Ctrl+C, this thread stays until the helpers have finished with the operands
            self._replay(turn, steps, 0, threads, SLEEP)

    def one_step_at_a_time(self) -> Callable[[], None]:
        """A function that takes one step, with the least delay. It is then the only way to replay this tape.

        Whether helpers speed up so short a step depends on which caches the cores share, and on what else is running.
        """
        counters = self._counters
        counters[ABANDONED] = 1
        threads = self.threads
        take_part = replay_standing_by.partial(*self._tables, _wanted, id(self), SLEEP)
        called = 0

        def alone(_steps: int = 1, _kept_alive: Tape = self) -> None:  # with the arrays that it reads and writes
            take_part(0, 1)

        def with_helpers(_steps: int) -> None:
            nonlocal called
            standing_by = called - counters.item(LEFT)
            for _ in range(standing_by, threads - 1):
                _call_a_helper(self, take_part, 1 + called % (threads - 1), threads)
                called += 1
            take_part(0, threads)

        return Quickest(with_helpers, alone, trials=9, every=3000) if threads > 1 else alone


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
            helping += _call_a_helper(jobs, work)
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
