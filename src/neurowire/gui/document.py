"""The open project, as the window sees it: the network being edited, its undo list, and what is in view."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Container
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack
from PySide6.QtWidgets import QWidget

from neurowire.data.dataset import Dataset
from neurowire.engine.weights import Shape
from neurowire.errors import NeurowireError
from neurowire.explain.decision_maps import first_axes
from neurowire.gui.engine_link import EngineLink
from neurowire.gui.engine_thread import EngineThread
from neurowire.gui.kinds import data_display
from neurowire.gui.selection import Selection
from neurowire.gui.undo import UndoStep
from neurowire.live.session import LiveSession, Status
from neurowire.live.snapshots import Focus, Snapshot
from neurowire.network import widths
from neurowire.network.graph import Network
from neurowire.network.lowering import Lowered
from neurowire.network.parameters import Owner
from neurowire.network.problems import Edit, Problem
from neurowire.network.regrouping import Regrouping
from neurowire.project import pretrained
from neurowire.project.project import Project
from neurowire.project.purpose import Purpose

Value = TypeVar("Value")


class Document(QObject):
    """Everything here is immutable or its own. The project belongs to the engine's thread: reach it by `engine`."""

    network_changed = Signal()
    settings_changed = Signal()
    focus_changed = Signal()
    data_changed = Signal()
    stage_changed = Signal()
    complained = Signal(str)
    saved = Signal()

    def __init__(self, project: Project, engine: EngineThread, unsaved: bool = False, practice: bool = False) -> None:
        super().__init__()
        self.title = project.title
        self.purpose = project.purpose
        self.path = None if practice else project.path
        self.data = project.data
        self.source = project.source
        self.data_trouble = project.rows.data_trouble
        self.holds_data = project.file.holds_data
        self.holds_weights = project.file.holds_weights
        self.network = project.network
        self.settings = project.settings
        self.preparation = project.model.preparation
        self.lowered = Lowered(self.network, self.preparation, self.settings.batch_size, members=self.settings.members)
        self.undo_stack = QUndoStack(self)
        self.selection = Selection(self, lambda: self.network)
        self.selection.changed.connect(self._look_at_the_selection)
        self.generation = 0  # goes up when an edit changes what the network computes
        self.focus = Focus(axes=first_axes(self.preparation))
        self.pace = project.pace
        self.stage: str | None = None  # of the step-through, while that is in sight
        self.deeds: Counter[str] = Counter()  # things done that leave no other trace, for lessons to notice
        self.shows_problems = True  # a lesson keeps them out of sight, unless its step is about them
        self.is_for_practice = practice  # as a lesson's own project is, which needs no saving
        self.awaits_data = project.awaits_data
        self.wanted_example = project.wanted_example
        self.view = project.view
        # Asks for the pretrained weights that a network needs, and gives whether they came.
        self.get_pretrained: Callable[[Network], bool] = lambda network: False
        self.restored = -1  # the generation that a run last brought
        self._next_id = self.network.next_id
        self._run_edits = 0
        self._thread = engine
        self._live = LiveSession(project, unsaved)
        self._saved = None if unsaved else self.state
        self.engine = EngineLink(self, engine, self._live)
        if self.data:
            rows = self.data.parts[data_display(self.preparation).first_part]
            if not len(rows):
                rows = self.data.split.training
            self.look(row=int(rows[0]))

    @property
    def status(self) -> Status:
        return self._live.status

    @property
    def snapshot(self) -> Snapshot | None:
        """None while the engine has yet to catch up with an edit."""
        snapshot = self._live.snapshot
        return snapshot if snapshot.generation == self.generation and snapshot.data is self.data else None

    @property
    def is_warming_up(self) -> bool:
        return (
            not self._thread.warm and not self._live.snapshot.insides and bool(self.lowered.signals) and bool(self.data)
        )

    @property
    def is_modified(self) -> bool:
        """Whether there is work that closing would lose."""
        if self.is_for_practice:
            return False
        return self.status.running or self._saved != self.state

    @property
    def state(self) -> tuple[object, ...]:
        """Differs after any change that saving would keep."""
        choices = self.purpose, self.holds_data, self.holds_weights
        return self.network, self.settings, choices, self._run_edits, self.status.revision

    def change_runs(self, change: Callable[[Project], object]) -> None:
        try:
            self.engine.ask(lambda live: change(live.project))
        except NeurowireError as error:
            self.complained.emit(str(error))
        else:
            self.note_other_runs()

    def note_other_runs(self) -> None:
        self._run_edits += 1

    def go_over(self, asker: QWidget, change: Callable[[Project], object], words: str = "Restoring…") -> bool:
        """To another run or trial. The way back is through the runs, and not through undo. Gives whether it went."""
        generation = self.generation + 1
        self.engine.pause()
        design = self.engine.attempt(asker, words, lambda live: live.go_over(change, generation), cancels=False)
        if design:
            self.generation = generation
            self.network, self.settings = design
            self.undo_stack.clear()
            self.restored = generation
            self._show(self.network)
            self.settings_changed.emit()
        return bool(design)

    def state_purpose(self, purpose: Purpose) -> None:
        self.purpose = purpose
        self.engine.tell(lambda live: setattr(live.project, "purpose", purpose))

    def save(self, path: Path) -> None:
        *before, _ = self.state
        self._saved = *before, self.engine.ask(lambda live: live.save(path))
        self.path = path
        self.is_for_practice = False
        self.saved.emit()

    @property
    def project(self) -> Project:
        """To recognise, and not to touch."""
        return self._live.project

    def hold_data(self, holds: bool) -> None:
        self.holds_data = holds
        self.engine.tell(lambda live: setattr(live.project.file, "holds_data", holds))
        self.settings_changed.emit()

    @property
    def has_pretrained_blocks(self) -> bool:
        return bool(pretrained.models_in(self.network))

    def hold_weights(self, holds: bool) -> None:
        self.holds_weights = holds
        self.engine.tell(lambda live: setattr(live.project.file, "holds_weights", holds))
        self.settings_changed.emit()

    def _fresh(self) -> Network:
        # An id is never used twice, even after an undo: a new block must not inherit an old one's weights.
        return self.network if self.network.next_id == self._next_id else self.network.changed(next_id=self._next_id)

    def push(self, words: str, show: Callable[[Value], None], before: Value, after: Value) -> None:
        """Show `after`, as an undo step that goes back to showing `before`."""
        self.undo_stack.push(UndoStep(words, lambda: show(after), lambda: show(before)))

    def edit(self, words: str, change: Edit, select_new: bool = False) -> bool:
        """Apply an edit as one undo step, or complain if it is not allowed."""
        self._thread.hold()
        before = self._fresh()
        try:
            after = change(before)
        except NeurowireError as error:
            self.complained.emit(str(error))
            return False
        if pretrained.is_added(before, after) and not self.get_pretrained(after):
            return False
        if not after.computes_like(before):
            after = widths.refitted(after, self.preparation, self.lowered.shapes)
        if after != before:
            self.push(words, self._show, self.network, after)
            if select_new:
                self.selection.select(node.id for node in after.nodes if node.id not in before)
        return True

    def regroup(self, words: str, change: Callable[[Network, Container[int]], Regrouping]) -> None:
        """Split or group. Undoing it carries the weights back as they are then, trained or not."""

        def show(step: Regrouping) -> None:
            self.engine.tell(lambda live: live.regroup(step))
            self._show(step.network)

        before = self.network
        try:
            forward = change(self._fresh(), self.lowered.signals)
        except NeurowireError as error:
            self.complained.emit(str(error))
            return
        back = Regrouping(before, tuple((new, old) for old, new in forward.moves))
        self.push(words, show, back, forward)
        self.selection.select(node.id for node in self.network.nodes if node.id not in before)

    def weight(self, owner: Owner, place: int = 0) -> float | None:
        values = self._live.snapshot.owned.get(owner)
        return None if values is None or place >= values.size else float(values.flat[place])

    def change_data(self, words: str, data: Dataset) -> None:
        def show(data: Dataset) -> None:
            undone = self.data.labels.keys() - data.labels.keys() if self.data else ()
            self.data = data
            if undone:  # so that the next key labels that row, and not the one after
                self.show_example(min(undone))
            if self.focus.row is None or not any(self.focus.row in rows for rows in data.parts.values()):
                self.look(row=int(data.split.training[0]))
            self.engine.tell(lambda live: live.use_data(data))
            self.data_changed.emit()

        if self.data and data is not self.data:
            self.push(words, show, self.data, data)

    def change_settings(self, **changes: Any) -> None:
        before = self.settings
        try:
            self.settings = before.changed(**changes)
        except NeurowireError as error:
            self.complained.emit(str(error))
        self._sync(relower=before.batch_size != self.settings.batch_size)
        self.settings_changed.emit()

    def _show(self, network: Network) -> None:
        before = self.network
        self.network = network
        self._next_id = max(self._next_id, network.next_id)
        if not network.computes_like(before):
            self.generation += 1
        self._sync(relower=True)
        self.selection.select(self.selection.ids)

    def _sync(self, relower: bool) -> None:
        network = self.network
        settings = self.settings
        generation = self.generation
        if relower:
            self.lowered = self.lowered.edited(network, settings.batch_size, settings.members)
            self.network_changed.emit()
        self.engine.tell(lambda live: live.edit(network, settings, generation))

    def _look_at_the_selection(self) -> None:
        self._thread.hold()
        if node := self.selection.node:
            owners = [member.id for member in self.network.members([node.id]) if member.id in self.lowered.parameters]
            owners.sort(key=lambda one: one not in self.lowered.neurons)
            self.look(node=next(iter(owners), node.id), page=0, neuron=None)

    @property
    def problems(self) -> list[Problem]:
        """The network's own, then notices about how its training is going."""
        if not self.shows_problems:
            return []
        snapshot = self.snapshot
        notices = snapshot.notices if snapshot else []
        return [*self.lowered.problems, *notices]

    @property
    def shapes(self) -> dict[int, Shape]:
        """What each node or folded group gives."""
        shapes = self.lowered.shapes
        exits = {group.id: self.network.ends(group.id)[1] for group in self.network.groups}
        return shapes | {group: shapes[node] for group, node in exits.items() if node in shapes}

    def set_stage(self, stage: str | None) -> None:
        self.stage = stage
        self.stage_changed.emit()

    def want(self, view: str, wanted: bool) -> None:
        self.look(wants=self.focus.wants | {view} if wanted else self.focus.wants - {view})

    def problem_at(self, node: int) -> Problem | None:
        return next(
            (problem for problem in self.problems if problem.node and self.network.hosts[problem.node] == node), None
        )

    def look(self, **changes: Any) -> None:
        focus = self.focus = dataclasses.replace(self.focus, **changes)
        self.engine.tell(lambda live: live.look(focus))
        self.focus_changed.emit()

    def show_example(self, row: int) -> None:
        self.deeds["next example"] += 1
        self.look(row=row, case=None)

    def next_example(self, by: int) -> None:
        if self.data and self.focus.row is not None:
            _, rows, place = self.data.locate(self.focus.row)
            self.show_example(int(rows[(place + by) % len(rows)]))
