"""Running a sweep beside the window, on a thread that only waits for its workers."""

import contextlib
import functools
import threading
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from neurowire.errors import NeurowireError
from neurowire.gui.dialogs.message_boxes import choose
from neurowire.gui.document import Document
from neurowire.gui.tabs.runs.search_dialog import SearchDialog
from neurowire.live.session import LiveSession
from neurowire.project import sweeping
from neurowire.sweeps import plans

if TYPE_CHECKING:
    from neurowire.sweeps.runner import News, SweepRunner


class Searching(QObject):
    _news = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self.seconds = 60
        self.scheduler = ""
        self._running: tuple[threading.Thread, SweepRunner] | None = None
        self._news.connect(document.note_other_runs)

    @property
    def is_running(self) -> bool:
        return bool(self._running and self._running[0].is_alive())

    def improve(self, asker: QWidget) -> None:
        try:
            self.start(asker, plans.improvement(self._document.network, self._document.settings, self.seconds))
        except NeurowireError as error:
            self._document.complained.emit(str(error))

    def ask(self, asker: QWidget) -> None:
        dialog = SearchDialog(asker, self._document, self.scheduler)
        dialog.planned.connect(functools.partial(self._planned, asker))
        dialog.show()

    def _planned(self, asker: QWidget, sweep: plans.Sweep, scheduler: str) -> None:
        self.scheduler = scheduler
        self.start(asker, sweep)

    def resume(self, asker: QWidget) -> None:
        if sweep := self._document.status.sweep:
            self.start(asker, sweep)

    def start(self, asker: QWidget, sweep: plans.Sweep) -> None:
        from neurowire.sweeps import workers

        document = self._document
        scheduler = self.scheduler
        if scheduler and not choose(asker, workers.LEAVING.format(scheduler), ["Send them"]):
            return
        self.stop(wait=True)
        self._running = None
        document.engine.pause()

        def begin(live: LiveSession) -> "SweepRunner":
            return live.project.begin_sweep(sweep, scheduler)

        def report(news: "News") -> None:
            if self._running and self._running[1] is runner:
                document.engine.tell(lambda live: sweeping.receive(live.project.runs, news))
                self._news.emit()

        def run(runner: "SweepRunner") -> None:
            with contextlib.suppress(RuntimeError):  # the project has been closed meanwhile
                try:
                    runner.run(report)
                except NeurowireError as error:
                    document.complained.emit(str(error))

        if runner := document.engine.attempt(asker, "Preparing the trials…", begin):
            self._running = threading.Thread(target=run, args=[runner], name="neurowire-sweep", daemon=True), runner
            self._running[0].start()

    def stop(self, wait: bool = False) -> None:
        if self._running:
            self._running[1].stop.set()
            self._running[0].join(0.15 * wait)  # which is enough unless a cluster is not answering
