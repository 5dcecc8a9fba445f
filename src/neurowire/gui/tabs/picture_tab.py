"""The Try it tab for pictures: write digits or drop a picture, and see what the network receives and makes of it."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from neurowire.arrays import Array
from neurowire.data.kinds import Pictures
from neurowire.gui import hand_edits
from neurowire.gui.canvas.faces import example_face
from neurowire.gui.dialogs.chooser import Choice, Chooser
from neurowire.gui.document import Document
from neurowire.gui.kinds import target_display
from neurowire.gui.plots.pad import MarkBox, Pad
from neurowire.gui.plots.panel import Panel
from neurowire.gui.refresher import Refresher
from neurowire.gui.widgets.controls import action_button, boxed, button, column, label, row
from neurowire.gui.widgets.painted import Painted
from neurowire.gui.widgets.splitter import side_by_side
from neurowire.live.session import LiveSession

if TYPE_CHECKING:
    from PIL.Image import Image

    from neurowire.project.digit_reading import Mark


_NO_ANSWER = "What the network makes of it will appear here."
_NOT_A_DIGIT = (
    "This is not a digit. The network has only ever seen digits, so it must still choose one of the ten, and it may "
    "seem very sure."
)


def _lay_out(tab: QWidget, given: Panel, received: Panel, answer: Panel) -> None:
    tab.setLayout(row(side_by_side("picture", (given, 45), (received, 18), (answer, 37))))


class NoPictureTab(QWidget):
    """For pictures of any numbers, which no picture's file can be made into."""

    def __init__(self, document: Document, refresher: Refresher, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        explanations = {
            "Your picture": "A picture can be tried here once the network has pictures of bytes as its data.",
            "It receives": "Your picture, resized.",
            "Its answer": _NO_ANSWER,
        }
        panels = []
        for title, words in explanations.items():
            panels.append(Panel(title, Painted()))
            panels[-1].explain_empty(words)
        _lay_out(self, *panels)


class PictureTab(QWidget):
    def __init__(self, document: Document, refresher: Refresher, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._document = document
        preparation = cast(Pictures, document.preparation)
        self._preparation = preparation
        self.pad = Pad(preparation.is_mnist)
        self._received = Painted()
        self._answer = Painted()
        self.marks: list[Mark] = []
        self.clear = button("Clear", self.pad.clear, "link")
        self.tell = button("Tell it the answer", self._offer_answers, "link")
        self.tell.setVisible(len(preparation.targets) == 1 and bool(preparation.targets[0].answer_choices))
        tools = (
            action_button(actions["try picture"], "link", "Choose a picture…"),
            self.clear if preparation.is_mnist else action_button(actions["score folder"], "link", "A whole folder…"),
        )
        self.note = label(role="note", wrap=True)
        self.note.hide()
        paper = boxed(column((self.pad, 1), self.note, spacing=4))
        self.written = Panel("Write" if preparation.is_mnist else "Your picture", paper, *tools)
        self.pad.setAccessibleName(self.written.accessibleName())
        self.received = Panel("It receives", self._received)
        self.forced = label(_NOT_A_DIGIT, "note", wrap=True)
        self.forced.hide()
        self.answer = Panel("Its answer", boxed(column(self.forced, (self._answer, 1), spacing=4)), self.tell)
        _lay_out(self, self.written, self.received, self.answer)
        self._soon = QTimer(self, singleShot=True, interval=60)  # a stroke is many events
        self._soon.timeout.connect(self._send)
        self._is_asking = False
        self._is_outdated = False  # whether the network has changed since the pad was sent to it
        self.pad.drawn.connect(self._send_soon)
        self.pad.drawn.connect(lambda: self._show_note(""))
        self.pad.box_chosen.connect(lambda place: document.look(case=self.marks[place].frame))
        refresher.follow(self, lambda: document.snapshot, self._refresh, 0.05)
        refresher.follow(self, lambda: document.status.revision, functools.partial(self._send, False), 1)
        refresher.follow(self, lambda: document.generation, functools.partial(self._send, False), 1)

    def open(self, path: Path) -> None:
        from neurowire.project import digit_reading

        source = self._document.source
        trained = source.reference.choices if source else None
        opened = self._document.engine.attempt(
            self, f"Reading {path.name}…", lambda live: digit_reading.open_picture(path, trained)
        )
        if opened:
            self.pad.show_picture(opened.picture)
            self._show_note(opened.note)

    def _show_note(self, note: str) -> None:
        self.note.setText(f"Its answer may be wrong: {note}." if note else "")
        self.note.setVisible(bool(note))

    def _send_soon(self) -> None:
        if not self._soon.isActive():
            self._soon.start()

    def _send(self, is_new: bool = True) -> None:
        if self._is_asking:
            if is_new:
                self._send_soon()
            else:
                self._is_outdated = True
            return
        self._is_outdated = False
        picture = self.pad.picture
        if picture or is_new:
            self._is_asking = True
            self._document.engine.later(
                functools.partial(_read, picture=picture), functools.partial(self._show_reading, is_new)
            )

    def _show_reading(self, is_new: bool, reading: tuple[list["Mark"], Array | None]) -> None:
        self._is_asking = False
        self.marks, example = reading
        self.pad.show_boxes(
            [MarkBox(mark.box, _box_words(mark), mark.is_a_digit and not mark.doubt) for mark in self.marks]
        )
        self.written.caption.setText(_reading_words(self.marks))
        if is_new:
            self._document.look(case=example)
            self._document.deeds["draw"] += example is not None
        if self._is_outdated:
            self._send(is_new=False)

    def _offer_answers(self) -> None:
        document = self._document
        target = self._document.preparation.targets[0]
        if (example := document.focus.case) is not None:
            teach = functools.partial(hand_edits.teach, document, self, example)
            choices = [Choice(str(one), functools.partial(teach, {target.name: one})) for one in target.answer_choices]
            Chooser(self, "It learns that this is…", choices, self.tell.mapToGlobal(self.tell.rect().bottomLeft()), 190)

    def _refresh(self) -> None:
        document = self._document
        if not (snapshot := document.snapshot):
            return
        if snapshot.focus.case is None:
            self.received.explain_empty(
                "Each digit, cropped, scaled and centred." if self._preparation.is_mnist else "Your picture, resized."
            )
            self.answer.explain_empty(_NO_ANSWER)
            return
        self.received.explain_empty(None)
        self._received.show_face(example_face(snapshot.focus.case))
        if not (answer := snapshot.answer):
            self.answer.explain_empty("Wire the network through to an Output, and its answer will appear here.")
            return
        self.answer.explain_empty(None)
        values = snapshot.said[answer.node]
        target = answer.target
        display = target_display(target)
        face = display.large_answer_face or display.answer_face
        self._answer.show_face(face(target, values, self._preparation))
        words, how_sure = target.words_for(values, document.settings.cut(target))
        is_strange = any(not mark.is_a_digit and np.array_equal(mark.frame, snapshot.focus.case) for mark in self.marks)
        self.forced.setVisible(is_strange)
        if is_strange:
            self.answer.caption.setText("not a digit")
        elif how_sure:
            has_learned = document.status.progress.steps or any(node.origin for node in document.network.nodes)
            self.answer.caption.setText(f"{words}, {how_sure}" + ("" if has_learned else " (untrained)"))


def _box_words(mark: "Mark") -> str:
    if not mark.is_a_digit:
        return "not a digit"
    return f"{mark.answer}?" if mark.doubt else mark.answer


def _reading_words(marks: list["Mark"]) -> str:
    if not any(mark.is_a_digit for mark in marks):
        return "not a digit" if marks else ""
    doubts = [f"{mark.doubt}?" for mark in marks if mark.doubt]
    return "  ".join([f"reads {''.join(mark.answer for mark in marks)}", *doubts])


def _read(live: LiveSession, picture: "Image | None") -> tuple[list["Mark"], Array | None]:
    """Any digits, and the example to send through the canvas."""
    from neurowire.project import digit_reading

    model = live.project.model
    preparation = cast(Pictures, model.preparation)
    if not picture:
        return [], None
    if preparation.is_mnist and digit_reading.takes_digits(preparation) and not model.lowered.blocker:
        digits = digit_reading.read_digits(model, picture)
        return digits, digits[-1].frame if digits else None
    return [], preparation.fitter()(picture)
