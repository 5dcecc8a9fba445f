"""Saving a hand-in, opening a class's hand-ins, and starting and packing a lesson of one's own."""

import contextlib
import functools
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from neurowire.errors import NeurowireError
from neurowire.gui import jobs
from neurowire.gui.actions import browsing
from neurowire.gui.actions.downloading import Fetching
from neurowire.gui.actions.files import FileActions
from neurowire.gui.dialogs.message_boxes import Button, Icon, ask, warn
from neurowire.gui.project_window import ProjectWindow
from neurowire.gui.teaching.class_dialog import ClassDialog
from neurowire.gui.teaching.hand_in_dialog import HandInDialog
from neurowire.gui.teaching.student_dialog import StudentDialog
from neurowire.lessons import lesson_files
from neurowire.lessons.attempt import Attempt
from neurowire.lessons.teaching import authoring, hand_in, students
from neurowire.lessons.teaching.class_table import ClassRow, ClassTable


class TeachingActions:
    def __init__(self, window: ProjectWindow, files: FileActions, fetching: Fetching) -> None:
        self._window = window
        self._files = files
        self._fetching = fetching
        self.class_dialog: ClassDialog | None = None
        self._knows_the_student = False  # not kept between launches, since a classroom's computers are shared

    def settle_the_student(self) -> bool:
        """Gives whether a lesson may be opened. Someone who learns alone, and hands nothing in, is never asked."""
        return self._knows_the_student or not students.are_known() or self.choose_student()

    def choose_student(self) -> bool:
        dialog = StudentDialog(self._window)
        is_agreed = dialog.exec()
        dialog.deleteLater()
        if not is_agreed:
            return False
        self._knows_the_student = True
        try:
            students.choose(dialog.name)
        except (OSError, NeurowireError) as error:  # then no progress can be kept either
            warn(self._window, error)
        return True

    def save_hand_in(self, attempt: Attempt) -> None:
        window = self._window
        engine = window.work.document.engine
        engine.pause()
        gathered = engine.attempt(window, "Gathering…", lambda live: [hand_in.final_network(attempt, live.project)])
        if gathered is None:
            return
        (network,) = gathered
        name = "" if students.present() == students.UNNAMED else students.present()
        dialog = HandInDialog(window, name, network is not None)
        is_agreed = dialog.exec()
        dialog.deleteLater()
        if not is_agreed:
            return
        try:
            made = hand_in.of_an_attempt(attempt, dialog.name.text())
            kinds = f"Hand-ins (*{hand_in.SUFFIX})"
            if path := browsing.browse(window, "Save the hand-in", kinds, Path(hand_in.suggested_name(made))):
                hand_in.write(path, made, network, overwrite=True)
                self._knows_the_student = True
                with contextlib.suppress(OSError, NeurowireError):
                    students.name_the_first(made.student)
                warn(window, f"Your hand-in is saved as {path}. Give that file to your teacher.", Icon.Information)
        except NeurowireError as error:
            warn(window, error)

    def open_hand_ins(self, place: Path | None = None) -> None:
        window = self._window
        place = place or browsing.browse_folder(window, "Choose the folder that holds the hand-ins")
        table = window.attempt("Reading the hand-ins…", functools.partial(ClassTable, place)) if place else None
        if table is None:
            return
        if not table.rows:
            reasons = [f"{file.file}: {file.reason}" for file in table.left_out[:5]]
            warn(window, "\n".join([table.summary, *reasons]))
            return
        if self.class_dialog:
            self.class_dialog.deleteLater()
        self.class_dialog = ClassDialog(window, table, self._open_network, functools.partial(self._export, table))
        self.class_dialog.show()

    def _open_network(self, row: ClassRow) -> None:
        self._window.raise_()
        self._window.activateWindow()
        self._files.load(row.found.project)

    def _export(self, table: ClassTable, dialog: QWidget) -> None:
        if path := browsing.browse(dialog, "Save the class table", browsing.SHEETS, Path("Class table")):
            jobs.attempt(self._window.engine, dialog, "Saving…", lambda: table.save(path, overwrite=True))

    def start_lesson(self) -> None:
        """The lesson names the project's file, so that must hold what is on the screen."""
        window = self._window
        document = window.work.document
        if document.is_modified or not document.path:
            names = {Button.Save: "Save", Button.Cancel: "Cancel"}
            if ask(window, "A lesson starts from a saved project. Save this one now?", names) != Button.Save:
                return
            if not self._files.save() or not document.path:
                return
        try:
            path = authoring.write_starter(document.path)
        except NeurowireError as error:
            warn(window, error)
            return
        words = (
            f"A short lesson has been written beside your project, as {path}.\n\n"
            "Open it in a text editor, and make its steps your own. Try it with Learn ▸ Open a lesson. "
            "When it is ready, choose Learn ▸ For teachers ▸ Pack a lesson as one file."
        )
        if ask(window, words, {Button.Ok: "OK", Button.Open: "Show its folder"}, icon=Icon.Information) == Button.Open:
            QDesktopServices.openUrl(QUrl.fromLocalFile(path.parent))

    def pack_lesson(self) -> None:
        window = self._window
        source = browsing.browse(window, "Choose the lesson to pack", "Lessons (*.toml)")
        if not source:
            return
        packed = self._fetching.attempt("Checking the lesson…", lambda: authoring.PackedLesson.of(source))
        if not packed:
            return
        names = {Button.Cancel: "Cancel", Button.Yes: "Include my data"}
        if packed.warning and ask(window, packed.warning, names, icon=Icon.Warning) != Button.Yes:
            return
        suffix = lesson_files.PACKED_SUFFIX
        path = browsing.browse(window, "Save the packed lesson", f"Lessons (*{suffix})", source.with_suffix(suffix))
        if not path:
            return

        def write() -> str:
            packed.write(path, include_data=True, overwrite=True)
            return f"The lesson is packed as {path}. Your students open it with Learn ▸ Open a lesson."

        if words := window.attempt("Packing…", write):
            warn(window, words, Icon.Information)
