"""The loss over two weights, with the path that training took."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, QSignalBlocker
from PySide6.QtGui import QPainter

from neurowire.explain.loss_surface import Surface
from neurowire.gui import theme
from neurowire.gui.document import Document
from neurowire.gui.plots.panel import Panel
from neurowire.gui.plots.parts.axes import Axes
from neurowire.gui.plots.parts.legend import ColourKey, Entry, Key, Legend
from neurowire.gui.widgets.form import Menu
from neurowire.wording import told_apart

_WAITING = (
    "Once the network has data, and runs from an Input to an Output, this shows the loss over two of its weights."
)


class _AxisMenu(Menu):
    """It shows only which axis it is for. The weight's name is long, and is on that axis."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFixedWidth(theme.px(78))

    @property
    def shown_text(self) -> str:
        return self.accessibleName()


class SurfacePlot(Panel):
    def __init__(self, document: Document) -> None:
        self.plot = Axes()
        self.legend = Legend()
        self.menus = _AxisMenu("Across"), _AxisMenu("Up")
        super().__init__("Loss surface", self.legend.above(self.plot), *self.menus)
        self._document = document
        self.surface: Surface | None = None
        self.image = pg.ImageItem(axisOrder="row-major")
        self.path = pg.PlotCurveItem(pen=pg.mkPen(theme.OUTPUT, width=theme.px(2)), antialias=True)
        self._ends = pg.ScatterPlotItem(size=theme.px(9), pen=pg.mkPen(theme.OUTPUT, width=2))
        for item in (self.image, self.path, self._ends):
            self.plot.addItem(item)
        self.plot.disableAutoRange()
        self.plot.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        for menu in self.menus:
            menu.currentIndexChanged.connect(self._choose)
        self._names: list[str] = []

    def _choose(self) -> None:
        self._document.look(pair=tuple(menu.currentIndex() for menu in self.menus))

    def numbers(self) -> Iterable[Sequence[Any]]:
        if surface := self.surface:
            yield *(surface.names[choice] for choice in surface.pair), "loss"
            for (up, across), loss in np.ndenumerate(surface.losses):
                yield float(surface.ticks[0][across]), float(surface.ticks[1][up]), float(loss)

    def show_surface(self, surface: Surface | None) -> None:
        self.surface = surface
        if not surface:
            is_ready = self._document.data and not self._document.lowered.blocker
            self.explain_empty("Working it out…" if is_ready else _WAITING)
            return
        self.explain_empty(None)
        for menu, choice, axis in zip(self.menus, surface.pair, (self.plot.across, self.plot.up), strict=True):
            with QSignalBlocker(menu):
                if surface.names != self._names:
                    menu.clear()
                    menu.addItems(surface.names)
                menu.setCurrentIndex(choice)
            axis.name(surface.names[choice])
        self._names = surface.names
        colours = theme.PAPER, theme.ACCENT_SOFT, theme.ACCENT_DARK
        self.image.setImage(theme.coloured(2 * surface.heights - 1, 1, *colours), autoLevels=False, levels=None)
        across, up = surface.ticks
        span = QRectF(across[0], up[0], across[-1] - across[0], up[-1] - up[0])
        self.image.setRect(span)
        self.plot.setRange(span, padding=0)
        self.path.setData(*surface.path.T)
        self._ends.setData(*surface.path[[0, -1]].T, brush=[theme.PAPER, theme.OUTPUT])
        self.legend.show_entries(_keys(surface, colours))
        self.caption.setText("other weights held as they are")


def _keys(surface: Surface, colours: tuple[str, ...]) -> list[Entry]:
    scale: Entry = Key("note", "These two weights make no difference to the loss.")
    if not surface.is_flat:
        scale = ColourKey("loss", *told_apart(surface.losses.min(), surface.losses.max()), colours)
    now = Key("mark", "now", theme.OUTPUT)
    if not np.ptp(surface.path, axis=0).any():
        return [scale, now]
    return [scale, Key("ring", "start", theme.OUTPUT), Key("line", "training", theme.OUTPUT), now]
