"""A data set's preview, and a plane on which to draw one."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFontMetricsF, QMouseEvent, QPainter, QPen, QPolygonF

from neurowire.arrays import Array
from neurowire.data.builtin.recipes import MOST_ROWS, DrawnPoint
from neurowire.gui import drawing, theme
from neurowire.gui.widgets.painted import Painted
from neurowire.project.switching.preview import Glimpse
from neurowire.wording import number_text

CLASSES = "A", "B", "C", "D"
_MARGINS = 62, 24, -14, -36  # round the axes: left, top, right, bottom
_SPACING = 9  # pixels between the points of a stroke
_ERASER = 14  # its radius, in pixels
_RIGHT = drawing.Align.AlignRight | drawing.Align.AlignVCenter


class _Axes:
    """Between the data's numbers and the painter's places."""

    def __init__(self, frame: QRectF, low: Array, high: Array) -> None:
        self.frame = frame
        self._low = low
        self._high = high
        self._corner = np.array([frame.left(), frame.bottom()])
        self._stretch = np.array([frame.width(), -frame.height()]) / (high - low)

    def places(self, values: Array) -> Array:
        return np.asarray(self._corner + (values - self._low) * self._stretch)

    def values(self, place: QPointF) -> Array:
        return np.asarray(self._low + (np.array([place.x(), place.y()]) - self._corner) / self._stretch)

    def paint(self, painter: QPainter, across: str, up: str) -> None:
        frame = self.frame
        drawing.rounded(painter, frame, 0, theme.CANVAS, theme.LINE)
        for value in _ticks(self._low[0], self._high[0]):
            x = self.places(np.array([value, 0]))[0]
            box = QRectF(x - 30, frame.bottom() + 2, 60, 16)
            drawing.text(painter, box, number_text(value), theme.MUTED, 11, align=drawing.CENTRE)
        for value in _ticks(self._low[1], self._high[1]):
            y = self.places(np.array([0, value]))[1]
            drawing.text(
                painter, QRectF(frame.left() - 46, y - 8, 42, 16), number_text(value), theme.MUTED, 11, align=_RIGHT
            )
        under = QRectF(frame.left(), frame.bottom() + 18, frame.width(), 16)
        drawing.text(painter, under, across, theme.MUTED, 11, align=drawing.CENTRE)
        drawing.upright(painter, QRectF(frame.left() - 61, frame.top(), 16, frame.height()), up)


def _ticks(low: float, high: float) -> list[float]:
    step = 10.0 ** math.floor(math.log10((high - low) / 2))
    step *= next(times for times in (1, 2, 5) if (high - low) / (step * times) <= 5)
    return [round(count * step, 10) for count in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _paint_marks(painter: QPainter, axes: _Axes, marks: Array, labels: Sequence[str], classes: Sequence[str]) -> None:
    """With their legend. A mark of one step is a dot, and a longer one a line."""
    colours = {name: QColor(theme.SERIES[place % len(theme.SERIES)]) for place, name in enumerate(classes)}
    size = 16 if len(marks) <= 4 else 7 if len(marks) <= 300 else 5
    for place, steps in enumerate(axes.places(marks).tolist()):
        colour = colours[labels[place]] if labels else QColor(theme.ACCENT)
        painter.setPen(QPen(colour, size if len(steps) == 1 else 1.5, c=Qt.PenCapStyle.RoundCap))
        if len(steps) == 1:
            painter.drawPoint(QPointF(*steps[0]))
        else:
            painter.drawPolyline(QPolygonF([QPointF(*step) for step in steps]))
    left = axes.frame.left()
    top = axes.frame.top() - 21
    for name, colour in colours.items():
        width = QFontMetricsF(theme.font(12)).horizontalAdvance(name) + 4
        drawing.rounded(painter, QRectF(left, top + 4, 9, 9), 4.5, colour.name())
        drawing.text(painter, QRectF(left + 13, top, width, 17), name, theme.INK)
        left += width + 24


def _frame(box: QRectF, is_square: bool) -> QRectF:
    frame = box.adjusted(*_MARGINS)
    spare = max(0, frame.width() - frame.height()) / 2 if is_square else 0
    return frame.adjusted(spare, 0, -spare, 0)


class GlimpsePlot(Painted):
    def __init__(self) -> None:
        super().__init__()
        self.glimpse: Glimpse | None = None
        self.setAccessibleName("Preview of the data")
        self.show_face(self._paint)

    def show_glimpse(self, glimpse: Glimpse | None) -> None:
        self.glimpse = glimpse
        self.update()

    def _paint(self, painter: QPainter, box: QRectF) -> None:
        glimpse = self.glimpse
        if not glimpse:
            drawing.paragraph(painter, box, "Reading…", theme.MUTED)
        elif glimpse.pictures is not None:
            _paint_pictures(painter, box, glimpse.pictures)
        else:
            low = np.nanmin(glimpse.marks, axis=(0, 1))
            high = np.nanmax(glimpse.marks, axis=(0, 1))
            margin = np.maximum(0.08 * (high - low), 1e-6)
            is_a_plane = bool(glimpse.labels) and glimpse.marks.shape[1] == 1
            axes = _Axes(_frame(box, is_a_plane), low - margin, high + margin)
            axes.paint(painter, glimpse.across, glimpse.up)
            _paint_marks(painter, axes, glimpse.marks, glimpse.labels, sorted(set(glimpse.labels)))


def _paint_pictures(painter: QPainter, box: QRectF, pictures: Array) -> None:
    across = 6
    side = min(box.width() / across, box.height() / math.ceil(len(pictures) / across))
    left = box.center().x() - side * across / 2
    for place, pixels in enumerate(drawing.as_rgba(pictures)):
        row, column = divmod(place, across)
        cell = QRectF(left + column * side, box.top() + row * side, side - 4, side - 4)
        drawing.picture(painter, cell, drawing.image(pixels))


class DrawingPlane(Painted):
    """A click makes a point, and a drag a trail of them. The right button rubs out."""

    drawn = Signal()

    def __init__(self, points: Sequence[DrawnPoint]) -> None:
        super().__init__()
        self.points = list(points)
        self.pen: str | None = CLASSES[0]  # the class that is drawn, or None to rub out
        self.classes = sorted({*CLASSES, *(label for _, _, label in points)})
        reach = np.array([(-1, -1), (1, 1), *(point[:2] for point in points)], float)  # Python's may lie anywhere
        self._low = reach.min(axis=0)
        self._high = reach.max(axis=0)
        self._last: QPointF | None = None
        self.setAccessibleName("Plane to draw points on")
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.show_face(self._paint)

    @property
    def axes(self) -> _Axes:
        return _Axes(_frame(self.box, is_square=True), self._low, self._high)

    def clear(self) -> None:
        self._show([])

    def _show(self, points: list[DrawnPoint]) -> None:
        self.points = points
        self.update()
        self.drawn.emit()

    def _values(self) -> Array:
        return np.array([point[:2] for point in self.points], float).reshape(-1, 2)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last = None
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = self.place_of(event)
        axes = self.axes
        if not self.pen or event.buttons() & Qt.MouseButton.RightButton:
            distances = np.linalg.norm(axes.places(self._values()) - (place.x(), place.y()), axis=1)
            self._show([point for point, far in zip(self.points, distances > _ERASER, strict=True) if far])
            return
        is_spaced = self._last is None or math.hypot(place.x() - self._last.x(), place.y() - self._last.y()) >= _SPACING
        if is_spaced and axes.frame.contains(place) and len(self.points) < MOST_ROWS:
            self._last = place
            x, y = axes.values(place).round(3).tolist()
            self._show([*self.points, (x, y, self.pen)])

    def _paint(self, painter: QPainter, box: QRectF) -> None:
        axes = self.axes
        axes.paint(painter, "x", "y")
        if not self.points:
            drawing.paragraph(
                painter, axes.frame.adjusted(8, 0, -8, 0), "Click or drag here to draw points.", theme.MUTED
            )
        labels = [label for _, _, label in self.points]
        _paint_marks(painter, axes, self._values()[:, None], labels, self.classes)
