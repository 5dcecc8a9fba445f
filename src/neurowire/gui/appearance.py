"""Light or dark, and how large everything is drawn."""

from collections.abc import Mapping

from PySide6.QtCore import QObject, QSettings, QSize, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication

from neurowire.gui import theme
from neurowire.gui.dialogs.message_boxes import Icon, warn
from neurowire.gui.project_window import ProjectWindow

SIZES = 1, 1.15, 1.3, 1.5, 1.75, 2
LEAST_ROOM = QSize(900, 480)  # that the window needs, with text of the normal size


def wants_dark() -> bool:
    chosen = QSettings().value("colours", "system")
    return chosen == "dark" or (chosen == "system" and QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark)


def wanted_size() -> float:
    return next((size for size in SIZES if str(size) == str(QSettings().value("size"))), 1)


class Appearance(QObject):
    changed = Signal()

    def __init__(self, window: ProjectWindow) -> None:
        super().__init__(window)
        self._window = window
        QApplication.styleHints().colorSchemeChanged.connect(self.apply)

    def tick(self, actions: Mapping[str, QAction]) -> None:
        for name in ("system", "light", "dark"):
            actions[f"colours {name}"].setChecked(QSettings().value("colours", "system") == name)

    def choose_colours(self, name: str) -> None:
        QSettings().setValue("colours", name)
        self.apply()
        self._window.refresh()

    def apply(self) -> None:
        app = QApplication.instance()
        wanted = wants_dark(), wanted_size()
        if wanted != (theme.is_dark, theme.scale) and isinstance(app, QApplication):
            theme.apply(app, *wanted)
            self.changed.emit()

    def resize(self, by: int) -> None:
        window = self._window
        place = SIZES.index(wanted_size()) + by
        if place < 0:
            warn(window, "That is the smallest size.", Icon.Information)
            return
        if place >= len(SIZES) or (by > 0 and not self._has_room_for(SIZES[place])):
            warn(window, "That is as large as this screen has room for.", Icon.Information)
            return
        QSettings().setValue("size", str(SIZES[place]))
        self.apply()

    def _has_room_for(self, size: float) -> bool:
        needed = LEAST_ROOM * size
        return needed.boundedTo(self._window.screen().availableSize()) == needed
