"""When to autosave the open project."""

import time

from PySide6.QtCore import QObject, QTimer, Signal

from neurowire.errors import NeurowireError
from neurowire.gui.document import Document
from neurowire.live.session import LiveSession
from neurowire.project.autosave import Autosave

INTERVAL = 5  # seconds, at least
SHARE = 0.01  # of the time, at most


class Autosaver(QObject):
    failed = Signal(str)

    def __init__(self, document: Document, autosave: Autosave) -> None:
        super().__init__(document)
        self._document, self._autosave = document, autosave  # which only the engine's thread touches
        self._kept: object = ...  # a recovered project has an autosave already
        self._due = 0.0
        self._warned = False
        self._timer = QTimer(self, interval=500)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        document.saved.connect(self.discard)

    def _tick(self) -> None:
        if not self._document.is_modified:
            self.discard()
        elif time.monotonic() >= self._due and self._kept != self._document.state:
            self._kept = self._document.state
            self._due = float("inf")
            self._document.engine.tell(self._write)

    def _write(self, live: LiveSession) -> None:
        started = time.monotonic()
        try:
            self._autosave.write(live.project)
        except NeurowireError as error:
            self._kept = ...  # so that it is tried again
            if not self._warned:
                self._warned = True
                self.failed.emit(f"Autosave is not working, so save often. {error}")
        finally:
            self._due = time.monotonic() + max(INTERVAL, (time.monotonic() - started) / SHARE)

    def discard(self) -> None:
        if self._kept is not None:
            self._kept = None
            self._document.engine.tell(lambda _: self._autosave.discard())

    def stop(self, keep: bool) -> None:
        """To `keep` is to leave any unsaved work, as it is this moment, for the next launch."""
        self._timer.stop()
        self._warned = True
        if keep and self._document.is_modified:
            self._document.engine.tell(self._write)
        self._document.engine.tell(lambda _: self._autosave.release() if keep else self._autosave.discard())
