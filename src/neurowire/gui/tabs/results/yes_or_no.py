"""A target with two classes: its threshold, its clinical measures, and its curves."""

import functools
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QRectF, QSignalBlocker, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QSlider

from neurowire.evaluation import listings, risk_charts, score_words, scores
from neurowire.evaluation.predictions import Predictions
from neurowire.gui import drawing, theme
from neurowire.gui.document import Document
from neurowire.gui.plots.chart import ChartPlot, ListingPlot
from neurowire.gui.plots.panel import Panel
from neurowire.gui.tabs.results.view import View
from neurowire.gui.widgets.controls import boxed, column, label, row, scrolling
from neurowire.gui.widgets.form import Menu
from neurowire.gui.widgets.number_box import NumberBox
from neurowire.gui.widgets.painted import Painted
from neurowire.model.decisions import Decision

NOTCHES = 200


def set_threshold(document: Document, target: str, positive: str, threshold: float) -> None:
    chosen = Decision(positive=positive, threshold=min(max(0, threshold), 1))
    document.change_settings(decisions=document.settings.decisions | {target: chosen})
    document.deeds["threshold"] += 1


class ThresholdView(View):
    title = "Yes or no"
    lists_rows = False

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.positive = Menu()
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.positive.setMinimumWidth(theme.px(56))
        self.positive.setAccessibleName("Positive class")
        self.slider.setAccessibleName("Threshold")
        self.slider.setRange(1, NOTCHES - 1)
        self.threshold = _percent_box("Threshold, in percent")
        self.sensitivity = _percent_box("Sensitivity to reach, in percent")
        self.people = label(role="heading", wrap=True)
        self.where = label(role="muted", wrap=True)
        body = column(
            row(
                label("Find", "muted"),
                (self.positive, 1),
                label("at a chance over"),
                self.threshold,
                label("%"),
                spacing=5,
            ),
            row((self.slider, 1), label("or find"), self.sensitivity, label("% of them"), spacing=5),
            self.people,
            self.where,
            None,
            spacing=5,
        )
        self.measures = ListingPlot()
        self._crowds = Painted()
        self._crowds.setFixedHeight(theme.px(104))
        body.insertWidget(body.indexOf(self.where) + 1, self._crowds)
        self.side_by_side((Panel("Threshold", scrolling(boxed(body))), 12), (self.measures, 10))
        self.positive.activated.connect(lambda: self._decide(0.5))
        self.slider.valueChanged.connect(lambda notch: self._decide(notch / NOTCHES))
        self.threshold.valueChanged.connect(lambda percent: self._decide(percent / 100))
        self.sensitivity.valueChanged.connect(self._reach)

    def show_predictions(self, said: Predictions, is_test: bool) -> None:
        """It is set on the validation rows alone, or the test rows would no longer be unseen."""
        self._said = said
        self._is_test = is_test
        said = replace(said, cut=self.document.settings.cut(said.target) or said.cut)
        figures = scores.yes_or_no(said)
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(figures["threshold"] * NOTCHES))
        if [self.positive.itemText(place) for place in (0, 1)] != said.classes.class_names:
            self.positive.clear()
            self.positive.addItems(said.classes.class_names)
        self.positive.setCurrentText(figures["positive"])
        self.threshold.show_value(round(100 * figures["threshold"], 2))
        self.sensitivity.show_value(round(100 * (figures["sensitivity"]["value"] or 0)))
        self.slider.setEnabled(not is_test)
        self.threshold.setEnabled(not is_test)
        self.sensitivity.setEnabled(not is_test and bool(figures["sensitivity"]["rows"]))
        self.people.setText("\n".join(score_words.in_people(figures, said.classes)))
        self._crowds.show_face(functools.partial(_crowds, figures))
        where = "Go back to the validation rows to move it." if is_test else "Predictions use this threshold."
        self.where.setText(f"{score_words.what_it_rests_on(figures, said.classes)} {where}")
        self.measures.show_listing(replace(listings.yes_or_no(figures, said.classes), title="Measures"))
        self.measures.caption.setText("this is not a validated medical device")

    def _reach(self, percent: float) -> None:
        said = replace(self._said, cut=(self.positive.currentIndex(), 0.5))
        threshold = scores.threshold_for(said, min(1, percent / 100))
        if threshold is not None:
            self._decide(threshold)

    def _decide(self, threshold: float) -> None:
        set_threshold(self.document, self._said.target.name, self.positive.currentText(), threshold)
        self.show_predictions(self._said, self._is_test)


def _percent_box(name: str) -> NumberBox:
    box = NumberBox(0, 100, 0.5, digits=4)
    box.setAccessibleName(name)
    box.setFixedWidth(theme.px(62))
    return box


def _crowds(figures: dict[str, Any], painter: QPainter, box: QRectF) -> None:
    """A hundred who have it and a hundred who do not, with the mistakes among them as red rings."""
    foot = QRectF(box.left(), box.bottom() - 15, box.width(), 15)
    drawing.text(painter, foot, "A red ring is one that the network gets wrong.", theme.MUTED, 11)
    for side, (key, words) in enumerate((("sensitivity", "100 who have it"), ("specificity", "100 who do not"))):
        if (share := figures[key]["value"]) is not None:
            left = box.left() + side * box.width() / 2
            pitch = min(13, (box.width() / 2 - 14) / 20)
            drawing.text(painter, QRectF(left, box.top(), box.width() / 2 - 6, 16), words, theme.MUTED, 11)
            for person in range(100):
                dot = QRectF(
                    left + person // 5 * pitch, box.top() + 20 + person % 5 * pitch, 0.75 * pitch, 0.75 * pitch
                )
                is_wrong = person < round(100 * (1 - share))
                drawing.rounded(
                    painter, dot, pitch, None if is_wrong else theme.ACCENT_SOFT, theme.BAD if is_wrong else None, 2
                )


class RocView(View):
    title = "ROC and more"
    lists_rows = False
    chart_titles = risk_charts.TITLES[:2]

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.plots = [ChartPlot(title) for title in self.chart_titles]
        self.side_by_side(*((plot, 1) for plot in self.plots))

    def show_predictions(self, said: Predictions, is_test: bool) -> None:
        charts = {chart.title: chart for chart in risk_charts.yes_or_no(said)}
        for plot, title in zip(self.plots, self.chart_titles, strict=True):
            plot.show_chart(charts.get(title), "This needs rows of both classes, and these have only one.")


class CalibrationView(RocView):
    title = "Calibration"
    chart_titles = risk_charts.TITLES[2:]
