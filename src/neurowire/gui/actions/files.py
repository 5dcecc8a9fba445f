"""Opening, saving and closing, without losing work."""

import functools
import re
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QCheckBox

from neurowire.errors import NeurowireError
from neurowire.gui.actions import browsing
from neurowire.gui.actions.downloading import Fetching
from neurowire.gui.dialogs.message_boxes import Button, Icon, ask, choose, warn
from neurowire.gui.project_window import ProjectWindow
from neurowire.live.session import LiveSession
from neurowire.project import autosave, examples
from neurowire.project.autosave import Autosave
from neurowire.project.file.nwire import is_a_project
from neurowire.project.file.overwriting import Destination, NeedsConsent
from neurowire.project.file.writing import free_name, is_in_use, unused_name
from neurowire.project.project import Project

BRIEF = 30  # seconds of training, which a user who has said so may start over from without a question
_PROJECTS = "Neurowire projects (*.nwire)"


def _is_another_kind_of_file(path: Path) -> bool:
    """Than a project, which may have any name."""
    try:
        return path.suffix.lower() != ".nwire" and not is_a_project(path)
    except OSError:  # opening it will say what is wrong
        return False


class FileActions:
    def __init__(self, window: ProjectWindow, fetching: Fetching, receive: Callable[[Path], None]) -> None:
        """`receive` takes a file that is not a project, as if it had been dropped on the window."""
        self._window = window
        self._fetching = fetching
        self._receive = receive

    def load(
        self,
        loader: Callable[[], Project],
        recovered: Autosave | None = None,
        unsaved: bool = False,
        practice: bool = False,
    ) -> bool:
        """It is read before anything is asked, so that a file that cannot be opened costs nothing."""

        def with_its_data() -> Project:
            project = loader()
            _ = project.data
            return project

        project = self._fetching.attempt("Opening…", with_its_data)
        if not project or not self.may_leave():
            return False
        if project.file.changed_elsewhere and not recovered:  # by the save that was just agreed to
            project = self._fetching.attempt("Opening…", with_its_data)
        if project:
            if project.path:
                browsing.remember(project.path)
            self._window.show_project(project, recovered, unsaved, practice)
        return project is not None

    def offer_recovery(self) -> bool:
        """Gives whether something was recovered. Any more are offered at the next launch, or from the File menu."""
        for found in autosave.leftovers():
            words = (
                f'Neurowire closed before the changes to "{found.title}" were saved. '
                f"Recover them as they were at {found.time:%H:%M on %d %B}?"
            )
            if found.file_is_newer:
                words += "\n\nThat file has been saved again since. Recovering does not change it."
            names = {Button.Open: "Recover", Button.Discard: "Delete them", Button.Cancel: "Not now"}
            answer = ask(self._window, words, names)
            if answer == Button.Open and self.load(found.project, found.autosave):
                return True
            if answer == Button.Discard:
                found.autosave.discard()
            else:
                found.autosave.release()
        return False

    def recover(self) -> None:
        if found := next(autosave.leftovers(), None):
            found.autosave.release()
            self.offer_recovery()
        else:
            warn(self._window, "There is no unsaved work to recover.", Icon.Information)

    def open(self, path: Path | None = None) -> None:
        path = path or browsing.browse(self._window, "Open a project", f"{_PROJECTS};;All files (*)")
        if path and _is_another_kind_of_file(path):
            self._receive(path)
        elif path:
            self.load(functools.partial(Project.open, path))

    def open_example(self, name: str) -> None:
        example = examples.example(name)
        file = None
        if example.download:
            file = self._fetching.example_data(example)
            if not file:
                return
        self.load(functools.partial(Project.from_example, name, file))

    def import_onnx(self, path: Path | None = None) -> None:
        path = path or browsing.browse(self._window, "Import a network", "ONNX (*.onnx)")
        if path:
            self.load(functools.partial(Project.from_onnx, path))

    def export(self, to: str) -> None:
        from neurowire.project.outputs import exporting

        window = self._window
        document = self._window.work.document
        suffix = exporting.SUFFIXES[to]
        stem = re.sub(r"\W+", "_", document.title).strip("_").lower()
        if to in ("onnx", "html"):
            name = f"{stem}_form{suffix}" if to == "html" else stem + suffix
            kinds = f"{to.upper()} (*{suffix})"
        else:
            name = f"{stem}_{to}{suffix}"
            kinds = f"Python (*{suffix})"
        path = browsing.browse(window, "Export the network", kinds, Path(name))
        if not path or not self._may_write_companions(path, to):
            return
        document.engine.tell(lambda live: live.rewind(None))
        done = document.engine.attempt(
            window,
            "Exporting, and checking the export…",
            lambda live: exporting.export(live.project, path, to, overwrite=True),
        )
        if not done:
            return
        words = done.message
        if not (done.remarks or document.engine.ask(lambda live: live.project.model.has_learned)):
            words += " It has not been trained."
        window.work.banner.say(words, calm=True)

    def _may_write_companions(self, path: Path, to: str) -> bool:
        """The file dialog knows nothing of an export's file of weights."""
        from neurowire.project.outputs import exporting

        inputs = self._window.work.document.engine.ask(lambda live: live.project.inputs())
        try:
            Destination(exporting.files_for(path, to)[1:], "export", inputs)
        except NeedsConsent as refusal:
            return browsing.agrees_to_replace(self._window, refusal.path)
        except NeurowireError as error:
            warn(self._window, error)
            return False
        return True

    def save(self) -> bool:
        document = self._window.work.document
        if not document.path:
            return self.save_as()
        path = document.path
        if document.engine.ask(lambda live: not is_in_use(path) and live.project.file.changed_elsewhere):
            words = f"{document.path.name} has been changed by another window or program since it was opened here."
            names = {Button.Save: "Save as a copy…", Button.Discard: "Replace those changes", Button.Cancel: "Cancel"}
            answer = ask(self._window, words, names)
            if answer != Button.Discard:
                return answer == Button.Save and self.save_as(free_name(document.path))
        return self._write(document.path)

    def save_as(self, suggested: Path | None = None) -> bool:
        document = self._window.work.document
        name = re.sub(r"[^\w -]", "", document.title) + ".nwire"
        suggested = suggested or document.path or unused_name(browsing.starting_folder() / name)
        path = browsing.browse(self._window, "Save the project", _PROJECTS, suggested)
        return path is not None and self._write(path)

    def close(self) -> None:
        if self.may_leave():
            self._window.show_project(None)

    def start_over(self, seed: int | None = None) -> None:
        """Another `seed` gives other starting weights."""
        work = self._window.work
        status = work.document.status
        brief = status.seconds_trained < BRIEF
        is_at_stake = (status.unsaved_weights or status.running) and not work.document.is_for_practice
        if is_at_stake and not (brief and work.restarts_freely):
            tick = QCheckBox(f"Do not ask again in this project after less than {BRIEF} seconds of training")
            tick.toggled.connect(lambda ticked: setattr(work, "restarts_freely", ticked))
            question = "Save before starting over? What it has learned stays in the Runs tab."
            if not self.offer_to_save(question, tick if brief else None):
                return
        self.restart(seed)

    def restart(self, seed: int | None) -> None:
        """Without a question."""
        document = self._window.work.document
        self._window.work.banner.hide()
        document.engine.pause()
        if seed is not None:
            document.change_settings(seed=seed)
        document.engine.tell(LiveSession.restart)

    def may_leave(self) -> bool:
        workspace = self._window.workspace
        if not workspace or not workspace.document.is_modified:
            return True
        return self.offer_to_save(f'Save the changes to "{workspace.top_bar.title.text()}"?')

    def offer_to_save(self, question: str, tick: QCheckBox | None = None) -> bool:
        names = {Button.Save: "Save", Button.Discard: "Don’t save", Button.Cancel: "Cancel"}
        answer = ask(self._window, question, names, tick)
        return self.save() if answer == Button.Save else answer == Button.Discard

    def _write(self, path: Path) -> bool:
        document = self._window.work.document
        if document.source and not document.source.has_a_file and document.data and not document.holds_data:
            words = "These rows have no file of their own. Without them the project can predict, but not train."
            answer = choose(self._window, words, ["Include the rows", "Save without them"])
            if not answer:
                return False
            document.hold_data(answer == "Include the rows")
        try:
            document.save(path)
        except NeurowireError as error:
            warn(self._window, error)
            return False
        browsing.remember(path)
        self._window.refresh()
        return True
