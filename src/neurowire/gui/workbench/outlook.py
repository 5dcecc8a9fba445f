"""What the user is looking at, carried over when the widgets are made again in other colours or at another size."""

import math

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QWidget

from neurowire.gui import theme
from neurowire.gui.canvas.view import Canvas
from neurowire.gui.plots.panel import Panel
from neurowire.gui.tabs.results.tab import ResultsTab
from neurowire.gui.widgets.controls import Switch
from neurowire.gui.widgets.filling import Filling
from neurowire.gui.workspace import Workspace


class _TabOutlook:
    def __init__(self, old: QWidget, filled: QWidget | None) -> None:
        self._view = old.list.currentRow() if isinstance(old, ResultsTab) else -1
        self._old = old
        self._choices = [switch.choice for switch in old.findChildren(Switch)]
        self._filled_plot = filled.accessibleName() if filled and old.isAncestorOf(filled) else None

    def restore(self, new: QWidget) -> None:
        if isinstance(new, ResultsTab) and isinstance(self._old, ResultsTab):
            new.take_over_from(self._old)
            new.list.setCurrentRow(self._view)
        for switch, choice in zip(new.findChildren(Switch), self._choices, strict=False):
            if choice in switch.buttons and choice != switch.choice:
                switch.buttons[choice].click()
        for plot in new.findChildren(Panel):
            if plot.accessibleName() == self._filled_plot and plot.isVisible():
                Filling.around(plot).fill(plot)


class Outlook:
    def __init__(self, old: Workspace) -> None:
        """Make it before the text changes its size."""
        self._zoom = old.canvas.zoom
        self._scale = theme.scale
        self._centre = old.canvas.centre
        self._was_fitted = _is_fitted(old.canvas)
        self._panels = old.bench.wanted
        self._tab = old.tabs.currentIndex()
        filled = old.filling.filled
        self._fills_canvas = filled is old.bench.canvas_area
        self._fills_tabs = filled is old.tabs
        self._tabs = [
            _TabOutlook(page.content, filled).restore if page.content else page.prepare for page in old.tab_pages
        ]

    def restore(self, new: Workspace) -> None:
        """The workspace must have been laid out. Each tab follows once it has been made."""
        for page, restore in zip(new.tab_pages, self._tabs, strict=True):
            page.prepare = restore
            if restore and page.content:
                restore(page.content)
        with QSignalBlocker(new.tabs):  # or the tab would be made at once, and the window would stall
            new.tabs.setCurrentIndex(self._tab)
        new.bench.show_only(self._panels)
        if self._fills_canvas or self._fills_tabs:
            new.filling.fill(new.bench.canvas_area if self._fills_canvas else new.tabs)
        self._restore_the_zoom(new)

    def _restore_the_zoom(self, new: Workspace) -> None:
        """Larger text leaves the canvas less room, and yet the network must come out larger than it was."""
        if new.canvas.fills_its_room:
            return
        growth = theme.scale / self._scale
        least = self._zoom * math.sqrt(growth)
        if growth >= 1:
            new.bench.make_room_for(new.canvas.height_at(least))
        new.bench.settle()
        if self._was_fitted:
            new.canvas.fit_no_smaller_than(least if growth >= 1 else 0)
        else:
            new.canvas.zoom_by(self._zoom * growth / new.canvas.zoom)
            new.canvas.centerOn(self._centre)


def _is_fitted(canvas: Canvas) -> bool:
    """Whether fitting it changes nothing."""
    zoom = canvas.zoom
    centre = canvas.centre
    canvas.fit()
    return math.isclose(canvas.zoom, zoom) and (canvas.centre - centre).manhattanLength() * zoom <= 2
