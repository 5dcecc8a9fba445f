"""Talking to the open project, which belongs to the engine's thread."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from neurowire.gui import jobs
from neurowire.gui.engine_thread import EngineThread
from neurowire.live.session import LiveSession

Reply = TypeVar("Reply")


class EngineLink(QObject):
    """Each function that it is given is called on the engine's thread, with the project's LiveSession."""

    _answered = Signal(object)

    def __init__(self, parent: QObject, engine: EngineThread, live: LiveSession) -> None:
        super().__init__(parent)
        self._engine = engine
        self._live = live
        self._answered.connect(self._receive, Qt.ConnectionType.QueuedConnection)
        engine.send(lambda: setattr(engine, "live", live))

    def tell(self, command: Callable[[LiveSession], object]) -> None:
        self._engine.send(functools.partial(command, self._live))

    def ask(self, question: Callable[[LiveSession], Any]) -> Any:
        return self._engine.ask(functools.partial(question, self._live))

    def later(self, question: Callable[[LiveSession], Reply], receive: Callable[[Reply], object]) -> None:
        """Ask without waiting."""

        def answer(live: LiveSession) -> None:
            reply = functools.partial(receive, question(live))
            with contextlib.suppress(RuntimeError):  # the project has been closed meanwhile
                self._answered.emit(reply)

        self.tell(answer)

    def _receive(self, reply: Callable[[], object]) -> None:
        reply()

    def attempt(
        self, asker: QWidget, words: str, job: Callable[[LiveSession], Reply], cancels: bool = True
    ) -> Reply | None:
        """For a job that may be slow, or fail in a way that the user should hear of."""
        return jobs.attempt(self._engine, asker, words, functools.partial(job, self._live), cancels=cancels)

    def pause(self) -> None:
        """At once, even in the middle of a long step."""
        self._live.project.learner.halt[0] = 1
        self.tell(LiveSession.pause)
