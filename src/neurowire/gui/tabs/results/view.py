from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from neurowire.evaluation.predictions import Predictions
from neurowire.gui.document import Document
from neurowire.gui.widgets.controls import row
from neurowire.gui.widgets.splitter import side_by_side

WORKING = "Working it out…"


class View(QWidget):
    """One way of looking at a target's predictions."""

    picked = Signal(object, object)  # what to list: a Choice, or else rows of the data
    title: str
    lists_rows = True
    stretch = 42  # its width, where the list of rows has 42
    wants = ""  # the slow picture that it shows
    parts: tuple[str, ...] = ()  # of the snapshot, that it shows and that may lag behind training

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document

    @staticmethod
    def is_possible(document: Document) -> bool:
        """With these rows. Which kinds of data and of target it is for is up to gui/kinds.py."""
        return True

    def show_predictions(self, said: Predictions, is_test: bool) -> None:
        raise NotImplementedError

    def unmark(self) -> None:
        """The list no longer shows what was picked here."""

    def side_by_side(self, *parts: tuple[QWidget, int]) -> None:
        self.setLayout(row(side_by_side(f"results/{self.title}", *parts)))

    def showEvent(self, event: QShowEvent) -> None:
        if self.wants:
            self.document.want(self.wants, True)

    def hideEvent(self, event: QHideEvent) -> None:
        if self.wants:
            self.document.want(self.wants, False)
