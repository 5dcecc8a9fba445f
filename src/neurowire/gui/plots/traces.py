"""What single neurons give: for every row of a truth table, or at every step of a sequence."""

import html

import numpy as np
import pyqtgraph as pg

from neurowire.gui import theme
from neurowire.gui.document import Document
from neurowire.gui.plots.panel import Panel, plot_widget
from neurowire.gui.plots.table import Cell, Table

_WAITING = "Once the network runs from an Input to an Output, this shows what its neurons give."
MOST_HIDDEN, MOST_LINES = 2, 6


class TruthTable(Panel):
    def __init__(self, document: Document) -> None:
        self.table = Table()
        super().__init__("Truth table", self.table)
        self._document = document
        self.table.clicked.connect(lambda index: document.show_example(index.row()))

    def redraw(self) -> None:
        document = self._document
        if not (pictures := document.pictures):
            return
        if not (pictures.trace and pictures.answer and document.data):
            self.explain_empty(_WAITING)
            return
        self.explain_empty(None)
        trace, target, data = pictures.trace, pictures.answer.target, document.data
        hidden = [node for node in document.network.nodes if node.layer.merges and node.id in trace.values]
        hidden = (
            hidden if len(hidden) <= MOST_HIDDEN else [node for node in hidden if node.id in document.selection][:1]
        )
        chances, rows, right = target.decode(trace.values[pictures.answer.node])[:, 1], [], 0
        for place, row in enumerate(trace.rows):
            wanted = data.targets[target.name][row]
            right += (good := target.classes[int(chances[place] > 0.5)] == wanted)
            numbers = [
                Cell(f"{round(float(trace.values[node.id][place, 0]), 2) + 0:.2f}".replace("-", "−"), theme.MUTED)
                for node in hidden
            ]
            verdict = Cell("✓", theme.INPUT, True) if good else Cell("×", theme.BAD, True)
            rows.append(
                [
                    *(Cell(f"{x:g}") for x in data.x[row]),
                    *numbers,
                    Cell(f"{chances[place]:.2f}", bold=True),
                    Cell(str(wanted)),
                    verdict,
                ]
            )
        self.table.show_rows(
            [*document.preparation.column_names, *(node.name for node in hidden), "It says", "Truth", ""], rows
        )
        self.caption.setText(f"{right} of {len(rows)} right; none is held out")


class StepsPlot(Panel):
    def __init__(self, document: Document) -> None:
        self.plot = plot_widget("step", "value, scaled")
        super().__init__("Over time", self.plot)
        self._document = document
        self._legend = self.plot.addLegend(
            offset=(2, 1), labelTextColor=theme.MUTED, labelTextSize="9pt", colCount=3, verSpacing=-8
        )
        self.lines: dict[str, pg.PlotDataItem] = {}
        steps = range(1, document.preparation.shape[0] + 1)
        self.plot.getAxis("bottom").setTicks([[(step, str(step)) for step in steps[:: -(-len(steps) // 10)]]])
        self.plot.getAxis("left").setWidth(44)

    def redraw(self) -> None:
        document = self._document
        if not (pictures := document.pictures):
            return
        self.explain_empty(None if pictures.trace else _WAITING)
        if not pictures.trace:
            return
        self.caption.setText("for the current example")
        series = [
            (document.network[node].name + f" {channel + 1}" * (values.shape[1] > 1), values[:, channel])
            for node, values in pictures.trace.values.items()
            for channel in range(values.shape[1] * (len(values) > 1))
        ][:MOST_LINES]
        if [name for name, _ in series] != list(self.lines):
            self.plot.clear()
            self.lines = {
                name: self.plot.plot(
                    name=html.escape(name),
                    pen=pg.mkPen(colour, width=2),
                    symbol=symbol,
                    symbolSize=6,
                    symbolBrush=colour,
                    symbolPen=None,
                    antialias=True,
                )
                for (name, _), colour, symbol in zip(series, theme.SERIES[2:], "osdtph", strict=False)
            }
        for name, values in series:
            self.lines[name].setData(np.arange(1, len(values) + 1), values)
        every = np.concatenate([[-1, 1], *(np.nan_to_num(values) for _, values in series)])
        self.plot.setYRange(every.min(), every.max() + 0.25 * np.ptp(every))
