"""What needs Dask, which is an optional extra."""

import threading
from concurrent.futures import Future

from distributed import Client, WorkerPlugin

from neurowire.sweeps.held import SHARED

PATIENCE = 10  # seconds


def connect(address: str) -> Client:
    """Dask's own timeout does not cover something that accepts the call and then says nothing."""
    made: Future[Client] = Future()

    def attempt() -> None:
        try:
            made.set_result(Client(address, timeout=PATIENCE, set_as_default=False))
        except Exception as error:
            made.set_exception(error)

    threading.Thread(target=attempt, daemon=True).start()
    return made.result(PATIENCE + 2)


class Holder(WorkerPlugin):  # type: ignore[misc]
    """Gives a sweep's data to each worker, and to any that joins later, and takes it away at the end."""

    def __init__(self, token: str, shared: object) -> None:
        self.token = token
        self.shared = shared

    def setup(self, worker: object) -> None:
        SHARED[self.token] = self.shared

    def teardown(self, worker: object) -> None:
        SHARED.pop(self.token, None)
