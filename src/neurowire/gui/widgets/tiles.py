"""Buttons with a picture, a title and a sentence, in as many columns as there is room for."""

import functools
import math
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from neurowire.gui import drawing, theme
from neurowire.gui.widgets.controls import as_a_button

# In pixels, at the normal size of text
_NARROWEST = 244
_PICTURE = 56
_MARGIN = 6
_GAP = 6
_TITLE = 19
_TOP_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop


class Tile(QPushButton):
    """It paints its own words, since a few labels for each one would slow the launch."""

    def __init__(self, title: str, sentence: str, clicked: Callable[[], object], picture: Path | None = None) -> None:
        super().__init__()
        self._file = picture
        self._indent = theme.px(_PICTURE + 2 * _MARGIN + 2 if picture else 2 * _MARGIN)
        as_a_button(self, "card")
        self.show_words(title, sentence)
        self.clicked.connect(lambda: clicked())

    def show_words(self, title: str, sentence: str) -> None:
        self.title = title
        self.sentence = sentence
        self.setAccessibleName(title)
        self.setAccessibleDescription(sentence)
        self.update()

    @functools.cached_property
    def picture(self) -> QPixmap:
        ratio = self.devicePixelRatioF()
        pixels = round(theme.px(_PICTURE) * ratio)
        made = QPixmap(str(self._file)).scaledToWidth(pixels, Qt.TransformationMode.SmoothTransformation)
        made.setDevicePixelRatio(ratio)
        return made

    def heightForWidth(self, width: int) -> int:
        room = QRect(0, 0, self._room_for_words(width), 0)
        metrics = QFontMetrics(theme.font(theme.px(12)))
        words = metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, self.sentence).height() + theme.px(_TITLE)
        return max(words, theme.px(_PICTURE) if self._file else 0) + theme.px(2 * _MARGIN)

    def _room_for_words(self, width: int) -> int:
        return width - self._indent - theme.px(_MARGIN)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        margin = theme.px(_MARGIN)
        title = QRectF(self._indent, margin, self._room_for_words(self.width()), theme.px(_TITLE))
        sentence = QRectF(title.left(), title.bottom(), title.width(), self.height() - title.bottom())
        with QPainter(self) as painter:
            if self._file:
                painter.drawPixmap(margin, (self.height() - theme.px(_PICTURE)) // 2, self.picture)
            drawing.text(painter, title, self.title, theme.INK, theme.px(13), bold=True)
            drawing.paragraph(painter, sentence, self.sentence, theme.MUTED, theme.px(12), _TOP_LEFT)


class Tiles(QWidget):
    left_out = Signal(int)  # how many there is now no room for

    def __init__(self, tiles: Sequence[Tile], is_balanced: bool = False) -> None:
        """Balanced tiles are shared evenly among their lines: four make two and two, not three and one."""
        super().__init__()
        self._is_balanced = is_balanced
        self._tiles = tiles
        self._is_one_line = False
        self._grid = functools.lru_cache(8)(self._measure)  # a layout asks hundreds of times
        for tile in tiles:
            tile.setParent(self)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def _measure(self, width: int) -> tuple[int, QSize]:
        """The number of columns, and the size of a tile with the gap after it."""
        columns = max(1, (width + _GAP) // (theme.px(_NARROWEST) + _GAP))
        if self._is_balanced:
            lines = math.ceil(len(self._tiles) / columns)
            columns = math.ceil(len(self._tiles) / lines)
        across = (width + _GAP) // columns
        down = max(tile.heightForWidth(across - _GAP) for tile in self._tiles) + _GAP
        return columns, QSize(across, down)

    def heightForWidth(self, width: int) -> int:
        columns, pitch = self._grid(width)
        lines = 1 if self._is_one_line else math.ceil(len(self._tiles) / columns)
        return lines * pitch.height() - _GAP

    def keep_to_one_line(self, is_one_line: bool) -> None:
        if is_one_line != self._is_one_line:
            self._is_one_line = is_one_line
            self.updateGeometry()
            self._place_the_tiles()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_the_tiles()

    def _place_the_tiles(self) -> None:
        columns, pitch = self._grid(self.width())
        for place, tile in enumerate(self._tiles):
            line, across = divmod(place, columns)
            tile.move(across * pitch.width(), line * pitch.height())
            tile.resize(pitch - QSize(_GAP, _GAP))
            tile.setHidden(self._is_one_line and line > 0)
        self.left_out.emit(sum(tile.isHidden() for tile in self._tiles))
