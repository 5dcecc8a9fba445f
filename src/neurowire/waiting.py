"""How a long job says how far it has come, to whoever is waiting for it, and learns that it has been cancelled."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
_listener: ContextVar[Callable[[float], object]] = ContextVar("listener", default=lambda share: None)


class Cancelled(Exception):
    """A listener raises this to end the job."""


def report(share: float) -> None:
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
