"""Finding a pretrained model's files: where the user says, in Hugging Face's cache, or by a download that is agreed."""

import contextlib
import os
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from neurowire import folders
from neurowire.data.published.models import WEIGHTS, PublishedModel
from neurowire.errors import FileError

_REMEMBERED = "chosen-weights"


class MissingModelError(FileError):
    """A model's files are needed, and are not on this computer. The `trouble` is said without the ways to mend it."""

    def __init__(self, model: PublishedModel, trouble: str = "", remedy: str = "", download_helps: bool = True) -> None:
        remedy = remedy or (
            "To fetch it, add --download to `neurowire new`. If you have its files, give their folder with --weights "
            "instead. In Python, these are download=True and weights=FOLDER."
        )
        offer = model.offer if download_helps else ""
        super().__init__(" ".join(filter(None, [trouble, offer, remedy])))
        self.model = model
        self.trouble = trouble
        self.download_helps = download_helps


class Supply(NamedTuple):
    """What the user has allowed."""

    chosen: Path | None = None  # a folder, or the file of weights in one
    download: Callable[[PublishedModel], Path] | None = None


_supply: ContextVar[Supply | None] = ContextVar("supply", default=None)


@contextlib.contextmanager
def supplying(supply: Supply) -> Iterator[None]:
    """For all that is done inside. The outermost has the say, since it is nearest to the user."""
    token = _supply.set(_supply.get() or supply)
    try:
        yield
    finally:
        _supply.reset(token)


def present_supply() -> Supply:
    return _supply.get() or Supply()


def weights_file(model: PublishedModel) -> Path:
    """Its other files are beside this one."""
    supply = present_supply()
    if supply.chosen:
        return weights_in(supply.chosen)
    if kept := cached(model):
        return kept
    if supply.download:
        return supply.download(model)
    raise MissingModelError(model)


def weights_in(chosen: Path) -> Path:
    return chosen / WEIGHTS if os.path.isdir(chosen) else chosen  # noqa: PTH112 (Path's raises for a long name)


def cached(model: PublishedModel) -> Path | None:
    """Its file of weights, if the cache has all of its files."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_XET", "1")  # which reports no progress, and cannot be cancelled
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    from huggingface_hub import try_to_load_from_cache

    found = {}
    for file in model.files:
        path = try_to_load_from_cache(model.repository, file.name, revision=model.revision)
        if not isinstance(path, str) or Path(path).stat().st_size != file.size:
            return None
        found[file.name] = Path(path)
    return found[WEIGHTS]


def remember(model: PublishedModel, file: Path) -> None:
    """So that a project which was saved without these weights opens with no question."""
    folders.remember_place(_REMEMBERED, model.name, file)


def remembered(model: PublishedModel) -> Path | None:
    """The file of weights that the user last chose for it, which may since have gone."""
    return folders.recall_place(_REMEMBERED, model.name)
