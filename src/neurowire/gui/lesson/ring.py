"""The ring that points at what a step means."""

import math
from collections.abc import Callable, Sequence

from PySide6.QtCore import QMargins, QObject, QRect, QRectF, Qt, QTimer, QVariantAnimation
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from neurowire.gui import theme

_GAP = 4  # pixels between the thing and its ring
_SWELL = 5  # pixels by which a new ring swells, to catch the eye
_BEATS = 3
_ROUNDEST = 16  # the radius of its corners


class Ring(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.around = QRect()
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._beat = QVariantAnimation(self, startValue=0.0, endValue=_BEATS * math.pi, duration=1500)
        self._beat.valueChanged.connect(lambda: self.update())
        self.hide()

    def circle(self, around: QRect) -> None:
        if around != self.around:
            self.around = around
            self.setGeometry(around + QMargins(1, 1, 1, 1) * theme.px(_GAP + _SWELL + 2))
        if self.isHidden():
            self.show()
            self.raise_()
            self._beat.stop()
            self._beat.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        swell = abs(math.sin(self._beat.currentValue() or 0))
        inset = theme.px(2) + theme.px(_SWELL) * (1 - swell)
        window = self.parentWidget()
        assert window
        room = QRectF(window.rect().translated(-self.pos())).adjusted(2, 2, -2, -2)
        box = QRectF(self.rect()).adjusted(inset, inset, -inset, -inset) & room
        radius = min(box.height(), box.width()) / 2
        if abs(self.around.width() - self.around.height()) > 2:  # or it is round a neuron
            radius = min(radius, theme.px(_ROUNDEST))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.RING), theme.px(3)))
            painter.drawRoundedRect(box, radius, radius)


class Rings(QObject):
    """They follow what they point at, wherever it goes."""

    def __init__(self, over: QWidget, places: Callable[[], Sequence[QRect]]) -> None:
        super().__init__(over)
        self._over = over
        self._places = places
        self._rings: list[Ring] = []
        self._timer = QTimer(self, interval=60)
        self._timer.timeout.connect(self.follow)
        self._timer.start()

    @property
    def shown(self) -> list[QRect]:
        return [ring.around for ring in self._rings if not ring.isHidden()]

    def start_afresh(self) -> None:
        """So that they catch the eye again."""
        for ring in self._rings:
            ring.hide()

    def follow(self) -> None:
        places = self._places()
        while len(self._rings) < len(places):
            self._rings.append(Ring(self._over))
        for ring, place in zip(self._rings, places, strict=False):
            ring.circle(place)
        for ring in self._rings[len(places) :]:
            ring.hide()

    def remove(self) -> None:
        self._timer.stop()
        for ring in self._rings:
            ring.hide()
            ring.deleteLater()
        self.deleteLater()
