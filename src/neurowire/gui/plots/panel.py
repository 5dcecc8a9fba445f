"""What every plot has: a heading, a caption, and words that say what will fill it while it is empty."""

import html
from collections.abc import Iterable, Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QStackedWidget, QWidget

from neurowire.gui.plots.table import TextTable
from neurowire.gui.widgets.controls import Caption, boxed, button, column, explained, label, row, tip
from neurowire.wording import shortened


class Panel(QWidget):
    offered = Signal(QWidget, QPoint)  # for saving: itself, and where to show the menu

    def __init__(self, title: str, body: QWidget, *tools: QWidget) -> None:
        super().__init__()
        self.heading = label(title, "heading")
        self.caption = Caption(role="muted")
        self.empty = label(role="muted", wrap=True)
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages = QStackedWidget()
        self._tools = boxed(row(*tools))
        self._pages.addWidget(body)
        self._pages.addWidget(self.empty)
        self.heading.setFixedHeight(24)
        self.more = button("⋯", self._offer, "link")
        self.body = body
        self.more.setAccessibleName("Save or copy this plot")
        self.more.setToolTip(tip("Save or copy this plot"))
        self.more.setStyleSheet("padding: 2px 1px")
        self.set_title(title)
        self.setLayout(
            column(
                row(self.heading, 6, (self.caption, 1), self._tools, self.more, spacing=2),
                (self._pages, 1),
                spacing=2,
                margins=(14, 6, 10, 6),
            )
        )
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.more.setVisible(self.is_a_plot)
        self.heading.setMinimumWidth(1)

    def set_title(self, title: str) -> None:
        self.heading.setText(shortened(title, 52))
        self.heading.setToolTip(explained(title))
        for widget in (self, self.body, *self.body.findChildren(TextTable)):
            widget.setAccessibleName(title)

    @property
    def is_a_plot(self) -> bool:
        return not isinstance(self.body, QScrollArea)

    def _offer(self) -> None:
        self.offered.emit(self, self.more.mapToGlobal(self.more.rect().bottomLeft()))

    def numbers(self) -> Iterable[Sequence[Any]]:
        """What it shows, as rows under a header: by default, those of its table or of its lines and dots."""
        if table := self.findChild(TextTable):
            yield from (table.cells.headers, *table.texts())
        elif plot := self.findChild(pg.PlotWidget):
            yield "series", *(html.unescape(plot.getAxis(side).labelText) for side in ("bottom", "left"))
            for count, item in enumerate((item for item in plot.getPlotItem().items if hasattr(item, "getData")), 1):
                xs, ys = item.getData()
                name = html.unescape(item.name() or f"series {count}")
                yield from (
                    (name, float(x), float(y))
                    for x, y in zip(*(() if one is None else one for one in (xs, ys)), strict=False)
                )

    def explain_empty(self, words: str | None, keep_tools: bool = False) -> None:
        """None shows the plot again."""
        self._pages.setCurrentIndex(words is not None)
        self.empty.setText(words or "")
        self._tools.setVisible(words is None or keep_tools)
        self.more.setVisible(words is None and self.is_a_plot)
        if words:
            self.caption.setText("")
