"""Where one number stands among the others, before and after they are all shifted and scaled."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from neurowire.arrays import Array
from neurowire.explain.inside.normalisation import NormalisationNumbers
from neurowire.gui import drawing, theme
from neurowire.gui.inside import figures
from neurowire.gui.inside.flow_page import FlowPage
from neurowire.wording import number_text

BARS = 40


class NormalisationPage(FlowPage):
    numbers: NormalisationNumbers
    middle_title = "Centre, divide by the spread, then rescale"
    middle_share = 1.4

    def set_up(self) -> None:
        self.hint = self.numbers.remark

    def explain(self, painter: QPainter, box: QRectF) -> QPointF:
        numbers = self.numbers
        place = self.sight.place
        channel = self.sight.channel
        lines = numbers.working(place, channel)
        result = figures.ledger(
            painter, figures.take_bottom(box, figures.ledger_height(lines, box.height() * 0.5)), lines
        )
        before, after = numbers.crowd(place, channel)
        own = numbers.given(place, channel), numbers.result(place, channel)
        low, high = figures.range_of(np.concatenate([before, after, own]))
        box = figures.centred(box, figures.LEDGER_WIDTH + 40, 230)
        foot = figures.take_bottom(box, 20).adjusted(0, 0, 0, -4)
        labels = number_text(low, digits=2), numbers.crowd_words, number_text(high, digits=2)
        for words, align in zip(labels, (drawing.LEFT, drawing.CENTRE, drawing.RIGHT), strict=True):
            drawing.text(painter, foot, words, theme.MUTED, 11, align=align)
        upper = figures.take_top(box, box.height() / 2)
        _histogram(painter, upper, "Before", before, own[0], (low, high or low + 1), theme.WIRE)
        _histogram(painter, box, "After", after, own[1], (low, high or low + 1), theme.ACCENT_SOFT)
        return result


def _histogram(
    painter: QPainter, box: QRectF, name: str, values: Array, own: float, ends: tuple[float, float], colour: str
) -> None:
    """The dot is the number being looked at."""
    values = np.nan_to_num(values, posinf=0, neginf=0).astype(float)
    low, high = ends
    high = max(high, low + 1e-6)
    figures.note(painter, box, f"{name}: mean {figures.figure(values.mean())}, spread {figures.figure(values.std())}")
    box.setBottom(box.bottom() - 4)
    counts, _ = np.histogram(values, BARS, (low, high))
    width = box.width() / BARS
    for number in np.flatnonzero(counts).tolist():
        height = max(1.5, counts[number] / counts.max() * box.height())
        drawing.rounded(
            painter, QRectF(box.left() + number * width, box.bottom() - height, width - 1, height), 0, colour
        )
    painter.setPen(QPen(QColor(theme.WIRE), 0.8))
    painter.drawLine(box.bottomLeft(), box.bottomRight())
    across = np.nan_to_num((own - low) / (high - low)).clip(0, 1)
    figures.dot(painter, QPointF(box.left() + across * box.width(), box.bottom()), theme.OUTPUT)
