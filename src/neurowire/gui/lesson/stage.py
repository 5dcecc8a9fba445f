"""A lesson's widgets in one workspace: its column, its figure, its rings and its scenery."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QRect

from neurowire.gui import theme
from neurowire.gui.lesson import finding
from neurowire.gui.lesson.column import LessonColumn
from neurowire.gui.lesson.pointing import is_made_already, pointer_for
from neurowire.gui.lesson.ring import Rings
from neurowire.gui.lesson.scenery import Scenery
from neurowire.gui.panels.nerve_cell import NerveCell
from neurowire.gui.widgets.controls import button
from neurowire.gui.workbench.bench import PanelName
from neurowire.gui.workbench.placement import LEAST_ROOM
from neurowire.gui.workspace import Workspace
from neurowire.lessons.attempt import Attempt
from neurowire.lessons.screen import Pointer, Show


class LessonStage:
    def __init__(self, work: Workspace, attempt: Attempt, name: str, lead: Callable[[], Pointer | None]) -> None:
        """`lead` gives what Show me is pointing at, while it is."""
        self.work = work
        self._window = work.window()
        self._attempt = attempt
        self._lead = lead
        self._pointers: Sequence[Pointer] = ()
        self.column = LessonColumn(attempt, name, self._window)
        self.scenery = Scenery(work)
        self.rings = Rings(work, self._ringed)
        self.whole = button("", lambda: None, "link")
        self.whole.setObjectName("way")
        work.lesson.hold(self.column)
        work.top_bar.corner.hold(self.whole)
        if attempt.lesson.figure:
            figure = NerveCell()
            figure.did.connect(lambda deed: work.document.deeds.update([deed]))
            work.figure.hold(figure)

    def remove(self) -> None:
        """Leaves the project in the whole workbench."""
        for slot in (self.work.lesson, self.work.figure, self.work.top_bar.corner):
            slot.hold(None)
        self.rings.remove()
        self.scenery.clear()

    def set_the_scene(self, place: int, is_whole: bool) -> None:
        attempt = self._attempt
        show = attempt.lesson.shown_at(place)
        step = attempt.step
        if show.panels is None:
            has_figure = bool(step and step.needs_the_figure)
        else:
            has_figure = "figure" in show.panels and Pointer(kind="panel", about="figure") not in attempt.hidden
        self.work.figure.setVisible(has_figure and self.work.figure.content is not None)
        is_cramped = self._window.width() - self.column.width() < theme.px(LEAST_ROOM.width())
        self.work.lesson.setHidden(is_whole and is_cramped)
        self.whole.setText("Back to the lesson" if is_whole else "Show the whole workbench")
        self.work.top_bar.corner.setVisible(is_whole or is_cramped or show != Show())
        focus = self._window.focusWidget()
        was_showing = focus is not None and focus.isVisible()
        self.scenery.arrange(Show() if is_whole else show, () if is_whole else attempt.hidden)
        if was_showing and not focus.isVisible():  # or Qt hands the keyboard to any field, such as a name
            self.column.forward.setFocus()
        self._aim()

    @property
    def pointers(self) -> Sequence[Pointer]:
        """At what the step means. Once a task is done, there is nothing left to find."""
        attempt = self._attempt
        if lead := self._lead():
            return [lead]
        is_over = attempt.step and attempt.step.kind == "task" and attempt.is_settled
        return () if is_over else self._pointers

    def _aim(self) -> None:
        """A lesson that says nothing of the screen points at where its step begins, and unfolds that."""
        step = self._attempt.step
        before = self._pointers
        self._pointers = step.point if step else ()
        says_nothing = self._attempt.lesson.shown_at(self._attempt.place) == Show()
        network = self.work.document.network
        to_make = [move for move in step.solution if not is_made_already(move, network)] if step else []
        if says_nothing and not self._pointers and to_make and (first := pointer_for(to_make[0])):
            self._pointers = [first]
            self._unfold_for(first)
        if self._pointers != before:
            self.rings.start_afresh()

    def _unfold_for(self, pointer: Pointer) -> None:
        panels: dict[str, PanelName] = {"palette": "palette", "field": "training"}
        if pointer.kind in panels:
            self.work.bench.reveal(panels[pointer.kind])

    def _ringed(self) -> list[QRect]:
        spots = (finding.find(self.work, pointer) for pointer in self.pointers)
        boxes = (spot.within(self.work) for spot in spots if spot)
        return [box for box in boxes if not box.isEmpty()]
