"""All the single wires inside one wire between layers, drawn as one item."""

import itertools

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from neurowire.arrays import Array
from neurowire.gui import drawing, theme
from neurowire.gui.canvas import lettering
from neurowire.gui.canvas.node_item import as_rect
from neurowire.network.geometry.boxes import Box

MOST_WIRES, STRONGEST = 10_000, 1_500  # past the first, only the second many are drawn
FEW = 700  # wires, up to which they have thickness and smooth edges
_SHADES = 4  # of each sign: a pen for each is far quicker than a pen for each wire
_TURNS = 12  # with fewer, the sign that is drawn last covers the other


class BundleItem(QGraphicsItem):
    def __init__(self) -> None:
        super().__init__()
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self.setZValue(-1)
        self.drawn = 0
        self.caption = ""
        self._short_caption = ""
        self._paths: list[tuple[QPen, QPainterPath]] = []
        self._box = QRectF()

    def show_wires(
        self, weights: Array, xs: tuple[float, float], starts: Array, ends: Array, only: int | None, limit: float
    ) -> None:
        """`weights` is (inputs, neurons); the heights of each are `starts` and `ends`. `only` picks out one neuron."""
        count = weights.size
        shown = np.nan_to_num(weights[: len(starts), : len(ends)])
        sizes = np.abs(shown).ravel()
        chosen = np.arange(sizes.size)
        if only is not None and only < len(ends):
            chosen = chosen[only :: len(ends)]
        if len(chosen) > MOST_WIRES:
            chosen = chosen[np.argpartition(sizes[chosen], -STRONGEST)[-STRONGEST:]]
        self.drawn = len(chosen)
        which = f"neuron {only + 1}'s" if only is not None else "strongest" if sizes.size > MOST_WIRES else "first"
        self.caption = f"{count:,} wires" if self.drawn == count else f"{which} {self.drawn:,} of {count:,} wires"
        self._short_caption = f"{count:,}" if self.drawn == count else f"{self.drawn:,} of {count:,}"
        strengths = sizes[chosen] / (limit or 1)
        shades = np.ceil(strengths * _SHADES).astype(int) * np.sign(shown.ravel()[chosen]).astype(int)
        self._paths = []
        # The strongest go on top. Within a strength the two signs take turns, so that neither hides the other.
        turns = range(1 if self.drawn <= FEW else _TURNS)
        for size, turn, sign in itertools.product(range(1, _SHADES + 1), turns, (1, -1)):
            shade = size * sign
            rows, neurons = np.divmod(chosen[shades == shade][turn :: len(turns)], len(ends))
            path = pg.arrayToQPath(
                np.tile(xs, len(rows)), np.column_stack([starts[rows], ends[neurons]]).ravel(), "pairs"
            )
            table = theme.ramp(theme.CANVAS, theme.FOR if shade > 0 else theme.AGAINST)
            colour = QColor(*table[int(254 * (abs(shade) / _SHADES) ** (1 if self.drawn <= FEW else 1.4))].tolist())
            self._paths.append((QPen(colour, 0.6 * abs(shade) if self.drawn <= FEW else 0), path))
        top = min(starts.min(), ends.min())
        bottom = max(starts.max(), ends.max())
        box = QRectF(min(xs), top, abs(xs[1] - xs[0]), bottom - top).adjusted(-2, -3, 2, 26)
        if box != self._box:
            self.prepareGeometryChange()
            self._box = box
        self.update()

    @property
    def caption_box(self) -> Box | None:
        """Only a bundle with too many wires to count has a caption."""
        box = self._box
        return Box(box.left(), box.bottom() - 20, box.right(), box.bottom() - 2) if self.drawn > FEW / 8 else None

    def boundingRect(self) -> QRectF:
        return self._box

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, self.drawn <= FEW)
        for pen, path in self._paths:
            painter.strokePath(path, pen)
        if foot := self.caption_box:
            fits = lettering.width_of(self.caption, lettering.smallest_for(painter)) <= foot.width
            words = self.caption if fits else self._short_caption
            lettering.line(painter, as_rect(foot), words, theme.MUTED, 10, align=drawing.CENTRE)
