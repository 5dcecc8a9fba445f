"""For each group: how many of its cases are missed, and how many false alarms it gets."""

import math

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QFontMetricsF, QMouseEvent, QPainter

from neurowire.evaluation.misses import Misses
from neurowire.gui import drawing, theme
from neurowire.gui.widgets.painted import Painted
from neurowire.wording import counted

_HEAD = 22  # heights
_LEAST_LINE = 38
_MOST_LINE = 280
_WORDS = 20
_GAP = 18
_SIZE = 14
_DEPTHS = 1, 5, 10, 20, 25  # dots in a column: numbers that are easy to count in
_LEAST_PITCH = 6
_MOST_PITCH = 22


def in_words(misses: Misses) -> tuple[str, str]:
    return (
        f"{misses.missed:,} missed, of {misses.cases:,}",
        f"{counted(misses.false_alarms, 'false alarm')}, of {misses.others:,}",
    )


class MissesPlot(Painted):
    """A line for each group, with its rows of the class to be found on the left, and its other rows on the right."""

    picked = Signal(int)  # a group's place

    def __init__(self) -> None:
        super().__init__()
        self.groups: list[tuple[str, Misses]] = []
        self._headings = "", ""
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.show_face(self._draw)

    def show_groups(self, groups: list[tuple[str, Misses]], headings: tuple[str, str]) -> None:
        self.groups = groups
        self._headings = headings
        self.setMinimumHeight(theme.px(_HEAD + _LEAST_LINE * len(groups) + 2))
        self.setAccessibleDescription(" ".join(f"{name}: {'; '.join(in_words(one))}." for name, one in groups))
        self.update()

    @property
    def _line(self) -> float:
        return min(_MOST_LINE, (self.box.height() - _HEAD) / max(1, len(self.groups)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place = int((self.place_of(event).y() - _HEAD) // self._line)
        if 0 <= place < len(self.groups):
            self.picked.emit(place)

    def _draw(self, painter: QPainter, box: QRectF) -> None:
        metrics = QFontMetricsF(theme.font(_SIZE, True))
        widest = max((metrics.horizontalAdvance(name) for name, _ in self.groups), default=0)
        names = min(widest + 2, box.width() / 4)
        width = (box.width() - names) / 2 - _GAP
        lefts = [box.left() + names + _GAP, box.right() - width]
        for left, heading in zip(lefts, self._headings, strict=True):
            size = drawing.fitting_size(heading, width, 13)
            drawing.text(painter, QRectF(left, box.top(), width, _HEAD), heading, theme.MUTED, size)
        room = QRectF(0, 0, width, 0.86 * self._line - _WORDS)
        most = max((max(one.cases, one.others) for _, one in self.groups), default=0)
        draw_share = draw_dots if _grid(most, room) else _draw_bar
        for place, (name, misses) in enumerate(self.groups):
            top = box.top() + _HEAD + place * self._line
            drawing.text(painter, QRectF(box.left(), top, names, _WORDS), name, theme.INK, _SIZE, True)
            shares = (misses.missed, misses.cases, theme.BAD), (misses.false_alarms, misses.others, theme.FOR)
            for left, words, share in zip(lefts, in_words(misses), shares, strict=True):
                size = drawing.fitting_size(words, width, _SIZE)
                drawing.text(painter, QRectF(left, top, width, _WORDS), words, theme.INK, size)
                draw_share(*share, painter, room.translated(left, top + _WORDS + 1))


def _grid(rows: int, box: QRectF) -> tuple[int, float] | None:
    """The dots in a column, and the distance between them. None if they would be too small to see."""
    pitches = {depth: min(box.height() / depth, box.width() / math.ceil(max(1, rows) / depth)) for depth in _DEPTHS}
    depth = max(pitches, key=pitches.__getitem__)
    return (depth, min(_MOST_PITCH, pitches[depth])) if pitches[depth] >= _LEAST_PITCH else None


def draw_dots(wrong: int, rows: int, colour: str, painter: QPainter, box: QRectF) -> None:
    """One for each row, if there is room. Those that are wrong are coloured."""
    if grid := _grid(rows, box):
        depth, pitch = grid
        for place in range(rows):
            across, down = divmod(place, depth)
            dot = QRectF(box.left() + across * pitch, box.top() + down * pitch, 0.8 * pitch, 0.8 * pitch)
            drawing.rounded(painter, dot, pitch, colour if place < wrong else theme.HANDLE)


def _draw_bar(wrong: int, rows: int, colour: str, painter: QPainter, box: QRectF) -> None:
    bar = QRectF(box.left(), box.top(), box.width(), min(_MOST_PITCH, box.height()))
    drawing.rounded(painter, bar, 3, theme.HANDLE)
    if wrong:
        bar.setWidth(max(2, bar.width() * wrong / rows))
        drawing.rounded(painter, bar, 3, colour)
