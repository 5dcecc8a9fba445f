"""An Embedding: the row that each token looks up, a map of the tokens, and one token's nearest neighbours."""

import functools
from collections.abc import Iterable, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QLineEdit

from neurowire.arrays import Array
from neurowire.explain.inside.embedding import NEIGHBOURS, EmbeddingNumbers, Neighbourhood, PositionNumbers
from neurowire.gui import drawing, theme
from neurowire.gui.inside import figures
from neurowire.gui.inside.flow_page import ROOMY, FlowPage
from neurowire.gui.inside.page import BlockPage, Hotspot
from neurowire.gui.inside.value_plots import KEY, TokenRowsPlot, plot_of, veil
from neurowire.wording import counted, shortened

MOST_DOTS = 300  # A map of more tokens is a cloud, and opens on one token's neighbours instead.
FEW_DOTS = 20  # Among so few, a name may stand a line or two from its dot and still be plainly its own.
CLOUD_GRAIN = 2
MOST_LISTED = 12
LOWEST_ROW = 20
TALLEST_ROW = 30


class EmbeddingPage(BlockPage):
    numbers: EmbeddingNumbers
    hint = "Click any token to see its neighbours."
    has_a_strip = False
    parts = "Rows", "Map", "Nearest"

    def set_up(self) -> None:
        self.visited: int | None = None  # a token that was found or clicked, in place of the example's
        self.shows_all = len(self.numbers.atlas.names) <= MOST_DOTS
        self.dots: dict[int, QPointF] = {}
        self.rows: dict[int, QRectF] = {}
        self._is_missing = False  # whether the search found nothing
        self.search = QLineEdit(self, placeholderText="Find a token", clearButtonEnabled=True)
        self.search.setAccessibleName("Find a token")
        self.search.setFixedWidth(theme.px(170))
        self.search.textChanged.connect(self._find)
        self.buttons.append(self.search)
        self.zoom = self.add_button("", self._zoom)
        self._label_the_zoom()
        self.moved.connect(self._follow_the_example)

    @property
    def token(self) -> int:
        if self.visited is not None:
            return self.visited
        return min(self.numbers.ids[self.sight.place[0]], len(self.numbers.atlas.names) - 1)

    def _visit(self, token: int | None, at: QPointF | None = None) -> None:
        self.visited = token
        self._is_missing = False
        self.update()

    def _follow_the_example(self) -> None:
        if not self.search.text():
            self._visit(None)

    def choose_step(self, step: int) -> None:
        self.search.clear()
        self._visit(None)
        super().choose_step(step)

    def _find(self, words: str) -> None:
        found = self.numbers.atlas.find(words) if words.strip() else None
        self._visit(found)
        self._is_missing = found is None and bool(words.strip())

    def _zoom(self) -> None:
        self.shows_all = not self.shows_all
        self._label_the_zoom()
        self.update()

    def _label_the_zoom(self) -> None:
        self.zoom.setText("Map only its neighbours" if self.shows_all else "Map every token")

    def draw(self, painter: QPainter, box: QRectF) -> None:
        is_roomy = box.height() >= ROOMY
        rooms = self.lay_out(box, dict(zip(self.parts, (1, 1.45, 0.75), strict=True)))
        around = self.numbers.atlas.around(self.token)
        if "Rows" in rooms:
            self._draw_look_up(painter, rooms["Rows"], is_roomy)
        if "Map" in rooms:
            self._draw_map(painter, rooms["Map"], around)
        if "Nearest" in rooms:
            self._draw_neighbours(painter, rooms["Nearest"], around, is_roomy)

    def _draw_look_up(self, painter: QPainter, box: QRectF, is_roomy: bool) -> None:
        numbers = self.numbers
        figures.heading(painter, box, "Each token looks up its row")
        rows = counted(len(numbers.atlas.names), "row")
        figures.note(painter, box, f"The table has {rows} of {counted(numbers.maps.channels, 'number')}.")
        lines = numbers.working(self.sight.place, self.sight.channel)
        figures.ledger(painter, figures.take_bottom(box, 58 if is_roomy else 40), lines)
        self.show_result(painter, plot_of(box, numbers.maps, self.sight.channel))

    def _draw_map(self, painter: QPainter, box: QRectF, around: Neighbourhood) -> None:
        atlas = self.numbers.atlas
        tokens: Sequence[int] = range(len(atlas.names)) if self.shows_all else around.tokens
        points = atlas.points if self.shows_all else around.points
        kept = atlas.kept if self.shows_all else around.kept
        title = f"A map of all {len(tokens):,} tokens" if self.shows_all else f"A map round “{atlas.names[self.token]}”"
        figures.heading(painter, box, title)
        figures.note(painter, box, f"Rows that are alike lie near. The map shows {kept:.0%} of their differences.")
        figures.take_top(box, 4)
        drawing.upright(painter, figures.take_left(box, KEY).adjusted(0, 0, -4, -KEY), "second direction")
        drawing.text(painter, figures.take_bottom(box, KEY), "main direction", theme.MUTED, 11, align=drawing.CENTRE)
        drawing.rounded(painter, box, 4, theme.WEIGHT_SCALE[1], theme.LINE)
        inner = box.adjusted(14, 12, -14, -12)
        shares = (points - points.min(axis=0)) / np.ptp(points, axis=0).clip(1e-9)
        places = np.array([inner.left(), inner.top()]) + shares * [inner.width(), inner.height()]
        near = around.tokens[: MOST_LISTED + 1]
        dotted: Iterable[int] = tokens
        if len(tokens) > MOST_DOTS:
            _draw_cloud(painter, inner, shares)
            dotted = [token for token in self.numbers.ids[:MOST_DOTS] if token in tokens]
        self.dots = {token: QPointF(*places[tokens.index(token)]) for token in (*near, *dotted)}
        self._draw_dots(painter, box, near)
        self.hotspots.append(Hotspot(box, click=functools.partial(self._visit_the_nearest, tokens, places)))

    def _draw_dots(self, painter: QPainter, box: QRectF, near: list[int]) -> None:
        """Each is named if there is room beside it, the nearest first."""
        colours = dict.fromkeys(near, theme.ACCENT) | {self.token: theme.OUTPUT}
        spots = []
        for token, at in reversed(self.dots.items()):
            radius = 4.5 if token == self.token else 2.5
            spot = QRectF(at.x() - radius, at.y() - radius, 2 * radius, 2 * radius)
            drawing.rounded(painter, spot, radius, colours.get(token, theme.WIRE))
            spots.append(spot.adjusted(1, 1, -1, -1))
        taken = spots[-NEIGHBOURS:]  # which no name may cover
        for token, at in self.dots.items():
            name = shortened(self.numbers.atlas.names[token], 20)
            width = figures.width_of(name, 12, token == self.token) + 2
            beside = [(left, top) for top in (-7, 7, -21, 21) for left in (6, -6 - width)]
            near_enough = beside[2:] if len(self.dots) <= FEW_DOTS else []
            for left, top in (*beside[:2], (-width / 2, -19), (-width / 2, 5), *near_enough):
                room = QRectF(at.x() + left, at.y() + top, width, 14)
                if box.contains(room) and (token == self.token or not any(map(room.intersects, taken))):
                    taken.append(room)
                    drawing.text(painter, room, name, colours.get(token, theme.MUTED), 12, token == self.token)
                    break

    def _visit_the_nearest(self, tokens: Sequence[int], places: Array, at: QPointF) -> None:
        self._visit(tokens[int(np.hypot(places[:, 0] - at.x(), places[:, 1] - at.y()).argmin())])

    def _draw_neighbours(self, painter: QPainter, box: QRectF, around: Neighbourhood, is_roomy: bool) -> None:
        names = self.numbers.atlas.names
        figures.heading(painter, box, f"Nearest to “{names[self.token]}”")
        if self._is_missing:
            words = f"No token has “{self.search.text().strip()}” in it."
            drawing.text(painter, figures.take_top(box, figures.NOTE), words, theme.BAD)
        else:
            figures.note(painter, box, "1 is very alike, and 0 is unrelated.")
        if is_roomy:
            figures.remark(painter, box, "Tokens that are used alike come to have rows that are alike.", 12)
        listed = around.tokens[1:][: int(np.clip(box.height() // LOWEST_ROW, 1, MOST_LISTED))]
        height = min(TALLEST_ROW, box.height() / max(1, len(listed)))
        widest = max((figures.width_of(names[token], 13) for token in listed), default=0)
        low = min(0, float(around.likeness[: len(listed) + 1].min()))
        self.rows = {}
        for token, likeness in zip(listed, around.likeness[1:].tolist(), strict=False):
            band = self.rows[token] = figures.take_top(box, height)
            self.hotspots.append(Hotspot(band, click=functools.partial(self._visit, token)))
            bar = QRectF(band)
            drawing.text(
                painter, figures.take_left(bar, min(widest + 10, band.width() / 2)), names[token], theme.INK, 13
            )
            drawing.text(painter, bar, figures.figure(likeness), theme.MUTED, 12, align=drawing.RIGHT)
            figures.signed_bar(painter, bar.adjusted(0, 0, -44, 0), likeness, low, 1, theme.ACCENT)


def _draw_cloud(painter: QPainter, box: QRectF, shares: Array) -> None:
    """`shares` says how far across and down each point is, from 0 to 1."""
    sides = np.maximum(1, np.array([box.width(), box.height()]) // CLOUD_GRAIN).astype(int)
    across, down = (shares * (sides - 1)).astype(int).T
    is_there = np.zeros(sides[::-1], bool)
    is_there[down, across] = True
    veil(painter, box, is_there, theme.WIRE, 70)


class PositionPage(FlowPage):
    numbers: PositionNumbers
    middle_title = "What it adds"
    middle_share = 1

    def foot(self) -> float:
        return 84 if self.is_roomy else 56

    def where(self) -> str:
        return "A learned row for each step, whatever is there"

    def explain(self, painter: QPainter, box: QRectF) -> None:
        sight = self.sight
        figures.ledger(painter, figures.take_bottom(box, self.foot()), self.numbers.working(sight.place, sight.channel))
        plot = TokenRowsPlot(box, self.numbers.added, sight.channel)
        plot.draw(painter)
        plot.point_out(painter, sight.place)
        self.let_point(plot.area, plot.at)
        self.mark(painter, plot.spot(sight.place, sight.channel))
