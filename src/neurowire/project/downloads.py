"""The two things that Neurowire can download. Neither is fetched unless the user has asked for it."""

import hashlib
import importlib.metadata
import logging
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from neurowire import folders, waiting
from neurowire.errors import DataError
from neurowire.project import download_failures

RESNET = "timm/resnet18.a1_in1k"
RESNET_FILE = "model.safetensors"
RESNET_OFFER = f"ResNet-18 ({RESNET}, Apache 2.0) is a download of 47 MB from huggingface.co."
_SHA256 = re.compile("[0-9a-f]{64}")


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


def resnet(may_download: bool) -> Path | None:
    """Its file in Hugging Face's cache, where it is put if it `may_download`."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_XET", "1")  # which reports no progress, and cannot be cancelled
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from huggingface_hub import try_to_load_from_cache

    if isinstance(kept := try_to_load_from_cache(RESNET, RESNET_FILE), str):
        return Path(kept)
    return _fetch_resnet() if may_download else None


def _fetch_resnet() -> Path:
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url

    try:
        published = get_hf_file_metadata(hf_hub_url(RESNET, RESNET_FILE), token=False).etag or ""
        path = Path(hf_hub_download(RESNET, RESNET_FILE, token=False, tqdm_class=_Bar))
    except waiting.Cancelled:
        raise
    except Exception as error:  # the client's errors share no base
        reason = download_failures.explain(error, urlsplit(constants.ENDPOINT).netloc, Path(constants.HF_HUB_CACHE))
    else:
        # The client checks only the size. The Hub's tag for a large file is its SHA-256, though a mirror's may not be.
        if not _SHA256.fullmatch(published) or hashlib.sha256(path.read_bytes()).hexdigest() == published:
            return path
        for file in (path.resolve(), path):  # the cache links to the file, where it can
            file.unlink(missing_ok=True)
        reason = download_failures.NOT_THE_FILE
    raise DataError(
        f"ResNet-18 could not be downloaded. {reason} You can also fetch {RESNET_FILE} from "
        f"https://huggingface.co/{RESNET} in another way, and choose that file (--weights FILE)."
    )
