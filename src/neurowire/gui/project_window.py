"""A window that holds one open project at a time. It is all that an action knows of the main window."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from neurowire.gui import jobs
from neurowire.gui.autosaver import Autosaver
from neurowire.gui.document import Document
from neurowire.gui.engine_thread import EngineThread
from neurowire.gui.tabs.runs.searching import Searching
from neurowire.gui.workbench.outlook import Outlook
from neurowire.gui.workspace import Workspace
from neurowire.project.autosave import Autosave
from neurowire.project.project import Project

Result = TypeVar("Result")


class ProjectWindow(QMainWindow):
    workspace_made = Signal(Workspace)
    replacing = Signal(bool)  # the project: whether with one made from it or from the user's data, and not opened
    emptied = Signal()  # no project is open now

    def __init__(self) -> None:
        super().__init__()
        self.engine = EngineThread()
        self.workspace: Workspace | None = None
        self.commands: dict[str, QAction] = {}  # by name; the main window fills it
        self._autosaver: Autosaver | None = None
        self._awaited_outlook: Outlook | None = None  # to restore, once a workspace that has been remade is shown
        self._pages = QStackedWidget()
        self.setCentralWidget(self._pages)

    @property
    def work(self) -> Workspace:
        """For commands that are enabled only while a project is open."""
        assert self.workspace
        return self.workspace

    def attempt(self, words: str, job: Callable[[], Result], *expected: type[Exception]) -> Result | None:
        return jobs.attempt(self.engine, self, words, job, *expected)

    def show_project(
        self, project: Project | None, recovered: Autosave | None = None, unsaved: bool = False, practice: bool = False
    ) -> None:
        """One that is for `practice` is a lesson's own, and is never autosaved or asked about."""
        if not practice:
            self.replacing.emit(unsaved)
        self._stop_autosaving(keep=False)
        if self.workspace:
            self._close_project(will_reopen=project is self.workspace.document.project)
        if project:
            self._open_project(Document(project, self.engine, unsaved or bool(recovered), practice), recovered)
        else:
            self.emptied.emit()
        self.refresh()

    def refresh(self) -> None:
        """Called whenever the title, or what the commands can do, may have changed."""
        if not self.workspace:
            self.setWindowTitle("Neurowire")
            return
        document = self.workspace.document
        name = document.path.name if document.path else document.title
        self.setWindowTitle(f"{name}[*] – Neurowire")
        self.setWindowModified(document.is_modified)
        self.workspace.top_bar.refresh()

    def _open_project(self, document: Document, recovered: Autosave | None) -> None:
        self._autosaver = Autosaver(document, recovered or Autosave())
        self._autosaver.failed.connect(document.complained)
        for signal in (document.selection.changed, document.settings_changed, document.undo_stack.indexChanged):
            signal.connect(self.refresh)
        if not document.is_for_practice:
            _select_the_first_weights(document)
        self._make_workspace(document, Searching(document))
        if not document.is_for_practice:
            self.work.introduce()

    def _close_project(self, will_reopen: bool) -> None:
        old = self.work
        engine = self.engine
        self.workspace = None
        self._awaited_outlook = None
        old.document.engine.pause()
        old.searching.stop(wait=True)
        engine.send(lambda: setattr(engine, "live", None))
        if will_reopen:
            engine.ask(list)  # until that thread has let go of it
        self._remove(old)

    def _make_workspace(self, document: Document, searching: Searching) -> None:
        """Making it, laying it out and painting it are three steps, which together would stall the window."""
        self.engine.hold()
        work = Workspace(document, searching, self.commands)
        self.workspace = work
        document.setParent(work)
        work.setParent(self._pages)
        self._pages.setUpdatesEnabled(False)
        self._soon(lambda: self._show_workspace(work))
        work.growing.connect(self.engine.hold)
        self.workspace_made.emit(work)
        for source in (
            lambda: document.is_modified,
            lambda: len(document.problems),
            lambda: document.status.frames if not document.status.running else None,
            lambda: document.status.rewound,
            lambda: searching.is_running,
            lambda: document.status.sweep,
        ):
            work.refresher.follow(work, source, self.refresh)

    def _show_workspace(self, work: Workspace) -> None:
        if work is self.workspace:
            self.engine.hold()
            self._pages.setCurrentIndex(self._pages.addWidget(work))
            work.canvas.setFocus()
            if self._awaited_outlook:
                self._awaited_outlook.restore(work)
                self._awaited_outlook = None
        self._soon(lambda: self._pages.setUpdatesEnabled(True))

    def _soon(self, step: Callable[[], object]) -> None:
        """Once the mouse and keys have had a turn."""
        QTimer.singleShot(1, self, step)

    def _remove(self, work: Workspace) -> None:
        work.refresher.stop()
        self._pages.removeWidget(work)
        work.deleteLater()

    def _stop_autosaving(self, keep: bool) -> None:
        if self._autosaver:
            self._autosaver.stop(keep)
        self._autosaver = None

    def shut_down(self) -> None:
        """For when the system ends the program and nobody can be asked: unsaved work is left to be recovered."""
        self._stop_autosaving(keep=True)
        self.show_project(None)
        self.engine.stop()


def _select_the_first_weights(document: Document) -> None:
    """Those that learn, if any do."""
    network = document.network
    firsts = sorted(
        document.lowered.parameters, key=lambda node: network[node].layer.is_frozen and node in network.shown
    )
    document.selection.select(firsts[:1])
