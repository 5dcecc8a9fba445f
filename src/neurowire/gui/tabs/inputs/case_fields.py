"""A table's form in the window: a field for each of the file's columns."""

import functools

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLabel

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset
from neurowire.data.preparation import Preparation
from neurowire.exchange.form.fields import AmountField, ChoiceField, FormField, TextField, TicksField, TypedField
from neurowire.exchange.form.form import form_of
from neurowire.explain import extrapolation
from neurowire.gui import theme
from neurowire.gui.tabs.inputs.editor import PagedEditor
from neurowire.gui.tabs.inputs.form_controls import ChoiceInput, TextInput, TicksInput, TypedInput
from neurowire.gui.tabs.inputs.value_boxes import ValueSlider
from neurowire.gui.widgets.controls import Caption, label

Control = TypedInput | ChoiceInput | TicksInput | TextInput


class CaseFields(PagedEditor):
    is_a_form = True

    def __init__(self, preparation: Preparation, data: Dataset | None, choices: Choices) -> None:
        form = form_of(preparation, choices)
        assert form
        self._form = form
        self._data = data
        # Texts come first, since they are usually what such a table is about.
        self._fields = sorted(form.fields, key=lambda field: not isinstance(field, TextField))
        super().__init__([field.name for field in self._fields], form.typical)
        self._shown: list[FormField] = []
        self.boxes: dict[int, Control] = {}  # by their field's first place
        self.sliders: dict[int, ValueSlider] = {}
        self.turn_to(0)

    @property
    def start(self) -> Array:
        return self._form.typical

    @property
    def _typed(self) -> dict[str, TypedInput]:
        boxes = {field.name: self.boxes[field.places[0]] for field in self._shown}
        return {name: box for name, box in boxes.items() if isinstance(box, TypedInput)}

    @property
    def unread(self) -> list[str]:
        return [name for name, box in self._typed.items() if box.problem]

    def forget_typing(self) -> None:
        for box in self._typed.values():
            box.forget_typing()

    def caution_about(self, example: Array) -> str:
        return " ".join(self._form.warnings(example))

    def fill(self, rows: QGridLayout, numbers: range) -> None:
        self._shown = [self._fields[number] for number in numbers]
        self.boxes = {}
        self.sliders = {}
        for field in self._shown:
            line = rows.rowCount()
            name = Caption(field.label, "muted", Qt.TextElideMode.ElideMiddle)
            box: Control
            match field:
                case TextField():
                    box = TextInput(field)
                    rows.addWidget(name, line, 0, 1, 3)
                    rows.addWidget(box, line + 1, 0, 1, 3)
                case ChoiceField() | TicksField():
                    box = ChoiceInput(field) if isinstance(field, ChoiceField) else TicksInput(field)
                    name.setFixedHeight(theme.px(24))
                    rows.addWidget(name, line, 0, Qt.AlignmentFlag.AlignTop)
                    rows.addWidget(box, line, 1, 1, 2)
                case TypedField():
                    rows.addWidget(name, line, 0)
                    box = self._add_typed(rows, line, field)
            box.setAccessibleName(field.label)
            box.given.connect(functools.partial(self.offer, field.places))
            self.boxes[field.places[0]] = box

    def _add_typed(self, rows: QGridLayout, line: int, field: TypedField) -> TypedInput:
        """Under it go any words on how it was read."""
        if isinstance(field, AmountField) and field.number.low < field.number.high:
            rows.addWidget(self._slider(field), line, 1)
            box = TypedInput(field)
            box.setFixedWidth(theme.px(72))
            rows.addWidget(box, line, 2)
        else:
            box = TypedInput(field)
            rows.addWidget(box, line, 1, 1, 2)
        problem = label(role="problem", wrap=True)
        remark = label(role="muted", wrap=True)
        for below, words in enumerate((problem, remark), 1):
            words.hide()
            rows.addWidget(words, line + below, 0, 1, 3)
        box.was_read.connect(functools.partial(self._show_reading, box, problem, remark))
        return box

    def _slider(self, field: AmountField) -> ValueSlider:
        place = field.places[0]
        slider = ValueSlider(field.number.low, field.number.high, extrapolation.is_whole(self._data, place))
        slider.setAccessibleName(field.label)
        slider.given.connect(lambda value: self.offer(field.places, field.with_number(value)))
        self.sliders[place] = slider
        return slider

    def _show_reading(self, box: TypedInput, problem: QLabel, remark: QLabel) -> None:
        had_a_problem = bool(problem.text())
        for place, words in ((problem, box.problem), (remark, "" if box.problem else box.remark)):
            place.setText(words)
            place.setVisible(bool(words))
        if had_a_problem != bool(box.problem):
            self.unread_changed.emit()

    def show_example(self, example: Array) -> None:
        self._example = example
        for field in self._shown:
            self.boxes[field.places[0]].show_given(example[field.places])
        for place, slider in self.sliders.items():
            slider.show_given(float(example[place]))
