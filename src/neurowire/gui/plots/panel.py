"""What every plot has: a heading, a caption, and words that say what will fill it while it is empty."""

from collections.abc import Callable
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QGraphicsScene, QGraphicsView, QSizePolicy, QStackedWidget, QWidget

from neurowire.data.dataset import Array
from neurowire.gui import theme
from neurowire.gui.widgets import Caption, column, label, row


class Panel(QWidget):
    def __init__(self, title: str, body: QWidget, *tools: QWidget) -> None:
        super().__init__()
        self.heading, self.caption, self.empty = (
            label(title, "heading"),
            Caption(role="muted"),
            label(role="muted", wrap=True),
        )
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages, self._tools = QStackedWidget(), tools
        self._pages.addWidget(body)
        self._pages.addWidget(self.empty)
        self.heading.setFixedHeight(24)
        body.setAccessibleName(title)
        self.setLayout(
            column(row(self.heading, (self.caption, 1), *tools), (self._pages, 1), spacing=2, margins=(14, 6, 10, 6))
        )
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)

    def explain_empty(self, words: str | None) -> None:
        """None shows the plot again."""
        self._pages.setCurrentIndex(words is not None)
        self.empty.setText(words or "")
        for tool in self._tools:
            tool.setEnabled(words is None)
        if words:
            self.caption.setText("")


def plot_widget(across: str, up: str) -> Any:
    plot = pg.PlotWidget(background=theme.PAPER, enableMenu=False)
    plot.setMouseEnabled(False, False)
    plot.hideButtons()
    plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    for side, words in (("bottom", across), ("left", up)):
        axis = plot.getAxis(side)
        axis.setPen(theme.LINE)
        axis.setTextPen(theme.MUTED)
        axis.setStyle(tickFont=theme.font(11), maxTickLevel=0, tickLength=0)
        axis.enableAutoSIPrefix(False)
        axis.setLabel(words, color=theme.MUTED, **{"font-size": "11px"})
    return plot


class PictureView(QGraphicsView):
    """One pyqtgraph image, placed in the widget's own pixels, with whatever `overlay` draws on top."""

    resized = Signal()
    pointed = Signal(QPointF)
    clicked = Signal(QPointF)

    def __init__(self, overlay: Callable[[QPainter], None]) -> None:
        self._scene = QGraphicsScene()
        super().__init__(self._scene)
        self._overlay = overlay
        self.item = pg.ImageItem(axisOrder="row-major")
        self._scene.addItem(self.item)
        self.place = QRectF()
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.viewport().setMouseTracking(True)

    def show_pixels(self, pixels: Array, place: QRectF) -> None:
        self.place = place
        self.item.setImage(pixels, autoLevels=False, levels=None)
        self.item.setRect(place)
        self.viewport().update()

    def pixel_at(self, point: QPointF) -> tuple[int, int] | None:
        """The image's row and column."""
        if self.item.image is None or not self.place.contains(point):
            return None
        inside = self.item.mapFromScene(point)
        return min(int(inside.y()), self.item.height() - 1), min(int(inside.x()), self.item.width() - 1)

    def drawForeground(self, painter: QPainter, rect: Any) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._overlay(painter)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setSceneRect(QRectF(self.viewport().rect()))
        self.resized.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointed.emit(event.position())

    def leaveEvent(self, event: Any) -> None:
        self.pointed.emit(QPointF(-1, -1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit(event.position())

    mouseDoubleClickEvent = mousePressEvent
