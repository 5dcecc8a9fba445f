"""The user's own data: bringing it in, changing how it is used, finding it again, and scoring new rows."""

import functools
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QApplication, QDialog

from neurowire.data.choices import Choices
from neurowire.data.findings import Unsettled
from neurowire.data.wording import counted
from neurowire.gui.asking import choose
from neurowire.gui.sheet_dialog import SheetDialog
from neurowire.gui.table_dialog import TableDialog
from neurowire.project.live import Live
from neurowire.project.project import Project
from neurowire.project.sheets import Sheet
from neurowire.project.sources import Changed

if TYPE_CHECKING:
    from neurowire.data.tables.review import Review
    from neurowire.gui.window import Window
    from neurowire.project.drafts import Draft

_TABLES = "Tables (*.csv *.tsv *.txt *.tab *.dat *.data *.gz *.xlsx *.xlsm *.xls *.ods);;All files (*)"
_SHEETS = "Excel workbook (*.xlsx);;CSV (*.csv)"
_PASTED = "Pasted cells"


class Importing:
    def __init__(self, window: "Window") -> None:
        self._window = window

    def choose(self) -> None:
        if path := self._window.files.browse("Choose your data", _TABLES):
            self.bring(path)

    def receive(self, given: Path | str) -> None:
        """A file that was dropped, or text that was pasted."""
        window = self._window
        if window.workspace and window.work.document.source and window.work.document.status.progress.steps:
            options = ["Score its rows", "Start a new project"]
            name = given.name if isinstance(given, Path) else "the pasted table"
            if not (answer := choose(window, f"What would you like to do with {name}?", options)):
                return
            if answer == options[0]:
                self.score(given)
                return
        self.bring(given)

    def paste(self) -> bool:
        """Gives whether the clipboard holds rows."""
        text = QApplication.clipboard().text()
        if is_a_table := len(text.strip().splitlines()) > 1 and not text.startswith("{"):
            self.receive(text)
        return is_a_table

    def bring(self, given: Path | str, asked: Choices | None = None, replacing: bool = False) -> None:
        def begin() -> "Draft":
            from neurowire.project.drafts import Draft

            return Draft(given.name, given) if isinstance(given, Path) else Draft(_PASTED, None, given)

        self._review(self._window.engine.ask(begin), asked or Choices(), replacing)

    def change(self) -> None:
        from neurowire.project.drafts import Draft

        document = self._window.work.document
        assert document.source
        assert document.data
        assert document.data.table
        reference = document.source.reference
        draft = Draft(reference.name, document.source.file, read=(document.data.table.cells, reference.choices))
        self._review(draft, reference.choices, replacing=True, unchanged=reference.choices)

    def _review(self, draft: "Draft", asked: Choices, replacing: bool, unchanged: Choices | None = None) -> None:
        window = self._window

        def review(choices: Choices) -> Any:
            return window.attempt(f"Reading {draft.name}…", lambda: draft.review(choices))

        def build() -> None:
            chosen, holds_data = dialog.review, dialog.include.isChecked()

            def make() -> Project:
                like = window.engine.live.project if replacing and window.engine.live else None
                project = Project.from_review(chosen, draft.name, draft.file, like)
                project.holds_data = holds_data
                return project

            if unchanged and chosen.table.cells is cells and chosen.choices.changed(**unchanged.layout) == unchanged:
                window.work.document.hold_data(holds_data)
                dialog.accept()
            elif self._may_lose_labels(chosen if replacing else None) and window.files.load(make, unsaved=True):
                dialog.accept()

        if first := review(asked):
            cells = first.table.cells
            dialog = TableDialog(window, draft, asked, first, review, "Apply" if replacing else "Build a network")
            dialog.built.connect(build)
            if replacing:
                dialog.include.setChecked(window.work.document.holds_data)
                dialog.build.setToolTip("Changing the columns or the split starts the training over.")
                dialog.finished.connect(lambda: window.work.document.deeds.update(["check data"]))
            dialog.show()

    def _may_lose_labels(self, review: "Review | None") -> bool:
        source = self._window.work.document.source if review else None
        if not (review and source and (lost := source.labels_for(review)[1])):
            return True
        words = f"{counted(lost, 'label')} that you gave in the app would not carry over to these rows and targets."
        return bool(choose(self._window, words, ["Go on without them"]))

    def find(self) -> None:
        window, source = self._window, self._window.work.document.source
        assert source
        path = source.file if isinstance(window.work.document.data_trouble, Changed) else None
        if path:
            options = ["Start again with it", "Find the original…"]
            words = f"{path.name} has changed. To learn from it as it is now, the training must start over."
            if (answer := choose(window, words, options)) != options[1]:
                if answer:
                    self.bring(path, source.reference.choices.for_other_rows, replacing=True)
                return
        if not (found := window.files.browse(f"Find {source.reference.name}", _TABLES)):
            return
        try:
            project = window.attempt(f"Reading {found.name}…", functools.partial(self._found, found), Changed)
        except Changed as error:
            if choose(window, f"{error} To learn from it, the training must start over.", ["Start again with it"]):
                self.bring(found, source.reference.choices.for_other_rows, replacing=True)
            return
        if project:
            window.show_project(project, unsaved=True)

    def _found(self, path: Path) -> Project:
        assert self._window.engine.live
        self._window.engine.live.pause()
        project = self._window.engine.live.project
        project.find_data(path)
        return project

    def score_a_file(self) -> None:
        if path := self._window.files.browse("Choose the rows to score", _TABLES):
            self.score(path)

    def score(self, given: Path | str | None, asked: Choices | None = None) -> None:
        """None stands for the project's own rows that have no label."""
        window, document, asked = self._window, self._window.work.document, asked or Choices()
        name = given.name if isinstance(given, Path) else "the pasted rows" if given else "the rows with no label"

        def predict() -> tuple[Sheet, bool]:
            assert window.engine.live
            project = window.engine.live.project
            if isinstance(given, Path):
                return project.sheet(given, asked), project.model.has_learned
            return project.sheet_of_text(
                given, asked
            ) if given else project.sheet_of_unlabelled(), project.model.has_learned

        try:
            scored = window.attempt(f"Scoring {name}…", predict, Unsettled)
        except Unsettled as doubt:
            fixes = doubt.finding.fixes
            if answer := choose(window, doubt.finding.message, list(fixes)):
                self.score(given, fixes[answer](asked))
            return
        if scored:
            stem = given.stem if isinstance(given, Path) else document.title
            save = functools.partial(self._save, scored[0], stem, given if isinstance(given, Path) else None)
            warning = "" if scored[1] else "This network has not been trained, so these are guesses."
            SheetDialog(window, name, scored[0], warning, save).show()

    def _save(self, sheet: Sheet, stem: str, scored: Path | None, dialog: QDialog) -> None:
        window, name = self._window, f"{stem} predictions.xlsx"
        if not (
            path := window.files.browse(
                "Save the predictions", _SHEETS, scored.with_name(name) if scored else Path(name), dialog
            )
        ):
            return

        def write(live: Live) -> bool:
            live.project.require_not_its_data(path, scored)
            sheet.save(path, for_excel=True)
            return True

        if window.work.document.attempt(dialog, f"Writing {path.name}…", write):
            dialog.accept()
            window.work.banner.say(f"Saved the predictions as {path.name}.", calm=True)
