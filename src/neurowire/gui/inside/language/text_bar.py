"""The example's tokens in a row, above any page. The user may choose one, or type a text of their own."""

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QFrame, QLineEdit

from neurowire.arrays import Array
from neurowire.errors import DataError
from neurowire.explain.inside.spelling import Spelling
from neurowire.gui import drawing, theme
from neurowire.gui.inside import figures
from neurowire.gui.inside.page import BlockPage
from neurowire.gui.inside.scrolling_row import ScrollingRow
from neurowire.gui.widgets.controls import button, label, row

TEXT = 14
GAP = 3
ARROW = 18
WHEEL_STEP = 40  # eighths of a degree for each token
LINE_BREAK = "↵"  # which stands for one in a field of one line


class TokenChips(ScrollingRow):
    def __init__(self) -> None:
        super().__init__(WHEEL_STEP)
        self.setFixedHeight(theme.px(28))
        self.setAccessibleName("The example's tokens. The arrow keys choose among them.")
        self.page: BlockPage | None = None
        self.chips: dict[int, QRectF] = {}
        self._followed: int | None = None  # the step that was last brought into sight
        self.show_face(self._draw)

    def _draw(self, painter: QPainter, box: QRectF) -> None:
        self.chips = {}
        self._arrows = {}
        if not self.page:
            return
        tokens = self.page.numbers.tokens
        chosen = self.page.chosen_step
        is_long = _first_before(tokens, len(tokens), box.width()) > 0
        if is_long:
            before = figures.take_left(box, ARROW)
            box.setRight(box.right() - ARROW)
        if chosen is not None and chosen != self._followed:
            self._first = min(chosen, max(self._first, _first_before(tokens, chosen + 1, box.width())))
        self._followed = chosen
        self._first = max(0, min(self._first, _first_before(tokens, len(tokens), box.width())))
        room = QRectF(box)
        for step in range(int(self._first), len(tokens)):
            if _width_of(tokens[step]) > room.width() and self.chips:
                break
            self.chips[step] = figures.take_left(room, _width_of(tokens[step])).adjusted(0, 0, -GAP, 0)
        self._draw_chips(painter, self.page)
        if is_long:
            by = max(1, len(self.chips) // 2)
            self._arrows = {-by: before, by: before.translated(box.width() + ARROW, 0)}
            for (by, place), end in zip(self._arrows.items(), (0, len(tokens) - 1), strict=True):
                colour = theme.LINE if end in self.chips else theme.ACCENT
                drawing.text(painter, place, "‹" if by < 0 else "›", colour, 20, True, drawing.CENTRE)

    def _draw_chips(self, painter: QPainter, page: BlockPage) -> None:
        tints = page.token_tints()
        for step, chip in self.chips.items():
            is_chosen = step == page.chosen_step
            drawing.rounded(painter, chip, 5, theme.ACCENT if is_chosen else theme.CANVAS)
            if not is_chosen:
                painter.setOpacity(0.25 if tints is None else float(tints[step]))
                drawing.rounded(painter, chip, 5, theme.ACCENT_SOFT)
                painter.setOpacity(1)
            colour = theme.PAPER if is_chosen else theme.INK
            drawing.text(painter, chip, page.numbers.tokens[step], colour, TEXT, align=drawing.CENTRE)

    def _choose(self, at: QPointF) -> None:
        for step, chip in self.chips.items():
            if self.page and self.page.chosen_step is not None and chip.contains(at):
                self.page.choose_step(step)
                self.page.setFocus()


def _width_of(token: str) -> float:
    return figures.width_of(token, TEXT) + (8 if len(token) == 1 else 14) + GAP


def _first_before(tokens: tuple[str, ...], stop: int, width: float) -> int:
    """The earliest step from which all up to the stop would fit."""
    for step in reversed(range(stop)):
        width -= _width_of(tokens[step])
        if width < 0:
            return min(step + 1, stop - 1)
    return 0


class TextBar(QFrame):
    typed = Signal(object)  # an example
    finished = Signal()

    def __init__(self, spelling: Spelling | None) -> None:
        """The spelling serves until there is a page. It is hidden while it has none."""
        super().__init__()
        self.setObjectName("sheet")
        self.chips = TokenChips()
        self.field = QLineEdit()
        self.field.setAccessibleName("Your own text")
        self.field.setFixedHeight(self.chips.height())
        self.field.textEdited.connect(self._read)
        self.field.returnPressed.connect(self._finish)
        self.remark = label(role="muted")
        self.type = button("", self._type_or_finish, "small")
        self.setLayout(row((self.chips, 1), (self.field, 1), self.remark, self.type, margins=(12, 4, 12, 4)))
        self._spelling = spelling
        self._show_the_field(False)
        if not spelling:
            self.hide()

    def show_page(self, page: BlockPage | None) -> None:
        self.chips.page = page
        self.chips.update()
        if page:
            self._spelling = page.numbers.probe.spelling
            self.setVisible(self._spelling is not None)

    @property
    def _example(self) -> Array | None:
        return self.chips.page.numbers.given_example if self.chips.page else None

    def _show_the_field(self, is_typing: bool) -> None:
        self.chips.setVisible(not is_typing)
        self.field.setVisible(is_typing)
        self.type.setText("Done" if is_typing else "Type your own")
        self._say("")

    def _say(self, remark: str) -> None:
        self.remark.setText(remark)
        self.remark.setVisible(bool(remark))

    def _type_or_finish(self) -> None:
        if self.field.isVisible():
            self._finish()
        elif self._spelling:
            text = "" if self._example is None else self._spelling.text_of(self._example)
            self.field.setText(text.replace("\n", LINE_BREAK))
            self._show_the_field(True)
            self.field.selectAll()
            self.field.setFocus()

    def _finish(self) -> None:
        self.finished.emit()
        self._show_the_field(False)

    def _read(self, text: str) -> None:
        assert self._spelling
        try:
            example, remark = self._spelling.example_for(text.replace(LINE_BREAK, "\n"), self._example)
        except DataError as error:
            self._say(str(error))
        else:
            self._say(remark)
            self.typed.emit(example)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.field.isVisible():
            self._finish()
        else:
            super().keyPressEvent(event)
