"""The user's own data: bringing it in, changing how it is used, and finding it again."""

import functools
import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QApplication

from neurowire.data.choices import Choices
from neurowire.data.kinds import RunningText
from neurowire.data.pictures import PICTURE_SUFFIXES
from neurowire.data.review import Review
from neurowire.gui.actions import browsing
from neurowire.gui.actions.downloading import Fetching
from neurowire.gui.actions.files import FileActions
from neurowire.gui.actions.scoring import Scoring
from neurowire.gui.actions.updating import can_update
from neurowire.gui.dialogs.message_boxes import choose, warn
from neurowire.gui.dialogs.pictures import PicturesDialog
from neurowire.gui.dialogs.review import ReviewDialog
from neurowire.gui.dialogs.table import TableDialog
from neurowire.gui.kinds import data_display
from neurowire.gui.project_window import ProjectWindow
from neurowire.gui.writing.review import TextDialog
from neurowire.network.graph import Network
from neurowire.project import create, examples
from neurowire.project.defaults.text import awaits_a_text, set_up_to_write
from neurowire.project.file.sources import Changed
from neurowire.project.pretrained import language_model
from neurowire.project.project import Project
from neurowire.wording import counted, shape_text

if TYPE_CHECKING:
    from neurowire.project.drafts import Draft

_PASTED = "Pasted cells"
_UPDATE = "Update with its new rows"
_FIND = "Find the original…"
_NETWORKS = ["The one that I wired", "A suggested one"]
_TEXTS = "Text (*.txt *.md);;All files (*)"


def _are_the_same(chosen: Review, first: Review) -> bool:
    """In their rows and in how those are used, whatever the file's layout."""
    return chosen.digest == first.digest and chosen.choices.changed(**first.choices.layout) == first.choices


class Importing:
    def __init__(self, window: ProjectWindow, files: FileActions, fetching: Fetching, scoring: Scoring) -> None:
        self._window = window
        self._files = files
        self._fetching = fetching
        self._scoring = scoring

    def choose(self) -> None:
        if path := browsing.browse(self._window, "Choose your data", browsing.DATA):
            self.bring(path)

    def choose_folder(self) -> None:
        if path := browsing.browse_folder(self._window, "Choose a folder of pictures"):
            self.bring(path)

    def receive(self, given: Path | str) -> None:
        """A file or a folder that was dropped, or text that was pasted."""
        window = self._window
        document = window.workspace and window.work.document
        name = given.name if isinstance(given, Path) else "the pasted table"
        takes_picture_files = document and data_display(document.preparation).takes_picture_files
        if isinstance(given, Path) and given.suffix.lower() in PICTURE_SUFFIXES:
            if takes_picture_files:
                window.work.try_a_picture(given)
            else:
                warn(
                    window,
                    f"{name} is a single picture. To learn from pictures, drop a folder with a folder for each class.",
                )
            return
        ways: dict[str, Callable[[], object]] = {}
        if (
            document
            and (document.status.progress.steps or document.preparation.awaits_data)
            and (not document.data or not document.data.bundled or takes_picture_files)
        ):
            is_a_folder = isinstance(given, Path) and given.is_dir()
            has_no_rows = is_a_folder or isinstance(document.preparation, RunningText)
            ways["Score it" if has_no_rows else "Score its rows"] = functools.partial(self._scoring.score, given)
        if document and can_update(document) and isinstance(given, Path):
            ways[_UPDATE] = functools.partial(self._scoring.updating.update, given)
        if document and document.awaits_data and isinstance(given, Path):
            ways["Train this network on it"] = functools.partial(self._give, given)
        ways["Start a new project"] = functools.partial(self.bring, given)
        if len(ways) == 1:
            self.bring(given)
        elif answer := choose(window, f"What would you like to do with {name}?", list(ways)):
            ways[answer]()

    def give_data(self) -> None:
        """To a network that has none."""
        window = self._window
        document = self._window.work.document
        if document.wanted_example:
            if file := self._fetching.example_data(examples.example(document.wanted_example)):
                self._give_at_once(file)
            return
        if isinstance(document.preparation, RunningText):
            if file := browsing.browse(window, "Choose a text to score it on, or to learn from", _TEXTS):
                self._give_at_once(file)
            return
        shape = document.preparation.shape
        ways: dict[str, Callable[[], object]] = (
            {"MNIST’s digits": lambda: self._give_at_once("mnist")} if math.prod(shape) == 784 else {}
        )
        ways["A file…"] = lambda: self._give(browsing.browse(window, "Choose its data", browsing.DATA))
        if data_display(document.preparation).takes_picture_files:
            ways["A folder of pictures…"] = lambda: self._give(browsing.browse_folder(window, "Choose its pictures"))
        words = f"It takes {shape_text(shape)}. What should it be scored on, and learn from?"
        if answer := choose(window, words, list(ways)):
            ways[answer]()

    def _give(self, path: Path | None) -> None:
        if path:
            choices = self._window.work.document.engine.ask(
                lambda live: create.choices_for(live.project, path, Choices())
            )
            self.bring(path, choices, replacing=True)

    def _give_at_once(self, data: Path | str) -> None:
        engine = self._window.work.document.engine
        project = engine.attempt(self._window, "Reading its data…", lambda live: live.project.with_data(data))
        if project:
            self._window.show_project(project, unsaved=True)

    def paste(self) -> bool:
        """Gives whether the clipboard holds rows."""
        text = QApplication.clipboard().text()
        is_a_table = len(text.strip().splitlines()) > 1 and not text.startswith("{")
        if is_a_table:
            self.receive(text)
        return is_a_table

    def bring(self, given: Path | str, asked: Choices | None = None, replacing: bool = False) -> None:
        def begin() -> "Draft":
            from neurowire.project.drafts import Draft

            return Draft(given.name, given) if isinstance(given, Path) else Draft(_PASTED, None, given)

        if isinstance(given, Path):
            browsing.work_beside(given)
        self._review(self._window.engine.ask(begin), asked or Choices(), replacing)

    def change(self) -> None:
        from neurowire.project.drafts import Draft

        document = self._window.work.document
        assert document.source
        assert document.data
        reference = document.source.reference
        draft = Draft(reference.name, document.source.file, read=(document.data.raw, reference.choices))
        self._review(draft, reference.choices.changed(as_in_format_2=False), replacing=True, is_its_own=True)

    def _review(self, draft: "Draft", asked: Choices, replacing: bool, is_its_own: bool = False) -> bool:
        """Gives whether it could be read."""
        window = self._window

        def predecessor() -> Project | None:
            return window.engine.live.project if replacing and window.engine.live else None

        def checked(choices: Choices) -> Review:
            if (like := predecessor()) and language_model.is_pretrained(like.model):
                return language_model.in_its_tokens(like.model, draft.review(choices))
            return draft.review(choices)

        def review(choices: Choices) -> Any:
            return window.attempt(f"Reading {draft.name}…", lambda: checked(choices))

        def again(choices: Choices) -> Any:
            """A text and a table have different dialogs, and no choices in common."""
            if choices.read_as and (choices.read_as == "text") != isinstance(dialog, TextDialog):
                if self._review(draft, Choices(read_as=choices.read_as), replacing):
                    dialog.reject()
                return None
            return review(choices)

        def build() -> None:
            chosen = dialog.review
            holds_data = dialog.include.isChecked()
            if is_its_own and first and _are_the_same(chosen, first):
                window.work.document.hold_data(holds_data)
                dialog.accept()
                return
            if not self._may_lose_labels(chosen if replacing else None):
                return

            wired = None if replacing else self._wired_for(chosen)
            answer = choose(window, "Which network should learn from this text?", _NETWORKS) if wired else _NETWORKS[1]
            if not answer:
                return

            def make() -> Project:
                project = Project.from_review(chosen, draft.name, draft.file, predecessor())
                if wired and answer == _NETWORKS[0]:
                    project.change(set_up_to_write(wired, project.model.preparation), project.settings)
                project.file.holds_data = holds_data
                return project

            is_still_the_lessons = is_its_own and window.work.document.is_for_practice
            if self._files.load(make, unsaved=True, practice=is_still_the_lessons):
                dialog.accept()
                words = data_display(window.work.document.preparation).recurrent_advice
                if words and not replacing:
                    window.work.banner.say(
                        words, ("Use a recurrent network", window.commands["recurrent"].trigger), calm=True
                    )

        if first := review(asked):
            kind: type[ReviewDialog] = TableDialog if draft.is_a_table else PicturesDialog
            kind = TextDialog if first.choices.read_as == "text" else kind
            dialog = kind(window, draft, asked, first, again, "Apply" if replacing else "Build a network")
            dialog.built.connect(build)
            if replacing:
                dialog.include.setChecked(window.work.document.holds_data)
                dialog.build.setToolTip("Other columns or another split make a new, untrained project.")
                dialog.finished.connect(lambda: window.work.document.deeds.update(["check data"]))
            dialog.show()
        return bool(first)

    def _wired_for(self, review: Review) -> Network | None:
        """The open network, if it has been waiting for a text such as this."""
        if review.choices.read_as != "text" or not self._window.workspace:
            return None
        document = self._window.work.document
        return document.network if awaits_a_text(document.network, document.preparation) else None

    def _may_lose_labels(self, review: Review | None) -> bool:
        if not review:
            return True
        source = self._window.work.document.source
        lost = source.labels_for(review)[1] if source else 0
        if not lost:
            return True
        words = f"{counted(lost, 'label')} that you gave in the app would not carry over to these rows and targets."
        return bool(choose(self._window, words, ["Go on without them"]))

    def find(self) -> None:
        window = self._window
        source = self._window.work.document.source
        assert source
        path = source.file if isinstance(window.work.document.data_trouble, Changed) else None
        if path and self._offer_other_rows(path, f"{path.name} has changed.", _FIND) != _FIND:
            return
        title = f"Find {source.reference.name}"
        found = (
            browsing.browse_folder(window, title)
            if source.is_a_folder
            else browsing.browse(window, title, browsing.DATA)
        )
        if not found:
            return
        try:
            project = window.attempt(f"Reading {found.name}…", functools.partial(self._found, found), Changed)
        except Changed:
            self._offer_other_rows(found, f"{found.name} has other rows than those that this project was made from.")
            return
        if project:
            window.show_project(project, unsaved=True)

    def _offer_other_rows(self, path: Path, words: str, *more: str) -> str | None:
        """Does what is chosen, unless that is one of the `more` options, and gives the answer."""
        document = self._window.work.document
        assert document.source
        choices = document.source.reference.choices.for_other_rows
        ways = {"Start again with it": functools.partial(self.bring, path, choices, replacing=True)}
        how = "To learn from it as it is now, the training must start over."
        if can_update(document):
            ways = {_UPDATE: functools.partial(self._scoring.updating.update, path), **ways}
            how = "An update learns from its new rows too, and compares the new model with this one."
        answer = choose(self._window, f"{words} {how}", [*ways, *more])
        if answer in ways:
            ways[answer]()
        return answer

    def _found(self, path: Path) -> Project:
        assert self._window.engine.live
        self._window.engine.live.pause()
        project = self._window.engine.live.project
        project.find_data(path)
        return project
