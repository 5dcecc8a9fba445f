"""A kernel at one place of a picture or a sequence, with its arithmetic."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from neurowire.arrays import Array
from neurowire.explain.inside.block import Patch, Position
from neurowire.explain.inside.convolution import ConvolutionNumbers, liking
from neurowire.explain.inside.probe import COLOURS
from neurowire.gui import drawing, theme
from neurowire.gui.inside import figures
from neurowire.gui.inside.figures import figure, signed
from neurowire.gui.inside.flow_page import FlowPage
from neurowire.gui.inside.page import BlockPage, Hotspot
from neurowire.gui.inside.shades import Shades, largest

LARGEST_CELL = 60
TIMES = 34  # the room for the sign between the patch and the kernel
MOST_SHARES = 64  # bars
NARROW = 320  # the width of the middle below which its sentence needs a third line


class ConvolutionPage(FlowPage):
    numbers: ConvolutionNumbers
    noun = "filter"
    middle_title = "Multiply and add up"
    mixes_channels = True
    middle_share = 1.45
    hint = "Point anywhere, or click what comes out to see what it sees."
    slide_words = "Slide it across"
    tile_shape = 2.1

    def set_up(self) -> None:
        if self.numbers.tokens:  # there is no page of what it sees
            self.hint = BlockPage.hint
        shares = self.numbers.shares(*self.numbers.strongest(self.sight.channel))
        self._source = int(np.abs(shares).argmax())
        self.kernel_box = QRectF()
        self.share_boxes: dict[int, QRectF] = {}

    @property
    def source(self) -> int:
        """The channel whose share is set out. At first it is the largest."""
        return min(self._source, self.numbers.inputs[0].channels - 1)

    def patch(self) -> Patch:
        sight = self.sight
        return replace(self.numbers.patch(sight.place, sight.channel), channel=self.source)

    def margins(self) -> Position:
        return self.numbers.margins

    def where(self) -> str:
        layer = self.numbers.layer
        parts = [super().where()]
        if layer.strides > 1:
            parts.append(f"it moves {layer.strides} at a time")
        if layer.dilation_rate > 1:
            parts.append(f"its weights are {layer.dilation_rate} apart")
        if any(self.numbers.margins):
            parts.append("the border is zeros")
        return "  ·  ".join(parts)

    def explain(self, painter: QPainter, box: QRectF) -> QPointF:
        numbers = self.numbers
        patch = self.patch()
        seen = patch.within(numbers.inputs[0].values[..., patch.channel])
        shades = Shades.of(numbers.inputs[0], patch.channel)
        has_shares = numbers.inputs[0].channels > 1 or numbers.mixes is not None
        sentence = figures.take_bottom(box, self._sentence_height(box.width()))
        sum_box = figures.take_bottom(box, 76 if self.is_roomy and not has_shares else 58 if self.is_roomy else 42)
        if has_shares:
            self._draw_shares(painter, figures.take_bottom(box, 84 if self.is_roomy else 40), patch.channel)
        pointed = self._draw_grids(painter, box, seen, shades, patch.channel)
        kernel = numbers.kernel(patch.channel, self.sight.channel)
        words = (
            pointed
            or liking(kernel, shades.high_word, shades.low_word)
            or "Blue weights count for, and orange against."
        )
        drawing.paragraph(
            painter, sentence, words, theme.MUTED, 13 if self.is_roomy else drawing.fitting_size(words, box.width())
        )
        return self._draw_sum(painter, sum_box)

    def _sentence_height(self, width: float) -> float:
        if not self.is_roomy:
            return 15
        return 51 if width < NARROW else 34

    def _grid_boxes(self, box: QRectF, size: Position) -> tuple[QRectF, QRectF]:
        """Squares side by side for a picture, and for a sequence one row above the other."""
        if len(size) == 2:
            side = min(LARGEST_CELL * max(1.5, size[0]), (box.width() - TIMES) / 2, box.height() - figures.NOTE - 4)
            both = figures.centred(box.adjusted(0, figures.NOTE, 0, 0), 2 * side + TIMES, side)
            first = QRectF(both.left(), both.top(), side, side)
            return first, first.translated(side + TIMES, 0)
        height = min(44, box.height() / 2 - figures.NOTE - 1)
        both = figures.centred(box, LARGEST_CELL * size[0], 2 * (height + figures.NOTE))
        first = QRectF(both.left(), both.top() + figures.NOTE, both.width(), height)
        return first, first.translated(0, height + figures.NOTE)

    def _draw_grids(self, painter: QPainter, box: QRectF, seen: Array, shades: Shades, source: int) -> str:
        """Gives the product under the pointer, if there is one."""
        numbers = self.numbers
        filter_ = self.sight.channel
        patch_box, kernel_box = self._grid_boxes(box, seen.shape)
        self.kernel_box = kernel_box
        shape = np.atleast_2d(seen).shape

        def cell_at(at: QPointF, grid: QRectF = kernel_box) -> Position:
            shares = (at.y() - grid.top()) / grid.height(), (at.x() - grid.left()) / grid.width()
            return tuple(min(count - 1, int(share * count)) for share, count in zip(shares, shape, strict=True))[
                -seen.ndim :
            ]

        kernel = numbers.kernel(source, filter_).copy()
        grids = [grid for grid in (patch_box, kernel_box) if self.pointer and grid.contains(self.pointer)]
        cell = cell_at(self.pointer, grids[0]) if self.pointer and grids else None
        if cell:
            kernel[cell] = self.shown_weight(numbers.weight(cell, source, filter_))
        figures.number_grid(painter, patch_box, seen, shades)
        figures.number_grid(painter, kernel_box, kernel, self._weight_shades(source, filter_), with_signs=True)
        self.zoom_lines(painter, patch_box)
        self.hotspots.append(Hotspot(kernel_box, weight=lambda at: numbers.weight(cell_at(at), source, filter_)))

        kernel_words = "the kernel (drag to change)"
        if figures.width_of(kernel_words, 12) > kernel_box.width() + TIMES:
            kernel_words = "the kernel"
        if seen.ndim == 2:
            between = QRectF(patch_box.topRight(), kernel_box.bottomLeft())
            drawing.text(painter, between, "×", theme.INK, 22, align=drawing.CENTRE)
        else:
            kernel_words = f"×  {kernel_words}"
        for grid, words in ((patch_box, "the patch"), (kernel_box, kernel_words)):
            above = QRectF(grid.center().x() - 110, grid.top() - figures.NOTE - 1, 220, figures.NOTE)
            drawing.text(painter, above, words, theme.MUTED, 12 if self.is_roomy else 11, align=drawing.CENTRE)
        if not cell:
            return ""
        for grid in (patch_box, kernel_box):
            figures.mark(painter, figures.cell_of(grid, shape, *(0, *cell)[-2:]), 1.6)
        value = float(seen[cell])
        weight = float(kernel[cell])
        return f"{figure(value)} × {signed(weight)} adds {figure(value * weight)}."

    def _weight_shades(self, source: int, filter_: int) -> Shades:
        """The strongest weight is short of the full colour, so that numbers can be read on it."""
        return Shades.of_weights(np.array([1.3 * largest(self.numbers.kernel(source, filter_))]))

    def _draw_shares(self, painter: QPainter, box: QRectF, source: int) -> None:
        numbers = self.numbers
        incoming = numbers.inputs[0]
        shares = numbers.shares(self.sight.place, self.sight.channel)
        first = min(source // MOST_SHARES * MOST_SHARES, max(0, len(shares) - MOST_SHARES))
        shown = range(len(shares))[first : first + MOST_SHARES]
        name = incoming.channel_names[source] if incoming.channel_names else f"channel {source + 1}"
        mixed = "" if numbers.mixes is None else f", mixed by {signed(numbers.mixes[source, self.sight.channel])},"
        words = f"The share of {name}{mixed} is {signed(shares[source])}. Click another:"
        box.setTop(box.top() + (6 if self.is_roomy else 1))
        figures.note(painter, box, words, drawing.CENTRE)
        box = figures.centred(box, 64 * len(shown), box.height())
        if len(shown) < len(shares):
            self._draw_more_shares(painter, box, first, len(shares))
        low, high = figures.range_of(shares)
        width = box.width() / len(shown)
        self.share_boxes = {}
        for channel in shown:
            slot = self.share_boxes[channel] = figures.take_left(box, width)
            if channel == source:
                drawing.rounded(painter, slot, min(4, width / 3), theme.ACCENT_PALE, theme.ACCENT)
            inner = slot.adjusted(width * 0.18, 3, -width * 0.18, -3)
            if width >= 38 and self.is_roomy:
                foot = figures.take_bottom(inner, 13).adjusted(-width * 0.18, 0, width * 0.18, 0)
                drawing.text(painter, foot, signed(shares[channel]), theme.INK, 10, align=drawing.CENTRE)
            zero, end = (
                inner.bottom() - np.nan_to_num((at - low) / (high - low or 1)) * inner.height()
                for at in (0, float(shares[channel]))
            )
            bar = QRectF(inner.left(), min(zero, end), inner.width(), max(1, abs(end - zero)))
            drawing.rounded(painter, bar, 0, theme.FOR if shares[channel] > 0 else theme.AGAINST)
            self._let_choose(slot, channel)

    def _draw_more_shares(self, painter: QPainter, box: QRectF, first: int, count: int) -> None:
        """An arrow at each end, which takes its room from the box."""
        before = figures.take_left(box, 16)
        box.setRight(box.right() - 16)
        after = before.translated(box.width() + 16, 0)
        for place, arrow, channel in ((before, "‹", first - 1), (after, "›", first + MOST_SHARES)):
            drawing.text(painter, place, arrow, theme.ACCENT, 18, True, drawing.CENTRE)
            self._let_choose(place, channel % count)

    def _let_choose(self, box: QRectF, source: int) -> None:
        def choose(at: QPointF) -> None:
            self._source = source
            self.moved.emit()
            self.update()

        self.hotspots.append(Hotspot(box, click=choose))

    def _draw_sum(self, painter: QPainter, box: QRectF) -> QPointF:
        total, _, biased, result = self.numbers.working(self.sight.place, self.sight.channel)
        bias = self.numbers.bias(self.sight.channel)
        size = 17 if self.is_roomy else 14
        noun = "sum" if self.numbers.inputs[0].channels == 1 else "all shares"
        parts = (
            f"{noun} {figure(total.value)}   +   ",
            f"bias {figure(self.shown_weight(bias))}",
            f"   =   {figure(biased.value)}",
        )
        size = drawing.fitting_size("".join(parts), box.width() - 8, size)
        line = figures.centred(figures.take_top(box, box.height() / 2), figures.width_of("".join(parts), size) + 3, 99)
        for number, part in enumerate(parts):
            place = figures.take_left(line, figures.width_of(part, size) + 1)
            drawing.text(painter, place, part, drawing.sign_colour(bias.value) if number == 1 else theme.INK, size)
            if number == 1:
                self.hotspots.append(Hotspot(place, weight=lambda at: bias))
        words = f"{result.words[0].upper()}{result.words[1:]} {figure(result.value)}"
        drawing.text(painter, box, words, theme.ACCENT, size + 2, True, drawing.CENTRE)
        return box.center() + QPointF(figures.width_of(words, size + 2, True) / 2 + 6, 0)

    def draw_tile(self, painter: QPainter, box: QRectF, channel: int) -> None:
        """Its kernel, and then its map."""
        numbers = self.numbers
        side = box.height()
        room = figures.take_left(box, side * 0.8)
        source = self.source
        whole = numbers.whole_kernel(channel)
        if numbers.inputs[0].channel_names == COLOURS:  # the colours that it likes
            bytes_ = np.nan_to_num(127.5 + 127 * whole / largest(whole)).clip(0, 255).astype(np.uint8)
            shown = drawing.image(drawing.as_rgba(bytes_[None])[0])
        else:
            shown = Shades.of_weights(whole[..., source]).image(whole[..., source])
        painter.drawImage(figures.centred(room, room.width(), room.width() if whole.ndim == 3 else side / 3), shown)
        drawing.text(painter, figures.take_left(box, side * 0.3), "→", theme.MUTED, 11, align=drawing.CENTRE)
        super().draw_tile(painter, box, channel)
