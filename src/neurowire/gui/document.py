"""The open project, as the window sees it: the network being edited, its undo list, and what is selected."""

import contextlib
import dataclasses
import functools
from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack
from PySide6.QtWidgets import QWidget

from neurowire.arrays import Array
from neurowire.data.dataset import Dataset
from neurowire.engine.weights import Shape
from neurowire.errors import NeurowireError
from neurowire.explain.decision_maps import first_axes
from neurowire.gui import jobs
from neurowire.gui.dialogs.message_boxes import choose
from neurowire.gui.engine_thread import EngineThread
from neurowire.live.session import LiveSession, Status
from neurowire.live.snapshots import Focus, Snapshot
from neurowire.network import edits
from neurowire.network.graph import Network, Node
from neurowire.network.lowering import Lowered
from neurowire.network.parameters import Owner
from neurowire.network.problems import Edit, Problem
from neurowire.network.regrouping import Regrouping
from neurowire.project import pretrained
from neurowire.project.project import Project

Value = TypeVar("Value")
_NEW_RUN = (
    "{} changes this trained model, and can change its answer for every other case too. Any scores or predictions that "
    "you already have would not hold for the changed model.\n\n"
    "The changed model will be a new run. This one stays in the Runs tab, where you can restore it."
)


class Document(QObject):
    """Everything here is immutable or its own. The project itself belongs to the engine's thread."""

    network_changed = Signal()
    settings_changed = Signal()
    selection_changed = Signal()
    focus_changed = Signal()
    data_changed = Signal()
    stage_changed = Signal()
    complained = Signal(str)
    saved = Signal()
    _answered = Signal(object)

    def __init__(self, project: Project, engine: EngineThread, unsaved: bool = False) -> None:
        super().__init__()
        self.title = project.title
        self.path = project.path
        self.data = project.data
        self.source = project.source
        self.data_trouble = project.data_trouble
        self.holds_data = project.holds_data
        self.network = project.network
        self.settings = project.settings
        self.preparation = project.model.preparation
        self.lowered = Lowered(self.network, self.preparation, self.settings.batch_size)
        self.undo_stack = QUndoStack(self)
        self.selection: frozenset[int] = frozenset()  # ids of nodes and wires
        self.generation = 0  # goes up when an edit changes what the network computes
        self.focus = Focus(axes=first_axes(self.preparation))
        self.pace = project.pace
        self.stage: str | None = None  # of the step-through, while that is in sight
        self.deeds: Counter[str] = Counter()  # things done that leave no other trace, for lessons to notice
        self.awaits_data = project.awaits_data
        self.wanted_example = project.wanted_example
        self.view = project.view
        self.get_resnet: Callable[[], bool] = lambda: False  # asks for its weights, and gives whether they came
        self.restored = -1  # the generation that a run last brought
        self._next_id = self.network.next_id
        self._run_edits = 0
        self._answered.connect(self._receive, Qt.ConnectionType.QueuedConnection)
        self._engine = engine
        self._live = LiveSession(project, unsaved)
        self._saved = None if unsaved else self.state
        live = self._live
        engine.send(lambda: setattr(engine, "live", live))
        if self.data:
            # A picture that it is not training on shows best how it reads; a table's row is there to learn from.
            split = self.data.split
            pictured = len(self.preparation.shape) == 3
            self.look(row=int((split.validation if pictured and len(split.validation) else split.training)[0]))

    @property
    def status(self) -> Status:
        return self._live.status

    @property
    def pictures(self) -> Snapshot | None:
        """None while the engine has yet to catch up with an edit."""
        pictures = self._live.pictures
        return pictures if pictures.generation == self.generation and pictures.data is self.data else None

    @property
    def predictions(self) -> object:
        """Something that is a new object whenever the validation predictions are, or the reason that there are none."""
        pictures = self.pictures
        return pictures and (pictures.predictions or pictures)

    @property
    def is_warming_up(self) -> bool:
        return (
            not self._engine.warm and not self._live.pictures.insides and bool(self.lowered.signals) and bool(self.data)
        )

    @property
    def is_modified(self) -> bool:
        return self.status.running or self._saved != self.state

    @property
    def state(self) -> tuple[object, ...]:
        """Differs after any change that saving would keep."""
        return self.network, self.settings, self.holds_data, self._run_edits, self.status.revision

    def tell(self, command: Callable[[LiveSession], object]) -> None:
        live = self._live
        self._engine.send(lambda: command(live))

    def ask(self, question: Callable[[LiveSession], Any]) -> Any:
        live = self._live
        return self._engine.ask(lambda: question(live))

    def later(self, question: Callable[[LiveSession], Value], receive: Callable[[Value], object]) -> None:
        """Ask without waiting."""

        def answer(live: LiveSession) -> None:
            reply = functools.partial(receive, question(live))
            with contextlib.suppress(RuntimeError):  # the project has been closed meanwhile
                self._answered.emit(reply)

        self.tell(answer)

    def _receive(self, reply: Callable[[], object]) -> None:
        reply()

    def change_runs(self, change: Callable[[Project], object]) -> None:
        try:
            self.ask(lambda live: change(live.project))
        except NeurowireError as error:
            self.complained.emit(str(error))
        else:
            self.note_other_runs()

    def note_other_runs(self) -> None:
        self._run_edits += 1

    def go_over(self, asker: QWidget, change: Callable[[Project], object]) -> None:
        """To another run or trial. The way back is through the runs, and not through undo."""
        generation = self.generation + 1
        self.pause()
        if design := self.attempt(asker, "Restoring…", lambda live: live.go_over(change, generation), cancels=False):
            self.generation = generation
            (self.network, self.settings) = design
            self.undo_stack.clear()
            self.restored = generation
            self._show(self.network)
            self.settings_changed.emit()

    def attempt(
        self, asker: QWidget, words: str, job: Callable[[LiveSession], Value], cancels: bool = True
    ) -> Value | None:
        live = self._live
        return jobs.attempt(self._engine, asker, words, lambda: job(live), cancels=cancels)

    def save(self, path: Path) -> None:
        *before, _ = self.state
        self._saved = *before, self.ask(lambda live: live.save(path))
        self.path = path
        self.saved.emit()

    @property
    def project(self) -> Project:
        """To recognise, and not to touch."""
        return self._live.project

    def hold_data(self, holds: bool) -> None:
        self.holds_data = holds
        self.tell(lambda live: setattr(live.project, "holds_data", holds))
        self.settings_changed.emit()

    def _fresh(self) -> Network:
        # An id is never used twice, even after an undo: a new block must not inherit an old one's weights.
        return self.network if self.network.next_id == self._next_id else self.network.changed(next_id=self._next_id)

    def _push(self, words: str, show: Callable[[Value], None], before: Value, after: Value) -> None:
        self.undo_stack.push(_Change(words, lambda: show(after), lambda: show(before)))

    def edit(self, words: str, change: Edit, select_new: bool = False) -> bool:
        """Apply an edit as one undo step, or complain if it is not allowed."""
        self._engine.hold()
        before = self._fresh()
        try:
            after = change(before)
        except NeurowireError as error:
            self.complained.emit(str(error))
            return False
        is_new = pretrained.is_used_by(after) and {n.origin for n in after.nodes} - {n.origin for n in before.nodes}
        if is_new and self.ask(lambda live: live.project.model.lacks_origins(after)) and not self.get_resnet():
            return False
        if after != before:
            self._push(words, self._show, self.network, after)
            if select_new:
                self.select(node.id for node in after.nodes if node.id not in before)
        return True

    def regroup(self, words: str, change: Callable[[Network, Container[int]], Regrouping]) -> None:
        """Split or group. Undoing it carries the weights back as they are then, trained or not."""

        def show(step: Regrouping) -> None:
            self.tell(lambda live: live.regroup(step))
            self._show(step.network)

        before = self.network
        try:
            forward = change(self._fresh(), self.lowered.signals)
        except NeurowireError as error:
            self.complained.emit(str(error))
            return
        self._push(words, show, Regrouping(before, tuple((new, old) for old, new in forward.moves)), forward)
        self.select(node.id for node in self.network.nodes if node.id not in before)

    def weight(self, owner: Owner, place: int = 0) -> float | None:
        values = self._live.pictures.owned.get(owner)
        return None if values is None or place >= values.size else float(values.flat[place])

    def preview_weight(self, owner: Owner, place: int, value: float) -> None:
        """Set a weight without making an undo step, as during a drag."""
        self.tell(lambda live: live.set_weight(owner, place, value))

    @property
    def asks_before_a_change(self) -> bool:
        return bool(self.ask(LiveSession.must_ask_before_a_change))

    def _may_change_weights(self, asker: QWidget, deed: str) -> bool:
        """A trained model of the user's own is changed by hand only if they agree."""
        if not self.asks_before_a_change:
            return True
        if not choose(asker, _NEW_RUN.format(deed), ["Start a new run"]):
            return False
        self.pause()
        return True

    def set_weight(self, asker: QWidget, owner: Owner, place: int, value: float, before: float | None = None) -> bool:
        """Gives whether it was set."""
        if self.status.rewound:
            self.complained.emit("The past cannot be changed. Go back to now, or train from here.")
            return False
        if not self._may_change_weights(asker, "Setting a weight"):
            return False
        if (before := self.weight(owner, place) if before is None else before) is None:
            return False
        self._push("Set a weight", functools.partial(self.preview_weight, owner, place), before, value)
        return True

    def lock(self, owners: Iterable[Owner], locked: bool) -> None:
        def change(network: Network) -> Network:
            for node, wire in owners:
                network = edits.lock(
                    network, network.wire_by_id[wire].source if isinstance(wire, int) else None, node, locked
                )
            return network

        self.edit("Lock" if locked else "Unlock", change)

    def change_data(self, words: str, data: Dataset) -> None:
        def show(data: Dataset) -> None:
            undone = self.data.labels.keys() - data.labels.keys() if self.data else ()
            self.data = data
            if undone:  # so that the next key labels that row, and not the one after
                self.show_example(min(undone))
            if self.focus.row is None or not any(self.focus.row in rows for rows in data.parts.values()):
                self.look(row=int(data.split.training[0]))
            self.tell(lambda live: live.use_data(data))
            self.data_changed.emit()

        if self.data and data is not self.data:
            self._push(words, show, self.data, data)

    def teach(self, asker: QWidget, example: Array, answers: Mapping[str, Any], keep: bool = False) -> None:
        """Learn from one case and, to `keep` it, add it to the examples. It is one undo step."""
        if not self._may_change_weights(asker, "Learning from this one case"):
            return
        take_back: list[Callable[[], None]] = []  # only the engine's thread touches it
        self.undo_stack.beginMacro("Teach")
        self.undo_stack.push(
            _Change(
                "",
                lambda: self.tell(lambda live: take_back.append(live.teach(example, answers))),
                lambda: self.tell(lambda _: take_back.pop()()),
            )
        )
        if keep and self.data and self.data.takes_examples:
            self.change_data("", self.data.with_example(example, answers))
        self.undo_stack.endMacro()
        self.deeds["teach"] += 1

    def pause(self) -> None:
        """At once, even in the middle of a long step."""
        self._live.project.halt[0] = 1
        self.tell(LiveSession.pause)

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
        self.generation += not network.computes_like(before)
        self._sync(relower=True)
        self.select(self.selection)

    def _sync(self, relower: bool) -> None:
        network = self.network
        settings = self.settings
        generation = self.generation
        if relower:
            self.lowered = self.lowered.edited(network, settings.batch_size)
            self.network_changed.emit()
        self.tell(lambda live: live.edit(network, settings, generation))

    def select(self, ids: Iterable[int]) -> None:
        wires = {wire.id for wire in self.network.drawn_wires}
        shown = (self.network.hosts.get(one, one) for one in ids)
        selection = frozenset(one for one in shown if one in self.network.shown or one in wires)
        if selection != self.selection:
            self._engine.hold()
            self.selection = selection
            if node := self.selected_node:
                owners = [
                    member.id for member in self.network.members([node.id]) if member.id in self.lowered.parameters
                ]
                owners.sort(key=lambda one: one not in self.lowered.neurons)
                self.look(node=next(iter(owners), node.id), page=0, neuron=None)
            self.selection_changed.emit()

    @property
    def selected_nodes(self) -> list[Node]:
        return [node for node in self.network.shown.nodes if node.id in self.selection]

    @property
    def selected_node(self) -> Node | None:
        nodes = self.selected_nodes
        return nodes[0] if len(nodes) == 1 else None

    @property
    def problems(self) -> list[Problem]:
        """The network's own, then notices about how its training is going."""
        return [*self.lowered.problems, *(pictures.notices if (pictures := self.pictures) else ())]

    @property
    def shapes(self) -> dict[int, Shape]:
        """What each node or folded group gives."""
        shapes = self.lowered.shapes
        exits = {group.id: self.network.ends(group.id)[1] for group in self.network.groups}
        return shapes | {group: shapes[node] for group, node in exits.items() if node in shapes}

    def set_stage(self, stage: str | None) -> None:
        self.stage = stage
        self.stage_changed.emit()

    def want(self, picture: str, wanted: bool) -> None:
        self.look(wants=self.focus.wants | {picture} if wanted else self.focus.wants - {picture})

    def problem_at(self, node: int) -> Problem | None:
        return next(
            (problem for problem in self.problems if problem.node and self.network.hosts[problem.node] == node), None
        )

    def look(self, **changes: Any) -> None:
        focus = self.focus = dataclasses.replace(self.focus, **changes)
        self.tell(lambda live: live.look(focus))
        self.focus_changed.emit()

    def show_example(self, row: int) -> None:
        self.look(row=row, case=None)

    def next_example(self, by: int) -> None:
        if self.data and self.focus.row is not None:
            self.deeds["next example"] += 1
            _, rows, place = self.data.locate(self.focus.row)
            self.show_example(int(rows[(place + by) % len(rows)]))


class _Change(QUndoCommand):
    def __init__(self, words: str, forward: Callable[[], None], back: Callable[[], None]) -> None:
        super().__init__(words)
        self._forward = forward
        self._back = back

    def redo(self) -> None:
        self._forward()

    def undo(self) -> None:
        self._back()
