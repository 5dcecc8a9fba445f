"""Asking before anything is downloaded, and taking a file from disk instead."""

from pathlib import Path
from typing import TYPE_CHECKING

from neurowire.gui.dialogs.message_boxes import choose
from neurowire.live.session import LiveSession
from neurowire.project import downloads, pretrained
from neurowire.project.examples import Example

if TYPE_CHECKING:
    from neurowire.gui.window import MainWindow

_WAYS = ["Download", "Choose the file…"]
_PROMISE = "Nothing of yours is sent."


class Fetching:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window

    def example_data(self, example: Example) -> Path | None:
        window = self._window
        download = example.download
        assert download
        if kept := download.kept():
            return kept
        if (answer := choose(window, f"{download.offer} {_PROMISE}", _WAYS)) == _WAYS[0]:
            return window.attempt(f"Downloading {download.name}…", download.fetch)
        return window.files.browse(f"Choose {download.name}", "Arrays (*.npz)") if answer else None

    def resnet_file(self) -> Path | None:
        window = self._window
        if kept := window.engine.ask(lambda: downloads.resnet(may_download=False)):
            return kept
        if (answer := choose(window, f"{downloads.RESNET_OFFER} {_PROMISE}", _WAYS)) == _WAYS[0]:
            return window.attempt("Downloading ResNet-18…", lambda: downloads.resnet(may_download=True))
        return window.files.browse("Choose ResNet-18’s weights", "Weights (*.safetensors)") if answer else None

    def resnet(self) -> bool:
        """For a block that is about to be added to the open project."""

        def load(live: LiveSession) -> bool:
            live.project.model.store.add_origins(pretrained.weights(file))
            return True

        return bool(
            (file := self.resnet_file())
            and self._window.work.document.engine.attempt(self._window, "Reading ResNet-18…", load)
        )
