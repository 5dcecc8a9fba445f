"""The Try it tab: draw a digit, see what the network receives, and what it makes of it."""

from PySide6.QtCore import QRectF, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from neurowire.data.digits import FRAME, like_mnist
from neurowire.gui import drawing
from neurowire.gui.canvas.faces import Face, answer_face, example_face
from neurowire.gui.document import Document
from neurowire.gui.plots.pad import Pad
from neurowire.gui.plots.panel import Panel
from neurowire.gui.refresher import Refresher
from neurowire.gui.widgets import button, row, rule


class _Showing(QWidget):
    face: Face | None = None

    def show_face(self, face: Face) -> None:
        self.face = face
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.face:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self.face(painter, QRectF(self.rect()).adjusted(1, 1, -1, -1))


class TryTab(QWidget):
    def __init__(self, document: Document, refresher: Refresher) -> None:
        super().__init__()
        self._document = document
        self.pad, self._received, self._answer = Pad(), _Showing(), _Showing()
        self.clear = button("Clear", self.pad.clear, "link")
        drawn = Panel("Draw", self.pad, self.clear)
        self.received, self.answer = (
            Panel("What the network receives", self._received),
            Panel("Its answer", self._answer),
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
        self._document.look(drawing=digit if digit.any() else None)

    def _refresh(self) -> None:
        if not (pictures := self._document.pictures):
            return
        if pictures.drawing is None:
            self.received.explain_empty("Your drawing, cropped, scaled and centred as MNIST's digits were.")
            self.answer.explain_empty("How likely the network finds each digit, as you draw.")
            return
        self.received.explain_empty(None)
        self._received.show_face(example_face(pictures.drawing))
        if not (answer := pictures.answer):
            self.answer.explain_empty("Wire the network through to an Output, and its answer will appear here.")
            return
        self.answer.explain_empty(None)
        values, names = pictures.insides[answer.node], answer.target.class_names
        if not names:
            self._answer.show_face(answer_face(answer.target, values))
            return
        untrained = "" if self._document.status.progress.steps else " (a guess: it has not been trained)"
        self.answer.caption.setText(f"{names[values.argmax()]}, {values.max():.0%} sure{untrained}")
        self._answer.show_face(lambda painter, box: drawing.probability_bars(painter, box, names, values, 13))
