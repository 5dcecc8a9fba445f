"""Where one step looks: as arcs between tokens, as a glow on a picture, or as arcs over a recording."""

import functools
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen

from neurowire.explain.inside.attention import PatchGrid
from neurowire.explain.inside.block import Position
from neurowire.gui import drawing, theme
from neurowire.gui.inside import figures
from neurowire.gui.inside.language.pair_page import PairPage
from neurowire.gui.inside.shades import Shades, largest, picture_of
from neurowire.gui.inside.value_plots import KEY, cell_at, draw_curve, draw_steps_axis
from neurowire.wording import chance_text

LOWEST_ROW = 19
TALLEST_ROW = 42
THICKEST_ARC = 14
MOST_ARCS = 12  # over a recording
GLOW = 255, 200, 0, 215  # on the patch with the largest share, as RGBA


class LookingPage(PairPage):
    """A subclass calls `draw_looks` for one of its parts."""

    def set_up(self) -> None:
        super().set_up()
        self.query_boxes: dict[int, QRectF] = {}
        self.key_boxes: dict[int, QRectF] = {}
        self._first_query = 0  # in the list, which moves only when it must

    def draw_looks(self, painter: QPainter, box: QRectF) -> None:
        self.query_boxes = {}
        self.key_boxes = {}
        numbers = self.numbers
        figures.heading(painter, box, f"Where {numbers.quoted(self.query)} looks")
        if numbers.grid and len(numbers.example.places) == 2:
            self._draw_on_the_picture(painter, box, numbers.grid)
        elif len(numbers.example.places) == 1 and not numbers.ids:
            self._draw_over_the_recording(painter, box)
        else:
            self._draw_between_tokens(painter, box)

    def _query_at(self, find: Callable[[QPointF], int], at: QPointF) -> tuple[Position, int]:
        return (find(at),), self.head

    def _let_choose_queries(self, box: QRectF, find: Callable[[QPointF], int]) -> None:
        self.let_point(box, functools.partial(self._query_at, find))

    def _pair_words(self) -> str:
        return f"{chance_text(float(self.shares[self.key]))} goes to {self.numbers.quoted(self.key)}."

    # Tokens

    def _draw_between_tokens(self, painter: QPainter, box: QRectF) -> None:
        """Of a long text, the left has the part round the query, and the right the keys with the largest shares."""
        numbers = self.numbers
        rows = min(numbers.steps, max(3, int(box.height() // LOWEST_ROW)))
        height = min(TALLEST_ROW, box.height() / rows)
        start = min(self.query, max(self._first_query, self.query - rows + 1), numbers.steps - rows)
        self._first_query = start
        queries = range(start, start + rows)
        keys = list(queries) if numbers.seen_by(self.query) <= rows and not start else self._listed_keys(rows - 1)
        size = int(np.clip(height / 2 + 2, 12, 15))
        widest = max(figures.width_of(numbers.names[step], size, True) for step in (*queries, *keys))
        name_width = min(widest + 14, box.width() * 0.28)
        left = figures.take_left(box, name_width)
        right = QRectF(box)
        right.setLeft(box.right() - name_width - min(96, box.width() * 0.33))
        for step in queries:
            self.query_boxes[step] = figures.take_top(left, height)
        for step in keys:
            self.key_boxes[step] = figures.take_top(right, height)
        self._draw_queries(painter, size)
        self._draw_keys(painter, size, name_width)
        if hidden := sum(step not in keys for step in range(numbers.seen_by(self.query))):
            rest = chance_text(max(0, 1 - float(self.shares[keys].sum())))
            band = figures.take_top(right, height).adjusted(6, 0, -4, 0)
            drawing.text(painter, band, rest, theme.MUTED, 12, align=drawing.RIGHT)
            drawing.text(painter, band.adjusted(0, 0, -36, 0), f"{hidden:,} others", theme.MUTED, 12)

    def _listed_keys(self, most: int) -> list[int]:
        keys = self.numbers.best_keys(self.head, self.query, most)
        if self.key in keys:
            return keys
        return sorted([*self.numbers.best_keys(self.head, self.query, most - 1), self.key])

    def _draw_queries(self, painter: QPainter, size: int) -> None:
        for step, band in self.query_boxes.items():
            is_chosen = step == self.query
            if is_chosen and self.sight.is_held:
                drawing.rounded(painter, band.adjusted(0, 1, -2, -1), 5, theme.ACCENT_PALE)
            colour = theme.ACCENT if is_chosen else theme.MUTED
            name = self.numbers.names[step]
            drawing.text(painter, band.adjusted(0, 0, -7, 0), name, colour, size, is_chosen, drawing.RIGHT)
            self._let_choose_queries(band, functools.partial(_always, step))

    def _draw_keys(self, painter: QPainter, size: int, name_width: float) -> None:
        numbers = self.numbers
        source = self.query_boxes[self.query]
        start = QPointF(source.right(), source.center().y())
        for step in sorted(self.key_boxes, key=lambda step: (step == self.key, self.shares[step])):
            band = self.key_boxes[step]
            words = band.adjusted(6, 0, -4, 0)
            name = figures.take_left(words, name_width - 6)
            if step >= numbers.seen_by(self.query):
                drawing.text(painter, name, numbers.names[step], theme.WIRE, size)
                drawing.text(painter, words, "not yet seen", theme.WIRE, 10, align=drawing.RIGHT)
                continue
            share = float(self.shares[step])
            is_chosen = step == self.key
            end = QPointF(band.left(), band.center().y())
            middle = (start.x() + end.x()) / 2
            path = QPainterPath(start)
            path.cubicTo(QPointF(middle, start.y()), QPointF(middle, end.y()), end)
            _draw_arc(painter, path, share, is_chosen)
            drawing.text(painter, name, numbers.names[step], theme.INK, size, is_chosen)
            colour = theme.INK if is_chosen else theme.MUTED
            drawing.text(painter, words, chance_text(share), colour, 12, is_chosen, drawing.RIGHT)
            if len(self.key_boxes) < numbers.seen_by(self.query) and numbers.output.tokens:
                words.setWidth(words.width() - 40)
                number = f"{step + 1:,}"
                is_wide = words.width() >= figures.width_of(f"step {numbers.steps:,}", 10)
                drawing.text(painter, words, f"step {number}" if is_wide else number, theme.WIRE, 10)
            self.let_choose_keys(band, functools.partial(_always, step))

    # A picture's patches

    def _draw_on_the_picture(self, painter: QPainter, box: QRectF, grid: PatchGrid) -> None:
        numbers = self.numbers
        figures.note(painter, box, f"{self._pair_words()} Yellower is more.")
        extras = [step for step in range(numbers.steps) if not grid.cell(step)]
        if extras:
            band = figures.take_bottom(box, 26).adjusted(0, 4, 0, 0)
            self._draw_extra_step(painter, band, self.query if self.query in extras else extras[0])
        area = drawing.picture(painter, box.adjusted(0, 2, 0, 0), picture_of(numbers.example, None))
        shares = grid.laid_out(self.shares)
        pixels = np.full((*grid.shape, 4), GLOW, np.uint8)
        pixels[..., 3] = GLOW[3] * shares / largest(shares)
        painter.drawImage(area, drawing.image(pixels))
        for step in range(numbers.steps):
            if cell := grid.cell(step):
                self.query_boxes[step] = figures.cell_of(area, grid.shape, *cell)
        if grid.cell(self.key):
            drawing.rounded(painter, self.query_boxes[self.key], 1, None, theme.ACCENT, 2)
        if grid.cell(self.query):
            self.mark(painter, self.query_boxes[self.query])
        self._let_choose_queries(area, lambda at: grid.step(*cell_at(at, area, grid.shape)))

    def _draw_extra_step(self, painter: QPainter, band: QRectF, step: int) -> None:
        words = f"The extra step, which is no patch, gets {chance_text(float(self.shares[step]))}"
        pill = figures.centred(band, figures.width_of(words, 11) + 16, band.height())
        drawing.pill(painter, pill, words, theme.INK, theme.OUTPUT if step == self.query else theme.LINE)
        self.query_boxes[step] = pill
        self._let_choose_queries(pill, functools.partial(_always, step))

    # A recording's steps

    def _draw_over_the_recording(self, painter: QPainter, box: QRectF) -> None:
        numbers = self.numbers
        example = numbers.example
        figures.note(painter, box, f"{self._pair_words()} The curve is {example.channel_name(0)}.")
        figures.take_bottom(box, KEY)
        area = figures.take_bottom(box, box.height() * 0.45)
        tints = Shades(0, largest(self.shares), (theme.WEIGHT_SCALE[1], theme.ACCENT_SOFT))
        painter.drawImage(area, tints.image(self.shares))
        drawing.rounded(painter, area, 0, None, theme.LINE)
        values = example.values[:, 0]
        draw_curve(painter, area.adjusted(0, 5, 0, -5), values, theme.INK, *figures.range_of(values))
        draw_steps_axis(painter, area, numbers.steps)
        shape = 1, numbers.steps

        def top_of(step: int) -> QPointF:
            return QPointF(figures.cell_of(area, shape, 0, step).center().x(), area.top())

        start = top_of(self.query)
        for step in sorted(self._listed_keys(MOST_ARCS), key=lambda step: step == self.key):
            end = top_of(step)
            rise = QPointF(0, -1.25 * box.height() * (0.15 + 0.85 * abs(end.x() - start.x()) / area.width()))
            spread = QPointF(12 if step == self.query else 0, 0)
            path = QPainterPath(start)
            path.cubicTo(start + rise - spread, end + rise + spread, end)
            _draw_arc(painter, path, float(self.shares[step]) / largest(self.shares) / 3, step == self.key)
        self.query_boxes[self.query] = self.mark(painter, figures.cell_of(area, shape, 0, self.query))
        self._let_choose_queries(area, lambda at: cell_at(at, area, shape)[1])
        self.let_choose_keys(box, lambda at: cell_at(at, area, shape)[1])


def _draw_arc(painter: QPainter, path: QPainterPath, share: float, is_chosen: bool) -> None:
    colour = QColor(theme.ACCENT)
    colour.setAlphaF(1 if is_chosen else 0.3 + 0.3 * share)
    painter.strokePath(path, QPen(colour, 0.8 + THICKEST_ARC * share, c=Qt.PenCapStyle.FlatCap))


def _always(step: int, at: QPointF) -> int:
    return step
