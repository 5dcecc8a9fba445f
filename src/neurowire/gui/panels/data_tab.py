"""The Data tab: the examples with their labels, how many there are of each class, and one example's numbers."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QWidget

from neurowire.gui import theme
from neurowire.gui.document import Document
from neurowire.gui.plots.gallery import Gallery
from neurowire.gui.plots.panel import Panel, plot_widget
from neurowire.gui.plots.pixels import PixelTable
from neurowire.gui.refresher import Refresher
from neurowire.gui.widgets import Switch, row, rule


class DataTab(QWidget):
    HEIGHT = 364  # what it takes to read 28 rows of pixels

    def __init__(self, document: Document, refresher: Refresher) -> None:
        super().__init__()
        self._document, self._target = document, document.preparation.targets[0]
        self.gallery, self.table = Gallery(document.data.x if document.data else np.zeros(0)), PixelTable()
        self.switch = Switch(["Training", "Validation", "Test"])
        self._plot, self.bars = plot_widget("class", "examples"), pg.BarGraphItem(x=[], height=[], width=0.7, pen=None)
        self.bars.setOpts(brush=theme.INPUT, pen=pg.mkPen(None))
        self._plot.addItem(self.bars)
        self._examples, self._counts = Panel("Examples", self.gallery, self.switch), Panel("Classes", self._plot)
        self._numbers = Panel("Pixels" if len(document.preparation.shape) == 3 else "Numbers", self.table)
        self.setLayout(
            row((self._examples, 29), rule(True), (self._counts, 19), rule(True), (self._numbers, 55), spacing=0)
        )
        self.switch.chosen.connect(self._show_part)
        self.gallery.picked.connect(document.show_example)
        refresher.follow(self, lambda: document.data, self._show_part)
        refresher.follow(self, lambda: document.focus, self._show_example, 0)

    def _show_part(self) -> None:
        if not (data := self._document.data):
            for panel in (self._examples, self._counts, self._numbers):
                panel.explain_empty("This project was saved without its data.")
            return
        rows = data.split.parts[(self.switch.choice or "").lower()]
        labels = data.targets[self._target.name][rows]
        if len(self._document.preparation.shape) == 3:
            self.gallery.bar.setValue(0)
            self.gallery.show_rows(rows, lambda place: (str(labels[place]), False), "There are none.")
        else:
            words = "The gallery is for pictures. Step through the examples on the Input block."
            self._examples.explain_empty(words, keep_tools=True)
        if not self._target.classes:
            self._counts.explain_empty("The target is a number, so there are no classes to count.")
            return
        names = self._target.class_names
        counts = np.bincount(self._target.encode(labels), minlength=len(names)) if len(rows) else np.zeros(len(names))
        self.bars.setOpts(x=np.arange(len(names)), height=counts)
        self._plot.getAxis("bottom").setTicks([list(enumerate(names))[:: -(-len(names) // 12)]])
        self._counts.caption.setText(f"{len(rows):,} {data.noun}s")

    def _show_example(self) -> None:
        data, focus = self._document.data, self._document.focus
        if data and focus.row is not None:
            self.gallery.mark(focus.row)
            example = np.atleast_2d(data.x[focus.row])
            self.table.show_numbers(example[..., 0] if example.ndim == 3 else example)
            part, _, place = data.split.locate(focus.row)
            channel = ", first channel" if example.shape[2:] > (1,) else ""
            label = data.targets[self._target.name][focus.row]
            self._numbers.caption.setText(f"of {part} {data.noun} {place + 1:,}{channel}, labelled {label}")
