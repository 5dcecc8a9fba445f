"""A finding in one sentence, with the words and the tables behind it."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QDialog, QPushButton, QWidget

from neurowire.evaluation.listings import Listing
from neurowire.gui import theme
from neurowire.gui.dialogs.sizing import open_at
from neurowire.gui.plots.chart import ListingPlot
from neurowire.gui.widgets.controls import boxed, column, label, row, scrolling

_WIDTH = 820
_MARGIN = 16
_FRAME = 90  # pixels of height, for the margins and the buttons
_ROWS_IN_SIGHT = 8  # of the table, however long the words are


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
        self._scroller = scrolling(boxed(column(self.words, None)))
        parts = column(self.lead, (self._scroller, 100), margins=(_MARGIN, 14, _MARGIN, 12))
        height = _FRAME
        if listings:
            listing = _joined(listings)
            self.scores = ListingPlot()
            self.scores.table.widest = 360
            self.scores.show_listing(listing)
            self.scores.setMinimumHeight(theme.px(_table_height(min(len(listing.rows), _ROWS_IN_SIGHT))))
            parts.addWidget(self.scores, 1)
            height += _table_height(len(listing.rows))
        else:
            parts.addStretch(1)
        parts.addLayout(self._buttons)
        self.setLayout(parts)
        self.ensurePolished()
        words = sum(one.heightForWidth(theme.px(_WIDTH - 2 * _MARGIN)) for one in (self.lead, self.words))
        open_at(self, _WIDTH, height + round(words / theme.scale))

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The words take only the room that they need, and the table follows them."""
        self._scroller.setMaximumHeight(self.words.heightForWidth(self._scroller.width()) + theme.px(8))

    def offer(self, *buttons: QPushButton, default: QPushButton) -> None:
        for one in buttons:
            self._buttons.addWidget(one)
        default.setFocus()


def _table_height(rows: int) -> int:
    """With its title and its headers."""
    return 72 + 19 * rows


def _joined(listings: Sequence[Listing]) -> Listing:
    """With several targets, each one's rows come under its title."""
    first = listings[0]
    if len(listings) == 1:
        return first
    blanks = [""] * (len(first.headers) - 1)
    return Listing("Scores", first.headers, [line for one in listings for line in ([one.title, *blanks], *one.rows)])
