"""Light or dark, and how large everything is drawn."""

import os
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING

from PySide6.QtCore import QProcess, QSettings, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication

from neurowire.gui import theme
from neurowire.gui.dialogs.message_boxes import Button, Icon, ask, warn

if TYPE_CHECKING:
    from neurowire.gui.window import MainWindow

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


class Appearance:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self._size = _size()
        QApplication.styleHints().colorSchemeChanged.connect(window.follow_the_system)

    def tick(self, actions: Mapping[str, QAction]) -> None:
        for name in ("system", "light", "dark"):
            actions[f"colours {name}"].setChecked(QSettings().value("colours", "system") == name)

    def choose_colours(self, name: str) -> None:
        QSettings().setValue("colours", name)
        self.recolour()
        self._window.refresh()

    def recolour(self) -> None:
        if wants_dark() != theme.is_dark and isinstance(app := QApplication.instance(), QApplication):
            theme.apply(app, wants_dark())
            self._window.redraw_everything()

    def resize(self, by: int) -> None:
        window = self._window
        place = SIZES.index(_size()) + by
        room = window.screen().availableSize() * self._size
        least = window.minimumSize()
        needed = least * SIZES[min(place, len(SIZES) - 1)]
        if not 0 <= place < len(SIZES) or (by > 0 and needed.boundedTo(room) != needed):
            warn(
                window,
                "That is as large as this screen has room for." if by > 0 else "That is the smallest size.",
                Icon.Information,
            )
            return
        QSettings().setValue("size", str(SIZES[place]))
        words = f"Everything will be drawn at {SIZES[place]:.0%} when Neurowire next opens."
        words += " That closes this lesson." if window.workspace and window.work.lesson.isVisible() else ""
        if ask(window, words, {Button.Apply: "Reopen now", Button.Cancel: "Later"}) == Button.Apply:
            document = window.workspace and window.work.document
            if window.close():
                os.environ.pop("QT_SCALE_FACTOR", None)
                program = [] if getattr(sys, "frozen", False) else ["-m", "neurowire"]
                QProcess.startDetached(
                    sys.executable, [*program, *([str(document.path)] if document and document.path else [])]
                )
