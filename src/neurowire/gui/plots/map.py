"""What the network says across two columns (a decision map) or along one (the fitted curve)."""

import functools
import itertools
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QMenu

from neurowire.arrays import Array
from neurowire.data.builtin.worked import is_worked
from neurowire.data.dataset import Dataset
from neurowire.data.preparation import Preparation
from neurowire.explain.decision_maps import Map, scattered
from neurowire.gui import theme
from neurowire.gui.document import Document
from neurowire.gui.kinds import target_display
from neurowire.gui.plots.map_styles import MapStyle
from neurowire.gui.plots.panel import Panel
from neurowire.gui.plots.parts.age_mark import AgeMark
from neurowire.gui.plots.parts.axes import Axes, FittedAxis
from neurowire.gui.plots.parts.legend import Key, Legend
from neurowire.gui.plots.parts.screen_only import Hint
from neurowire.gui.widgets.controls import Switch, button, literal, tip
from neurowire.live.snapshots import Snapshot
from neurowire.wording import counted


class MapPlot(Panel):
    def __init__(self, document: Document) -> None:
        self._document = document
        preparation = document.preparation
        target = preparation.targets[0]
        data = document.data
        takes_points = bool(data and data.takes_examples and not (data.is_logic or is_worked(data)))
        self._can_add = len(preparation.targets) == 1 and takes_points
        self._chips = target_display(target).map_style.chips(target)
        self.plot = Axes()
        self.legend = Legend()
        self.adding = Switch(self._chips or [""])
        self.axes = button("Axes", self._choose_axes, "link")
        super().__init__("Map", self.legend.above(self.plot), self.adding, self.axes)
        self.age = AgeMark(self)
        self.adding.setVisible(self._can_add and bool(self._chips))
        self.adding.setToolTip(
            tip("A click on the map adds a point of this class, and a right-click one of the other.")
        )
        for chip, colour in zip(self.adding.buttons.values(), (theme.AGAINST_TEXT, theme.FOR), strict=False):
            chip.setStyleSheet(f"color: {colour}")
        self.axes.setVisible(preparation.given_shape[0] > 2)
        self.image = pg.ImageItem(axisOrder="row-major")
        self.curve = pg.PlotCurveItem(pen=pg.mkPen(theme.ACCENT, width=theme.px(2)), antialias=True)
        self.points = pg.ScatterPlotItem()
        self.current = pg.ScatterPlotItem(size=theme.px(14), brush=None, pen=pg.mkPen(theme.INK, width=2))
        for item in (self.image, self.points, self.curve, self.current):
            self.plot.addItem(item)
        self.plot.disableAutoRange()
        self.plot.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self.plot.scene().sigMouseClicked.connect(self._click)
        self.map: Map | None = None
        self._framed: object = None

    def numbers(self) -> Iterable[Sequence[Any]]:
        if shown := self.map:
            names = self._document.preparation.column_names
            columns = [names[column] for column in (shown.up, shown.across) if column is not None]
            yield *columns, *_style_of(shown).headers()
            places = itertools.product(*(ticks.tolist() for ticks in reversed(shown.ticks)))
            answers = shown.said.reshape(-1, shown.said.shape[-1]).tolist()
            for place, said in zip(places, answers, strict=True):
                yield *place, *said

    def _choose_axes(self) -> None:
        document = self._document
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        across, up = document.focus.axes
        names = dict(enumerate(document.preparation.column_names[:60]))
        choices: dict[str, dict[str, Any]] = {
            "Across": {name: (c, across if c == up else up) for c, name in names.items()},
            "Up": {
                name: (up if c == across else across, c) for c, name in names.items() if c != across or up is not None
            }
            | {"The answer": (across, None)},
        }
        for title, named in choices.items():
            submenu = menu.addMenu(title)
            for name, axes in named.items():
                submenu.addAction(literal(name), functools.partial(document.look, axes=axes))
        menu.popup(self.axes.mapToGlobal(self.axes.rect().bottomLeft()))

    def redraw(self) -> None:
        document = self._document
        if not (snapshot := document.snapshot):
            return
        shown = self.map = snapshot.map
        self.age.show_age(snapshot, "map")
        if not (shown and document.data and snapshot.example is not None):
            self.explain_empty(
                "Once the network runs from an Input to an Output, this shows what it says for every input."
                if document.data
                else "This needs the project’s data."
            )
            return
        self.explain_empty(None)
        style = _style_of(shown)
        frame = document.data, shown.across, shown.up, shown.answer.target
        if frame != self._framed:
            self._framed = frame
            self._show_axes(shown, style)
            self._show_points(shown, style, document.data)
        if shown.up is None:
            self.curve.setData(shown.ticks[0], shown.said[0, :, style.place])
            height = snapshot.insides[shown.answer.node][style.place]
        else:
            self.image.setImage(style.pixels(shown.said), autoLevels=False, levels=None)
            self.image.setRect(_span(shown.ticks))
            height = self._place_of(snapshot, shown.up)
        ring = np.array([[self._place_of(snapshot, shown.across), height]], float)
        self.current.setData(*ring[np.isfinite(ring).all(axis=1)].T)  # a missing value has no place
        self._show_words(shown, style, snapshot, document.data)

    def _place_of(self, snapshot: Snapshot, column: int) -> float:
        """Of the example on the canvas: on its own dot, if it has one."""
        assert snapshot.example is not None
        value = snapshot.example[column]
        if snapshot.row is None:
            return float(value)
        return float(scattered(self._document.preparation, column, value, np.array(snapshot.row)))

    def _show_words(self, shown: Map, style: MapStyle, snapshot: Snapshot, data: Dataset) -> None:
        self.set_title("Fitted curve" if style.is_a_curve else "Map")
        if self._document.settings.members > 1:
            self.caption.setText(f"of member {snapshot.focus.member + 1}")
        else:
            self.caption.setText(Hint("click to add" if self._can_add and style.takes_clicks else ""))
        always = [Key("line", "network", theme.ACCENT) if style.is_a_curve else style.ground_key()]
        words = "What the network says, with the training examples on top. The ring is the example on the canvas."
        has_a_ring = len(self.current.points()) > 0
        if others := len(shown.base) - len(shown.ticks):
            is_ringed = snapshot.row is None or snapshot.row == snapshot.focus.row
            held_as = (
                f"this {data.noun}" if is_ringed else data.describe(snapshot.focus.row or 0).partition(",")[0].lower()
            )
            note = f"{counted(others, 'other column')} held as in {held_as}"
            always.append(Key("ring", note, theme.INK) if is_ringed and has_a_ring else Key("note", note))
            words += " Each dot has its own values in the other columns, so it may lie on another colour and be right."
        elif has_a_ring:
            always.append(Key("ring", f"the chosen {data.noun}" if is_worked(data) else "on the canvas", theme.INK))
        self.legend.show_entries(style.point_keys(), always)
        self.plot.setToolTip(tip(words))

    def _show_axes(self, shown: Map, style: MapStyle) -> None:
        preparation = self._document.preparation
        self.image.setVisible(not style.is_a_curve)
        self.curve.setVisible(style.is_a_curve)
        span = _span(shown.ticks)
        _show_column(self.plot.across, preparation, shown.across)
        if shown.up is None:
            margin = (style.high - style.low) * 0.12
            heights = style.low - margin, style.high + margin
            self.plot.up.name(style.axis_label())
            self.plot.up.show_numbers()
        else:
            heights = span.top(), span.bottom()
            _show_column(self.plot.up, preparation, shown.up)
        self.plot.setRange(xRange=(span.left(), span.right()), yRange=heights, padding=0)

    def _show_points(self, shown: Map, style: MapStyle, data: Dataset) -> None:
        x = data.x[shown.rows]
        looks: dict[str, Any] = {
            "size": theme.scale * (13 if len(x) <= 16 else 9 if len(x) <= 64 else 6.5),
            "brush": theme.INPUT,
            "symbol": "o",
            "pen": pg.mkPen(theme.PAPER, width=0.6),
        } | style.point_style()
        if data.original:  # the user's own stand out
            mine = shown.rows >= len(data.original.x)
            pens = [looks["pen"], pg.mkPen(theme.INK, width=1.2)]
            looks |= {"size": np.where(mine, theme.px(10), looks["size"]), "pen": [pens[int(own)] for own in mine]}

        def along(column: int) -> Array:
            return scattered(self._document.preparation, column, x[:, column], shown.rows)

        heights = style.point_heights() if shown.up is None else along(shown.up)
        self.points.setData(along(shown.across), heights, **looks)

    def _click(self, event: Any) -> None:
        document = self._document
        shown = self.map
        box = self.plot.getViewBox()
        if not (shown and document.data and box.sceneBoundingRect().contains(event.scenePos())):
            return
        point = box.mapSceneToView(event.scenePos())
        style = _style_of(shown)
        if not (self._can_add and style.takes_clicks):
            if not len(shown.rows):
                return
            spots = [
                box.mapViewToScene(QPointF(x, y)) - event.scenePos()
                for x, y in zip(*self.points.getData(), strict=True)
            ]
            document.show_example(int(shown.rows[np.argmin([spot.manhattanLength() for spot in spots])]))
            return
        example = shown.base.astype(float)
        example[shown.across] = point.x()
        if shown.up is not None:
            example[shown.up] = point.y()
        chip = list(self.adding.buttons).index(self.adding.choice or "")
        if event.button() == Qt.MouseButton.RightButton:
            chip = 1 - chip
        answers = {shown.answer.target.name: style.answer_of_a_click(point.y(), chip)}
        document.change_data("Add a point", document.data.with_example(example, answers))
        document.deeds["add point"] += 1


def _style_of(shown: Map) -> MapStyle:
    return target_display(shown.answer.target).map_style(shown)


def _show_column(axis: FittedAxis, preparation: Preparation, column: int) -> None:
    axis.name(preparation.axis_label(column))
    holds = preparation.column_kind(column)
    if holds == "category":
        axis.show_names([preparation.words(column, place) for place in range(len(preparation.categories(column)))])
    elif holds == "date":
        axis.show_dates()
    else:
        axis.show_numbers()


def _span(ticks: list[Array]) -> QRectF:
    left, right = _edges(ticks[0])
    top, bottom = _edges(ticks[-1])
    return QRectF(left, top, right - left, bottom - top)


def _edges(ticks: Array) -> tuple[float, float]:
    """Each pixel is centred on its tick."""
    half = (ticks[1] - ticks[0]) / 2
    return ticks[0] - half, ticks[-1] + half
