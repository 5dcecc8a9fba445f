"""A wire on the canvas, with the shape of what it carries."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPainterPath, QPainterPathStroker, QPen
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from neurowire.gui import drawing, theme
from neurowire.network.layout import HEIGHT, ROW


def route(start: QPointF, end: QPointF) -> QPainterPath:
    path = QPainterPath(start)
    if end.x() > start.x() - 60:
        pull = QPointF(max(30, (end.x() - start.x()) / 2), 0)
        path.cubicTo(start + pull, end - pull, end)
        return path
    # Backwards: round the end of one line of blocks, along the gap, and into the start of the next.
    lane = (start.y() + end.y()) / 2 if abs(end.y() - start.y()) > HEIGHT else max(start.y(), end.y()) + ROW / 2
    path.cubicTo(start + QPointF(44, 0), QPointF(start.x() + 44, lane), QPointF(start.x() - 20, lane))
    path.lineTo(end.x() + 20, lane)
    path.cubicTo(QPointF(end.x() - 44, lane), end - QPointF(44, 0), end)
    return path


class WireItem(QGraphicsItem):
    def __init__(self, wire: int) -> None:
        super().__init__()
        self.wire, self.label, self.path = wire, "", QPainterPath()
        self._colour, self._style = theme.WIRE, Qt.PenStyle.SolidLine
        self._pill, self._bounds = QRectF(), QRectF()

    def place(self, start: QPointF, end: QPointF, label: str) -> None:
        path = route(start, end)
        if path == self.path and label == self.label:
            return
        self.prepareGeometryChange()
        self.path, self.label = path, label
        self._pill = QRectF(0, 0, QFontMetricsF(theme.font(11)).horizontalAdvance(label) + 14, 20)
        self._pill.moveCenter(path.pointAtPercent(0.5))
        self._bounds = path.boundingRect().united(self._pill).adjusted(-3, -3, 3, 3)

    def mark(self, colour: str = theme.WIRE, dashed: bool = False) -> None:
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        if (colour, style) != (self._colour, self._style):
            self._colour, self._style = colour, style
            self.update()

    def is_near(self, point: QPointF, distance: float) -> bool:
        if not self._bounds.adjusted(-distance, -distance, distance, distance).contains(point):
            return False
        stroker = QPainterPathStroker()
        stroker.setWidth(2 * distance)
        return self._pill.contains(point) or stroker.createStroke(self.path).contains(point)

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        plain = self._colour == theme.WIRE
        painter.strokePath(self.path, QPen(QColor(self._colour), 1.8 if plain else 3, self._style))
        if self.label:
            drawing.rounded(painter, self._pill, 10, theme.PAPER, theme.LINE if plain else self._colour)
            drawing.text(painter, self._pill, self.label, theme.MUTED, 11, align=drawing.CENTRE)
