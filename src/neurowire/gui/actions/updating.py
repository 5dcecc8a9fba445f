"""Updating a model with new rows, and training the final one."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QDialog

from neurowire.data.choices import Choices
from neurowire.data.findings import Unsettled
from neurowire.gui.actions import browsing
from neurowire.gui.actions.files import FileActions
from neurowire.gui.dialogs.findings import FindingsDialog
from neurowire.gui.dialogs.message_boxes import choose
from neurowire.gui.dialogs.scale import answer_to
from neurowire.gui.document import Document
from neurowire.gui.project_window import ProjectWindow
from neurowire.gui.widgets.controls import button
from neurowire.live.session import LiveSession
from neurowire.project.project import Project

if TYPE_CHECKING:
    from neurowire.project.monitoring.updating import Update

_SAVE_THE_OLD = "Save the old model first? It is about to be closed, and it has work that has not been saved."
_ABOUT_THE_FINAL = (
    "This scores the test rows, and then trains a copy of the model on all of the rows, test rows too. That final "
    "model will make the predictions and the exports. Results and the report will still describe the tested one."
)


def can_update(document: Document) -> bool:
    source = document.source
    return bool(source and source.reference.choices.read_as != "text" and document.status.progress.steps)


def can_train_final(document: Document) -> bool:
    data = document.data
    return bool(data and not data.whole and len(data.split.test) and document.status.progress.steps)


class Updating:
    def __init__(self, window: ProjectWindow, files: FileActions) -> None:
        self._window = window
        self._files = files

    def choose(self) -> None:
        window = self._window
        source = window.work.document.source
        assert source
        if source.is_a_folder:
            path = browsing.browse_folder(window, "Choose the folder with the old and the new pictures")
        else:
            path = browsing.browse(window, "Choose a longer copy of the data, or a file of new rows", browsing.DATA)
        if path:
            self.update(path)

    def update(self, path: Path, asked: Choices | None = None) -> None:
        window = self._window
        asked = asked or Choices()

        def train() -> "Update[Project]":
            assert window.engine.live
            window.engine.live.rewind(None)
            return window.engine.live.project.update(path, asked)

        window.work.document.engine.pause()
        try:
            done = window.attempt(f"Training a new model with the rows of {path.name}…", train, Unsettled)
        except Unsettled as doubt:
            if fix := answer_to(window, doubt.finding):
                self.update(path, fix(asked))
            return
        if done:
            self._offer(done)

    def _offer(self, done: "Update[Project]") -> None:
        listings = [one.listing() for one in done.comparisons.values()]
        words = [
            " ".join(done.details()),
            "The new model is a separate project. It does not replace the old one’s file.",
        ]
        dialog = FindingsDialog(self._window, "Update with new rows", done.entry.verdict, words, listings)
        is_worse = done.verdict == "worse"
        keep = button("Keep the old model", dialog.reject, "primary" if is_worse else "")
        use = button("Use the new model", lambda: self._use(done.project, dialog), "" if is_worse else "primary")
        dialog.offer(keep, use, default=keep if is_worse else use)
        dialog.show()

    def _use(self, new: Project, dialog: QDialog) -> None:
        window = self._window
        document = window.work.document
        if document.is_modified and not self._files.offer_to_save(_SAVE_THE_OLD):
            return
        words = "This is the updated model."
        if document.path and not document.is_modified:
            words += f" The old one is in {document.path.name}."
        dialog.accept()
        window.show_project(new, unsaved=True)
        window.work.banner.say(words, ("Save the new one…", window.commands["save"].trigger), calm=True)

    def train_final(self) -> None:
        window = self._window
        document = window.work.document
        document.engine.pause()
        has_one = document.engine.ask(lambda live: live.project.record.final is not None)
        if has_one:
            if choose(window, "This project has a final model, which predicts.", ["Go back to the tested model"]):
                document.engine.tell(lambda live: live.project.record.drop_final())
                document.note_other_runs()
                window.work.banner.say("The tested model predicts again.", calm=True)
            return

        def train(live: LiveSession) -> bool:
            live.rewind(None)
            live.project.train_final()
            return True

        if not choose(window, _ABOUT_THE_FINAL, ["Train the final model"]):
            return
        if document.engine.attempt(window, "Training the final model on all of the rows…", train):
            document.note_other_runs()
            window.work.score_test_rows()
