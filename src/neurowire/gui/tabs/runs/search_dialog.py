"""Choosing what a sweep varies."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QGridLayout, QLineEdit, QWidget

from neurowire.errors import NeurowireError
from neurowire.gui import theme
from neurowire.gui.document import Document
from neurowire.gui.widgets.controls import button, column, label, row
from neurowire.gui.widgets.form import Menu
from neurowire.gui.widgets.number_box import NumberBox
from neurowire.sweeps import plans
from neurowire.wording import counted

ROWS = 5


class SearchDialog(QDialog):
    planned = Signal(object, str)  # the sweep, and a scheduler's address or nothing

    def __init__(self, parent: QWidget, document: Document, scheduler: str) -> None:
        super().__init__(parent, modal=True)
        self.setWindowTitle("Try other settings")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._document = document
        self._present = plans.variable(document.network, document.settings)
        self.rows = [(Menu(), QLineEdit()) for _ in range(ROWS)]
        grid = QGridLayout()
        for place, words in enumerate(("Vary", "Values, with commas between")):
            grid.addWidget(label(words, "muted"), 0, place)
            grid.setColumnStretch(place, 1)
        self.random = QCheckBox("Try only some at random, and drop the poor ones early")
        self.count = NumberBox(1, plans.MOST_TRIALS, 1)
        self.count.setAccessibleName("Trials")
        self.count.show_value(16)
        self.scheduler = QLineEdit(scheduler, placeholderText="This computer")
        self.scheduler.setAccessibleName("Dask scheduler")
        self.words, self.start = label(role="muted", wrap=True), button("Start", self._start, "primary")
        for line, (names, values) in enumerate(self.rows, 1):
            names.addItems(["", *self._present])
            names.setAccessibleName(f"Setting {line}")
            values.setAccessibleName(f"Values {line}")
            names.currentTextChanged.connect(lambda name, values=values: values.setText(self._suggested(name)))
            values.textChanged.connect(self._plan)
            grid.addWidget(names, line, 0)
            grid.addWidget(values, line, 1)
        self.random.toggled.connect(self._plan)
        self.count.valueChanged.connect(self._plan)
        self.start.setDefault(True)
        where = row(label("Dask scheduler", "muted"), (self.scheduler, 1))
        foot = row((self.words, 1), button("Cancel", self.reject), self.start)
        self.setLayout(
            column(
                label("Try other settings", "title"),
                grid,
                row((self.random, 1), self.count),
                where,
                foot,
                margins=(16, 12, 16, 12),
            )
        )
        self.setMinimumWidth(theme.px(560))
        self.rows[0][0].setCurrentText("learning-rate")

    def _suggested(self, name: str) -> str:
        value = self._present.get(name, "")
        if name == "seed":
            return "0, 1, 2"
        if isinstance(value, bool):
            return "on, off"
        if isinstance(value, int):
            return ", ".join(map(str, dict.fromkeys([max(1, value // 2), value, value * 2])))
        return (
            ", ".join(f"{(value or 0.001) * factor:.2g}" for factor in (1 / 3, 1, 3))
            if isinstance(value, float)
            else value
        )

    def _plan(self) -> plans.Sweep | None:
        vary = {names.currentText(): values.text() for names, values in self.rows if names.currentText()}
        self.count.setEnabled(self.random.isChecked())
        try:
            sweep = plans.plan(
                self._document.network,
                self._document.settings,
                vary,
                int(self.count.value()) if self.random.isChecked() else None,
            )
        except NeurowireError as error:
            self.words.setText(str(error))
            self.start.setEnabled(False)
            return None
        self.words.setText(f"{counted(len(sweep.trials), 'trial')}, ranked on the validation rows.")
        self.start.setEnabled(True)
        return sweep

    def _start(self) -> None:
        self.count.interpretText()
        if sweep := self._plan():
            self.accept()
            self.planned.emit(sweep, self.scheduler.text().strip())
