"""A widget that draws itself, and grows with the size of text."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QPaintEvent, QSinglePointEvent
from PySide6.QtWidgets import QWidget

from neurowire.gui import theme


class Painted(QWidget):
    """Shows whatever a function draws. Its painter is scaled, so the function draws as if text had its normal size."""

    face: Callable[[QPainter, QRectF], None] | None = None

    @property
    def box(self) -> QRectF:
        """Its room, in the painter's units."""
        return QRectF(0, 0, self.width() / theme.scale, self.height() / theme.scale).adjusted(1, 1, -1, -1)

    def place_of(self, event: QSinglePointEvent) -> QPointF:
        """In the painter's units."""
        return event.position() / theme.scale

    def show_face(self, face: Callable[[QPainter, QRectF], None]) -> None:
        self.face = face
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.face:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.scale(theme.scale, theme.scale)
                self.face(painter, self.box)
