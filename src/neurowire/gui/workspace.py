"""Everything that shows one open project: palette, canvas, inspector, and the tabs below."""

import functools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from neurowire.errors import BlowUpError, NeurowireError
from neurowire.gui import theme
from neurowire.gui.canvas.view import Canvas
from neurowire.gui.document import Document
from neurowire.gui.kinds import TryIt, data_display
from neurowire.gui.panels.banner import Banner
from neurowire.gui.panels.inspector import Inspector
from neurowire.gui.panels.lesson import LessonPanel
from neurowire.gui.panels.member_chooser import MemberChooser
from neurowire.gui.panels.palette import Palette
from neurowire.gui.panels.top_bar import TopBar
from neurowire.gui.panels.training import TrainingPanel
from neurowire.gui.refresher import Refresher
from neurowire.gui.tabs.code_tab import CodeTab
from neurowire.gui.tabs.data_tab import DataTab
from neurowire.gui.tabs.explore_tab import ExploreTab
from neurowire.gui.tabs.picture_tab import NoPictureTab, PictureTab
from neurowire.gui.tabs.results.tab import ResultsTab
from neurowire.gui.tabs.runs.rewinder import Rewinder
from neurowire.gui.tabs.runs.searching import Searching
from neurowire.gui.tabs.runs.tab import RunsTab
from neurowire.gui.tabs.sliders_tab import SlidersTab
from neurowire.gui.tabs.step_tab import StepTab
from neurowire.gui.tabs.training_tab import TrainingTab
from neurowire.gui.widgets.controls import Caption, Slot, boxed, column, label, row, rule, scrolling
from neurowire.lessons.attempt import Attempt
from neurowire.lessons.facts import TABS
from neurowire.live.session import FoundRate, LiveSession
from neurowire.project import defaults
from neurowire.wording import counted

TRY_IT_TABS: dict[TryIt, Callable[[Document, Refresher, Mapping[str, QAction]], QWidget]] = {
    "sliders": SlidersTab,
    "picture": PictureTab,
    "no picture": NoPictureTab,
}
_RESULTS_HEIGHT = 370
_LAYER_HINT = "Drag a block on to a wire to insert it. Double-click a layer to look inside."
_NEURON_HINT = "Drag a weight up or down to change it. Blue counts for, and orange against."


class Workspace(QWidget):
    growing = Signal()  # by a tab, which is made when it is first wanted
    grown = Signal(QWidget)

    def __init__(self, document: Document, searching: Searching, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self.document = document
        self.searching = searching
        self._actions = actions
        refresher = self.refresher = Refresher(self, lambda: document.status.running)
        self.top_bar = TopBar(document, actions)
        self.blocks = Palette()
        self.canvas = Canvas(document)
        self.banner = Banner(self.canvas, self.canvas.leave_room)
        self.lesson = Slot()
        self.inspector = Inspector(document, actions)
        self.training = TrainingPanel(document, actions["find rate"])
        self.tabs = QTabWidget()
        self.member_chooser = MemberChooser(document)
        self.totals = label(role="muted")
        self._hint = Caption(role="muted")
        self._error: NeurowireError | None = document.status.error
        self._found: FoundRate | None = document.status.found_rate
        self.restarts_freely = False  # whether starting over from brief training asks nothing
        self._lay_out()

        self.blocks.list.carried.connect(self.canvas.carry)
        self.blocks.list.chosen.connect(self.canvas.editing.add)
        self.canvas.rename_requested.connect(self.inspector.start_renaming)
        self.canvas.weight_requested.connect(self.inspector.start_typing)
        self.inspector.name.returnPressed.connect(self.canvas.setFocus)
        self.canvas.zoomed.connect(self._show_totals)
        document.complained.connect(self.banner.say)
        document.network_changed.connect(self._edited)
        refresher.follow(self.top_bar, lambda: document.status, self._show_status, 0.1)
        refresher.follow(self.canvas, lambda: document.snapshot, self._show_snapshot)
        refresher.follow(
            self.tabs, lambda: None, lambda: self._tab(TABS[self.tabs.currentIndex()])
        )  # once the rest shows
        self._edited()
        if document.status.rewound:
            self._tab("Training")  # whose rewinder says so
        document.look(tested=False, wants=frozenset())
        firsts = sorted(
            document.lowered.parameters,
            key=lambda node: document.network[node].layer.is_frozen and node in document.network.shown,
        )
        document.selection.select(document.selection.ids or firsts[:1])

    def _lay_out(self) -> None:
        for name in TABS:
            self.tabs.addTab(Slot(), name)
        self.tabs.currentChanged.connect(lambda place: self._tab(TABS[place]))
        self.tabs.setMinimumHeight(200)
        foot = boxed(row((self._hint, 1), self.member_chooser, self.totals, margins=(14, 2, 14, 5)))
        foot.setStyleSheet(f"background: {theme.CANVAS}")
        upper = boxed(
            row(self.blocks, rule(True), (column((self.canvas, 1), foot, spacing=0), 1), self.lesson, spacing=0)
        )
        splitter = self._splitter = QSplitter(Qt.Orientation.Vertical, handleWidth=1, childrenCollapsible=False)
        for part, stretch in ((upper, 3), (self.tabs, 1)):
            splitter.addWidget(part)
            splitter.setStretchFactor(splitter.count() - 1, stretch)
        splitter.setSizes([1400, 1000])
        self._usual: list[int] = []
        self.tabs.currentChanged.connect(self._make_room)
        side = boxed(column((scrolling(self.inspector), 1), rule(), self.training, spacing=0))
        side.setFixedWidth(272)
        self.setLayout(column(self.top_bar, rule(), (row((splitter, 1), rule(True), side, spacing=0), 1), spacing=0))

    def _tab(self, name: str) -> Any:
        slot: Any = self.tabs.widget(TABS.index(name))
        if not slot.content:
            self.growing.emit()
            document = self.document
            refresher = self.refresher
            try_it_tab = TRY_IT_TABS[data_display(document.preparation).try_it]
            makers: dict[str, Callable[[], QWidget]] = {
                "Training": lambda: TrainingTab(document, refresher, self.banner),
                "Data": lambda: DataTab(document, refresher, self._actions),
                "Try it": lambda: try_it_tab(document, refresher, self._actions),
                "Step through": lambda: StepTab(document, refresher),
                "Explore": lambda: ExploreTab(document, refresher),
                "Results": lambda: ResultsTab(document, refresher, self._actions),
                "Runs": lambda: RunsTab(document, self.searching, refresher, self._actions),
                "Code": lambda: CodeTab(document, refresher, self._actions),
            }
            slot.fill(makers[name]())
            self.grown.emit(slot.content)
            if isinstance(slot.content, ResultsTab):
                slot.content.grown.connect(self.grown)
        return slot.content

    def open_tab(self, name: str) -> Any:
        self.tabs.setCurrentIndex(TABS.index(name))
        return self._tab(name)

    @property
    def training_tab(self) -> TrainingTab:
        return cast(TrainingTab, self._tab("Training"))

    @property
    def rewinder(self) -> Rewinder:
        return self.training_tab.rewinder

    @property
    def results_tab(self) -> ResultsTab:
        return cast(ResultsTab, self._tab("Results"))

    def _make_room(self) -> None:
        """Results, runs and code need more height than the other tabs."""
        sizes = self._splitter.sizes()
        if TABS[self.tabs.currentIndex()] in ("Results", "Runs", "Code"):
            if sizes[1] < _RESULTS_HEIGHT:
                self._usual = sizes
                self._splitter.setSizes([sum(sizes) - _RESULTS_HEIGHT, _RESULTS_HEIGHT])
        elif self._usual:
            self._splitter.setSizes(self._usual)
            self._usual = []

    def introduce(self) -> None:
        """What a project that has just been opened should show first."""
        document = self.document
        if document.data_trouble or document.awaits_data:
            self.ask_for_the_data()
        if document.view and document.data:
            self.open_tab("Results").open_view(document.view)

    def try_a_picture(self, path: Path) -> None:
        if isinstance(tab := self.open_tab("Try it"), PictureTab):
            tab.open(path)

    def use_other_layers(self, recurrent: bool) -> None:
        change = functools.partial(
            defaults.with_other_layers, preparation=self.document.preparation, recurrent=recurrent
        )
        document = self.document
        settings = defaults.for_other_layers(document.network, document.settings, document.data)
        document.engine.pause()
        document.undo_stack.beginMacro("Use another network")
        document.edit("Use another network", change)
        if settings != document.settings:
            document.push(
                "Use its settings", lambda one: document.change_settings(**dict(one)), document.settings, settings
            )
        document.undo_stack.endMacro()
        document.engine.tell(LiveSession.restart)
        document.selection.select(list(document.lowered.parameters)[:1])
        self.canvas.fit()

    def search(self, how: Callable[[QWidget], object]) -> None:
        if self._is_ready():
            self.open_tab("Runs").show_search()
            how(self)

    def cross_validate(self) -> None:
        self.open_tab("Results").cross_validate()

    def show_lesson(self, attempt: Attempt, has_next: bool) -> LessonPanel:
        panel = LessonPanel(self.document, attempt, lambda: TABS[self.tabs.currentIndex()], has_next)
        panel.closed.connect(self.lesson.hide)
        self.lesson.hold(panel)
        self.restarts_freely = True
        self.refresher.follow(panel, object, panel.check, 0.15)  # a new object each time, so always
        self.document.selection.select([])
        self.document.look(node=None)
        return panel

    def turn_stage(self, by: int) -> None:
        before = self.tabs.currentIndex()
        self.open_tab("Step through").turn(by * (TABS[before] == "Step through"))

    def _show_snapshot(self) -> None:
        self.canvas.board.show_pictures()
        self.inspector.show_live()
        self.training.show_live()

    def train_or_pause(self) -> None:
        if self.document.status.running or self.document.status.finding_rate:
            self.document.engine.pause()
        elif self._is_ready():
            self.document.engine.tell(LiveSession.train_or_pause)

    def find_rate(self) -> None:
        if self._is_ready():
            self.document.engine.tell(LiveSession.find_rate)

    def step(self) -> None:
        if self._is_ready():
            self.document.engine.tell(LiveSession.step)

    def score_test_rows(self) -> None:
        self.open_tab("Results").score_test_rows()

    def ask_for_the_data(self) -> None:
        if self.document.awaits_data:
            words = "It has no data yet. With some, you can see it at work, score it and train it."
            self.banner.say(words, ("Give it data…", self._actions["give data"].trigger), calm=True)
            return
        self.banner.say(
            f"{self.document.data_trouble} It can still predict.",
            ("Find the data…", self._actions["find data"].trigger),
        )

    def _is_ready(self) -> bool:
        self.rewinder.back_to_now()
        self.banner.hide()
        if self.document.data_trouble or self.document.awaits_data:
            self.ask_for_the_data()
            return False
        if (problem := self.document.lowered.blocker) and not self.document.status.running:
            self.document.selection.select([] if problem.node is None else [problem.node])
            self.canvas.reveal()
            self.banner.say(f"It cannot train yet. {problem.message}")
        return problem is None

    def _edited(self) -> None:
        self.banner.hide()
        single = any(parameter.size == 1 and parameter.owner[1] for parameter in self.document.lowered.owned.values())
        self._hint.setText(_NEURON_HINT if single else _LAYER_HINT)
        self._show_totals()
        self.top_bar.refresh()

    def _show_totals(self) -> None:
        self.totals.setText(f"{counted(self.document.lowered.weight_count(), 'weight')}  ·  {self.canvas.zoom:.0%}")

    def _show_status(self) -> None:
        self.top_bar.refresh()
        if (found := self.document.status.found_rate) and found is not self._found:
            self._found = found
            self.document.change_settings(learning_rate=found.rate)
            self.banner.say(
                f"The learning rate is now {found.rate:g}: a tenth of where the loss stopped falling in a short trial.",
                calm=True,
            )
        error, self._error, before = self.document.status.error, self.document.status.error, self._error
        if isinstance(error, BlowUpError) and error is not before:
            self.document.deeds["blow up"] += 1
            self.banner.say(
                str(error), (f"Use {error.rate:g} and resume", functools.partial(self._resume_at, error.rate))
            )
        elif error and error is not before:
            self.banner.say(str(error))

    def _resume_at(self, rate: float) -> None:
        self.document.change_settings(learning_rate=rate)
        self.train_or_pause()
