"""A widget that draws itself, and grows with the size of text."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPaintEvent, QSinglePointEvent
from PySide6.QtWidgets import QWidget

from neurowire.gui import theme


class Painted(QWidget):
    """Shows whatever a function draws. Its painter is scaled, so the function draws as if text had its normal size."""

    face: Callable[[QPainter, QRectF], None] | None = None
    least_width = 1  # that the drawing needs, in the painter's units

    @property
    def scale(self) -> float:
        """That of the text, unless the drawing would then have too little room to be whole."""
        return min(theme.scale, max(1, self.width() / self.least_width))

    @property
    def box(self) -> QRectF:
        """Its room, in the painter's units."""
        return QRectF(0, 0, self.width() / self.scale, self.height() / self.scale).adjusted(1, 1, -1, -1)

    def place_of(self, event: QSinglePointEvent) -> QPointF:
        """In the painter's units."""
        return event.position() / self.scale

    def show_face(self, face: Callable[[QPainter, QRectF], None]) -> None:
        self.face = face
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.face:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.scale(self.scale, self.scale)
                self.face(painter, self.box)
