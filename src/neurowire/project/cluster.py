"""What needs Dask, which is an optional extra."""

from distributed import Client as Client
from distributed import WorkerPlugin

from neurowire.project.workers import SHARED


class Holder(WorkerPlugin):  # type: ignore[misc]
    """Gives a sweep's data to each worker, and to any that joins later, and takes it away at the end."""

    def __init__(self, token: str, shared: object) -> None:
        self.token, self.shared = token, shared

    def setup(self, worker: object) -> None:
        SHARED[self.token] = self.shared

    def teardown(self, worker: object) -> None:
        SHARED.pop(self.token, None)
