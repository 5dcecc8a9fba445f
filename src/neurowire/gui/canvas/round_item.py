"""A single number on the canvas: one column, one neuron, or an Output of one neuron."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QStyleOptionGraphicsItem, QWidget

from neurowire.engine.ops.activation import Activation
from neurowire.explain.step_through import Walk
from neurowire.gui import drawing, theme
from neurowire.gui.canvas import faces, lettering
from neurowire.gui.canvas.node_item import Card, NodeItem, as_rect
from neurowire.gui.canvas.veil import UNKNOWN
from neurowire.gui.document import Document
from neurowire.live.snapshots import Snapshot

_LABEL, _ANSWER = 118, 124  # widths: a column's name, to its left, and an Output's answer, to its right
_ROUND_NUMBER = 3  # characters, at most, in a value that is written as it is
_BLAME = 12  # size of font
_LARGEST_BIAS = 14  # size of font
_LARGEST_TAUGHT = 20  # of a number that a lesson or the step-through is about, which may outgrow the footprint
_BELOW = 200, 28  # the room for such a number under a neuron


@dataclass(frozen=True)
class StageMarks:
    """What a block has to add at one stage of the step-through."""

    blame: float | None = None
    new_bias: float | None = None
    truth: float | None = None  # at an Output: what its neuron should give
    truth_words: str = ""  # and what that means


def _stage_marks(walk: Walk, stage: str, node: int) -> StageMarks:
    single = walk.singles.get(node)
    bias = walk.biases.get(node)
    verdict = next((verdict for verdict in walk.verdicts if verdict.output.node == node), None)
    if stage in ("Inputs", "Decide"):
        verdict = None
    return StageMarks(
        blame=single.blame if single and stage == "Blame" else None,
        new_bias=bias.new_weight if bias and stage == "Adjust" else None,
        truth=verdict.truth if verdict else None,
        truth_words=verdict.output.target.words_for(verdict.wanted)[0] if verdict else "",
    )


class RoundItem(NodeItem):
    PORT = 4.0

    def __init__(self, node: int, card: Card) -> None:
        super().__init__(node, card)
        self.value: float | None = None
        self.words = "", ""  # a column's value in its own units, or an Output's answer and how sure it is
        self.marks: StageMarks | None = None  # while stepping through
        self._is_scaled = False
        self._sum = 0.0
        self._bias = 0.0
        self._locked = False
        self._activation: Activation | None = None
        self._map: QImage | None = None
        self.show_card(card)

    def lay_out(self) -> None:
        radius = 23 if self.card.kind.gives_wires else 36
        self.box = QRectF(-radius, -radius, 2 * radius, 2 * radius)
        self.offer_notice()

    def show_live(self, snapshot: Snapshot | None, document: Document) -> None:
        self.update()
        self.value = None
        self._activation = None
        self._map = None
        self.words = ("", "")
        if self.marks or document.stage:
            self.prepareGeometryChange()
        self.marks = None
        if not snapshot or (values := snapshot.insides.get(self.node)) is None:
            return
        self.value = float(values.flat[-1])  # of a sequence, the last step
        lowered = document.lowered
        if document.stage and snapshot.walk:
            self.marks = _stage_marks(snapshot.walk, document.stage, self.node)
        if self.node in snapshot.neurons:
            self._sum, self.value = (float(array.flat[-1]) for array in snapshot.neurons[self.node])
            self._bias, self._locked = float(snapshot.owned[self.node, None][0]), lowered.owned[self.node, None].locked
            self._activation = lowered.neurons[self.node].activation
        elif snapshot.example is not None and not self.card.silenced:
            column = document.preparation.input_columns[lowered.signals[self.node].span.start]
            raw = float(snapshot.example[..., column].flat[-1])
            self.words = document.preparation.words(column, raw, 3) + (", last step" if values.ndim > 1 else ""), ""
            self._is_scaled = abs(raw - self.value) > 1e-4 and document.preparation.column_kind(column) == "number"
        if snapshot.map and self.node in snapshot.map.small:
            self._map = faces.round_map_image(snapshot.map.small[self.node][0])
        if answer := lowered.answer_at(self.node):
            said, sure = answer.target.words_for(values, document.settings.cut(answer.target))
            self.words = said, "" if self._activation == "step" else sure

    @property
    def _is_taught(self) -> bool:
        return bool(self.marks) or self.card.veil.marks is not None

    @property
    def bias_pill(self) -> QRectF:
        size = self.card.smallest
        largest = _LARGEST_TAUGHT if self._is_taught else _LARGEST_BIAS
        if not (self._activation and self.card.veil.shows("biases")) or size > largest or self.blame_words:
            return QRectF()
        centre = QPointF(0, self.box.bottom() + 4 + max(0, size - _LARGEST_BIAS))
        return drawing.pill_box(self._bias_words, centre, self._locked, size)

    @property
    def _bias_words(self) -> str:
        if self.card.veil.hides("bias", self.node):
            return f"bias {UNKNOWN}"
        if not self.marks:
            return f"bias {self.card.veil.written(self._bias)}"
        change = "" if self.marks.new_bias is None else f" → {drawing.plain(self.marks.new_bias)}"
        return f"bias {drawing.plain(self._bias)}{change}"

    @property
    def blame_words(self) -> str:
        """They take the place of the bias, which plays no part in passing blame back."""
        if not (self.marks and self.marks.blame is not None and self.card.veil.shows("blames")):
            return ""
        return f"blame {UNKNOWN if self.card.veil.hides('blame', self.node) else drawing.plain(self.marks.blame)}"

    @property
    def blame_box(self) -> QRectF:
        size = min(max(_BLAME, self.card.smallest), _LARGEST_TAUGHT)
        width = min(lettering.width_of(self.blame_words, size, True) + 6, _BELOW[0])
        return QRectF(-width / 2, self.box.bottom() + 1, width, size + 3)

    def heights(self, count: int) -> list[float]:
        return [self.y()] * count

    def covers(self, point: QPointF) -> bool:
        return super().covers(point) or self.is_on_bias(point)

    def is_on_bias(self, point: QPointF) -> bool:
        return self.bias_pill.contains(point - self.pos())

    def boundingRect(self) -> QRectF:
        bounds = as_rect(self.footprint.grown(2, 2))
        if self._is_taught and self.card.kind.takes_wires:
            width, height = _BELOW
            bounds |= QRectF(-width / 2, self.box.bottom(), width, height)
        return self.with_notice(bounds)

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        card = self.card
        box = self.box
        radius = self.box.right()
        colour = theme.WIRE if card.silenced else theme.block_colour(card.kind)
        self.paint_leader(painter)
        if card.selected:
            drawing.rounded(painter, box.adjusted(-6, -6, 6, 6), radius + 6, theme.ACCENT_SOFT)
        drawing.rounded(painter, box, radius, theme.IDLE if card.silenced else theme.PAPER)
        if self._map and not (card.silenced or self.marks) and card.veil.shows("captions"):
            disc = QPainterPath()
            disc.addEllipse(box)
            painter.save()
            painter.setClipPath(disc)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(box, self._map)
            painter.restore()
        drawing.rounded(painter, box, radius, None, colour, 2)
        if card.kind.takes_wires:
            self._paint_neuron(painter, colour)
        else:
            self._paint_column(painter)
        if card.silenced:
            painter.setPen(QPen(QColor(theme.MUTED), 2))
            painter.drawLine(box.bottomLeft() * 0.7, box.topRight() * 0.7)
        self.paint_ports(painter)
        corner = box.topRight() + (QPointF(22, 0) if card.kind.takes_wires else QPointF(6, -8))
        self.paint_notice(painter, corner, 20)

    def _paint_column(self, painter: QPainter) -> None:
        """Its name and its value in its own units or, when there is room for only one of them, its name."""
        label = QRectF(self.box.left() - _LABEL - 10, -20, _LABEL, 40)
        if self.card.smallest <= 18 and (caption := self._column_caption()):
            label.setHeight(20)
            lettering.line(painter, label.translated(0, 19), caption, theme.MUTED, 11, align=drawing.RIGHT)
        lettering.line(painter, label, self.card.name, theme.INK, 12, True, drawing.RIGHT)
        self._paint_value_inside(painter)

    def _column_caption(self) -> str:
        """Nothing, if it would only repeat the number in the circle."""
        own = self.words[0]
        if self.value is None or not self.card.veil.shows("values") or own == drawing.plain(self.value):
            return ""
        explained = f"{own} scales to"
        fits = lettering.width_of(explained, max(11, self.card.smallest)) <= _LABEL
        return explained if self._is_scaled and fits else own

    def _paint_value_inside(self, painter: QPainter) -> None:
        if self.value is None or not self.card.veil.shows("values"):
            return
        inside = self.box.adjusted(5, 0, -5, 0)  # clear of the ports
        words = UNKNOWN if self.card.veil.hides("value", self.node) else drawing.plain(self.value)
        usual = round(self.box.width() / 3) if len(words) <= _ROUND_NUMBER else round(self.box.width() / 4)
        is_round_number = len(words) <= _ROUND_NUMBER and not self._is_scaled
        for size in range(usual, lettering.smallest_for(painter) - 1, -1) if self.marks or is_round_number else ():
            if lettering.width_of(words, size, True) <= inside.width():
                lettering.line(painter, inside, words, theme.INK, size, True, drawing.CENTRE)
                return
        is_a_squeeze = self._is_taught and self.card.smallest > _LARGEST_BIAS
        room = self.box if is_a_squeeze else inside.adjusted(-1, 0, 1, 0)
        if not (is_a_squeeze or self.card.kind.takes_wires):
            room.translate(-self.PORT / 2, 0)  # away from a column's only port
        self._paint_value(painter, room, not is_a_squeeze, drawing.CENTRE)

    def _paint_value(self, painter: QPainter, box: QRectF, bold: bool, align: drawing.Align) -> None:
        if self.card.veil.hides("value", self.node):
            lettering.line(painter, box, UNKNOWN, theme.INK, 11, True, align)
        elif self.value is not None and self.card.veil.shows("values"):
            short = drawing.plain(self.value)
            if self.card.veil.marks is not None and len(short) <= _ROUND_NUMBER:
                lettering.line(painter, box, short, theme.INK, 11, True, align)
            else:
                _paint_number(painter, box, self.value, 11, bold, align)

    def _paint_neuron(self, painter: QPainter, colour: str) -> None:
        card = self.card
        box = self.box
        hidden = self.card.kind.gives_wires
        half = -self.footprint.left
        name = QRectF(-half, self.footprint.top - 1, 2 * half, box.top() + 2 - self.footprint.top)
        lettering.line(painter, name, card.name, theme.INK, 11 if hidden else 13, True, drawing.CENTRE)
        if not self._activation or self.value is None:
            return
        if not (pill := self.bias_pill).isEmpty():
            ink = theme.MUTED if card.veil.hides("bias", self.node) else drawing.sign_colour(self._bias)
            drawing.pill(painter, pill, self._bias_words, ink, theme.LINE, self._locked, card.smallest)
        if self.marks:
            self._paint_stage(painter, self.marks)
            return
        inner = QRectF(box.topLeft() * 0.6, box.bottomRight() * 0.6).adjusted(0, 1, 0, -3)
        spot = drawing.activation_curve(painter, inner, self._activation)(self._sum, self.value)
        if self._shows_its_value:
            drawing.rounded(painter, QRectF(spot.x() - 3.5, spot.y() - 3.5, 7, 7), 3.5, colour, theme.PAPER)
        if hidden:
            place = QRectF(QPointF(box.right() + 3, 3), QPointF(self.footprint.right, 19))
            if self._is_taught:
                place.setHeight(min(max(16, card.smallest + 2), _LARGEST_TAUGHT + 2))
            self._paint_value(painter, place, False, drawing.LEFT)
        elif card.veil.shows("values"):
            self._paint_answer(painter)

    @property
    def _shows_its_value(self) -> bool:
        return self.card.veil.shows("values") and not self.card.veil.hides("value", self.node)

    def _paint_stage(self, painter: QPainter, marks: StageMarks) -> None:
        """Every number is the network's own, as in the step-through's tables. What it means is said beside it."""
        self._paint_value_inside(painter)
        lettering.line(painter, self.blame_box, self.blame_words, theme.OUTPUT, _BLAME, True, drawing.CENTRE)
        if self.card.kind.gives_wires or self.value is None:
            return
        line = QRectF(self.box.right() + 14, -9, _ANSWER + 8, 18)
        if marks.truth is not None:
            truth = drawing.plain(marks.truth)
            lettering.line(painter, line.translated(0, -19), "should be", theme.MUTED, 11)
            lettering.line(painter, line.adjusted(0, -2, 0, 4), truth, theme.INK, 18, True)
            if marks.truth_words != truth:
                lettering.line(painter, line.translated(0, 21), f"meaning {marks.truth_words}", theme.MUTED, 11)
        elif self._shows_its_value and self.words[0] != drawing.plain(self.value):
            lettering.line(painter, line, f"meaning {self.words[0]}", theme.MUTED, 11)

    def _paint_answer(self, painter: QPainter) -> None:
        answer = QRectF(self.box.right() + 24, -26, _ANSWER, 52)
        painter.setPen(QPen(QColor(theme.WIRE), 1.6))
        painter.drawLine(QPointF(self.box.right() + 1, 0), QPointF(answer.left(), 0))
        drawing.rounded(painter, answer, 8, theme.PAPER, theme.LINE)
        said, sure = self.words if self._shows_its_value else (UNKNOWN, "")
        row = answer.adjusted(4, 0, -4, 0)
        if sure and self.card.smallest <= 18:
            lettering.line(painter, row.adjusted(0, 28, 0, -4), sure, theme.MUTED, 11, align=drawing.CENTRE)
            row.setHeight(34)
        lettering.line(painter, row, said, theme.INK, 17, True, drawing.CENTRE)


def _paint_number(painter: QPainter, box: QRectF, number: float, size: int, bold: bool, align: drawing.Align) -> None:
    """With fewer decimals if that makes it fit. A number is never cut short."""
    size = max(size, lettering.smallest_for(painter))
    for places in (2, 1) if abs(number) < 10 else (0,):
        words = f"{round(number, places) + 0:.{places}f}".replace("-", "−")
        if lettering.width_of(words, size, bold) <= box.width():
            lettering.line(painter, box, words, theme.INK, size, bold, align)
            return
