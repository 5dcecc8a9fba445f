"""A slider and a box for each of an example's plain numbers."""

import functools

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout

from neurowire.arrays import Array
from neurowire.data.choices import Choices
from neurowire.data.dataset import Dataset
from neurowire.data.preparation import Preparation
from neurowire.explain import extrapolation
from neurowire.gui import theme
from neurowire.gui.tabs.inputs.editor import PagedEditor
from neurowire.gui.tabs.inputs.value_boxes import NumberInput, ValueSlider
from neurowire.gui.widgets.controls import Caption

LONG_NAME = 14  # letters


def has_long_names(preparation: Preparation) -> bool:
    return any(len(name) > LONG_NAME for name in preparation.source_names)


class ColumnFields(PagedEditor):
    def __init__(self, preparation: Preparation, data: Dataset | None, choices: Choices) -> None:
        self._preparation = preparation
        self._data = data
        super().__init__(list(preparation.column_names), extrapolation.middling_example(preparation))
        self.boxes: dict[int, NumberInput] = {}  # by column
        self.sliders: dict[int, ValueSlider] = {}
        self.turn_to(0)

    @property
    def start(self) -> Array:
        return extrapolation.middling_example(self._preparation)

    def caution_about(self, example: Array) -> str:
        return extrapolation.caution_about(example, self._data, self._preparation)

    def fill(self, rows: QGridLayout, numbers: range) -> None:
        self.boxes = {}
        self.sliders = {}
        names = {place: self._preparation.axis_label(place) for place in numbers}
        widest = max(self.fontMetrics().horizontalAdvance(name) for name in names.values())
        for line, (place, name) in enumerate(names.items()):
            low, high = extrapolation.usual_range(self._preparation, self._data, place)
            slider = self.sliders[place] = ValueSlider(low, high, extrapolation.is_whole(self._data, place))
            box = self.boxes[place] = NumberInput()
            box.setMinimumWidth(theme.px(72))
            box.setMaximumWidth(theme.px(96))
            caption = Caption(name, "muted", Qt.TextElideMode.ElideMiddle)
            caption.setMaximumWidth(widest + theme.px(12))  # so that in a wide panel a name stays beside its slider
            rows.addWidget(caption, line, 0)
            slider.given.connect(functools.partial(self._set, place))
            box.given.connect(functools.partial(self._set, place))
            for across, control in enumerate((slider, box), 1):
                control.setAccessibleName(name)
                rows.addWidget(control, line, across)

    def _set(self, place: int, value: float) -> None:
        self.offer([place], [value])

    def show_example(self, example: Array) -> None:
        self._example = example
        for place, box in self.boxes.items():
            box.show_given(float(example[place]))
            self.sliders[place].show_given(float(example[place]))
