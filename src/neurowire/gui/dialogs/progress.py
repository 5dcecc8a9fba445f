"""How far a long job has come, with a way to cancel it. A short job never shows it."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from neurowire.gui import theme
from neurowire.gui.widgets.controls import button, column, label, row
from neurowire.waiting import Cancelled

PATIENCE = 350  # milliseconds


class ProgressDialog(QDialog):
    shown = Signal()

    def __init__(self, parent: QWidget, words: str) -> None:
        super().__init__(parent, modal=True)
        self.setWindowTitle("Neurowire")
        self._share = 0.0
        self.is_cancelled = False
        self.bar, self.cancel = QProgressBar(maximum=0, textVisible=False), button("Cancel", self.reject)
        self.bar.setAccessibleName(words)
        self.setLayout(column(label(words, wrap=True), self.bar, row(None, self.cancel), margins=(16, 14, 16, 12)))
        self.setFixedWidth(theme.px(380))
        self._timer = QTimer(self, interval=PATIENCE)
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    def report(self, share: float) -> None:
        """On the job's thread."""
        self._share = share
        if self.is_cancelled:
            raise Cancelled

    def _tick(self) -> None:
        self._timer.setInterval(100)
        self.bar.setMaximum(1000 * (self._share > 0))
        self.bar.setValue(round(1000 * self._share))
        if not self.isVisible():
            self.show()
            self.shown.emit()

    def reject(self) -> None:
        """It stays until the job has stopped."""
        self.is_cancelled = True
        self.cancel.setEnabled(False)

    def finish(self) -> None:
        self._timer.stop()
        self.hide()
        self.deleteLater()
