"""Writing a file so that a failure leaves the old one whole."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from neurowire.errors import FileError


def require_writable(path: Path) -> None:
    real = path.resolve()
    if not real.parent.is_dir():
        raise FileError(f"{path} cannot be written: its folder does not exist.")
    if real.exists() and not real.is_file():
        raise FileError(f"{path} cannot be written: it is a folder or a device, not a file.")
    if not os.access(real.parent, os.W_OK) or (real.exists() and not os.access(real, os.W_OK)):
        raise FileError(f"{path} cannot be written: it, or its folder, is read-only.")


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path`, then rename over it."""
    real = path.resolve()  # a link stays a link
    draft = real.parent / f".neurowire-{secrets.token_hex(4)}.tmp"
    try:
        require_writable(path)
        with draft.open("xb") as file:
            if real.exists():
                shutil.copymode(real, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(real)
    except OSError as error:
        raise FileError(f"{path} could not be written: {error.strerror or error}.") from None
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
