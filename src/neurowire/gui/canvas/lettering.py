"""Text on the canvas is legible or not drawn. As the view zooms out, it is drawn larger until there is no room."""

import functools
import math

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QPainter

from neurowire.gui import drawing, theme

LEGIBLE = 9  # pixels on the screen, with text of the normal size
_ALWAYS_FINE = 10  # no text on the canvas is smaller than this


def smallest_at(zoom: float) -> int:
    """The smallest size of font that can be read at a zoom, in the scene's units."""
    return max(_ALWAYS_FINE, math.ceil(LEGIBLE * theme.scale / zoom - 1e-6))


def smallest_for(painter: QPainter) -> int:
    return smallest_at(painter.worldTransform().m11())


def width_of(words: str, size: int, bold: bool = False) -> float:
    return QFontMetricsF(theme.font(size, bold)).horizontalAdvance(words)


def line(
    painter: QPainter,
    box: QRectF,
    words: str,
    colour: str,
    size: int,
    bold: bool = False,
    align: drawing.Align = drawing.LEFT,
) -> None:
    """One line, at `size` or as much larger as it takes to be read. If the box is too low for that, nothing."""
    smallest = smallest_for(painter)
    if words and smallest <= max(size, box.height() - 2):
        drawing.text(painter, box, words, colour, max(size, smallest), bold, align)


def whole_clauses(words: str, width: float, size: int) -> str:
    """Without as many of its last clauses as it takes to fit."""
    while ", " in words and width_of(words, size) > width:
        words = words.rpartition(", ")[0]
    return words


@functools.lru_cache(maxsize=4096)
def wrapped(words: str, width: float, size: int, most: int, bold: bool = False) -> tuple[str, ...]:
    """In at most so many lines. The last one takes all that is left, and ends in an ellipsis if it must."""
    lines: list[str] = []
    for word in words.split():
        if lines and (len(lines) == most or width_of(f"{lines[-1]} {word}", size, bold) <= width):
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    metrics = QFontMetricsF(theme.font(size, bold))
    return tuple(metrics.elidedText(one, Qt.TextElideMode.ElideRight, width) for one in lines)


def leading(size: int) -> float:
    """From one line to the next."""
    return 1.2 * size


def lines(
    painter: QPainter,
    box: QRectF,
    rows: tuple[str, ...],
    colour: str,
    size: int,
    bold: bool = False,
    align: drawing.Align = drawing.LEFT,
) -> None:
    """Wrapped lines, half-way up the box."""
    top = box.center().y() - len(rows) * leading(size) / 2
    for place, words in enumerate(rows):
        row = QRectF(box.left(), top + place * leading(size) - 2, box.width() + 1, leading(size) + 4)
        drawing.text(painter, row, words, colour, size, bold, align)
