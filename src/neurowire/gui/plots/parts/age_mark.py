"""The mark on numbers that are older than the canvas's."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from neurowire.gui import theme
from neurowire.gui.widgets.controls import Caption, tip
from neurowire.live.snapshots import Snapshot

_WHY = "These take a while to work out, so they lag behind the canvas while it trains. They catch up when it stops."


class AgeMark(Caption):
    """A line at the foot of a plot or a tab. It is hidden while the numbers there are as new as the snapshot."""

    def __init__(self, marked: QWidget) -> None:
        super().__init__()
        self.setStyleSheet(f"color: {theme.NOTE}; background: {theme.NOTE_PALE}; font-size: {theme.px(11)}px")
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        layout = marked.layout()
        assert layout
        layout.addWidget(self)
        self.hide()

    def show_age(self, snapshot: Snapshot, *parts: str) -> None:
        """Of the oldest of these parts of the snapshot."""
        age = snapshot.age_in_words(*parts)
        self.setText(age and f"As it was {age}")
        self.setToolTip(tip(_WHY))
        self.setVisible(bool(age))
