"""Softmax as three columns of bars: the sums, e to the power of each, and each one's share of the total."""

import functools

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPen

from neurowire.explain.inside.block import Position
from neurowire.explain.inside.probe import Carried
from neurowire.explain.inside.softmax import SoftmaxSteps
from neurowire.gui import drawing, theme
from neurowire.gui.inside import figures
from neurowire.gui.inside.figures import figure
from neurowire.gui.inside.page import BlockPage

LOWEST_ROW = 16
TALLEST_ROW = 48
VALUE_WIDTH = 60


def draw_softmax(page: BlockPage, painter: QPainter, box: QRectF, steps: SoftmaxSteps, named: Carried) -> None:
    """Pointing at a row chooses its channel."""
    chosen = page.sight.channel
    count = len(steps.sums)
    listed = steps.listed(max(2, int((box.height() - figures.NOTE) / LOWEST_ROW) - 1), chosen)
    height = min(TALLEST_ROW, (box.height() - figures.NOTE - 2) / (len(listed) + 1))
    figures.take_top(box, (box.height() - figures.NOTE - 2 - (len(listed) + 1) * height) / 2)
    size = 13 if height > 22 else 11
    names = {one: named.channel_names[one] if named.channel_names else str(one + 1) for one in listed}
    widest = max(figures.width_of(name, size, True) for name in (*names.values(), "total"))
    value_width = max(VALUE_WIDTH, figures.width_of(figure(float(steps.powers.max())), size, True) + 6)
    name_width = min(box.width() * 0.22, widest + 14)

    def cells(band: QRectF) -> list[QRectF]:
        band = band.adjusted(6, 0, -6, 0)
        return [figures.take_left(band, name_width), *figures.columns(band, 1, 1, 1, gap=0.04)]

    shift = f"{'−' if steps.taken_off > 0 else '+'} {figure(abs(steps.taken_off))}"
    power = f"2. e to (sum {shift})" if steps.taken_off else "2. e to that power"
    titles = "1. the sum", power, "3. log of its share" if steps.is_logarithm else "3. ÷ the total"
    for cell, title in zip(cells(figures.take_top(box, figures.NOTE + 2))[1:], titles, strict=True):
        figures.note(painter, cell, title)
    low, high = figures.range_of(steps.sums)
    for channel in listed:
        band = figures.take_top(box, height)
        if channel == chosen:
            drawing.rounded(painter, band, 5, theme.ACCENT_PALE)
        page.let_point(band, functools.partial(_choice, page.sight.place, channel))
        name, *three = cells(band)
        is_best = channel == steps.sums.argmax()
        drawing.text(painter, name, names[channel], theme.INK, size, is_best)
        total = float(steps.sums[channel])
        raised = float(steps.powers[channel])
        share = float(steps.shares[channel])
        last = figure(float(steps.results[channel])) if steps.is_logarithm else f"{share:.1%}"
        bars = (
            (total, low, high, theme.INPUT if total < 0 else theme.ACCENT, figure(total)),
            (raised, 0, steps.powers.max(), theme.ACCENT, figure(raised)),
            (share, 0, 1, theme.OUTPUT, last),
        )
        for cell, (value, start, end, colour, words) in zip(three, bars, strict=True):
            figures.signed_bar(painter, cell.adjusted(0, 0, -value_width, 0), value, start, end, colour)
            drawing.text(painter, cell, words, theme.INK, size, is_best, drawing.RIGHT)
    band = figures.take_top(box, height)
    painter.setPen(QPen(QColor(theme.WIRE), 0.8))
    painter.drawLine(band.topLeft(), band.topRight())
    name, sums, powers, shares = cells(band)
    drawing.text(
        painter, name.united(sums), "total" if len(listed) == count else f"total of all {count:,}", theme.MUTED, size
    )
    drawing.text(painter, powers, figure(steps.total), theme.INK, size, align=drawing.RIGHT)
    if not steps.is_logarithm:
        drawing.text(painter, shares, f"{steps.shares.sum():.0%}", theme.INK, size, align=drawing.RIGHT)


def _choice(place: Position, channel: int, at: QPointF) -> tuple[Position, int]:
    return place, channel
