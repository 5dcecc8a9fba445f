"""A layer on the canvas: a card with its live picture."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from neurowire.arrays import Array
from neurowire.gui import blocks, drawing, theme
from neurowire.gui.canvas import faces, lettering, notice
from neurowire.gui.canvas.node_item import Card, NodeItem, as_rect
from neurowire.gui.document import Document
from neurowire.gui.kinds import data_display, target_display
from neurowire.live.snapshots import Snapshot
from neurowire.network.layout import CARD, SLIM_CARD, WIDTH

# Zooming out needs ever larger text, so a card shows ever less. These are the largest sizes of font for each.
_WITH_DETAILS = 15
_WITH_FACE = 24
_WITH_NAME = 32
_NAME_WIDTH = WIDTH - 14
_SUMMARY_WIDTH = WIDTH - 18


class CardItem(NodeItem):
    def __init__(self, node: int, card: Card) -> None:
        super().__init__(node, card)
        self.face = FaceItem(self)
        self._values: Array | None = None
        self._summary: tuple[str, ...] = ()
        self._summary_size = 12
        self._name: tuple[str, ...] = ()
        self._heading = QRectF()  # where its name goes, when it has no details
        self.show_card(card)

    @property
    def _is_slim(self) -> bool:
        return self.card.footprint == SLIM_CARD

    @property
    def _inside(self) -> QRectF:
        return self.box.adjusted(13, 8, -13, -8)

    @property
    def _footer(self) -> QRectF:
        inside = self._inside
        return QRectF(inside.left(), inside.bottom() - 18, inside.width(), 18)

    def lay_out(self) -> None:
        card = self.card
        self.box = as_rect(SLIM_CARD if self._is_slim else CARD)
        face = self._lay_out_details() if card.smallest <= _WITH_DETAILS else self._lay_out_from_afar()
        if self._is_slim:
            self.offer_notice()
        elif held := self._notice(_NAME_WIDTH, self.box.bottom() - 7 - max(self._heading.bottom(), CARD.top + 34)):
            held.move_to(QPointF(-_NAME_WIDTH / 2, self.box.bottom() - 7 - held.box.height()))
            face.setBottom(held.box.top() - 4)
            self.notice = held
            self.buttons = held.buttons
        elif card.steppable and card.smallest <= _WITH_FACE:
            side = max(17, card.smallest + 2)
            corner = self._footer.bottomRight() + QPointF(6, 2)
            self.buttons = {
                arrow: QRectF(corner.x() - back * side, corner.y() - side - 5, side, side + 5)
                for arrow, back in (("‹", 2), ("›", 1))
            }
        self.face.place(face)

    def _lay_out_details(self) -> QRectF:
        """Its summary is set smaller if that makes it fit, or else on two lines. Gives the place for its face."""
        card = self.card
        summary = card.summary if card.veil.shows("captions") else ""
        if card.silenced:
            summary = "Silenced"
        size = drawing.fitting_size(summary, _SUMMARY_WIDTH, 12, card.smallest)
        if self._is_slim:
            summary = lettering.whole_clauses(summary, _SUMMARY_WIDTH, size)
        self._summary = lettering.wrapped(summary, _SUMMARY_WIDTH, size, 1 if self._is_slim else 2)
        self._summary_size = size
        self._heading = QRectF(self.box.topLeft(), self.box.topRight())
        second_line = lettering.leading(size) if len(self._summary) > 1 else 0
        return self._inside.adjusted(0, 45 + second_line, 0, 2 if self._is_slim else -22)

    def _lay_out_from_afar(self) -> QRectF:
        """Its name in large letters, and its icon. Gives the place for its face."""
        card = self.card
        name = card.name.removeprefix(f"{card.group} ") if card.group else card.name
        width = _NAME_WIDTH - 40 if self._is_slim else _NAME_WIDTH
        self._name = ()
        if card.smallest <= (_WITH_FACE if self._is_slim else _WITH_NAME):
            self._name = lettering.wrapped(name, width, card.smallest, 2, bold=True)
        if self._is_slim:
            self._heading = QRectF(self.box.right() - width - 5, self.box.top(), width, self.box.height())
            return QRectF()
        height = len(self._name) * lettering.leading(card.smallest)
        self._heading = QRectF(-width / 2, self.box.top() + 8, width, height)
        return self._inside.adjusted(0, height + 6, 0, -38) if card.smallest <= _WITH_FACE else QRectF()

    def show_live(self, snapshot: Snapshot | None, document: Document) -> None:
        had_face = self.face.make is not None
        self._show_face(snapshot, document)
        if had_face != (self.face.make is not None):
            self.update()  # from afar, a large icon stands in for a missing face

    def _show_face(self, snapshot: Snapshot | None, document: Document) -> None:
        values = self._values = snapshot.insides.get(document.network.ends(self.node)[1]) if snapshot else None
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
        elif text_face := data_display(document.preparation).text_face:
            self.face.show_face(partial(text_face, values, document.preparation))
        else:
            self.face.show_face(partial(data_display(document.preparation).example_face, values))

    def is_on_name(self, point: QPointF) -> bool:
        return super().is_on_name(point) or self._heading.contains(point - self.pos())

    def channel_at(self, point: QPointF) -> int:
        box = self.face.boundingRect().adjusted(1, 2, -1, -2).translated(self.pos())
        return 0 if self._values is None else faces.map_at(self._values, box, point)

    def boundingRect(self) -> QRectF:
        return self.with_notice(as_rect(self.footprint).adjusted(-9, -5, 11, 5))

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        card = self.card
        self.paint_leader(painter)
        self._paint_frame(painter)
        if card.smallest <= _WITH_DETAILS:
            self._paint_details(painter)
            self.paint_notice(painter, self.box.topRight() + QPointF(3, -3))
        else:
            self._paint_from_afar(painter)
        for arrow, box in () if self.notice else self.buttons.items():
            size = round(box.width())
            drawing.text(painter, box.adjusted(-4, -8, 4, 8), arrow, theme.ACCENT, size, True, drawing.CENTRE)
        self.paint_ports(painter)

    def _paint_frame(self, painter: QPainter) -> None:
        card = self.card
        box = self.box
        for offset in (9, 4.5) if card.folded else ():
            drawing.rounded(painter, box.translated(offset, -offset), 12, theme.PAPER, theme.WIRE)
        if card.group:
            drawing.rounded(painter, box.adjusted(-4, -4 if self._is_slim else -17, 4, 4), 14, theme.ACCENT_PALE)
        if card.group and not self._is_slim:
            heading = QRectF(self._inside.left(), box.top() - 17, WIDTH - 26, 17)
            lettering.line(painter, heading, f"in {card.group}", theme.ACCENT_DARK, 11)
        drawing.rounded(painter, box.translated(0, 2.5), 12, theme.LINE)
        edge = theme.ACCENT if card.selected else notice.colour_of(card.problem) if card.problem else theme.LINE
        width = max(2.2, card.smallest / 8) if card.selected else 1
        drawing.rounded(painter, box, 12, theme.CANVAS if card.silenced else theme.PAPER, edge, width)

    def _paint_details(self, painter: QPainter) -> None:
        card = self.card
        left = self._inside.left()
        top = self._inside.top()
        blocks.paint_icon(painter, QRectF(left - 2, top + 1, 23, 23), card.kind)
        lettering.line(painter, QRectF(left + 26, top + 2, WIDTH - 43, 22), card.name, theme.INK, 14, True)
        row = QRectF(left, top + 27, _SUMMARY_WIDTH, len(self._summary) * lettering.leading(self._summary_size))
        if not (self.notice and self.notice.box.intersects(row)):
            lettering.lines(painter, row, self._summary, theme.MUTED, self._summary_size)
        if not (self.notice or self._is_slim):
            row = self._footer.adjusted(0, 0, -26 if card.steppable else 8, 0)
            size = max(11, card.smallest)
            footer = lettering.whole_clauses(card.footer, row.width(), size)
            if card.steppable and lettering.width_of(footer, size) > row.width():
                footer = footer.split(maxsplit=1)[-1]  # an example's number is at its end, and matters most
            drawing.text(painter, row, footer, theme.MUTED, size)

    def _paint_from_afar(self, painter: QPainter) -> None:
        card = self.card
        box = self.box
        colour = notice.colour_of(card.problem) if card.problem else theme.INK
        align = drawing.LEFT if self._is_slim else drawing.CENTRE
        lettering.lines(painter, self._heading, self._name, colour, card.smallest, True, align)
        if self._is_slim and self._name:
            icon = QRectF(box.left() + 9, -18, 36, 36)
        elif self._is_slim:
            icon = QRectF(-38, -38, 76, 76)
        elif card.smallest <= _WITH_FACE and self.face.make:
            icon = QRectF(box.left() + 9, box.bottom() - 43, 36, 36)
            beside = QRectF(icon.right() + 6, icon.top(), WIDTH - 54, 36)
            if not self.notice:
                lettering.line(painter, beside, card.frozen, theme.ACCENT_DARK, card.smallest)
        else:
            side = min(WIDTH - 34, box.bottom() - self._heading.bottom() - 20)
            icon = QRectF(-side / 2, (self._heading.bottom() + box.bottom() - side) / 2 - 2, side, side)
        if self._is_slim or not self.notice:
            blocks.paint_icon(painter, icon, card.kind)
        badge = min(60, 1.5 * card.smallest)
        self.paint_notice(painter, box.bottomRight() - QPointF(4, badge + 4), badge)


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
        self.setVisible(not self._box.isEmpty())
        self.update()

    def show_face(self, make: Callable[[], faces.Face] | None) -> None:
        """It is made only if it comes to be seen."""
        self.make = make
        self.update()

    def boundingRect(self) -> QRectF:
        return self._box.adjusted(-1, -2, 1, 2)

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        if self.make and not self._box.isEmpty():
            self.make()(painter, self._box)
