"""Predicting for new rows or pictures, and saving the answers."""

import functools
from pathlib import Path

from PySide6.QtWidgets import QDialog

from neurowire.data.choices import Choices
from neurowire.data.findings import Unsettled
from neurowire.data.pictures import PICTURE_SUFFIXES
from neurowire.gui.actions import browsing
from neurowire.gui.actions.files import FileActions
from neurowire.gui.actions.saving_sheets import save_sheet
from neurowire.gui.actions.updating import Updating, can_update
from neurowire.gui.dialogs.scale import answer_to
from neurowire.gui.dialogs.sheet import SheetDialog
from neurowire.gui.project_window import ProjectWindow
from neurowire.project import unlabelled
from neurowire.project.outputs.sheets import Sheet


class Scoring:
    def __init__(self, window: ProjectWindow, files: FileActions) -> None:
        self._window = window
        self.updating = Updating(window, files)

    def score_a_folder(self) -> None:
        if path := browsing.browse_folder(self._window, "Choose a folder of pictures to score"):
            self.score(path)

    def try_a_picture(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in PICTURE_SUFFIXES)
        kinds = f"Pictures ({patterns});;All files (*)"
        if path := browsing.browse(self._window, "Choose a picture", kinds):
            self._window.work.try_a_picture(path)

    def score_a_file(self) -> None:
        if path := browsing.browse(self._window, "Choose the rows to score", browsing.DATA):
            self.score(path)

    def score(self, given: Path | str | None, asked: Choices | None = None) -> None:
        """None stands for the project's own rows that have no label."""
        window = self._window
        document = self._window.work.document
        asked = asked or Choices()
        file = given if isinstance(given, Path) else None
        if file:
            name = file.name
        elif given:
            name = "the pasted rows"
        else:
            name = "the rows with no label"

        def predict() -> tuple[Sheet, bool]:
            assert window.engine.live
            project = window.engine.live.project
            if not given:
                return unlabelled.sheet(project, asked), project.model.has_learned
            from neurowire.data.tables.table import read_cells

            names = project.model.preparation.source_names
            rows = given if isinstance(given, Path) else read_cells(given.encode(errors="replace"), asked, names)
            return project.sheet(rows, asked), project.model.has_learned

        try:
            scored = window.attempt(f"Scoring {name}…", predict, Unsettled)
        except Unsettled as doubt:
            if fix := answer_to(window, doubt.finding):
                self.score(given, fix(asked))
            return
        if not scored:
            return
        sheet, has_learned = scored
        stem = file.stem if file else document.title
        save = functools.partial(self._save, stem, file)
        update = functools.partial(self.updating.update, file, asked) if file and can_update(document) else None
        warning = "" if has_learned else "This network has not been trained, so these are guesses."
        SheetDialog(window, name, sheet, warning, save, update).show()

    def _save(self, stem: str, scored: Path | None, sheet: Sheet, dialog: QDialog) -> None:
        name = f"{stem} predictions.xlsx"
        suggested = scored.with_name(name) if scored else Path(name)
        save_sheet(self._window, dialog, "predictions", suggested, lambda live: sheet)
