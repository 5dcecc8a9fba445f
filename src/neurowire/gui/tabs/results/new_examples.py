"""Making new examples with the second half of an autoencoder."""

import functools
from dataclasses import replace

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QBoxLayout

from neurowire.arrays import Array
from neurowire.evaluation.predictions import Predictions
from neurowire.explain.experiments.latent_space import LatentMap, NewExample, Spot, bottleneck
from neurowire.gui import drawing, theme
from neurowire.gui.canvas.faces import Face
from neurowire.gui.document import Document
from neurowire.gui.kinds import data_display
from neurowire.gui.plots.panel import Panel
from neurowire.gui.plots.parts.screen_only import Hint
from neurowire.gui.tabs.results.latent_plot import LatentPlot
from neurowire.gui.tabs.results.view import WORKING, View
from neurowire.gui.widgets.controls import boxed, row, tip
from neurowire.gui.widgets.form import Menu
from neurowire.gui.widgets.painted import Painted
from neurowire.wording import counted, number_text

_MOST_NUMBERS = 12  # in an example that is written out
_FOOT = 34  # the height of the words under an example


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
        self._pair = row((self.new, 1), (self.real, 1), spacing=0)
        self.side_by_side((self.map, 3), (boxed(self._pair), 2))
        self.plot.moved.connect(self._move)
        self.kinds.activated.connect(self._go_to)

    @staticmethod
    def is_possible(document: Document) -> bool:
        return bottleneck(document.lowered) is not None

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_tall = self.height() > 0.45 * self.width()
        self._pair.setDirection(QBoxLayout.Direction.TopToBottom if is_tall else QBoxLayout.Direction.LeftToRight)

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
        first, second = (number_text(number) for number in made.code.round(2))
        gap = f", which differs in {counted(made.differences, 'pixel')}" if self._display.draws_examples else ""
        for shower, example, words in (
            (self.made, made.example, f"Made from the numbers {first} and {second}"),
            (self.closest, made.closest, f"A real {self._noun}{gap}"),
        ):
            shower.setAccessibleDescription(words)
            shower.show_face(functools.partial(_draw_with_words, self._face(example), words))

    def _face(self, example: Array) -> Face:
        if example.ndim > 1 or len(example) > _MOST_NUMBERS:
            return self._display.example_face(example)
        numbers = ",  ".join(number_text(number, digits=3) for number in example)
        return lambda painter, box: drawing.paragraph(painter, box, numbers, theme.INK, 13)

    def _move(self, spot: Spot) -> None:
        self.plot.show_spot(spot)
        self.document.deeds["move point"] += 1
        self.document.look(experiments=replace(self.document.focus.experiments, spot=spot))

    def _go_to(self, group: int) -> None:
        found = self.plot.found
        if found and (heart := found.hearts().get(group)) is not None:
            self._move(found.spot_of(heart))
        self.kinds.setCurrentIndex(-1)


def _draw_with_words(face: Face, words: str, painter: QPainter, box: QRectF) -> None:
    side = max(1, min(box.width(), box.height() - _FOOT))
    face(painter, QRectF(box.left(), box.top(), box.width(), side))
    foot = QRectF(box.left(), box.top() + side + 2, box.width(), _FOOT)
    drawing.paragraph(painter, foot, words, theme.MUTED, 12, drawing.Align.AlignHCenter)
