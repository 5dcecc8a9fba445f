"""How a target's right answers are spread over some rows."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg

from neurowire.arrays import Array
from neurowire.data.targets import Classes, Numbers, TimeToEvent
from neurowire.gui import theme
from neurowire.gui.plots.panel import Panel
from neurowire.gui.plots.parts.axes import Axes
from neurowire.gui.plots.parts.legend import Key, Legend
from neurowire.wording import distinctive, with_unit

BINS = 12


class SpreadPlot(Panel):
    def __init__(self, title: str, across: str, up: str, legend: Legend | None = None) -> None:
        self.plot = Axes(across, up)
        self.bars = pg.BarGraphItem(x=[], height=[], width=0.7, brush=theme.INPUT, pen=pg.mkPen(None))
        self.plot.addItem(self.bars)
        super().__init__(title, legend.above(self.plot) if legend else self.plot)

    def show_answers(self, given: Array) -> None:
        raise NotImplementedError


class Histogram(SpreadPlot):
    def __init__(self, target: Numbers) -> None:
        name = target.name if target.count == 1 else f"mean of {target.count:,} values"
        super().__init__("Spread", with_unit(name, target.unit), "examples")
        self.plot.up.show_counts()

    def show_answers(self, given: Array) -> None:
        means = given.reshape(len(given), -1).mean(axis=1) if len(given) else []  # so that each example counts once
        counts, edges = np.histogram(means, BINS)
        self.bars.setOpts(x=(edges[1:] + edges[:-1]) / 2, height=counts, width=0.85 * (edges[1] - edges[0]))


class FollowUpTimes(SpreadPlot):
    """The events, with the censored rows stacked on them."""

    def __init__(self, target: TimeToEvent) -> None:
        legend = Legend()
        super().__init__("Follow-up", target.time_label, "rows", legend)
        self.plot.up.show_counts()
        self.bars.setOpts(brush=theme.SERIES[0])
        self.events = pg.BarGraphItem(x=[], height=[], width=0.7, brush=theme.SERIES[1], pen=pg.mkPen(None))
        self.plot.addItem(self.events)
        legend.show_entries([Key("mark", "event", theme.SERIES[1], "s"), Key("mark", "censored", theme.SERIES[0], "s")])
        self._counts: list[Sequence[Any]] = []

    def numbers(self) -> Iterable[Sequence[Any]]:
        return [("from", "to", "events", "censored"), *self._counts]

    def show_answers(self, given: Array) -> None:
        times, events = given.T
        counts, edges = np.histogram(times, BINS)
        happened, _ = np.histogram(times[events > 0], edges)
        places = {"x": (edges[1:] + edges[:-1]) / 2, "width": 0.85 * (edges[1] - edges[0])}
        self.bars.setOpts(height=counts, **places)
        self.events.setOpts(height=happened, **places)
        self._counts = np.column_stack([edges[:-1], edges[1:], happened, counts - happened]).tolist()


class ClassCounts(SpreadPlot):
    def __init__(self, target: Classes) -> None:
        super().__init__("Classes", "examples", target.name)
        self.plot.across.show_counts()
        self.plot.invertY()
        self._names = target.class_names
        self._counts: Array = np.zeros(0, int)
        self.plot.up.show_names(distinctive(self._names))

    def numbers(self) -> Iterable[Sequence[Any]]:
        yield "class", "examples"
        yield from zip(self._names, self._counts.tolist(), strict=False)

    def show_answers(self, given: Array) -> None:
        names = self._names
        found, counts = np.unique(given, return_counts=True)
        self._counts = np.array([counts[found.astype(str) == name].sum() for name in names])
        self.bars.setOpts(x=None, x0=0, width=self._counts, y=np.arange(len(names)), height=0.7)
