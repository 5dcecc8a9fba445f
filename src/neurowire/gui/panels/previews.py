"""Small plots of a block's choices: its activation with its slope, and its starting weights."""

import functools

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from neurowire.arrays import Array
from neurowire.engine.ops.activation import Activation
from neurowire.explain.activations import REACH
from neurowire.gui import drawing, theme
from neurowire.gui.widgets.controls import column, explained, label, row
from neurowire.gui.widgets.painted import Painted
from neurowire.network import initializers
from neurowire.network.options import choice_label
from neurowire.network.parameters import Parameter


class Previews(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._activation = Painted()
        self._histogram = Painted()
        self.words = label(role="muted", wrap=True)
        for plot in (self._activation, self._histogram):
            plot.setFixedHeight(theme.px(84))
        self._activation.setToolTip(explained("The activation's value, and its slope, for each weighted sum."))
        self.setLayout(column(row(self._activation, self._histogram, spacing=6), self.words, spacing=4))

    def show_choices(self, activation: Activation, block: Parameter) -> None:
        name = block.initializer
        rows = min(block.size // block.shape[-1], 2000)
        sample = initializers.draw(name, (rows, max(1, 2000 // rows)), *block.fans, [0])
        self._activation.show_face(functools.partial(_activation, activation))
        self._histogram.show_face(functools.partial(_histogram, sample))
        self.words.setText(f"{choice_label(name)}: {initializers.WHEN_IT_SUITS[name]}")


def _frame(painter: QPainter, box: QRectF, low: str, middle: str, high: str) -> QRectF:
    drawing.rounded(painter, box, 6, theme.CANVAS)
    foot = QRectF(box.left() + 5, box.bottom() - 15, box.width() - 10, 14)
    for words, align in ((low, drawing.LEFT), (middle, drawing.CENTRE), (high, drawing.RIGHT)):
        drawing.text(painter, foot, words, theme.MUTED, 10, align=align)
    return box.adjusted(7, 19, -7, -17)


def _activation(activation: Activation, painter: QPainter, box: QRectF) -> None:
    drawing.activation_curve(painter, _frame(painter, box, f"−{REACH}", "sum", f"+{REACH}"), activation, slope=True)
    head = QRectF(box.left() + 6, box.top() + 2, box.width() - 12, 14)
    drawing.text(painter, head, "— value", theme.ACCENT, 10)
    drawing.text(painter, head, "- - slope", theme.INPUT, 10, align=drawing.RIGHT)


def _histogram(sample: Array, painter: QPainter, box: QRectF) -> None:
    reach = float(f"{1.3 * (np.abs(sample).max() or 1):.2g}")
    inner = _frame(painter, box, f"−{reach:g}", "0", f"+{reach:g}")
    counts, edges = np.histogram(sample, 21, (-reach, reach))
    width = inner.width() / len(counts)
    for place, share in enumerate((counts / counts.max()).tolist()):
        colour = theme.AGAINST if edges[place + 1] < 0 else theme.FOR if edges[place] > 0 else theme.WIRE
        drawing.rounded(
            painter,
            QRectF(inner.left() + place * width, inner.bottom(), width - 1, -share * inner.height()).normalized(),
            0,
            colour,
        )
    drawing.text(painter, QRectF(box.left() + 6, box.top() + 2, box.width(), 14), "starting weights", theme.MUTED, 10)
