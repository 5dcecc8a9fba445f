"""The Try it tab for a table or a short sequence: set the inputs, see the answer, and correct it."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QGridLayout, QSlider, QWidget

from neurowire.data.dataset import Dataset
from neurowire.explain.decision_maps import column_range
from neurowire.gui import hand_edits
from neurowire.gui.document import Document
from neurowire.gui.plots.panel import Panel
from neurowire.gui.refresher import Refresher
from neurowire.gui.tabs.answer_fields import AnswerFields
from neurowire.gui.tabs.training_tab import answers_plot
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
from neurowire.gui.widgets.number_box import NumberBox

MOST_SLIDERS = 64
NOTCHES = 200


class SlidersTab(QWidget):
    def __init__(self, document: Document, refresher: Refresher, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._document = document
        preparation = document.preparation
        data = document.data
        self.sliders: list[QSlider] = []
        self._scales: list[tuple[Any, Caption, int]] = []  # each slider's values, its readout and its column
        rows = QGridLayout()
        rows.setContentsMargins(0, 0, 8, 0)
        if data:
            self._add_sliders(rows, data)
        self.another = button(f"Another {data.noun if data else ''}", self._another, "link")
        self._inputs = Panel("Inputs", scrolling(boxed(column(rows, None))), self.another)

        self.answer = label(role="title", wrap=True)
        self._note = label(role="muted", wrap=True)
        self.truths: dict[str, Any] = {}
        self.tell: dict[str, QWidget] = {}
        self._corrected: set[str] = set()  # targets whose right answer has been typed
        fields = column()
        first = preparation.targets[0]
        if len(preparation.targets) == 1 and 0 < sum(7 + len(name) for name in first.class_names) <= 46:
            self.tell = {
                str(c): button(f"It is {c}", functools.partial(self._teach, {first.name: c}), "small")
                for c in first.classes
            }
        elif all(target.classes or len(target.scaling.scale) == 1 for target in preparation.targets if target.scaling):
            typed = AnswerFields(preparation.targets)
            fields.addWidget(typed)
            self.truths = typed.fields
            for name, field in self.truths.items():
                if isinstance(field, NumberBox):
                    field.valueChanged.connect(lambda _, name=name: self._corrected.add(name))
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
        self.setLayout(
            row(
                (self._inputs, 1),
                rule(True),
                (self._answer, 1),
                rule(True),
                (answers_plot(document, refresher), 1),
                spacing=0,
            )
        )
        if not data:
            for panel in (self._inputs, self._answer):
                panel.explain_empty("The project does not have its data, so there is no example to start from.")
        refresher.follow(self, lambda: document.snapshot, self._refresh, 0.05)

    def _add_sliders(self, rows: QGridLayout, data: Dataset) -> None:
        preparation = self._document.preparation
        for line, (*step, place) in zip(range(MOST_SLIDERS), np.ndindex(preparation.given_shape), strict=False):
            low, high = column_range(data, place)
            whole = high - low <= 5 * NOTCHES and not (data.x[data.split.training[:500], ..., place] % 1 > 0).any()
            values = (
                np.arange(
                    max(low, 0) if preparation.features and preparation.features[place].kind == "category" else low,
                    high + 1,
                )
                if whole
                else np.linspace(low, high, NOTCHES + 1)
            )
            name = Caption(preparation.column_names[place] + "".join(f", step {one + 1}" for one in step), "muted")
            slider = QSlider(Qt.Orientation.Horizontal)
            readout = Caption()
            slider.setMaximum(len(values) - 1)
            slider.setPageStep(max(1, len(values) // 10))
            slider.setAccessibleName(name.text())
            slider.valueChanged.connect(functools.partial(self._slide, line))
            self.sliders.append(slider)
            self._scales.append((values, readout, place))
            for across, (widget, stretch) in enumerate(
                ((name, 4), (slider, 4), (readout, 3 if preparation.features else 2))
            ):
                rows.addWidget(widget, line, across)
                rows.setColumnStretch(across, stretch)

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
            self._document.look(case=data.x[row]) if data.only_added else self._document.show_example(row)

    def _teach(self, answers: dict[str, Any]) -> None:
        data = self._document.data
        is_new_case = bool(data and not data.is_logic)  # a truth table has every case
        hand_edits.teach(self._document, self, self._example, answers, keep=is_new_case)
        self._corrected.clear()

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
            slider.setEnabled(bool(document.preparation.features) or not np.isnan(value))  # past a short sequence's end
            if snapshot.focus is document.focus and not slider.isSliderDown() and not np.isnan(value):
                with QSignalBlocker(slider):
                    slider.setValue(int(np.abs(values - value).argmin()))
        self._inputs.caption.setText("your own values" if snapshot.row is None else data.describe(snapshot.row).lower())
        if document.lowered.blocker:
            self._answer.explain_empty("Wire the network through to an Output, and its answer will appear here.")
            return
        self._answer.explain_empty(None)
        said = {
            answer.target: answer.target.words_for(snapshot.insides[answer.node], document.settings.cut(answer.target))
            for answer in document.lowered.answers
        }
        self.answer.setText(
            "\n".join(f"{target.name}: {', '.join(filter(None, words))}" for target, words in said.items())
        )
        for answer in document.lowered.answers:
            if (
                isinstance(field := self.truths.get(answer.target.name), NumberBox)
                and answer.target.name not in self._corrected
            ):
                field.show_value(float(f"{snapshot.insides[answer.node][0]:.4g}"))
        fair = not data.is_held_out(self._example)
        for one in self.tell.values():
            one.setEnabled(fair)
        self._note.setText(
            ("Tell it the right answer, and it learns from this one case." if self.tell else "")
            if fair
            else "This row is held out, so it must not learn from it. Move a slider, or take another."
        )
        count = len(data.added[0])
        self.only.setVisible(count > 0)
        self.only.setChecked(data.only_added)
        self.only.setText(f"Train only on my own examples ({count:,})")
