"""Why it answers as it does, and what a layer makes of the examples."""

import numpy as np
from PySide6.QtGui import QResizeEvent

from neurowire.arrays import Array
from neurowire.evaluation import listings, result_charts, scores
from neurowire.evaluation.predictions import Predictions
from neurowire.explain.grad_cam import overlaid
from neurowire.explain.representations import Arrangement, arrangement_chart
from neurowire.gui import theme
from neurowire.gui.canvas.faces import example_face, rebuilt_example
from neurowire.gui.document import Document
from neurowire.gui.kinds import data_display
from neurowire.gui.plots.chart import ChartPlot
from neurowire.gui.plots.examples import examples_view
from neurowire.gui.plots.marked_words import MarkedWords
from neurowire.gui.plots.panel import Panel
from neurowire.gui.plots.parts.legend import ColourKey, Legend
from neurowire.gui.plots.parts.screen_only import Hint, screen_only
from neurowire.gui.tabs.results.view import WORKING, View
from neurowire.gui.widgets.controls import boxed, column, label, row, scrolling
from neurowire.gui.widgets.form import Menu
from neurowire.gui.widgets.number_box import NumberBox
from neurowire.gui.widgets.painted import Painted
from neurowire.wording import number_text

_ROOM_FOR_FOUR = 560  # pixels


def _heat_key(name: str, low: str, high: str) -> ColourKey:
    """The colours that `overlaid` gives to white."""
    white = np.full((1, 1, 5, 3), 255, np.uint8)
    colours = overlaid(white, np.linspace(0, 1, 5)[None, None])[0, 0]
    return ColourKey(name, low, high, tuple(f"#{bytes(colour).hex()}" for colour in colours))


class WhyView(View):
    title = "Why"
    wants = "why"
    parts = "importance", "dependence", "pushes", "marked"
    lists_rows = False

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.columns = Menu()
        self.columns.setAccessibleName("Column to change")
        self.columns.addItems(document.preparation.column_names)
        self.plots = [ChartPlot("What matters"), ChartPlot("One column"), ChartPlot("This row")]
        chooser = screen_only(boxed(row(label("Column", "muted"), (self.columns, 1))))
        self.plots[1].put_above(chooser)
        preparation = document.preparation
        self.words = MarkedWords() if preparation.texts else None
        self.side_by_side(*((plot, 1) for plot in (*self.plots, self.words) if plot))
        if self.words and len(preparation.column_names) == 1:  # there are no columns to compare, or to choose among
            for part in (self.plots[0], self.plots[2], chooser):
                part.hide()
        for plot in self.plots[data_display(document.preparation).why_charts :]:
            plot.hide()
        for plot in self.plots[::2]:
            plot.picked.connect(lambda places: document.look(column=int(places[0])))
        self.columns.activated.connect(lambda place: document.look(column=place))

    def show_predictions(self, said: Predictions, is_test: bool) -> None:
        snapshot = self.document.snapshot
        data = self.document.data
        for plot, chart in zip(self.plots, [*(snapshot.why if snapshot else ()), None, None, None], strict=False):
            plot.show_chart(chart, WORKING)
        if self.words:
            self.words.show_texts(snapshot.marked if snapshot else (), WORKING)
        if snapshot and snapshot.why_column is not None and snapshot.focus is self.document.focus:
            self.columns.setCurrentIndex(snapshot.why_column)
        if snapshot and data and snapshot.focus.row is not None and len(snapshot.why) > 1:
            self.plots[2].set_title(
                "Your values"
                if snapshot.focus.case is not None
                else data.describe(snapshot.focus.row).partition(",")[0]
            )


class HeatMapView(View):
    title = "Where it looks"
    wants = "why"
    parts = ("heat",)
    stretch = 84

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._example = Painted()
        self._heat = Painted()
        self.plain = Panel("The picture", self._example)
        legend = Legend()
        self.heated = Panel("Heat map", legend.above(self._heat))
        legend.show_entries([_heat_key("evidence", "none", "most")])
        self.measures = label(wrap=True)
        self._measured = Panel("Finding", scrolling(boxed(column(self.measures, None))))
        self.side_by_side((self._measured, 4), (self.plain, 5), (self.heated, 5))

    def show_predictions(self, said: Predictions, is_test: bool) -> None:
        snapshot = self.document.snapshot
        self._measured.setVisible(bool(said.cut))
        if said.cut:
            figures = scores.yes_or_no(said)
            self._measured.set_title(f"Finding {figures['positive']}")
            self.measures.setText(
                "\n\n".join(f"{name}\n{score}" for name, score, _ in listings.yes_or_no(figures, said.classes).rows[:2])
                + "\n\nThis is not a validated medical device."
            )
        self.document.deeds["look at heat"] += bool(snapshot and snapshot.heat)
        self.heated.explain_empty(None if snapshot and snapshot.heat else WORKING)
        if snapshot and snapshot.heat and snapshot.example is not None:
            self._example.show_face(example_face(snapshot.example))
            self._heat.show_face(example_face(snapshot.heat.overlay))
            self.heated.caption.setText(
                f"for {snapshot.heat.about}, by {'Grad-CAM' if snapshot.heat.is_cam else 'input gradients'}"
            )


class RebuiltView(View):
    title = "Rebuilt"
    wants = "why"
    stretch = 110

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._faces = [Painted() for _ in range(3)]
        self.spread = ChartPlot()
        self._legend = Legend()
        self.panels = [
            Panel("Given", self._faces[0]),
            Panel("Rebuilt", self._faces[1]),
            Panel("Error", self._legend.above(self._faces[2])),
        ]
        self.side_by_side(*((panel, 4) for panel in self.panels), (self.spread, 7))
        self._draws_examples = data_display(document.preparation).draws_examples
        for panel in self.panels:
            panel.setVisible(self._draws_examples)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Where room is short, the canvas must do to show what was given."""
        self.panels[0].setVisible(self._draws_examples and self.width() > theme.px(_ROOM_FOR_FOUR))

    def show_predictions(self, said: Predictions, is_test: bool) -> None:
        preparation = self.document.preparation
        snapshot = self.document.snapshot
        self.spread.show_chart(result_charts.rebuilding(said))
        if self._draws_examples and snapshot and snapshot.answer and snapshot.example is not None:
            given = snapshot.example.reshape(preparation.shape)
            rebuilt = rebuilt_example(snapshot.insides[snapshot.answer.node], preparation)
            errors = np.abs(rebuilt.astype(float) - given).mean(axis=2)
            largest = float(max(errors.max(), np.ptp(given))) or 1
            marked = overlaid(given[None], (errors / largest)[None])[0]
            self._legend.show_entries([_heat_key("", "0", number_text(largest, digits=3))])
            for face, picture in zip(self._faces, (given, rebuilt, marked), strict=True):
                face.show_face(example_face(picture))


class LayerView(View):
    title = "Inside a layer"
    wants = "layer"
    parts = ("arrangement",)
    lists_rows = False

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.map = ChartPlot("How a layer arranges them")
        self.neuron = NumberBox(1, step=1)
        self.neuron.setAccessibleName("Neuron or filter")
        self.neuron.setFixedWidth(theme.px(64))
        self.neuron.show_value(1)
        self.gallery = examples_view(document, "Click one to send it through the canvas.", "Value")
        self.exciting = Panel("What excites neuron", self.gallery, self.neuron)
        self.side_by_side((self.map, 11), (self.exciting, 10))
        self._found: Arrangement | None = None
        self.map.picked.connect(self._pick)
        self.gallery.picked.connect(document.show_example)
        self.neuron.valueChanged.connect(self._show_exciting)

    def show_predictions(self, said: Predictions, is_test: bool) -> None:
        document = self.document
        found = document.snapshot.arrangement if document.snapshot else None
        if not (found and document.data and found.node in document.network):
            self.map.show_chart(None, WORKING)
        elif found is not self._found or not self.map.paper.chart:
            self._found = found
            name = document.network[found.node].name
            self.map.show_chart(arrangement_chart(found, name, said.target, document.data))
            self.map.caption.setText(Hint("select any block on the canvas"))
            self._show_exciting()

    def _pick(self, places: Array) -> None:
        if self._found:
            self.document.show_example(int(self._found.rows[places[0]]))

    def _show_exciting(self) -> None:
        if found := self._found:
            count = found.peaks.shape[1]
            neuron = (int(self.neuron.value()) - 1) % count + 1
            self.neuron.show_value(neuron)
            order = np.argsort(-found.peaks[:, neuron - 1], kind="stable")[:200]
            self.exciting.set_title(
                "What excites " + ("filter" if len(self.document.shapes.get(found.node, ())) > 1 else "neuron")
            )
            self.exciting.caption.setText(f"{neuron:,} of {count:,}, most first")
            self.gallery.show_examples(
                found.rows[order], lambda place: (f"{found.peaks[order[place], neuron - 1]:.2f}", False)
            )
