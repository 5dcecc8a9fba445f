"""The lesson's column: where the student is, the step, and the buttons that move between steps."""

import functools
import html
import itertools

from PySide6.QtCore import QBuffer, QEvent, QObject, Qt
from PySide6.QtGui import QImage, QImageReader
from PySide6.QtWidgets import QApplication, QPushButton, QScrollArea, QWidget

from neurowire.gui import theme
from neurowire.gui.lesson.pages import LessonPage, StepPage
from neurowire.gui.lesson.progress_strip import ProgressStrip
from neurowire.gui.lesson.prose import Prose
from neurowire.gui.widgets.controls import Caption, as_a_button, boxed, column, row, rule, tip
from neurowire.lessons import facts, moves
from neurowire.lessons.attempt import Attempt
from neurowire.lessons.facts import Situation
from neurowire.lessons.format import LessonStep

_WIDTH = 420  # pixels, at the normal size of text
_MOST_SHARE = 0.38  # of the window's width
_NARROWEST = 340  # that holds the buttons
_MARGIN = 22
_SCROLL_BAR = 10
_LETTERS = 22  # the column is at least this many times as wide as its font is large


def _button(words: str, role: str = "", explanation: str = "") -> QPushButton:
    made = QPushButton(words)
    as_a_button(made, role)
    if explanation:
        made.setToolTip(tip(explanation))
    return made


def _can_be_shown(step: LessonStep) -> bool:
    """Not if its author has left the way to the lesson, and it asks for something that no move brings about."""
    if step.show_me is not None:
        return bool(step.show_me) or not step.done
    return all(facts.split(name)[0] in (*moves.VERBS, *moves.OUTCOMES) for name in step.done)


class LessonColumn(QWidget):
    def __init__(self, attempt: Attempt, name: str, beside: QWidget) -> None:
        """`name` is such as "Lesson 5". It takes a share of the width of `beside`."""
        super().__init__()
        self.attempt = attempt
        self._name = name
        self._beside = beside
        self._state: object = None
        self._size = 0  # of the page's font, which never grows within a step, so that the words stay where they are
        self.page: LessonPage | None = None
        self.picture = functools.cache(self._read_picture)
        self.where = Caption(role="muted")
        self.again = _button("Start step again", "link", "Put the network back as it was when this step began.")
        self.leave = _button("✕", "link", "Leave the lesson. Your place in it is kept.")
        self.leave.setAccessibleName("Leave the lesson")
        self.title = Prose(self.picture, is_bold=True)
        self.title.words = html.escape(attempt.lesson.title)
        self.strip = ProgressStrip()
        self.area = QScrollArea(widgetResizable=True)
        self.area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.back = _button("Back", explanation="Go to the step before.")
        self.hint = _button("Hint")
        self.show_me = _button("Show me", explanation="Watch this step being done.")
        self.forward = _button("Continue", "primary")
        head = row((self.where, 1), self.again, self.leave, spacing=0)
        self._buttons = boxed(row(self.back, self.hint, self.show_me, None, self.forward, spacing=6))
        self._had_focus = False
        parts = head, self.title, 2, self.strip, 8, (self.area, 1), 6, self._buttons
        self.setLayout(
            row((boxed(column(*parts, spacing=3, margins=(_MARGIN, 8, _MARGIN, 14))), 1), rule(True), spacing=0)
        )
        self._take_a_share()
        beside.installEventFilter(self)
        self.area.installEventFilter(self)
        self.forward.installEventFilter(self)

    def _read_picture(self, name: str) -> QImage:
        content = QBuffer()
        content.setData(self.attempt.lesson.picture(name))
        reader = QImageReader(content)
        reader.setAutoTransform(True)  # a phone's photograph is stored on its side
        return reader.read()

    @property
    def _room(self) -> int:
        return self.width() - 2 * _MARGIN - 1

    def _take_a_share(self) -> None:
        share = min(theme.px(_WIDTH), round(_MOST_SHARE * self._beside.width()))
        self.setFixedWidth(max(share, theme.px(_NARROWEST)))
        self.title.fit(self._room, min(theme.px(23), self._room // 18))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self.forward:  # a double click on Continue must not skip the step that it leads to
            return event.type() == QEvent.Type.MouseButtonDblClick and not self.attempt.is_settled
        if event.type() == QEvent.Type.Resize:
            if watched is self._beside:
                self._take_a_share()
            self._size = 0
            self.fit()
        return False

    def turn_to(self, page: LessonPage) -> None:
        self.page = page
        self._state = None
        self._size = 0
        focus = QApplication.focusWidget()
        if focus and (self.area.isAncestorOf(focus) or focus in (self.again, self.leave)):
            self.forward.setFocus()
        if old := self.area.takeWidget():
            old.deleteLater()
        self.area.setWidget(page)

    def _order_the_keyboard(self, page: LessonPage) -> None:
        order = [self.again, self.leave, *page.in_reading_order(), self.back, self.hint, self.show_me, self.forward]
        stops = [one for one in order if one.focusPolicy() != Qt.FocusPolicy.NoFocus]
        for first, second in itertools.pairwise(stops):
            QWidget.setTabOrder(first, second)

    def show_state(self, situation: Situation | None) -> None:
        attempt = self.attempt
        step = attempt.step
        count = len(attempt.records)
        self.where.setText(f"{self._name}  ·  " + (f"step {attempt.place + 1} of {count}" if step else "the end"))
        self.strip.show_marks([record.mark for record in attempt.records], attempt.place)
        is_open = step is not None and step.kind != "read" and not attempt.is_settled
        self.again.setVisible(step is not None)
        self.back.setEnabled(attempt.place > 0)
        self.hint.setVisible(bool(step and step.hints and attempt.offers_hints))
        self.hint.setEnabled(bool(step and len(attempt.hints_shown) < len(step.hints)))
        self.show_me.setVisible(bool(is_open and step and _can_be_shown(step)))
        if step:
            self.show_way_forward("Skip" if is_open else "Continue", is_primary=not is_open)
        if self.page and (state := self.page.show_state(situation)) != self._state:
            self._state = state
            self.fit()
            self._order_the_keyboard(self.page)
            self._pass_the_keyboard_on()

    def _pass_the_keyboard_on(self) -> None:
        """From Continue to the box for an answer, and from a right answer to Continue."""
        step = self.attempt.step
        focus = QApplication.focusWidget()
        if not (step and step.ask and focus and isinstance(self.page, StepPage)):
            return
        if self.attempt.is_settled and focus in (self.page.number, self.page.check):
            self.forward.setFocus()
        elif step.number and not self.attempt.is_settled and focus is self.forward:
            self.page.number.setFocus()

    def show_at_work(self, is_at_work: bool) -> None:
        """While the lesson is busy with the network, and would take no notice of a click."""
        if is_at_work:
            self._had_focus = self._buttons.isAncestorOf(QApplication.focusWidget() or self)
            self.where.setText(f"{self._name}  ·  working…")
        for one in (self.again, self._buttons):
            one.setEnabled(not is_at_work)
        if not is_at_work and self._had_focus:
            self._had_focus = False
            self.forward.setFocus()
            self._pass_the_keyboard_on()

    def show_way_forward(self, words: str, is_primary: bool = True) -> None:
        forward = self.forward
        forward.setText(words)
        role = "primary" if is_primary else ""
        if role != forward.property("role"):
            forward.setProperty("role", role)
            forward.setToolTip("" if is_primary else tip("Go on without doing this step. It is marked as skipped."))
            forward.style().polish(forward)

    def fit(self) -> None:
        """The page takes the largest font at which it need not scroll, and gives up its fuller forms for that."""
        page = self.page
        if not page or self._state is None:
            return
        largest = self._size or min(theme.px(17), self.width() // _LETTERS)
        smallest = min(largest, max(14, theme.px(12)))
        comfortable = max(smallest, largest - 2)
        for least in (comfortable, smallest):
            for _ in page.layouts():
                for size in range(largest, least - 1, -1):
                    if page.fit(self._room, size) <= self.area.height():
                        self._size = size
                        return
        self._size = smallest
        page.fit(self._room - theme.px(_SCROLL_BAR), smallest)
