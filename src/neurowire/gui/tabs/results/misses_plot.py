"""For each group: how many of its cases are missed, and how many false alarms it gets."""

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QFontMetricsF, QMouseEvent, QPainter

from neurowire.evaluation.misses import Misses
from neurowire.gui import drawing, theme
from neurowire.gui.widgets.painted import Painted
from neurowire.wording import counted

_HEAD = 22  # heights
_LEAST_LINE = 38
_MOST_LINE = 76
_GAP = 18
_SIZE = 14


def in_words(misses: Misses) -> tuple[str, str]:
    return (
        f"{misses.missed:,} missed, of {misses.cases:,}",
        f"{counted(misses.false_alarms, 'false alarm')}, of {misses.others:,}",
    )


class MissesPlot(Painted):
    """Each bar is all of a group's rows of one class, and its coloured part is those that the network gets wrong."""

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
        for place, (name, misses) in enumerate(self.groups):
            top = box.top() + _HEAD + place * self._line
            drawing.text(painter, QRectF(box.left(), top, names, 0.8 * self._line), name, theme.INK, _SIZE, True)
            cases, others = (QRectF(left, top, width, self._line) for left in lefts)
            missed, false_alarms = in_words(misses)
            _draw_bar(painter, cases, misses.missed / max(1, misses.cases), missed, theme.BAD)
            _draw_bar(painter, others, misses.false_alarms / max(1, misses.others), false_alarms, theme.AGAINST)


def _draw_bar(painter: QPainter, box: QRectF, share: float, words: str, colour: str) -> None:
    above = QRectF(box.left(), box.top(), box.width(), max(19, 0.36 * box.height()))
    drawing.text(painter, above, words, theme.INK, drawing.fitting_size(words, box.width(), _SIZE))
    bar = QRectF(box.left(), above.bottom(), box.width(), 0.34 * box.height())
    drawing.rounded(painter, bar, 3, theme.IDLE)
    if share:
        bar.setWidth(max(2, share * bar.width()))
        drawing.rounded(painter, bar, 3, colour)
