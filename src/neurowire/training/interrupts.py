"""Holding back Ctrl+C and other requests to end, so that one never lands in the middle of a step or a save."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any

# Sent by `kill` or a shutdown, by a terminal that closes, and by Ctrl+Break on Windows.
ENDINGS: list[int] = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]


class Interruption(threading.Event):
    """A signal handler, which remembers the first signal."""

    number = 0

    def __call__(self, number: int, _: object) -> None:
        if not self.number:  # a second signal may arrive inside `set`, which holds a lock
            self.number = number
            self.set()


def exit_code(number: int) -> int:
    return 128 + number


def _exit(number: int, _: object) -> None:
    raise SystemExit(exit_code(number))


@contextlib.contextmanager
def _handling(numbers: Iterable[int], handler: Callable[[int, Any], None]) -> Iterator[None]:
    with contextlib.ExitStack() as restoring:
        if threading.current_thread() is threading.main_thread():
            for number in numbers:
                restoring.callback(signal.signal, number, signal.signal(number, handler))
        yield


def ending_tidily() -> contextlib.AbstractContextManager[None]:
    """A signal that would end the process on the spot raises SystemExit instead, so that `finally` blocks run.

    One that is ignored, as under nohup, or that the program handles itself, is left alone.
    """
    return _handling([number for number in ENDINGS if signal.getsignal(number) == signal.SIG_DFL], _exit)


@contextlib.contextmanager
def held_back(pass_on: bool) -> Iterator[Interruption]:
    """Such a signal, or Ctrl+C, sets the event. With `pass_on`, it is then delivered when the block ends."""
    handlers = map(signal.getsignal, [signal.SIGINT, *ENDINGS])
    outer = next((handler for handler in handlers if isinstance(handler, Interruption)), None)
    if outer and threading.current_thread() is threading.main_thread():
        yield outer
        return
    interrupted = Interruption()
    with ending_tidily():
        numbers = [number for number in ENDINGS if signal.getsignal(number) is _exit]
        if callable(signal.getsignal(signal.SIGINT)):
            numbers.append(signal.SIGINT)
        with _handling(numbers, interrupted):
            yield interrupted
        if pass_on and interrupted.is_set():
            signal.raise_signal(interrupted.number)
