"""What the lesson's column holds between its title and its buttons: a step, or the closing page."""

import functools
import html
from collections.abc import Callable, Iterator

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFrame, QLineEdit, QPushButton, QWidget

from neurowire.gui import theme
from neurowire.gui.lesson.prose import Prose
from neurowire.gui.widgets.controls import as_a_button, boxed, button, column, label, row
from neurowire.lessons.attempt import Attempt
from neurowire.lessons.facts import Situation
from neurowire.lessons.prose import text

Pictures = Callable[[str], QImage]
_SO_ALREADY = "<p>This is so already. It will be ticked off as soon as you try something.</p>"
_PADDING = 14  # pixels inside the card
_CHOICE_PADDING = 10, 7  # across and down


def _marked(words: str, mark: str, colour: str) -> str:
    """The mark goes inside the first paragraph."""
    lead = f'<b style="color: {colour}">{mark}</b>&nbsp; '
    return words.replace("<p>", f"<p>{lead}", 1) if words.startswith("<p>") else lead + words


class ChoiceButton(QPushButton):
    def __init__(self, pictures: Pictures, clicked: Callable[[], object]) -> None:
        super().__init__()
        as_a_button(self, "choice")
        self.clicked.connect(lambda: clicked())
        self.prose = Prose(pictures)
        self.prose.setParent(self)
        self.prose.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.prose.move(*_CHOICE_PADDING)

    def show_choice(self, words: str, is_right: bool | None) -> None:
        """`is_right` is None until it has been tried."""
        self.prose.words = html.escape(words)
        if is_right is not None:
            mark = ("✓", theme.INPUT) if is_right else ("✗", theme.AGAINST_TEXT)
            self.prose.words = _marked(self.prose.words, *mark)
        verdict = {None: "", True: "right", False: "wrong"}[is_right]
        if verdict != self.property("verdict"):
            self.setProperty("verdict", verdict)
            self.style().polish(self)
        self.setAccessibleName(words)
        self.setAccessibleDescription(verdict)

    def fit(self, width: int, size: int) -> None:
        across, down = _CHOICE_PADDING
        self.prose.fit(width - 2 * across, size)
        self.setFixedSize(width, self.prose.height() + 2 * down)


class LessonPage(QWidget):
    def __init__(self, attempt: Attempt) -> None:
        super().__init__()
        self._attempt = attempt

    def show_state(self, situation: Situation | None) -> object:
        """Gives something that differs whenever the page must be fitted again."""
        raise NotImplementedError

    def in_reading_order(self) -> list[QWidget]:
        return self.findChildren(QWidget)

    def layouts(self) -> Iterator[None]:
        """Takes each of its forms in turn, from the fullest to the tightest."""
        yield

    def fit(self, width: int, size: int) -> int:
        """Gives the height that it then needs."""
        raise NotImplementedError


def _height_of(parts: list[QWidget], gap: int) -> int:
    heights = [part.minimumHeight() or part.sizeHint().height() for part in parts if not part.isHidden()]
    return sum(heights) + gap * max(0, len(heights) - 1)


class StepPage(LessonPage):
    chosen = Signal(int)
    answered = Signal(str)
    outgrown = Signal()  # it must be fitted again

    def __init__(self, attempt: Attempt, pictures: Pictures) -> None:
        super().__init__(attempt)
        assert attempt.step
        step = self._step = attempt.step
        self._is_first = attempt.place == 0
        self._leftover = attempt.leftover
        self._is_rereading = False
        self._tries = len(attempt.record.tries)
        self._hints = attempt.record.hints
        self._hint_is_newer = False  # than the last answer
        self.text = Prose(pictures)
        self.task = Prose(pictures, is_bold=True)
        self.detail = Prose(pictures)
        self.feedback = Prose(pictures)
        self.after = Prose(pictures)
        self.choices = [
            ChoiceButton(pictures, functools.partial(self.chosen.emit, place)) for place in range(len(step.choices))
        ]
        self.number = QLineEdit(maxLength=30, placeholderText="Your answer")
        self.number.setAccessibleName("Your answer")
        self.number.returnPressed.connect(self._answer)
        self.check = button("Check", self._answer)
        self._unit = label(step.number.unit if step.number else "")
        self._number_row = boxed(row((self.number, 1), self._unit, self.check))
        self.reread = button("", self._toggle_rereading, "link")
        self._in_the_card: list[QWidget] = [self.task, self.detail, *self.choices, self._number_row, self.feedback]
        self._card = QFrame()
        self._card.setObjectName("task")
        self._card.setLayout(column(*self._in_the_card, spacing=8, margins=(_PADDING,) * 4))
        self._parts: list[QWidget] = [self.text, self.reread, self._card, self.after]
        self.setLayout(column(*self._parts, None, spacing=14))

    def in_reading_order(self) -> list[QWidget]:
        answers = *self.choices, self.number, self.check
        return [self.text, self.reread, self.task, self.detail, *answers, self.feedback, self.after]

    def _answer(self) -> None:
        if self.number.text().strip():
            self.answered.emit(self.number.text())
            self.number.selectAll()

    def _toggle_rereading(self) -> None:
        self._is_rereading = not self._is_rereading
        self.outgrown.emit()

    def show_state(self, situation: Situation | None) -> object:
        attempt = self._attempt
        step = self._step
        rich = functools.partial(text.rich, now=situation)
        self._notice_what_is_new()
        opening = attempt.lesson.introduction if self._is_first else self._leftover
        title = f"<p><b>{html.escape(step.title)}</b></p>" if step.title else ""
        self.text.words = "".join([rich(opening) if opening else "", title, rich(step.text) if step.text else ""])
        self.task.words = rich(task) if (task := step.do or step.ask) else ""
        if step.do:
            is_done = attempt.is_settled
            self.task.words = _marked(self.task.words, *(("✓", theme.INPUT) if is_done else ("○", theme.ACCENT)))
        self.detail.words = (rich(step.why) if step.why else "") + self._challenge_words()
        self._show_choices(situation)
        self.feedback.words = self._feedback_words(situation)
        self.after.words = rich(step.after) if step.after and attempt.is_settled else ""
        if step.number and attempt.is_settled and not self.number.isReadOnly():
            self.number.setText(next((one.answer for one in attempt.record.tries if one.is_right), ""))
        self.number.setReadOnly(attempt.is_settled)
        self.check.setVisible(not attempt.is_settled)
        return attempt.is_settled, [prose.words for prose in self.findChildren(Prose)]

    def _notice_what_is_new(self) -> None:
        record = self._attempt.record
        if (record.hints, len(record.tries)) != (self._hints, self._tries):
            self._hint_is_newer = record.hints != self._hints
            self._is_rereading = False
        self._hints = record.hints
        self._tries = len(record.tries)

    def _show_choices(self, situation: Situation | None) -> None:
        attempt = self._attempt
        tried = {one.answer for one in attempt.record.tries}
        for shown, choice in zip(self.choices, self._step.choices, strict=True):
            is_known = attempt.is_settled if choice.right else text.with_facts_named(choice.text) in tried
            shown.show_choice(text.plain(choice.text, situation), choice.right if is_known else None)

    def _challenge_words(self) -> str:
        challenge = self._step.challenge
        if not challenge:
            return ""
        best = self._attempt.record.best
        sentences = []
        if best is not None:
            sentences.append(f"Your best so far: <b>{html.escape(challenge.in_words(best))}</b>.")
        if challenge.beat is not None:
            is_beaten = self._attempt.has_beaten_the_mark
            mark = html.escape(challenge.in_words(challenge.beat))
            sentences.append("You beat the mark!" if is_beaten else f"The mark to beat: {mark}.")
        return f"<p>{' '.join(sentences)}</p>" if sentences else ""

    def _feedback_words(self, situation: Situation | None) -> str:
        attempt = self._attempt
        reply = attempt.reply_shown
        if attempt.hints_shown and attempt.offers_hints and (self._hint_is_newer or not reply):
            return _marked(text.rich(attempt.hints_shown[-1], situation), "Hint:", theme.NOTE)
        if not reply:
            return _SO_ALREADY if attempt.holds_already and not self._step.challenge else ""
        words = text.rich(reply.words, situation)
        if self.choices:
            return words
        return _marked(words, *(("✓", theme.INPUT) if reply.is_right else ("✗", theme.AGAINST_TEXT)))

    def layouts(self) -> Iterator[None]:
        """What has been answered gives its room to the explanation: first the other choices, and then the text."""
        for prose in (self.text, self.task, self.detail, self.feedback, self.after):
            prose.setVisible(bool(prose.words))
        for choice in self.choices:
            choice.show()
        self._number_row.setVisible(self._step.number is not None)
        self._card.setVisible(bool(self.task.words))
        self.reread.hide()
        if self.choices and self._attempt.is_settled and self.feedback.words:
            yield
            for choice in self.choices:
                choice.setVisible(choice.property("verdict") == "right")
        yield
        if self.text.words and (self.feedback.words or self.after.words):
            self.reread.show()
            self.reread.setText("‹  Back to the explanation" if self._is_rereading else "›  Read the step again")
            for prose in (self.feedback, self.after) if self._is_rereading else (self.text,):
                prose.hide()
            yield

    def fit(self, width: int, size: int) -> int:
        inner = width - 2 * _PADDING
        for prose in (self.text, self.after):
            prose.fit(width, size)
        for prose in (self.task, self.detail, self.feedback):
            prose.fit(inner, size)
        for choice in self.choices:
            choice.fit(inner, size)
        if self._step.number and self._unit.font().pixelSize() != size:
            self.number.setStyleSheet(f"font-size: {size}px")
            self._unit.setFont(theme.font(size))
        self._card.setFixedSize(width, _height_of(self._in_the_card, 8) + 2 * _PADDING)
        return _height_of(self._parts, 14)


class ClosingPage(LessonPage):
    revisited = Signal(int)  # the place of a step

    def __init__(self, attempt: Attempt, pictures: Pictures, offers: list[QPushButton]) -> None:
        super().__init__(attempt)
        self.text = Prose(pictures)
        self.tally = Prose(pictures)
        self._skipped = [place for place, record in enumerate(attempt.records) if record.mark == "skipped"]
        self._parts: list[QWidget] = [self.text, self.tally]
        if self._skipped:
            first = self._skipped[0]
            offers = [button(f"Go back to step {first + 1}", lambda: self.revisited.emit(first)), *offers]
        self.offers = {offer.text(): offer for offer in offers}
        self._parts.append(boxed(column(*offers, spacing=6)))
        self.setLayout(column(*self._parts, None, spacing=14))

    def show_state(self, situation: Situation | None) -> object:
        attempt = self._attempt
        parts = attempt.leftover, attempt.lesson.conclusion
        self.text.words = "".join(text.rich(part, situation) for part in parts if part)
        if self._skipped:
            *others, last = (str(place + 1) for place in self._skipped)
            steps = f"steps {', '.join(others)} and {last}" if others else f"step {last}"
            self.tally.words = f"<b>You skipped {steps}.</b>"
        else:
            self.tally.words = _marked("<b>You did every step.</b>", "✓", theme.INPUT)
        return self.text.words

    def fit(self, width: int, size: int) -> int:
        self.text.setVisible(bool(self.text.words))
        for prose in (self.text, self.tally):
            prose.fit(width, size)
        return _height_of(self._parts, 14)
