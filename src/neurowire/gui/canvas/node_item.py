"""What every block on the canvas has, whatever it looks like: ports, buttons, and perhaps a problem."""

from dataclasses import dataclass, field

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QGraphicsItem

from neurowire.gui import theme
from neurowire.gui.canvas import notice
from neurowire.gui.canvas.notice import ProblemNotice
from neurowire.gui.canvas.veil import Veil
from neurowire.gui.document import Document
from neurowire.gui.widgets.controls import explained
from neurowire.live.snapshots import Snapshot
from neurowire.network.geometry.boxes import Box
from neurowire.network.geometry.labels import Size
from neurowire.network.graph import Point
from neurowire.network.layer import Layer
from neurowire.network.layout import CARD, HEIGHT
from neurowire.network.problems import Problem

_NOTICE_TEXT = 11
_NOTICE_LETTERS = 16  # the width of a notice that floats, in the size of its font


def as_rect(box: Box) -> QRectF:
    return QRectF(box.left, box.top, box.width, box.height)


@dataclass(frozen=True)
class Card:
    """What a node shows when nothing is moving."""

    name: str
    kind: type[Layer]
    summary: str = ""
    footer: str = ""
    problem: Problem | None = None
    urgent: bool = False  # its problem is the first that stops training
    selected: bool = False
    silenced: bool = False
    steppable: bool = False  # whether it has arrows to go through the examples
    group: str = ""  # the open group that it is in
    folded: bool = False  # whether it is itself a group
    frozen: str = ""  # "frozen" or "some frozen"
    neurons: int = 0
    room: float = HEIGHT  # the height that it may take without covering another
    footprint: Box = CARD  # what it covers with its words, about its position
    smallest: int = 10  # the smallest size of font that can be read at the present zoom
    veil: Veil = field(default_factory=Veil)


class NodeItem(QGraphicsItem):
    PORT = 6.0

    def __init__(self, node: int, card: Card) -> None:
        super().__init__()
        self.node = node
        self.card = card
        self.box = QRectF()
        self.footprint = card.footprint
        self.notice: ProblemNotice | None = None
        self.buttons: dict[str, QRectF] = {}
        self._floating: ProblemNotice | None = None
        self._floats_at: QPointF | None = None  # its top left corner, about the block's position
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)

    def show_card(self, card: Card) -> None:
        self.prepareGeometryChange()
        self.card = card
        self.footprint = card.footprint
        self.buttons = {}
        self.notice = None
        self._floating = None
        self.lay_out()
        self.setToolTip(explained(card.problem.message if card.problem else f"{card.name}: {card.kind.explanation()}"))
        self.setZValue(2.5 if card.urgent else 2 if card.selected else 1)
        self.update()

    def lay_out(self) -> None:
        """Set `box`, and `buttons` and `notice` if there are any."""
        raise NotImplementedError

    def show_live(self, snapshot: Snapshot | None, document: Document) -> None:
        """None clears it."""
        raise NotImplementedError

    @property
    def covered(self) -> Box:
        """Its footprint, in the scene."""
        return self.footprint.moved(self.x(), self.y())

    def port(self, outgoing: bool) -> QPointF | None:
        if not (self.card.kind.gives_wires if outgoing else self.card.kind.takes_wires):
            return None
        return QPointF(*self.port_point(outgoing))

    def port_point(self, outgoing: bool) -> Point:
        return self.x() + (self.box.right() if outgoing else self.box.left()), self.y()

    def heights(self, count: int) -> list[float]:
        """Where each of so many numbers enters or leaves it, when wires are drawn one by one. It may show fewer."""
        return [self.y() + self.box.height() * 0.8 * ((place + 0.5) / count - 0.5) for place in range(count)]

    def covers(self, point: QPointF) -> bool:
        inside = point - self.pos()
        return self.box.contains(inside) or bool(self.notice and self.notice.box.contains(inside))

    def button_at(self, point: QPointF) -> str | None:
        return next((words for words, box in self.buttons.items() if box.contains(point - self.pos())), None)

    def neuron_at(self, point: QPointF) -> int | None:
        return None

    def is_on_bias(self, point: QPointF) -> bool:
        return False

    def channel_at(self, point: QPointF) -> int:
        """The feature map that is drawn there, or else the first."""
        return 0

    def is_on_name(self, point: QPointF) -> bool:
        return point.y() - self.y() < self.box.top() + 32

    def _notice(self, width: float, tallest: float) -> ProblemNotice | None:
        """None if it has no problem, or its words would be too small to read."""
        size = max(_NOTICE_TEXT, self.card.smallest)
        if not self.card.problem or size > notice.LARGEST_TEXT:
            return None
        return ProblemNotice(self.card.problem, size, width, tallest)

    def offer_notice(self) -> None:
        """For a block too small to hold its notice. Only the most urgent is shown, wherever the scene finds room."""
        if self.card.urgent:
            self._floating = self._notice(_NOTICE_LETTERS * max(_NOTICE_TEXT, self.card.smallest), 2 * HEIGHT)
            self._show_floating()

    @property
    def floating_notice(self) -> Size | None:
        """The room that it wants for one."""
        return (self._floating.box.width(), self._floating.box.height()) if self._floating else None

    def float_notice(self, place: Box | None) -> None:
        self.prepareGeometryChange()
        self._floats_at = QPointF(place.left, place.top) - self.pos() if place else None
        self._show_floating()
        self.update()

    def _show_floating(self) -> None:
        self.notice = None
        self.buttons = {}
        if self._floating and self._floats_at is not None:
            self._floating.move_to(self._floats_at)
            self.notice = self._floating
            self.buttons = self._floating.buttons

    def with_notice(self, bounds: QRectF) -> QRectF:
        return bounds.united(self.notice.box) if self.notice else bounds

    def paint_leader(self, painter: QPainter) -> None:
        """A line to a floating notice, which the block and the notice are then painted over."""
        if self.notice and self._floating:
            painter.setPen(QPen(QColor(notice.colour_of(self.card.problem)), 1, Qt.PenStyle.DotLine))
            painter.drawLine(QPointF(), self.notice.box.center())

    def paint_notice(self, painter: QPainter, corner: QPointF, largest_badge: float = 26) -> None:
        """Its notice and, unless that is on the block itself, a badge in a corner."""
        if self.notice:
            self.notice.paint(painter)
        if self.card.problem and (self._floating or not self.notice):
            notice.paint_badge(painter, corner, self.card.problem, min(largest_badge, 1.5 * self.card.smallest))

    def paint_ports(self, painter: QPainter) -> None:
        colour = theme.block_colour(self.card.kind)
        painter.setPen(QPen(QColor(colour), self.PORT / 3))
        for outgoing in (False, True):
            if (port := self.port(outgoing)) is not None:
                painter.setBrush(QColor(colour if outgoing else theme.PAPER))
                painter.drawEllipse(port - self.pos(), self.PORT, self.PORT)
