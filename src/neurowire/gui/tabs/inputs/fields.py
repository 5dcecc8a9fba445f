"""A field for each column: a list for a category, a box for a text, and a slider and a box for a number or a date."""

import functools
import math

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QGridLayout, QSlider

from neurowire.arrays import Array
from neurowire.data.dataset import Dataset
from neurowire.data.kinds import TextRows
from neurowire.data.preparation import Preparation
from neurowire.explain.decision_maps import column_range
from neurowire.gui import theme
from neurowire.gui.tabs.inputs.editor import ExampleEditor
from neurowire.gui.tabs.inputs.value_boxes import CategoryInput, DateInput, NumberInput, TextInput
from neurowire.gui.widgets.controls import Caption, Slot, boxed, column
from neurowire.gui.widgets.form import Menu

PAGE = 32  # columns
NOTCHES = 200
LONG_NAME = 14  # letters


def has_long_names(preparation: Preparation) -> bool:
    return any(len(name) > LONG_NAME for name in preparation.column_names)


def _notches(data: Dataset, place: int) -> Array:
    """The values that a slider can give to a column. They are rounded, so that they can be read."""
    low, high = column_range(data, place)
    has_fractions = (data.x[data.split.training[:500], place] % 1 > 0).any()
    if not has_fractions and high - low <= 5 * NOTCHES:
        return np.arange(low, high + 1)
    decimals = -math.floor(math.log10((high - low) / NOTCHES))
    return np.linspace(low, high, NOTCHES + 1).round(decimals)


class ColumnFields(ExampleEditor):
    """A wide table's columns come a page at a time."""

    def __init__(self, preparation: Preparation, data: Dataset) -> None:
        super().__init__()
        self._preparation = preparation
        self._data = data
        self._example: Array = data.x[0]
        self.boxes: dict[int, NumberInput | DateInput | CategoryInput] = {}  # by column
        self.texts: dict[int, TextInput] = {}
        self.sliders: dict[int, QSlider] = {}
        self._notches: dict[int, Array] = {}
        names = preparation.column_names
        self.pages = Menu()
        self.pages.setAccessibleName("Columns to show")
        for first in range(0, len(names), PAGE):
            self.pages.addItem(f"Columns {first + 1:,}–{min(first + PAGE, len(names)):,}, from {names[first]}")
        self.pages.activated.connect(self._turn_to)
        self._page = Slot()
        self.setLayout(column(self.pages, self._page, None, spacing=4))
        self.pages.setVisible(self.pages.count() > 1)
        self._turn_to(0)

    def _turn_to(self, page: int) -> None:
        self.boxes = {}
        self.texts = {}
        self.sliders = {}
        rows = QGridLayout()
        rows.setContentsMargins(0, 0, 4, 0)
        rows.setVerticalSpacing(3)
        rows.setColumnStretch(0, 3)
        rows.setColumnStretch(1, 2)
        places = range(len(self._preparation.column_names))[page * PAGE :][:PAGE]
        texts = [place for place in places if self._preparation.column_kind(place) == "text"]
        for number, place in enumerate(texts):
            self._add_text(rows, 2 * number, place)
        for line, place in enumerate((place for place in places if place not in texts), 2 * len(texts)):
            self._add_field(rows, line, place)
        self._page.hold(boxed(rows))
        self.show_example(self._example)

    def _add_text(self, rows: QGridLayout, line: int, place: int) -> None:
        name = self._preparation.column_names[place]
        box = self.texts[place] = TextInput()
        box.setAccessibleName(name)
        box.given.connect(lambda text: self.edited.emit(self._with_text(place, text)))
        rows.addWidget(Caption(name, "muted", Qt.TextElideMode.ElideMiddle), line, 0, 1, 3)
        rows.addWidget(box, line + 1, 0, 1, 3)

    def _with_text(self, place: int, text: str) -> Array:
        assert isinstance(self._preparation, TextRows)
        return np.asarray(self._preparation.with_texts(self._example, place, [text])[0])

    def _add_field(self, rows: QGridLayout, line: int, place: int) -> None:
        preparation = self._preparation
        name = preparation.axis_label(place)
        holds = preparation.column_kind(place)
        rows.addWidget(Caption(name, "muted", Qt.TextElideMode.ElideMiddle), line, 0)
        box: NumberInput | DateInput | CategoryInput
        if holds == "category":
            box = CategoryInput(preparation.categories(place))
            rows.addWidget(box, line, 1, 1, 2)
        else:
            box = DateInput() if holds == "date" else NumberInput()
            box.setMinimumWidth(theme.px(88 if holds == "date" else 72))
            box.setMaximumWidth(theme.px(96))
            rows.addWidget(self._slider(place, name), line, 1)
            rows.addWidget(box, line, 2)
        box.setAccessibleName(name)
        box.given.connect(functools.partial(self._set, place))
        self.boxes[place] = box

    def _slider(self, place: int, name: str) -> QSlider:
        values = self._notches[place] = _notches(self._data, place)
        slider = self.sliders[place] = QSlider(Qt.Orientation.Horizontal)
        slider.setMaximum(len(values) - 1)
        slider.setPageStep(max(1, len(values) // 10))
        slider.setAccessibleName(name)
        slider.valueChanged.connect(lambda notch: self._set(place, float(values[notch])))
        return slider

    def _set(self, place: int, value: float) -> None:
        example = self._example.astype(float)
        example[place] = value
        self.edited.emit(example)

    def show_example(self, example: Array) -> None:
        self._example = example
        for place, box in self.boxes.items():
            box.show_given(float(example[place]))
        for place, text in self.texts.items():
            # What is being typed may end in a space, which an example does not keep.
            if not np.array_equal(self._with_text(place, text.toPlainText()), example, equal_nan=True):
                assert isinstance(self._preparation, TextRows)
                text.show_given(self._preparation.texts_in(example[None], place)[0])
        for place, slider in self.sliders.items():
            if not (slider.isSliderDown() or np.isnan(example[place])):
                distances = np.abs(self._notches[place] - example[place])
                if distances[slider.value()] > distances.min():
                    with QSignalBlocker(slider):
                        slider.setValue(int(distances.argmin()))
