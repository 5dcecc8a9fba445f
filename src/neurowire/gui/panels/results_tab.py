"""The Results tab: the confusion matrix and its examples, on the validation rows or, on request, the test rows."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from neurowire.errors import NeurowireError
from neurowire.gui.document import Document
from neurowire.gui.plots.confusion import ConfusionPlot
from neurowire.gui.plots.predictions import PredictionsPlot, why_no_predictions
from neurowire.gui.refresher import Refresher
from neurowire.gui.widgets import action_button, boxed, button, column, label, row, rule, scrolling
from neurowire.project.live import Live, TestResult

_ADVICE = "Test rows are scored only when you ask. Keep them for the end, so that they stay unseen."


class ResultsTab(QWidget):
    def __init__(self, document: Document, refresher: Refresher, score: QAction) -> None:
        super().__init__()
        self._document = document
        self._test: TestResult | None = None
        self.heading, self.words = label(role="heading"), label(wrap=True)
        self.score, self.back = action_button(score), button("Back to validation", self._forget_test)
        self._advice = label(role="muted", wrap=True)
        side = scrolling(
            boxed(column(self.heading, self.words, self.score, self.back, self._advice, None, margins=(14, 10, 12, 6)))
        )
        side.setFixedWidth(212)
        self.confusion, self.predictions = ConfusionPlot(), PredictionsPlot(document, captioned=True)
        self.setLayout(row(side, rule(True), (self.confusion, 42), rule(True), (self.predictions, 58), spacing=0))
        self.confusion.picked.connect(self._pick)
        self.predictions.switch.chosen.connect(lambda: self.confusion.mark(None))
        refresher.follow(self, lambda: document.predictions, self._refresh)

    def score_test_rows(self) -> None:
        def test(live: Live) -> TestResult:
            live.pause()  # or the score would be out of date at once
            return live.test()

        try:
            self._test = self._document.ask(test)
            self._document.deeds["test"] += 1
        except NeurowireError as error:
            self._document.complained.emit(str(error))
        self._refresh()

    def _forget_test(self) -> None:
        self._test = None
        self._refresh()

    def _pick(self, truth: int, guess: int) -> None:
        self._document.deeds["pick cell"] += 1
        self.confusion.mark((truth, guess))
        self.predictions.choose((truth, guess))

    def _refresh(self) -> None:
        document = self._document
        if not (pictures := document.pictures):
            return
        if self._test and (
            self._test.revision < document.status.revision or self._test.generation != document.generation
        ):
            self._test = None
        test = self._test
        target = test.target if test else pictures.answer.target if pictures.answer else None
        predictions = test.predictions if test else pictures.predictions
        self.heading.setText(
            "All rows" if document.data and document.data.whole else "Test rows" if test else "Validation rows"
        )
        self.score.setVisible(not test)
        self.back.setVisible(bool(test))
        if predictions and target:
            self.confusion.show_counts(predictions.confusion(), target.class_names)
        else:
            self.confusion.explain_empty(why_no_predictions(document))
        data, said = document.data, []
        rows = f"{len(data.split.validation):,} {data.noun}s" if data else ""
        for name, score in pictures.scores.items():
            words = f"{score:.2%} right" if document.preparation.target(name).classes else f"R² {score:.3f}"
            said.append(f"{name}: " * (len(pictures.scores) > 1) + f"{words} on {rows}.")
        self.words.setText("\n\n".join(test.sentences if test else said))
        self._advice.setText(
            f"It is trained and scored on {data.whole}." * (not test) if data and data.whole else _ADVICE
        )
        self.predictions.show_predictions(predictions, target)
