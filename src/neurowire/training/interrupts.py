"""Holding Ctrl+C back, so that it never lands in the middle of a step or a save."""

import contextlib
import signal
import threading
from collections.abc import Iterator


@contextlib.contextmanager
def held_back(pass_on: bool) -> Iterator[threading.Event]:
    """Ctrl+C sets the event. With `pass_on`, it is then delivered as usual when the block ends."""
    interrupted = threading.Event()
    before = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(before):
        yield interrupted
        return
    signal.signal(signal.SIGINT, lambda *_: interrupted.set())
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, before)
    if pass_on and interrupted.is_set():
        signal.raise_signal(signal.SIGINT)
