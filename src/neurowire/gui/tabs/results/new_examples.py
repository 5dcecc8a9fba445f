"""Making new examples with the second half of an autoencoder."""

from dataclasses import replace

from neurowire.evaluation.predictions import Predictions
from neurowire.explain.experiments.latent_space import LatentMap, NewExample, Spot, bottleneck
from neurowire.gui import theme
from neurowire.gui.document import Document
from neurowire.gui.kinds import data_display
from neurowire.gui.plots.panel import Panel
from neurowire.gui.plots.parts.screen_only import Hint
from neurowire.gui.tabs.results.latent_plot import LatentPlot
from neurowire.gui.tabs.results.view import WORKING, View
from neurowire.gui.widgets.controls import tip
from neurowire.gui.widgets.form import Menu
from neurowire.gui.widgets.painted import Painted
from neurowire.wording import counted, number_text


class NewExamplesView(View):
    title = "Make new"
    wants = "latent map"
    parts = ("latent map",)
    lists_rows = False

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        noun = document.data.noun if document.data else "example"
        self._noun = noun
        self._display = data_display(document.preparation)
        self.plot = LatentPlot()
        self.plot.setToolTip(tip(f"Each dot is a real {noun}. Drag the ring, or move it with the arrow keys."))
        self.kinds = Menu()
        self.kinds.setAccessibleName("Go to")
        self.kinds.setPlaceholderText("Go to…")
        self.kinds.setFixedWidth(theme.px(84))
        self.map = Panel(f"Map of real {noun}s", self.plot, self.kinds)
        self.made = Painted()
        self.closest = Painted()
        self.new = Panel(f"New {noun}", self.made)
        self.real = Panel("Most alike", self.closest)
        self.side_by_side((self.map, 5), (self.new, 2), (self.real, 2))
        self.plot.moved.connect(self._move)
        self.kinds.activated.connect(self._go_to)

    @staticmethod
    def is_possible(document: Document) -> bool:
        return bottleneck(document.lowered) is not None

    def show_predictions(self, said: Predictions, is_test: bool) -> None:
        snapshot = self.document.snapshot
        found = snapshot and snapshot.outcomes.latent_map
        made = snapshot and snapshot.outcomes.new_example
        for panel in (self.map, self.new, self.real):
            panel.explain_empty(None if found and made else WORKING)
        if found and made:
            self._show_map(found)
            self._show_example(made)

    def _show_map(self, found: LatentMap) -> None:
        self.plot.show_map(found)
        self.plot.show_spot(self.document.focus.experiments.spot)
        self.map.caption.setText(Hint("drag the ring"))
        if found.names != [self.kinds.itemText(place) for place in range(self.kinds.count())]:
            self.kinds.clear()
            self.kinds.addItems(found.names)
        self.kinds.setEnabled(len(found.names) > 1)

    def _show_example(self, made: NewExample) -> None:
        self.made.show_face(self._display.example_face(made.example))
        self.closest.show_face(self._display.example_face(made.closest))
        first, second = (number_text(number, digits=2) for number in made.code)
        self.new.caption.setText(f"made from {first} and {second}")
        part = "pixel" if self._display.draws_examples else "value"
        self.real.caption.setText(f"a real {self._noun}; differs in {counted(made.differences, part)}")

    def _move(self, spot: Spot) -> None:
        self.plot.show_spot(spot)
        self.document.deeds["move point"] += 1
        self.document.look(experiments=replace(self.document.focus.experiments, spot=spot))

    def _go_to(self, group: int) -> None:
        found = self.plot.found
        if found and (heart := found.hearts().get(group)) is not None:
            self._move(found.spot_of(heart))
        self.kinds.setCurrentIndex(-1)
