"""What single neurons give: for every row of a truth table, or at every step of a sequence."""

import html
import math

import numpy as np
import pyqtgraph as pg

from neurowire.arrays import Array
from neurowire.data.builtin.worked import is_worked
from neurowire.data.dataset import lengths_of
from neurowire.gui import theme
from neurowire.gui.document import Document
from neurowire.gui.plots.panel import Panel
from neurowire.gui.plots.parts.axes import Axes
from neurowire.gui.plots.parts.legend import Key, Legend
from neurowire.gui.plots.table import Cell, TextTable
from neurowire.gui.widgets.controls import Switch, tip
from neurowire.live.snapshots import Snapshot
from neurowire.wording import shortened_in_the_middle

_WAITING = "Once the network runs from an Input to an Output, this shows what its neurons give."
MOST_HIDDEN = 2
MOST_LINES = 6


class TruthTable(Panel):
    def __init__(self, document: Document) -> None:
        self.table = TextTable()
        self.table.grows = True
        super().__init__("Truth table", self.table)
        self._document = document
        for chosen in (self.table.clicked, self.table.entered_by_key):
            chosen.connect(lambda index: document.show_example(index.row()))

    def redraw(self) -> None:
        document = self._document
        if not (snapshot := document.snapshot):
            return
        if not (snapshot.trace and snapshot.answer and document.data):
            self.explain_empty(_WAITING)
            return
        self.explain_empty(None)
        trace = snapshot.trace
        target = snapshot.answer.target
        data = document.data
        hidden = [node for node in document.network.nodes if node.layer.merges and node.id in trace.values]
        if len(hidden) > MOST_HIDDEN:
            hidden = [node for node in hidden if node.id in document.selection.ids][:1]
        said = target.decode(trace.values[snapshot.answer.node])
        wanted = data.targets[target.name][trace.rows]
        are_right = target.errors(said, target.as_truth(wanted), document.settings.cut(target)) == 0
        rows = []
        for place, row in enumerate(trace.rows):
            inputs = [Cell(f"{x:g}") for x in data.x[row]]
            insides = [Cell(_in_its_column(trace.values[node.id][:, 0], place), theme.MUTED) for node in hidden]
            answer = Cell(_in_its_column(said[:, -1], place), bold=True)
            verdict = Cell("✓", theme.INPUT, True) if are_right[place] else Cell("×", theme.BAD, True)
            rows.append([*inputs, *insides, answer, Cell(target.given_words(wanted[place])), verdict])
        self.table.show_rows(
            [*document.preparation.column_names, *(node.name for node in hidden), "It says", "Should be", ""], rows
        )
        self.caption.setText(f"{are_right.sum()} of {len(rows)} right")
        self._mark_the_example(snapshot, trace.rows)

    def _mark_the_example(self, snapshot: Snapshot, rows: Array) -> None:
        """The one that is on the canvas."""
        places = np.flatnonzero(rows == snapshot.focus.row)
        if len(places) and snapshot.focus.case is None:
            self.table.selectRow(int(places[0]))
        else:
            self.table.clearSelection()


def _in_its_column(column: Array, place: int) -> str:
    """To two places, unless the whole column is 0s and 1s."""
    places = 0 if np.isin(column, (0, 1)).all() else 2
    return f"{column[place]:z.{places}f}".replace("-", "−")


class StepsPlot(Panel):
    def __init__(self, document: Document) -> None:
        self.plot = Axes("step")
        self.plot.across.show_counts()
        self.legend = Legend()
        self.switch = Switch(["Channels", "Selected"])
        super().__init__("Over time", self.legend.above(self.plot), self.switch)
        self._document = document
        self.lines: dict[str, pg.PlotDataItem] = {}
        self.switch.setToolTip(
            tip("The example’s channels, or what the selected block gives or remembers at each step.")
        )
        self.switch.chosen.connect(self.redraw)

    @property
    def _is_in_own_units(self) -> bool:
        """Several channels are scaled, so that they can share an axis."""
        document = self._document
        are_neurons = any(node.layer.is_round for node in document.network.nodes)
        return self.switch.choice == "Channels" and len(document.preparation.column_names) == 1 and not are_neurons

    def _series(self, snapshot: Snapshot) -> list[tuple[str, Array]]:
        network = self._document.network
        preparation = self._document.preparation
        example = snapshot.example
        assert example is not None
        are_neurons = any(node.layer.is_round for node in network.nodes)
        self.switch.setVisible(not are_neurons)
        if are_neurons and snapshot.trace:
            series = []
            for traced, values in snapshot.trace.values.items():
                if len(values) > 1:
                    name = network[traced].name
                    are_several = values.shape[1] > 1
                    series += [(f"{name} {n}" if are_several else name, one) for n, one in enumerate(values.T, 1)]
            return series
        real = int(lengths_of(example[None])[0])
        if self._is_in_own_units:
            return [(preparation.column_names[0], example[:real, 0])]
        if self.switch.choice == "Channels":
            return list(zip(preparation.column_names, preparation.encode(example[None])[0, :real].T, strict=True))
        node = snapshot.focus.node or 0
        values = snapshot.states.get(node, snapshot.insides.get(node, example[0]))
        kind = "memory" if node in snapshot.states else "channel"
        if values.ndim != 2:  # the block has no steps
            return []
        length = math.ceil(real * len(values) / len(example))
        return [(f"{kind} {number}", one[:length]) for number, one in enumerate(values.T, 1)]

    def redraw(self) -> None:
        if not (snapshot := self._document.snapshot):
            return
        every_one = [] if snapshot.example is None else self._series(snapshot)
        series = every_one[:MOST_LINES]
        nothing = (
            "This needs the project’s data."
            if snapshot.example is None
            else "Select a block that works along the steps."
        )
        self.explain_empty(None if series else nothing, keep_tools=True)
        self.caption.setText(f"{len(series)} of {len(every_one)}" if len(every_one) > len(series) else "")
        if [name for name, _ in series] != list(self.lines):
            self.plot.clear()
            self.lines = {
                name: self.plot.plot(
                    name=html.escape(name),
                    pen=pg.mkPen(colour, width=theme.px(2) if len(values) <= 40 else 1),
                    symbol=symbol if len(values) <= 20 else None,
                    symbolSize=theme.px(6),
                    symbolBrush=colour,
                    symbolPen=None,
                    antialias=True,
                )
                for (name, values), colour, symbol in zip(series, theme.SERIES[2:], "osdtph", strict=False)
            }
            colours = zip(self.lines, theme.SERIES[2:], strict=False)
            self.legend.show_entries([Key("line", shortened_in_the_middle(name, 24), one) for name, one in colours])
        for name, values in series:
            self.lines[name].setData(np.arange(1, len(values) + 1), values)
        every = np.concatenate([[], *(np.nan_to_num(values) for _, values in series)])
        data = self._document.data
        is_unscaled = self._is_in_own_units or (data and is_worked(data))
        if not (series and self._is_in_own_units):
            every = np.append(every, [0, 1] if is_unscaled else [-1, 1])
        self.plot.up.name("value" if is_unscaled else "value, scaled")
        self.plot.setYRange(every.min(), every.max())
