"""The Results tab: the verdict, and views of the validation rows or, on request, of the test rows."""

from collections.abc import Collection, Mapping
from typing import Any, cast

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QListWidget, QStackedWidget, QWidget

from neurowire.evaluation import coverage, series_charts, verdicts
from neurowire.evaluation.assessment import Assessment
from neurowire.evaluation.comparison import Result
from neurowire.evaluation.predictions import Predictions
from neurowire.gui import theme
from neurowire.gui.dialogs.verdict import VerdictDialog
from neurowire.gui.document import Document
from neurowire.gui.kinds import target_display, views_of
from neurowire.gui.plots.parts.age_mark import AgeMark
from neurowire.gui.plots.predictions import PredictionsPlot, why_no_predictions
from neurowire.gui.refresher import Refresher
from neurowire.gui.tabs.results import mistakes, survival, why, yes_or_no
from neurowire.gui.tabs.results.coefficients import CoefficientsView
from neurowire.gui.tabs.results.folds import FoldsView
from neurowire.gui.tabs.results.fooling import FoolingView
from neurowire.gui.tabs.results.forecast import ForecastView
from neurowire.gui.tabs.results.new_examples import NewExamplesView
from neurowire.gui.tabs.results.ranges import RangesView
from neurowire.gui.tabs.results.summary import Summary
from neurowire.gui.tabs.results.view import View
from neurowire.gui.widgets.controls import boxed, column, label, row, rule
from neurowire.gui.widgets.splitter import side_by_side
from neurowire.gui.writing.surprise import SurpriseView
from neurowire.live.session import LiveSession, TestResult
from neurowire.project.linear import adopting
from neurowire.project.project import Project

_ADVICE = "For the verdict, score the test rows. Do that last, so that they do not sway your choices."
_SHORT = 215  # pixels of height, below which the summary stands beside the views
# In the order that they are listed. The tables in gui/kinds.py choose among them by title.
VIEWS: list[type[View]] = [
    why.RebuiltView,
    NewExamplesView,
    ForecastView,
    SurpriseView,
    survival.RiskGroupsView,
    survival.SurvivalCurveView,
    survival.HorizonView,
    mistakes.ConfusionView,
    mistakes.ErrorsView,
    RangesView,
    yes_or_no.ThresholdView,
    yes_or_no.RocView,
    yes_or_no.CalibrationView,
    mistakes.ByClassView,
    mistakes.SubgroupsView,
    FoldsView,
    CoefficientsView,
    why.WhyView,
    why.HeatMapView,
    FoolingView,
    why.LayerView,
]
TITLES = [view.title for view in VIEWS]


def _summed_up_test(live: LiveSession) -> TestResult:
    """Summing up many rows on the window's own thread would stall it."""
    test = live.test()
    _ = test.summary
    return test


def _kept_verdict(live: LiveSession) -> str:
    """A project that has lost its data still knows how it tested."""
    test = live.project.evaluator.test_result()
    return " ".join([*test.sentences, live.project.record.whose_figures]).strip() if test else ""


class ResultsTab(QWidget):
    grown = Signal(QWidget)  # by a view

    def __init__(self, document: Document, refresher: Refresher, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._document = document
        self._test: TestResult | None = None
        self._scored: tuple[object, dict[str, Any]] = None, {}
        self.summary = Summary(actions, self._forget_test, self._show_details)
        self.heading = self.summary.heading
        self.words = self.summary.words
        self.score = self.summary.score
        self.back = self.summary.back
        self.details = self.summary.details
        self.report = self.summary.report
        self.targets = self.summary.targets
        self.targets.addItems([target.name for target in document.preparation.targets])
        self._actions = actions
        self._views: dict[str, View] = {}
        self._only: Collection[str] | None = None
        self.list = QListWidget()
        self._pages = QStackedWidget()
        self._empty = label(role="muted", wrap=True)
        self.list.setAccessibleName("Views of the results")
        self.list.setStyleSheet("QListWidget::item { padding: 2px 4px }")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.predictions = PredictionsPlot(document, captioned=True)
        self.list.addItems(TITLES)
        self._pages.addWidget(self._empty)
        self._side = boxed(row(column(self.list, margins=(8, 6, 6, 4)), rule(True), spacing=0))
        self._side.setFixedWidth(theme.px(138))
        self.targets.setVisible(self.targets.count() > 1)
        self._rules = rule(), rule(True)
        self._below = side_by_side("results", (self._pages, 58), (self.predictions, 42))
        self._all = column(self.summary, *self._rules, (row(self._side, (self._below, 1), spacing=0), 1), spacing=0)
        self.setLayout(column((self._all, 1), spacing=0))
        self.age = AgeMark(self)
        self._rules[1].hide()

        self.summary.views.textActivated.connect(self.open_view)
        self.list.currentRowChanged.connect(self._turn)
        self.targets.activated.connect(self._follow)
        refresher.follow(self, lambda: document.snapshot, self._refresh)
        self._shown: object = None

    def minimumSizeHint(self) -> QSize:
        """That of its short form. Asking for the tall form's height would keep it from ever changing."""
        return QSize(560, 120) * theme.scale

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_short = self.height() < theme.px(_SHORT)
        if is_short != self.summary.is_a_column:
            self.summary.arrange(as_a_column=is_short)
            self._all.setDirection(QBoxLayout.Direction.LeftToRight if is_short else QBoxLayout.Direction.TopToBottom)
            self._rules[0].setVisible(not is_short)
            self._rules[1].setVisible(is_short)
            self._side.setVisible(not is_short)

    def view(self, title: str) -> Any:
        """Each is made when it is first wanted."""
        if title not in self._views:
            kind = VIEWS[TITLES.index(title)]
            document = self._document
            if kind is FoldsView:
                view: View = FoldsView(document, self._actions["cross-validate"])
            elif kind is ForecastView:
                view = ForecastView(document, self._actions["forecast"])
            else:
                view = kind(document)
            self._views[title] = view
            self._pages.addWidget(view)
            view.picked.connect(self.predictions.choose)
            self.predictions.switch.chosen.connect(view.unmark)
            self.grown.emit(view)
        return self._views[title]

    @property
    def folds(self) -> dict[str, Any] | None:
        return cast(FoldsView, self.view(FoldsView.title)).result

    def take_over_from(self, old: "ResultsTab") -> None:
        """What took long to work out outlasts the widgets, which are made again in other colours or sizes."""
        self._test = old._test
        self._document.look(tested=bool(self._test))
        if folds := old._views.get(FoldsView.title):
            self.view(FoldsView.title).take_over_from(folds)

    @property
    def shown_view(self) -> QWidget:
        return self._pages.currentWidget() or self._empty

    @property
    def choosers(self) -> list[QWidget]:
        """The list of views, and the menu that stands in for it."""
        return [self._side, self.summary.views]

    def show_only(self, titles: Collection[str] | None) -> None:
        """With None, every view that suits the data comes back."""
        if titles != self._only:
            self._only = titles
            self._turn()

    def offer(self, title: str) -> None:
        """As well as those that it has been told to show."""
        if self._only and title not in self._only:
            self.show_only([*self._only, title])

    def open_view(self, title: str) -> None:
        self.list.setCurrentRow(TITLES.index(title))

    def score_test_rows(self) -> None:
        if test := self._document.engine.attempt(
            self, "Scoring the test rows, and fitting simple models to compare…", _summed_up_test
        ):
            self._test = test
            self._document.deeds["test"] += 1
            self._look(tested=True)
        self._turn()

    def cross_validate(self) -> None:
        self.open_view(FoldsView.title)
        self.view(FoldsView.title).run()
        self._turn()

    def adopt_linear(self) -> None:
        document = self._document
        was_tested = bool(self._test)
        if document.go_over(self, Project.adopt_linear, "Fitting the linear model…"):
            document.selection.select([])
            if was_tested:
                self.score_test_rows()
            if CoefficientsView.is_possible(document):
                self.open_view(CoefficientsView.title)

    def _forget_test(self) -> None:
        self._test = None
        self._look(tested=False)
        self._turn()

    def _look(self, tested: bool) -> None:
        """The example that is explained must be one of those that are listed."""
        document = self._document
        data = self._document.data
        document.look(tested=tested)
        if data and not data.whole and document.focus.case is None:
            old = data.split.validation if tested else data.split.test
            new = data.split.test if tested else data.split.validation
            if len(new) and document.focus.row in old:
                document.show_example(int(new[0]))

    def _turn(self) -> None:
        self._shown = None
        if self.predictions.choice is None:
            self.predictions.choose("all")
        self._refresh()

    def _follow(self, place: int) -> None:
        target = self._document.preparation.targets[place]
        self._document.selection.select(
            answer.node for answer in self._document.lowered.answers if answer.target == target
        )

    def _refresh(self) -> None:
        document = self._document
        if not (snapshot := document.snapshot):
            return
        if self._test and (
            document.status.rewound
            or self._test.revision < document.status.revision
            or self._test.generation != document.generation
        ):
            self._forget_test()
            return
        test = self._test
        data = document.data
        said = snapshot.predictions
        key = test, said, document.settings.decisions, snapshot.answer
        if key != self._scored[0]:
            found = test and test.assessment.with_settings(document.settings)
            tested = found.results[snapshot.answer.target.name].network if found and snapshot.answer else None
            self._scored = key, {"said": tested or said, "result": test and test.summary_with(document.settings)}
        said = self._scored[1]["said"]
        result = self._scored[1]["result"]
        part = "Test rows" if test or not data else "Validation rows"
        self.heading.setText("All rows" if data and data.whole else part)
        self.score.setVisible(bool(data) and not test)
        self.back.setVisible(bool(test))
        self.details.setVisible(bool(said))
        is_offered = bool(result) and adopting.can_be_adopted(document.preparation) and adopting.is_as_good(result)
        self.summary.offer_the_linear_model(said.target if is_offered else None)
        if data:
            self.words.setText(self._words(said, result) if said else "")
        else:
            document.engine.later(_kept_verdict, self._show_kept_verdict)
        self._show_view(said)
        self.age.show_age(snapshot, "predictions", *(VIEWS[self.list.currentRow()].parts if said else ()))

    def _show_kept_verdict(self, words: str) -> None:
        if not self._document.data:
            self.words.setText(words)

    def _words(self, said: Predictions, result: dict[str, Any] | None) -> str:
        data = self._document.data
        target = said.target
        assert data
        if result:
            held = coverage.in_brief(result["targets"][target.name])
            return " ".join([verdicts.verdict(result, target, data.test_noun).lead, *held, *verdicts.cautions(result)])
        advice = f"It is trained and scored on {data.whole}." if data.whole else _ADVICE
        return f"{verdicts.so_far(said, data.noun)} {advice}"

    def _show_details(self) -> None:
        data = self._document.data
        said = self._scored[1]["said"]
        result = self._scored[1]["result"]
        assert data
        noun = data.test_noun if result else data.noun
        result = result or Assessment({said.target.name: Result(said, {})}).summary()
        VerdictDialog(self, result, said.target, noun).open()

    def _list_in_the_menu(self, titles: list[str]) -> None:
        menu = self.summary.views
        if titles != [menu.itemText(place) for place in range(menu.count())]:
            menu.clear()
            menu.addItems(titles)
        menu.setCurrentText(TITLES[self.list.currentRow()])

    def _show_view(self, said: Predictions | None) -> None:
        offered = views_of(self._document.preparation, said.target) if said else set()
        possible = {view.title for view in VIEWS if view.title in offered and view.is_possible(self._document)}
        offered = possible.intersection(self._only or ()) or possible
        suits = [title in offered for title in TITLES]
        with QSignalBlocker(self.list):
            for place, is_suited in enumerate(suits):
                self.list.setRowHidden(place, not is_suited)
            if said and (self.list.currentRow() < 0 or not suits[self.list.currentRow()]):
                first = target_display(said.target).first_view(said.target)
                self.list.setCurrentRow(TITLES.index(first) if first in offered else suits.index(True))
        self._list_in_the_menu([title for title, is_suited in zip(TITLES, suits, strict=True) if is_suited])
        if not said:
            self._empty.setText(why_no_predictions(self._document))
            self._pages.setCurrentWidget(self._empty)
            self.predictions.hide()
            return
        view = self.view(TITLES[self.list.currentRow()])
        self._pages.setCurrentWidget(view)
        self.predictions.setVisible(view.lists_rows)
        self._below.set_stretch(0, view.stretch)
        series = series_charts.series_at(self._document.data, self._document.focus.row)
        if view.wants or self._shown != (view, said, series):
            self._shown = view, said, series
            self.targets.setCurrentText(said.target.name)
            view.show_predictions(said, self._test is not None)
            if view.lists_rows:
                self.predictions.show_predictions(said)
