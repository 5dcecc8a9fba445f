"""How a long job says how far it has come, to whoever is waiting for it, and learns that it has been cancelled."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_listener: ContextVar[Callable[[float], object]] = ContextVar("listener", default=lambda share: None)
GATE: ContextVar[threading.Event | None] = ContextVar("gate", default=None)
_MANY, _TRIED = 200, 8  # items
_WORTH_A_THREAD = 0.002  # seconds of work on one item


class Cancelled(Exception):
    """A listener raises this to end the job."""


def report(share: float) -> None:
    give_way()
    _listener.get()(share)


@contextlib.contextmanager
def listening(listener: Callable[[float], object]) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def stage(start: float, end: float) -> contextlib.AbstractContextManager[None]:
    """What is reported inside, from 0 to 1, covers this part of the job around it."""
    outer = _listener.get()
    outer(start)
    return listening(lambda share: outer(start + share * (end - start)))


def each(items: Sequence[Item]) -> Iterator[Item]:
    for place, item in enumerate(items):
        report(place / len(items))
        yield item


def in_parallel(work: Callable[[Item], Result], items: Sequence[Item], most: int = 4) -> list[Result]:
    """On up to `most` threads, for work that lets go of the GIL.

    With many small items, passing the GIL about costs far more than the work. So a few are tried here first.
    """
    results = []
    quickest = float("inf")
    for item in items[:_TRIED] if len(items) > _MANY else ():
        started = time.perf_counter()
        results.append(work(item))
        quickest = min(quickest, time.perf_counter() - started)
    rest = items[len(results) :]
    if quickest < _WORTH_A_THREAD:
        return results + [work(item) for item in each(rest)]
    pool = ThreadPoolExecutor(min(most, os.cpu_count() or 1))
    try:
        return results + [job.result() for job in each([pool.submit(work, item) for item in rest])]
    finally:
        pool.shutdown(cancel_futures=True)


def give_way() -> None:
    """Called often in long Python work. On the engine's thread it lets the window answer or paint first."""
    if (gate := GATE.get()) and not gate.is_set() and not gate.wait(0.5):
        gate.set()
