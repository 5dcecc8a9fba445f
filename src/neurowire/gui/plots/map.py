"""What the network says across two columns (a decision map) or along one (the fitted curve)."""

import functools
import html
import itertools
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QMenu

from neurowire.arrays import Array
from neurowire.data.features import Feature
from neurowire.explain.decision_maps import Map
from neurowire.gui import theme
from neurowire.gui.document import Document
from neurowire.gui.plots.panel import Panel, plot_widget
from neurowire.gui.widgets.controls import Switch, button, literal, tip
from neurowire.wording import number_text, with_unit

_SYMBOLS = "osdtp+hx"


class MapPlot(Panel):
    def __init__(self, document: Document) -> None:
        self._document = document
        preparation = document.preparation
        target = preparation.targets[0]
        data = document.data
        self._can_add = len(preparation.targets) == 1 and bool(data and not data.is_logic and data.takes_examples)
        self._classes = {f"{'●■'[place]} {name}"[:12]: place for place, name in enumerate(target.class_names[:2])}
        self.plot, self.adding = plot_widget("", ""), Switch(list(self._classes) or [""])
        self.axes = button("Axes", self._choose_axes, "link")
        super().__init__("Map", self.plot, self.adding, self.axes)
        self.adding.setVisible(self._can_add and len(target.classes) == 2)
        self.adding.setToolTip(
            tip("A click on the map adds a point of this class, and a right-click one of the other.")
        )
        for chip, colour in zip(self.adding.buttons.values(), (theme.AGAINST_TEXT, theme.FOR), strict=False):
            chip.setStyleSheet(f"color: {colour}")
        self.axes.setVisible(preparation.given_shape[0] > 2)
        self.image = pg.ImageItem(axisOrder="row-major")
        self.curve = pg.PlotCurveItem(pen=pg.mkPen(theme.ACCENT, width=2), antialias=True)
        self.points = pg.ScatterPlotItem(pen=pg.mkPen(theme.PAPER, width=0.6))
        self.current = pg.ScatterPlotItem(size=14, brush=None, pen=pg.mkPen(theme.INK, width=2))
        for item in (self.image, self.points, self.curve, self.current):
            self.plot.addItem(item)
        self.plot.disableAutoRange()
        self.plot.getAxis("left").setWidth(44)
        self.plot.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        self.plot.scene().sigMouseClicked.connect(self._click)
        self.map: Map | None = None
        self._framed: object = None

    def numbers(self) -> Iterable[Sequence[Any]]:
        if shown := self.map:
            names = self._document.preparation.column_names
            target = shown.answer.target
            yield *(names[c] for c in (shown.up, shown.across) if c is not None), *(target.class_names or [target.name])
            places = itertools.product(*(ticks.tolist() for ticks in reversed(shown.ticks)))
            yield from (
                (*place, *said)
                for place, said in zip(places, shown.said.reshape(-1, shown.said.shape[-1]).tolist(), strict=True)
            )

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
        if not (shown and document.data and snapshot.example is not None):
            self.explain_empty(
                "Once the network runs from an Input to an Output, this shows what it says for every input."
                if document.data
                else "This needs the project’s data."
            )
            return
        self.explain_empty(None)
        target = shown.answer.target
        said = shown.said
        truth = shown.truth if target.scaling and len(shown.truth) else np.array([0, 1])
        low, high = float(truth.min()), float(truth.max())
        if (frame := (document.data, shown.across, shown.up, target)) != self._framed:
            self._framed = frame
            self._frame(shown, document.data.x[shown.rows], low, high)
        height = said[..., 0 if target.scaling else -1]
        if shown.up is None:
            self.curve.setData(shown.ticks[0], height[0])
        else:
            pixels = (
                _class_pixels(said)
                if len(target.classes) > 2
                else theme.coloured(height - (low + high) / 2, (high - low) / 2 or 1, *theme.MAP_SCALE)
            )
            self.image.setImage(pixels, autoLevels=False, levels=None)
            self.image.setRect(_span(shown.ticks))
        now = snapshot.insides[shown.answer.node][0 if target.scaling else -1]
        self.current.setData(
            [snapshot.example[shown.across]], [now if shown.up is None else snapshot.example[shown.up]]
        )

    def _frame(self, shown: Map, x: Array, low: float, high: float) -> None:
        """The axes and the points, which do not change as it trains."""
        preparation = self._document.preparation
        target = shown.answer.target
        flat = shown.up is None
        answer = with_unit(target.name, target.unit) if target.scaling else f"chance of {target.class_names[-1]}"
        self.image.setVisible(not flat)
        self.curve.setVisible(flat)
        self.heading.setText("Fitted curve" if flat else "Map")
        scale = f"{target.name}: orange {number_text(low, target.unit, 2)}, blue {number_text(high, target.unit, 2)}"
        self.caption.setText("click to add" * self._may_add(shown) if flat or target.classes else scale)
        held = " The other columns are held as in the ringed example." if preparation.given_shape[0] > 2 - flat else ""
        self.plot.setToolTip(tip(f"What the network says, with the training examples on top.{held}"))
        self.plot.getAxis("bottom").setLabel(html.escape(preparation.axis_label(shown.across)))
        self.plot.getAxis("left").setLabel(
            html.escape(answer if shown.up is None else preparation.axis_label(shown.up))
        )
        for side, place, ticks in zip(("bottom", "left"), (shown.across, shown.up), [*shown.ticks, None], strict=False):
            self.plot.getAxis(side).setTicks(
                _ticks(preparation.features[place], ticks) if preparation.features and place is not None else None
            )
        worded = preparation.features and shown.up is not None and preparation.features[shown.up].kind != "number"
        self.plot.getAxis("left").setWidth(90 if worded else 44)
        truth = shown.truth if target.scaling or not flat else shown.truth == len(target.classes) - 1
        style: dict[str, Any] = {"size": 13 if len(x) <= 16 else 6.5, "brush": theme.INPUT, "symbol": "o"}
        if (data := self._document.data) and data.original:  # the user's own stand out
            mine = shown.rows >= len(data.original.x)
            pens = [pg.mkPen(theme.PAPER, width=0.6), pg.mkPen(theme.INK, width=1.2)]
            style |= {"size": np.where(mine, 10, style["size"]), "pen": [pens[int(own)] for own in mine]}
        if target.classes:
            brushes = [pg.mkBrush(colour) for colour in theme.SERIES]
            style |= {"brush": [brushes[c % 8] for c in shown.truth], "symbol": [_SYMBOLS[c % 8] for c in shown.truth]}
        elif not flat:
            table = [pg.mkBrush(*rgba) for rgba in theme.ramp(*theme.WEIGHT_SCALE)[::16].tolist()]
            style["brush"] = [table[int(15 * (value - low) / (high - low or 1))] for value in truth]
        self.points.setData(x[:, shown.across], truth.astype(float) if shown.up is None else x[:, shown.up], **style)
        span = _span(shown.ticks)
        margin = (high - low) * 0.12
        self.plot.setRange(
            xRange=(span.left(), span.right()),
            yRange=(low - margin, high + margin) if flat else (span.top(), span.bottom()),
            padding=0,
        )

    def _may_add(self, shown: Map) -> bool:
        """Where a click says all that an example needs."""
        target = shown.answer.target
        one_number = target.scaling is not None and len(target.scaling.scale) == 1 and shown.up is None
        return self._can_add and (one_number or len(target.classes) == 2)

    def _click(self, event: Any) -> None:
        document = self._document
        shown = self.map
        box = self.plot.getViewBox()
        if not (shown and document.data and box.sceneBoundingRect().contains(event.scenePos())):
            return
        point = box.mapSceneToView(event.scenePos())
        target = shown.answer.target
        if not self._may_add(shown):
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
        other = event.button() == Qt.MouseButton.RightButton
        answer = target.classes[self._classes[self.adding.choice or ""] ^ other] if target.classes else point.y()
        document.change_data("Add a point", document.data.with_example(example, {target.name: answer}))
        document.deeds["add point"] += 1


def _ticks(feature: Feature, span: Any) -> list[list[tuple[float, str]]] | None:
    if feature.kind == "number":
        return None
    places = np.linspace(span[0], span[-1], 7)[1::2] if feature.kind == "date" else np.arange(len(feature.values))
    return [[(place, feature.words(place)[:10]) for place in places[:: -(-len(places) // 5)].tolist()]]


def _span(ticks: list[Array]) -> QRectF:
    """Each pixel is centred on its tick."""
    (left, right), (top, bottom) = ((1.5 * t[0] - t[1] / 2, 1.5 * t[-1] - t[-2] / 2) for t in (ticks[0], ticks[-1]))
    return QRectF(left, top, right - left, bottom - top)


def _class_pixels(probabilities: Array) -> Array:
    colours = np.array([QColor(colour).getRgb() for colour in theme.SERIES], float)[probabilities.argmax(axis=-1) % 8]
    paper = np.array(QColor(theme.PAPER).getRgb())
    return np.asarray(paper + (colours - paper) * 0.45 * probabilities.max(axis=-1, keepdims=True) ** 2, np.uint8)
