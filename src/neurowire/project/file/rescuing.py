"""Keeping training that cannot be saved where it was meant to go."""

import contextlib
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from neurowire import folders
from neurowire.errors import FileError
from neurowire.project.file.writing import free_name


def rescue(path: Path, write: Callable[[Path], object]) -> str:
    """Gives a sentence that says where it went."""
    for folder in _private_folders():
        with contextlib.suppress(FileError, OSError):
            copy = folder / f"{path.stem}.nwire"
            if copy.exists():
                copy = free_name(copy)
            write(copy)
            return f"The training is kept in {copy}. Move it to where you want it."
    return "The training could not be kept anywhere else either."


def _private_folders() -> Iterator[Path]:
    """The project may hold the user's rows. The two are often on different disks."""
    with contextlib.suppress(OSError):
        yield folders.state("rescued")
    with contextlib.suppress(OSError):
        yield Path(tempfile.mkdtemp(prefix="neurowire-"))
