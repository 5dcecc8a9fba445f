"""The selected block's name, explanation, options and problem."""

import functools
from typing import Any

from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from neurowire.gui.document import Document
from neurowire.gui.panels.form import Form
from neurowire.gui.widgets import boxed, button, column, label, tip
from neurowire.network import edits
from neurowire.network.graph import LONGEST_NAME, Node
from neurowire.network.layer import counted
from neurowire.network.problems import Problem


class Inspector(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._node: Node | None = None
        self._problem: Problem | None = None
        self.name = QLineEdit(maxLength=LONGEST_NAME)
        self.name.setProperty("role", "title")
        self.name.setAccessibleName("Block's name")
        self.name.setToolTip(tip("The block's name. Click to rename it (F2)."))
        self.name.editingFinished.connect(self._rename)
        self._title, self._explanation = label(role="title"), label(role="muted", wrap=True)
        self.form, self.notice = Form([]), QWidget()
        self._column = column(self._title, self.name, self._explanation, self.form, self.notice, spacing=6)
        self.setLayout(self._column)
        document.selection_changed.connect(self._refresh)
        document.network_changed.connect(self._refresh)
        self._refresh()

    def start_renaming(self) -> None:
        self.name.setFocus()
        self.name.selectAll()

    def _refresh(self) -> None:
        document, before = self._document, self._node
        node = self._node = document.selected_node
        self.name.setVisible(node is not None)
        self._title.setVisible(node is None)
        if (node and node.id) != (before and before.id):
            targets = [target.name for target in document.preparation.targets]
            form = Form(node.layer.options() if node else [], {"target": targets})
            form.edited.connect(self._configure)
            self._replace(self.form, form)
            self.form = form
        self.form.setVisible(bool(self.form.fields))
        if node:
            self.name.setText(node.name)
            self.name.setCursorPosition(0)
            self._explanation.setText(node.layer.explanation())
            self.form.show_values(node.layer)
        else:
            self._describe_selection()
        self._show_problem(document.problem_at(node.id) if node else None)

    def _describe_selection(self) -> None:
        nodes, selection = self._document.selected_nodes, self._document.selection
        if nodes:
            title, words = (
                counted(len(nodes), "block"),
                "Drag to move them together, or copy, duplicate or delete them.",
            )
        elif selection:
            title, words = counted(len(selection), "wire"), "Press Delete to cut it, or add a block to put that on it."
        else:
            title, words = "Nothing selected", "Click a block to see what it does, change it and look at its weights."
        self._title.setText(title)
        self._explanation.setText(words)

    def _show_problem(self, problem: Problem | None) -> None:
        if problem or self._problem:
            parts: list[QWidget] = []
            if problem:
                parts = [label(problem.message, "problem" if problem.blocking else "note", wrap=True)]
                parts += [button(w, functools.partial(self._document.edit, w, fix)) for w, fix in problem.fixes.items()]
            for part in parts:
                part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            notice = boxed(column(*parts, spacing=4))
            self._replace(self.notice, notice)
            self.notice, self._problem = notice, problem
        self.notice.setVisible(problem is not None)

    def _replace(self, old: QWidget, new: QWidget) -> None:
        old.blockSignals(True)
        self._column.replaceWidget(old, new)
        old.hide()
        old.deleteLater()

    def _configure(self, option: str, value: Any) -> None:
        if node := self._node:
            self._document.edit(
                f"Change {node.name}", functools.partial(edits.configure, node=node.id, **{option: value})
            )

    def _rename(self) -> None:
        if (node := self._node) and self.name.isModified():
            self._document.edit("Rename", functools.partial(edits.rename, node=node.id, name=self.name.text()))
            self._refresh()
