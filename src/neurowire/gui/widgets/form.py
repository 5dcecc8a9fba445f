"""A form generated from declared options: the inspector's, and the training settings'."""

from collections.abc import Callable, Container, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QGridLayout,
    QLineEdit,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QWidget,
)

from neurowire.gui import theme
from neurowire.gui.widgets.controls import boxed, button, column, explained, label, row
from neurowire.gui.widgets.number_box import NumberBox
from neurowire.network.options import Declared, Option, choice_label

LABEL_WIDTH = 96
_NARROWEST_MENU = 80
_WIDE = 14  # characters in a choice, past which its menu needs the form's whole width


class Menu(QComboBox):
    def __init__(self) -> None:
        super().__init__()
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def minimumSizeHint(self) -> QSize:
        """Qt's own leaves room for the placeholder, which can make a form wider than its panel."""
        return super().minimumSizeHint().boundedTo(QSize(theme.px(_NARROWEST_MENU), self.maximumHeight()))

    @property
    def shown_text(self) -> str:
        return self.currentText() if self.currentIndex() >= 0 else self.placeholderText()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt would cut a long choice off with no sign of it."""
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        control = QStyle.ComplexControl.CC_ComboBox
        room = self.style().subControlRect(control, option, QStyle.SubControl.SC_ComboBoxEditField, self)
        option.currentText = self.fontMetrics().elidedText(self.shown_text, Qt.TextElideMode.ElideMiddle, room.width())
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(control, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + theme.px(24))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling a panel must not change a field that happens to pass under the mouse."""
        super().wheelEvent(event) if self.hasFocus() else event.ignore()


class Form(QWidget):
    """`choices` gives the values that a text option may take, where they depend on the data."""

    edited = Signal(str, object)

    def __init__(self, options: Sequence[Option], choices: Mapping[str, Sequence[str]] | None = None) -> None:
        super().__init__()
        self.fields: dict[str, QWidget] = {}
        self._setters: dict[str, Callable[[Any], object]] = {}
        self.grid = grid()
        self.titles: dict[str, QWidget] = {}
        self._only: Container[str] | None = None
        rare = grid()
        for option in options:
            listed = (choices or {}).get(option.name, ())
            if option.kind is str and len(listed) < 2:
                continue
            field = self.fields[option.name] = self._field(option, listed)
            wide = any(len(choice_label(choice)) > _WIDE for choice in option.choices)
            rows = rare if option.rare else self.grid
            self.titles[option.name] = add_row(rows, option.title, field, option.description, wide)
        self.rare = boxed(rare)
        self.more = button("›  More settings", self._fold, "link")
        self.setLayout(column(self.grid, row(self.more, None), self.rare, spacing=4))
        self.rare.hide()
        self.more.setHidden(rare.isEmpty())

    def show_values(self, declared: Declared) -> None:
        for name, field in self.fields.items():
            with QSignalBlocker(field):
                self._setters[name](getattr(declared, name))

    def show_only(self, names: Container[str] | None) -> None:
        """With None, every field comes back."""
        if names == self._only:
            return
        self._only = names
        for name, field in self.fields.items():
            for widget in (self.titles[name], field):
                widget.setVisible(names is None or name in names)
        rare = [name for name, field in self.fields.items() if self.rare.isAncestorOf(field)]
        self.more.setVisible(names is None and bool(rare))
        self._show_rare(names is not None and any(name in names for name in rare))

    def _fold(self) -> None:
        self._show_rare(self.rare.isHidden())

    def _show_rare(self, is_shown: bool) -> None:
        self.rare.setVisible(is_shown)
        self.more.setText("‹  Fewer settings" if is_shown else "›  More settings")

    def _field(self, option: Option, listed: Sequence[str]) -> QWidget:
        name = option.name
        if option.choices or listed:
            menu = Menu()
            menu.setPlaceholderText("As set in Python")
            for choice in option.choices or listed:
                menu.addItem(choice if listed else choice_label(choice), choice)
            menu.currentIndexChanged.connect(lambda: self.edited.emit(name, menu.currentData()))
            self._setters[name] = lambda value: menu.setCurrentIndex(menu.findData(value) if value else 0)
            return menu
        if isinstance(option.default, tuple):
            line = QLineEdit()
            line.editingFinished.connect(lambda: self.edited.emit(name, line.text()))
            self._setters[name] = lambda sizes: line.setText(", ".join(map(str, sizes)))
            return line
        if option.kind is bool:
            tick = QCheckBox()
            tick.toggled.connect(lambda value: self.edited.emit(name, value))
            self._setters[name] = tick.setChecked
            return tick
        box = NumberBox(option.lowest, option.highest, step=1 if option.kind is int else None)
        box.valueChanged.connect(lambda value: self.edited.emit(name, int(value) if value.is_integer() else value))
        self._setters[name] = box.show_value
        return box


def add_row(grid: QGridLayout, title: str, field: QWidget, description: str, wide: bool = False) -> QWidget:
    """Gives the label."""
    name = label(title, "muted")
    line = grid.rowCount()
    field.setAccessibleName(title)
    for widget in (name, field):
        widget.setToolTip(explained(f"{title}: {description}"))
    if wide:
        grid.addLayout(row(name, (field, 1), spacing=4), line, 0, 1, 2)
    else:
        grid.addWidget(name, line, 0)
        grid.addWidget(field, line, 1)
    return name


def grid() -> QGridLayout:
    made = QGridLayout()
    made.setContentsMargins(0, 0, 0, 0)
    made.setSpacing(4)
    made.setColumnMinimumWidth(0, theme.px(LABEL_WIDTH))
    made.setColumnStretch(1, 1)
    return made
