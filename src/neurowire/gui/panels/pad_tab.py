"""The Try it tab for pictures: draw a digit, see what the network receives, and what it makes of it."""

import functools

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from neurowire.data.digits import FRAME, like_mnist
from neurowire.gui import drawing
from neurowire.gui.canvas.faces import answer_face, example_face
from neurowire.gui.chooser import Choice, Chooser
from neurowire.gui.document import Document
from neurowire.gui.plots.pad import Pad
from neurowire.gui.plots.panel import Painted, Panel
from neurowire.gui.refresher import Refresher
from neurowire.gui.widgets import button, row, rule


class PadTab(QWidget):
    def __init__(self, document: Document, refresher: Refresher) -> None:
        super().__init__()
        self._document = document
        self.pad, self._received, self._answer = Pad(), Painted(), Painted()
        self.clear = button("Clear", self.pad.clear, "link")
        self.tell = button("Tell it the answer", self._offer_answers, "link")
        self.tell.setVisible(len(document.preparation.targets) == 1 and bool(document.preparation.targets[0].classes))
        drawn = Panel("Draw", self.pad, self.clear)
        self.received, self.answer = (
            Panel("What the network receives", self._received),
            Panel("Its answer", self._answer, self.tell),
        )
        self.setLayout(row((drawn, 1), rule(True), (self.received, 1), rule(True), (self.answer, 1), spacing=0))
        drawn.caption.setText("anywhere, at any size")
        if document.preparation.shape != (FRAME, FRAME, 1) or document.preparation.scaling:
            drawn.explain_empty(f"The pad is for networks that read grey pictures of {FRAME} × {FRAME} bytes.")
        self._soon = QTimer(self, singleShot=True, interval=40)  # a stroke is many events
        self._soon.timeout.connect(self._send)
        self.pad.drawn.connect(lambda: self._soon.isActive() or self._soon.start())
        refresher.follow(self, lambda: document.pictures, self._refresh, 0.05)

    def _send(self) -> None:
        digit = like_mnist(self.pad.ink)
        self._document.look(case=digit if digit.any() else None)
        self._document.deeds["draw"] += bool(digit.any())

    def _offer_answers(self) -> None:
        document, target = self._document, self._document.preparation.targets[0]
        if (digit := document.focus.case) is not None:
            choices = [
                Choice(str(c), functools.partial(document.teach, digit, {target.name: c})) for c in target.classes
            ]
            Chooser(self, "It learns that this is…", choices, self.tell.mapToGlobal(self.tell.rect().bottomLeft()), 190)

    def _refresh(self) -> None:
        if not (pictures := self._document.pictures):
            return
        if pictures.focus.case is None:
            self.received.explain_empty("Your drawing, cropped, scaled and centred as MNIST's digits were.")
            self.answer.explain_empty("How likely the network finds each digit, as you draw.")
            return
        self.received.explain_empty(None)
        self._received.show_face(example_face(pictures.focus.case))
        if not (answer := pictures.answer):
            self.answer.explain_empty("Wire the network through to an Output, and its answer will appear here.")
            return
        self.answer.explain_empty(None)
        values, names = pictures.insides[answer.node], answer.target.class_names
        if not names:
            self._answer.show_face(answer_face(answer.target, values))
            return
        untrained = "" if self._document.status.progress.steps else " (untrained)"
        self.answer.caption.setText(f"{names[values.argmax()]}, {values.max():.0%} sure{untrained}")
        self._answer.show_face(lambda painter, box: drawing.probability_bars(painter, box, names, values, 13))
