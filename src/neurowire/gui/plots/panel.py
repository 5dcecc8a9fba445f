"""What every plot has: a heading, a caption, and words that say what will fill it while it is empty."""

import html
from collections.abc import Iterable, Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QStackedWidget, QWidget

from neurowire.gui import theme
from neurowire.gui.plots.parts.screen_only import Hint
from neurowire.gui.plots.table import TextTable
from neurowire.gui.widgets.controls import Caption, boxed, button, column, explained, label, row, tip
from neurowire.gui.widgets.filling import FillButton
from neurowire.wording import shortened

_MARGINS = 12, 4, 6, 4
_LEAST_WIDTH = 110
_GAPS = 32  # pixels of a panel's first line that are margins and spaces
_LEAST_HEADING = 110  # pixels to which a long heading may be shortened, to keep the tools beside it


class _WholeCaption(Caption):
    """It is drawn whole or not at all."""

    changed = Signal()  # its words, or its room

    @property
    def is_whole(self) -> bool:
        return self.fontMetrics().horizontalAdvance(self.text()) < self.width() or not self.text()

    def setText(self, text: str) -> None:
        if text != self.text():
            super().setText(text)
            self.changed.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        QTimer.singleShot(0, self, self.changed.emit)  # a layout that is at work would miss a line being shown

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.is_whole:
            super().paintEvent(event)


class Panel(QWidget):
    offered = Signal(QWidget, QPoint)  # for saving: itself, and where to show the menu

    def __init__(self, title: str, body: QWidget, *tools: QWidget) -> None:
        super().__init__()
        self.heading = Caption(role="heading")
        self.heading.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.caption = _WholeCaption(role="muted")
        self.caption_below = label(role="muted", wrap=True)
        self.empty = label(role="muted", wrap=True)
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages = QStackedWidget()
        self._tools = boxed(row(*tools))
        self._pages.addWidget(body)
        self._pages.addWidget(self.empty)
        self.heading.setFixedHeight(theme.px(24))
        self.fill_button = FillButton(self, "this panel")
        self.more = button("⋯", self._offer, "link")
        self.body = body
        self.more.setAccessibleName("Save or copy this plot")
        self.more.setToolTip(tip("Save or copy this plot"))
        self.more.setStyleSheet("padding: 2px 1px")
        self.set_title(title)
        self._head = row(
            self.heading, theme.px(6), (self.caption, 1), self._tools, self.more, self.fill_button, spacing=2
        )
        self._second_line = row()
        self._is_wrapped = False
        lines = self._head, self.caption_below, self._second_line
        self.setLayout(column(*lines, (self._pages, 1), spacing=2, margins=_MARGINS))
        self.caption_below.setMinimumWidth(1)
        self.caption_below.hide()
        self.caption.changed.connect(self._place_the_caption)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setMinimumSize(theme.px(_LEAST_WIDTH), theme.px(96))
        self.more.setVisible(self.is_a_plot)

    def swap_body(self, body: QWidget) -> None:
        """The old one is kept, to be swapped back."""
        if body is not self.body:
            self._pages.removeWidget(self.body)
            self._pages.insertWidget(0, body)
            self._pages.setCurrentIndex(0)
            self.body = body

    def set_title(self, title: str) -> None:
        if title == self.accessibleName():
            return
        self.heading.setText(shortened(title, 52))
        self.heading.setToolTip(explained(title))
        self.heading.updateGeometry()
        for widget in (self, self.body, *self.body.findChildren(TextTable)):
            widget.setAccessibleName(title)

    def keep_room_for(self, width: int = 0) -> None:
        """For its tools, and for a body of that width, so that no button is ever cut."""
        left, _, right, _ = _MARGINS
        self.setMinimumWidth(max(theme.px(_LEAST_WIDTH), left + max(width, self._tools.sizeHint().width()) + right))

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._place_the_tools()
        return super().event(event)

    def _place_the_caption(self) -> None:
        """Under the heading, where there is no room beside it. A hint is not worth a line of the plot."""
        words = self.caption.text()
        is_below = not self.caption.is_whole and not isinstance(words, Hint)
        self.caption_below.setText(words if is_below else "")
        self.caption_below.setVisible(is_below)

    def _place_the_tools(self) -> None:
        """Under the heading, where there is no room beside it."""
        tools = self._tools.sizeHint().width()
        buttons = self.more.sizeHint().width() + self.fill_button.sizeHint().width()
        heading = min(self.heading.sizeHint().width(), theme.px(_LEAST_HEADING))
        must_wrap = tools > 0 and heading + tools + buttons + theme.px(_GAPS) > self.width()
        if must_wrap != self._is_wrapped:
            self._is_wrapped = must_wrap
            if must_wrap:
                self._head.removeWidget(self._tools)
                self._second_line.addWidget(self._tools, alignment=Qt.AlignmentFlag.AlignLeft)
            else:
                self._second_line.removeWidget(self._tools)
                self._head.insertWidget(self._head.indexOf(self.more), self._tools)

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
