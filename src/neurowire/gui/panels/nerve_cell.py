"""A diagram of a nerve cell, whose dendrites can be clicked until it spikes."""

import math
import time

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QTransform

from neurowire.gui import drawing, theme
from neurowire.gui.widgets.painted import Painted

SIGNAL, THRESHOLD, LEAK, SPIKE = 0.45, 1.0, 2.5, 0.7  # the last two are in seconds
_SIZE = QSizeF(250, 122)  # of the drawing, which grows to fill its room
_LARGEST = 3
_BODY = QPointF(92, 58)
_RADIUS = 26
_TIPS = QPointF(14, 24), QPointF(10, 60), QPointF(16, 94)


class NerveCell(Painted):
    did = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumHeight(theme.px(_SIZE.height()))
        self.setAccessibleName("A nerve cell. Press Space to send a signal down a dendrite.")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._charge = 0.0
        self._nudged = -math.inf
        self._spiked = -math.inf
        self._tip = 0
        self._timer = QTimer(self, interval=33)
        self._timer.timeout.connect(self.update)
        self.show_face(self._draw)

    @property
    def charge(self) -> float:
        return self._charge * math.exp((self._nudged - time.perf_counter()) / LEAK)

    @property
    def _enlargement(self) -> QTransform:
        box = self.box
        factor = min(_LARGEST, 0.92 * box.width() / _SIZE.width(), box.height() / _SIZE.height())
        centred = QTransform.fromTranslate(box.center().x(), box.center().y()).scale(factor, factor)
        return centred.translate(-_SIZE.width() / 2, -_SIZE.height() / 2)

    @property
    def dendrites(self) -> QRectF:
        """Where to click, in the widget's pixels."""
        box = self._enlargement.mapRect(QRectF(4, 12, 58, 92))
        return QTransform.fromScale(theme.scale, theme.scale).mapRect(box)

    def nudge(self, tip: int) -> None:
        self._charge = self.charge + SIGNAL
        self._nudged = time.perf_counter()
        self._tip = tip
        self._timer.start()
        self.did.emit("nudge")
        if self._charge >= THRESHOLD:
            self._spiked = self._nudged
            self._charge = 0
            self.did.emit("spike")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place = self._enlargement.inverted()[0].map(self.place_of(event))
        if place.x() < _BODY.x():
            self.nudge(min(range(len(_TIPS)), key=lambda tip: abs(_TIPS[tip].y() - place.y())))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self.nudge(1) if event.key() == Qt.Key.Key_Space else super().keyPressEvent(event)

    def _draw(self, painter: QPainter, box: QRectF) -> None:
        now = time.perf_counter()
        painter.setTransform(self._enlargement, combine=True)
        end = QPointF(_SIZE.width() - 24, _BODY.y())
        travelled = (now - self._spiked) / SPIKE
        if self.charge < 0.01 and travelled > 1:
            self._timer.stop()
        for number, tip in enumerate(_TIPS):
            lit = number == self._tip and now - self._nudged < 0.25
            painter.setPen(QPen(QColor(theme.INPUT), 5 if lit else 2.5, c=Qt.PenCapStyle.RoundCap))
            fork = (tip * 2 + _BODY) / 3
            for start, stop in ((fork, _BODY), (tip + QPointF(0, -8), fork), (tip + QPointF(2, 8), fork)):
                painter.drawLine(start, stop)
        painter.setPen(QPen(QColor(theme.OUTPUT), 3.5, c=Qt.PenCapStyle.RoundCap))
        painter.drawLine(_BODY, end)
        for rise in (-12, 0, 12):
            painter.drawLine(end, end + QPointF(16, rise))
        body = QRectF(_BODY.x() - _RADIUS, _BODY.y() - _RADIUS, 2 * _RADIUS, 2 * _RADIUS)
        drawing.rounded(painter, body, _RADIUS, theme.OUTPUT if travelled < 0.25 else theme.PAPER)
        level = body.height() * 0.75
        painter.setClipRect(
            QRectF(body.left(), body.bottom() - level * self.charge / THRESHOLD, body.width(), body.height())
        )
        drawing.rounded(painter, body, _RADIUS, theme.ACCENT_SOFT)
        painter.setClipping(False)
        drawing.rounded(painter, body, _RADIUS, None, theme.ACCENT, 2)
        painter.setPen(QPen(QColor(theme.INK), 1, Qt.PenStyle.DashLine))
        painter.drawLine(
            QPointF(body.left() + 4, body.bottom() - level), QPointF(body.right() + 6, body.bottom() - level)
        )
        if travelled < 1:
            x = body.right() + travelled * (end.x() - body.right())
            painter.setPen(QPen(QColor(theme.OUTPUT), 2.5))
            painter.drawPolyline([QPointF(x + dx, end.y() + dy) for dx, dy in ((-8, 0), (-2, -22), (3, 9), (8, 0))])
        labels = ("dendrites", 0, 104), ("cell body", 68, 88), ("threshold", 108, 20), ("axon", 160, 64)
        for words, x, y in labels:
            drawing.text(painter, QRectF(x, y, 70, 16), words, theme.MUTED, 11)
