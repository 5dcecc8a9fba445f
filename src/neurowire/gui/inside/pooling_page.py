"""One patch, or one whole channel, summed up in a number."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from neurowire.explain.inside.pooling import PoolingNumbers, SharePoolingNumbers
from neurowire.gui import drawing, theme
from neurowire.gui.inside import figures
from neurowire.gui.inside.flow_page import FlowPage
from neurowire.gui.inside.shades import Shades
from neurowire.gui.inside.value_plots import CurvePlot, veil

LARGEST_CELL = 76
LONGEST_LINE = 10  # of a sequence's steps, before they are wrapped


class PoolingPage(FlowPage):
    numbers: PoolingNumbers
    middle_title = "Many numbers become one"
    slide_words = "Slide it across"

    def explain(self, painter: QPainter, box: QRectF) -> QPointF:
        numbers = self.numbers
        place = self.sight.place
        channel = self.sight.channel
        result = self.ledger_below(painter, box)
        pooled = numbers.pooled(place, channel)
        counted = numbers.counted(place, channel)
        if pooled.ndim == 1:
            across = min(len(pooled), max(LONGEST_LINE, int(np.ceil(np.sqrt(2 * len(pooled))))))
            spare = 0, -len(pooled) % across
            pooled = np.pad(pooled, spare, constant_values=np.nan).reshape(-1, across)
            counted = None if counted is None else np.pad(counted, spare).reshape(-1, across)
        side = min(LARGEST_CELL, (box.width() - 20) / pooled.shape[1], (box.height() - 12) / pooled.shape[0])
        grid = figures.centred(box, side * pooled.shape[1], side * pooled.shape[0])
        figures.number_grid(painter, grid, pooled, Shades.of(numbers.inputs[0], numbers.patch(place, channel).channel))
        if counted is not None and counted.sum() == 1:
            winner = figures.cell_of(grid, pooled.shape, *np.argwhere(counted)[0])
            drawing.rounded(painter, winner, 1, None, theme.INK, 3)
        elif counted is not None:
            veil(painter, grid, ~counted, theme.PAPER, 110)
        self.zoom_lines(painter, grid)
        if isinstance(numbers, SharePoolingNumbers) and isinstance(plot := self.source_plot, CurvePlot):
            height = plot.height_of(numbers.level(channel))
            figures.leader(painter, QPointF(plot.area.left(), height), QPointF(plot.area.right(), height))
        return result
