"""Where the answers go wrong: by class, by size, and by subgroup."""

import functools
from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider

from neurowire.arrays import Array
from neurowire.data.targets.target import Cut
from neurowire.evaluation import listings, misses, result_charts, scores, subgroups
from neurowire.evaluation.misses import Misses
from neurowire.evaluation.predictions import Predictions
from neurowire.gui import theme
from neurowire.gui.document import Document
from neurowire.gui.plots.chart import ChartPlot, ListingPlot
from neurowire.gui.plots.confusion import ConfusionPlot
from neurowire.gui.plots.parts.screen_only import screen_only
from neurowire.gui.tabs.results.misses_plot import MissesPlot, draw_dots
from neurowire.gui.tabs.results.view import View
from neurowire.gui.tabs.results.yes_or_no import set_threshold
from neurowire.gui.widgets.controls import Switch, boxed, column, label, row, scrolling
from neurowire.gui.widgets.form import Menu
from neurowire.gui.widgets.painted import Painted
from neurowire.wording import counted, shortened

_COUNTS = "Counts"
_SCORES = "Scores"


class ConfusionView(View):
    title = "Confusions"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.matrix = ConfusionPlot()
        self.side_by_side((self.matrix, 1))
        self.matrix.picked.connect(self._pick)

    def show_predictions(self, said: Predictions, is_test: bool) -> None:
        self.matrix.show_counts(said.confusion(), said.classes.class_names)

    def unmark(self) -> None:
        self.matrix.mark(None)

    def _pick(self, truth: int, guess: int) -> None:
        self.document.deeds["pick cell"] += 1
        self.matrix.mark((truth, guess))
        self.picked.emit((truth, guess), None)


class ByClassView(View):
    title = "By class"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.listing = ListingPlot()
        self.side_by_side((self.listing, 1))
        self.listing.table.selectionModel().currentRowChanged.connect(self._pick)

    def show_predictions(self, said: Predictions, is_test: bool) -> None:
        self._said = said
        self.listing.show_listing(listings.by_class(scores.by_class(said)))
        self.listing.caption.setText("precision: right when it says so; recall: share found")

    def _pick(self) -> None:
        self.picked.emit(None, self._said.rows[self._said.truth == self.listing.table.currentIndex().row()])


class ErrorsView(View):
    title = "Errors"
    stretch = 70

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.plots = ChartPlot(), ChartPlot()
        self.side_by_side(*((plot, 1) for plot in self.plots))
        for plot in self.plots:
            plot.picked.connect(self._pick)

    def show_predictions(self, said: Predictions, is_test: bool) -> None:
        self._said = said
        for plot, chart in zip(self.plots, result_charts.numbers(said), strict=True):
            plot.show_chart(chart)

    def _pick(self, places: Array) -> None:
        self.picked.emit(None, self._said.rows[places])


class SubgroupsView(View):
    """A yes-or-no target opens on counts of who is missed. Other targets have only the table of scores."""

    title = "Subgroups"
    stretch = 110

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.columns = Menu()
        self.columns.setAccessibleName("Column to group by")
        self.columns.setMinimumWidth(theme.px(130))
        self.switch = Switch([_COUNTS, _SCORES])
        self.switch.setAccessibleName("Counts or scores")
        self.listing = ListingPlot("", self.switch, self.columns)
        self.misses = MissesPlot()
        each_group = scrolling(self.misses)
        each_group.setAccessibleName("Who is missed")
        self._everyone = Painted()  # it has room only while a lesson hides the groups
        self.overall = label(role="heading", wrap=True)
        self.rule = label()
        self.rule.setMinimumWidth(theme.px(212))  # so that the slider keeps its length as it is dragged
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Threshold")
        self.slider.setRange(1, 99)
        self.slider.setPageStep(5)
        threshold = screen_only(boxed(row(label("Threshold"), (self.slider, 1), self.rule)))
        threshold.setAccessibleName(self.slider.accessibleName())
        self._counts = boxed(column(self.overall, (self._everyone, 1), (each_group, 100), threshold, spacing=4))
        self.listing.swap_body(self._counts)
        self.side_by_side((self.listing, 1))
        self._groups: list[subgroups.Subgroup] = []
        self.columns.activated.connect(self._show_again)
        self.switch.chosen.connect(self._show_again)
        self.slider.valueChanged.connect(self._decide)
        self.misses.picked.connect(self._pick)
        self.listing.table.selectionModel().currentRowChanged.connect(lambda index: self._pick(index.row()))

    @staticmethod
    def is_possible(document: Document) -> bool:
        return bool(subgroups.other_columns(document.data))

    def show_predictions(self, said: Predictions, is_test: bool) -> None:
        data = self.document.data
        assert data
        said = replace(said, cut=self.document.settings.cut(said.target) or said.cut)
        self._said = said
        self._is_test = is_test
        if not self.columns.count():
            self.columns.addItems(subgroups.other_columns(data))
        name = self.columns.currentText()
        self._groups = subgroups.subgroups(said, data, name)
        self.switch.setVisible(bool(said.cut))
        if said.cut and self.switch.choice == _COUNTS:
            self._show_counts(said, said.cut, data.noun)
            self.listing.swap_body(self._counts)
        else:
            self.listing.show_listing(listings.of_subgroups(name, self._groups, said))
            self.listing.swap_body(self.listing.table)

    def _show_counts(self, said: Predictions, cut: Cut, noun: str) -> None:
        positive, threshold = cut
        names = said.classes.class_names
        headings = f"The right answer is {names[positive]}", f"The right answer is {names[1 - positive]}"
        groups = [(group.name, Misses.of(group.said)) for group in self._groups]
        self.misses.show_groups(groups, headings)
        self.listing.show_listing(misses.listing(self.columns.currentText(), groups))  # for saving as numbers
        everyone = Misses.of(said)
        self.overall.setText(f"In all, it is right for {everyone.right:,} of {counted(everyone.rows, noun)}.")
        self._everyone.show_face(functools.partial(draw_dots, everyone.rows - everyone.right, everyone.rows, theme.INK))
        self.rule.setText(f"It says {shortened(names[positive], 16)} at a chance over {100 * threshold:.3g}%")
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(100 * threshold))
        self.slider.setEnabled(not self._is_test)  # or the test rows would no longer be unseen

    def _show_again(self) -> None:
        self.show_predictions(self._said, self._is_test)

    def _decide(self, percent: int) -> None:
        said = self._said
        if said.cut:
            set_threshold(self.document, said.target.name, said.classes.class_names[said.cut[0]], percent / 100)
            self._show_again()

    def _pick(self, place: int) -> None:
        if 0 <= place < len(self._groups):
            self.picked.emit(None, self._groups[place].said.rows)
