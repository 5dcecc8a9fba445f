"""Everything that shows one open project: palette, canvas, inspector, and the tabs below."""

import functools
from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QScrollArea, QSplitter, QTabWidget, QWidget

from neurowire.errors import BlowUpError, NeurowireError
from neurowire.gui import theme
from neurowire.gui.canvas.view import Canvas
from neurowire.gui.document import Document
from neurowire.gui.panels.banner import Banner
from neurowire.gui.panels.data_tab import DataTab
from neurowire.gui.panels.inspector import Inspector
from neurowire.gui.panels.palette import Palette
from neurowire.gui.panels.results_tab import ResultsTab
from neurowire.gui.panels.top_bar import TopBar
from neurowire.gui.panels.training import TrainingPanel
from neurowire.gui.panels.training_tab import TrainingTab
from neurowire.gui.panels.try_tab import TryTab
from neurowire.gui.refresher import Refresher
from neurowire.gui.widgets import Caption, boxed, column, label, row, rule
from neurowire.network.layer import counted
from neurowire.project.live import Live

_HINT = "Drag a block on to a wire to insert it. Scroll to zoom; drag with the right button to pan."


class Workspace(QWidget):
    def __init__(self, document: Document, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self.document = document
        self.refresher = Refresher(self, lambda: document.status.running)
        self.top_bar, self.banner = TopBar(document, actions), Banner()
        self.blocks, self.canvas = Palette(), Canvas(document)
        self.inspector, self.training = Inspector(document), TrainingPanel(document)
        self.training_tab, self.data_tab = TrainingTab(document, self.refresher), DataTab(document, self.refresher)
        self.try_tab, self.results_tab = (
            TryTab(document, self.refresher),
            ResultsTab(document, self.refresher, actions["test"]),
        )
        self.tabs, self.totals = QTabWidget(), label(role="muted")
        self._error: NeurowireError | None = None
        self._usual_sizes: list[int] = []
        self._lay_out()

        self.blocks.list.carried.connect(self.canvas.carry)
        self.blocks.list.chosen.connect(self.canvas.editing.add)
        self.canvas.rename_requested.connect(self.inspector.start_renaming)
        self.inspector.name.returnPressed.connect(self.canvas.setFocus)
        self.canvas.zoomed.connect(self._show_totals)
        self.tabs.currentChanged.connect(self._make_room)
        document.complained.connect(self.banner.say)
        document.network_changed.connect(self._edited)
        self.refresher.follow(self.top_bar, lambda: document.status, self._show_status, 0.1)
        self.refresher.follow(self.canvas, lambda: document.pictures, self.canvas.board.show_pictures)
        self._edited()
        document.select([node for node, owned in document.lowered.parameters.items() if owned][:1])

    def _lay_out(self) -> None:
        tabs = {
            "Training": self.training_tab,
            "Data": self.data_tab,
            "Try it": self.try_tab,
            "Results": self.results_tab,
        }
        for name, tab in tabs.items():
            self.tabs.addTab(tab, name)
        self.tabs.setMinimumHeight(200)
        foot = boxed(row((Caption(_HINT, "muted"), 1), self.totals, margins=(14, 2, 14, 5)))
        foot.setStyleSheet(f"background: {theme.CANVAS}")
        upper = boxed(row(self.blocks, rule(True), column(self.banner, (self.canvas, 1), foot, spacing=0), spacing=0))
        self._splitter = QSplitter(Qt.Orientation.Vertical, handleWidth=1, childrenCollapsible=False)
        for part, stretch in ((upper, 3), (self.tabs, 1)):
            self._splitter.addWidget(part)
            self._splitter.setStretchFactor(self._splitter.count() - 1, stretch)
        self._splitter.setSizes([1400, 1000])
        side = QScrollArea(widgetResizable=True)
        side.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        side.setWidget(boxed(column(self.inspector, None, rule(), self.training, spacing=10, margins=(14, 10, 14, 10))))
        side.setFixedWidth(272)
        side.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(
            column(self.top_bar, rule(), (row((self._splitter, 1), rule(True), side, spacing=0), 1), spacing=0)
        )

    def _make_room(self) -> None:
        """The Data tab borrows height from the canvas while it shows."""
        above, below = sizes = self._splitter.sizes()
        if self.tabs.currentWidget() is self.data_tab and below < DataTab.HEIGHT:
            self._usual_sizes = sizes
            self._splitter.setSizes([above + below - DataTab.HEIGHT, DataTab.HEIGHT])
        elif self._usual_sizes:
            self._splitter.setSizes(self._usual_sizes)
            self._usual_sizes = []

    def train_or_pause(self) -> None:
        if self._is_ready() or self.document.status.running:
            self.document.tell(Live.train_or_pause)

    def step(self) -> None:
        if self._is_ready():
            self.document.tell(Live.step)

    def score_test_rows(self) -> None:
        self.tabs.setCurrentWidget(self.results_tab)
        self.results_tab.score_test_rows()

    def _is_ready(self) -> bool:
        self.banner.hide()
        if (problem := self.document.lowered.blocker) and not self.document.status.running:
            self.document.select([] if problem.node is None else [problem.node])
            self.canvas.reveal()
            self.banner.say(f"It cannot train yet. {problem.message}")
        return problem is None

    def _edited(self) -> None:
        self.banner.hide()
        self._show_totals()
        self.top_bar.refresh()

    def _show_totals(self) -> None:
        self.totals.setText(f"{counted(self.document.lowered.weight_count(), 'weight')}  ·  {self.canvas.zoom:.0%}")

    def _show_status(self) -> None:
        self.top_bar.refresh()
        error, self._error, before = self.document.status.error, self.document.status.error, self._error
        if isinstance(error, BlowUpError) and error is not before:
            self.banner.say(
                str(error), (f"Use {error.rate:g} and resume", functools.partial(self._resume_at, error.rate))
            )
        elif error and error is not before:
            self.banner.say(str(error))

    def _resume_at(self, rate: float) -> None:
        self.document.change_settings(learning_rate=rate)
        self.train_or_pause()
