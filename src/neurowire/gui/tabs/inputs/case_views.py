"""Beside a form's answer: what pushed it there, or another view of the same case."""

from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QStackedWidget, QWidget

from neurowire.exchange.form import pushes
from neurowire.exchange.form.answers import CaseAnswer
from neurowire.gui.plots.chart import ChartPlot
from neurowire.gui.widgets.controls import Switch, column, row
from neurowire.gui.widgets.form import Menu

PUSHES = "Pushes"
CURVE = "Curve"


class CaseViews(QWidget):
    """`others` are views that keep themselves up to date, by their names."""

    def __init__(self, others: Mapping[str, QWidget], first: str) -> None:
        super().__init__()
        self._answers: Sequence[CaseAnswer] = ()
        self._otherwise = ""
        self.targets = Menu()
        self.targets.setMinimumContentsLength(10)
        self.targets.setAccessibleName("Target to explain")
        self.pushes = ChartPlot(pushes.TITLE)
        self.curve = ChartPlot()
        self._views = {PUSHES: self.pushes, CURVE: self.curve, **others}
        self._has_others = bool(others)
        self._pages = QStackedWidget()
        for view in self._views.values():
            self._pages.addWidget(view)
        self.switch = Switch(list(self._views))
        self.switch.chosen.connect(self._turn_to)
        self.targets.activated.connect(self._redraw)
        self.setLayout(column(row(self.switch, None, self.targets, margins=(6, 3, 6, 0)), (self._pages, 1), spacing=0))
        self.switch.show_choice(first)
        self._turn_to(first)
        self._redraw()

    def _turn_to(self, name: str) -> None:
        self._pages.setCurrentWidget(self._views[name])

    def show_answers(self, answers: Sequence[CaseAnswer], otherwise: str = "") -> None:
        names = [answer.target.name for answer in answers]
        if names and names != [self.targets.itemText(place) for place in range(self.targets.count())]:
            self.targets.clear()
            self.targets.addItems(names)
        self._answers = answers
        self._otherwise = otherwise
        self._redraw()

    def _redraw(self) -> None:
        answer = self._answers[self.targets.currentIndex()] if self._answers else None
        self.pushes.show_chart(answer.pushes if answer else None, answer.why_no_pushes if answer else self._otherwise)
        self.curve.show_chart(answer.chart if answer else None, self._otherwise)
        has_a_curve = bool(answer and answer.chart) or self.switch.choice == CURVE
        self.switch.buttons[CURVE].setVisible(has_a_curve)
        self.switch.setHidden(not (has_a_curve or self._has_others))
        self.targets.setHidden(len(self._answers) < 2)
