"""Where the answers go wrong: by class, by size, and by subgroup."""

from neurowire.arrays import Array
from neurowire.evaluation import listings, result_charts, scores, subgroups
from neurowire.evaluation.predictions import Predictions
from neurowire.gui import theme
from neurowire.gui.document import Document
from neurowire.gui.plots.chart import ChartPlot, ListingPlot
from neurowire.gui.plots.confusion import ConfusionPlot
from neurowire.gui.tabs.results.view import View
from neurowire.gui.widgets.form import Menu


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
    title = "Subgroups"
    stretch = 84

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.columns = Menu()
        self.columns.setAccessibleName("Column to group by")
        self.columns.setMinimumWidth(theme.px(130))
        self.listing = ListingPlot("", self.columns)
        self.side_by_side((self.listing, 1))
        self._groups: list[subgroups.Subgroup] = []
        self.columns.activated.connect(lambda: self.show_predictions(self._said, False))
        self.listing.table.selectionModel().currentRowChanged.connect(self._pick)

    @staticmethod
    def is_possible(document: Document) -> bool:
        return bool(subgroups.other_columns(document.data))

    def show_predictions(self, said: Predictions, is_test: bool) -> None:
        data = self.document.data
        assert data
        self._said = said
        if not self.columns.count():
            self.columns.addItems(subgroups.other_columns(data))
        column = self.columns.currentText()
        self._groups = subgroups.subgroups(said, data, column)
        self.listing.show_listing(listings.of_subgroups(column, self._groups, said))

    def _pick(self) -> None:
        place = self.listing.table.currentIndex().row()
        if 0 <= place < len(self._groups):
            self.picked.emit(None, self._groups[place].said.rows)
