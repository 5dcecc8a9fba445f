"""What every page does: it draws a block's numbers, and lets the pointer and the keys choose among them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QPushButton, QWidget

from neurowire.arrays import Array
from neurowire.explain.inside.block import BlockNumbers, HandWeight, Position
from neurowire.gui import drawing, hand_edits, theme
from neurowire.gui.document import Document
from neurowire.gui.inside import figures
from neurowire.gui.inside.shades import picture_of
from neurowire.gui.inside.value_plots import TokenRowsPlot, ValuePlot, draw_curve
from neurowire.gui.widgets.controls import button
from neurowire.gui.widgets.painted import Painted

PIXELS_A_UNIT = 100  # of dragging a weight
SLIDE_TICK = 40  # milliseconds
SLIDE_TICKS = 1024  # that a whole slide may take: over a large picture it skips places
ARROWS = {Qt.Key.Key_Left: (0, -1), Qt.Key.Key_Right: (0, 1), Qt.Key.Key_Up: (-1, 0), Qt.Key.Key_Down: (1, 0)}


@dataclass
class Sight:
    """What is being looked at in a block. Its pages share one."""

    channel: int = 0
    place: Position = ()
    is_chosen: bool = False  # by the user. Until then, it goes to the strongest value of each example.
    is_held: bool = False  # by a click, so that the pointer no longer moves it
    pair: tuple[int, int] | None = None  # in attention: a step, and the one that it is compared with
    temperature: float = 1  # at which the next token is drawn

    def let_go(self) -> None:
        """So that it goes where the next example is most worth looking at."""
        self.is_chosen = False
        self.is_held = False
        self.pair = None


@dataclass(frozen=True)
class Hotspot:
    """A part of the page, as it was last drawn, that does something."""

    box: QRectF
    point: Callable[[QPointF], object] | None = None
    click: Callable[[QPointF], object] | None = None
    weight: Callable[[QPointF], HandWeight] | None = None
    is_dragged: bool = False  # whether `click` goes on being called while the button is down


class BlockPage(Painted):
    """A subclass writes `draw`, and adds to `hotspots` as it draws."""

    moved = Signal()  # to another place or channel
    map_clicked = Signal()
    numbers: BlockNumbers

    title = "How it works"  # among a block's pages
    noun = "channel"
    hint = "Point anywhere, or use the arrow keys. Click what comes in to hold the place."
    slide_words = ""  # for a button that goes through the places one by one
    needs_its_channel = False  # whether its numbers must be read again for each
    has_a_strip = True  # of its channels, if it has several
    strip_hint = ""  # beside the strip's heading
    least_width = 740  # which is less than the smallest window gives, but more than a lesson may leave
    parts: Sequence[str] = ()  # the names of those that a lesson can choose among
    kept_parts: Sequence[str] = ()
    tile_shape = 1.0  # in the strip: width ÷ height

    def __init__(self, document: Document, sight: Sight, numbers: BlockNumbers) -> None:
        super().__init__(focusPolicy=Qt.FocusPolicy.StrongFocus, mouseTracking=True)
        self.document = document
        self.sight = sight
        self.numbers = numbers
        self.hotspots: list[Hotspot] = []
        self.pointer: QPointF | None = None
        self.buttons: list[QWidget] = []
        self._drag: tuple[hand_edits.WeightDrag, HandWeight, float] | None = None  # and the height where it began
        self._pressed: Hotspot | None = None
        self._steps_go_down = False  # the page, as it was last drawn
        self._slider = QTimer(self, interval=SLIDE_TICK)
        self._slider.timeout.connect(self._slide_on)
        self._slide_button = None
        if self.slide_words and numbers.maps.places:
            self._slide_button = self.add_button(f"▶  {self.slide_words}", self._slide_or_stop)
        self.setAccessibleName(f"Inside {numbers.node.name}")
        self.set_up()
        self._settle(is_new_example=True)
        self.show_face(self._paint)

    def add_button(self, words: str, clicked: Callable[[], object]) -> QPushButton:
        """It goes below the page. Until it is put there the page owns it, or nothing would ever delete it."""
        made = button(words, clicked, "small")
        made.setParent(self)
        self.buttons.append(made)
        return made

    def set_up(self) -> None:
        """For a subclass's own state and buttons."""

    def draw(self, painter: QPainter, box: QRectF) -> None:
        raise NotImplementedError

    def lay_out(self, box: QRectF, shares: Mapping[str, float], gap: float = 0.03) -> dict[str, QRectF]:
        """Its parts side by side, by their names. A lesson may keep only some, which then share the room."""
        kept = {name: share for name, share in shares.items() if name in self.kept_parts} or shares
        return dict(zip(kept, figures.columns(box, *kept.values(), gap=gap), strict=True))

    def show_only(self, parts: Sequence[str]) -> None:
        """With none of its own among them, it shows all."""
        self.kept_parts = [part for part in self.parts if part in parts]
        share = len(self.kept_parts) / len(self.parts) if self.kept_parts else 1
        self.least_width = round(type(self).least_width * share)
        self.update()

    def draw_tile(self, painter: QPainter, box: QRectF, channel: int) -> None:
        """One channel, small, for the strip."""
        maps = self.numbers.maps
        if len(maps.places) == 2:
            drawing.rounded(painter, drawing.picture(painter, box, picture_of(maps, channel)), 0, None, theme.LINE)
        else:
            values = maps.values[:, channel]
            draw_curve(painter, box, values, theme.ACCENT, *figures.range_of(values))

    def show_numbers(self, numbers: BlockNumbers) -> None:
        is_new_example = not np.array_equal(numbers.example.values, self.numbers.example.values)
        self.numbers = numbers
        self._settle(is_new_example)
        self.hotspots = []  # they may be of places that are gone
        self.repaint()

    def _settle(self, is_new_example: bool) -> None:
        sight = self.sight
        maps = self.numbers.maps
        sight.channel = min(sight.channel, maps.channels - 1)
        if (is_new_example and not sight.is_chosen) or len(sight.place) != len(maps.places):
            sight.place, sight.channel = self.numbers.strongest(sight.channel)
        sight.place = tuple(min(at, side - 1) for at, side in zip(sight.place, maps.places, strict=True))

    def _paint(self, painter: QPainter, box: QRectF) -> None:
        self.hotspots = []
        with np.errstate(all="ignore"):  # weights may be set to anything
            self.draw(painter, box.adjusted(2, 0, -2, 0))

    # Choosing

    def look_at(self, place: Position, channel: int) -> None:
        sight = self.sight
        sight.is_chosen = True
        if (place, channel) != (sight.place, sight.channel):
            sight.place = place
            sight.channel = channel
            self.moved.emit()
            self.update()

    def choose_channel(self, channel: int) -> None:
        channel %= self.numbers.maps.channels
        if self.sight.is_chosen or not self.sight.place:
            self.look_at(self.sight.place, channel)
        else:
            self.look_at(*self.numbers.strongest(channel))
            self.sight.is_chosen = False

    @property
    def chosen_step(self) -> int | None:
        """Which of the example's tokens is being looked at, if the block keeps them apart."""
        return self.sight.place[0] if self.numbers.maps.tokens else None

    def choose_step(self, step: int) -> None:
        self.look_at((step,), self.sight.channel)

    def token_tints(self) -> Array | None:
        """For each of the example's tokens, how strongly to colour it, from 0 to 1."""
        return None

    def let_point(
        self, box: QRectF, find: Callable[[QPointF], tuple[Position, int] | None], opens: bool = False
    ) -> None:
        """Pointing in the box looks at what `find` gives. A click holds it there, or `opens` what it can see."""

        def point(at: QPointF) -> None:
            if not self.sight.is_held and not self._slider.isActive() and (found := find(at)):
                self.look_at(*found)

        def click(at: QPointF) -> None:
            if not (found := find(at)):
                return
            self._stop_sliding()
            sight = self.sight
            sight.is_held = not opens and not (sight.is_held and found == (sight.place, sight.channel))
            self.look_at(*found)
            self.update()
            if opens:
                self.map_clicked.emit()

        self.hotspots.append(Hotspot(box, point, click))

    def mark(self, painter: QPainter, box: QRectF) -> QRectF:
        """The ring is heavier while the place is held."""
        return figures.mark(painter, box, 3.4 if self.sight.is_held else 2.2)

    def show_result(self, painter: QPainter, plot: ValuePlot) -> QRectF:
        """Draws a plot of what comes out, with the chosen number ringed. Gives the ring."""
        plot.draw(painter)
        self._steps_go_down = isinstance(plot, TokenRowsPlot)
        has_a_field = bool(plot.carried.places and self.numbers.example.places) and not self.numbers.ids
        self.let_point(plot.area, plot.at, opens=has_a_field)
        plot.point_out(painter, self.sight.place)
        return self.mark(painter, plot.spot(self.sight.place, self.sight.channel))

    def _slide_or_stop(self) -> None:
        if self._slider.isActive():
            self._stop_sliding()
            return
        places = self.numbers.maps.places
        if not self.sight.is_held or self.sight.place == tuple(side - 1 for side in places):
            self.look_at((0,) * len(places), self.sight.channel)
        self.document.deeds["slide across"] += 1
        self._label_the_slide("■  Stop")
        self._slider.start(SLIDE_TICK if np.prod(places) > 100 else 8 * SLIDE_TICK)

    def _slide_on(self) -> None:
        places = self.numbers.maps.places
        count = int(np.prod(places))
        number = min(count - 1, int(np.ravel_multi_index(self.sight.place, places)) + -(-count // SLIDE_TICKS))
        self.look_at(tuple(map(int, np.unravel_index(number, places))), self.sight.channel)
        if number == count - 1:
            self._stop_sliding()

    def _stop_sliding(self) -> None:
        self._slider.stop()
        self._label_the_slide(f"▶  {self.slide_words}")
        self.update()

    def _label_the_slide(self, words: str) -> None:
        if self._slide_button:
            self._slide_button.setText(words)

    @property
    def is_sliding(self) -> bool:
        return self._slider.isActive()

    # Events

    def _hotspot(self, at: QPointF) -> Hotspot | None:
        return next((one for one in reversed(self.hotspots) if one.box.contains(at)), None)

    def shown_weight(self, weight: HandWeight) -> float:
        """While it is dragged, where it has been dragged to, which the engine may not have been told."""
        if self._drag and self._drag[1][:2] == weight[:2] and self._drag[0].value is not None:
            return self._drag[0].value
        return weight.value

    @property
    def is_dragging(self) -> bool:
        return self._drag is not None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = self.place_of(event)
        spot = self._hotspot(at)
        if event.button() != Qt.MouseButton.LeftButton or not spot:
            return
        if spot.weight:
            weight = spot.weight(at)
            self.pointer = at
            self._drag = hand_edits.WeightDrag(self.document, weight.owner, weight.place), weight, at.y()
        elif spot.click:
            self._pressed = spot if spot.is_dragged else None
            spot.click(at)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = self.place_of(event)
        if self._drag:
            drag, _, start = self._drag
            if drag.value is not None or abs(start - at.y()) > 3:
                drag.move_by((start - at.y()) / PIXELS_A_UNIT)
        elif self._pressed and self._pressed.click:
            self._pressed.click(at)
        else:
            self.pointer = at
            spot = self._hotspot(at)
            shapes = Qt.CursorShape
            self.setCursor(
                shapes.SizeVerCursor
                if spot and spot.weight
                else shapes.PointingHandCursor
                if spot
                else shapes.ArrowCursor
            )
            if spot and spot.point:
                spot.point(at)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pressed = None
        if self._drag and event.button() == Qt.MouseButton.LeftButton:
            drag = self._drag[0]
            self._drag = None
            drag.finish(self)
            self.update()

    def abandon_the_drag(self) -> None:
        if self._drag:
            self._drag[0].abandon()
            self._drag = None
            self.update()

    def hideEvent(self, event: QHideEvent) -> None:
        self.abandon_the_drag()
        self._stop_sliding()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        sight = self.sight
        if key in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            self.choose_channel(sight.channel + (1 if key == Qt.Key.Key_PageDown else -1))
        elif key in ARROWS:
            self._stop_sliding()
            down, across = ARROWS[key][::-1] if self._steps_go_down else ARROWS[key]
            places = self.numbers.maps.places
            if len(places) == 2 or (places and across):
                moved = np.clip(np.add(sight.place, (down, across)[-len(places) :]), 0, np.subtract(places, 1))
                self.look_at(tuple(moved.tolist()), sight.channel)
            else:
                self.choose_channel(sight.channel + down + across)
        else:
            super().keyPressEvent(event)
