"""What the user sees when something unexpected goes wrong."""

import sys
import traceback

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QApplication, QDialog, QPlainTextEdit, QWidget

from neurowire.gui.dialogs.sizing import open_at
from neurowire.gui.widgets.controls import button, column, label, row
from neurowire.project import error_log


class FaultDialog(QDialog):
    def __init__(self, parent: QWidget, error: BaseException) -> None:
        super().__init__(parent)
        self.setWindowTitle("Something went wrong")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        trouble = (
            "The computer ran out of memory." if isinstance(error, MemoryError) else "This is a fault in Neurowire."
        )
        words = f"{trouble} Your project is still open, and you can save it. To report it, copy these details."
        kept = f" They are also in {path}." if (path := error_log.log(error)) else ""
        self.details = QPlainTextEdit(error_log.details(error), readOnly=True, tabChangesFocus=True)
        self.details.setAccessibleName("Details")
        self.copy = button("Copy the details", lambda: QApplication.clipboard().setText(self.details.toPlainText()))
        self.setLayout(
            column(
                label("Something went wrong", "title"),
                label(words, wrap=True),
                self.details,
                label(f"They hold none of your data.{kept}", "muted", wrap=True),
                row(self.copy, None, button("Close", self.close, "primary")),
                margins=(16, 14, 16, 12),
            )
        )
        open_at(self, 600, 360)


class Faults(QObject):
    """Any thread may report one. One dialog shows at a time, and a fault that keeps repeating is shown three times."""

    reported = Signal(BaseException)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._last = ""
        self._repeats = 0
        self.reported.connect(self._show, Qt.ConnectionType.QueuedConnection)  # never in the middle of painting

    def _show(self, error: BaseException) -> None:
        details = error_log.details(error)
        self._repeats = self._repeats + 1 if details == self._last else 0
        self._last = details
        if self._repeats >= 3:
            return
        if sys.stderr:
            traceback.print_exception(error)
        if self._window.findChild(FaultDialog):
            error_log.log(error)
        else:
            FaultDialog(QApplication.activeModalWidget() or self._window, error).show()
