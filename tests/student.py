"""Someone who takes any lesson through the real window, and notes whatever is clipped, scrolls or is not there."""

import numpy as np
from PySide6.QtCore import QPoint, QRect
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLabel, QScrollArea, QWidget

from neurowire.gui.lesson import finding
from neurowire.gui.lesson.pointing import is_made_already, pointer_for
from neurowire.gui.lesson.prose import Prose
from neurowire.gui.lesson.watching import situation_in
from neurowire.gui.widgets.number_box import NumberBox
from neurowire.gui.workbench.tab_page import TabPage
from neurowire.lessons.screen import Pointer, Show, wire_ends

TURNS = 150  # of 10 ms, for which a task is given to tick itself off


class Student:
    def __init__(self, user, photograph=lambda name: None):
        self.user = user
        self.photograph = photograph
        self.faults = []
        self.shown = []  # the numbers of the steps that it needed Show me for

    guide = property(lambda self: self.user.window.lessons.guide)
    attempt = property(lambda self: self.guide.attempt)
    column = property(lambda self: self.guide.stage.column)
    page = property(lambda self: self.column.page)

    def start(self, lesson):
        self.user.window.lessons.start(lesson)
        self.rest()

    def wait(self, condition):
        for _ in range(30_000):
            if condition():
                return
            self.user.qtbot.wait(2)
        raise TimeoutError(f"At step {self.attempt.place + 1}")

    def rest(self):
        """Until the lesson has done what it was asked, and has looked at the result."""
        for _ in range(2):
            self.wait(lambda: not self.guide.is_busy and self.user.work.isVisible() and self.user.work.updatesEnabled())
            self.user.document.engine.ask(lambda live: None)
            self.user.work.refresher.tick()
            QApplication.processEvents()
            self.guide.look()
        self.wait(lambda: not self.guide.is_busy)

    def press(self, button):
        assert button.isEnabled()
        self.user.click(button)
        if self.guide:
            self.rest()

    def complete(self):
        while step := self.attempt.step:
            place = self.attempt.place
            self.inspect("start")
            while self.column.hint.isVisible() and self.column.hint.isEnabled():
                self.press(self.column.hint)
                self.inspect(f"hint {self.attempt.record.hints}")
            if step.choices:
                self._choose(step)
            elif step.number:
                self._answer(step.number)
            elif step.done:
                self._do(step)
            if self.attempt.place == place:
                if step.kind != "read":
                    self.inspect("done")
                if not self.attempt.is_settled:
                    self._note(f"it was not ticked off. Unmet: {step.unmet(self._situation())}")
                self.press(self.column.forward)
        self.inspect("end")

    def _situation(self):
        self.wait(lambda: situation_in(self.user.work))
        return self.attempt.since_the_step_began(situation_in(self.user.work))

    # Answering

    def _choose(self, step):
        for place in sorted(range(len(step.choices)), key=lambda place: step.choices[place].right):
            if not self.attempt.is_settled:
                self.press(self.page.choices[place])
                assert self.attempt.reply.words == step.choices[place].why
                if not step.choices[place].right:
                    self.inspect(f"wrong {place + 1}")

    def _answer(self, question):
        def type_in(number):
            self.user.fill(self.page.number, f"{number:.6f}")
            self.rest()

        now = self._situation()
        right = question.expected(now, question.unit)
        if right is None:
            self._note(f'the fact "{question.fact}" has no value')
            return
        wrong = [(one.expected(now, question.unit), one.why) for one in question.wrong]
        for count, (number, why) in enumerate([*wrong, (right + 12345, question.otherwise)], 1):
            if number is None or abs(number - right) <= question.within:
                self._note(f"its wrong answer {count} is unknown, or counts as right")
                continue
            type_in(number)
            if self.attempt.reply.words != why:
                self._note(f"its wrong answer {count} gets another's explanation")
            self.inspect(f"wrong {count}")
        type_in(right)

    # Doing

    def _do(self, step):
        place = self.attempt.place
        gestures = [self._gesture_for(move) for move in step.solution]
        if gestures and all(gestures):
            for gesture in gestures:
                if not self.attempt.records[place].is_done and gesture() is False:
                    break
                self.rest()
            else:
                self._wait_for_the_tick(place)
        if not self.attempt.records[place].is_done and self.column.show_me.isVisible():
            self.shown.append(place + 1)
            self.press(self.column.show_me)
            self._wait_for_the_tick(place)

    def _wait_for_the_tick(self, place):
        for _ in range(TURNS):
            if self.attempt.records[place].is_done:
                break
            self.user.qtbot.wait(10)
        self.rest()

    def _gesture_for(self, move):
        """None if no general rule gives one. A gesture gives False if what it needs is not in sight."""
        pointer = pointer_for(move)
        if move.verb in ("selected", "tab", "view", "stage", "press", "untrained", "command") and pointer:
            return lambda: self._click(pointer)
        if move.verb == "did" and move.about in ("nudge", "spike"):
            figure = Pointer(kind="panel", about="figure")
            return lambda: all(self._click(figure) for _ in range(1 if move.about == "nudge" else 3))
        if move.verb == "page" and pointer:
            return lambda: self._click(pointer, self.user.double_click)
        if move.verb == "wire":
            return lambda: self._wire(move, pointer)
        if move.verb in ("weight", "bias"):
            return lambda: self._drag_weight(move, pointer)
        if move.verb in ("option", "setting"):
            return lambda: self._fill(move, pointer)
        if move.verb == "train" and move.value is True:
            return self._train
        return None

    def _box(self, pointer):
        spot = finding.find(self.user.work, pointer)
        box = spot.within(self.user.work) if spot else QRect()
        return box.translated(self.user.at(self.user.work, QPoint()))

    def _click(self, pointer, click=None):
        box = self._box(pointer)
        if not box.isEmpty():
            (click or self.user.click)(box.center())
        return not box.isEmpty()

    def _wire(self, move, pointer):
        if is_made_already(move, self.user.network):
            return True
        if self._box(pointer).isEmpty():
            return False
        if move.value:
            self.user.connect(*wire_ends(move.about))
        else:
            self._click(pointer)
            self.user.press("Del")
        return is_made_already(move, self.user.network)

    def _drag_weight(self, move, pointer):
        """A double click lets its number be typed."""
        if not self._click(pointer, self.user.double_click) or not isinstance(QApplication.focusWidget(), NumberBox):
            return False
        self.user.press("Ctrl+A")
        self.user.type(str(move.value))
        return True

    def _fill(self, move, pointer):
        work = self.user.work
        if move.verb == "option":
            block = move.about.rpartition(".")[0]
            if self.user.selected() != {block} and not self._click(Pointer(kind="block", about=block)):
                return False
            self.rest()
        field = (work.inspector if move.verb == "option" else work.training).form.fields.get(pointer.about)
        if not field or not field.isVisible():
            return False
        if isinstance(field, QComboBox):
            field.setFocus()
            self.user.press("Space", "Home", *["Down"] * field.findData(move.value), "Return")
        elif isinstance(field, NumberBox):
            self.user.fill(field, str(move.value))
        return isinstance(field, QComboBox | NumberBox)

    def _train(self):
        """At full speed, until the step is ticked off or the run ends."""
        place = self.attempt.place
        document = self.user.document
        if not self._click(Pointer(kind="control", about="train")):
            return False
        document.engine.tell(lambda live: live.set_pace(np.inf))
        document.engine.ask(lambda live: None)
        document.engine.ask(lambda live: None)
        self.wait(lambda: self.attempt.records[place].is_done or not document.status.running)
        if document.status.running and document is self.user.document:
            self._click(Pointer(kind="control", about="train"))
        return True

    # Looking

    def _note(self, fault):
        fault = f"step {self.attempt.place + 1}: {fault}"
        if fault not in self.faults:
            self.faults.append(fault)

    def inspect(self, state):
        QApplication.processEvents()
        self.guide.stage.rings.follow()
        self.photograph(f"{self.attempt.place + 1:02} {state}")
        if excess := self.column.area.verticalScrollBar().maximum():
            self._note(f"the column scrolls by {excess} pixels ({state})")
        if self.user.window.minimumSizeHint().width() > self.user.window.width():
            self._note("the window is too narrow for it")
        is_staged = self.attempt.lesson.shown_at(self.attempt.place) != Show()
        for widget in (self.user.work if is_staged else self.column).findChildren(QWidget):
            if widget.isVisible() and (fault := _clipping_of(widget, self.user.work)):
                self._note(fault)
        if self.user.work.banner.isVisible() and "as this step needs" in self.user.work.banner.message.text():
            self._note(self.user.work.banner.message.text())
        if is_staged:
            self._inspect_the_stage(state)

    def _inspect_the_stage(self, state):
        canvas = self.user.canvas
        if canvas.isVisible() and not canvas.shows_all:
            self._note("not all of the network is in sight")
        for pointer in self.guide.stage.pointers:
            item = self.user.item(pointer.about) if pointer.kind == "bias" else None
            if item and canvas.isVisible() and item.bias_pill.isEmpty():
                self._note(f"the bias of {pointer.about} is not drawn")
        step = self.attempt.step
        lost = [one for one in self.guide.stage.pointers if self._box(one).isEmpty() and one not in self.attempt.hidden]
        # Of a task's pointers, the later may be at what the first brings up.
        if lost and (step.kind != "task" or step.point[0] in lost) and not (step.done and state == "done"):
            self._note(f"nothing is in sight to point at for {', '.join(f'{one.kind} {one.about}' for one in lost)}")


def _clipping_of(widget, work):
    if isinstance(widget, TabPage):
        across, down = widget.horizontalScrollBar().maximum(), widget.verticalScrollBar().maximum()
        return (across or down) and f"the {work.tab_name} tab lacks {across} pixels across and {down} down"
    if isinstance(widget, QScrollArea) and widget.horizontalScrollBar().maximum():
        return f"a panel lacks {widget.horizontalScrollBar().maximum()} pixels across"
    if isinstance(widget, Prose):
        size = widget.document().size()
        is_cut = size.width() > widget.width() + 1 or size.height() > widget.height()
        words = widget.toPlainText()
    elif isinstance(widget, QAbstractButton) and not widget.hasHeightForWidth():
        words = widget.text()
        is_cut = widget.fontMetrics().horizontalAdvance(words.replace("&&", "&")) > widget.width()
    elif type(widget) is QLabel and widget.text():
        words = widget.text()
        if widget.wordWrap():
            is_cut = widget.heightForWidth(widget.width()) > widget.height() + 2
        else:
            is_cut = widget.fontMetrics().horizontalAdvance(words) > widget.width() + 1
    else:
        return None
    return is_cut and f'"{words[:40]}" is cut off'
