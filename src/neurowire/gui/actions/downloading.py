"""Asking before anything is downloaded, and taking a file from disk instead."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from neurowire.data.published.finding import MissingModelError
from neurowire.gui.actions import browsing
from neurowire.gui.dialogs.message_boxes import choose
from neurowire.gui.project_window import ProjectWindow
from neurowire.network.graph import Network
from neurowire.project import downloads, pretrained
from neurowire.project.examples import Example

Result = TypeVar("Result")
_FOLDER = "Choose a folder…"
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

    def attempt(self, words: str, job: Callable[[], Result]) -> Result | None:
        """Run a job that may need a pretrained model. If that is not on this computer, ask, and run the job again."""
        window = self._window
        folder = None

        def with_no_download() -> Result:
            with pretrained.allowing(folder, download=False):
                return job()

        while True:
            try:
                return window.attempt(words, with_no_download, MissingModelError)
            except MissingModelError as missing:
                came, folder = self._ask_for(missing)
            if not came:
                return None

    def _ask_for(self, missing: MissingModelError) -> tuple[bool, Path | None]:
        """Whether the user has supplied the model, and its folder unless it was downloaded."""
        window = self._window
        model = missing.model
        if not missing.download_helps:
            answer = choose(window, missing.trouble, [_FOLDER])
        else:
            instead = f"If you have its {model.file_names} already, you can choose the folder instead."
            words = f"{missing.trouble} {model.offer} {_PROMISE}\n\n{instead}"
            answer = choose(window, words.strip(), [_WAYS[0], _FOLDER])
        if answer == _WAYS[0]:
            words = f"Downloading {model.title} ({model.size_text})…"
            return bool(window.attempt(words, lambda: downloads.fetch_model(model))), None
        folder = browsing.browse_folder(window, f"Choose the folder with {model.title}’s files") if answer else None
        return folder is not None, folder

    def weights_for(self, network: Network) -> bool:
        """For pretrained blocks that are about to be added to the open project. Gives whether they came."""
        engine = self._window.engine

        def supply() -> bool:
            assert engine.live
            pretrained.supply(engine.live.project.model.store, network)
            return True

        return bool(self.attempt("Reading the pretrained weights…", supply))
