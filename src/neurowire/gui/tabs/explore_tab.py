"""The Explore tab: what each hidden neuron relies on, and the loss surface."""

import html

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, QSignalBlocker
from PySide6.QtGui import QHideEvent, QPainter, QShowEvent
from PySide6.QtWidgets import QWidget

from neurowire.explain.loss_surface import Surface
from neurowire.explain.reliance import IGNORES, Reliance
from neurowire.gui import theme
from neurowire.gui.document import Document
from neurowire.gui.kinds import data_display
from neurowire.gui.plots.panel import Panel, plot_widget
from neurowire.gui.plots.table import Cell, TextTable
from neurowire.gui.refresher import Refresher
from neurowire.gui.widgets.controls import boxed, column, label, row, rule, tip
from neurowire.gui.widgets.form import Menu
from neurowire.wording import number_text

_WAITING = "Once the network runs from an Input to an Output, this shows the loss over two of its weights."


class ExploreTab(QWidget):
    def __init__(self, document: Document, refresher: Refresher) -> None:
        super().__init__()
        self._document = document
        self.table = TextTable()
        self.sentence = label(role="muted", wrap=True)
        self._reliance: Reliance | None = None
        self.table.selectionModel().currentRowChanged.connect(self._say)
        self._relies = Panel("What each neuron relies on", boxed(column((self.table, 1), self.sentence, spacing=2)))
        self.table.setToolTip(
            tip("How far the neuron moves when that input is swapped for another row's, as a share of the most.")
        )

        self.plot = plot_widget("", "")
        self.menus = (Menu(), Menu())
        self.image = pg.ImageItem(axisOrder="row-major")
        self.path = pg.PlotCurveItem(pen=pg.mkPen(theme.OUTPUT, width=2), antialias=True)
        self._ends = pg.ScatterPlotItem(size=9, pen=pg.mkPen(theme.OUTPUT, width=2))
        for item in (self.image, self.path, self._ends):
            self.plot.addItem(item)
        self.plot.disableAutoRange()
        self.plot.getAxis("left").setWidth(44)
        self.plot.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        for menu, name in zip(self.menus, ("Across", "Up"), strict=True):
            menu.setAccessibleName(name)
            menu.currentIndexChanged.connect(
                lambda: document.look(pair=tuple(one.currentIndex() for one in self.menus))
            )
        self._scale = label(role="muted", wrap=True)
        side = boxed(
            column(
                label("Across", "muted"),
                self.menus[0],
                label("Up", "muted"),
                self.menus[1],
                4,
                self._scale,
                None,
                spacing=2,
            )
        )
        side.setFixedWidth(190)
        self._surface = Panel("Loss surface", boxed(row((self.plot, 1), side)))
        self._names: list[str] = []
        self.setLayout(row((self._relies, 9), rule(True), (self._surface, 11), spacing=0))
        refresher.follow(self, lambda: document.snapshot, self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._document.want("explore", True)

    def hideEvent(self, event: QHideEvent) -> None:
        self._document.want("explore", False)

    def _refresh(self) -> None:
        if snapshot := self._document.snapshot:
            self._show_reliance(snapshot.reliance)
            self._surface.explain_empty(None if snapshot.surface else _WAITING)
            if snapshot.surface:
                self._show_surface(snapshot.surface)

    def _show_reliance(self, found: Reliance | None) -> None:
        self._reliance = found
        if not found:
            self._relies.explain_empty(data_display(self._document.preparation).without_reliance)
            return
        self._relies.explain_empty(None)

        def cell(neuron: int, place: int) -> Cell:
            if not place:
                return Cell(found.neurons[neuron])
            strength = float(found.strengths[neuron, place - 1])
            return Cell("ignores", theme.MUTED) if strength < IGNORES else Cell(f"{strength:.0%}", fill=strength)

        self.table.show_cells(["", *found.columns], len(found.neurons), cell, named=True)
        self._say()

    def _say(self) -> None:
        if self._reliance:
            self.sentence.setText(self._reliance.sentence(max(0, self.table.currentIndex().row())))

    def _show_surface(self, surface: Surface) -> None:
        for menu, choice, side in zip(self.menus, surface.pair, ("bottom", "left"), strict=True):
            with QSignalBlocker(menu):
                if surface.names != self._names:
                    menu.clear()
                    menu.addItems(surface.names)
                menu.setCurrentIndex(choice)
            self.plot.getAxis(side).setLabel(html.escape(surface.names[choice]))
        self._names = surface.names
        low, high = surface.losses.min(), surface.losses.max()
        depth = np.sqrt((surface.losses - low) / (high - low or 1))  # the root spreads out the valley's floor
        self.image.setImage(
            theme.coloured(2 * depth - 1, 1, theme.PAPER, theme.ACCENT_SOFT, theme.ACCENT_DARK),
            autoLevels=False,
            levels=None,
        )
        across, up = surface.ticks
        span = QRectF(across[0], up[0], across[-1] - across[0], up[-1] - up[0])
        self.image.setRect(span)
        self.plot.setRange(span, padding=0)
        self.path.setData(*surface.path.T)
        self._ends.setData(*surface.path[[0, -1]].T, brush=[theme.PAPER, theme.OUTPUT])
        self._surface.caption.setText("with every other weight as it is now")
        self._scale.setText(
            f"No colour is a loss of {number_text(low, digits=3)}, and full colour {number_text(high, digits=3)}. "
            + (
                "Training went from the ring to the dot."
                if np.ptp(surface.path, axis=0).any()
                else "The dot is where they are now."
            )
        )
