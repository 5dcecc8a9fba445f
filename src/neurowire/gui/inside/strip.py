"""All of a block's channels in a row, from which one is chosen."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from neurowire.gui import drawing, theme
from neurowire.gui.inside import figures
from neurowire.gui.inside.page import BlockPage
from neurowire.gui.inside.scrolling_row import ScrollingRow

GAP = 8
ARROW = 24
WHEEL_STEP = 60  # eighths of a degree for each tile


class ChannelStrip(ScrollingRow):
    def __init__(self) -> None:
        super().__init__(WHEEL_STEP)
        self._page: BlockPage | None = None  # whose channel it chooses
        self._artist: BlockPage | None = None  # that draws the tiles
        self._followed = -1  # the channel that was last brought into sight
        self.tiles: dict[int, QRectF] = {}
        self.setAccessibleName("The block's channels. Page Up and Page Down choose among them.")
        self.show_face(self._draw)

    def show_pages(self, page: BlockPage | None, artist: BlockPage | None) -> None:
        self._page = page
        self._artist = artist
        self._followed = -1
        self.update()

    def _draw(self, painter: QPainter, box: QRectF) -> None:
        self.tiles = {}
        self._arrows = {}
        if not self._page or not self._artist:
            return
        count = self._page.numbers.maps.channels
        chosen = self._page.sight.channel
        title = figures.take_top(box, 24) if box.height() > 70 else None
        padding = 6 if title else 4
        width = (box.height() - 2 * padding) * self._artist.tile_shape + 2 * padding + 14
        fitting = max(1, int((box.width() + GAP) // (width + GAP)))
        if count > fitting:
            fitting = max(1, int((box.width() - 2 * ARROW + GAP) // (width + GAP)))
            self._arrows = {-fitting: figures.take_left(box, ARROW)}
            self._arrows[fitting] = QRectF(box.right() - ARROW, box.top(), ARROW, box.height())
            width = (box.width() - ARROW + GAP) / fitting - GAP
        if chosen != self._followed:
            self._followed = chosen
            self._first = min(chosen, max(self._first, chosen - fitting + 1))
        self._first = max(0, min(self._first, count - fitting))
        shown = range(count)[int(self._first) :][:fitting]
        if title:
            some = f"  ({shown.start + 1:,} to {shown.stop:,})" if len(shown) < count else ""
            words = f"The {count:,} {self._artist.noun}s{some}"
            title.setBottom(title.bottom() - 3)
            named = figures.take_left(title, figures.width_of(words, 14, True) + 12)
            drawing.text(painter, named, words, theme.INK, 14, True)
            drawing.text(painter, title, self._artist.strip_hint, theme.MUTED)
        for by, place in self._arrows.items():
            has_more = shown.start > 0 if by < 0 else shown.stop < count
            drawing.text(
                painter,
                place,
                "‹" if by < 0 else "›",
                theme.ACCENT if has_more else theme.LINE,
                22,
                True,
                drawing.CENTRE,
            )
        for channel in shown:
            tile = self.tiles[channel] = figures.take_left(box, width)
            figures.take_left(box, GAP)
            is_chosen = channel == chosen
            drawing.rounded(
                painter, tile, 7, theme.PAPER, theme.ACCENT if is_chosen else theme.LINE, 2 if is_chosen else 1
            )
            inner = tile.adjusted(2, padding, -padding, -padding)
            number = figures.take_left(inner, padding + 12)
            drawing.text(
                painter,
                number.adjusted(-2, 0, 2, 0),
                str(channel + 1),
                theme.MUTED,
                10 if channel < 99 else 9,
                align=drawing.CENTRE,
            )
            self._artist.draw_tile(painter, inner, channel)

    def _choose(self, at: QPointF) -> None:
        for channel, box in self.tiles.items():
            if self._page and box.contains(at):
                self._page.choose_channel(channel)
                self._page.setFocus()
