"""Under the canvas: which member of an ensemble it shows. It is hidden for a single network."""

from PySide6.QtWidgets import QComboBox, QWidget

from neurowire.gui.document import Document
from neurowire.gui.widgets.controls import label, row, tip

_ABOUT = (
    "This is an ensemble: several copies of the network, each with its own weights. Predictions are the average of "
    "their answers. The canvas shows one copy at a time, and an edit changes them all."
)


class MemberChooser(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.members = QComboBox()
        self.members.setAccessibleName("The member of the ensemble to show")
        self.setToolTip(tip(_ABOUT))
        self.setLayout(row(label("Ensemble: showing", "muted"), self.members, spacing=6))
        self.members.activated.connect(lambda place: document.look(member=place))
        document.settings_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        count = self._document.settings.members
        if count == 1 or self.parentWidget():  # showing it before it has a place would make it a window
            self.setVisible(count > 1)
        if count != self.members.count():
            self.members.clear()
            self.members.addItems([f"member {number} of {count}" for number in range(1, count + 1)])
            self.members.setCurrentIndex(min(self._document.focus.member, count - 1))
