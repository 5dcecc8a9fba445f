"""Loss, and accuracy or error, on the training and the validation rows. Each Output has its own."""

import html
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from neurowire.arrays import Array
from neurowire.data.targets import Target
from neurowire.gui import theme
from neurowire.gui.document import Document
from neurowire.gui.plots.panel import Panel
from neurowire.gui.plots.parts.axes import Axes
from neurowire.gui.plots.parts.legend import Key, Legend
from neurowire.gui.plots.parts.screen_only import Hint
from neurowire.gui.widgets.controls import Switch, button, tip
from neurowire.sweeps.rankings import with_its_threshold
from neurowire.wording import with_unit

SMOOTH_POINTS = 90
FAINT_POINTS = 400


class CurvesPlot(Panel):
    def __init__(self, document: Document) -> None:
        self._targets = document.preparation.targets
        names = {target.curve_metric.short_name for target in self._targets}
        score = names.pop().capitalize() if len(names) == 1 else "Score"
        self.plot = Axes("epoch", "loss")
        self.legend = Legend()
        self.switch = Switch(["Loss", score])
        self.play = button("▶", lambda: None, "link")
        self.play.setAccessibleName("Play the training back")
        self.play.setToolTip(tip("Play the training back as a film. Or drag along the curve to rewind."))
        super().__init__("Curves", self.legend.above(self.plot), self.play, self.switch)
        self.plot.viewport().setCursor(Qt.CursorShape.SizeHorCursor)
        several = len(self._targets) > 1
        self._document = document
        self.plot.showGrid(y=True, alpha=0.5)
        self.plot.disableAutoRange()
        self.lines = []  # for each target: every step faintly, the same smoothed, and validation
        for place, target in enumerate(self._targets):
            colours = [_colour_of(place)] * 2 if several else [theme.ACCENT, theme.INPUT]
            whose = f"{html.escape(target.name)}: " if several else ""
            faint = pg.PlotCurveItem(pen=pg.mkPen(theme.FAINT), name=f"{whose}each step")
            training = pg.PlotCurveItem(
                pen=pg.mkPen(colours[0], width=theme.px(2)),
                antialias=True,
                name=f"{whose}training",
            )
            validation = pg.PlotCurveItem(
                pen=pg.mkPen(colours[1], width=theme.px(2), dash=[3, 1.5]),
                antialias=True,
                name=f"{whose}validation",
            )
            training.setSegmentedLineMode("on")
            self.lines.append((faint, training, validation))
            for curve in (training, validation) if several else self.lines[-1]:
                self.plot.addItem(curve)
        self.switch.chosen.connect(self.redraw)
        self._framed: object = None
        self.redraw()

    def _values(self, points: Array, target: Target) -> Array:
        column = 1 + 2 * self._targets.index(target)
        if self.switch.choice == "Loss":
            return points[:, column]
        values = target.curve_values(points[:, column + 1])
        return 100 * values if target.curve_metric.scale == "share" else values

    def _axis_label(self, target: Target) -> str:
        if self.switch.choice == "Loss":
            return "loss"
        metric = target.curve_metric
        words = {
            "share": f"{metric.short_name} (%)",
            "amount": with_unit(f"typical {metric.short_name}", target.unit),
            "ratio": metric.short_name,
        }[metric.scale]
        return with_its_threshold(words, [target], self._document.settings)

    def _caption(self, is_rising: bool) -> str:
        status = self._document.status
        if status.frames and not status.running:
            return Hint("drag to rewind")
        return "higher is better" if is_rising else "lower is better"

    def _keys(self, shown: Sequence[Target], has_validation: bool) -> list[Key]:
        if len(self._targets) == 1:
            keys = [Key("line", "training", theme.ACCENT), Key("dashed", "validation", theme.INPUT)]
            return [*keys[: 1 + has_validation], Key("line", "each step", theme.FAINT)]
        keys = [Key("line", target.name, _colour_of(self._targets.index(target))) for target in shown]
        return [*keys, Key("dashed", "validation", theme.MUTED)] if has_validation else keys

    def redraw(self) -> None:
        document = self._document
        status = self._document.status
        snapshot = self._document.snapshot
        curves = status.curves
        if not curves.steps:
            start = "The first point comes when a whole batch has gone by." if status.running else "Press Train."
            self.explain_empty(f"{start} The loss, which is how wrong the network is, should fall as it learns.")
            return
        self.explain_empty(None)
        followed = snapshot.answer.target if snapshot and snapshot.answer else self._targets[0]
        loss = self.switch.choice == "Loss"
        rising = not loss and followed.curve_metric.higher_is_better
        is_a_share = not loss and followed.curve_metric.scale == "share"
        held_out = not (document.data and document.data.whole)
        self.caption.setText(self._caption(rising))
        self.play.setVisible(bool(status.frames))
        rows = document.status.epoch_rows
        smooth = min(SMOOTH_POINTS, max(10, status.progress.examples // (rows if rows <= 16 else 40)))
        tables = (
            curves.training_means(FAINT_POINTS),
            curves.training_means(smooth),
            curves.validation_points(FAINT_POINTS if held_out else 0),
        )
        self.legend.show_entries(self._keys(self._targets if loss else [followed], len(tables[2]) > 0))
        end = tables[0][-1, 0] / rows
        seen = [np.array([99 if is_a_share else 0])]
        for target, lines in zip(self._targets, self.lines, strict=True):
            for curve, table in zip(lines, tables, strict=True):
                x = table[:, 0] / rows
                y = self._values(table, target)
                if not (loss or target == followed):
                    x, y = x[:0], y[:0]
                if len(x) == 1:  # a line needs two points
                    x, y = np.array([0, x[0]]), y.repeat(2)
                curve.setData(x, y, connect="finite")
                if curve is not lines[0]:
                    seen.append(y[(x >= end / 40) & np.isfinite(y)])

        # The range leaves out the first few steps, which would flatten the rest. It moves in jumps, as axes are slow.
        every = np.concatenate(seen)
        if is_a_share:
            span = max(0, 100 - _round_up(100 - every.min())), 100.0
        else:
            span = 0, _round_up(every.max() * 1.2 or 1)
        label = self._axis_label(followed)
        frame = _round_up(end), span, label
        if frame != self._framed:
            self._framed = frame
            self.plot.setRange(xRange=(0, frame[0]), padding=0.03)
            self.plot.setRange(yRange=span, padding=0.06)
            self.plot.up.name(label)


def _colour_of(place: int) -> str:
    """Of one target among several."""
    return theme.SERIES[(place + 2) % len(theme.SERIES)]


def _round_up(number: float) -> float:
    power = 10 ** np.floor(np.log10(max(number, 1e-12)))
    return float(
        next(step for step in (1, 1.2, 1.5, 2, 3, 4, 5, 6, 8, 10, 12) if step * power >= number * 0.9999) * power
    )
