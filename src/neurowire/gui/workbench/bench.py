"""The workbench: where each panel lies, which are folded away, and which are shown at all."""

import functools
import math
from collections.abc import Collection
from typing import Literal, get_args

from PySide6.QtCore import QCoreApplication, QEvent, QSettings, Signal
from PySide6.QtGui import QCursor, QResizeEvent
from PySide6.QtWidgets import QApplication, QBoxLayout, QTabWidget, QWidget

from neurowire.gui import theme
from neurowire.gui.canvas.scene_view import SceneView
from neurowire.gui.panels.inspector import Inspector
from neurowire.gui.panels.palette import Palette
from neurowire.gui.panels.training import TrainingPanel
from neurowire.gui.widgets.controls import boxed, column, row, scrolling
from neurowire.gui.widgets.filling import FillButton, Filling
from neurowire.gui.widgets.splitter import LAYOUT, Splitter, side_by_side, stacked
from neurowire.gui.workbench.pane import Pane

PanelName = Literal["palette", "canvas", "tabs", "inspector", "training"]
PANELS: tuple[PanelName, ...] = get_args(PanelName)
# With less width than this, at the normal size of text, the panels beside them fold by themselves.
_TABS_WIDTH = 760
_CANVAS_WIDTH = 560
# The height of the tabs, and beside it the limits of the canvas's. The tabs get what a low network does not need.
_TABS_STRETCH = 100
_LEAST_STRETCH = 84
_MOST_STRETCH = 133
_LEAST_STAGED_STRETCH = 60
_FOOT = 30  # pixels under the network
_CHOICES = f"{LAYOUT}/panels"  # "folded" or "open", for each one that the user has decided about


class Workbench(QWidget):
    """The training settings lie under the inspector, and folding that takes them with it."""

    rearranged = Signal()
    revealing = Signal()  # a panel, so any page that covers the workbench should close

    def __init__(
        self,
        palette: Palette,
        canvas: SceneView,
        foot: QBoxLayout,
        tabs: QTabWidget,
        inspector: Inspector,
        training: TrainingPanel,
    ) -> None:
        """`foot` is the line under the canvas."""
        super().__init__()
        self.wanted: Collection[PanelName] = PANELS
        self.is_for_building = False  # whether the network is unfinished, so that the palette is wanted more
        self.is_staged = False  # whether a lesson lays it out, so that nothing folds
        self.tabs_want_height = True  # then, as plots do and a short table does not
        self._passing_choices: dict[PanelName, str | None] | None = None  # in place of the user's own, in a lesson
        self.foot = boxed(foot)
        self.canvas_area = self._with_foot(canvas, foot)
        self._canvas = canvas
        self._tabs = tabs
        self._inspector = scrolling(inspector)
        self._inspector.setMinimumHeight(theme.px(60))
        training_pane = Pane("Training settings", training, "down")
        side = stacked("side", (self._inspector, 1), (training_pane, 0))
        self.panes: dict[PanelName, Pane] = {
            "palette": Pane("Blocks", palette, "left", 172),
            "tabs": Pane("Tabs", tabs, "down"),
            "inspector": Pane("Inspector and training settings", side, "right", 256),
            "training": training_pane,
        }
        corner = row(FillButton(tabs, "this tab"), spacing=0, margins=(0, 0, 8, 3))
        self.panes["palette"].put_button_in(palette.heading)
        self.panes["tabs"].put_button_in(corner)
        self.panes["inspector"].put_button_in(inspector.heading)
        self.panes["training"].put_button_in(training.heading)
        tabs.setCornerWidget(boxed(corner))
        tabs.setMinimumSize(theme.px(300), theme.px(120))
        for name, pane in self.panes.items():
            pane.fold_requested.connect(functools.partial(self.fold, name))
        self._upper = side_by_side("upper", (self.panes["palette"], 0), (self.canvas_area, 1))
        self._main = stacked("main", (self._upper, _MOST_STRETCH), (self.panes["tabs"], _TABS_STRETCH))
        self._whole = side_by_side("whole", (self._main, 1), (self.panes["inspector"], 0))
        self.setLayout(column(self._whole))
        self._hidden: set[QWidget] = set()
        self._network_height = canvas.usual_height if canvas.board.is_filled else math.inf
        canvas.height_wanted.connect(self.make_room_for)

    def _with_foot(self, canvas: QWidget, foot: QBoxLayout) -> QWidget:
        self.foot.setObjectName("foot")
        area = boxed(column((canvas, 1), self.foot, spacing=0))
        area.setMinimumSize(theme.px(240), theme.px(110))
        area.setFocusProxy(canvas)
        foot.addWidget(FillButton(area, "the canvas"))
        return area

    def make_room_for(self, network_height: int) -> None:
        """The canvas never shrinks by itself, so that the tab bar does not go to and fro."""
        if network_height > self._network_height:
            self._network_height = network_height
            self._share_the_height()

    def _share_the_height(self) -> None:
        if self.is_staged:
            can_spare = set(self.wanted) <= {"canvas", "tabs"} and self.tabs_want_height
            stretch = self._stretch_for(self._canvas.filling_height) if can_spare else _TABS_STRETCH
            stretch = min(max(stretch, _LEAST_STAGED_STRETCH), _TABS_STRETCH)
        elif self.is_for_building:
            stretch = _MOST_STRETCH
        else:
            stretch = min(max(self._stretch_for(self._network_height + theme.px(_FOOT)), _LEAST_STRETCH), _MOST_STRETCH)
        self._main.set_stretch(0, round(stretch))

    def _stretch_for(self, height: float) -> float:
        return _TABS_STRETCH * height / max(1, self.height() - height)

    def lend(self, is_lent: bool) -> None:
        """To a lesson. The user's own choices of what to fold are neither used nor changed meanwhile."""
        self._passing_choices = {} if is_lent else None

    def show_only(self, names: Collection[PanelName] = PANELS) -> None:
        """The others leave no trace, not even a strip. This is not remembered."""
        self.wanted = names
        self._arrange()
        self.rearranged.emit()

    def fold(self, name: PanelName, is_folded: bool) -> None:
        choice = None
        if is_folded:
            choice = "folded"
        elif name in self._short_of_room():
            choice = "open"
        if self._passing_choices is not None:
            if choice == "open":  # beside a lesson, there is room for only one that is short of it
                self._passing_choices = {other: one for other, one in self._passing_choices.items() if one != "open"}
            self._passing_choices[name] = choice
        elif choice:
            QSettings().setValue(f"{_CHOICES}/{name}", choice)
        else:
            QSettings().remove(f"{_CHOICES}/{name}")
        self._arrange()

    def fold_or_open(self, name: PanelName) -> None:
        if self.panes[name].content.isVisible():
            self.fold(name, True)
        else:
            self.reveal(name)

    def reveal(self, name: PanelName) -> None:
        """Bring a panel into sight, whether it is folded or something else fills the window."""
        self.revealing.emit()
        filling = Filling.around(self)
        panel = self.canvas_area if name == "canvas" else self.panes[name]
        if filling.filled and not panel.isAncestorOf(filling.filled):
            filling.come_back()
        if name == "training":
            self.reveal("inspector")
        if name not in self.wanted:
            self.show_only([*self.wanted, name])
        if isinstance(panel, Pane) and panel.is_folded:
            self.fold(name, False)

    def fill_with(self, name: Literal["canvas", "tabs"]) -> None:
        """Or come back, if it fills the window already."""
        self.reveal(name)
        Filling.around(self).toggle(self.canvas_area if name == "canvas" else self._tabs)

    def fill_or_come_back(self) -> None:
        """With what is under the pointer, or else with what has the keyboard."""
        filling = Filling.around(self)
        if filling.filled:
            filling.come_back()
            return
        targets = [one.target for one in self.window().findChildren(FillButton) if one.isVisible()]
        for widget in (QApplication.widgetAt(QCursor.pos()), QApplication.focusWidget()):
            while widget and widget not in targets:
                widget = widget.parentWidget()
            if widget:
                filling.fill(widget)
                return
        self.fill_with("canvas")

    def reset(self) -> None:
        Filling.around(self).come_back()
        if self._passing_choices is None:
            QSettings().remove(LAYOUT)
        self._passing_choices = None if self._passing_choices is None else {}
        self.show_only(self.wanted if self.is_staged else PANELS)
        for splitter in self.findChildren(Splitter):
            splitter.reset()

    def settle(self) -> None:
        """Give each panel its size now, and not when events are next handled."""
        QCoreApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)

    def _short_of_room(self) -> set[PanelName]:
        """Those that should fold by themselves. Their usual widths count, so that dragging a divider folds nothing."""
        short: set[PanelName] = set()
        room = self.width()
        if "inspector" in self.wanted or "training" in self.wanted:
            beside = room - self.panes["inspector"].usual_width
            if beside < theme.px(_TABS_WIDTH):
                short.add("inspector")
            if not self._should_fold("inspector", short):
                room = beside
        is_cramped = room - self.panes["palette"].usual_width < theme.px(_CANVAS_WIDTH)
        if is_cramped or ("inspector" in short and not self.is_for_building):
            short.add("palette")
        return short

    def _should_fold(self, name: PanelName, short: Collection[PanelName]) -> bool:
        if self.is_staged:
            return False
        passing = self._passing_choices
        choice = QSettings().value(f"{_CHOICES}/{name}") if passing is None else passing.get(name)
        return bool(choice == "folded" or (name in short and choice != "open"))

    def _arrange(self) -> None:
        short = self._short_of_room()
        for name, pane in self.panes.items():
            pane.set_folded(self._should_fold(name, short))
        shown = set(self.wanted)
        self._place_the_inspector(is_above_the_tabs=self.is_staged and "canvas" in shown)
        upper = {"palette", "canvas"}
        if self.panes["inspector"].parentWidget() is self._upper:
            upper |= {"inspector", "training"}
        holders: dict[QWidget, set[str]] = {
            self.panes["palette"]: {"palette"},
            self.canvas_area: {"canvas"},
            self._upper: upper,
            self.panes["tabs"]: {"tabs"},
            self._main: {"palette", "canvas", "tabs"},
            self._inspector: {"inspector"},
            self.panes["training"]: {"training"},
            self.panes["inspector"]: {"inspector", "training"},
        }
        hidden = {holder for holder, names in holders.items() if not names & shown}
        for holder in hidden ^ self._hidden:
            holder.setHidden(holder in hidden)
        self._hidden = hidden
        self._share_the_height()

    def _place_the_inspector(self, is_above_the_tabs: bool) -> None:
        """Beside a lesson, the tabs need all the width that is left."""
        home, other = (self._upper, self._whole) if is_above_the_tabs else (self._whole, self._upper)
        if self.panes["inspector"].parentWidget() is not home:
            home.take_last_part_of(other)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()
