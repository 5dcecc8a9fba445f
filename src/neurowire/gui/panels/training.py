"""The training settings, and the pace."""

import bisect
import math
from collections.abc import Container

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSlider, QWidget

from neurowire.gui import theme
from neurowire.gui.canvas.faces import examples_face
from neurowire.gui.document import Document
from neurowire.gui.widgets.controls import Caption, action_button, boxed, column, label, row, scrolling, tip
from neurowire.gui.widgets.form import Form, add_row
from neurowire.gui.widgets.painted import Painted
from neurowire.model.settings import Settings

PACES = (1, 4, 16, 64, 500, 4_000, 30_000, math.inf)  # examples a second


class TrainingPanel(QWidget):
    def __init__(self, document: Document, find_rate: QAction) -> None:
        super().__init__()
        self._document = document
        preparation = document.preparation
        useless = {"decisions"}  # which the Results tab sets
        if not preparation.can_be_jittered:
            useless |= {"shift", "rotation", "flip"}
        if not any(target.weighable_labels for target in preparation.targets):
            useless.add("class_weight")
        if all(target.encodes_as_labels for target in preparation.targets):
            useless.add("match_totals")
        self.form = Form([option for option in Settings.options() if option.name not in useless])
        self.pace = QSlider(Qt.Orientation.Horizontal)
        self.pace.setMaximum(len(PACES) - 1)
        self.pace.setPageStep(1)
        self.pace.setValue(min(bisect.bisect_left(PACES, document.pace), len(PACES) - 1))
        self._pace_words = Caption(role="muted")
        self.preview = Painted()
        about_pace = "Slow it down to watch. The pace never changes what is learned."
        self._pace_title = add_row(self.form.grid, "Pace", self.pace, about_pace)
        self.form.grid.addWidget(self._pace_words, self.form.grid.rowCount(), 1)
        self.preview.setFixedHeight(theme.px(42))
        self.preview.setToolTip(tip("The current example, in some of the ways that training may see it."))
        self.find_rate = action_button(find_rate, "link", "Find a rate")
        self.heading = row(label("Training", "title"), None, self.find_rate, spacing=2)
        self._body = boxed(column(self.heading, self.form, None, spacing=4, margins=(12, 6, 8, 4)))
        self._body.installEventFilter(self)
        self._seen_as = boxed(
            column(label("As training sees it", "muted"), self.preview, spacing=2, margins=(12, 0, 8, 6))
        )
        self.setLayout(column(scrolling(self._body), self._seen_as, spacing=0))
        self.form.edited.connect(lambda name, value: document.change_settings(**{name: value}))
        self.pace.valueChanged.connect(self.send_pace)
        document.settings_changed.connect(self._refresh)
        self._refresh()
        self.send_pace()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.updateGeometry()
        return False

    def sizeHint(self) -> QSize:
        """Enough not to scroll."""
        size = self._body.sizeHint()
        if self._document.settings.jitters:
            size.setHeight(size.height() + self._seen_as.sizeHint().height())
        return size

    def show_only(self, names: Container[str] | None) -> None:
        """Of the settings, and "pace". With None, everything comes back."""
        self.form.show_only(names)
        self.find_rate.setVisible(names is None)
        for widget in (self._pace_title, self.pace, self._pace_words):
            widget.setVisible(names is None or "pace" in names)

    def change_pace(self, by: int) -> None:
        self.pace.setValue(self.pace.value() + by)

    def show_live(self) -> None:
        if (snapshot := self._document.snapshot) and snapshot.jittered is not None:
            self.preview.show_face(examples_face(snapshot.jittered))

    def _refresh(self) -> None:
        settings = self._document.settings
        self.form.show_values(settings)
        self.form.fields["momentum"].setEnabled(settings.optimizer == "sgd")
        self._seen_as.setVisible(settings.jitters)
        self.updateGeometry()

    def send_pace(self) -> None:
        pace = PACES[self.pace.value()]
        named = {math.inf: "Full speed", 1: "One example at a time"}
        self._pace_words.setText(named.get(pace, f"{pace:,} a second"))
        self._document.engine.tell(lambda live: live.set_pace(pace))
