"""The main window: the menus, the start page, and the actions that they call."""

import functools
import os
from pathlib import Path

from PySide6.QtCore import QEvent, QPoint, Qt, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QAbstractSpinBox, QApplication, QMenu, QWidget

from neurowire.gui import theme
from neurowire.gui.actions import browsing
from neurowire.gui.actions.downloading import Fetching
from neurowire.gui.actions.files import FileActions
from neurowire.gui.actions.forecasting import Forecasting
from neurowire.gui.actions.importing import Importing
from neurowire.gui.actions.lessons import LessonActions
from neurowire.gui.actions.other_starts import OtherStarts
from neurowire.gui.actions.saving_plots import Saver
from neurowire.gui.actions.scoring import Scoring
from neurowire.gui.actions.switching_data import DataSwitching
from neurowire.gui.appearance import Appearance
from neurowire.gui.canvas.editing import Editing
from neurowire.gui.commands import CANVAS_MENU, COMMANDS, Command
from neurowire.gui.dialogs.chooser import Choice, Chooser
from neurowire.gui.dialogs.error import Faults
from neurowire.gui.dialogs.message_boxes import warn
from neurowire.gui.plots.panel import Panel
from neurowire.gui.project_window import ProjectWindow
from neurowire.gui.start_page import StartPage
from neurowire.gui.teaching.actions import TeachingActions
from neurowire.gui.widgets.controls import literal
from neurowire.gui.workbench.outlook import Outlook
from neurowire.gui.workbench.placement import Placement
from neurowire.gui.workspace import Workspace
from neurowire.lessons import lesson_files
from neurowire.lessons.teaching import hand_in
from neurowire.project.examples import examples

_LESSON_SUFFIXES = (".toml", lesson_files.PACKED_SUFFIX)


class MainWindow(ProjectWindow):
    def __init__(self) -> None:
        super().__init__()
        self.fetching = Fetching(self)
        self.files = FileActions(self, self.fetching, self.receive)
        self.scoring = Scoring(self, self.files)
        self.importing = Importing(self, self.files, self.fetching, self.scoring)
        self.switching = DataSwitching(self, self.files, self.importing.choose)
        self.other_starts = OtherStarts(self, self.files)
        self.teaching = TeachingActions(self, self.files, self.fetching)
        self.lessons = LessonActions(self, self.files, self.fetching, self.teaching)
        self.saver = Saver(self)
        self.forecasting = Forecasting(self, self.saver)
        self.appearance = Appearance(self)
        self.faults = Faults(self)
        self.setAcceptDrops(True)
        self.setStyleSheet(theme.style())
        self.placement = Placement(self)
        self._outdated: Workspace | None = None  # that is about to be made again
        self._menus: dict[str, QMenu] = {}
        for command in COMMANDS:
            self._add(command)
        self.workspace_made.connect(self._connect_workspace)
        self.emptied.connect(self._show_start_page)
        self.appearance.outdated.connect(self._redraw_everything)
        self.engine.failed.connect(self.faults.reported)
        self.installEventFilter(self.engine)
        self.engine.start()
        self.show_project(None)

    @property
    def editing(self) -> Editing:
        return self.work.canvas.editing

    @functools.cached_property
    def start_page(self) -> StartPage:
        page = StartPage(self.commands)
        page.example_chosen.connect(self.files.open_example)
        page.lesson_chosen.connect(self.lessons.start)
        page.file_chosen.connect(self.files.open)
        self._pages.addWidget(page)
        return page

    def _show_start_page(self) -> None:
        self.start_page.show_progress()
        self.start_page.show_recent(browsing.recent_projects())
        self._pages.setCurrentWidget(self.start_page)

    def _connect_workspace(self, work: Workspace) -> None:
        work.document.get_pretrained = self.fetching.weights_for
        work.canvas.addActions([self.commands[command.name] for command in COMMANDS if command.on_canvas])
        work.canvas.menu_requested.connect(self._canvas_menu)
        work.grown.connect(self._take_in)
        self._take_in(work)

    def _take_in(self, part: QWidget) -> None:
        for child in part.findChildren(QWidget):
            child.setAcceptDrops(False)  # so that a file reaches the window, wherever it is dropped
            if isinstance(child, Panel):
                child.offered.connect(self.saver.offer)

    def _redraw_everything(self, dark: bool, size: float) -> None:
        """In other colours, or at another size. The project, its undo list and any lesson carry on."""
        self._commit_typing()
        self.engine.hold()
        if page := vars(self).pop("start_page", None):  # it is made again when it is next wanted
            self._pages.removeWidget(page)
            page.deleteLater()
        if (old := self.workspace) and old is not self._outdated:
            self._outdated = old
            self._pages.setUpdatesEnabled(False)
            self._soon(functools.partial(self._remake_workspace, old, self._awaited_outlook or Outlook(old)))
            old.setParent(None)  # or each of its widgets would be restyled, only to be thrown away
        self.appearance.restyle(dark, size)
        self.placement.keep_large_enough()
        if not old:
            self._show_start_page()

    def _remake_workspace(self, old: Workspace, outlook: Outlook) -> None:
        self._outdated = None
        if old is not self.workspace:
            self._pages.setUpdatesEnabled(True)
            return
        self._remove(old)
        self._awaited_outlook = outlook
        self._make_workspace(old.document, old.searching)
        self.refresh()

    def paste(self) -> None:
        """Cells from a spreadsheet, or blocks."""
        if self.importing.paste():
            return
        if self.workspace:
            self.editing.paste()
        else:
            warn(self, "Copy some rows from a spreadsheet first.")

    def receive(self, path: Path) -> None:
        suffix = path.suffix.lower()
        if suffix == ".nwire":
            self.files.open(path)
        elif suffix == ".onnx":
            self.files.import_onnx(path)
        elif suffix in _LESSON_SUFFIXES:
            self.lessons.open(path)
        elif suffix == hand_in.SUFFIX:
            self.teaching.open_hand_ins(path)
        else:
            self.importing.receive(path)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)  # a move would have the file manager delete it
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        path = next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile())
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        QTimer.singleShot(0, self, lambda: self.receive(path))  # the file manager waits until this returns

    def refresh(self) -> None:
        document = self.workspace.document if self.workspace else None
        for command in COMMANDS:
            if command.needs:
                can_be_used = document is not None and command.needs(document)
                self.commands[command.name].setVisible(can_be_used or not command.is_special)
                self.commands[command.name].setEnabled(can_be_used)
        self.appearance.tick(self.commands)
        if document:
            self.commands["undo"].setText(f"&Undo {literal(document.undo_stack.undoText())}".strip())
            self.commands["redo"].setText(f"&Redo {literal(document.undo_stack.redoText())}".strip())
            self.commands["include data"].setChecked(document.holds_data)
            self.commands["include weights"].setChecked(document.holds_weights)
            self.commands["stop search"].setEnabled(self.work.searching.is_running)
        super().refresh()

    def _add(self, command: Command) -> None:
        action = QAction(command.text, self)
        self.commands[command.name] = action
        action.setShortcuts(command.shortcuts())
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
            holder = self._menu(parent) if parent else self.menuBar()
            self._menus[path] = holder.addMenu(title)
        return self._menus[path]

    def _run(self, command: Command, checked: bool = False) -> None:
        self.engine.hold()
        self._commit_typing()
        command.run(self)

    def _commit_typing(self) -> None:
        """A value that has been typed but not yet entered counts, whatever comes next."""
        field = QApplication.focusWidget()
        if isinstance(field, QAbstractSpinBox):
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
            action = self.commands[command.name]
            if not action.isEnabled() or command.name == "search":
                continue
            words = action.iconText()
            if keys := action.shortcut().toString(QKeySequence.SequenceFormat.NativeText):
                words += f"   ({keys})"
            choices.append(Choice(words, action.trigger, f"{command.menu.replace('&', '')} {command.explanation}"))
        for example in examples():
            opening = functools.partial(self.files.open_example, example.name)
            choices.append(Choice(f"Example: {example.title}", opening, example.name))
        corner = QPoint(self.width() - theme.px(374), theme.px(30))
        Chooser(self, "Search commands", choices, self.mapToGlobal(corner), 360)

    def begin(self, name: str | None) -> None:
        """Once the window is up: offer what a crash left, and then open a file or an example."""
        recovered = self.files.offer_recovery() and self.work.document.path
        if not name:
            return
        path = Path(name)
        if recovered and recovered.resolve() == path.resolve():
            return
        if not os.path.isfile(path) and name in (example.name for example in examples()):  # noqa: PTH113 (Path's may raise)
            self.files.open_example(name)
        else:
            self.files.open(path)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.WindowStateChange:
            self.commands["full screen"].setChecked(self.isFullScreen())
        super().changeEvent(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._commit_typing()
        event.setAccepted(self.files.may_leave())
        if event.isAccepted():
            self.placement.remember()
            self.show_project(None)
            self.engine.stop()
