"""The training settings, and the pace."""

import bisect
import math

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider, QWidget

from neurowire.gui.document import Document
from neurowire.gui.panels.form import Form, add_row
from neurowire.gui.widgets import Caption, column, label
from neurowire.training.settings import Settings

PACES = (1, 4, 16, 64, 500, 4_000, 30_000, math.inf)  # examples a second


class TrainingPanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.form = Form(Settings.options())
        self.pace = QSlider(Qt.Orientation.Horizontal)
        self.pace.setMaximum(len(PACES) - 1)
        self.pace.setPageStep(1)
        self.pace.setValue(min(bisect.bisect_left(PACES, document.pace), len(PACES) - 1))
        self._pace_words = Caption(role="muted")
        add_row(self.form.grid, "Pace", self.pace, "Slow it down to watch. The pace never changes what is learned.")
        self.form.grid.addWidget(self._pace_words, self.form.grid.rowCount(), 1)
        self.setLayout(column(label("Training", "title"), self.form, spacing=4, margins=(14, 8, 12, 6)))
        self.form.edited.connect(lambda name, value: document.change_settings(**{name: value}))
        self.pace.valueChanged.connect(self._set_pace)
        document.settings_changed.connect(self._refresh)
        self._refresh()
        self._set_pace()

    def change_pace(self, by: int) -> None:
        self.pace.setValue(self.pace.value() + by)

    def _refresh(self) -> None:
        self.form.show_values(self._document.settings)
        self.form.fields["momentum"].setEnabled(self._document.settings.optimizer == "sgd")

    def _set_pace(self) -> None:
        pace = PACES[self.pace.value()]
        self._pace_words.setText(
            "Full speed" if pace == math.inf else "One example at a time" if pace == 1 else f"{pace:,} a second"
        )
        self._document.tell(lambda live: live.set_pace(pace))
