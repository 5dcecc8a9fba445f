"""The two things that Neurowire can download. Neither is fetched unless the user has asked for it."""

import hashlib
import logging
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from neurowire import folders, waiting
from neurowire.errors import DataError

RESNET, RESNET_FILE = "timm/resnet18.a1_in1k", "model.safetensors"
RESNET_OFFER = f"ResNet-18 ({RESNET}, Apache 2.0) is a download of 47 MB from huggingface.co."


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
        downloader = pooch.HTTPDownloader(progressbar=_Bar(), timeout=20)
        try:
            return Path(
                pooch.retrieve(self.url, f"md5:{self.md5}", self.name, folders.downloads(), downloader=downloader)
            )
        except OSError:  # which those of `requests` are
            reason = "It could not be downloaded. This computer may be offline"
        except ValueError:
            reason = "What was downloaded is not the published file, so it has been deleted"
        raise DataError(f"{self.name}: {reason}. You can fetch {self.url} in another way, and choose that file.")


class _Bar:
    """As much of a tqdm progress bar as the downloaders use."""

    def __init__(self, total: float | None = None, initial: float = 0, **_: Any) -> None:
        self.total, self.n = total, initial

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
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(kept := try_to_load_from_cache(RESNET, RESNET_FILE), str):
        return Path(kept)
    try:
        return Path(hf_hub_download(RESNET, RESNET_FILE, token=False, tqdm_class=_Bar)) if may_download else None
    except waiting.Cancelled:
        raise
    except Exception:  # the client's errors share no base
        raise DataError(
            f"ResNet-18 could not be downloaded. This computer may be offline. You can fetch {RESNET_FILE} from "
            f"https://huggingface.co/{RESNET} in another way, and choose that file (--weights FILE)."
        ) from None
