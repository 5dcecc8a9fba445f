"""Loss and accuracy, on the training and the validation rows."""

import numpy as np
import pyqtgraph as pg

from neurowire.data.dataset import Array
from neurowire.gui import theme
from neurowire.gui.document import Document
from neurowire.gui.plots.panel import Panel, plot_widget
from neurowire.gui.widgets import Switch
from neurowire.training.curves import accuracies, losses

SMOOTH_POINTS, FAINT_POINTS = 90, 400


class CurvesPlot(Panel):
    def __init__(self, document: Document) -> None:
        self.plot, self.switch = plot_widget("epoch", "loss"), Switch(["Loss", "Accuracy"])
        super().__init__("Curves", self.plot, self.switch)
        self._document = document
        self.plot.showGrid(y=True, alpha=0.5)
        self.plot.disableAutoRange()
        self.plot.getAxis("left").setWidth(50)
        self.faint = pg.PlotCurveItem(pen=pg.mkPen("#d9d7fa"))
        self.training = pg.PlotCurveItem(pen=pg.mkPen(theme.ACCENT, width=2), antialias=True)
        self.validation = pg.PlotCurveItem(pen=pg.mkPen(theme.INPUT, width=2, dash=[3, 1.5]), antialias=True)
        self.training.setSegmentedLineMode("on")
        self._legend = pg.LegendItem(labelTextColor=theme.MUTED, labelTextSize="9pt", colCount=2, verSpacing=-8)
        self._legend.setParentItem(self.plot.getViewBox())
        self._legend.setEnabled(False)
        for curve, name in ((self.faint, None), (self.training, "training"), (self.validation, "validation")):
            self.plot.addItem(curve)
            if name:
                self._legend.addItem(curve, name)
        self.switch.buttons["Accuracy"].setVisible(any(target.classes for target in document.preparation.targets))
        self.switch.chosen.connect(self._choose)
        self._ranges: tuple[float, float, float] | None = None
        self._choose()

    def _choose(self) -> None:
        loss = self.switch.choice == "Loss"
        self.plot.getAxis("left").setLabel("loss" if loss else "accuracy (%)")
        self._legend.anchor(*[(1, 0 if loss else 1)] * 2, offset=(0, -6))
        self.redraw()

    def _values(self, points: Array) -> Array:
        if self.switch.choice == "Loss":
            return losses(points)
        targets, pictures = self._document.preparation.targets, self._document.pictures
        followed = pictures.answer.target if pictures and pictures.answer else None
        classed = [place for place, target in enumerate(targets) if target.classes]
        return 100 * accuracies(points, next((place for place in classed if targets[place] == followed), classed[0]))

    def redraw(self) -> None:
        document, curves = self._document, self._document.status.curves
        if not curves.steps:
            self.explain_empty("Press Train. The loss, which is how wrong the network is, should fall as it learns.")
            return
        self.explain_empty(None)
        loss = self.switch.choice == "Loss"
        self.caption.setText("lower is better" if loss else "higher is better")
        rows = document.preparation.rows
        tables = (
            curves.training_means(FAINT_POINTS),
            curves.training_means(SMOOTH_POINTS),
            curves.validation_points(FAINT_POINTS),
        )
        lines = [(table[:, 0] / rows, self._values(table)) for table in tables]
        for curve, (x, y) in zip((self.faint, self.training, self.validation), lines, strict=True):
            if len(x) == 1:  # a line needs two points
                x, y = np.array([0, x[0]]), y.repeat(2)
            curve.setData(x, y, connect="finite")

        # The range leaves out the first few steps, which would flatten the rest. It moves in jumps, as axes are slow.
        end = lines[0][0][-1]
        seen = np.concatenate([y[(x >= end / 40) & np.isfinite(y)] for x, y in lines[1:]] + [[0 if loss else 99]])
        low, high = (0, _round_up(seen.max() * 1.1)) if loss else (max(0, 100 - _round_up(100 - seen.min())), 100)
        if (ranges := (_round_up(end), low, high)) != self._ranges:
            self._ranges = ranges
            self.plot.setRange(xRange=(0, ranges[0]), padding=0.03)
            self.plot.setRange(yRange=(low, high), padding=0.06)


def _round_up(number: float) -> float:
    power = 10 ** np.floor(np.log10(max(number, 1e-12)))
    return float(
        next(step for step in (1, 1.2, 1.5, 2, 3, 4, 5, 6, 8, 10, 12) if step * power >= number * 0.9999) * power
    )
