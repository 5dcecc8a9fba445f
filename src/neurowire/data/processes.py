"""Calling a library in a process of its own, so that a crash inside it does not end this one."""

import contextlib
import multiprocessing
import signal
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from neurowire import waiting

Result = TypeVar("Result")


@contextlib.contextmanager
def script_hidden() -> Iterator[None]:
    """A process that starts meanwhile does not first run the user's script again."""
    main = sys.modules["__main__"]
    sys.modules["__main__"] = types.ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


def call_apart(function: Callable[..., Result], *arguments: Any) -> Result:
    """Gives what it returns, and raises what it raises. If its process dies, that is a ChildProcessError."""
    if multiprocessing.current_process().daemon:  # such as a worker of the user's own pool, which may not start one
        return function(*arguments)
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs,), daemon=True)
    with theirs, script_hidden():
        process.start()
    try:
        ours.send((function, arguments))
        while not ours.poll(0.1):
            waiting.report(0)
        result: Result
        result, error = ours.recv()
    except (EOFError, OSError):
        raise ChildProcessError from None
    finally:
        process.kill()
        process.join()
        ours.close()
    if error:
        raise error
    return result


def _serve(connection: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears it too, and ends this process
    function, arguments = connection.recv()
    try:
        connection.send((function(*arguments), None))
    except Exception as error:
        connection.send((None, error))
