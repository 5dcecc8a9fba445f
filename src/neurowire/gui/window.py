"""The main window: the menus, and either the start page or an open project."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QPoint, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QMainWindow, QMenu, QStackedWidget, QWidget

from neurowire.gui import jobs, theme
from neurowire.gui.actions.downloading import Fetching
from neurowire.gui.actions.files import FileActions
from neurowire.gui.actions.importing import Importing
from neurowire.gui.actions.saving_plots import Saver
from neurowire.gui.actions.scoring import Scoring
from neurowire.gui.appearance import Appearance
from neurowire.gui.autosaver import Autosaver
from neurowire.gui.canvas.editing import Editing
from neurowire.gui.commands import CANVAS_MENU, COMMANDS, Command
from neurowire.gui.dialogs.chooser import Choice, Chooser
from neurowire.gui.dialogs.error import Faults
from neurowire.gui.dialogs.message_boxes import warn
from neurowire.gui.document import Document
from neurowire.gui.engine_thread import EngineThread
from neurowire.gui.plots.panel import Panel
from neurowire.gui.start_page import StartPage
from neurowire.gui.tabs.runs.searching import Searching
from neurowire.gui.widgets.controls import literal
from neurowire.gui.workspace import Workspace
from neurowire.lessons import lesson_files
from neurowire.lessons.attempt import Attempt
from neurowire.project import examples
from neurowire.project.autosave import Autosave
from neurowire.project.project import Project

Result = TypeVar("Result")


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.engine: EngineThread = EngineThread()
        self.files: FileActions = FileActions(self)
        self.importing: Importing = Importing(self)
        self.scoring: Scoring = Scoring(self)
        self.fetching: Fetching = Fetching(self)
        self.saver: Saver = Saver(self)
        self.appearance: Appearance = Appearance(self)
        self.faults = Faults(self)
        self.setAcceptDrops(True)
        self.setStyleSheet(theme.style())
        self._autosaver: Autosaver | None = None
        self.workspace: Workspace | None = None
        self.commands: dict[str, QAction] = {}
        self._menus: dict[str, QMenu] = {}
        for command in COMMANDS:
            self._add(command)
        self._pages = QStackedWidget()
        self.start_page = self._make_start_page()
        self.setCentralWidget(self._pages)
        self.setMinimumSize(1024, 600)
        self.resize(QSize(1440, 900).boundedTo(self.screen().availableSize() * 0.9))
        self.engine.failed.connect(self.faults.reported)
        self.installEventFilter(self.engine)
        self.engine.start()
        self.show_project(None)

    @property
    def work(self) -> Workspace:
        """For commands that are enabled only while a project is open."""
        assert self.workspace
        return self.workspace

    @property
    def editing(self) -> Editing:
        return self.work.canvas.editing

    def _make_start_page(self) -> StartPage:
        page = StartPage(self.commands)
        page.example_chosen.connect(self.files.open_example)
        page.lesson_chosen.connect(self.start_lesson)
        page.file_chosen.connect(self.files.open)
        self._pages.insertWidget(0, page)
        return page

    def show_project(self, project: Project | None, recovered: Autosave | None = None, unsaved: bool = False) -> None:
        self._stop_autosaving(keep=False)
        if old := self.workspace:
            engine = self.engine
            self.workspace = None
            old.document.engine.pause()
            old.searching.stop(wait=True)
            engine.send(lambda: setattr(engine, "live", None))
            if project and project is old.document.project:
                engine.ask(list)  # until that thread has let go of it
            self._remove(old)
        if project:
            document = Document(project, self.engine, unsaved or bool(recovered))
            document.get_resnet = self.fetching.resnet
            self._autosaver = Autosaver(document, recovered or Autosave())
            self._autosaver.failed.connect(document.complained)
            for signal in (document.selection.changed, document.settings_changed, document.undo_stack.indexChanged):
                signal.connect(self.refresh)
            self._show_workspace(document, Searching(document)).introduce()
        else:
            self.start_page.show_recent(self.files.recent())
        self.refresh()

    def _remove(self, work: Workspace) -> None:
        work.refresher.stop()
        self._pages.removeWidget(work)
        work.deleteLater()

    def _show_workspace(self, document: Document, searching: Searching) -> Workspace:
        self.engine.hold()
        work = self.workspace = Workspace(document, searching, self.commands)
        document.setParent(work)
        self._pages.setCurrentIndex(self._pages.addWidget(work))
        work.canvas.addActions([self.commands[command.name] for command in COMMANDS if command.on_canvas])
        work.canvas.menu_requested.connect(self._canvas_menu)
        work.canvas.setFocus()
        work.growing.connect(self.engine.hold)
        work.grown.connect(self._take_in)
        self._take_in(work)
        for source in (
            lambda: document.is_modified,
            lambda: len(document.problems),
            lambda: document.status.frames if not document.status.running else None,
            lambda: document.status.rewound,
            lambda: searching.is_running,
            lambda: document.status.sweep,
        ):
            work.refresher.follow(work, source, self.refresh)
        return work

    def _take_in(self, part: QWidget) -> None:
        for child in part.findChildren(QWidget):
            child.setAcceptDrops(False)  # so that a file reaches the window, wherever it is dropped
            if isinstance(child, Panel):
                child.offered.connect(self.saver.offer)

    def follow_the_system(self) -> None:
        self.appearance.recolour()

    def redraw_everything(self) -> None:
        """In other colours. The project, its undo list and any lesson carry on."""
        self.setStyleSheet(theme.style())
        self._pages.removeWidget(self.start_page)
        self.start_page.deleteLater()
        self.start_page = self._make_start_page()
        self.start_page.show_recent(self.files.recent())
        if old := self.workspace:
            lesson = old.lesson.content
            tab = old.tabs.currentIndex()
            self._remove(old)
            work = self._show_workspace(old.document, old.searching)
            work.tabs.setCurrentIndex(tab)
            if lesson and not old.lesson.isHidden():
                self._show_lesson(lesson.attempt)
        else:
            self._pages.setCurrentWidget(self.start_page)

    def attempt(self, words: str, job: Callable[[], Result], *expected: type[Exception]) -> Result | None:
        return jobs.attempt(self.engine, self, words, job, *expected)

    def paste(self) -> None:
        """Cells from a spreadsheet, or blocks."""
        if not self.importing.paste():
            self.editing.paste() if self.workspace else warn(self, "Copy some rows from a spreadsheet first.")

    def receive(self, path: Path) -> None:
        {".nwire": self.files.open, ".onnx": self.files.import_onnx}.get(path.suffix.lower(), self.importing.receive)(
            path
        )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)  # a move would have the file manager delete it
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        path = next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        QTimer.singleShot(0, self, lambda: self.receive(path))  # the file manager waits until this returns

    def start_lesson(self, lesson: lesson_files.Lesson) -> None:
        example = next((one for one in examples.examples() if one.name == lesson.start.example), None)
        file = None
        if example and example.download and not (file := self.fetching.example_data(example)):
            return
        if self.files.load(functools.partial(lesson.project, file)):
            self.work.tabs.setCurrentIndex(0)
            self._show_lesson(Attempt(lesson))

    def _show_lesson(self, attempt: Attempt) -> None:
        shipped = lesson_files.shipped()
        following = shipped[shipped.index(attempt.lesson) + 1 :] if attempt.lesson in shipped else []
        self.work.show_lesson(attempt, bool(following)).next_requested.connect(lambda: self.start_lesson(following[0]))

    def refresh(self) -> None:
        document = self.workspace.document if self.workspace else None
        for command in COMMANDS:
            self.commands[command.name].setEnabled(not command.needs or bool(document and command.needs(document)))
        self.appearance.tick(self.commands)
        if not document:
            self.setWindowTitle("Neurowire")
            return
        self.commands["undo"].setText(f"&Undo {literal(document.undo_stack.undoText())}".strip())
        self.commands["redo"].setText(f"&Redo {literal(document.undo_stack.redoText())}".strip())
        self.setWindowTitle(f"{document.path.name if document.path else document.title}[*] – Neurowire")
        self.commands["include data"].setChecked(document.holds_data)
        self.commands["stop search"].setEnabled(self.work.searching.is_running)
        self.setWindowModified(document.is_modified)
        self.work.top_bar.refresh()

    def _add(self, command: Command) -> None:
        action = self.commands[command.name] = QAction(command.text, self)
        keys = [
            QKeySequence.keyBindings(k) if isinstance(k, QKeySequence.StandardKey) else [QKeySequence(k)]
            for k in command.keys
        ]
        action.setShortcuts(list({key.toString(): key for some in keys for key in some}.values()))
        action.setToolTip(command.explanation)
        action.setCheckable(command.is_a_tick)
        if command.on_canvas:
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.triggered.connect(functools.partial(self._run, command))
        menu = self._menu(command.menu)
        if command.starts_group:
            menu.addSeparator()
        menu.addAction(action)

    def _menu(self, path: str) -> QMenu:
        if path not in self._menus:
            parent, _, title = path.rpartition("/")
            self._menus[path] = (self._menu(parent) if parent else self.menuBar()).addMenu(title)
        return self._menus[path]

    def _run(self, command: Command, checked: bool = False) -> None:
        self.engine.hold()
        self._commit_typing()
        command.run(self)

    def _commit_typing(self) -> None:
        """A value that has been typed but not yet entered counts, whatever comes next."""
        if isinstance(field := QApplication.focusWidget(), QAbstractSpinBox):
            field.interpretText()
        elif self.workspace and field is self.workspace.inspector.name:
            self.workspace.inspector.name.editingFinished.emit()

    def _canvas_menu(self, at: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions([self.commands[name] for name in CANVAS_MENU if self.commands[name].isEnabled()])
        menu.popup(at)

    def search_commands(self) -> None:
        choices = []
        for command in COMMANDS:
            if (action := self.commands[command.name]).isEnabled() and command.name != "search":
                keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
                words = action.iconText() + (f"   ({keys})" if keys else "")
                choices.append(Choice(words, action.trigger, f"{command.menu.replace('&', '')} {command.explanation}"))
        Chooser(self, "Search commands", choices, self.mapToGlobal(QPoint(self.width() - 374, 30)), 360)

    def begin(self, name: str | None) -> None:
        """Once the window is up: offer what a crash left, and then open a file or an example."""
        recovered = self.files.offer_recovery() and self.work.document.path
        if name and not (recovered and recovered.resolve() == Path(name).resolve()):
            self.files.open(Path(name)) if Path(name).is_file() else self.files.open_example(name)

    def _stop_autosaving(self, keep: bool) -> None:
        if self._autosaver:
            self._autosaver.stop(keep)
        self._autosaver = None

    def shut_down(self) -> None:
        """For when the system ends the program and nobody can be asked: unsaved work is left to be recovered."""
        self._stop_autosaving(keep=True)
        self.show_project(None)
        self.engine.stop()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._commit_typing()
        event.setAccepted(self.files.may_leave())
        if event.isAccepted():
            self.show_project(None)
            self.engine.stop()
