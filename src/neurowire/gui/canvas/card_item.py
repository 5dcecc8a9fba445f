"""A layer on the canvas: a card with its live picture."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from neurowire.gui import drawing, theme
from neurowire.gui.canvas import faces
from neurowire.gui.canvas.node_item import Card, NodeItem
from neurowire.gui.document import Document
from neurowire.gui.kinds import data_display, target_display
from neurowire.live.snapshots import Snapshot
from neurowire.network.layout import HEIGHT, WIDTH

FAR, FARTHEST = 0.55, 0.2  # zooms, below which only names are drawn, and then no pictures
_CARD = QRectF(-WIDTH / 2, -HEIGHT / 2, WIDTH, HEIGHT)
_INSIDE = _CARD.adjusted(13, 8, -13, -8)
_FACE = _INSIDE.adjusted(0, 45, 0, -22)
_FOOTER = QRectF(_INSIDE.left(), _INSIDE.bottom() - 18, _INSIDE.width(), 18)


class CardItem(NodeItem):
    def __init__(self, node: int, card: Card) -> None:
        super().__init__(node, card)
        self.face = FaceItem(self)
        self.show_card(card)

    def lay_out(self) -> None:
        self.box = _CARD
        face = QRectF(_FACE)
        if self.card.problem:
            self.place_notice(self.card.problem, bottom=_CARD.bottom() - 7)
            face.setBottom(self.notice.top() - 4)
        elif self.card.steppable:
            arrows = ("‹", -28), ("›", -11)
            self.buttons = {arrow: QRectF(_FOOTER.right() + x, _FOOTER.top() - 2, 17, 22) for arrow, x in arrows}
        self.face.place(face)

    def show_live(self, snapshot: Snapshot | None, document: Document) -> None:
        values = snapshot.insides.get(document.network.ends(self.node)[1]) if snapshot else None
        if not snapshot or values is None:
            self.face.show_face(None)
        elif answer := document.lowered.answer_at(self.node):
            answer_face = target_display(answer.target).answer_face
            self.face.show_face(partial(answer_face, answer.target, values, document.preparation))
        elif self.node in snapshot.states:
            self.face.show_face(partial(faces.values_face, snapshot.states[self.node]))
        elif snapshot.map and self.node in snapshot.map.small:
            self.face.show_face(partial(faces.maps_face, snapshot.map.small[self.node], values))
        elif self.card.kind.takes_wires:
            self.face.show_face(partial(faces.values_face, values))
        else:
            self.face.show_face(partial(data_display(document.preparation).example_face, values))

    def boundingRect(self) -> QRectF:
        return _CARD.adjusted(-9, -18 if self.card.group else -11 if self.card.folded else -3, 11, 5)

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        card = self.card
        left = _INSIDE.left()
        top = _INSIDE.top()
        for offset in (9, 4.5) if card.folded else ():
            drawing.rounded(painter, _CARD.translated(offset, -offset), 12, theme.PAPER, theme.WIRE)
        if card.group:
            drawing.rounded(painter, _CARD.adjusted(-4, -17, 4, 4), 14, theme.ACCENT_PALE)
            drawing.text(
                painter, QRectF(left, _CARD.top() - 16, WIDTH - 26, 16), f"in {card.group}", theme.ACCENT_DARK, 11
            )
        drawing.rounded(painter, _CARD.translated(0, 2.5), 12, theme.LINE)
        edge = theme.ACCENT if card.selected else self.trouble if card.problem else theme.LINE
        drawing.rounded(
            painter, _CARD, 12, theme.CANVAS if card.silenced else theme.PAPER, edge, 2.2 if card.selected else 1
        )
        if option.levelOfDetailFromTransform(painter.worldTransform()) < FAR:  # the name alone, large enough to read
            name = card.name.removeprefix(f"{card.group} ") if card.group else card.name
            drawing.text(
                painter,
                QRectF(left - 5, top, WIDTH - 14, 42),
                name,
                self.trouble if card.problem else theme.INK,
                28 if len(name) < 11 else 23,
                True,
            )
            drawing.text(
                painter, _FOOTER.adjusted(0, -4, 0, 8), card.frozen, theme.ACCENT_DARK, 24, True, drawing.CENTRE
            )
            self.paint_notice(painter)
            self._paint_arrows(painter, 30)
            self.paint_ports(painter)
            return
        drawing.rounded(painter, QRectF(left, top + 8, 10, 10), 5, theme.block_colour(card.kind))
        drawing.text(painter, QRectF(left + 17, top + 2, WIDTH - 40, 22), card.name, theme.INK, 14, True)
        summary = "Silenced" if card.silenced else card.summary
        line = QRectF(left, top + 24, WIDTH - 18, 18)
        drawing.text(painter, line, summary, theme.MUTED, drawing.fitting_size(summary, line.width()))
        if card.problem:
            self.paint_notice(painter)
        else:
            drawing.text(painter, _FOOTER.adjusted(0, 0, -26 * card.steppable, 0), card.footer, theme.MUTED, 11)
        self._paint_arrows(painter, 17)
        self.paint_ports(painter)

    def _paint_arrows(self, painter: QPainter, size: int) -> None:
        for arrow, box in () if self.card.problem else self.buttons.items():
            drawing.text(painter, box.adjusted(-4, -8, 4, 8), arrow, theme.ACCENT, size, True, drawing.CENTRE)


class FaceItem(QGraphicsItem):
    """The live picture is an item of its own, so that the card around it is not redrawn."""

    def __init__(self, parent: QGraphicsItem) -> None:
        super().__init__(parent)
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self._box = QRectF()
        self.make: Callable[[], faces.Face] | None = None

    def place(self, box: QRectF) -> None:
        self.prepareGeometryChange()
        self._box = box if box.height() > 30 else QRectF()
        self.update()

    def show_face(self, make: Callable[[], faces.Face] | None) -> None:
        """It is made only if it comes to be seen."""
        self.make = make
        self.update()

    def boundingRect(self) -> QRectF:
        return self._box.adjusted(-1, -2, 1, 2)

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        if (
            self.make
            and not self._box.isEmpty()
            and option.levelOfDetailFromTransform(painter.worldTransform()) >= FARTHEST
        ):
            self.make()(painter, self._box)
