"""Where the window is on the screen, and how large."""

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt
from PySide6.QtWidgets import QWidget

from neurowire.gui import theme

LEAST_ROOM = QSize(900, 480)  # that the window needs, with text of the normal size
_USUAL = QSize(1440, 900)
_FRAME = QSize(8, 40)  # left for the window's borders and title
_KEY = "window"


class Placement:
    def __init__(self, window: QWidget) -> None:
        self._window = window
        self.keep_large_enough()
        window.resize(_USUAL.boundedTo(window.screen().availableSize() * 0.9))

    def show(self) -> None:
        """As it was left. Qt brings it back on to the screen, if that has changed."""
        window = self._window
        saved = QSettings().value(_KEY)
        if isinstance(saved, QByteArray) and window.restoreGeometry(saved):
            window.show()
        elif window.width() < _USUAL.width():
            window.showMaximized()
        else:
            window.show()

    def remember(self) -> None:
        QSettings().setValue(_KEY, self._window.saveGeometry())

    def keep_large_enough(self) -> None:
        room = self._window.screen().availableSize() - _FRAME
        self._window.setMinimumSize((LEAST_ROOM * theme.scale).boundedTo(room))

    def toggle_full_screen(self) -> None:
        self._window.setWindowState(self._window.windowState() ^ Qt.WindowState.WindowFullScreen)
