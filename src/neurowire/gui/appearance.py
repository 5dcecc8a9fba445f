"""Light or dark, and how large everything is drawn."""

from collections.abc import Mapping

from PySide6.QtCore import QObject, QSettings, Qt, Signal
from PySide6.QtGui import QAction, QScreen
from PySide6.QtWidgets import QApplication

from neurowire.gui import theme
from neurowire.gui.dialogs.message_boxes import Icon, warn
from neurowire.gui.project_window import ProjectWindow
from neurowire.gui.workbench.placement import LEAST_ROOM

SIZES = 1, 1.15, 1.3, 1.5, 1.75, 2


def wants_dark() -> bool:
    chosen = QSettings().value("colours", "system")
    return chosen == "dark" or (chosen == "system" and QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark)


def wanted_size(screen: QScreen) -> float:
    """The one that was chosen or, if that was on a larger screen, the largest that this one has room for."""
    chosen = next((size for size in SIZES if str(size) == str(QSettings().value("size"))), 1)
    return min(chosen, largest_size(screen))


def largest_size(screen: QScreen) -> float:
    room = screen.availableSize()
    return max((size for size in SIZES if (LEAST_ROOM * size).boundedTo(room) == LEAST_ROOM * size), default=1)


class Appearance(QObject):
    outdated = Signal(bool, float)  # the widgets must be made again: whether dark, and at what size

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
        wanted = wants_dark(), wanted_size(self._window.screen())
        if wanted != (theme.is_dark, theme.scale):
            self.outdated.emit(*wanted)

    def restyle(self, dark: bool, size: float) -> None:
        if isinstance(app := QApplication.instance(), QApplication):
            theme.apply(app, dark, size)
        self._window.setStyleSheet(theme.style())

    def resize(self, by: int) -> None:
        window = self._window
        place = SIZES.index(theme.scale) + by
        if place < 0:
            warn(window, "That is the smallest size.", Icon.Information)
        elif by > 0 and place > SIZES.index(largest_size(window.screen())):
            warn(window, "That is as large as this screen has room for.", Icon.Information)
        else:
            self.choose_size(SIZES[place])

    def choose_size(self, size: float) -> None:
        QSettings().setValue("size", str(size))
        self.apply()
