"""How often the test rows' ranges held, and whether their totals add up."""

from neurowire.evaluation import coverage
from neurowire.evaluation.predictions import Predictions
from neurowire.gui.document import Document
from neurowire.gui.plots.chart import ChartPlot
from neurowire.gui.tabs.results.view import View
from neurowire.gui.widgets.controls import boxed, column, label, scrolling


class RangesView(View):
    title = "Ranges"
    lists_rows = False

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.plot = ChartPlot("Ranges")
        self.words = label(wrap=True)
        self.side_by_side((self.plot, 3), (scrolling(boxed(column(self.words, None, margins=(10, 8, 10, 4)))), 2))

    @staticmethod
    def is_possible(document: Document) -> bool:
        """The ranges are fitted on the validation rows, which therefore cannot judge them."""
        return document.focus.tested

    def show_predictions(self, said: Predictions, is_test: bool) -> None:
        self.plot.show_chart(coverage.chart(said), "These predictions have no ranges.")
        self.words.setText("\n\n".join(coverage.sentences(coverage.figures(said), said.target)))
