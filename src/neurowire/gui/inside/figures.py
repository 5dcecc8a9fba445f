"""The parts that the pages are drawn from: headings, grids of numbers, sums set out on paper, and small curves."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from neurowire.arrays import Array
from neurowire.explain.inside.block import SumLine
from neurowire.gui import drawing, theme
from neurowire.gui.inside.shades import Shades
from neurowire.wording import number_text

HEADING = 26  # its height
NOTE = 18
LEDGER_LINE = 26
LEDGER_WIDTH = 360
SMALLEST_TEXT = 9
NEGLIGIBLE = 1e-4
Placer = Callable[[float, float], QPointF]


def figure(number: float) -> str:
    """To two places, with more only where it would otherwise look like 0."""
    if isinstance(number, int) or abs(number) >= 1000:
        return number_text(number, digits=7 if abs(number) < 1e7 else 2)
    if not math.isfinite(number):
        return "–"
    return signed(number).removeprefix("+")


def signed(number: float) -> str:
    return "0.00" if abs(number) < NEGLIGIBLE else drawing.signed(number)


def width_of(words: str, size: int, bold: bool = False) -> float:
    return QFontMetricsF(theme.font(size, bold)).horizontalAdvance(words)


def take_top(box: QRectF, height: float) -> QRectF:
    """Cuts a band off the box, and gives that."""
    band = QRectF(box.left(), box.top(), box.width(), height)
    box.setTop(band.bottom())
    return band


def take_bottom(box: QRectF, height: float) -> QRectF:
    box.setBottom(box.bottom() - height)
    return QRectF(box.left(), box.bottom(), box.width(), height)


def take_left(box: QRectF, width: float) -> QRectF:
    band = QRectF(box.left(), box.top(), width, box.height())
    box.setLeft(band.right())
    return band


def columns(box: QRectF, *shares: float, gap: float = 0.03) -> list[QRectF]:
    """Side by side. The gap is a share of the whole width."""
    rest = QRectF(box)
    room = box.width() * (1 - gap * (len(shares) - 1))
    made = []
    for share in shares:
        made.append(take_left(rest, room * share / sum(shares)))
        take_left(rest, gap * box.width())
    return made


def centred(box: QRectF, width: float, height: float) -> QRectF:
    inner = QRectF(0, 0, min(width, box.width()), min(height, box.height()))
    inner.moveCenter(box.center())
    return inner


def heading(painter: QPainter, box: QRectF, words: str) -> None:
    """It takes its room from the top of the box, as a note does."""
    size = next((size for size in (15, 14, 13) if width_of(words, size, True) <= box.width()), 12)
    drawing.text(painter, take_top(box, HEADING), words, theme.INK, size, True)


def note(painter: QPainter, box: QRectF, words: str, align: drawing.Align = drawing.LEFT) -> None:
    size = drawing.fitting_size(words, box.width(), smallest=10)
    drawing.text(painter, take_top(box, NOTE), words, theme.MUTED, size, align=align)


def remark(painter: QPainter, box: QRectF, words: str, size: int = 13) -> None:
    """A sentence or two, which take their room from the bottom of the box."""
    flags = int(Qt.TextFlag.TextWordWrap)
    height = QFontMetricsF(theme.font(size)).boundingRect(box, flags, words).height()
    drawing.paragraph(painter, take_bottom(box, height + 6), words, theme.MUTED, size)


def mark(painter: QPainter, box: QRectF, width: float = 2.2) -> QRectF:
    """Rings the thing that is being looked at, however small it is."""
    ring = QRectF(0, 0, max(6, box.width()), max(6, box.height()))
    ring.moveCenter(box.center())
    drawing.rounded(painter, ring, 1.5, None, theme.PAPER, width + 1.6)  # or it is lost on a strong colour
    drawing.rounded(painter, ring, 1.5, None, theme.OUTPUT, width)
    return ring


def leader(painter: QPainter, start: QPointF, end: QPointF) -> None:
    painter.setPen(QPen(QColor(theme.OUTPUT), 1, Qt.PenStyle.DashLine))
    painter.drawLine(start, end)


def dot(painter: QPainter, at: QPointF, colour: str) -> None:
    drawing.rounded(painter, QRectF(at.x() - 5, at.y() - 5, 10, 10), 5, colour, theme.PAPER, 1.5)


def cell_of(grid: QRectF, shape: tuple[int, ...], row: float, column: float) -> QRectF:
    width = grid.width() / shape[1]
    height = grid.height() / shape[0]
    return QRectF(grid.left() + column * width, grid.top() + row * height, width, height)


def number_grid(painter: QPainter, box: QRectF, values: Array, shades: Shades, with_signs: bool = False) -> None:
    """Fills the box with a cell for each number. They are written in if there is room."""
    values = np.atleast_2d(values)
    pixels = shades.pixels(values)
    painter.drawImage(box, drawing.image(pixels))
    cell = cell_of(box, values.shape, 0, 0)
    if min(cell.width(), cell.height()) >= 9:
        painter.setPen(QPen(QColor(theme.LINE), 0.7))
        for row in range(1, values.shape[0]):
            painter.drawLine(
                box.topLeft() + QPointF(0, row * cell.height()), box.topRight() + QPointF(0, row * cell.height())
            )
        for column in range(1, values.shape[1]):
            across = QPointF(column * cell.width(), 0)
            painter.drawLine(box.topLeft() + across, box.bottomLeft() + across)
    drawing.rounded(painter, box, 0, None, theme.LINE)
    if cell.width() < 19.5 or cell.height() < 13:
        return
    sign = "+" if with_signs else ""
    for form, largest, margin in ((f"{sign}.2f", 15, 7), (f"{sign}.1f", 15, 6), (".1f", SMALLEST_TEXT, 0)):
        unsigned = form.removeprefix("+")
        words = [format(value + 0, form if value else unsigned).replace("-", "−") for value in values.ravel().tolist()]
        longest = max(words, key=len)
        size = drawing.fitting_size(
            longest, cell.width() - margin, min(largest, int(cell.height()) - 3), SMALLEST_TEXT - 1
        )
        if size >= SMALLEST_TEXT:
            break
    else:
        return
    is_dark = pixels[..., :3] @ np.array([0.3, 0.59, 0.11]) < 135
    for (row, column), written in zip(np.ndindex(values.shape), words, strict=True):
        if np.isnan(values[row, column]):
            continue
        colour = "#ffffff" if is_dark[row, column] else "#171a26"
        drawing.text(painter, cell_of(box, values.shape, row, column), written, colour, size, align=drawing.CENTRE)


def ledger_height(lines: Sequence[SumLine], room: float) -> float:
    return min(room, LEDGER_LINE * len(lines) + 4)


def ledger(painter: QPainter, box: QRectF, lines: Sequence[SumLine]) -> QPointF:
    """A sum set out line by line, with its result last. Gives the point just after that result."""
    box = centred(box, LEDGER_WIDTH, ledger_height(lines, box.height()))
    height = box.height() / len(lines)
    usual = 14 if height > 21 else 12
    for number, line in enumerate(lines):
        is_last = number == len(lines) - 1
        band = take_top(box, height)
        if line.sign == "=":
            painter.setPen(QPen(QColor(theme.WIRE), 0.8))
            painter.drawLine(band.topLeft(), band.topRight())
        colour = theme.ACCENT if is_last else theme.INK
        size = usual + 3 if is_last else usual
        value = figure(line.value)
        drawing.text(painter, band, value, colour, size, is_last, drawing.RIGHT)
        drawing.text(painter, take_left(band, 20), line.sign, theme.MUTED, usual + 1)
        band.setWidth(band.width() - width_of(value, size, is_last) - 8)
        fitting = drawing.fitting_size(line.words, band.width() * (0.87 if is_last else 1), size, 10)
        drawing.text(painter, band, line.words, colour, fitting, is_last)
    return QPointF(box.right() + 5, box.top() - height / 2)


def line_through(painter: QPainter, place: Placer, xs: Array, ys: Array, colour: str, width: float = 1.8) -> None:
    painter.setPen(QPen(QColor(colour), width))
    painter.drawPolyline([place(x, y) for x, y in zip(xs.tolist(), np.nan_to_num(ys).tolist(), strict=True)])


def axes(painter: QPainter, box: QRectF, xs: Array, ys: Array, across: str, up: str) -> Placer:
    """Labelled axes that take in these values. Gives a function that places a point on them."""
    left, right = float(xs.min()), float(xs.max())
    low, high = min(0, float(ys.min())), float(ys.max())
    inner = box.adjusted(52, 6, -6, -18)

    def place(x: float, y: float) -> QPointF:
        return QPointF(
            inner.left() + np.nan_to_num((x - left) / (right - left or 1)).clip(0, 1) * inner.width(),
            inner.bottom() - np.nan_to_num((y - low) / (high - low or 1)).clip(0, 1) * inner.height(),
        )

    painter.setPen(QPen(QColor(theme.WIRE), 0.8))
    painter.drawLine(place(left, 0), place(right, 0))
    painter.drawLine(place(0, low), place(0, high))
    foot = QRectF(inner.left(), inner.bottom() + 3, inner.width(), 15)
    labels = number_text(left, digits=2), across, number_text(right, digits=2)
    for words, align in zip(labels, (drawing.LEFT, drawing.CENTRE, drawing.RIGHT), strict=True):
        drawing.text(painter, foot, words, theme.MUTED, 11, align=align)
    for value in (low, high):
        beside = QRectF(box.left() + 12, place(0, value).y() - 7, 35, 14)
        drawing.text(painter, beside, number_text(value, digits=2), theme.MUTED, 11, align=drawing.RIGHT)
    drawing.upright(painter, QRectF(box.left(), inner.top(), 14, inner.height()), up)
    return place


def point_on_a_curve(painter: QPainter, place: Placer, x: float, y: float) -> None:
    leader(painter, place(x, 0), place(x, y))
    leader(painter, place(0, y), place(x, y))
    dot(painter, place(x, y), theme.OUTPUT)


def signed_bar(painter: QPainter, box: QRectF, value: float, low: float, high: float, colour: str) -> None:
    """From 0, on a scale that runs across the box."""
    zero, end = (
        box.left() + (np.nan_to_num(at).clip(low, high) - low) / (high - low or 1) * box.width() for at in (0.0, value)
    )
    thick = min(16, box.height() * 0.62)
    bar = QRectF(min(zero, end), box.center().y() - thick / 2, max(1, abs(end - zero)), thick)
    drawing.rounded(painter, bar, min(3, bar.width() / 2), colour)


def range_of(values: Array) -> tuple[float, float]:
    """One that takes in 0."""
    finite = values[np.isfinite(values)]
    return float(finite.min(initial=0)), float(finite.max(initial=0))
