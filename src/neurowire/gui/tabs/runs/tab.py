"""The Runs tab: every run, and the trials of a search."""

import functools
from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QInputDialog, QStackedWidget, QWidget

from neurowire.arrays import Array
from neurowire.gui import theme
from neurowire.gui.dialogs.message_boxes import choose
from neurowire.gui.document import Document
from neurowire.gui.plots.chart import ChartPlot, ListingPlot
from neurowire.gui.plots.panel import Panel
from neurowire.gui.plots.parts.screen_only import Hint
from neurowire.gui.plots.table import Cell, TextTable
from neurowire.gui.refresher import Refresher
from neurowire.gui.tabs.runs.searching import Searching
from neurowire.gui.widgets.controls import Caption, Switch, action_button, boxed, button, column, label, row, rule, tip
from neurowire.gui.widgets.form import Menu
from neurowire.gui.widgets.splitter import side_by_side
from neurowire.live.session import LiveSession
from neurowire.project import runs
from neurowire.sweeps import rankings, run_charts
from neurowire.sweeps.plans import Sweep
from neurowire.training.checkpoints import BUDGET, KeptRun

_BUDGETS = {"for 20 s": 20, "for 1 min": 60, "for 5 min": 300, "for 30 min": 1800}


class RunsTab(QWidget):
    def __init__(
        self, document: Document, searching: Searching, refresher: Refresher, actions: Mapping[str, QAction]
    ) -> None:
        super().__init__()
        self.runs = RunList(document, refresher)
        self.search = Trials(document, searching, refresher, actions)
        self.switch = Switch(["Runs", "Search"])
        self._pages = QStackedWidget()
        self.budget = Menu()
        for page in (self.runs, self.search):
            self._pages.addWidget(page)
        self.switch.chosen.connect(lambda word: self._pages.setCurrentIndex(word == "Search"))
        self.budget.setAccessibleName("Time to search for")
        self.budget.setFixedWidth(theme.px(100))
        self.budget.addItems(list(_BUDGETS))
        self.budget.setCurrentIndex(list(_BUDGETS.values()).index(searching.seconds))
        self.budget.currentTextChanged.connect(lambda words: setattr(searching, "seconds", _BUDGETS[words]))
        self.improve = action_button(actions["improve"], "small")
        self.vary = action_button(actions["sweep"], "small", "Try other settings…")
        head = row(self.switch, None, self.improve, self.budget, 8, self.vary, margins=(10, 5, 10, 5), spacing=4)
        self.setLayout(column(head, rule(), (self._pages, 1), spacing=0))

    def show_search(self) -> None:
        self.switch.buttons["Search"].click()


class RunList(QWidget):
    def __init__(self, document: Document, refresher: Refresher) -> None:
        super().__init__()
        self._document = document
        self._ranked = list[KeptRun]()
        self.table = TextTable()
        self.words = label(wrap=True)
        self.plot = ChartPlot("Curves")
        self.table.widest = 330
        self.table.setAccessibleName("Runs")
        self.table.setSelectionMode(TextTable.SelectionMode.ExtendedSelection)
        self.table.selectionModel().selectionChanged.connect(self._show_selection)
        self.words.setMinimumSize(1, theme.px(34))
        acts = {"Restore": self._restore, "Rename": self._rename, "Pin": self._pin, "Delete": self._delete}
        self.buttons = {words: button(words, act, "small") for words, act in acts.items()}
        self.buttons["Pin"].setToolTip(
            tip(f"Runs may take {BUDGET // 2**20} MB, and then the oldest give way. A pinned run never does.")
        )
        body = boxed(column((self.table, 1), self.words, row(*self.buttons.values(), None, spacing=4), spacing=4))
        self._list = Panel("Runs", body)
        self.setLayout(row(side_by_side("runs", (self._list, 11), (self.plot, 9))))
        refresher.follow(self, lambda: document.status.runs, self._refresh)
        refresher.follow(self, lambda: document.status.current_run, self._refresh)
        refresher.follow(self, lambda: document.settings, self._refresh)

    @property
    def _selected(self) -> list[KeptRun]:
        return [
            self._ranked[index.row()]
            for index in self.table.selectionModel().selectedRows()
            if index.row() < len(self._ranked)
        ]

    def _refresh(self) -> None:
        status = self._document.status
        targets = self._document.preparation.targets
        chosen = [run.label.id for run in self._selected]
        ranked = self._ranked = rankings.ranked_runs(status.runs)
        self._list.explain_empty(
            None if ranked else "Each time you train, the run is kept here, to compare and to go back to."
        )
        self._list.caption.setText(Hint("the best first; select two to compare them" if ranked else ""))

        @functools.cache
        def cells(line: int) -> list[Cell]:
            run = ranked[line]
            is_now = run.label.id == status.current_run
            marks = ", ".join((["now"] if is_now else []) + (["pinned"] if run.label.pinned else []))
            unlike = "; ".join(runs.between(ranked[0], run)) if line else ""
            return [
                Cell(run.name, bold=is_now),
                Cell(marks, theme.ACCENT_DARK),
                Cell(rankings.score_words(run.score, targets), bold=not line),
                Cell(unlike, theme.MUTED),
            ]

        counted = [target for target in targets if target.ranking_metric == target.curve_metric]
        score = rankings.with_its_threshold(rankings.score_name(targets), counted, self._document.settings)
        self.table.show_cells(
            ["Run", "", score, "Unlike the best"],
            len(ranked),
            lambda line, place: cells(line)[place],
        )
        self.table.refit()
        self.table.clearSelection()
        ids = [run.label.id for run in ranked]
        for wanted in [one for one in chosen if one in ids][:1] or [one for one in ids if one == status.current_run]:
            self.table.selectRow(ids.index(wanted))
        self._show_selection()

    def _show_selection(self) -> None:
        document = self._document
        selected = self._selected
        now = [run for run in self._ranked if run.label.id == document.status.current_run]
        for words, one in self.buttons.items():
            one.setEnabled(len(selected) == 1 and not (words == "Delete" and selected == now))
        self.buttons["Pin"].setText("Unpin" if selected and selected[0].label.pinned else "Pin")
        pair = selected if len(selected) > 1 else [*now, *selected]
        if len(pair) == 2 and pair[0] is not pair[1]:
            said = "; ".join(runs.between(*pair)) or "the same network and settings"
            self.words.setText(f"From {pair[0].name} to {pair[1].name}: {said}."[:300])
        else:
            self.words.setText("")
        self.words.setVisible(bool(self.words.text()))
        rows = document.status.epoch_rows
        shown = [
            run
            for run in (selected if len(selected) > 1 else dict.fromkeys([*selected, *now, *self._ranked]))
            if run.checkpoint.curves.steps
        ]
        self.plot.show_chart(
            run_charts.overlay(shown, rows) if shown else None, "Their curves will be laid over each other here."
        )

    def _restore(self) -> None:
        number = self._selected[0].label.id
        self._document.go_over(self, lambda project: project.runs.restore(number))

    def _rename(self) -> None:
        run = self._selected[0]
        name, is_given = QInputDialog.getText(self, "Rename the run", "Name", text=run.name)
        if is_given:
            self._document.change_runs(lambda project: project.runs.rename(run, name))

    def _pin(self) -> None:
        run = self._selected[0]
        self._document.change_runs(lambda project: project.runs.pin(run, not run.label.pinned))

    def _delete(self) -> None:
        run = self._selected[0]
        if choose(self, f"Delete {run.name} and its weights? That cannot be undone.", ["Delete"]):
            self._document.change_runs(lambda project: project.runs.delete(run))


class Trials(QWidget):
    def __init__(
        self, document: Document, searching: Searching, refresher: Refresher, actions: Mapping[str, QAction]
    ) -> None:
        super().__init__()
        self._document = document
        self._searching = searching
        self.listing = ListingPlot("Trials")
        self.plot = ChartPlot("Scores")
        self.words = Caption(role="muted")
        self.stop, self.resume = (
            action_button(actions["stop search"], "small", "Stop"),
            button("Resume", lambda: searching.resume(self), "small"),
        )
        self.adopt = button("Adopt the best", self._adopt, "primary")
        self.listing.table.selectionModel().selectionChanged.connect(self._name_the_button)
        self.plot.picked.connect(self._pick)
        foot = row((self.words, 1), self.stop, self.resume, self.adopt, margins=(14, 2, 10, 6), spacing=4)
        self.setLayout(column((side_by_side("search", (self.listing, 12), (self.plot, 8)), 1), foot, spacing=0))
        refresher.follow(self, lambda: document.status.sweep, self._refresh)
        refresher.follow(self, lambda: searching.is_running, self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        sweep = self._document.status.sweep
        is_running = self._searching.is_running
        targets = self._document.preparation.targets
        tried = [one for one in sweep.trials if one.status != "waiting"] if sweep else []
        self.stop.setVisible(is_running)
        self.resume.setVisible(bool(sweep and not sweep.is_finished and not is_running))
        self.adopt.setVisible(bool(sweep and sweep.best))
        if sweep and tried:
            self.listing.show_listing(rankings.of_trials(sweep, targets))
            self.listing.caption.setText("the best first")
        else:
            self.listing.explain_empty(
                "Starting the trials…"
                if is_running
                else "Improve this network, or try other settings, and the trials will be listed here."
            )
        self.plot.show_chart(
            run_charts.trials(sweep, targets) if sweep and tried else None, "Each trial’s score will be plotted here."
        )
        self.words.setText(self._progress(sweep, len(tried), is_running) if sweep else "")
        self._name_the_button()

    @staticmethod
    def _progress(sweep: Sweep, tried: int, is_running: bool) -> str:
        count = (
            f"{tried:,} tried in a search of {sweep.seconds:,.0f} s"
            if sweep.seconds
            else f"{tried:,} of {len(sweep.trials):,} tried"
        )
        if is_running or not sweep.best:
            return count + ("…" if is_running else "")
        advice = (
            "None beat the present settings."
            if not sweep.best.settings
            else "Picking the best flatters its score, so confirm it on the test rows."
        )
        return f"{count}. {advice}"

    @property
    def _chosen(self) -> int | None:
        table = self.listing.table
        return next(
            (int(table.cells.cell(index.row(), 0).text) for index in table.selectionModel().selectedRows()), None
        )

    def _name_the_button(self) -> None:
        self.adopt.setText(f"Adopt trial {self._chosen}" if self._chosen else "Adopt the best")

    def _pick(self, numbers: Array) -> None:
        self.listing.table.selectRow([line[0] for line in self.listing.table.texts()].index(str(numbers[0])))

    def _adopt(self) -> None:
        number = self._chosen
        has_weights = list[bool]()
        self._document.go_over(self, lambda project: has_weights.append(project.go_to_trial(number)))
        if has_weights == [False]:
            self._document.engine.tell(LiveSession.train_or_pause)
