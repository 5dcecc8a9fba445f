"""How a target's right answers are spread over some rows."""

import html
import math

import numpy as np
import pyqtgraph as pg

from neurowire.arrays import Array
from neurowire.data.targets import Classes, Numbers
from neurowire.gui import theme
from neurowire.gui.plots.panel import Panel, plot_widget
from neurowire.wording import distinctive, shortened, with_unit

BINS = 12
MOST_TICKS = 12


class SpreadPlot(Panel):
    def __init__(self, title: str, across: str) -> None:
        self.plot = plot_widget(html.escape(across), "examples")
        self.bars = pg.BarGraphItem(x=[], height=[], width=0.7, brush=theme.INPUT, pen=pg.mkPen(None))
        self.plot.addItem(self.bars)
        super().__init__(title, self.plot)

    def show_answers(self, given: Array) -> None:
        raise NotImplementedError


class Histogram(SpreadPlot):
    def __init__(self, target: Numbers) -> None:
        super().__init__("Spread", with_unit(target.name, target.unit))

    def show_answers(self, given: Array) -> None:
        counts, edges = np.histogram(given, BINS)
        self.bars.setOpts(x=(edges[1:] + edges[:-1]) / 2, height=counts, width=0.85 * (edges[1] - edges[0]))


class ClassCounts(SpreadPlot):
    def __init__(self, target: Classes) -> None:
        super().__init__("Classes", "class")
        self._names = target.class_names

    def show_answers(self, given: Array) -> None:
        names = self._names
        found, counts = np.unique(given, return_counts=True)
        heights = np.array([counts[found.astype(str) == name].sum() for name in names])
        self.bars.setOpts(x=np.arange(len(names)), height=heights)
        letters = max(3, 27 // len(names))
        ticks = [(place, shortened(name, letters)) for place, name in enumerate(distinctive(names))]
        self.plot.getAxis("bottom").setTicks([ticks[:: math.ceil(len(names) / MOST_TICKS)]])
