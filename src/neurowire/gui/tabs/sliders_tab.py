"""The Try it tab for a table or a sequence: set the inputs, see the answer, and correct it."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QWidget

from neurowire.arrays import Array
from neurowire.explain.extrapolation import caution_about
from neurowire.gui import hand_edits, theme
from neurowire.gui.document import Document
from neurowire.gui.kinds import data_display
from neurowire.gui.plots.panel import Panel
from neurowire.gui.refresher import Refresher
from neurowire.gui.tabs.answer_fields import AnswerFields
from neurowire.gui.tabs.inputs.editor import ExampleEditor
from neurowire.gui.tabs.inputs.fields import has_long_names
from neurowire.gui.tabs.training_tab import side_plot
from neurowire.gui.widgets.answer_field import AnswerField
from neurowire.gui.widgets.controls import (
    action_button,
    boxed,
    button,
    column,
    label,
    row,
    scrolling,
    tip,
)
from neurowire.gui.widgets.splitter import side_by_side

ROOM_FOR_BUTTONS = 46  # letters, of which each button's words and edges take 7 beside its answer


class SlidersTab(QWidget):
    def __init__(self, document: Document, refresher: Refresher, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._document = document
        preparation = document.preparation
        data = document.data
        self._has_long_names = has_long_names(preparation)
        self.editor = data_display(preparation).editor(preparation, data) if data else ExampleEditor()
        self.editor.edited.connect(self._try)
        self.another = button(f"Another {data.noun if data else ''}", self._another, "link")
        self._inputs = Panel("Inputs", scrolling(self.editor), self.another)

        self.answer = label(role="title", wrap=True)
        self.caution = label(role="note", wrap=True)
        self.caution.hide()
        self._note = label(role="muted", wrap=True)
        self.truths: dict[str, AnswerField] = {}
        self.tell: dict[str, QWidget] = {}
        fields = column()
        first = preparation.targets[0]
        letters = sum(7 + len(str(answer)) for answer in first.answer_choices)
        if len(preparation.targets) == 1 and 0 < letters <= ROOM_FOR_BUTTONS / theme.scale:
            for answer in first.answer_choices:
                teach = functools.partial(self._teach, {first.name: answer})
                self.tell[str(answer)] = button(f"It is {answer}", teach, "small")
        elif all(target.is_one_value for target in preparation.targets):
            typed = AnswerFields(preparation.targets)
            fields.addWidget(label("The right answer", "muted"))
            fields.addWidget(typed)
            self.truths = typed.fields
            self.tell = {"": button("Learn from this", lambda: self._teach(typed.answers()), "small")}
        self.only = QCheckBox()
        self.only.clicked.connect(self._train_on_mine)
        self.only.setToolTip(tip("Leave out the rows that came with the data, so that it learns your taste alone."))
        body = column(
            self.answer,
            self.caution,
            fields,
            row(*self.tell.values(), None, spacing=4),
            self._note,
            self.only,
            row(action_button(actions["score"], "link"), None),
            None,
            spacing=5,
        )
        self._answer = Panel("Its answer", scrolling(boxed(body)))
        plot = side_plot(document, refresher, 2)
        self.setLayout(
            row(side_by_side("try it", (self._inputs, 3 if self._has_long_names else 2), (self._answer, 2), *plot))
        )
        if not data:
            for panel in (self._inputs, self._answer):
                panel.explain_empty("The project does not have its data, so there is no example to start from.")
        refresher.follow(self, lambda: document.snapshot, self._refresh, 0.05)

    @property
    def _example(self) -> Any:
        focus = self._document.focus
        data = self._document.data
        return focus.case if focus.case is not None or not data else data.x[focus.row]

    def _try(self, example: Array) -> None:
        self._document.look(case=example)
        self._document.deeds["slide"] += 1
        self.editor.show_example(example)  # at once, so that the next change starts from this one

    def _another(self) -> None:
        """A training row of the original data, since learning from a held-out one would spoil it."""
        if data := self._document.data:
            rows = (data.original or data).split.training
            row = int(np.random.default_rng().choice(rows))
            if data.only_added:
                self._document.look(case=data.x[row])
            else:
                self._document.show_example(row)

    def _teach(self, answers: dict[str, Any]) -> None:
        data = self._document.data
        is_new_case = bool(data and not data.is_logic)  # a truth table has every case
        hand_edits.teach(self._document, self, self._example, answers, keep=is_new_case)
        for field in self.truths.values():
            field.is_corrected = False

    def _train_on_mine(self, only: bool) -> None:
        if data := self._document.data:
            self._document.look(case=self._example)
            self._document.change_data("Choose the examples", data.with_added(*data.added, only))

    def _refresh(self) -> None:
        document = self._document
        snapshot = self._document.snapshot
        data = self._document.data
        if not (snapshot and data) or snapshot.example is None:
            return
        if snapshot.focus is document.focus:
            self.editor.show_example(snapshot.example)
        self._inputs.caption.setText("your own values" if snapshot.row is None else data.describe(snapshot.row).lower())
        if document.lowered.blocker:
            self._answer.explain_empty("Wire the network through to an Output, and its answer will appear here.")
            return
        self._answer.explain_empty(None)
        lines = []
        for answer in document.lowered.answers:
            target = answer.target
            said = snapshot.said[answer.node]
            words = target.words_for(said, document.settings.cut(target))
            lines.append(f"{target.name}: {', '.join(filter(None, words))}")
            if target.name in self.truths:
                is_known = snapshot.row is not None and target.name in data.targets
                self.truths[target.name].suggest(said, data.targets[target.name][snapshot.row] if is_known else None)
        self.answer.setText("\n".join(lines))
        self.caution.setText(
            caution_about(snapshot.example, data, document.preparation) if snapshot.row is None else ""
        )
        self.caution.setVisible(bool(self.caution.text()))
        members = document.settings.members
        self._answer.caption.setText(f"the average of {members} members" if members > 1 else "")
        fair = not data.is_held_out(self._example)
        for one in self.tell.values():
            one.setEnabled(fair)
        if fair:
            self._note.setText("Tell it the right answer, and it learns from this one case." if self.tell else "")
        else:
            self._note.setText("This row is held out, so it must not learn from it. Change it, or take another.")
        count = len(data.added[0])
        self.only.setVisible(count > 0)
        self.only.setChecked(data.only_added)
        self.only.setText(f"Train only on my own examples ({count:,})")
