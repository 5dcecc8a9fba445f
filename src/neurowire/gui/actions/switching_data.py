"""Giving the open network another of the built-in data sets."""

import functools
from collections.abc import Callable

from neurowire.data.builtin.recipes import Recipe
from neurowire.gui.actions.files import FileActions
from neurowire.gui.data_chooser.dialog import DataChooser
from neurowire.gui.project_window import ProjectWindow
from neurowire.project.project import Project
from neurowire.project.switching import switch


class DataSwitching:
    def __init__(self, window: ProjectWindow, files: FileActions, use_own_data: Callable[[], object]) -> None:
        self._window = window
        self._files = files
        self._use_own_data = use_own_data

    def choose(self) -> None:
        """With no project open, it is for a blank canvas."""

        def use_own_data() -> None:
            dialog.reject()
            self._use_own_data()

        window = self._window
        if not window.workspace and not self._files.load(Project.blank):
            return
        window.work.document.engine.pause()
        dialog = DataChooser(window, window.work.document, use_own_data)
        dialog.chosen.connect(functools.partial(self._switch, dialog))
        dialog.show()

    def _switch(self, dialog: DataChooser) -> None:
        if dialog.is_unchanged:
            dialog.accept()
            return
        document = self._window.work.document
        recipe = dialog.recipe
        keep_settings = not dialog.suit.isChecked()
        if not self._may_leave_work_behind(recipe):
            return
        project = document.engine.attempt(
            dialog, "Changing the data…", lambda live: live.project.switched(recipe, keep_settings)
        )
        if project:
            dialog.accept()
            self._show(project, unsaved=bool(project.network.nodes or recipe.points))

    def _may_leave_work_behind(self, recipe: Recipe) -> bool:
        """The network itself carries over, so an untrained one needs no question."""
        document = self._window.work.document
        lost = document.engine.ask(lambda live: switch.left_behind(live.project, len(live.project.runs), recipe))
        if not (lost and document.is_modified):
            return True
        return self._files.offer_to_save(
            "Save this project first? With other data, the network starts over in a new project.\n\n"
            f"Left behind: {', '.join(lost)}."
        )

    def _show(self, project: Project, unsaved: bool) -> None:
        window = self._window
        tab = window.work.tabs.currentIndex()
        window.show_project(project, unsaved=unsaved)
        work = window.work
        work.tabs.setCurrentIndex(tab)
        document = work.document
        blocker = document.lowered.blocker
        if blocker and blocker.node is not None:
            document.selection.select([document.network.hosts[blocker.node]])
        if blind_spot := switch.blind_spot(document.lowered):
            ((words, fix),) = blind_spot.fixes.items()
            remedy = words, functools.partial(work.canvas.editing.apply_fix, words, fix)
            work.banner.say(blind_spot.message, remedy, calm=True)
