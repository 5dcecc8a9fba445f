"""Giving an answer to a row that has none."""

import functools
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QKeySequence, QShortcut
from PySide6.QtWidgets import QGridLayout, QWidget

from neurowire.gui.document import Document
from neurowire.gui.tabs.answer_fields import AnswerFields
from neurowire.gui.widgets.controls import Caption, action_button, button, column, row

KEYS = "1234567890"


class Labeller(QWidget):
    labelled = Signal(int)

    def __init__(self, document: Document, keys_from: QWidget, score: QAction) -> None:
        super().__init__()
        self._document = document
        first, *others = document.preparation.targets
        self.guess = Caption(role="muted")
        self.buttons: list[QWidget] = []
        parts: list[Any] = []
        if not others and 0 < len(first.answer_choices) <= len(KEYS):
            parts.append(self._button_for_each(first.answer_choices, keys_from))
        elif first.is_one_value:
            self.fields = AnswerFields(document.preparation.targets)
            self.buttons.append(button("Label it", lambda: self._give(tuple(self.fields.answers().values())), "small"))
            parts += [self.fields, *self.buttons]
        self.setLayout(
            column(
                self.guess,
                *parts,
                row(action_button(score, "link", "Predict them all…"), None),
                None,
                spacing=3,
            )
        )

    def _button_for_each(self, answers: tuple[Any, ...], keys_from: QWidget) -> QGridLayout:
        names = [str(answer) for answer in answers]
        are_keys = all(len(name) == 1 and name.isdigit() for name in names)
        across = 4 if are_keys else 2
        if len(answers) <= 4:
            across = 1
        grid = QGridLayout()
        grid.setSpacing(3)
        for place, name in enumerate(names):
            key = name if are_keys else KEYS[place]
            words = key if are_keys else f"{key}   {name[: 24 // across]}"
            give = functools.partial(self._give, (answers[place],))
            self.buttons.append(button(words, give, "small"))
            grid.addWidget(self.buttons[-1], *divmod(place, across))
            QShortcut(QKeySequence(key), keys_from, give, context=Qt.ShortcutContext.WidgetWithChildrenShortcut)
        return grid

    @property
    def _row(self) -> int | None:
        data = self._document.data
        focus = self._document.focus
        return focus.row if data and focus.case is None and focus.row in data.unlabelled else None

    def _give(self, answers: tuple[Any, ...]) -> None:
        place = self._row
        if place is not None and self._document.data and self.isVisible():
            self._document.change_data("Label", self._document.data.with_labels({place: answers}))
            self.labelled.emit(place)

    def refresh(self) -> None:
        document = self._document
        snapshot = self._document.snapshot
        for one in self.buttons:
            one.setEnabled(self._row is not None)
        if self._row is None:
            self.guess.setText("Click one to label it.")
        elif snapshot and snapshot.answer and document.status.progress.steps:
            target = snapshot.answer.target
            said = target.words_for(snapshot.said[snapshot.answer.node], document.settings.cut(target))
            self.guess.setText(f"Its guess: {', '.join(filter(None, said))}")
        else:
            self.guess.setText("What is the right answer?")
