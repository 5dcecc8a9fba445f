"""Rewinding: dragging along the loss curve, or playing it as a film."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, Qt, QTimer

from neurowire.gui import theme
from neurowire.gui.document import Document
from neurowire.gui.panels.banner import Banner
from neurowire.gui.plots.curves import CurvesPlot
from neurowire.gui.refresher import Refresher
from neurowire.live.session import LiveSession
from neurowire.training.frames import Frame

FRAME_TIME = 110  # milliseconds


class Rewinder(QObject):
    def __init__(self, document: Document, curves: CurvesPlot, banner: Banner, refresher: Refresher) -> None:
        super().__init__(curves)
        self._document = document
        self._curves = curves
        self._banner = banner
        self._asked: Frame | None = None
        self._words = ""
        self.line = pg.InfiniteLine(pen=pg.mkPen(theme.OUTPUT, width=theme.px(2)))
        curves.plot.addItem(self.line, ignoreBounds=True)
        curves.plot.viewport().installEventFilter(self)
        self._film = QTimer(self, interval=FRAME_TIME)
        self._film.timeout.connect(self._next_frame)
        curves.play.clicked.connect(self.play_or_stop)
        banner.dismiss.clicked.connect(self.back_to_now)
        refresher.follow(banner.parentWidget() or banner, lambda: document.status.rewound, self._show, 0)
        self._show()

    def eventFilter(self, watched: QObject, event: Any) -> bool:
        is_a_drag = (
            event.type() in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseMove)
            and event.buttons() & Qt.MouseButton.LeftButton
        )
        if is_a_drag and (frames := self._document.status.frames):
            plot = self._curves.plot
            examples = (
                plot.getViewBox().mapSceneToView(plot.mapToScene(event.position().toPoint())).x()
                * self._document.status.epoch_rows
            )
            self._film.stop()
            self.go_to(
                None
                if examples > frames[-1].examples
                else min(frames, key=lambda frame: abs(frame.examples - examples))
            )
        return False

    def go_to(self, frame: Frame | None) -> None:
        if frame is not self._asked or frame is not self._document.status.rewound:
            self._asked = frame
            self._document.deeds["rewind"] += frame is not None
            self._document.engine.tell(lambda live: live.rewind(frame))

    def back_to_now(self) -> None:
        self._film.stop()
        if self._document.status.rewound:
            self.go_to(None)

    def step(self, by: int) -> None:
        frames = self._document.status.frames
        shown = self._document.status.rewound
        place = (frames.index(shown) if shown in frames else len(frames) - 1) + by
        self.go_to(frames[max(0, place)] if max(0, place) < len(frames) - 1 else None)

    def play_or_stop(self) -> None:
        if self._film.isActive():
            self._film.stop()
        elif frames := self._document.status.frames:
            self.go_to(self._document.status.rewound or frames[0])
            self._film.start()
        self._show()

    def _next_frame(self) -> None:
        status = self._document.status
        snapshot = self._document.snapshot
        if status.running or self._asked not in status.frames:
            self._film.stop()
            self._show()
        elif self._asked and status.rewound is self._asked and snapshot and snapshot.steps == self._asked.steps:
            self.step(1)

    def _show(self) -> None:
        frame = self._document.status.rewound
        banner = self._banner
        self.line.setVisible(frame is not None)
        self._curves.play.setText("■" if self._film.isActive() else "▶")
        if frame:
            epochs = frame.examples / self._document.status.epoch_rows
            self.line.setValue(epochs)
            self._words = f"Rewound. This is the network as it was {_moment(epochs)}."
            banner.say(self._words, ("Train from here", self.train_from_here), calm=True)
            banner.dismiss.setText("Back to now")
        elif banner.message.text() == self._words:
            banner.hide()

    def train_from_here(self) -> None:
        self._film.stop()
        self._document.engine.tell(LiveSession.train_from_here)


def _moment(epochs: float) -> str:
    """`epochs` counts all of its training, in which a run may have begun in the middle of one."""
    if epochs == 0:
        return "before any training"
    if (percent := round(100 * epochs)) < 100:
        return f"{max(1, percent)}% of the way through its first epoch"
    amount = f"{epochs:,.1f}".removesuffix(".0")
    return "after 1 epoch" if amount == "1" else f"after {amount} epochs"
