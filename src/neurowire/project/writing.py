"""Writing a file so that a failure, a crash or a power cut leaves the old one whole."""

import contextlib
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from neurowire.errors import FileError

_ABANDONED = 3600  # seconds, after which a draft must have been left by a crash


def require_writable(path: Path) -> None:
    real = Path(os.path.realpath(path))
    try:
        if not real.parent.is_dir():
            raise FileError(f"{path} cannot be written: its folder does not exist.")
        if real.exists() and not real.is_file():
            raise FileError(f"{path} cannot be written: it is a folder or a device, not a file.")
        if not os.access(real.parent, os.W_OK) or (real.exists() and not os.access(real, os.W_OK)):
            raise FileError(f"{path} cannot be written: it, or its folder, is read-only.")
    except OSError as error:
        raise FileError(f"{path} cannot be written: {error.strerror}.") from None


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path`, then rename over it."""
    require_writable(path)
    real = Path(os.path.realpath(path))  # a link stays a link
    draft = real.parent / f".neurowire-{secrets.token_hex(4)}.tmp"
    try:
        _delete_abandoned_drafts(real.parent)
        with draft.open("xb") as file:
            if real.exists():
                with contextlib.suppress(OSError):  # a memory stick or a network drive may have no permissions
                    shutil.copymode(real, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(real)
        _make_lasting(real.parent)
    except OSError as error:
        kept = " The file that was there is unchanged." * os.path.exists(real)  # noqa: PTH110 (Path's may raise)
        raise FileError(f"{path} could not be written: {error.strerror or error}.{kept}") from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def free_name(path: Path) -> Path:
    """The first of "name (2)", "name (3)" and so on that is not taken."""
    number = 2
    while (other := path.with_stem(f"{path.stem} ({number})")).exists():
        number += 1
    return other


def _delete_abandoned_drafts(folder: Path) -> None:
    for draft in folder.glob(".neurowire-????????.tmp"):
        with contextlib.suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED:
                draft.unlink()


def _make_lasting(folder: Path) -> None:
    """Put the rename itself on the disk. Windows cannot open a folder, and has no need to."""
    with contextlib.suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
