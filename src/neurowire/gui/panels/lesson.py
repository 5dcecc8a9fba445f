"""A lesson beside the canvas. Each step ticks itself off when it has really been done."""

from collections.abc import Callable

from PySide6.QtCore import QCoreApplication, QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from neurowire.gui import theme
from neurowire.gui.document import Document
from neurowire.gui.panels.nerve_cell import NerveCell
from neurowire.gui.widgets.controls import boxed, button, column, explained, label, row, scrolling, tip
from neurowire.lessons.attempt import Attempt
from neurowire.lessons.facts import Situation


class LessonPanel(QWidget):
    closed = Signal()
    next_requested = Signal()

    def __init__(self, document: Document, attempt: Attempt, tab: Callable[[], str], has_next: bool) -> None:
        super().__init__()
        self._document = document
        self._tab = tab
        self.attempt = attempt
        lesson = attempt.lesson
        self.figure = NerveCell() if lesson.figure else None
        if self.figure:
            self.figure.did.connect(lambda deed: document.deeds.update([deed]))
        self._rows = [
            (label(), label(step.do, wrap=True), label(step.why, "muted", wrap=True)) for step in lesson.steps
        ]
        steps = []
        for (mark, do, why), step in zip(self._rows, lesson.steps, strict=True):
            mark.setFixedWidth(theme.px(16))
            mark.setAlignment(Qt.AlignmentFlag.AlignTop)
            why.setToolTip(explained(step.why))
            steps.append(row(mark, (column(do, why, spacing=2), 1), spacing=4))
        self._introduction = label(lesson.introduction, "muted", wrap=True)
        self._conclusion = label(lesson.conclusion, wrap=True)
        self.next = button("Next lesson", self.next_requested.emit, "primary")
        self._end = boxed(column(self._conclusion, self.next))
        self.next.setVisible(has_next)
        body = column(self._introduction, *steps, self._end, None, spacing=7, margins=(0, 0, 8, 6))
        self._area = scrolling(boxed(body))
        close = button("×", self.closed.emit, "link")
        close.setAccessibleName("Close the lesson")
        close.setToolTip(tip("Close the lesson"))
        self.heading = row((label(lesson.title, "heading", wrap=True), 1), spacing=0)
        still = [self.figure] if self.figure else []  # it is clicked on, so it must not scroll from under the pointer
        head = row((self.heading, 1), close, spacing=0)
        self.setLayout(column(head, *still, self._area, spacing=4, margins=(12, 6, 2, 0)))
        self._show_steps()

    def check(self) -> None:
        document = self._document
        if not (snapshot := document.snapshot):
            return
        rows = document.status.epoch_rows
        selected = {node.name for node in document.selection.nodes}
        epochs = document.status.examples_trained / rows
        now = Situation(
            document.network,
            document.settings,
            snapshot,
            selected,
            self._tab(),
            document.stage or "",
            epochs,
            document.deeds,
        )
        if self.attempt.advance(now):
            self._show_steps()

    def _show_steps(self) -> None:
        done = self.attempt.done
        for place, (mark, do, why) in enumerate(self._rows):
            mark.setText("✓" if place < done else "●" if place == done else "○")
            mark.setProperty("role", "done" if place <= done else "muted")
            do.setProperty("role", "heading" if place == done else "muted")
            why.setVisible(done - 1 <= place <= done < len(self._rows))  # a step's words are about what it brought up
            for widget in (mark, do):
                widget.style().polish(widget)
        finished = done == len(self._rows)
        self._introduction.setVisible(done < 1 + bool(self.figure))
        self._end.setVisible(finished)
        if self.figure:
            self.figure.setVisible(not finished)
        self._scroll_soon()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._scroll_soon()

    def _scroll_soon(self) -> None:
        QTimer.singleShot(0, self, self._scroll_to_the_step)  # once the words have been wrapped again

    def _scroll_to_the_step(self) -> None:
        done = self.attempt.done
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        if done == len(self._rows):
            self._area.ensureWidgetVisible(self._end, 0, 10)
        elif done:  # the first step follows the introduction, which is to be read first
            _, do, why = self._rows[done]
            self._area.ensureWidgetVisible(why, 0, 10)
            self._area.ensureWidgetVisible(do, 0, 10)
