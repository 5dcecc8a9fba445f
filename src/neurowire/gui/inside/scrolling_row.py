"""A row of things to choose among, which may be too long to show at once."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QWheelEvent

from neurowire.gui.widgets.painted import Painted


class ScrollingRow(Painted):
    """The wheel, and an arrow at each end, move it along. Drawing places the arrows and keeps `_first` in range."""

    def __init__(self, wheel_step: int) -> None:
        super().__init__()
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._wheel_step = wheel_step
        self._first = 0.0  # the place of the first in sight
        self._arrows: dict[int, QRectF] = {}  # by how many places each moves

    def _choose(self, at: QPointF) -> None:
        """Whatever is there, if anything is."""
        raise NotImplementedError

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = self.place_of(event)
        self._first += sum(by for by, box in self._arrows.items() if box.contains(at))
        self._choose(at)
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Small steps from a touchpad add up."""
        turn = event.angleDelta()
        self._first -= (turn.x() + turn.y()) / self._wheel_step
        self.update()
