"""A problem as it is shown on a block or beside it: its message, and a button for each of its first fixes."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from neurowire.gui import drawing, theme
from neurowire.gui.canvas import lettering
from neurowire.network.problems import Problem

LARGEST_TEXT = 18  # zoomed out further than this needs, a block only has a badge
_MOST_FIXES = 2
_MOST_LINES = 5  # of a fix
_LEAST_LINES = 2  # of the message
_MARGIN = 6
_BETWEEN = 3


def colour_of(problem: Problem | None) -> str:
    return theme.BAD if problem and problem.blocking else theme.NOTE


class ProblemNotice:
    def __init__(self, problem: Problem, size: int, width: float, tallest: float) -> None:
        """Its top left corner is at (0, 0) until it is moved. A message that is too long for it is cut short."""
        self._problem = problem
        self._size = size
        inner = width - 2 * _MARGIN
        leading = lettering.leading(size)
        self._fixes = {fix: lettering.wrapped(fix, inner - 4, size, _MOST_LINES) for fix in problem.fixes}
        heights = [len(rows) * leading + 10 for rows in self._fixes.values()][:_MOST_FIXES]
        if sum(heights) + _LEAST_LINES * leading + 3 * _MARGIN > tallest:
            del heights[1:]  # one whole fix and its reason are worth more than two, and the inspector has them all
        for_fixes = sum(heights) + _BETWEEN * len(heights)
        most = max(1, int((tallest - for_fixes - 2 * _MARGIN) // leading))
        self._message = lettering.wrapped(problem.message, inner, size, most)
        self._words = QRectF(_MARGIN, _MARGIN - 1, inner, len(self._message) * leading)
        self.buttons: dict[str, QRectF] = {}
        top = self._words.bottom() + _MARGIN
        for fix, height in zip(self._fixes, heights, strict=False):
            self.buttons[fix] = QRectF(4, top, width - 8, height)
            top += height + _BETWEEN
        self.box = QRectF(0, 0, width, top + 1)

    def move_to(self, corner: QPointF) -> None:
        shift = corner - self.box.topLeft()
        for box in (self.box, self._words, *self.buttons.values()):
            box.translate(shift)

    def paint(self, painter: QPainter) -> None:
        drawing.rounded(painter, self.box, 7, theme.BAD_PALE if self._problem.blocking else theme.NOTE_PALE)
        lettering.lines(painter, self._words, self._message, theme.INK, self._size)
        for fix, box in self.buttons.items():
            drawing.rounded(painter, box, 5, theme.PAPER, colour_of(self._problem))
            lettering.lines(painter, box, self._fixes[fix], theme.INK, self._size, align=drawing.CENTRE)


def paint_badge(painter: QPainter, corner: QPointF, problem: Problem, size: float) -> None:
    """An exclamation mark, inside a top right corner. The block's tooltip and the inspector have the words."""
    badge = QRectF(corner.x() - size, corner.y(), size, size)
    drawing.rounded(painter, badge, size / 2, colour_of(problem), theme.PAPER)
    thick = 0.14 * size
    left = badge.center().x() - thick / 2
    for top, height in ((0.2, 0.38), (0.67, 0.14)):
        drawing.rounded(painter, QRectF(left, badge.top() + top * size, thick, height * size), thick / 2, theme.PAPER)
