"""Which file a project belongs to, and saving it there."""

import shutil
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from neurowire.errors import DataWarning
from neurowire.project.file import nwire
from neurowire.project.file.overwriting import Destination
from neurowire.project.file.rescuing import rescue
from neurowire.project.file.writing import Guard, Unwritable, free_name, is_in_use, replacing


class ProjectFile:
    def __init__(
        self, gather: Callable[[bool], nwire.Contents], path: Path | None, fingerprint: str | None, holds_data: bool
    ) -> None:
        """`gather` gives the project as it is now, with or without its rows."""
        self._gather = gather
        self.path = path
        self.fingerprint = fingerprint  # of the file, when that was last opened or saved here
        self.holds_data = holds_data  # whether the user has chosen to keep their rows in it
        self.holds_weights = True  # whether they want its unchanged pretrained weights in it
        self._file_with_rows = path.resolve() if path and holds_data else None

    @property
    def changed_elsewhere(self) -> bool:
        """Whether another window or program has saved over it since it was opened or saved here."""
        return self.path is not None and nwire.fingerprint(self.path) not in (None, self.fingerprint)

    def take_over(self, other: "ProjectFile") -> None:
        self.path = other.path
        self.fingerprint = other.fingerprint
        self.holds_weights = other.holds_weights

    def forget(self) -> None:
        """So that saving asks for a name, and replaces nothing."""
        self.path = None
        self.fingerprint = None

    def save(
        self, path: Path, include_data: bool | None, data_files: Sequence[Path], overwrite: bool, has_trained: bool
    ) -> None:
        """If it cannot be written and it `has_trained`, a copy is saved elsewhere, and the error says where."""
        has_the_rows = path.resolve() == self._file_with_rows
        include = has_the_rows if include_data is None else include_data
        try:
            destination = Destination([path], "project", data_files, overwrite)
            if not overwrite:
                self._keep_any_other_version(path)
            self.fingerprint = self.write_copy(path, include, destination.guard)
        except Unwritable as error:
            if not has_trained:
                raise
            advice = rescue(path, lambda copy: self.write_copy(copy, include))
            raise Unwritable(f"{error} {advice}") from None
        self.path = path
        self.holds_data = include
        if include:
            self._file_with_rows = path.resolve()
        elif has_the_rows:
            self._file_with_rows = None

    def _keep_any_other_version(self, path: Path) -> None:
        """What someone else has saved there meanwhile is copied beside it."""
        if self.path and path.resolve() == self.path.resolve() and not is_in_use(path) and self.changed_elsewhere:
            copy = free_name(path)
            with replacing(copy) as file, path.open("rb") as other:
                shutil.copyfileobj(other, file)
            shutil.copymode(path, copy)
            words = f"{path} was changed by something else meanwhile. That version is kept as {copy}."
            warnings.warn(words, DataWarning, stacklevel=4)

    def write_copy(self, path: Path, include_data: bool, guard: Guard | None = None, is_light: bool = False) -> str:
        """Save without making `path` the project's file. Gives its fingerprint."""
        contents = replace(self._gather(include_data), holds_weights=self.holds_weights)
        return nwire.write(path, contents, guard, is_light)
