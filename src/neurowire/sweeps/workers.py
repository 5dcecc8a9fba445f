"""Where trials run: in processes on this computer, or on a Dask cluster. Each worker is sent the data once.

This module imports little, so that a new process can be set up before it loads the engine.
"""

import contextlib
import multiprocessing
import os
import pickle
import secrets
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from dataclasses import dataclass
from typing import Any

import psutil

from neurowire.data.processes import script_hidden
from neurowire.errors import NeurowireError
from neurowire.sweeps.held import SHARED
from neurowire.training.interrupts import ENDINGS

LEAVING = "The training and validation rows will leave this computer, for the cluster at {}. The test rows stay here."
_SIGNALS = {signal.SIGINT, *ENDINGS}


@dataclass(frozen=True)
class Workers:
    submit: Callable[..., Future[Any]]  # a function, which is given the token first, and its other arguments
    room: int  # how many trials to have under way


def _set_up(token: str, shared: bytes, lifeline: Any) -> None:
    def leave_with_the_parent() -> None:
        with contextlib.suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(0)

    for number in _SIGNALS - {signal.SIGTERM}:  # with which a broken pool ends the rest of its processes
        signal.signal(number, signal.SIG_IGN)
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _SIGNALS)
    threading.Thread(target=leave_with_the_parent, daemon=True).start()
    os.environ |= dict.fromkeys(("NUMBA_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")  # there is a process for each core
    with contextlib.suppress(psutil.Error):
        psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 5))  # so that the window comes first
    SHARED[token] = pickle.loads(shared)


@contextlib.contextmanager
def _signals_blocked() -> Iterator[None]:
    """Processes that start meanwhile inherit the block, and so outlast a signal to the whole process group.

    Python would wait for ever to send the data to one that had died, and complains if its resource tracker dies.
    """
    with contextlib.ExitStack() as restoring:
        if sys.platform != "win32":
            before = signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)
            restoring.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


@contextlib.contextmanager
def local(shared: object, most: int) -> Iterator[Workers]:
    """Leaving it ends the processes at once."""
    token = secrets.token_hex(8)
    packed = pickle.dumps(shared)
    context = multiprocessing.get_context("spawn")
    affordable = psutil.virtual_memory().available // (3 * len(packed) + 2**28)
    count = max(1, min(most, psutil.cpu_count() or 1, affordable, 16))
    lifeline, holder = context.Pipe(duplex=False)
    with _signals_blocked():
        pool = ProcessPoolExecutor(count, context, _set_up, (token, packed, lifeline))

    def submit(function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        with script_hidden(), _signals_blocked():
            return pool.submit(function, token, *arguments)

    try:
        yield Workers(submit, count)
    finally:
        holder.close()
        pool.shutdown(cancel_futures=True)
        lifeline.close()


@contextlib.contextmanager
def cluster(shared: object, address: str) -> Iterator[Workers]:
    try:
        from neurowire.sweeps.cluster import Holder, connect
    except ImportError:
        raise NeurowireError('A cluster needs Dask, which comes with `pip install "neurowire[cluster]"`.') from None
    try:
        client = connect(address)
    except (OSError, ValueError):
        raise NeurowireError(f"No Dask scheduler answers at {address}. Nothing was sent.") from None
    with client:
        token = secrets.token_hex(8)
        executor = client.get_executor(pure=False)
        try:
            client.wait_for_workers(1, timeout=30)
            client.register_plugin(Holder(token, shared), name=token)
        except Exception as error:  # whatever a worker raised, most often for lacking Neurowire
            raise NeurowireError(
                f"The cluster at {address} has no worker that can run this Neurowire ({error!r})."
            ) from None
        try:
            yield Workers(
                lambda function, *arguments: executor.submit(function, token, *arguments),
                2 * sum(client.nthreads().values()),
            )
        finally:
            with contextlib.suppress(Exception):  # the scheduler may have gone
                client.unregister_worker_plugin(token)
