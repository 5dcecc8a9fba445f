"""A wide pad to write on, or a picture that was dropped, with a box round each digit that is found."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from neurowire.gui import drawing, theme

if TYPE_CHECKING:
    from PIL.Image import Image

WIDTH, HEIGHT, PEN = 560, 200, 10  # the sheet's own pixels, whatever the widget's size


class MarkBox(NamedTuple):
    corners: tuple[float, ...]  # left, top, right and bottom, as shares of the picture
    words: str
    is_sure: bool


class Pad(QWidget):
    drawn = Signal()
    box_chosen = Signal(int)

    def __init__(self, writable: bool) -> None:
        super().__init__()
        self._writable = writable
        self._sheet = QImage(WIDTH, HEIGHT, QImage.Format.Format_Grayscale8)
        self._dropped: tuple[Image, QImage] | None = None
        self._boxes: Sequence[MarkBox] = ()
        self._last: QPointF | None = None
        self.setCursor(Qt.CursorShape.CrossCursor if writable else Qt.CursorShape.ArrowCursor)
        self.clear()

    @property
    def _greys(self) -> np.ndarray:
        return np.frombuffer(self._sheet.constBits(), np.uint8).reshape(HEIGHT, WIDTH)

    @property
    def picture(self) -> "Image | None":
        from PIL import Image

        return (
            self._dropped[0]
            if self._dropped
            else Image.fromarray(self._greys.copy())
            if self._greys.min() < 255
            else None
        )

    @property
    def paper(self) -> QRectF:
        place = QRectF()
        place.setSize(
            (self._dropped[1] if self._dropped else self._sheet)
            .size()
            .toSizeF()
            .scaled(self.width() - 2, self.height() - 2, Qt.AspectRatioMode.KeepAspectRatio)
        )
        place.moveCenter(QRectF(self.rect()).center())
        return place

    def clear(self) -> None:
        self._sheet.fill(Qt.GlobalColor.white)
        self._dropped = None
        self._boxes = ()
        self.update()
        self.drawn.emit()

    def show_picture(self, picture: "Image") -> None:
        self.clear()
        (small := picture.convert("RGBA")).thumbnail((1200, 600))
        self._dropped = picture, drawing.image(np.asarray(small))

    def show_boxes(self, boxes: Sequence[MarkBox]) -> None:
        self._boxes = boxes
        self.update()

    def _frames(self) -> list[QRectF]:
        paper = self.paper
        corners = [
            [paper.topLeft() + QPointF(x * paper.width(), y * paper.height()) for x, y in (box[:2], box[2:])]
            for box, *_ in self._boxes
        ]
        return [QRectF(*pair).adjusted(-3, -3, 3, 3) for pair in corners]

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.RightButton:
            self.clear()
        elif self._dropped:
            for place in (place for place, frame in enumerate(self._frames()) if frame.contains(event.position())):
                self.box_chosen.emit(place)
        else:
            self._last = None
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.RightButton or self._dropped or not self._writable:
            return
        self._draw_to((event.position() - self.paper.topLeft()) * (WIDTH / self.paper.width()))

    def write(self, stroke: Sequence[QPointF]) -> None:
        """On a clean sheet, through points in the sheet's own pixels."""
        self.clear()
        self._last = None
        for point in stroke:
            self._draw_to(point)

    def _draw_to(self, point: QPointF) -> None:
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
            if self._dropped or self._greys.min() < 255:
                painter.drawImage(self.paper, self._dropped[1] if self._dropped else self._sheet)
            else:
                words = (
                    "Write a digit or several here, or drop a photo of some"
                    if self._writable
                    else "Drop a picture here"
                )
                drawing.paragraph(painter, self.paper, words, theme.MUTED, theme.px(12))
            drawing.rounded(painter, self.paper, 4, None, theme.WIRE)
            self._draw_boxes(painter)

    def _draw_boxes(self, painter: QPainter) -> None:
        """A label that would lie on the one before it goes under its box, or else shrinks to a question mark."""
        size = theme.px(13)
        taken: list[QRectF] = []
        for frame, box in zip(self._frames(), self._boxes, strict=True):
            colour = theme.ACCENT if box.is_sure else theme.AGAINST_TEXT
            drawing.rounded(painter, frame, 4, None, colour, 1.5)
            above = max(size, frame.top() - 4)
            below = min(self.height() - size, frame.bottom() + 4)
            for words, height in ((box.words, above), (box.words, below), ("?", above)):
                place = drawing.pill_box(words, QPointF(frame.center().x(), height), size=size)
                place.moveLeft(min(max(1, place.left()), self.width() - place.width() - 1))
                if not any(place.intersects(other) for other in taken):
                    taken.append(place)
                    drawing.pill(painter, place, words, colour, colour, size=size)
                    break
