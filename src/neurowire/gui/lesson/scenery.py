"""What the window shows beside a lesson: only the panels, tabs, plots and controls that the step needs."""

import contextlib
from collections.abc import Collection, Iterator, Sequence

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from neurowire.errors import NetworkError
from neurowire.gui.canvas.veil import Veil
from neurowire.gui.lesson import finding
from neurowire.gui.plots.confusion import ConfusionPlot
from neurowire.gui.plots.panel import Panel
from neurowire.gui.tabs.inputs.case_views import CaseViews
from neurowire.gui.tabs.results.tab import TITLES, ResultsTab
from neurowire.gui.widgets.curtain import Curtain
from neurowire.gui.widgets.filling import FillButton
from neurowire.gui.widgets.splitter import Splitter
from neurowire.gui.workbench.bench import PANELS
from neurowire.gui.workspace import Workspace
from neurowire.lessons.screen import TABS, Pointer, Show, field_names, wire_ends

_TO_TYPE_A_WEIGHT = ("weights", "bias")  # all that an inspector shows which the step has not asked for


def _narrowed(
    names: Collection[str] | None, every: Collection[str], kind: str, hidden: Sequence[Pointer]
) -> Collection[str] | None:
    """Without those that must not be seen yet. None stands for all."""
    secret = {pointer.about for pointer in hidden if pointer.kind == kind}
    if not secret:
        return names
    return [name for name in (every if names is None else names) if name not in secret]


class Scenery(QObject):
    def __init__(self, work: Workspace) -> None:
        super().__init__(work)
        self._work = work
        self._show = Show()
        self._hidden: Sequence[Pointer] = ()
        self._curtain = Curtain(self)
        self._is_lent = True
        work.bench.lend(True)
        work.grown.connect(self.keep_up)

    def arrange(self, show: Show, hidden: Sequence[Pointer] = ()) -> None:
        work = self._work
        if show.page and show.page != self._show.page:
            work.document.look(peek=None)
        self._show = show
        self._hidden = hidden
        is_staged = show.panels is not None
        panels = _narrowed(show.panels, PANELS, "panel", hidden)
        work.filling.come_back()
        work.bench.is_staged = is_staged
        work.canvas.fills_its_room = is_staged
        work.top_bar.show_only(_narrowed(show.controls, work.top_bar.controls, "control", hidden))
        work.blocks.show_only(show.blocks)
        work.training.show_only(show.fields)
        work.inspector.show_only(self._inspector_parts())
        self._show_problems(not is_staged if show.marks is None else "problems" in show.marks)
        self._show_tabs(_narrowed(show.tabs, TABS, "tab", hidden))
        work.bench.tabs_want_height = work.tab_name != "Step through"
        work.bench.show_only([name for name in PANELS if panels is None or name in panels])
        self.keep_up()

    def clear(self) -> None:
        """For when the lesson is over, and its project stays open."""
        work = self._work
        work.grown.disconnect(self.keep_up)
        self._is_lent = False
        work.bench.lend(False)
        self.arrange(Show())
        self.deleteLater()

    def keep_up(self) -> None:
        """With the tabs, views and plots that have been made since, and with the network."""
        work = self._work
        self._open_the_page()
        for splitter in work.findChildren(Splitter):
            splitter.borrow(self._is_lent)
        if isinstance(results := finding.made_tab(work, "Results"), ResultsTab):
            results.show_only(_narrowed(self._show.views, TITLES, "view", self._hidden))
        self._curtain.cover(self._unwanted())
        if work.inside.view:
            work.inside.view.show_only((self._show.page and self._show.plots) or ())
        work.canvas.board.draw_veil(self._veil())
        if work.canvas.fills_its_room and work.canvas.isVisible() and not work.canvas.gesture:
            work.canvas.follow_the_network()

    def _inspector_parts(self) -> Collection[str] | None:
        show = self._show
        if show.panels is not None and "inspector" not in show.panels:
            return _TO_TYPE_A_WEIGHT
        if show.fields is None and show.buttons is None:
            return None
        return [*(field_names() if show.fields is None else show.fields), *(show.buttons or ())]

    def _open_the_page(self) -> None:
        """Again, if the student has closed it, since they would not know the way back."""
        document = self._work.document
        if self._show.page and not document.focus.peek:
            with contextlib.suppress(NetworkError):  # the student has deleted its block
                self._work.inside.open(document.network[self._show.page].id)

    def _show_problems(self, are_shown: bool) -> None:
        document = self._work.document
        if are_shown != document.shows_problems:
            document.shows_problems = are_shown
            if self._work.canvas.board.is_filled:
                self._work.canvas.board.sync()
            self._work.inspector.show_live()
            self._work.top_bar.refresh()

    def _show_tabs(self, names: Collection[str] | None) -> None:
        tabs = self._work.tabs
        if names and self._work.tab_name not in names:
            first = TABS.index(next(iter(names)))
            tabs.setTabVisible(first, True)
            tabs.setCurrentIndex(first)
        for place, name in enumerate(TABS):
            tabs.setTabVisible(place, not names or name in names)

    def _veil(self) -> Veil:
        network = self._work.document.network
        hidden = set()
        for pointer in self._hidden:
            try:
                if pointer.kind in ("value", "blame", "bias"):
                    hidden.add((pointer.kind, network[pointer.about].id))
                elif pointer.kind == "weight":
                    hidden.add((pointer.kind, network.wire(*wire_ends(pointer.about)).id))
            except NetworkError:  # the student has deleted it
                continue
        marks = self._show.marks
        return Veil(None if marks is None else frozenset(marks), frozenset(hidden))

    def _unwanted(self) -> Iterator[QWidget]:
        work = self._work
        show = self._show
        if show.panels is not None:
            yield from self._furniture()
        if isinstance(results := finding.made_tab(work, "Results"), ResultsTab) and len(show.views or ()) == 1:
            yield from results.choosers
        yield from self._other_plots()
        secret = [pointer.about for pointer in self._hidden if pointer.kind == "button"]
        yield from self._parts_called([*(show.without or ()), *secret])
        for pointer in self._hidden:
            if pointer.kind in ("field", "stage") and (spot := finding.find(work, pointer)):
                yield from work.inspector.parts(pointer.about) if pointer.kind == "field" else [spot.widget]

    def _furniture(self) -> Iterator[QWidget]:
        """What is for arranging a workbench, or for saving from one."""
        work = self._work
        yield work.bench.foot
        yield from (pane.fold_button for pane in work.bench.panes.values() if pane.fold_button)
        yield from work.pages.findChildren(FillButton)
        yield from (plot.more for plot in work.pages.findChildren(Panel))
        if sum(work.tabs.isTabVisible(place) for place in range(len(TABS))) == 1:
            yield work.tabs.cornerWidget()
            yield work.tabs.tabBar()
        if self._show.page and (page := work.inside.view):
            yield from page.ways_out
        if not work.bench.wanted and work.pages.currentIndex() == 0 and work.figure.isVisibleTo(work):
            yield work.pages

    def _other_plots(self) -> list[QWidget]:
        titles = self._show.plots
        tab = self._work.pages.currentWidget() if self._work.document.focus.peek else None
        tab = tab or finding.made_tab(self._work, self._work.tab_name)
        if not (titles and tab):
            return []
        plots = tab.findChildren(Panel)
        if isinstance(tab, ResultsTab):
            plots = [*tab.shown_view.findChildren(Panel), tab.predictions]
        others = [plot for plot in plots if not finding.is_called(plot, *titles)]
        if len(others) == len(plots):
            return []
        emptied = [views for views in tab.findChildren(CaseViews) if set(views.findChildren(Panel)) <= set(others)]
        return [*others, *emptied]

    def _parts_called(self, names: Sequence[str]) -> list[QWidget]:
        found = finding.widgets_called(self._work, *names) if names else []
        if isinstance(results := finding.made_tab(self._work, "Results"), ResultsTab):
            matrices = results.findChildren(ConfusionPlot)
            parts: dict[str, Sequence[QWidget]] = {
                "summary": [results.summary],
                "rows": [results.predictions, *(matrix.caption for matrix in matrices)],  # which offers to list rows
                "key": [matrix.legend for matrix in matrices],
            }
            found += [part for name in names for part in parts.get(name, ())]
        return found
