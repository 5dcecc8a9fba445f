"""The Try it tab for a table or a short sequence: set the inputs, see the answer, and correct it."""

import functools
import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QGridLayout, QSlider, QWidget

from neurowire.arrays import Array
from neurowire.data.dataset import Dataset
from neurowire.explain.decision_maps import column_range
from neurowire.gui import hand_edits
from neurowire.gui.document import Document
from neurowire.gui.kinds import data_display
from neurowire.gui.plots.panel import Panel
from neurowire.gui.refresher import Refresher
from neurowire.gui.tabs.answer_fields import AnswerFields
from neurowire.gui.tabs.step_words import input_name
from neurowire.gui.tabs.training_tab import side_plot
from neurowire.gui.widgets.answer_field import AnswerField
from neurowire.gui.widgets.controls import (
    Caption,
    action_button,
    boxed,
    button,
    column,
    label,
    row,
    rule,
    scrolling,
    tip,
)

MOST_SLIDERS = 64
NOTCHES = 200
LONG_NAME = 14  # letters
ROOM_FOR_BUTTONS = 46  # letters, of which each button's words and edges take 7 beside its answer


class SlidersTab(QWidget):
    def __init__(self, document: Document, refresher: Refresher, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._document = document
        preparation = document.preparation
        data = document.data
        self.sliders: list[QSlider] = []
        self._scales: list[tuple[Any, Caption, int]] = []  # each slider's values, its readout and its column
        self._has_long_names = any(len(name) > LONG_NAME for name in preparation.column_names)
        rows = QGridLayout()
        rows.setContentsMargins(0, 0, 8, 0)
        if data:
            self._add_sliders(rows, data)
        self.another = button(f"Another {data.noun if data else ''}", self._another, "link")
        self._inputs = Panel("Inputs", scrolling(boxed(column(rows, None))), self.another)

        self.answer = label(role="title", wrap=True)
        self._note = label(role="muted", wrap=True)
        self.truths: dict[str, AnswerField] = {}
        self.tell: dict[str, QWidget] = {}
        fields = column()
        first = preparation.targets[0]
        letters = sum(7 + len(str(answer)) for answer in first.answer_choices)
        if len(preparation.targets) == 1 and 0 < letters <= ROOM_FOR_BUTTONS:
            for answer in first.answer_choices:
                teach = functools.partial(self._teach, {first.name: answer})
                self.tell[str(answer)] = button(f"It is {answer}", teach, "small")
        elif all(target.is_one_value for target in preparation.targets):
            typed = AnswerFields(preparation.targets)
            fields.addWidget(typed)
            self.truths = typed.fields
            self.tell = {"": button("Learn from this", lambda: self._teach(typed.answers()), "small")}
        self.only = QCheckBox()
        self.only.clicked.connect(self._train_on_mine)
        self.only.setToolTip(tip("Leave out the rows that came with the data, so that it learns your taste alone."))
        body = column(
            self.answer,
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
            row((self._inputs, 3 if self._has_long_names else 2), rule(True), (self._answer, 2), *plot, spacing=0)
        )
        if not data:
            for panel in (self._inputs, self._answer):
                panel.explain_empty("The project does not have its data, so there is no example to start from.")
        refresher.follow(self, lambda: document.snapshot, self._refresh, 0.05)

    def _add_sliders(self, rows: QGridLayout, data: Dataset) -> None:
        preparation = self._document.preparation
        readout_stretch = data_display(preparation).readout_stretch
        name_stretch = 8 if self._has_long_names else 4
        for line, place in enumerate(itertools.islice(np.ndindex(preparation.given_shape), MOST_SLIDERS)):
            values = self._notches(data, place[-1])
            name = Caption(input_name(preparation, place), "muted", Qt.TextElideMode.ElideMiddle)
            slider = QSlider(Qt.Orientation.Horizontal)
            readout = Caption()
            slider.setMaximum(len(values) - 1)
            slider.setPageStep(max(1, len(values) // 10))
            slider.setAccessibleName(name.text())
            slider.valueChanged.connect(functools.partial(self._slide, line))
            self.sliders.append(slider)
            self._scales.append((values, readout, place[-1]))
            for across, (widget, stretch) in enumerate(((name, name_stretch), (slider, 4), (readout, readout_stretch))):
                rows.addWidget(widget, line, across)
                rows.setColumnStretch(across, stretch)

    def _notches(self, data: Dataset, place: int) -> Array:
        """The values that a slider can give to a column."""
        low, high = column_range(data, place)
        has_fractions = (data.x[data.split.training[:500], ..., place] % 1 > 0).any()
        if has_fractions or high - low > 5 * NOTCHES:
            return np.linspace(low, high, NOTCHES + 1)
        if self._document.preparation.column_kind(place) == "category":
            low = max(low, 0)
        return np.arange(low, high + 1)

    @property
    def _example(self) -> Any:
        focus = self._document.focus
        data = self._document.data
        return focus.case if focus.case is not None or not data else data.x[focus.row]

    def _slide(self, line: int, notch: int) -> None:
        example = self._example.astype(float)
        example.flat[line] = self._scales[line][0][notch]
        self._document.look(case=example)
        self._document.deeds["slide"] += 1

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
        for slider, (values, readout, place), value in zip(
            self.sliders, self._scales, snapshot.example.flat, strict=False
        ):
            readout.setText(document.preparation.words(place, value, 3))
            is_past_the_end = document.preparation.has_lengths and np.isnan(value)
            slider.setEnabled(not is_past_the_end)
            if snapshot.focus is document.focus and not slider.isSliderDown() and not np.isnan(value):
                with QSignalBlocker(slider):
                    slider.setValue(int(np.abs(values - value).argmin()))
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
                self.truths[target.name].suggest(said)
        self.answer.setText("\n".join(lines))
        members = document.settings.members
        self._answer.caption.setText(f"the average of {members} members" if members > 1 else "")
        fair = not data.is_held_out(self._example)
        for one in self.tell.values():
            one.setEnabled(fair)
        if fair:
            self._note.setText("Tell it the right answer, and it learns from this one case." if self.tell else "")
        else:
            self._note.setText("This row is held out, so it must not learn from it. Move a slider, or take another.")
        count = len(data.added[0])
        self.only.setVisible(count > 0)
        self.only.setChecked(data.only_added)
        self.only.setText(f"Train only on my own examples ({count:,})")
