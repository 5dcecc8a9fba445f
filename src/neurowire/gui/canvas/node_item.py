"""A block on the canvas: its card, its ports, its live picture and its problem."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from neurowire.gui import drawing, theme
from neurowire.gui.canvas.faces import Face
from neurowire.gui.widgets import tip
from neurowire.network.layer import Layer
from neurowire.network.layout import HEIGHT, WIDTH
from neurowire.network.problems import Problem

CARD = QRectF(-WIDTH / 2, -HEIGHT / 2, WIDTH, HEIGHT)
_INSIDE = CARD.adjusted(13, 8, -13, -8)
_FACE = _INSIDE.adjusted(0, 45, 0, -22)
_FOOTER = QRectF(_INSIDE.left(), _INSIDE.bottom() - 18, _INSIDE.width(), 18)
_BUTTON = 24


@dataclass(frozen=True)
class Card:
    """What a node shows when nothing is moving."""

    name: str
    kind: type[Layer]
    summary: str = ""
    footer: str = ""
    problem: Problem | None = None
    selected: bool = False
    steppable: bool = False  # whether it has arrows to go through the examples


class NodeItem(QGraphicsItem):
    def __init__(self, node: int, card: Card) -> None:
        super().__init__()
        self.node, self.card = node, card
        self.face = FaceItem(self)
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self.buttons: dict[str, QRectF] = {}
        self._notice = QRectF()
        self.show_card(card)

    def show_card(self, card: Card) -> None:
        self.card = card
        self.buttons, face = {}, QRectF(_FACE)
        if card.steppable:
            self.buttons = {
                arrow: QRectF(_FOOTER.right() + x, _FOOTER.top() - 2, 17, 22) for arrow, x in (("‹", -28), ("›", -11))
            }
        if card.problem:
            fixes = list(card.problem.fixes)[:2]
            wrapped = QFontMetricsF(theme.font(11)).boundingRect(
                QRectF(0, 0, WIDTH - 26, HEIGHT), int(Qt.TextFlag.TextWordWrap), card.problem.message
            )
            height = min(wrapped.height() + 12 + len(fixes) * (_BUTTON + 3), HEIGHT - 40)
            self._notice = QRectF(CARD.left() + 7, CARD.bottom() - 7 - height, WIDTH - 14, height)
            top = self._notice.bottom() - len(fixes) * (_BUTTON + 3) - 1
            self.buttons = {
                words: QRectF(self._notice.left() + 4, top + i * (_BUTTON + 3), WIDTH - 22, _BUTTON)
                for i, words in enumerate(fixes)
            }
            face.setBottom(self._notice.top() - 4)
        self.face.place(face)
        self.setToolTip(tip(card.problem.message if card.problem else f"{card.name}: {card.kind.explanation()}"))
        self.setZValue(2 if card.selected else 1)
        self.update()

    def port(self, outgoing: bool) -> QPointF | None:
        if not (self.card.kind.gives_wires if outgoing else self.card.kind.takes_wires):
            return None
        return self.pos() + QPointF(CARD.right() if outgoing else CARD.left(), 0)

    def button_at(self, point: QPointF) -> str | None:
        return next((words for words, box in self.buttons.items() if box.contains(point - self.pos())), None)

    def boundingRect(self) -> QRectF:
        return CARD.adjusted(-9, -3, 9, 5)

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        card, colour, problem = self.card, theme.block_colour(self.card.kind), self.card.problem
        trouble = theme.BAD if problem and problem.blocking else theme.NOTE
        drawing.rounded(painter, CARD.translated(0, 2.5), 12, theme.LINE)
        edge = theme.ACCENT if card.selected else trouble if problem else theme.LINE
        drawing.rounded(painter, CARD, 12, theme.PAPER, edge, 2.2 if card.selected else 1)
        drawing.rounded(painter, QRectF(_INSIDE.left(), _INSIDE.top() + 8, 10, 10), 5, colour)
        drawing.text(
            painter, QRectF(_INSIDE.left() + 17, _INSIDE.top() + 2, WIDTH - 40, 22), card.name, theme.INK, 14, True
        )
        drawing.text(painter, QRectF(_INSIDE.left(), _INSIDE.top() + 24, WIDTH - 18, 18), card.summary, theme.MUTED)
        if problem:
            drawing.rounded(painter, self._notice, 7, theme.BAD_PALE if problem.blocking else theme.NOTE_PALE)
            words = self._notice.adjusted(6, 5, -6, -len(self.buttons) * (_BUTTON + 3) - 2)
            drawing.paragraph(painter, words, problem.message, theme.INK, 11, drawing.Align.AlignTop)
        else:
            drawing.text(painter, _FOOTER.adjusted(0, 0, -26 * card.steppable, 0), card.footer, theme.MUTED, 11)
        for words_on, box in self.buttons.items():
            if problem:
                drawing.rounded(painter, box, 5, theme.PAPER, trouble)
                drawing.text(painter, box.adjusted(3, 0, -3, 0), words_on, theme.INK, 11, align=drawing.CENTRE)
            else:
                drawing.text(painter, box, words_on, theme.ACCENT, 17, True, drawing.CENTRE)
        painter.setPen(QPen(QColor(colour), 2))
        for outgoing in (False, True):
            if (port := self.port(outgoing)) is not None:
                painter.setBrush(QColor(colour if outgoing else theme.PAPER))
                painter.drawEllipse(port - self.pos(), 6, 6)


class FaceItem(QGraphicsItem):
    """The live picture is an item of its own, so that the card around it is not redrawn."""

    def __init__(self, parent: QGraphicsItem) -> None:
        super().__init__(parent)
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self._box = QRectF()
        self.draw: Face | None = None

    def place(self, box: QRectF) -> None:
        self.prepareGeometryChange()
        self._box = box if box.height() > 30 else QRectF()
        self.update()

    def show_face(self, face: Face | None) -> None:
        self.draw = face
        self.update()

    def boundingRect(self) -> QRectF:
        return self._box.adjusted(-1, -2, 1, 2)

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        if self.draw and not self._box.isEmpty():
            self.draw(painter, self._box)
