"""The selection's name, explanation, problem, options and weights."""

import functools
from collections.abc import Collection, Mapping
from typing import Any

from PySide6.QtCore import QEvent
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from neurowire.gui.canvas.editing import Editing
from neurowire.gui.panels import weight_editor
from neurowire.gui.panels.previews import Previews
from neurowire.gui.widgets.controls import Slot, action_button, boxed, column, explained, label, row, tip
from neurowire.gui.widgets.curtain import Curtain
from neurowire.gui.widgets.form import Form
from neurowire.gui.widgets.number_box import is_for_the_network
from neurowire.gui.widgets.wrapped_button import WrappedButton
from neurowire.network import edits
from neurowire.network.graph import LONGEST_NAME, Network, Node
from neurowire.network.layers import Column, Dense, Input, Neuron
from neurowire.network.parameters import Owner
from neurowire.network.problems import Problem
from neurowire.wording import counted


class _Name(QLineEdit):
    def event(self, event: QEvent) -> bool:
        return is_for_the_network(event, self) or super().event(event)


def _kinds_by_id(nodes: list[Node]) -> list[tuple[int, type]]:
    """Another run's network may give the same id to another kind of block."""
    return [(node.id, type(node.layer)) for node in nodes]


class Inspector(QWidget):
    def __init__(self, editing: Editing, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        document = self._document = editing.document
        self._editing = editing
        self._nodes: list[Node] = []  # those that the form edits: the selection, if it is all of one kind
        self._problem: Problem | None = None
        self._typed: object = None
        self._only: Collection[str] | None = None
        self._curtain = Curtain(self)
        self.name = _Name(maxLength=LONGEST_NAME)
        self.name.setProperty("role", "title")
        self.name.setAccessibleName("Block's name")
        self.name.setToolTip(tip("The block's name. Click to rename it (F2)."))
        self.name.editingFinished.connect(self._rename)
        self._title = label(role="title")
        self._explanation = label(role="muted", wrap=True)
        self._form = Slot()
        self.notice = Slot()
        self.weights = Slot()
        self.previews = Previews()
        words = {
            "inside": "Look inside",
            "split": "Split",
            "group": "Group into a layer",
            "silence": "Silence",
            "fold": "Fold",
            "unfold": "Open",
            "ungroup": "Ungroup",
            "freeze": "Freeze",
            "choose data": "Choose the data…",
        }
        self.buttons = {name: action_button(actions[name], "small", text) for name, text in words.items()}
        self.heading = row((self._title, 1), (self.name, 1), spacing=2)
        buttons = row(*self.buttons.values(), None, spacing=4)
        parts = self.heading, self._explanation, self.notice, buttons, self.weights, self._form, self.previews
        self.setLayout(column(*parts, None, spacing=6, margins=(12, 6, 8, 8)))
        document.selection.changed.connect(self._refresh)
        document.network_changed.connect(self._refresh)
        self._refresh()

    @property
    def form(self) -> Form:
        form: Form = self._form.content
        return form

    def show_only(self, names: Collection[str] | None) -> None:
        """Of the options, the buttons, and "about", "weights", "bias", "lock" and "preview". None brings all back."""
        if names != self._only:
            self._only = names
            self._leave_out_the_rest()

    def parts(self, name: str) -> list[QWidget]:
        """The widgets that one of those names stands for."""
        editor = self.weights.content
        if name in self.form.fields:
            return [self.form.titles[name], self.form.fields[name]]
        if name in ("weights", "bias", "lock"):
            return editor.parts(name) if editor else []
        others = {"name": self.name, "about": self._explanation, "preview": self.previews, **self.buttons}
        return [others[name]] if name in others else []

    def _leave_out_the_rest(self) -> None:
        only = self._only
        self.form.show_only(only)
        if only is None:
            self._curtain.cover()
            return
        names = ["weights", "bias", "lock", "preview", *self.buttons]
        if self._document.selection.node:  # otherwise it says what to click
            names.append("about")
        self._curtain.cover(part for name in names if name not in only for part in self.parts(name))

    def start_renaming(self) -> None:
        self.name.setFocus()
        self.name.selectAll()

    def start_typing(self, owner: Owner) -> None:
        if self.weights.content and (box := self.weights.content.boxes.get((owner, 0))):
            box.setFocus()
            box.selectAll()

    def _refresh(self) -> None:
        document = self._document
        before = self._nodes
        selected = self._document.selection.nodes
        nodes = self._nodes = selected if len({type(node.layer) for node in selected}) == 1 else []
        node = document.selection.node
        self.name.setVisible(node is not None)
        self._title.setVisible(node is None)
        if _kinds_by_id(nodes) != _kinds_by_id(before) or not self._form.content:
            preparation = document.preparation
            choices = {"target": [target.name for target in preparation.targets], "column": preparation.input_names}
            choices["text"] = [text.name for text in getattr(preparation, "texts", {}).values()]
            self._form.hold(Form(nodes[0].layer.options() if nodes else [], choices if node else {}))
            self.form.edited.connect(self._configure)
        self._form.setVisible(bool(self.form.fields))
        if nodes:
            self.form.show_values(nodes[0].layer)
        if node:
            self.name.setText(node.name)
            self.name.setCursorPosition(0)
            self._explanation.setText(node.layer.explanation())
        else:
            self._describe_selection()
        self._explanation.setToolTip(explained(self._explanation.text()))
        self._show_buttons(selected)
        neurons = document.lowered.neurons.get(nodes[0].id) if nodes else None
        self.previews.setVisible(neurons is not None)
        if neurons:
            self.previews.show_choices(neurons.activation, document.lowered.parameters[nodes[0].id][0])
        typed = weight_editor.editable(document)
        if (
            key := [(p.owner, p.shape) for p in typed] + [n.name for n in document.network.nodes if typed]
        ) != self._typed:
            self._typed = key
            self.weights.hold(weight_editor.editor_for(document, typed))
        self._leave_out_the_rest()
        self.show_live()

    def show_live(self) -> None:
        if self.weights.content:
            self.weights.content.refresh()
        node = self._document.selection.node
        focus = self._document.focus
        self.buttons["inside"].setText("Close" if node and node.id in focus.opened else "Look inside")
        if (problem := self._document.problem_at(node.id) if node else None) != self._problem:
            self._problem = problem
            self.notice.hold(self._notice(problem) if problem else None)

    def _show_buttons(self, selected: list[Node]) -> None:
        kinds = {type(node.layer) for node in selected}
        members = self._document.network.members(node.id for node in selected)
        folded = len(selected) == 1 and selected[0].id not in self._document.network
        learning = [not node.layer.is_frozen for node in members if node.layer.can_freeze]
        self.buttons["freeze"].setText("Freeze" if any(learning) else "Unfreeze")
        shown = {
            "inside": kinds == {Dense} or (len(selected) == 1 and not folded),
            "split": kinds == {Dense} and len(selected) == 1,
            "group": kinds == {Neuron} and len(selected) > 1,
            "silence": bool(kinds) and kinds <= {Dense, Neuron},
            "fold": kinds != {Neuron}
            and not folded
            and (len(selected) > 1 or (any(node.group for node in members) and kinds != {Dense})),
            "choose data": kinds in ({Input}, {Column}) or not self._document.selection.ids,
            "unfold": folded,
            "ungroup": folded,
            "freeze": bool(learning) and (folded or len(kinds) > 1),
        }
        for name, one in self.buttons.items():
            one.setVisible(shown[name])
        self.buttons["silence"].setText("Unsilence" if all(node.silenced for node in selected) else "Silence")

    def _describe_selection(self) -> None:
        nodes = self._document.selection.nodes
        selection = self._document.selection.ids
        if nodes:
            title = counted(len(nodes), "block")
            words = "Drag to move them together, or copy, duplicate or delete them."
        elif selection:
            title = counted(len(selection), "wire")
            words = "Press Delete to cut it, or add a block to put that on it."
        else:
            title = "Nothing selected"
            words = "Click a block to see what it does, change it and look at its weights."
        self._title.setText(title)
        self._explanation.setText(words)

    def _notice(self, problem: Problem) -> QWidget:
        parts: list[QWidget] = [label(problem.message, "problem" if problem.blocking else "note", wrap=True)]
        parts += [
            WrappedButton(words, functools.partial(self._editing.apply_fix, words, fix))
            for words, fix in problem.fixes.items()
        ]
        for part in parts:
            policy = part.sizePolicy()
            policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
            part.setSizePolicy(policy)
        return boxed(column(*parts, spacing=4))

    def _configure(self, option: str, value: Any) -> None:
        nodes = self._nodes

        def change(network: Network) -> Network:
            for node in nodes:
                network = edits.configure(network, node.id, **{option: value})
            return network

        if nodes and not self._editing.configure(f"Change {nodes[0].name}", change):
            self._refresh()

    def _rename(self) -> None:
        if len(self._nodes) == 1 and self.name.isModified():
            self._editing.configure(
                "Rename", functools.partial(edits.rename, node=self._nodes[0].id, name=self.name.text())
            )
            self._refresh()
