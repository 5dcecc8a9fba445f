"""The open project, as the window sees it: the network being edited, its undo list, and what is selected."""

import dataclasses
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from neurowire.errors import NeurowireError
from neurowire.gui.engine_thread import EngineThread
from neurowire.network.graph import Network, Node
from neurowire.network.lowering import Lowered
from neurowire.network.problems import Edit, Problem
from neurowire.project.live import Focus, Live, Pictures, Status
from neurowire.project.project import Project


class Document(QObject):
    """Everything here is immutable or its own. The project itself belongs to the engine's thread."""

    network_changed = Signal()
    settings_changed = Signal()
    selection_changed = Signal()
    focus_changed = Signal()
    complained = Signal(str)

    def __init__(self, project: Project, engine: EngineThread) -> None:
        super().__init__()
        self.title, self.path, self.data = project.title, project.path, project.data
        self.network, self.settings, self.preparation = project.network, project.settings, project.model.preparation
        self.lowered = Lowered(self.network, self.preparation, self.settings.batch_size)
        self.undo_stack = QUndoStack(self)
        self.selection: frozenset[int] = frozenset()  # ids of nodes and wires
        self.generation = 0  # goes up when an edit changes what the network computes
        self.focus = Focus()
        self._next_id = self.network.next_id
        self._engine, self._live = engine, Live(project)
        self._saved = self.network, self.settings, 0
        live = self._live
        engine.send(lambda: setattr(engine, "live", live))
        if self.data:
            self.look(row=int(np.concatenate([self.data.split.validation, self.data.split.training])[0]))

    @property
    def status(self) -> Status:
        return self._live.status

    @property
    def pictures(self) -> Pictures | None:
        """None while the engine has yet to catch up with an edit."""
        pictures = self._live.pictures
        return pictures if pictures.generation == self.generation else None

    @property
    def predictions(self) -> object:
        """Something that is a new object whenever the validation predictions are, or the reason that there are none."""
        pictures = self.pictures
        return pictures and (pictures.predictions or pictures)

    @property
    def is_warming_up(self) -> bool:
        return (
            not self._engine.warm and not self._live.pictures.insides and bool(self.lowered.values) and bool(self.data)
        )

    @property
    def is_modified(self) -> bool:
        return self.status.running or self._saved != (self.network, self.settings, self.status.revision)

    def tell(self, command: Callable[[Live], object]) -> None:
        live = self._live
        self._engine.send(lambda: command(live))

    def ask(self, question: Callable[[Live], Any]) -> Any:
        live = self._live
        return self._engine.ask(lambda: question(live))

    def save(self, path: Path) -> None:
        network, settings = self.network, self.settings
        self._saved = network, settings, self.ask(lambda live: live.save(path))
        self.path = path

    def edit(self, words: str, change: Edit, select_new: bool = False) -> bool:
        """Apply an edit as one undo step, or complain if it is not allowed."""
        # An id is never used twice, even after an undo: a new block must not inherit an old one's weights.
        before = self.network if self.network.next_id == self._next_id else self.network.changed(next_id=self._next_id)
        try:
            after = change(before)
        except NeurowireError as error:
            self.complained.emit(str(error))
            return False
        if after != before:
            self._next_id = after.next_id
            self.undo_stack.push(_Change(words, self._show, self.network, after))
            if select_new:
                self.select(node.id for node in after.nodes if node.id not in before)
        return True

    def change_settings(self, **changes: Any) -> None:
        before, self.settings = self.settings, self.settings.changed(**changes)
        self._sync(relower=before.batch_size != self.settings.batch_size)
        self.settings_changed.emit()

    def _show(self, network: Network) -> None:
        before, self.network = self.network, network
        self.generation += not network.computes_like(before)
        self._sync(relower=True)
        self.select(self.selection)

    def _sync(self, relower: bool) -> None:
        network, settings, generation = self.network, self.settings, self.generation
        self.tell(lambda live: live.edit(network, settings, generation))
        if relower:
            self.lowered = Lowered(network, self.preparation, settings.batch_size)
            self.network_changed.emit()

    def select(self, ids: Iterable[int]) -> None:
        wires = {wire.id for wire in self.network.wires}
        selection = frozenset(one for one in ids if one in self.network or one in wires)
        if selection != self.selection:
            self.selection = selection
            if node := self.selected_node:
                self.look(node=node.id, page=0)
            self.selection_changed.emit()

    @property
    def selected_nodes(self) -> list[Node]:
        return [node for node in self.network.nodes if node.id in self.selection]

    @property
    def selected_node(self) -> Node | None:
        nodes = self.selected_nodes
        return nodes[0] if len(nodes) == 1 else None

    def problem_at(self, node: int) -> Problem | None:
        return next((problem for problem in self.lowered.problems if problem.node == node), None)

    def look(self, **changes: Any) -> None:
        focus = self.focus = dataclasses.replace(self.focus, **changes)
        self.tell(lambda live: live.look(focus))
        self.focus_changed.emit()

    def show_example(self, row: int) -> None:
        self.look(row=row, drawing=None)

    def next_example(self, by: int) -> None:
        if self.data and self.focus.row is not None:
            _, rows, place = self.data.split.locate(self.focus.row)
            self.show_example(int(rows[(place + by) % len(rows)]))


class _Change(QUndoCommand):
    def __init__(self, words: str, show: Callable[[Network], None], before: Network, after: Network) -> None:
        super().__init__(words)
        self._show, self._before, self._after = show, before, after

    def redo(self) -> None:
        self._show(self._after)

    def undo(self) -> None:
        self._show(self._before)
