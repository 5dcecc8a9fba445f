"""A recording or a series, one channel at a time, as a line that is drawn with the mouse."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtWidgets import QSizePolicy

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset
from neurowire.data.preparation import Preparation
from neurowire.explain import extrapolation
from neurowire.explain.sketching import Point, with_stroke
from neurowire.gui import theme
from neurowire.gui.plots.parts.axes import Axes
from neurowire.gui.tabs.inputs.editor import ExampleEditor
from neurowire.gui.tabs.inputs.value_boxes import NumberInput
from neurowire.gui.widgets.controls import Caption, column, label, row, tip
from neurowire.gui.widgets.form import Menu
from neurowire.gui.widgets.number_box import NumberBox

_MOST_DOTS = 40
_MARGIN = 0.1  # of the training rows' range, above and below it


class SequenceSketch(ExampleEditor):
    def __init__(self, preparation: Preparation, data: Dataset | None, choices: Choices) -> None:
        super().__init__()
        self._preparation = preparation
        self._data = data
        self._example: Array = data.x[0] if data else self.start
        self._pen_at: Point | None = None  # while the button is down
        self._heights = 0.0, 1.0
        self.channels = Menu()
        self.channels.setAccessibleName("Channel to draw")
        self.channels.addItems(preparation.column_names)
        self.step = NumberBox(1, len(self._example), 1)
        self.step.setAccessibleName("Step")
        self.step.setFixedWidth(theme.px(58))
        self.step.show_value(1)
        self.value = NumberInput()
        self.value.setAccessibleName("Value at that step")
        self.value.setFixedWidth(theme.px(72))
        self.plot = Axes("step")
        self.plot.across.show_counts()
        self.plot.disableAutoRange()
        self.plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.plot.setToolTip(tip("Drag across this to draw the line that the network is given."))
        self.plot.viewport().setCursor(Qt.CursorShape.CrossCursor)
        self.plot.viewport().installEventFilter(self)
        self.line = self.plot.plot(
            pen=pg.mkPen(theme.INPUT, width=theme.px(2)),
            symbol="o" if len(self._example) <= _MOST_DOTS else None,
            symbolSize=theme.px(6),
            symbolBrush=theme.INPUT,
            symbolPen=None,
            antialias=True,
            connect="finite",
        )
        self._marker = pg.InfiniteLine(pen=pg.mkPen(theme.WIRE, dash=[3, 3]))
        self.plot.addItem(self._marker, ignoreBounds=True)
        lead = self.channels if self.channels.count() > 1 else Caption("Drag to draw it", "muted")
        tools = row((lead, 1), label("step", "muted"), self.step, label("is", "muted"), self.value, spacing=4)
        self.setLayout(column(tools, (self.plot, 1), spacing=2))
        self.channels.activated.connect(self._redraw)
        self.step.valueChanged.connect(self._redraw)
        self.value.given.connect(self._type)

    @property
    def start(self) -> Array:
        return extrapolation.middling_example(self._preparation)

    @property
    def _step(self) -> int:
        return min(max(int(self.step.value()), 1), len(self._example)) - 1

    def show_example(self, example: Array) -> None:
        self._example = example
        self._redraw()

    def _redraw(self) -> None:
        channel = self.channels.currentIndex()
        values = self._example[:, channel]
        self.line.setData(np.arange(1, len(values) + 1), values)
        self.step.show_value(self._step + 1)
        self.value.show_given(float(values[self._step]))
        self._marker.setValue(self._step + 1)
        self.plot.up.name(self._preparation.axis_label(channel))
        if self._pen_at is None:  # the axes must not move under the pen
            low, high = extrapolation.usual_range(self._preparation, self._data, channel)
            margin = _MARGIN * (high - low)
            self._heights = np.nanmin([low - margin, *values]), np.nanmax([high + margin, *values])
            self.plot.setRange(xRange=(1, len(values)), yRange=self._heights, padding=0.03)

    def _type(self, value: float) -> None:
        self._draw((self._step, value), (self._step, value))

    def _draw(self, start: Point, end: Point) -> None:
        self.step.show_value(end[0] + 1)
        self.edited.emit(with_stroke(self._example, self.channels.currentIndex(), start, end))

    def _point_at(self, place: QPoint) -> Point:
        point = self.plot.getViewBox().mapSceneToView(self.plot.mapToScene(place))
        step = min(max(round(point.x()), 1), len(self._example)) - 1
        return step, float(np.clip(point.y(), *self._heights))

    def eventFilter(self, watched: QObject, event: Any) -> bool:
        is_a_press = event.type() == QEvent.Type.MouseButtonPress and event.button() == Qt.MouseButton.LeftButton
        if is_a_press or (event.type() == QEvent.Type.MouseMove and self._pen_at):
            start = self._pen_at
            self._pen_at = self._point_at(event.position().toPoint())
            self._draw(start or self._pen_at, self._pen_at)
            return True
        if event.type() == QEvent.Type.MouseButtonRelease and self._pen_at:
            self._pen_at = None
            return True
        return False
