"""Running a job on the engine's thread, with progress and cancel."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtWidgets import QApplication, QWidget

from neurowire.errors import NeurowireError
from neurowire.gui.dialogs.message_boxes import warn
from neurowire.gui.dialogs.progress import ProgressDialog
from neurowire.gui.engine_thread import EngineThread
from neurowire.waiting import Cancelled

Result = TypeVar("Result")


def attempt(
    engine: EngineThread,
    parent: QWidget,
    words: str,
    job: Callable[[], Result],
    *expected: type[Exception],
    cancels: bool = True,
) -> Result | None:
    """Gives None if it was cancelled, or after showing a complaint that is not `expected`."""
    parent = QApplication.activeModalWidget() or parent.window()
    parent.installEventFilter(engine)
    progress = ProgressDialog(parent, words)
    progress.cancel.setVisible(cancels)
    try:
        try:
            result = engine.ask(job, progress if cancels else None)
        finally:
            progress.finish()
        return None if progress.is_cancelled and cancels else result
    except expected:
        raise
    except Cancelled:
        return None
    except NeurowireError as error:
        warn(parent, error)
        return None
