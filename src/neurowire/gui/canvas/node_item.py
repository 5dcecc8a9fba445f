"""What every block on the canvas has, whatever it looks like: ports, buttons, and perhaps a problem."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen
from PySide6.QtWidgets import QGraphicsItem

from neurowire.gui import drawing, theme
from neurowire.gui.document import Document
from neurowire.gui.widgets.controls import explained
from neurowire.live.snapshots import Snapshot
from neurowire.network.layer import Layer
from neurowire.network.layout import HEIGHT, WIDTH
from neurowire.network.problems import Problem

NOTICE_WIDTH = WIDTH - 14
_BUTTON = 24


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


class NodeItem(QGraphicsItem):
    PORT = 6.0

    def __init__(self, node: int, card: Card) -> None:
        super().__init__()
        self.node = node
        self.card = card
        self.box = QRectF()
        self.notice = QRectF()
        self.buttons: dict[str, QRectF] = {}
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)

    def show_card(self, card: Card) -> None:
        self.prepareGeometryChange()
        self.card = card
        self.buttons = {}
        self.notice = QRectF()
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

    def port(self, outgoing: bool) -> QPointF | None:
        if not (self.card.kind.gives_wires if outgoing else self.card.kind.takes_wires):
            return None
        return self.pos() + QPointF(self.box.right() if outgoing else self.box.left(), 0)

    def heights(self, count: int) -> list[float]:
        """Where each of so many numbers enters or leaves it, when wires are drawn one by one. It may show fewer."""
        return [self.y() + self.box.height() * 0.8 * ((place + 0.5) / count - 0.5) for place in range(count)]

    def covers(self, point: QPointF) -> bool:
        return any(box.contains(point - self.pos()) for box in (self.box, self.notice))

    def button_at(self, point: QPointF) -> str | None:
        return next((words for words, box in self.buttons.items() if box.contains(point - self.pos())), None)

    def neuron_at(self, point: QPointF) -> int | None:
        return None

    def is_on_bias(self, point: QPointF) -> bool:
        return False

    def is_on_name(self, point: QPointF) -> bool:
        return point.y() - self.y() < self.box.top() + 32

    @property
    def trouble(self) -> str:
        return theme.BAD if self.card.problem and self.card.problem.blocking else theme.NOTE

    def place_notice(self, problem: Problem, top: float | None = None, bottom: float = 0) -> None:
        fixes = list(problem.fixes)[:2]
        room = QRectF(0, 0, NOTICE_WIDTH - 12, HEIGHT)
        wrapped = QFontMetricsF(theme.font(11)).boundingRect(room, int(Qt.TextFlag.TextWordWrap), problem.message)
        height = min(wrapped.height() + 12 + len(fixes) * (_BUTTON + 3), HEIGHT - 40)
        self.notice = QRectF(-NOTICE_WIDTH / 2, bottom - height if top is None else top, NOTICE_WIDTH, height)
        first = self.notice.bottom() - len(fixes) * (_BUTTON + 3) - 1
        self.buttons = {
            words: QRectF(self.notice.left() + 4, first + place * (_BUTTON + 3), NOTICE_WIDTH - 8, _BUTTON)
            for place, words in enumerate(fixes)
        }

    def paint_notice(self, painter: QPainter) -> None:
        if not (problem := self.card.problem):
            return
        if self.notice.isEmpty():  # there is no room, so its tooltip and the inspector have the words
            badge = QRectF(self.box.right() - 13, self.box.top() - 2, 16, 16)
            drawing.rounded(painter, badge, 8, self.trouble, theme.PAPER)
            drawing.text(painter, badge, "!", theme.PAPER, 11, True, drawing.CENTRE)
            return
        drawing.rounded(painter, self.notice, 7, theme.BAD_PALE if problem.blocking else theme.NOTE_PALE)
        words = self.notice.adjusted(6, 5, -6, -len(self.buttons) * (_BUTTON + 3) - 2)
        drawing.paragraph(painter, words, problem.message, theme.INK, 11, drawing.Align.AlignTop)
        for label, box in self.buttons.items():
            drawing.rounded(painter, box, 5, theme.PAPER, self.trouble)
            drawing.text(painter, box.adjusted(3, 0, -3, 0), label, theme.INK, 11, align=drawing.CENTRE)

    def paint_ports(self, painter: QPainter) -> None:
        colour = theme.block_colour(self.card.kind)
        painter.setPen(QPen(QColor(colour), self.PORT / 3))
        for outgoing in (False, True):
            if (port := self.port(outgoing)) is not None:
                painter.setBrush(QColor(colour if outgoing else theme.PAPER))
                painter.drawEllipse(port - self.pos(), self.PORT, self.PORT)
