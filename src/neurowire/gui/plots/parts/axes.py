"""A pair of axes whose ticks and labels always fit: in any room, and at any size of text."""

import html
import math
from collections.abc import Callable, Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF

from neurowire.charts.date_ticks import date_ticks
from neurowire.charts.svg import Axis
from neurowire.gui import theme
from neurowire.wording import in_two_lines

Ticks = dict[float, str]
_GAP = 4  # pixels between an axis, its ticks and its label
_WIDEST_NAME = 84
_LEAST_ROOM_FOR_A_NAME = 44


def _font() -> QFont:
    return theme.font(theme.px(11))


class FittedAxis(pg.AxisItem):  # type: ignore[misc]
    """Its ticks are numbers, unless it has been told that it shows counts, dates or names."""

    def __init__(self, side: str) -> None:
        self._metrics = QFontMetricsF(_font())
        self._choose_ticks: Callable[[], Ticks] = self._numbers
        self._label_lines: list[str] = []
        self.ticks: Ticks = {}
        self._is_made = False
        super().__init__(side)
        self.setPen(theme.LINE)
        self.setTextPen(theme.MUTED)
        self.setStyle(tickFont=_font(), tickLength=0, tickTextOffset=theme.px(_GAP), hideOverlappingLabels=theme.px(40))
        self.enableAutoSIPrefix(False)
        self.label.setFont(_font())
        self.label.document().setDocumentMargin(0)
        self._is_made = True

    def name(self, words: str) -> None:
        if html.escape(words) != self.labelText:
            self.setLabel(html.escape(words))
            self._fit()

    def show_numbers(self) -> None:
        self._tick_with(self._numbers)

    def show_counts(self) -> None:
        self._tick_with(lambda: {value: words for value, words in self._numbers().items() if value % 1 == 0})

    def show_dates(self) -> None:
        apart = theme.px(30 if self._is_upright else 80)
        self._tick_with(lambda: date_ticks(*self._ends, self._length / apart))

    def show_names(self, names: Sequence[str]) -> None:
        """The first is at 0, the next at 1, and so on."""
        self._tick_with(lambda: self._names(names))

    def _tick_with(self, choose_ticks: Callable[[], Ticks]) -> None:
        self._choose_ticks = choose_ticks
        self._fit()

    @property
    def _is_upright(self) -> bool:
        return bool(self.orientation == "left")

    @property
    def _ends(self) -> tuple[float, float]:
        return min(self.range), max(self.range)

    @property
    def _length(self) -> float:
        return float(max(1, self.size().height() if self._is_upright else self.size().width()))

    def _widest(self, texts: Any) -> float:
        return max(map(self._metrics.horizontalAdvance, texts), default=0)

    def _numbers(self) -> Ticks:
        axis = Axis(*self._ends, 0, self._length)
        if self._is_upright:
            return axis.ticks(theme.px(28))
        ticks = axis.ticks(self._widest(axis.ticks(theme.px(50)).values()) + theme.px(26))
        *earlier, last = ticks
        would_touch = earlier and axis(last) - axis(earlier[-1]) < self._widest(ticks.values())
        return {last: ticks[last]} if would_touch else ticks

    def _names(self, names: Sequence[str]) -> Ticks:
        """Only every second or third, if they would touch."""
        pitch = self._length / abs(self.range[1] - self.range[0])
        gap = theme.px(_GAP)
        if self._is_upright:
            every = int(self._metrics.height() // pitch) + 1
            room: float = theme.px(_WIDEST_NAME)
        else:
            every = int((min(self._widest(names), theme.px(_LEAST_ROOM_FOR_A_NAME)) + gap) // pitch) + 1
            room = every * pitch - gap + 1
        return {
            float(place): self._metrics.elidedText(names[place], Qt.TextElideMode.ElideRight, room)
            for place in range(0, len(names), every)
        }

    def _fit(self) -> None:
        if not self._is_made or self.label is None or not 0 < abs(self.range[1] - self.range[0]) < math.inf:
            return
        self.ticks = self._choose_ticks()
        self.setTicks([list(self.ticks.items())])
        self._fit_label()
        line = self._metrics.height()
        label = self.label.boundingRect()
        if self._is_upright:
            self.setWidth(round(line * len(self._label_lines) + self._widest(self.ticks.values()) + theme.px(3 * _GAP)))
            self.label.setPos(0, max(label.width(), (self._length + label.width()) / 2))
        else:
            self.setHeight(round(line * (1 + len(self._label_lines)) + theme.px(_GAP)))
            self.label.setPos(min(self._length - label.width(), (self._length - label.width()) / 2), line + theme.px(3))

    def _fit_label(self) -> None:
        words = html.unescape(self.labelText)
        room = self._length + theme.px(24)  # it may reach into the corner
        lines = in_two_lines(words) if self._is_upright and self._widest([words]) > room else [words]
        lines = [self._metrics.elidedText(line, Qt.TextElideMode.ElideMiddle, room) for line in lines]
        if lines != self._label_lines:
            self._label_lines = lines
            self.label.setHtml(self.labelString())

    def labelString(self) -> str:
        return f'<span style="color: {theme.MUTED}">{"<br>".join(map(html.escape, self._label_lines))}</span>'

    def boundingRect(self) -> QRectF:
        """With a grid, pyqtgraph leaves no room for the ticks at the very ends, and so drops them."""
        line = self._metrics.height()
        return QRectF(super().boundingRect()).adjusted(0, -line, 0, line)

    def setRange(self, low: float, high: float) -> None:
        super().setRange(low, high)
        self._fit()

    def resizeEvent(self, event: Any = None) -> None:
        self._fit()


class Axes(pg.PlotWidget):  # type: ignore[misc]
    def __init__(self, across: str = "", up: str = "") -> None:
        axes = {side: FittedAxis(side) for side in ("bottom", "left")}
        super().__init__(background=theme.PAPER, enableMenu=False, axisItems=axes)
        self.across = axes["bottom"]
        self.up = axes["left"]
        self.up.setZValue(-1000)  # so that a grid lies under the data
        self.across.name(across)
        self.up.name(up)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.getPlotItem().layout.setContentsMargins(1, theme.px(7), theme.px(14), 1)  # for the last ticks' numbers
