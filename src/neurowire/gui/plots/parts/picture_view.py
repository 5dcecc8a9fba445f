"""A picture made of numbers, whose pixels can be pointed at."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QResizeEvent

from neurowire.arrays import Array
from neurowire.gui import drawing
from neurowire.gui.widgets.painted import Painted


class PictureView(Painted):
    """The picture, with whatever `overlay` draws on top. All places are in the painter's units."""

    resized = Signal()
    pointed = Signal(QPointF)
    clicked = Signal(QPointF)

    def __init__(self, overlay: Callable[[QPainter], None]) -> None:
        super().__init__()
        self._overlay = overlay
        self.pixels: Array = np.zeros((0, 0, 4), np.uint8)
        self._image = QImage()
        self.place = QRectF()
        self.setMouseTracking(True)
        self.show_face(self._draw)

    def show_pixels(self, pixels: Array, place: QRectF) -> None:
        self.pixels = pixels
        self.place = place
        self._image = drawing.image(pixels)
        self.update()

    def pixel_at(self, point: QPointF) -> tuple[int, int] | None:
        """The picture's row and column."""
        if not self.place.contains(point):
            return None
        height, width, _ = self.pixels.shape
        row = int((point.y() - self.place.top()) / self.place.height() * height)
        column = int((point.x() - self.place.left()) / self.place.width() * width)
        return min(row, height - 1), min(column, width - 1)

    def _draw(self, painter: QPainter, box: QRectF) -> None:
        if self.pixels.size:
            painter.drawImage(self.place, self._image)
        self._overlay(painter)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.resized.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointed.emit(self.place_of(event))

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(QPointF(-1, -1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit(self.place_of(event))
