"""Redrawing live views. The window pulls at its own pace, so fast training cannot flood it."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

TICK = 25  # milliseconds
SLOW = 0.2  # seconds between redrawings, for most views


@dataclass
class _View:
    widget: QWidget
    source: Callable[[], object]
    redraw: Callable[[], object]
    interval: float
    shown: object = ...
    at: float = 0


class Refresher(QObject):
    def __init__(self, parent: QObject, busy: Callable[[], bool]) -> None:
        super().__init__(parent)
        self._busy = busy
        self._views: list[_View] = []
        self._timer = QTimer(self, interval=TICK)
        self._timer.timeout.connect(self.tick)
        self._timer.start()

    def follow(
        self, widget: QWidget, source: Callable[[], object], redraw: Callable[[], object], interval: float = SLOW
    ) -> None:
        """Redraw a visible widget when `source` gives a new object: during training, once in `interval` at most."""
        self._views.append(_View(widget, source, redraw, interval))

    def stop(self) -> None:
        self._timer.stop()

    def tick(self) -> None:
        now = time.perf_counter()
        busy = self._busy()
        # What one view has begun to show, the others show straight after, so that they are of the same moment.
        shown = [view.shown for view in self._views if view.interval >= SLOW]
        due = [
            view
            for view in self._views
            if view.widget.isVisible()
            and (source := view.source()) is not view.shown
            and (not busy or now - view.at >= view.interval or any(source is one for one in shown))
        ]
        # During training, one view a tick: the longest overdue.
        for view in sorted(due, key=lambda view: view.at + view.interval)[: 1 if busy else None]:
            view.shown = view.source()
            view.at = now
            view.redraw()
