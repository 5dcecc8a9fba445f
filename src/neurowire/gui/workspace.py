"""Everything that shows one open project: palette, canvas, inspector, and the tabs below."""

import functools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QStackedWidget, QTabWidget, QWidget

from neurowire.errors import BlowUpError, NeurowireError
from neurowire.gui.canvas.view import Canvas
from neurowire.gui.document import Document
from neurowire.gui.inside.opener import BlockOpener
from neurowire.gui.kinds import TryIt, data_display
from neurowire.gui.panels.banner import Banner
from neurowire.gui.panels.inspector import Inspector
from neurowire.gui.panels.member_chooser import MemberChooser
from neurowire.gui.panels.palette import Palette
from neurowire.gui.panels.top_bar import TopBar
from neurowire.gui.panels.training import TrainingPanel
from neurowire.gui.refresher import TICK, Refresher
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
from neurowire.gui.widgets.controls import Caption, Slot, column, label, row, rule
from neurowire.gui.widgets.filling import Filling
from neurowire.gui.workbench.bench import Workbench
from neurowire.gui.workbench.tab_page import TabPage
from neurowire.gui.writing.tab import WritingTab
from neurowire.lessons.screen import TABS
from neurowire.live.session import FoundRate, LiveSession
from neurowire.network.parameters import Owner
from neurowire.project import defaults
from neurowire.project.file.sources import Changed
from neurowire.wording import counted

TRY_IT_TABS: dict[TryIt, Callable[[Document, Refresher, Mapping[str, QAction]], QWidget]] = {
    "sliders": SlidersTab,
    "picture": PictureTab,
    "no picture": NoPictureTab,
    "writing": WritingTab,
}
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
        self.inspector = Inspector(self.canvas.editing, actions)
        self.training = TrainingPanel(document, actions["find rate"])
        self.tabs = QTabWidget()
        self.tab_pages = [TabPage() for _ in TABS]
        self.member_chooser = MemberChooser(document)
        self.totals = label(role="muted")
        self._hint = Caption(role="muted")
        foot = row((self._hint, 1), self.member_chooser, self.totals, margins=(12, 0, 8, 1))
        self.bench = Workbench(self.blocks, self.canvas, foot, self.tabs, self.inspector, self.training)
        self.bench.is_for_building = document.lowered.blocker is not None
        self.lesson = Slot()
        self.figure = Slot()  # a lesson's own drawing
        self.pages = QStackedWidget()  # the workbench, and any page that covers it
        self.filling = Filling(self.pages)
        self._banner_place = column()  # for while the canvas is out of sight
        self._error: NeurowireError | None = document.status.error
        self._found: FoundRate | None = document.status.found_rate
        self.restarts_freely = False  # whether starting over from brief training asks nothing
        self._lay_out()
        self.inside = BlockOpener(self.canvas, refresher, self.pages)
        self.bench.revealing.connect(self.inside.close)

        self.blocks.list.carried.connect(self.canvas.carry)
        self.blocks.list.chosen.connect(self.canvas.editing.add)
        self.canvas.rename_requested.connect(self.start_renaming)
        self.canvas.weight_requested.connect(self._start_typing)
        self.inspector.name.returnPressed.connect(self.canvas.setFocus)
        self.canvas.zoomed.connect(self._show_totals)
        document.complained.connect(self.banner.say)
        document.network_changed.connect(self._edited)
        refresher.follow(self.top_bar, lambda: document.status, self._show_status, 0.1)
        refresher.follow(self.canvas, lambda: document.snapshot, self.canvas.board.show_pictures)
        refresher.follow(self.canvas, lambda: document.snapshot, self._show_hint)
        refresher.follow(self.bench.panes["inspector"].content, lambda: document.snapshot, self._show_live_settings)
        refresher.follow(self.tabs, lambda: None, self._make_the_open_tab_soon)
        self._edited()
        if document.status.rewound:
            self._tab("Training")  # whose rewinder says so
        document.look(tested=False, wants=frozenset())

    def _lay_out(self) -> None:
        for page, name in zip(self.tab_pages, TABS, strict=True):
            self.tabs.addTab(page, name)
        self.tabs.currentChanged.connect(lambda place: self._tab(TABS[place]))
        self.pages.addWidget(self.bench)
        beside = column(self.top_bar, rule(), self._banner_place, (self.figure, 2), (self.pages, 3), spacing=0)
        self.setLayout(row(self.lesson, (beside, 1), spacing=0))
        self.filling.changed.connect(self._place_the_banner)
        self.pages.currentChanged.connect(self._place_the_banner)
        self.bench.rearranged.connect(self._place_the_banner)

    def _place_the_banner(self) -> None:
        self.banner.move_into(None if self.canvas.isVisibleTo(self) else self._banner_place)

    def _make_the_open_tab_soon(self) -> None:
        """Once the rest has been drawn."""
        QTimer.singleShot(TICK // 2, self.tabs, lambda: self._tab(self.tab_name))

    def _tab(self, name: str) -> Any:
        slot = self.tab_pages[TABS.index(name)]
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
        if self.tab_name != name and self.filling.filled is not self.tabs:
            self.filling.come_back()
        self.bench.reveal("tabs")
        self.tabs.setTabVisible(TABS.index(name), True)
        self.tabs.setCurrentIndex(TABS.index(name))
        return self._tab(name)

    @property
    def tab_name(self) -> str:
        """Of the one that is open."""
        return TABS[self.tabs.currentIndex()]

    @property
    def training_tab(self) -> TrainingTab:
        return cast(TrainingTab, self._tab("Training"))

    @property
    def rewinder(self) -> Rewinder:
        return self.training_tab.rewinder

    @property
    def results_tab(self) -> ResultsTab:
        return cast(ResultsTab, self._tab("Results"))

    def introduce(self) -> None:
        """What a project that has just been opened should show first."""
        document = self.document
        if document.awaits_data and document.has_pretrained_blocks:  # a language model needs no data to be tried
            self.open_tab("Try it")
        elif document.data_trouble or document.awaits_data:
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

    def adopt_linear(self) -> None:
        self.open_tab("Results").adopt_linear()
        self.canvas.fit()

    def turn_stage(self, by: int) -> None:
        before = self.tabs.currentIndex()
        self.open_tab("Step through").turn(by * (TABS[before] == "Step through"))

    def start_renaming(self) -> None:
        self.bench.reveal("inspector")
        self.inspector.start_renaming()

    def _start_typing(self, owner: Owner) -> None:
        self.bench.reveal("inspector")
        self.inspector.start_typing(owner)

    def go_to_the_canvas(self) -> None:
        self.bench.reveal("canvas")
        self.canvas.setFocus()

    def _show_live_settings(self) -> None:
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
        has_changed = isinstance(self.document.data_trouble, Changed)
        self.banner.say(
            f"{self.document.data_trouble} It can still predict.",
            ("Update, or find the data…" if has_changed else "Find the data…", self._actions["find data"].trigger),
        )

    def _is_ready(self) -> bool:
        self.rewinder.back_to_now()
        self.banner.hide()
        if self.document.data_trouble or self.document.awaits_data:
            self.ask_for_the_data()
            return False
        if (problem := self.document.lowered.blocker) and not self.document.status.running:
            self.document.selection.select([] if problem.node is None else [problem.node])
            self.bench.reveal("canvas")
            self.canvas.reveal()
            self.banner.say(f"It cannot train yet. {problem.message}")
        return problem is None

    def _edited(self) -> None:
        self.banner.hide()
        single = any(parameter.size == 1 and parameter.owner[1] for parameter in self.document.lowered.owned.values())
        self._advice = _NEURON_HINT if single else _LAYER_HINT
        self._show_hint()
        self._show_totals()
        self.top_bar.refresh()

    def _show_hint(self) -> None:
        snapshot = self.document.snapshot
        age = snapshot.age_in_words("map") if snapshot and snapshot.map and snapshot.map.small else ""
        self._hint.setText(f"The small maps in the blocks are as they were {age}." if age else self._advice)

    def _show_totals(self) -> None:
        weights = counted(self.document.lowered.weight_count(), "weight")
        self.totals.setText(f"{weights}  ·  zoom {self.canvas.zoom:.0%}")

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
