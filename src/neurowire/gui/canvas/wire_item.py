"""A wire on the canvas, with the shape of what it carries or, if it has just one, its weight."""

import math
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPainterPathStroker, QPen
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from neurowire.gui import drawing, theme
from neurowire.network.layout import HEIGHT, ROW


@dataclass(frozen=True)
class Look:
    label: str = ""
    weight: float | None = None  # gives it its colour and thickness
    mark: str | None = None  # a colour, when it is selected or aimed at
    dashed: bool = False
    locked: bool = False
    along: float = 0.5  # where the label sits
    faint: bool = False  # its single wires are drawn in its place


def route(start: QPointF, end: QPointF, over: float | None = None) -> QPainterPath:
    """A feedback wire that runs backwards goes `over` its blocks, at that height."""
    path = QPainterPath(start)
    if end.x() > start.x() - (60 if over is None else 0):
        pull = QPointF(max(30, (end.x() - start.x()) / 2), 0)
        path.cubicTo(start + pull, end - pull, end)
        return path
    # Backwards: round the end of one line of blocks, along the gap, and into the start of the next.
    drop = end.y() - start.y()  # the lane is a little above half-way, to clear blocks lifted over a skipping wire
    lane = start.y() + 0.47 * drop if abs(drop) > HEIGHT else max(start.y(), end.y()) + ROW / 2
    lane = lane if over is None else over
    path.cubicTo(start + QPointF(44, 0), QPointF(start.x() + 44, lane), QPointF(start.x() - 20, lane))
    path.lineTo(end.x() + 20, lane)
    path.cubicTo(QPointF(end.x() - 44, lane), end - QPointF(44, 0), end)
    return path


class WireItem(QGraphicsItem):
    def __init__(self, wire: int) -> None:
        super().__init__()
        self.wire = wire
        self.look = Look()
        self.path = QPainterPath()
        self.pill = _Pill(self)
        self._bounds = QRectF()

    @property
    def label(self) -> str:
        return self.look.label

    def place(self, path: QPainterPath) -> None:
        if path != self.path:
            self.prepareGeometryChange()
            self.path = path
            self._bounds = path.boundingRect().adjusted(-8, -8, 8, 8)
            self.pill.refresh()

    def show_look(self, look: Look) -> None:
        if look != self.look:
            self.look = look
            self.pill.refresh()
            self.update()

    def is_near(self, point: QPointF, distance: float) -> bool:
        if not self._bounds.adjusted(-distance, -distance, distance, distance).contains(point):
            return False
        stroker = QPainterPathStroker()
        stroker.setWidth(2 * distance)
        return stroker.createStroke(self.path).contains(point)

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        look = self.look
        if look.faint and not look.mark:
            return
        colour = look.mark or theme.WIRE
        width = 3 if look.mark else 1.8
        if look.weight is not None:
            colour = theme.FOR if look.weight > 0 else theme.AGAINST if look.weight < 0 else theme.WIRE
            width = 0.9 + 6.5 * math.tanh(abs(look.weight) / 3)
            if look.mark:
                painter.strokePath(self.path, QPen(QColor(f"#50{look.mark[1:]}"), width + 7))
        pen = QPen(QColor(colour), width, c=Qt.PenCapStyle.FlatCap)
        if look.dashed:
            pen.setDashPattern([8 / width, 5 / width])
        painter.strokePath(self.path, pen)


class _Pill(QGraphicsItem):
    """The label is not the wire's child, so that it can lie above every wire. The scene adds and removes it."""

    def __init__(self, wire: WireItem) -> None:
        super().__init__()
        self._wire = wire
        self.box = QRectF()
        self.setZValue(0.5)

    def refresh(self) -> None:
        look = self._wire.look
        path = self._wire.path
        self.prepareGeometryChange()
        shown = look.label and not path.isEmpty() and not look.faint
        self.box = drawing.pill_box(look.label, path.pointAtPercent(look.along), look.locked) if shown else QRectF()
        self.setVisible(bool(shown))
        self.update()

    def boundingRect(self) -> QRectF:
        return self.box.adjusted(-1, -1, 1, 1)

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        if option.levelOfDetailFromTransform(painter.worldTransform()) < 0.3:  # too small to read
            return
        look = self._wire.look
        colour = theme.INK if "←" in look.label else drawing.sign_colour(look.weight or 0)
        drawing.pill(painter, self.box, look.label, colour, look.mark or theme.LINE, look.locked)
