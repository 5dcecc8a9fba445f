"""A wire on the canvas, with the shape of what it carries or, if it has just one, its weight."""

import functools
import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPainterPathStroker, QPen
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from neurowire.gui import drawing, theme
from neurowire.gui.canvas.node_item import as_rect
from neurowire.network.geometry.boxes import Box
from neurowire.network.geometry.labels import Size
from neurowire.network.geometry.routes import Route

_TEXT = 11
_LARGEST_TEXT = 17  # zoomed out further than this needs, only a selected wire has its label
_AS_WIDE = str.maketrans("123456789−", "000000000+")


@dataclass(frozen=True)
class Look:
    label: str = ""
    weight: float | None = None  # gives it its colour and thickness
    mark: str | None = None  # a colour, when it is selected or aimed at
    dashed: bool = False
    locked: bool = False
    faint: bool = False  # its single wires are drawn in its place
    blame: float | None = None  # that it carries back, from 0 to 1 of the most that any wire does
    pale: bool = False  # while other wires carry blame


class WireItem(QGraphicsItem):
    def __init__(self, wire: int) -> None:
        super().__init__()
        self.wire = wire
        self.look = Look()
        self.path = QPainterPath()
        self.pill = Pill()
        self._route: Route | None = None
        self._bounds = QRectF()

    @property
    def label(self) -> str:
        return self.look.label

    def place(self, route: Route) -> None:
        if route is self._route:
            return
        self.prepareGeometryChange()
        self._route = route
        self.path = QPainterPath(QPointF(*route.points[0]))
        for stroke in route.strokes():
            if len(stroke) == 2:
                self.path.lineTo(*stroke)
            else:
                self.path.cubicTo(*itertools.chain(*stroke))
        self._bounds = as_rect(route.bounds.grown(8, 8))

    def show_look(self, look: Look) -> None:
        if look != self.look:
            self.look = look
            self.pill.show_look(look)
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
        width = max(3 if look.mark else 1.8, min(6, 1 / painter.worldTransform().m11()))  # a pixel, when zoomed out
        if look.weight is not None:
            colour = theme.FOR if look.weight > 0 else theme.AGAINST if look.weight < 0 else theme.WIRE
            width = 0.9 + 6.5 * math.tanh(abs(look.weight) / 3)
            if look.blame is not None:
                colour = theme.OUTPUT if look.blame else theme.WIRE
                width = 1 + 7 * look.blame
            elif look.pale:
                colour = theme.HANDLE
            if look.mark:
                painter.strokePath(self.path, QPen(QColor(f"#50{look.mark[1:]}"), width + 7))
        pen = QPen(QColor(colour), width, c=Qt.PenCapStyle.FlatCap)
        if look.dashed:
            pen.setDashPattern([8 / width, 5 / width])
        painter.strokePath(self.path, pen)


class Pill:
    """A wire's label. Its box is empty while it is not drawn."""

    def __init__(self) -> None:
        self.box = QRectF()
        self.place: Box | None = None
        self.is_stale = False  # whether it must be drawn again
        self._look = Look()
        self._size = _TEXT

    @property
    def _words(self) -> str:
        """Larger text is set closer, to fit the same gap."""
        return self._look.label if self._size == _TEXT else self._look.label.replace(" × ", "×").replace("× ", "×")

    def show_look(self, look: Look) -> None:
        self._look = look
        self.is_stale = True

    def prepare(self, smallest: int) -> Size | None:
        """Gives the room that it needs, or None if it is not to be drawn."""
        look = self._look
        size = max(_TEXT, smallest)
        self.is_stale |= size != self._size
        self._size = size
        if not look.label or look.faint or (size > _LARGEST_TEXT and not look.mark):
            return None
        return _room_for(self._words.translate(_AS_WIDE), look.locked, size)

    def paint(self, painter: QPainter) -> None:
        look = self._look
        colour = drawing.sign_colour(look.weight or 0)
        drawing.pill(painter, self.box, self._words, colour, look.mark or theme.LINE, look.locked, self._size)


@functools.lru_cache(maxsize=1024)
def _room_for(words: str, locked: bool, size: int) -> Size:
    box = drawing.pill_box(words, QPointF(), locked, size)
    return box.width(), box.height()


class PillLayer(QGraphicsItem):
    """All the wires' labels, as one item that lies above every wire."""

    def __init__(self, bounds: QRectF) -> None:
        super().__init__()
        self._bounds = bounds
        self._pills: list[Pill] = []
        self.setZValue(0.5)
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemUsesExtendedStyleOption)  # for `exposedRect`

    def show_pills(self, places: Mapping[Pill, Box | None]) -> None:
        changed = [pill.box for pill in self._pills if pill not in places]
        for pill, place in places.items():
            if place != pill.place:
                changed.append(pill.box)
                pill.place = place
                pill.box = as_rect(place) if place else QRectF()
                changed.append(pill.box)
            elif pill.is_stale:
                changed.append(pill.box)
            pill.is_stale = False
        self._pills = [pill for pill in places if pill.place]
        for box in changed:
            if not box.isEmpty():
                self.update(box.adjusted(-1, -1, 1, 1))

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        exposed = option.exposedRect.adjusted(-1, -1, 1, 1)
        for pill in self._pills:
            if exposed.intersects(pill.box):
                pill.paint(painter)
