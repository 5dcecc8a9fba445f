"""Opening, saving and closing, without losing work."""

import functools
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox

from neurowire.errors import NeurowireError
from neurowire.project import lessons
from neurowire.project.live import Live
from neurowire.project.project import Project

if TYPE_CHECKING:
    from neurowire.gui.window import Window

Button = QMessageBox.StandardButton
MOST_RECENT = 6
WORTH_ASKING = 30  # seconds of unsaved training, below which it is quicker to train again than to answer a question


class Files:
    def __init__(self, window: "Window") -> None:
        self._window = window

    def recent(self) -> list[Path]:
        names: list[str] = QSettings().value("recent", [], list)  # type: ignore[assignment]
        return [path for path in map(Path, names) if path.is_file()]

    def _remember(self, path: Path) -> None:
        paths = dict.fromkeys([path.resolve(), *self.recent()])
        QSettings().setValue("recent", [str(one) for one in paths][:MOST_RECENT])

    def load(self, loader: Callable[[], Project]) -> bool:
        if not self.may_leave():
            return False
        try:
            project = self._window.engine.ask(loader)
        except NeurowireError as error:
            self._message(QMessageBox.Icon.Warning, str(error))
            return False
        if project.path:
            self._remember(project.path)
        self._window.show_project(project)
        return True

    def open(self, path: Path | None = None) -> None:
        if path := path or self._browse("Open a project", QFileDialog.AcceptMode.AcceptOpen):
            self.load(functools.partial(Project.open, path))

    def open_lesson(self) -> None:
        if path := self._browse("Open a lesson", QFileDialog.AcceptMode.AcceptOpen, "Lessons (*.toml)"):
            try:
                self._window.start_lesson(lessons.read(path))
            except NeurowireError as error:
                self._message(QMessageBox.Icon.Warning, str(error))

    def save(self) -> bool:
        path = self._window.work.document.path
        return self._write(path) if path else self.save_as()

    def save_as(self) -> bool:
        path = self._browse("Save the project", QFileDialog.AcceptMode.AcceptSave)
        return path is not None and self._write(path)

    def close(self) -> None:
        if self.may_leave():
            self._window.show_project(None)

    def start_over(self) -> None:
        document = self._window.work.document
        if (document.status.seconds_trained < WORTH_ASKING and not document.status.set_by_hand) or self._offer_to_save(
            "Save its present weights before starting over?"
        ):
            self._window.work.banner.hide()
            document.pause()
            document.tell(Live.restart)

    def may_leave(self) -> bool:
        workspace = self._window.workspace
        if not workspace or not workspace.document.is_modified:
            return True
        return self._offer_to_save(f'Save the changes to "{workspace.top_bar.title.text()}"?')

    def _offer_to_save(self, question: str) -> bool:
        answer = self._message(QMessageBox.Icon.Question, question, Button.Save | Button.Discard | Button.Cancel)
        return self.save() if answer == Button.Save else answer == Button.Discard

    def _write(self, path: Path) -> bool:
        try:
            self._window.work.document.save(path)
        except NeurowireError as error:
            self._message(QMessageBox.Icon.Warning, str(error))
            return False
        self._remember(path)
        self._window.refresh()
        return True

    def _browse(
        self, title: str, mode: QFileDialog.AcceptMode, kinds: str = "Neurowire projects (*.nwire)"
    ) -> Path | None:
        recent, workspace = self.recent(), self._window.workspace
        dialog = QFileDialog(self._window, title, str(recent[0].parent) if recent else "", kinds)
        dialog.setAcceptMode(mode)
        dialog.setDefaultSuffix("nwire")
        if mode == QFileDialog.AcceptMode.AcceptOpen:
            dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        elif workspace:
            dialog.selectFile(
                str(workspace.document.path or re.sub(r"[^\w -]", "", workspace.document.title) + ".nwire")
            )
        chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
        dialog.deleteLater()
        return chosen

    def _message(self, icon: QMessageBox.Icon, words: str, buttons: Button = Button.Ok) -> int:
        box = QMessageBox(icon, "Neurowire", words, buttons, self._window)
        box.setTextFormat(Qt.TextFormat.PlainText)
        answer = box.exec()
        box.deleteLater()
        return answer
