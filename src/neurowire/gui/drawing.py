"""Drawing that the canvas and the plots share: text, pictures and bars of probability."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage, QPainter, QPen

from neurowire.arrays import Array
from neurowire.engine.ops.activation import Activation
from neurowire.explain.activations import REACH, curve
from neurowire.explain.mosaics import as_rgb
from neurowire.gui import theme

Align = Qt.AlignmentFlag
LEFT = Align.AlignLeft | Align.AlignVCenter
CENTRE = Align.AlignCenter
RIGHT = Align.AlignRight | Align.AlignVCenter
MOST_BARS = 10


def text(
    painter: QPainter, box: QRectF, words: str, colour: str, size: int = 12, bold: bool = False, align: Align = LEFT
) -> None:
    """One line, shortened with an ellipsis if it must be."""
    font = theme.font(size, bold)
    painter.setFont(font)
    painter.setPen(QColor(colour))
    painter.drawText(box, align, QFontMetricsF(font).elidedText(words, Qt.TextElideMode.ElideRight, box.width()))


def fitting_size(words: str, width: float, usual: int = 12, smallest: int = 9) -> int:
    """The largest size of font at which one line is whole, or else the smallest."""
    for size in range(usual, smallest, -1):
        if QFontMetricsF(theme.font(size)).horizontalAdvance(words) <= width:
            return size
    return smallest


def paragraph(painter: QPainter, box: QRectF, words: str, colour: str, size: int = 12, align: Align = CENTRE) -> None:
    painter.setFont(theme.font(size))
    painter.setPen(QColor(colour))
    painter.drawText(box, int(align) | int(Qt.TextFlag.TextWordWrap), words)


def rounded(
    painter: QPainter, box: QRectF, radius: float, fill: str | None, edge: str | None = None, width: float = 1
) -> None:
    painter.setPen(QPen(QColor(edge), width) if edge else Qt.PenStyle.NoPen)
    painter.setBrush(QColor(fill) if fill else Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(box, radius, radius)


def as_rgba(examples: Array) -> Array:
    """(rows, height, width[, channels]) as pixels."""
    pixels = np.full((*examples.shape[:3], 4), 255, np.uint8)
    pixels[..., :3] = as_rgb(examples)
    return pixels


def image(pixels: Array) -> QImage:
    height, width, _ = pixels.shape
    return QImage(pixels.tobytes(), width, height, 4 * width, QImage.Format.Format_RGBA8888).copy()


def picture(painter: QPainter, box: QRectF, shown: QImage) -> QRectF:
    """As large as fits, in the middle of the box. Gives the place where it went."""
    place = QRectF()
    place.setSize(shown.size().toSizeF().scaled(box.size(), Qt.AspectRatioMode.KeepAspectRatio))
    place.moveCenter(box.center())
    painter.drawImage(place, shown)
    return place


def probability_bars(
    painter: QPainter, box: QRectF, names: Sequence[str], probabilities: Array, size: int = 11, most: int = MOST_BARS
) -> None:
    """A bar for each class or, if they are many, for the likeliest."""
    most = min(most, MOST_BARS, max(1, int(box.height() // (0.92 * size))))
    shown = np.sort(np.argsort(-probabilities, kind="stable")[:most])
    height = min(box.height() / len(shown), 2.2 * size)
    best = probabilities.argmax()
    metrics = QFontMetricsF(theme.font(size, True))
    left = min(box.width() * 0.54, max(metrics.horizontalAdvance(names[c]) for c in shown) + 2) + 6
    right = metrics.horizontalAdvance("100%") + 6
    thick = height * 0.58
    for place, c in enumerate(shown):
        top = box.center().y() + (place - len(shown) / 2) * height
        colour = theme.INK if c == best else theme.MUTED
        name_box = QRectF(box.left(), top - 2, left - 4, height + 4)
        fits_in_bold = metrics.horizontalAdvance(names[c]) <= name_box.width()
        text(painter, name_box, names[c], colour, size, c == best and fits_in_bold)
        bar = QRectF(box.left() + left, top + (height - thick) / 2, box.width() - left - right, thick)
        rounded(painter, bar, thick / 2, theme.IDLE)
        if (share := float(probabilities[c])) > 0.005:
            bar.setWidth(bar.width() * share)
            rounded(painter, bar, min(thick, bar.width()) / 2, theme.OUTPUT)
        if c == best:
            text(
                painter,
                QRectF(box.right() - right, top - 2, right, height + 4),
                f"{share:.0%}",
                colour,
                size,
                True,
                RIGHT,
            )


def upright(painter: QPainter, box: QRectF, words: str, align: Align = CENTRE) -> None:
    """An axis's label, reading upwards."""
    painter.save()
    painter.translate(box.bottomLeft())
    painter.rotate(-90)
    text(painter, QRectF(0, 0, box.height(), box.width()), words, theme.MUTED, 11, align=align)
    painter.restore()


def signed(number: float, places: int = 2) -> str:
    """With its sign, and enough places to show that it is not 0."""
    if number and not 0.5 * 10.0**-places <= abs(number) < 1e5:
        return (f"{number:+.2g}" if 1e-4 <= abs(number) < 1 else f"{number:+.0e}").replace("-", "−")
    return f"{number + 0:+.{places}f}".replace("-", "−")


def plain(number: float) -> str:
    """As one would write it by hand: to three places at most, with no plus and no zeros at the end."""
    words = signed(number, 3).removeprefix("+")
    return words.rstrip("0").rstrip(".") if "." in words and "e" not in words else words


def sign_colour(number: float) -> str:
    """For text: the weight scale's two ends, darkened to be read."""
    return theme.FOR if number > 0 else theme.AGAINST_TEXT if number < 0 else theme.MUTED


def pill_box(words: str, centre: QPointF, locked: bool = False, size: int = 11) -> QRectF:
    box = QRectF(0, 0, QFontMetricsF(theme.font(size)).horizontalAdvance(words) + 12 + 11 * locked, size + 7)
    box.moveCenter(centre)
    return box


def pill(
    painter: QPainter, box: QRectF, words: str, colour: str, edge: str, locked: bool = False, size: int = 11
) -> None:
    rounded(painter, box, box.height() / 2, theme.PAPER, edge)
    text(painter, box.adjusted(0, 0, -10 * locked, 0), words, colour, size, align=CENTRE)
    if locked:
        x, y = box.right() - 14, box.center().y()
        rounded(painter, QRectF(x + 1.5, y - 4.5, 4, 7), 2, None, theme.INK, 1.1)
        rounded(painter, QRectF(x, y - 1, 7, 5.5), 1, theme.INK)


def activation_curve(
    painter: QPainter, box: QRectF, activation: Activation, slope: bool = False
) -> Callable[[float, float], QPointF]:
    """Draws it, and gives a function that places a sum and its value on it."""
    sums, values, slopes = curve(activation)
    shown = np.concatenate([values, slopes]) if slope else values
    low, high = min(0, shown.min()), shown.max()

    def place(total: float, value: float) -> QPointF:
        across = (total + REACH) / (2 * REACH)
        up = (value - low) / (high - low)
        return QPointF(
            box.left() + min(1, max(0, across)) * box.width(), box.bottom() - min(1, max(0, up)) * box.height()
        )

    lines = [(values, QPen(QColor(theme.ACCENT if slope else theme.MUTED), 1.6))]
    if slope:
        painter.setPen(QColor(theme.LINE))
        painter.drawLine(place(-REACH, 0), place(REACH, 0))
        painter.drawLine(place(0, low), place(0, high))
        lines.append((slopes, QPen(QColor(theme.INPUT), 1.3, Qt.PenStyle.DashLine)))
    for heights, pen in lines:
        painter.setPen(pen)
        painter.drawPolyline([place(x, y) for x, y in zip(sums.tolist(), heights.tolist(), strict=True)])
    return place
