"""The one rule about which files may be replaced, for everything that the terminal, Python and the window write.

1. What the work was made from is never replaced: the project's data, the project, and any other file that was read.
2. Neurowire's own output is replaced by more of the same kind, so long as nobody has changed it.
3. Any other file is replaced only with the user's consent.
"""

import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Literal

from neurowire.data.arrays import idx_set
from neurowire.data.choices import Choices
from neurowire.data.pictures import PICTURE_SUFFIXES
from neurowire.errors import DataError, FileError
from neurowire.project.file import checksums, nwire
from neurowire.project.file.writing import replacing_together, require_writable

Kind = Literal["project", "scored sheet", "report", "export", "plot"]
_NEVER_DATA = ".nwire", ".html", ".htm", ".pdf", ".svg", ".py", ".onnx"  # in a folder of pictures


class NeedsConsent(FileError):
    def __init__(self, path: Path, what: str) -> None:
        super().__init__(
            f"{path} already exists, {what}. "
            "Choose another name, or add --force (overwrite=True in Python) to replace it."
        )
        self.path = path


@dataclass(frozen=True)
class Destination:
    """Where some work is to go. Making one applies the rule, so make it before the work. Writing applies it again."""

    paths: Sequence[Path]  # a file, and any that goes with it
    kind: Kind
    inputs: Sequence[Path | None] = ()  # files and folders
    overwrite: bool = False

    def __post_init__(self) -> None:
        # All the inputs come first, so that nobody is advised to force what would still be refused.
        for require in (self._require_not_an_input, require_writable, self._require_consent):
            for path in self.paths:
                with contextlib.suppress(OSError):  # another program holds it, and may have let go by the end
                    require(path)

    def guard(self, path: Path) -> None:
        self._require_not_an_input(path)
        self._require_consent(path)

    @contextlib.contextmanager
    def writing(self) -> Iterator[list[BinaryIO]]:
        with replacing_together(self.paths, self.guard) as files:
            yield files
            for file, path in zip(files, self.paths, strict=True):
                checksums.add(file, path.suffix, self.kind)

    def write(self, content: bytes) -> None:
        with self.writing() as (file,):
            file.write(content)

    def _require_not_an_input(self, path: Path) -> None:
        if not path.is_file():
            return
        for given in filter(None, self.inputs):
            if not os.path.isdir(given):  # noqa: PTH112 (Path's may raise)
                if any(_is_same(path, file) for file in [given, *idx_set(given)]):
                    what = "the project" if given.suffix == ".nwire" else "the data"
                    raise FileError(f"{path} is {what} itself, which is never replaced. Choose another name.")
            elif self._may_be_data(path) and _is_inside(path, given):
                raise FileError(f"{path} is part of the data in {given}, which is never replaced. Choose another name.")

    def _may_be_data(self, path: Path) -> bool:
        """Projects, reports, exports and scores may be kept in the pictures' folder. A plot there is a picture."""
        suffix = path.suffix.lower()
        if suffix in PICTURE_SUFFIXES or suffix in _NEVER_DATA:
            return suffix in PICTURE_SUFFIXES
        return not (self._is_ours(path) or _holds_predictions(path))

    def _require_consent(self, path: Path) -> None:
        if self.overwrite or not holds_something(path) or self._is_ours(path):
            return
        if self.kind == "project":
            raise NeedsConsent(path, "and is not a Neurowire project")
        raise NeedsConsent(path, f"and is not an unchanged {self.kind} of Neurowire’s")

    def _is_ours(self, path: Path) -> bool:
        if not os.access(path, os.R_OK):
            return False
        return nwire.is_a_project(path) if self.kind == "project" else checksums.is_intact(path, self.kind)


def require_new_project(path: Path, inputs: Sequence[Path | None], overwrite: bool) -> None:
    """For a command that makes a project, to which even another project is somebody's work."""
    Destination([path], "project", inputs, overwrite)
    if holds_something(path) and not overwrite:
        raise NeedsConsent(path, "and may hold training")


def holds_something(path: Path) -> bool:
    """An empty file, such as one that `tempfile` has made, has nothing to lose."""
    return path.is_file() and path.stat().st_size > 0


def _holds_predictions(path: Path) -> bool:
    """Such a table is never read as the pictures' labels."""
    from neurowire.data.tables.table import read_bytes, read_cells  # Arrow takes a while to import

    try:
        return any(name.startswith("predicted_") for name in read_cells(read_bytes(path), Choices()).names)
    except DataError:
        return False


def _is_same(path: Path, other: Path) -> bool:
    try:
        return path.samefile(other)
    except OSError:
        return False


def _is_inside(path: Path, folder: Path) -> bool:
    """Also by way of a link in the folder, since reading follows those."""
    from neurowire.data.pictures.files import files_in  # Pillow takes a while to import

    if any(_is_same(parent, folder) for parent in path.resolve().parents):
        return True
    # The first rules spell each name as the disk does.
    with contextlib.suppress(DataError), files_in(folder, first_rules=True) as files:
        return any(_is_same(path, folder / name) for name in files.names)
    return False
