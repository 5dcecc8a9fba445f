"""Asking before anything is downloaded, and taking a file from disk instead."""

from pathlib import Path

from neurowire.gui.actions import browsing
from neurowire.gui.dialogs.message_boxes import choose
from neurowire.gui.project_window import ProjectWindow
from neurowire.live.session import LiveSession
from neurowire.project import downloads, pretrained
from neurowire.project.examples import Example

_WAYS = ["Download", "Choose the file…"]
_PROMISE = "Nothing of yours is sent."


class Fetching:
    def __init__(self, window: ProjectWindow) -> None:
        self._window = window

    def example_data(self, example: Example) -> Path | None:
        window = self._window
        download = example.download
        assert download
        if kept := download.kept():
            return kept
        answer = choose(window, f"{download.offer} {_PROMISE}", _WAYS)
        if answer == _WAYS[0]:
            return window.attempt(f"Downloading {download.name}…", download.fetch)
        return browsing.browse(window, f"Choose {download.name}", "Arrays (*.npz)") if answer else None

    def resnet_file(self) -> Path | None:
        window = self._window
        if kept := window.engine.ask(lambda: downloads.resnet(may_download=False)):
            return kept
        answer = choose(window, f"{downloads.RESNET_OFFER} {_PROMISE}", _WAYS)
        if answer == _WAYS[0]:
            return window.attempt("Downloading ResNet-18…", lambda: downloads.resnet(may_download=True))
        return browsing.browse(window, "Choose ResNet-18’s weights", "Weights (*.safetensors)") if answer else None

    def resnet(self) -> bool:
        """For a block that is about to be added to the open project."""
        file = self.resnet_file()
        if not file:
            return False

        def load(live: LiveSession) -> bool:
            live.project.model.store.add_origins(pretrained.weights(file))
            return True

        return bool(self._window.work.document.engine.attempt(self._window, "Reading ResNet-18…", load))
