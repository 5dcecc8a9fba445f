"""The part of the example that one place of a feature map can see, and what would excite it most."""

import functools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF, QTimer
from PySide6.QtGui import QHideEvent, QPainter, QShowEvent
from shiboken6 import isValid

from neurowire.explain.inside import favourites
from neurowire.explain.inside.block import BlockNumbers, Patch
from neurowire.explain.inside.favourites import Favourite, Favourites
from neurowire.explain.inside.probe import COLOURS, Carried
from neurowire.explain.inside.receptive_field import bounds
from neurowire.gui import drawing, theme
from neurowire.gui.inside import figures
from neurowire.gui.inside.flow_page import caption
from neurowire.gui.inside.page import BlockPage, Hotspot
from neurowire.gui.inside.shades import Shades, picture_of
from neurowire.gui.inside.value_plots import draw_curve, plot_of, veil
from neurowire.wording import counted, shape_text

CHECK_EVERY = 100  # milliseconds
LOWEST_CURVE = 6
SHORTEST_REST = 30  # checks between two searches, during training
RESTS_A_SEARCH = 8  # times as long as the last one took, so that training keeps most of its speed


class FieldPage(BlockPage):
    title = "What it sees"
    hint = "Point at the map to move the place. Click a real example to look at it."

    def set_up(self) -> None:
        self.found = Favourites()
        self.example_boxes: list[QRectF] = []
        self._search: Iterator[Favourites] | None = None
        self._searched: tuple[object, ...] = (None, None, None)
        self._rest_owed = 0  # in checks
        self._checker = QTimer(self, interval=CHECK_EVERY)
        self._checker.timeout.connect(self._search_if_stale)

    def showEvent(self, event: QShowEvent) -> None:
        self._checker.start()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._checker.stop()

    # Searching, a slice at a time on the engine's thread

    def _search_if_stale(self) -> None:
        status = self.document.status
        subject = self.numbers.probe, self.sight.channel
        moment = status.revision, self.document.snapshot and self.document.snapshot.steps
        is_another = subject != self._searched[:2]
        self._rest_owed += RESTS_A_SEARCH if self._search else -1
        is_rested = not self._search and (self._rest_owed <= 0 or not status.running)
        is_due = moment != self._searched[2] and is_rested
        if is_another or is_due:
            if is_another:
                self.found = Favourites()
            self._searched = *subject, moment
            self._rest_owed = SHORTEST_REST
            self._search = favourites.search(*subject)
            self._go_on(self._search)

    def _go_on(self, search: Iterator[Favourites]) -> None:
        self.document.engine.later(lambda _: next(search), functools.partial(self._receive, search))

    def _receive(self, search: Iterator[Favourites], found: Favourites) -> None:
        if search is not self._search or not isValid(self):
            return
        if found.is_done or not self.found.is_done:  # the last finds stay until there are new ones
            self.found = found
            self.update()
        if found.is_done:
            self._search = None
        else:
            self._go_on(search)

    # Drawing

    def draw(self, painter: QPainter, box: QRectF) -> None:
        numbers = self.numbers
        sight = self.sight
        left, middle, right = figures.columns(box, 1, 1, 1.35)
        figures.heading(painter, middle, "The feature map" if len(numbers.maps.places) == 2 else "What comes out")
        figures.note(painter, middle, caption(numbers.maps, sight.channel))
        plot = plot_of(middle, numbers.maps, sight.channel)
        plot.draw(painter)
        self.let_point(plot.area, plot.at)
        ring = self.mark(painter, plot.spot(sight.place, sight.channel))
        if seen := self._draw_field(painter, left):
            figures.leader(painter, seen.topRight(), ring.topLeft())
            figures.leader(painter, seen.bottomRight(), ring.bottomLeft())
        self._draw_favourites(painter, right)

    def _draw_field(self, painter: QPainter, box: QRectF) -> QRectF | None:
        example = self.numbers.example
        field = self.numbers.field(self.sight.place, self.sight.channel)
        spans = bounds(field)
        size = field[spans].shape
        figures.heading(painter, box, "What it can see")
        who = self.numbers.maps.place_words(self.sight.place).capitalize() or "It"
        part = f"{shape_text(size)} pixels" if field.ndim == 2 else counted(size[0], "step")
        amount = "the whole example" if field.all() else part if field[spans].all() else f"parts of {part}"
        figures.note(painter, box, f"{who} sees {amount if field.any() else 'only padding'}.")
        if example.channels > 1 and example.channel_names != COLOURS:
            figures.note(painter, box, f"In every channel. This is {example.channel_name(0)}.")
        plot = plot_of(box, example, 0)
        plot.in_colour = example.channel_names == COLOURS
        plot.draw(painter)
        veil(painter, plot.area, np.atleast_2d(~field), theme.IDLE, 190)
        return (
            self.mark(painter, plot.box_of(Patch(0, tuple(one.start for one in spans), size))) if field.any() else None
        )

    def _draw_favourites(self, painter: QPainter, box: QRectF) -> None:
        found = self.found
        figures.heading(painter, box, "What would excite it most")
        self.example_boxes = []
        if not found.made_up:
            drawing.paragraph(painter, box, "Searching…", theme.MUTED, 13)
            return
        upper = figures.take_top(box, box.height() * (0.68 if self.document.data else 1))
        figures.note(painter, upper, "Made up, by nudging noise the way that excites it")
        self._draw_favourite(painter, upper.adjusted(0, 2, 0, -4), found.made_up)
        if not self.document.data:
            return
        figures.note(
            painter,
            box,
            f"The best of {counted(found.rows_tried, 'training example')}"
            if found.real
            else "Searching the real examples…",
        )
        slots = figures.columns(box, *[1] * favourites.BEST_EXAMPLES, gap=0.03)
        for slot, favourite in zip(slots, found.real, strict=False):
            self._draw_favourite(
                painter, figures.take_top(QRectF(slot), min(slot.height(), slot.width() + 18)), favourite
            )
            self.example_boxes.append(slot)
            self.hotspots.append(Hotspot(slot, click=functools.partial(self._show_example, favourite)))

    def _show_example(self, favourite: Favourite, at: object) -> None:
        if favourite.row is not None:
            self.sight.is_chosen = not self.sight.place  # so that it goes to the strongest place
            self.sight.is_held = False
            self.document.show_example(favourite.row)

    def _draw_favourite(self, painter: QPainter, box: QRectF, favourite: Favourite) -> None:
        """Only the part that the channel sees, with what it gives for that."""
        example = self.numbers.example
        values = favourite.values[bounds(favourite.field)]
        foot = figures.take_bottom(box, 16)
        if values.ndim == 3:
            is_colour = example.channel_names == COLOURS
            shown = (
                picture_of(replace(example, values=values), None)
                if is_colour
                else Shades.of(example, 0).image(values[..., 0])
            )
            frame = drawing.picture(painter, box, shown)
        else:
            frame = box
            _draw_channels(painter, QRectF(box), replace(example, values=values))
        drawing.rounded(painter, frame, 0, None, theme.WIRE, 0.8)
        foot.moveTop(frame.bottom() + 1)
        words = figures.figure(favourite.strength)
        drawing.text(
            painter, foot, f"gives {words}" if foot.width() > 80 else words, theme.ACCENT, 11, align=drawing.CENTRE
        )


def _draw_channels(painter: QPainter, box: QRectF, sequence: Carried) -> None:
    """A curve for each, one under another, and with its name if there is room."""
    count = min(sequence.channels, max(1, int(box.height() // LOWEST_CURVE)))
    height = box.height() / count
    low, high = figures.range_of(sequence.values)
    for channel in range(count):
        band = figures.take_top(box, height).adjusted(4, 2, -4, -2)
        if sequence.channels > 1 and band.width() > 200 and height > 12:
            drawing.text(painter, figures.take_left(band, 90), sequence.channel_name(channel), theme.MUTED, 10)
        draw_curve(painter, band, sequence.values[:, channel], theme.INK, low, high)


def has_a_field(numbers: BlockNumbers) -> bool:
    """Only a picture or a sequence has parts to see. Tokens cannot be nudged."""
    if numbers.probe.model.preparation.token_count:
        return False
    return bool(numbers.example.places and numbers.feeds) and not numbers.probe.is_looped
