"""The thread that owns the project. The window sends it jobs, and pulls its latest snapshot when ready for one."""

import importlib
import itertools
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from PySide6.QtCore import QEvent, QEventLoop, QObject, QThread, QTimer, Signal

from neurowire import waiting
from neurowire.engine.tape import warm_up
from neurowire.gui.dialogs.progress import ProgressDialog
from neurowire.live.session import LiveSession

Result = TypeVar("Result")
_SLOW_TO_IMPORT = [
    "markdown_it",
    "neurowire.data.tables.files.text",
    "neurowire.project.drafts",
    "neurowire.project.outputs.reporting",
    "neurowire.project.outputs.exporting",
]


class EngineThread(QThread):
    answered = Signal()
    failed = Signal(Exception)  # something that no job was waiting for

    def __init__(self) -> None:
        super().__init__()
        self.setStackSize(16 * 2**20)  # LLVM needs more than macOS gives a thread
        self.live: LiveSession | None = None
        self.warm = False
        self._may_go = threading.Event()
        self._may_go.set()
        self._release = QTimer(self, interval=10, singleShot=True)
        self._release.timeout.connect(self._may_go.set)
        self._jobs: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()

    def send(self, job: Callable[[], object]) -> None:
        self._jobs.put(job)

    def hold(self) -> None:
        """Until the window has redrawn. Sharing Python with this thread would make that four times as slow."""
        self._may_go.clear()
        self._release.stop()
        QTimer.singleShot(0, self._release, self._release.start)

    def eventFilter(self, window: QObject, event: QEvent) -> bool:
        """Likewise while a window that it has been installed on is painted."""
        if event.type() != QEvent.Type.UpdateRequest or not self._may_go.is_set():
            return False
        self._may_go.clear()
        try:
            window.event(event)
        finally:
            self._may_go.set()
        return True

    def ask(self, job: Callable[[], Result], progress: ProgressDialog | None = None) -> Result:
        """Run a job and give its result. The window keeps drawing meanwhile, and holds input back until then.

        With `progress`, a long job shows how far it has come, and raises Cancelled if the user says so.
        """
        self._may_go.set()
        future: Future[Result] = Future()
        report = progress.report if progress else lambda share: None

        def answer() -> None:
            try:
                with waiting.listening(report):
                    future.set_result(job())
            except Exception as error:
                future.set_exception(error)
            self.answered.emit()

        loop = QEventLoop()
        flags = QEventLoop.ProcessEventsFlag
        self.answered.connect(loop.quit)
        if progress:
            progress.shown.connect(loop.quit)
        self.send(answer)
        while not future.done():
            loop.exec(flags.AllEvents if progress and progress.isVisible() else flags.ExcludeUserInputEvents)
        return future.result()

    def stop(self) -> None:
        self._jobs.put(None)
        self.wait()

    def run(self) -> None:
        waiting.GATE.set(self._may_go)
        warming = itertools.chain(warm_up(), map(importlib.import_module, _SLOW_TO_IMPORT))
        wait: float | None = 0
        while (done := self._do_jobs(wait if self.warm or wait is not None else 0)) is not None:
            try:
                wait = self.live.tick() if self.live else None
                if wait is None and not done and not self.warm:
                    self.warm = next(warming, None) is None
            except Exception as error:
                self.failed.emit(error)
                wait = None
                self.warm = True
                if self.live:
                    self.live.halt()

    def _do_jobs(self, patience: float | None) -> int | None:
        """Gives how many were waiting, or None if one of them says to stop."""
        try:
            jobs = [self._jobs.get(timeout=patience)]
        except queue.Empty:
            return 0
        while not self._jobs.empty():
            jobs.append(self._jobs.get())
        for job in jobs:
            if job is None:
                return None
            self._attempt(job)
        return len(jobs)

    def _attempt(self, job: Callable[[], object]) -> None:
        try:
            job()
        except Exception as error:
            self.failed.emit(error)
