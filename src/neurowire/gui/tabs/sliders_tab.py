"""The Try it tab for a table or a sequence: set the inputs, see the answer, and correct it. It needs no data."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PySide6.QtGui import QAction, QHideEvent, QShowEvent
from PySide6.QtWidgets import QCheckBox, QLabel, QWidget

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset
from neurowire.exchange.form.answers import CaseAnswer, plain_answer
from neurowire.gui import hand_edits, theme
from neurowire.gui.document import Document
from neurowire.gui.kinds import data_display
from neurowire.gui.plots.panel import Panel
from neurowire.gui.refresher import Refresher
from neurowire.gui.tabs.answer_fields import AnswerFields
from neurowire.gui.tabs.inputs.case_views import PUSHES, CaseViews
from neurowire.gui.tabs.inputs.fields import has_long_names
from neurowire.gui.tabs.training_tab import PLOTS, side_plot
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
from neurowire.wording import listed

ROOM_FOR_BUTTONS = 46  # letters, of which each button's words and edges take 7 beside its answer


class SlidersTab(QWidget):
    def __init__(self, document: Document, refresher: Refresher, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._document = document
        preparation = document.preparation
        data = document.data
        choices = document.source.reference.choices if document.source else Choices()
        self.editor = data_display(preparation).editor(preparation, data, choices)
        self.editor.edited.connect(self._try)
        self.editor.unread_changed.connect(self._show_answer)
        self.another = button(f"Another {data.noun}" if data else "Reset", self._another, "link")
        self._inputs = Panel("Inputs", scrolling(self.editor), self.another)

        self.answer = label(role="title", wrap=True)
        self.detail = label(wrap=True)
        self.detail.hide()
        self.caution = label(role="note", wrap=True)
        self.caution.hide()
        self._note = label(role="muted", wrap=True)
        self.truths: dict[str, AnswerField] = {}
        self.tell: dict[str, QWidget] = {}
        fields = column()
        first = preparation.targets[0]
        letters = sum(7 + len(str(answer)) for answer in first.answer_choices)
        if data and len(preparation.targets) == 1 and 0 < letters <= ROOM_FOR_BUTTONS / theme.scale:
            for answer in first.answer_choices:
                teach = functools.partial(self._teach, {first.name: answer})
                self.tell[str(answer)] = button(f"It is {answer}", teach, "small")
        elif data and all(target.is_one_value for target in preparation.targets):
            typed = AnswerFields(preparation.targets)
            fields.addWidget(label("The right answer", "muted"))
            fields.addWidget(typed)
            self.truths = typed.fields
            self.tell = {"": button("Learn from this", lambda: self._teach(typed.answers()), "small")}
        self.only = QCheckBox()
        self.only.hide()
        self.only.clicked.connect(self._train_on_mine)
        self.only.setToolTip(tip("Leave out the rows that came with the data, so that it learns your taste alone."))
        links = [row(action_button(actions["score"], "link"), None)]
        if self.editor.is_a_form:
            links.append(row(action_button(actions["export html"], "link", "Save as a form for a colleague…"), None))
        body = column(
            self.answer,
            self.detail,
            self.caution,
            fields,
            row(*self.tell.values(), None, spacing=4),
            self._note,
            self.only,
            column(*links, spacing=0),
            None,
            spacing=5,
        )
        self._answer = Panel("Its answer", scrolling(boxed(body)))
        self.views = self._beside_the_form(refresher) if self.editor.is_a_form else None
        plot = [(self.views, 2)] if self.views else side_plot(document, refresher, 2)
        inputs = self._inputs, 3 if has_long_names(preparation) and not self.views else 2
        self.setLayout(row(side_by_side("try it", inputs, (self._answer, 2), *plot)))
        refresher.follow(self, lambda: document.snapshot, self._refresh, 0.05)

    def _beside_the_form(self, refresher: Refresher) -> CaseViews:
        """An example that came with the app opens on its map, which a beginner has met on the Training tab."""
        document = self._document
        name = data_display(document.preparation).side_plot
        assert name
        if name == "map" and not document.data:
            return CaseViews({}, PUSHES)
        is_an_example = bool(document.source and document.source.reference.is_shipped)
        has_one_column = len(document.preparation.source_names) == 1  # and so only one push
        first = name.capitalize() if is_an_example or has_one_column else PUSHES
        return CaseViews({name.capitalize(): PLOTS[name](document, refresher)}, first)

    def showEvent(self, event: QShowEvent) -> None:
        document = self._document
        if not document.data and document.focus.case is None:
            document.look(case=self.editor.start)
        if self.views:
            document.want("form", True)

    def hideEvent(self, event: QHideEvent) -> None:
        if self.views and "form" in self._document.focus.wants:
            self._document.want("form", False)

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
        self.editor.forget_typing()
        data = self._document.data
        if not data:
            self._document.look(case=self.editor.start)
            return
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
        snapshot = document.snapshot
        if not snapshot or snapshot.example is None:
            return
        if snapshot.focus is document.focus:
            self.editor.show_example(snapshot.example)
        self._inputs.caption.setText(self._whose(snapshot.example, snapshot.row))
        self._show_answer()

    def _whose(self, example: Array, row: int | None) -> str:
        data = self._document.data
        if data and row is not None:
            return data.describe(row).lower()
        is_the_start = not data and np.array_equal(example, self.editor.start, equal_nan=True)
        return "a typical case" if is_the_start else "your own values"

    def _why_no_answer(self) -> str | None:
        if self._document.lowered.blocker:
            return "Wire the network through to an Output, and its answer will appear here."
        unread = self.editor.unread
        return f"There is no answer until you correct {listed(unread)}." if unread else None

    def _show_answer(self) -> None:
        document = self._document
        snapshot = document.snapshot
        obstacle = self._why_no_answer()
        self._answer.explain_empty(obstacle)
        if obstacle and self.views:
            self.views.show_answers((), "Once there is an answer, this shows what led to it.")
        if obstacle or not snapshot or snapshot.example is None or (self.views and not snapshot.case_answers):
            return
        if self.views:
            self.views.show_answers(snapshot.case_answers)
        answers = snapshot.case_answers or [
            plain_answer(one.target, snapshot.said[one.node], document.settings.cut(one.target))
            for one in document.lowered.answers
        ]
        self.answer.setText("\n".join(f"{answer.target.name}: {answer.words}" for answer in answers))
        notes = [(f"{one.target.name}: " if len(answers) > 1 else "") + one.note for one in answers if one.note]
        _say(self.detail, "\n".join([*notes, *dict.fromkeys(one.remark for one in answers if one.remark)]))
        is_checked = snapshot.row is None or self.editor.is_a_form
        _say(self.caution, self.editor.caution_about(snapshot.example) if is_checked else "")
        members = document.settings.members
        whose = ["the final model"] if snapshot.is_the_final_model else []
        self._answer.caption.setText(", ".join([*whose, f"the average of {members} members"] if members > 1 else whose))
        if document.data:
            self._offer_to_teach(document.data, answers, snapshot.row)

    def _offer_to_teach(self, data: Dataset, answers: Sequence[CaseAnswer], row: int | None) -> None:
        for answer in answers:
            name = answer.target.name
            if name in self.truths:
                is_known = row is not None and name in data.targets
                self.truths[name].suggest(answer.said, data.targets[name][row] if is_known else None)
        fair = not data.is_held_out(self._example)
        for one in self.tell.values():
            one.setEnabled(fair)
        if not self.tell:
            self._note.setText("")
        elif fair:
            self._note.setText("Tell it the right answer, and it learns from this one case.")
        else:
            self._note.setText("This row is held out, so it must not learn from it. Change it, or take another.")
        count = len(data.added[0])
        self.only.setVisible(count > 0)
        self.only.setChecked(data.only_added)
        self.only.setText(f"Train only on my own examples ({count:,})")


def _say(place: QLabel, words: str) -> None:
    place.setText(words)
    place.setVisible(bool(words))
