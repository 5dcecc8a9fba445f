"""A form generated from declared options: the inspector's, and the training settings'."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QValidator
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QGridLayout, QSpinBox, QWidget

from neurowire.gui.widgets import boxed, button, column, label, row, tip
from neurowire.network.options import Declared, Option, choice_label

LABEL_WIDTH = 96


class NumberBox(QDoubleSpinBox):
    """Shows only the digits that matter, and reads 0.001, 0,001 and 1e-3 alike."""

    def __init__(self) -> None:
        super().__init__()
        self.setDecimals(12)
        self.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)

    def textFromValue(self, value: float) -> str:
        return f"{value:.6g}"

    def valueFromText(self, text: str) -> float:
        return float(text.replace(",", ".").replace("−", "-"))

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        try:
            good = self.minimum() <= self.valueFromText(text) <= self.maximum()
        except ValueError:
            good = False
        return QValidator.State.Acceptable if good else QValidator.State.Intermediate, text, position

    def fixup(self, text: str) -> str:
        return text


class Form(QWidget):
    """`choices` gives the values that a text option may take, where they depend on the data."""

    edited = Signal(str, object)

    def __init__(self, options: Sequence[Option], choices: Mapping[str, Sequence[str]] | None = None) -> None:
        super().__init__()
        self.fields: dict[str, QWidget] = {}
        self._setters: dict[str, Callable[[Any], object]] = {}
        self.grid, rare = _grid(), _grid()
        for option in options:
            listed = (choices or {}).get(option.name, ())
            if option.kind is str and len(listed) < 2:
                continue
            field = self.fields[option.name] = self._field(option, listed)
            field.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
            field.installEventFilter(self)
            add_row(rare if option.rare else self.grid, option.title, field, option.description)
        self.rare = boxed(rare)
        self.more = button("›  More settings", self._fold, "link")
        self.setLayout(column(self.grid, row(self.more, None), self.rare, spacing=5))
        self.rare.hide()
        self.more.setHidden(rare.isEmpty())

    def show_values(self, declared: Declared) -> None:
        for name, field in self.fields.items():
            with QSignalBlocker(field):
                self._setters[name](getattr(declared, name))

    def _fold(self) -> None:
        self.rare.setHidden(not self.rare.isHidden())
        self.more.setText("›  More settings" if self.rare.isHidden() else "‹  Fewer settings")

    def _field(self, option: Option, listed: Sequence[str]) -> QWidget:
        name = option.name
        if option.choices or listed:
            menu = QComboBox()
            menu.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            for choice in option.choices or listed:
                menu.addItem(choice if listed else choice_label(choice), choice)
            menu.view().setMinimumWidth(menu.view().sizeHintForColumn(0) + 24)
            menu.currentIndexChanged.connect(lambda: self.edited.emit(name, menu.currentData()))
            self._setters[name] = lambda value: menu.setCurrentIndex(max(0, menu.findData(value)))
            return menu
        if option.kind is bool:
            tick = QCheckBox()
            tick.toggled.connect(lambda value: self.edited.emit(name, value))
            self._setters[name] = tick.setChecked
            return tick
        box: Any = QSpinBox() if option.kind is int else NumberBox()
        box.setRange(option.lowest, option.highest)
        box.setKeyboardTracking(False)
        box.setMinimumWidth(60)
        box.valueChanged.connect(lambda value: self.edited.emit(name, value))
        self._setters[name] = lambda value: box.value() == value or box.setValue(value)
        return box  # type: ignore[no-any-return]

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Scrolling the panel must not change a field that happens to pass under the mouse."""
        if event.type() == QEvent.Type.Wheel and isinstance(watched, QWidget) and not watched.hasFocus():
            event.ignore()
            return True
        return False


def add_row(grid: QGridLayout, title: str, field: QWidget, description: str) -> None:
    name, line = label(title, "muted"), grid.rowCount()
    field.setAccessibleName(title)
    for place, widget in enumerate((name, field)):
        widget.setToolTip(tip(description))
        grid.addWidget(widget, line, place)


def _grid() -> QGridLayout:
    grid = QGridLayout()
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setSpacing(5)
    grid.setColumnMinimumWidth(0, LABEL_WIDTH)
    grid.setColumnStretch(1, 1)
    return grid
