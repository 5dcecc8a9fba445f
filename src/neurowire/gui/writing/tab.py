"""The Try it tab for text: type something, see what may come next, and have the network go on."""

import functools
import time
from collections.abc import Mapping

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QKeySequence, QMouseEvent, QShortcut, QShowEvent, QTextCursor
from PySide6.QtWidgets import QSlider, QWidget
from shiboken6 import isValid

from neurowire.data.kinds import RunningText
from neurowire.errors import NetworkError
from neurowire.gui import theme
from neurowire.gui.document import Document
from neurowire.gui.plots.panel import Panel
from neurowire.gui.refresher import Refresher
from neurowire.gui.widgets.controls import Caption, boxed, button, column, label, row, tip
from neurowire.gui.widgets.painted import Painted
from neurowire.gui.widgets.splitter import side_by_side
from neurowire.gui.writing import faces
from neurowire.gui.writing.pages import TextPage
from neurowire.gui.writing.sample import NOT_READY
from neurowire.live.session import LiveSession
from neurowire.live.writing import Continuation, Continuer, opening
from neurowire.model.generation import USUAL_LENGTH, USUAL_TEMPERATURE, tempered

_MOST_BARS = 30
_TOKENS_AT_A_TIME = 4
_PAUSE = 0.03  # seconds from one lot of tokens to the next, at least, so that a small network can be watched
_HOTTEST = 2
_NOTCHES = 20  # of the slider, for each degree
_TEMPERATURE_HELP = (
    "At 1, each token is drawn with the network’s own chances. Lower favours the likeliest, and 0 always takes it. "
    "Higher evens the chances out."
)


class NextTokenBars(Painted):
    picked = Signal(int)  # a place among the bars

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place = int((self.place_of(event).y() - self.box.top()) // faces.BAR_HEIGHT)
        if event.button() == Qt.MouseButton.LeftButton and 0 <= place < self.box.height() // faces.BAR_HEIGHT:
            self.picked.emit(place)


class WritingTab(QWidget):
    def __init__(self, document: Document, refresher: Refresher, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        assert isinstance(document.preparation, RunningText)
        self._document = document
        self._preparation = document.preparation
        self._continuer = Continuer()  # used only on the engine's thread
        case = document.focus.case
        self._so_far = Continuation(opening(document.data) if case is None else self._preparation.text_of(case))
        self._left = 0  # tokens still to write
        self._is_asking = False
        self._must_ask_again = False  # because the weights may have changed since
        self._offered: list[int] = []  # the tokens that the bars stand for
        self._make_the_widgets()
        self.page.add(self._so_far.prompt, theme.INK)
        self.page.moveCursor(QTextCursor.MoveOperation.End)
        self.page.textChanged.connect(self._typed)
        self.page.cursorPositionChanged.connect(self._type_in_ink)
        self.temperature.valueChanged.connect(self._change_the_temperature)
        self.bars.picked.connect(self._pick)
        QShortcut(QKeySequence("Ctrl+Return"), self, self._go_or_stop, context=Qt.ShortcutContext.WindowShortcut)
        refresher.follow(self, lambda: document.snapshot, self._ask)
        self._show_state()

    def _make_the_widgets(self) -> None:
        noun = self._preparation.tokens.noun
        self.page = TextPage(is_editable=True)
        self.page.setPlaceholderText("Type the start of a text, and the network goes on from there.")
        self.go = button("Keep writing", self._go_or_stop, "primary")
        self.go.setToolTip(tip(f"Write {USUAL_LENGTH} more {noun}s (Ctrl+Enter)."))
        self.one = button(f"One {noun}", lambda: self._write(1), "small")
        self.again = button("Take back", self._take_back, "small")
        self.again.setToolTip(tip("Remove what the network has added since you last typed."))
        self.note = Caption(role="muted")
        buttons = row(self.go, self.one, self.again, (self.note, 1), spacing=6)
        self._text = Panel("Your text", boxed(column((self.page, 1), buttons, spacing=4)))
        self._text.more.hide()
        self.page.setAccessibleName("Text to continue")

        self.bars = NextTokenBars()
        self.bars.setCursor(Qt.CursorShape.PointingHandCursor)
        self.bars.setToolTip(tip(f"Click a {noun} to add it. The dark tick is its chance at a temperature of 1."))
        self.temperature = QSlider(Qt.Orientation.Horizontal)
        self.temperature.setMaximum(_HOTTEST * _NOTCHES)
        self.temperature.setValue(round(USUAL_TEMPERATURE * _NOTCHES))
        self.temperature.setAccessibleName("Temperature")
        self.temperature.setToolTip(tip(_TEMPERATURE_HELP))
        self._degrees = label()
        self._degrees.setMinimumWidth(theme.px(32))
        heat = boxed(row(label("Temperature", "muted"), (self.temperature, 1), self._degrees))
        heat.setAccessibleName("Temperature setting")
        self._next = Panel(f"The next {noun}", boxed(column((self.bars, 1), heat, spacing=2)))
        self.setLayout(row(side_by_side("try it", (self._text, 3), (self._next, 2))))

    @property
    def _heat(self) -> float:
        return self.temperature.value() / _NOTCHES

    def showEvent(self, event: QShowEvent) -> None:
        self._send_through_the_canvas()

    def _send_through_the_canvas(self) -> None:
        ids = [*self._preparation.prompt_ids(self._so_far.prompt), *self._so_far.added]
        self._document.look(case=self._preparation.example_of(ids))

    def _type_in_ink(self) -> None:
        """Even in the middle of what the network wrote."""
        if not self.page.textCursor().hasSelection():
            self.page.setCurrentCharFormat(self.page.look(theme.INK))

    def _typed(self) -> None:
        if (text := self.page.toPlainText()) != self._so_far.prompt + self._so_far.text:
            self._start_from(Continuation(text))

    def _start_from(self, so_far: Continuation) -> None:
        self._left = 0
        self._so_far = so_far
        self._ask()
        self._send_through_the_canvas()
        self._show_state()

    def _take_back(self) -> None:
        with QSignalBlocker(self.page):
            self.page.clear()
            self.page.add(self._so_far.prompt, theme.INK)
        self._start_from(Continuation(self._so_far.prompt))

    def _pick(self, place: int) -> None:
        if place < len(self._offered) and self._so_far.chances is not None:
            longer = self._so_far.followed_by([self._offered[place]], self._preparation.tokens)
            self._show_text(longer)
            self._start_from(longer)

    def _go_or_stop(self) -> None:
        if self._left:
            self._document.deeds["write"] += bool(self._so_far.added)
            self._start_from(Continuation(self._so_far.prompt, self._so_far.added, self._so_far.text))
        else:
            self._write(USUAL_LENGTH)

    def _write(self, tokens: int) -> None:
        self._left = tokens
        self._show_state()
        self._ask()

    def _ask(self) -> None:
        """For more tokens or, with none left to write, for the chances of the next. One question is out at a time."""
        self._must_ask_again = self._is_asking
        if self._is_asking:
            return
        self._is_asking = True
        asked = self._so_far
        most = min(self._left, _TOKENS_AT_A_TIME)
        heat = self._heat
        continuer = self._continuer

        def carry_on(live: LiveSession) -> Continuation | NetworkError:
            try:
                return continuer.carry_on(*live.shown_weights(), asked, most, heat)
            except NetworkError as error:
                return error

        self._document.engine.later(carry_on, functools.partial(self._receive, asked, time.perf_counter()))

    def _receive(self, asked: Continuation, asked_at: float, reply: Continuation | NetworkError) -> None:
        if not isValid(self):  # the widgets have been made again meanwhile
            return
        self._is_asking = False
        if asked is not self._so_far:
            self._ask()
        elif isinstance(reply, NetworkError):
            self._left = 0
            self._next.explain_empty(NOT_READY if self._document.lowered.blocker else str(reply))
        else:
            self._advance_to(reply)
            if self._left or reply.chances is None or self._must_ask_again:
                QTimer.singleShot(round(1000 * max(0, asked_at + _PAUSE - time.perf_counter())), self, self._ask)
        self._show_state()

    def _advance_to(self, reply: Continuation) -> None:
        written = len(reply.added) - len(self._so_far.added)
        self._left = max(0, self._left - written)
        self._show_text(reply)
        self._so_far = reply
        self._show_chances()
        if written and not self._left:
            self._document.deeds["write"] += 1
            self._send_through_the_canvas()

    def _show_text(self, longer: Continuation) -> None:
        if new := longer.text[len(self._so_far.text) :]:
            with QSignalBlocker(self.page):
                self.page.add(new, theme.ACCENT_DARK)
                self.page.moveCursor(QTextCursor.MoveOperation.End)
            self._type_in_ink()

    def _change_the_temperature(self) -> None:
        if not self._heat:
            self._document.deeds["cool"] += 1
        self._show_chances()

    def _show_chances(self) -> None:
        self._degrees.setText(f"{self._heat:.2f}")
        if (own := self._so_far.chances) is None:
            return
        chances = tempered(own, self._heat)
        self._offered = faces.likeliest(own, _MOST_BARS)
        names = [self._preparation.tokens.name(token) for token in self._offered]
        self._next.explain_empty(None)
        self._next.more.hide()
        ticks = [] if self._heat == 1 else own[self._offered].tolist()
        self._next.caption.setText("click one to add it" + ("; a tick is its chance at temperature 1" if ticks else ""))
        self.bars.show_face(faces.bars_face(names, chances[self._offered].tolist(), ticks))
        self.bars.setAccessibleName(f"Likeliest next: {', '.join(names[:5])}")

    def _show_state(self) -> None:
        is_ready = self._document.lowered.blocker is None
        self.go.setText("Stop" if self._left > 1 else "Keep writing")
        self.go.setEnabled(is_ready)
        self.one.setEnabled(is_ready and self._left <= 1)
        self.again.setEnabled(bool(self._so_far.added))
        self.note.setText(self._preparation.remark_on(self._so_far.prompt, len(self._so_far.added)))
