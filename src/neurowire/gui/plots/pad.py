"""A pad to draw on."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from neurowire.data.dataset import Array
from neurowire.gui import drawing, theme

SIDE, PEN = 200, 11  # the sheet's own pixels, whatever the widget's size


class Pad(QWidget):
    drawn = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._sheet = QImage(SIDE, SIDE, QImage.Format.Format_Grayscale8)
        self._last: QPointF | None = None
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.clear()

    @property
    def ink(self) -> Array:
        """0 for paper, to 255 for ink."""
        return 255 - np.frombuffer(self._sheet.constBits(), np.uint8).reshape(SIDE, SIDE)

    @property
    def paper(self) -> QRectF:
        side = min(self.width(), self.height()) - 2
        return QRectF((self.width() - side) / 2, (self.height() - side) / 2, side, side)

    def clear(self) -> None:
        self._sheet.fill(Qt.GlobalColor.white)
        self.update()
        self.drawn.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.RightButton:
            self.clear()
        else:
            self._last = None
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.RightButton:
            return
        point = (event.position() - self.paper.topLeft()) * (SIDE / self.paper.width())
        with QPainter(self._sheet) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor("black"), PEN, c=Qt.PenCapStyle.RoundCap))
            painter.drawLine(point + QPointF(0.01, 0) if self._last is None else self._last, point)
        self._last = point
        self.update()
        self.drawn.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(self.paper, self._sheet)
            drawing.rounded(painter, self.paper, 4, None, theme.WIRE)
            if not self.ink.any():
                drawing.paragraph(painter, self.paper, "Draw a digit here", theme.MUTED)
