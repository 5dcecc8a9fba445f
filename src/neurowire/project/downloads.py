"""Downloading data sets and pretrained models. Nothing is fetched unless the user has asked for it."""

import hashlib
import importlib.metadata
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from neurowire import folders, waiting
from neurowire.data.published import finding
from neurowire.data.published.models import WEIGHTS, PinnedFile, PublishedModel
from neurowire.errors import DataError
from neurowire.project import download_failures


@dataclass(frozen=True)
class Download:
    """A data set, from its publisher."""

    name: str
    url: str
    md5: str
    offer: str

    def kept(self) -> Path | None:
        """The copy on this computer, if there is a whole one."""
        path = folders.downloads() / self.name
        is_whole = path.is_file() and hashlib.md5(path.read_bytes(), usedforsecurity=False).hexdigest() == self.md5
        return path if is_whole else None

    def fetch(self) -> Path:
        import pooch

        pooch.get_logger().setLevel(logging.ERROR)
        agent = f"Neurowire/{importlib.metadata.version('neurowire')}"  # some hosts refuse a library's own
        downloader = pooch.HTTPDownloader(progressbar=_Bar(), timeout=20, headers={"User-Agent": agent})
        try:
            return Path(
                pooch.retrieve(self.url, f"md5:{self.md5}", self.name, folders.downloads(), downloader=downloader)
            )
        except OSError as error:  # which those of `requests` are
            reason = download_failures.explain(error, urlsplit(self.url).netloc, folders.downloads())
        except ValueError:
            reason = download_failures.NOT_THE_FILE
        raise DataError(
            f"{self.name} could not be downloaded. {reason} You can also fetch {self.url} in another way, and choose "
            "that file (--data FILE)."
        )


class _Bar:
    """As much of a tqdm progress bar as the downloaders use."""

    def __init__(self, total: float | None = None, initial: float = 0, **_: Any) -> None:
        self.total = total
        self.n = initial

    def update(self, count: float = 1) -> None:
        self.n += count
        waiting.report(min(1, self.n / self.total) if self.total else 0)

    def __enter__(self) -> "_Bar":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.n = 0

    reset = close


def fetch_model(model: PublishedModel) -> Path:
    """Its file of weights, in Hugging Face's cache with the others beside it."""
    if kept := finding.cached(model):
        return kept
    paths = {}
    done = 0
    for file in model.files:
        with waiting.stage(done / model.size, (done + file.size) / model.size):
            paths[file.name] = _fetch_file(model, file)
        done += file.size
    return paths[WEIGHTS]


def _fetch_file(model: PublishedModel, file: PinnedFile) -> Path:
    from huggingface_hub import constants, hf_hub_download

    try:
        path = Path(hf_hub_download(model.repository, file.name, revision=model.revision, token=False, tqdm_class=_Bar))
    except waiting.Cancelled:
        raise
    except Exception as error:  # the client's errors share no base
        reason = download_failures.explain(error, urlsplit(constants.ENDPOINT).netloc, Path(constants.HF_HUB_CACHE))
    else:
        with path.open("rb") as arrived:  # the client checks only the size
            if hashlib.file_digest(arrived, "sha256").hexdigest() == file.sha256:
                return path
        for copy in (path.resolve(), path):  # the cache links to the file, where it can
            copy.unlink(missing_ok=True)
        reason = download_failures.NOT_THE_FILE
    raise DataError(
        f"{model.title} could not be downloaded. {reason} You can also fetch {model.file_names} from "
        f"https://huggingface.co/{model.repository} in another way, and choose that file’s folder (--weights FOLDER)."
    )
