"""Light or dark, and how large everything is drawn."""

import os
import sys
from collections.abc import Mapping

from PySide6.QtCore import QObject, QProcess, QSettings, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication

from neurowire.gui import theme
from neurowire.gui.dialogs.message_boxes import Button, Icon, ask, warn
from neurowire.gui.project_window import ProjectWindow

SIZES = 1, 1.15, 1.3, 1.5, 1.75, 2


def wants_dark() -> bool:
    chosen = QSettings().value("colours", "system")
    return chosen == "dark" or (chosen == "system" and QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark)


def _size() -> float:
    return next((size for size in SIZES if str(size) == str(QSettings().value("size"))), 1)


def use_the_chosen_size() -> None:
    """Qt reads this once, as it starts."""
    if _size() != 1:
        os.environ["QT_SCALE_FACTOR"] = str(_size())


class Appearance(QObject):
    recoloured = Signal()

    def __init__(self, window: ProjectWindow) -> None:
        super().__init__(window)
        self._window = window
        self._size = _size()
        QApplication.styleHints().colorSchemeChanged.connect(self.recolour)

    def tick(self, actions: Mapping[str, QAction]) -> None:
        for name in ("system", "light", "dark"):
            actions[f"colours {name}"].setChecked(QSettings().value("colours", "system") == name)

    def choose_colours(self, name: str) -> None:
        QSettings().setValue("colours", name)
        self.recolour()
        self._window.refresh()

    def recolour(self) -> None:
        app = QApplication.instance()
        if wants_dark() != theme.is_dark and isinstance(app, QApplication):
            theme.apply(app, wants_dark())
            self.recoloured.emit()

    def resize(self, by: int) -> None:
        window = self._window
        place = SIZES.index(_size()) + by
        if place < 0:
            warn(window, "That is the smallest size.", Icon.Information)
            return
        if place >= len(SIZES) or (by > 0 and not self._has_room_for(SIZES[place])):
            warn(window, "That is as large as this screen has room for.", Icon.Information)
            return
        QSettings().setValue("size", str(SIZES[place]))
        words = f"Everything will be drawn at {SIZES[place]:.0%} when Neurowire next opens."
        if window.workspace and window.work.lesson.isVisible():
            words += " That closes this lesson."
        if ask(window, words, {Button.Apply: "Reopen now", Button.Cancel: "Later"}) == Button.Apply:
            self._reopen()

    def _has_room_for(self, size: float) -> bool:
        room = self._window.screen().availableSize() * self._size
        needed = self._window.minimumSize() * size
        return needed.boundedTo(room) == needed

    def _reopen(self) -> None:
        document = self._window.workspace and self._window.work.document
        if not self._window.close():
            return
        os.environ.pop("QT_SCALE_FACTOR", None)
        arguments = [] if getattr(sys, "frozen", False) else ["-m", "neurowire"]
        if document and document.path:
            arguments.append(str(document.path))
        QProcess.startDetached(sys.executable, arguments)
