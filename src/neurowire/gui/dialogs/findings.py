"""A finding in one sentence, with the words and the tables behind it."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPushButton, QWidget

from neurowire.evaluation.listings import Listing
from neurowire.gui.dialogs.sizing import open_at
from neurowire.gui.plots.chart import ListingPlot
from neurowire.gui.widgets.controls import boxed, column, label, row, scrolling


class FindingsDialog(QDialog):
    def __init__(
        self, parent: QWidget, title: str, lead: str, details: Sequence[str], listings: Sequence[Listing]
    ) -> None:
        super().__init__(parent, modal=True)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.lead = label(lead, "heading", wrap=True)
        self.words = label("\n\n".join(filter(None, details)), wrap=True)
        self.words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._buttons = row(None)
        parts = column(self.lead, (scrolling(boxed(column(self.words, None))), 1), margins=(16, 14, 16, 12))
        if listings:
            self.scores = ListingPlot()
            self.scores.table.widest = 360
            self.scores.show_listing(_joined(listings))
            parts.addWidget(self.scores, 2)
        parts.addLayout(self._buttons)
        self.setLayout(parts)
        open_at(self, 820, 500 if listings else 360)

    def offer(self, *buttons: QPushButton, default: QPushButton) -> None:
        for one in buttons:
            self._buttons.addWidget(one)
        default.setFocus()


def _joined(listings: Sequence[Listing]) -> Listing:
    """With several targets, each one's rows come under its title."""
    first = listings[0]
    if len(listings) == 1:
        return first
    blanks = [""] * (len(first.headers) - 1)
    return Listing("Scores", first.headers, [line for one in listings for line in ([one.title, *blanks], *one.rows)])
