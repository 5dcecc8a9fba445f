"""A button whose words run on to more lines, for a sentence in a narrow panel."""

from collections.abc import Callable

from PySide6.QtCore import QMargins, QRect, Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy, QStyle, QStyleOptionButton, QStylePainter

from neurowire.gui import theme
from neurowire.gui.widgets.controls import as_a_button, literal

_FLAGS = int(Qt.AlignmentFlag.AlignCenter) | int(Qt.TextFlag.TextWordWrap)
_PADDING = QMargins(6, 5, 6, 5)


class WrappedButton(QPushButton):
    def __init__(self, words: str, clicked: Callable[[], object]) -> None:
        super().__init__(literal(words))
        self._words = words
        as_a_button(self, "small")
        self.clicked.connect(lambda: clicked())
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def heightForWidth(self, width: int) -> int:
        padding = _PADDING * theme.scale
        room = QRect(0, 0, width - padding.left() - padding.right(), 0)
        return self.fontMetrics().boundingRect(room, _FLAGS, self._words).marginsAdded(padding).height()

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionButton()
        self.initStyleOption(option)
        option.text = ""
        painter = QStylePainter(self)
        with painter:
            painter.drawControl(QStyle.ControlElement.CE_PushButton, option)
            painter.drawText(self.rect().marginsRemoved(_PADDING * theme.scale), _FLAGS, self._words)
