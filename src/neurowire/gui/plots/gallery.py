"""Pictures with their labels, as many as there are: only those in sight are drawn."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QPainter, QWheelEvent
from PySide6.QtWidgets import QScrollBar, QWidget

from neurowire.arrays import Array
from neurowire.gui import drawing, theme
from neurowire.gui.plots.parts.picture_view import PictureView
from neurowire.gui.widgets.controls import row, tip

Labeller = Callable[[int], tuple[str, bool]]  # for a place in the list: its words, and whether it is a mistake
_LABEL = 17
_GAP = 5
_NOTCH = 120  # of a mouse's wheel, in eighths of a degree
_MOST_LINES = 6  # past which the pictures grow, and not their number


class Gallery(QWidget):
    picked = Signal(int)  # a row of the data

    def __init__(self, pictures: Array, explanation: str, side: int = 56, widest_label: int = 0) -> None:
        super().__init__()
        self.pictures = pictures
        self._narrowest = side
        self._widest_label = widest_label
        self.setAccessibleName(explanation)
        self.rows: Array = np.zeros(0, int)
        self.labels: list[tuple[str, bool]] = []  # of those in sight
        self._labeller: Labeller = lambda place: ("", False)
        self._current: int | None = None
        self._columns = 1
        self._lines = 1
        self._side = 1
        self._pitch = 1
        self._nothing = ""
        self._images: list[QImage] = []  # of those in sight
        self._turned = 0.0  # lines that the wheel has moved, short of a whole one
        self.view = PictureView(self._overlay)
        self.bar = QScrollBar()
        self.setLayout(row(self.view, self.bar, spacing=0))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.view.setToolTip(tip(explanation))
        self.view.setCursor(Qt.CursorShape.PointingHandCursor)
        self.view.resized.connect(self._redraw)
        self.view.clicked.connect(self._click)
        self.picked.connect(self.mark)
        self.bar.valueChanged.connect(self._redraw)

    def show_examples(self, rows: Array, labeller: Labeller, nothing: str = "") -> None:
        self.rows = rows
        self._labeller = labeller
        self._nothing = nothing
        self._redraw()

    def rewind(self) -> None:
        self.bar.setValue(0)

    def mark(self, current: int | None) -> None:
        self._current = current
        self.view.update()

    @property
    def in_sight(self) -> Array:
        return self.rows[self.bar.value() * self._columns :][: self._columns * self._lines]

    def cell(self, place: int) -> QRectF:
        """The frame of the picture that is in sight at `place`."""
        line, column = divmod(place, self._columns)
        left = 1 + column * self._pitch + (self._pitch - _GAP - self._side) // 2
        return QRectF(left, 1 + line * (self._side + _LABEL + 2), self._side, self._side)

    def _redraw(self) -> None:
        width = int(self.view.box.width())
        height = int(self.view.box.height()) + 1
        self._lines = min(max(1, round(height / (self._narrowest + _LABEL))), _MOST_LINES)
        widest = width if self._lines == _MOST_LINES else self._narrowest + 8
        self._side = max(8, min(height // self._lines - _LABEL - 2, widest))
        self._pitch = max(self._side, min(self._widest_label, width)) + _GAP
        self._columns = max(1, (width + _GAP) // self._pitch)
        self.bar.setRange(0, max(0, -(-len(self.rows) // self._columns) - self._lines))
        self.bar.setPageStep(self._lines)
        shown = self.in_sight
        first = self.bar.value() * self._columns
        self.labels = [self._labeller(first + place) for place in range(len(shown))]
        self._images = [drawing.image(one) for one in drawing.as_rgba(self.pictures[shown])] if len(shown) else []
        self.view.update()

    def _overlay(self, painter: QPainter) -> None:
        if not len(self.rows):
            drawing.paragraph(painter, self.view.box, self._nothing, theme.MUTED)
        for place, (one, (words, wrong)) in enumerate(zip(self.in_sight, self.labels, strict=False)):
            frame = self.cell(place)
            drawing.picture(painter, frame.adjusted(3, 3, -3, -3), self._images[place])
            edge = theme.ACCENT if one == self._current else theme.BAD if wrong else theme.LINE
            drawing.rounded(
                painter, frame.adjusted(0.5, 0.5, -0.5, -0.5), 5, None, edge, 1 if edge == theme.LINE else 2
            )
            under = QRectF(frame.center().x() - self._pitch / 2, frame.bottom(), self._pitch - 1, _LABEL)
            drawing.text(painter, under, words, theme.BAD if wrong else theme.MUTED, 11, align=drawing.CENTRE)

    def _click(self, point: QPointF) -> None:
        self.setFocus()
        for place, one in enumerate(self.in_sight):
            if self.cell(place).adjusted(0, 0, 0, _LABEL).contains(point):
                self.picked.emit(int(one))

    def wheelEvent(self, event: QWheelEvent) -> None:
        """A touchpad sends many small steps, which add up to lines."""
        pixels = event.pixelDelta().y()
        lines = pixels / theme.px(self._side + _LABEL) if pixels else event.angleDelta().y() / _NOTCH
        is_reversed = lines * self._turned < 0
        self._turned = lines if is_reversed else self._turned + lines
        whole = int(round(self._turned, 6))
        self._turned -= whole
        self.bar.setValue(self.bar.value() - whole)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        moves = {
            Qt.Key.Key_Left: -1,
            Qt.Key.Key_Right: 1,
            Qt.Key.Key_Up: -self._columns,
            Qt.Key.Key_Down: self._columns,
        }
        if event.key() not in moves or not len(self.rows):
            super().keyPressEvent(event)
            return
        found = np.flatnonzero(self.rows == self._current)
        place = int(np.clip(found[0] + moves[Qt.Key(event.key())], 0, len(self.rows) - 1)) if len(found) else 0
        line = place // self._columns
        self.bar.setValue(min(line, max(self.bar.value(), line - self._lines + 1)))
        self.picked.emit(int(self.rows[place]))
