"""Saving a dialog's answers as a workbook or a CSV file."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QDialog

from neurowire.gui.actions import browsing
from neurowire.gui.project_window import ProjectWindow
from neurowire.live.session import LiveSession
from neurowire.project.outputs.sheets import Sheet


def save_sheet(
    window: ProjectWindow, dialog: QDialog, noun: str, suggested: Path, make: Callable[[LiveSession], Sheet]
) -> None:
    """The `noun` says what it holds, such as "forecast". The dialog closes once the file is written."""
    path = browsing.browse(dialog, f"Save the {noun}", browsing.SHEETS, suggested)
    if not path:
        return

    def write(live: LiveSession) -> bool:
        make(live).save(path, for_excel=True, overwrite=True)  # choosing the name has asked
        return True

    if window.work.document.engine.attempt(dialog, f"Writing {path.name}…", write):
        dialog.accept()
        window.work.banner.say(f"Saved the {noun} as {path.name}.", calm=True)
