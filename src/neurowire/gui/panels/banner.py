"""A message over the top of the canvas, with a way to put things right where there is one."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QWidget

from neurowire.gui import theme
from neurowire.gui.widgets.controls import button, label, literal, row


class Banner(QFrame):
    """A passing complaint floats, so that the blocks stay where they are.

    Calm news, or a trouble that waits for its remedy, may stay long. So room is left for it.
    """

    def __init__(self, over: QWidget, leave_room: Callable[[int], None]) -> None:
        super().__init__(over)
        self._over = over
        self._leave_room = leave_room
        self._stays_long = False
        over.installEventFilter(self)
        self.setObjectName("banner")
        self._remedy: Callable[[], object] = lambda: None
        self.message, self.remedy = label(wrap=True), button("", self._apply)
        self.dismiss = button("Dismiss", self.hide, "link")
        self.setLayout(row((self.message, 1), self.remedy, self.dismiss, margins=(14, 6, 8, 6)))
        self.hide()

    def say(self, message: str, remedy: tuple[str, Callable[[], object]] | None = None, calm: bool = False) -> None:
        self.setStyleSheet(f"QFrame#banner {{ background: {theme.ACCENT_PALE} }}" * calm)
        self._stays_long = calm or remedy is not None
        self.message.setText(message)
        self.dismiss.setText("Dismiss")
        self.remedy.setVisible(remedy is not None)
        if remedy:
            self.remedy.setText(literal(remedy[0]))
            self._remedy = remedy[1]
        self.show()
        self._fit()

    def move_into(self, layout: QBoxLayout | None) -> None:
        """For while the canvas is out of sight. None takes it back there."""
        if (layout is None) == (self.parentWidget() is self._over):
            return
        was_hidden = self.isHidden()
        if layout is None:
            self.setParent(self._over)
            self.move(0, 0)
        else:
            layout.addWidget(self)
        self.setHidden(was_hidden)
        self._fit()

    def _fit(self) -> None:
        if self.parentWidget() is not self._over:
            return
        self.resize(self._over.width(), max(theme.px(38), self.heightForWidth(self._over.width())))
        self._leave_room(self.height() if self._stays_long and not self.isHidden() else 0)

    def hideEvent(self, event: QHideEvent) -> None:
        if self.isHidden():
            self._leave_room(0)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit()
        return False

    def _apply(self) -> None:
        self.hide()
        self._remedy()
