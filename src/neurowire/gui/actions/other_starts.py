"""Starting over from other weights: as a command, and as an offer when a small network is stuck."""

import functools

from neurowire.explain import stuck
from neurowire.gui.actions.files import FileActions
from neurowire.gui.project_window import ProjectWindow
from neurowire.gui.workspace import Workspace
from neurowire.live.session import LiveSession


class OtherStarts:
    def __init__(self, window: ProjectWindow, files: FileActions) -> None:
        self._window = window
        self._files = files
        self._said = ""
        window.workspace_made.connect(self._watch)

    def start_over(self) -> None:
        document = self._window.work.document
        offer = document.status.better_start
        self._files.start_over(offer.seed if offer else stuck.next_seed(document.settings.seed))

    def _watch(self, work: Workspace) -> None:
        work.refresher.follow(work, lambda: work.document.status.better_start, functools.partial(self._offer, work))

    def _offer(self, work: Workspace) -> None:
        if offer := work.document.status.better_start:
            self._said = offer.message
            remedy = "Try other starting weights", functools.partial(self._train_from, offer.seed)
            work.banner.say(offer.message, remedy, calm=True)
        elif work.banner.message.text() == self._said:
            work.banner.hide()

    def _train_from(self, seed: int) -> None:
        """Nothing is asked, since the stuck run stays in the Runs tab."""
        self._files.restart(seed)
        self._window.work.document.engine.tell(LiveSession.train_or_pause)
