"""The Try it tab for pictures: write digits or drop a picture, and see what the network receives and makes of it."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from neurowire.arrays import Array
from neurowire.gui import drawing, hand_edits
from neurowire.gui.canvas.faces import answer_face, example_face
from neurowire.gui.dialogs.chooser import Choice, Chooser
from neurowire.gui.document import Document
from neurowire.gui.plots.pad import Pad
from neurowire.gui.plots.panel import Painted, Panel
from neurowire.gui.refresher import Refresher
from neurowire.gui.widgets.controls import action_button, boxed, button, column, label, row, rule
from neurowire.live.session import LiveSession
from neurowire.project import intake

if TYPE_CHECKING:
    from PIL.Image import Image

    from neurowire.project.digit_reading import Digit


class PictureTab(QWidget):
    def __init__(self, document: Document, refresher: Refresher, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._document = document
        preparation = document.preparation
        self.pad = Pad(preparation.is_mnist)
        self._received = Painted()
        self._answer = Painted()
        self.digits: list[Digit] = []
        self.clear, self.tell = (
            button("Clear", self.pad.clear, "link"),
            button("Tell it the answer", self._offer_answers, "link"),
        )
        self.tell.setVisible(len(preparation.targets) == 1 and bool(preparation.targets[0].classes))
        tools = (
            action_button(actions["try picture"], "link", "Choose a picture…"),
            self.clear if preparation.is_mnist else action_button(actions["score folder"], "link", "A whole folder…"),
        )
        self.note = label(role="note", wrap=True)
        self.note.hide()
        paper = boxed(column((self.pad, 1), self.note, spacing=4))
        self.written = Panel("Write" if preparation.is_mnist else "Your picture", paper, *tools)
        self.pad.setAccessibleName(self.written.accessibleName())
        self.received, self.answer = Panel("It receives", self._received), Panel("Its answer", self._answer, self.tell)
        self.setLayout(
            row((self.written, 50), rule(True), (self.received, 16), rule(True), (self.answer, 34), spacing=0)
        )
        if preparation.scaling:
            self.written.explain_empty(
                "A picture can be tried here once the network has pictures of bytes as its data."
            )
        self._soon = QTimer(self, singleShot=True, interval=60)  # a stroke is many events
        self._soon.timeout.connect(self._send)
        self._is_asking = False
        self.pad.drawn.connect(self._send_soon)
        self.pad.drawn.connect(lambda: self._show_note(""))
        self.pad.box_chosen.connect(lambda place: document.look(case=self.digits[place].frame))
        refresher.follow(self, lambda: document.snapshot, self._refresh, 0.05)
        refresher.follow(self, lambda: document.status.revision, functools.partial(self._send, False), 1)

    def open(self, path: Path) -> None:
        from neurowire.project import digit_reading

        if self._document.preparation.scaling:
            return
        trained = source.reference.choices if (source := self._document.source) else None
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
            self._send_soon() if is_new else None
        elif (picture := self.pad.picture) or is_new:
            self._is_asking = True
            self._document.engine.later(
                functools.partial(_read, picture=picture), functools.partial(self._show_reading, is_new)
            )

    def _show_reading(self, is_new: bool, reading: tuple[list["Digit"], Array | None]) -> None:
        self._is_asking = False
        (self.digits, example) = reading
        self.pad.show_boxes([(digit.box, digit.answer + ("?" if digit.doubt else "")) for digit in self.digits])
        doubts = [f"{digit.doubt}?" for digit in self.digits if digit.doubt]
        self.written.caption.setText(
            "  ".join([f"reads {''.join(digit.answer for digit in self.digits)}", *doubts]) if self.digits else ""
        )
        if is_new:
            self._document.look(case=example)
            self._document.deeds["draw"] += example is not None

    def _offer_answers(self) -> None:
        document = self._document
        target = self._document.preparation.targets[0]
        if (example := document.focus.case) is not None:
            choices = [
                Choice(str(c), functools.partial(hand_edits.teach, document, self, example, {target.name: c}))
                for c in target.classes
            ]
            Chooser(self, "It learns that this is…", choices, self.tell.mapToGlobal(self.tell.rect().bottomLeft()), 190)

    def _refresh(self) -> None:
        document = self._document
        if not (snapshot := document.snapshot):
            return
        if snapshot.focus.case is None:
            self.received.explain_empty(
                "Each digit, cropped, scaled and centred."
                if document.preparation.is_mnist
                else "Your picture, resized."
            )
            self.answer.explain_empty("What the network makes of it will appear here.")
            return
        self.received.explain_empty(None)
        self._received.show_face(example_face(snapshot.focus.case))
        if not (answer := snapshot.answer):
            self.answer.explain_empty("Wire the network through to an Output, and its answer will appear here.")
            return
        self.answer.explain_empty(None)
        values = snapshot.insides[answer.node]
        names = answer.target.class_names
        if not names:
            self._answer.show_face(answer_face(answer.target, values, document.preparation))
            return
        said = answer.target.words_for(values, document.settings.cut(answer.target))
        self.answer.caption.setText(
            ", ".join(said)
            + (
                " (untrained)"
                if not document.status.progress.steps and not any(n.origin for n in document.network.nodes)
                else ""
            )
        )
        self._answer.show_face(lambda painter, box: drawing.probability_bars(painter, box, names, values, 13))


def _read(live: LiveSession, picture: "Image | None") -> tuple[list["Digit"], Array | None]:
    """Any digits, and the example to send through the canvas."""
    from neurowire.project import digit_reading

    model = live.project.model
    if (
        picture
        and model.preparation.is_mnist
        and digit_reading.takes_digits(model.preparation)
        and not model.lowered.blocker
    ):
        digits = digit_reading.read_digits(model, picture)
        return digits, digits[-1].frame if digits else None
    return [], intake.fitter(model.preparation)(picture) if picture else None
