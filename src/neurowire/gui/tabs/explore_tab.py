"""The Explore tab: what each hidden neuron relies on, and the loss surface."""

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from neurowire.explain.reliance import IGNORES, Reliance
from neurowire.gui import theme
from neurowire.gui.document import Document
from neurowire.gui.kinds import data_display
from neurowire.gui.plots.panel import Panel
from neurowire.gui.plots.parts.age_mark import AgeMark
from neurowire.gui.plots.surface import SurfacePlot
from neurowire.gui.plots.table import Cell, TextTable
from neurowire.gui.refresher import Refresher
from neurowire.gui.widgets.controls import boxed, column, label, row, tip
from neurowire.gui.widgets.splitter import side_by_side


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

        self.surface = SurfacePlot(document)
        self._ages = {"reliance": AgeMark(self._relies), "surface": AgeMark(self.surface)}
        self.setLayout(row(side_by_side("explore", (self._relies, 9), (self.surface, 11))))
        refresher.follow(self, lambda: document.snapshot, self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._document.want("explore", True)

    def hideEvent(self, event: QHideEvent) -> None:
        self._document.want("explore", False)

    def _refresh(self) -> None:
        if snapshot := self._document.snapshot:
            self._show_reliance(snapshot.reliance)
            self.surface.show_surface(snapshot.surface)
            for part, mark in self._ages.items():
                mark.show_age(snapshot, part)

    def _show_reliance(self, found: Reliance | None) -> None:
        self._reliance = found
        if not found:
            self._relies.explain_empty(data_display(self._document.preparation).without_reliance)
            return
        self._relies.explain_empty(None)
        self._relies.caption.setText("100% moves it most")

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
