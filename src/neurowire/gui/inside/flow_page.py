"""The general page: what comes in on the left, what comes out on the right, and between them how."""

import functools

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from neurowire.explain.inside.block import Patch, Position
from neurowire.explain.inside.probe import COLOURS, Carried
from neurowire.gui import theme
from neurowire.gui.inside import figures
from neurowire.gui.inside.page import BlockPage
from neurowire.gui.inside.value_plots import CurvePlot, TokenRowsPlot, ValuePlot, plot_of, veil
from neurowire.wording import counted, shape_text

MOST_WIRES_SHOWN = 3
ROOMY = 330  # the height from which a page has room for sentences as well as numbers


def caption(carried: Carried, channel: int | None) -> str:
    if not carried.places:
        return f"{carried.name}  ·  {counted(carried.channels, 'number')}"
    size = shape_text(carried.places) if len(carried.places) == 2 else counted(carried.places[0], "step")
    if carried.tokens and carried.channels > 1:
        return f"{carried.name}  ·  {size} of {carried.channels:,} numbers"
    if carried.channels == 1 or channel is None:
        return f"{carried.name}  ·  {size}"
    which = carried.channel_names[channel] if carried.channel_names else f"channel {channel + 1} of {carried.channels}"
    return f"{carried.name}  ·  {size}  ·  {which}"


class FlowPage(BlockPage):
    """A subclass may draw its own middle, in `explain`."""

    middle_title = "What it does"
    out_title = "What comes out"
    mixes_channels = False  # whether it reads them all at once, so that a colour picture is shown whole
    middle_share = 1.25  # of the width, to 1 for each side

    def set_up(self) -> None:
        inputs = self.numbers.inputs
        if inputs and not self.numbers.follow((0,) * len(inputs[0].places), 0, 0):
            self.hint = "Point at what comes out, or use the arrow keys."

    def draw(self, painter: QPainter, box: QRectF) -> None:
        self.is_roomy = box.height() >= ROOMY
        self.source_plot: ValuePlot | None = None
        self.source_ring: QRectF | None = None
        if self.numbers.inputs:
            left, middle, right = figures.columns(box, 1, self.middle_share, 1)
            for side in (left, right):
                figures.take_bottom(side, self.foot())
            self._draw_inputs(painter, left)
        else:
            middle, right = figures.columns(box, 1, 1)
        figures.heading(painter, right, self.out_title)
        figures.note(painter, right, caption(self.numbers.maps, self.sight.channel))
        plot = plot_of(right, self.numbers.maps, self.sight.channel)
        ring = self.show_result(painter, plot)
        if self.is_sliding:
            self._hide_what_is_to_come(painter, plot)
        figures.heading(painter, middle, self.middle_title)
        figures.note(painter, middle, self.where())
        if result := self.explain(painter, middle):
            bend = QPointF(max(result.x(), middle.right()), result.y())
            figures.leader(painter, result, bend)
            if isinstance(plot, CurvePlot):  # a slanting line would pass for another curve
                below = QPointF(ring.center().x(), bend.y())
                figures.leader(painter, bend, below)
                figures.leader(painter, below, QPointF(below.x(), ring.bottom()))
            else:
                above_the_key = QPointF(bend.x(), min(bend.y(), plot.area.bottom()))
                figures.leader(painter, bend, above_the_key)
                figures.leader(painter, above_the_key, QPointF(ring.left(), ring.center().y()))

    def foot(self) -> float:
        """The height to leave clear below both sides, so that they line up with a plot in the middle."""
        return 0

    def where(self) -> str:
        sight = self.sight
        if sight.place:
            return f"At {self.numbers.maps.place_words(sight.place)}"
        return f"For number {sight.channel + 1:,}"

    def explain(self, painter: QPainter, box: QRectF) -> QPointF | None:
        """Gives the point from which a line should lead to the result."""
        figures.remark(painter, box, self.numbers.node.layer.explanation(), 14 if self.is_roomy else 12)
        return figures.ledger(painter, box, self.numbers.working(self.sight.place, self.sight.channel))

    def ledger_below(self, painter: QPainter, box: QRectF, share: float = 0.55) -> QPointF:
        """The working, and the block's explanation if there is room. They take theirs from the bottom of the box."""
        if self.is_roomy:
            figures.remark(painter, box, self.numbers.node.layer.explanation(), 12)
        lines = self.numbers.working(self.sight.place, self.sight.channel)
        return figures.ledger(
            painter, figures.take_bottom(box, figures.ledger_height(lines, box.height() * share) + 6), lines
        )

    def patch(self) -> Patch | None:
        return self.numbers.patch(self.sight.place, self.sight.channel)

    def margins(self) -> Position:
        return ()

    def zoom_lines(self, painter: QPainter, enlarged: QRectF) -> None:
        """From the ring in what comes in, to the same numbers drawn large."""
        figures.mark(painter, enlarged, 1.8)
        if self.source_ring:
            figures.leader(painter, self.source_ring.topRight(), enlarged.topLeft())
            figures.leader(painter, self.source_ring.bottomRight(), enlarged.bottomLeft())

    def _draw_inputs(self, painter: QPainter, box: QRectF) -> None:
        inputs = self.numbers.inputs
        patch = self.patch()
        first = min(patch.feed or 0, max(0, len(inputs) - MOST_WIRES_SHOWN)) if patch else 0
        shown = range(len(inputs))[first : first + MOST_WIRES_SHOWN]
        some = f" ({len(shown)} of {len(inputs)} wires)" if len(shown) < len(inputs) else ""
        figures.heading(painter, box, f"What comes in{some}")
        height = box.height() / len(shown)
        for number in shown:
            carried = inputs[number]
            room = figures.take_top(box, height)
            is_read = patch is not None and patch.feed in (None, number)
            channel = patch.channel if patch and is_read else min(self.sight.channel, carried.channels - 1)
            in_colour = self.mixes_channels and carried.channel_names == COLOURS
            figures.note(painter, room, caption(carried, None if in_colour else channel))
            plot = self.source_plot = plot_of(room, carried, channel, self.margins())
            plot.in_colour = in_colour
            plot.draw(painter)
            self.let_point(plot.area, functools.partial(self._follow, plot))
            if patch and is_read:
                self.source_ring = self.mark(painter, plot.box_of(patch))
                plot.point_out(painter, patch.start)
                self._mark_the_gaps(painter, plot, patch)

    def _follow(self, plot: ValuePlot, at: QPointF) -> tuple[Position, int] | None:
        return self.numbers.follow(*plot.at(at), self.sight.channel)

    def _mark_the_gaps(self, painter: QPainter, plot: ValuePlot, patch: Patch) -> None:
        """A dilated kernel reads only some of the places that it spans."""
        if patch.dilation > 1 and np.prod(patch.size) < 200:
            for cell in np.ndindex(patch.size):
                place = tuple(start + at * patch.dilation for start, at in zip(patch.start, cell, strict=True))
                veil(painter, plot.spot(place, 0), np.ones((1, 1), bool), theme.OUTPUT, 110)

    def _hide_what_is_to_come(self, painter: QPainter, plot: ValuePlot) -> None:
        """So that the map is seen to be written, one place at a time."""
        places = plot.carried.places
        later = np.arange(np.prod(places)).reshape(places) > np.ravel_multi_index(self.sight.place, places)
        cells = later[:, None] if isinstance(plot, TokenRowsPlot) else np.atleast_2d(later)
        veil(painter, plot.area, cells, theme.PAPER, 225)


class InputPage(FlowPage):
    middle_title = "Where the example comes in"
    out_title = "What the network gets"
    hint = "Point anywhere, or use the arrow keys."

    def where(self) -> str:
        return super().where() if self.sight.place else self.numbers.output.channel_name(self.sight.channel)
