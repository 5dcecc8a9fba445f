"""A dash for each step: filled if it was done, hollow if it was skipped, and grey if it is still to come."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from neurowire.gui import drawing, theme
from neurowire.gui.widgets.controls import tip
from neurowire.gui.widgets.painted import Painted


class ProgressStrip(Painted):
    def __init__(self) -> None:
        super().__init__()
        self.marks: Sequence[str | None] = ()
        self._place = 0
        self.setFixedHeight(theme.px(12))
        self.show_face(self._draw)

    def show_marks(self, marks: Sequence[str | None], place: int) -> None:
        self.marks = marks
        self._place = place
        skipped = marks.count("skipped")
        done = len(marks) - marks.count(None) - skipped
        self.setAccessibleName(f"Of {len(marks)} steps, {done} done and {skipped} skipped")
        self.setToolTip(tip(f"{self.accessibleName()}. A skipped step is hollow."))
        self.update()

    def _draw(self, painter: QPainter, box: QRectF) -> None:
        gap = 6 if len(self.marks) <= 16 else 2
        pitch = (box.width() + gap) / max(1, len(self.marks))
        for place, mark in enumerate(self.marks):
            height = 9 if place == self._place else 5
            dash = QRectF(box.left() + place * pitch, box.center().y() - height / 2, pitch - gap, height)
            if mark == "skipped":
                drawing.rounded(painter, dash, height / 2, None, theme.AGAINST, 1.2)
            elif mark:
                drawing.rounded(painter, dash, height / 2, theme.ACCENT)
            else:
                drawing.rounded(painter, dash, height / 2, theme.ACCENT_SOFT if place == self._place else theme.LINE)
