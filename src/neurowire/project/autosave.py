"""Copies of unsaved work, kept in the user's own folder and offered again after a crash.

Each window has a folder of its own, and holds a lock on it that the system drops if the process dies. An autosave is
never written over the user's file: recovering one opens it as unsaved changes.
"""

import contextlib
import json
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

from neurowire import folders
from neurowire.errors import FileError
from neurowire.project.file import left_out, nwire
from neurowire.project.file.writing import replacing
from neurowire.project.project import Project

_FOLDER = "autosaves"
_WORK = "work.nwire"
_ORIGIN = "origin.json"
_LOCK = "lock"


class Autosave:
    """One open project's. It touches the disk only once there is something to keep."""

    def __init__(self) -> None:
        self._held: tuple[Path, FileLock] | None = None
        self._looked_for: dict[str, float] = {}  # the checksums of the pretrained weights that were last looked for
        self._were_found = False

    @classmethod
    def taking(cls, folder: Path) -> "Autosave":
        """Raises OSError if a running window has it."""
        lock = FileLock(folder / _LOCK, thread_local=False)
        lock.acquire(blocking=False)
        made = cls()
        made._held = folder, lock
        return made

    def write(self, project: Project) -> None:
        if not project.network.nodes:  # an emptied canvas must not replace the work that was on it
            return
        try:
            if not (self._held and self._held[0].is_dir()):
                self._held = self.taking(Path(tempfile.mkdtemp(dir=folders.state(_FOLDER))))._held
        except OSError as error:
            raise FileError(f"{error.filename} cannot be written: {error.strerror}.") from None
        assert self._held
        origin = {
            "title": project.path.name if project.path else project.title,
            "path": project.path and str(project.path.absolute()),
            "fingerprint": project.file.fingerprint,
            "holds_data": project.file.holds_data,
        }
        # The work first: with the origin of an earlier moment, the worst outcome is a needless question.
        include_data = project.file.holds_data or _has_the_only_copy(project)
        project.file.write_copy(self._held[0] / _WORK, include_data, is_light=self._may_leave_weights_out(project))
        with replacing(self._held[0] / _ORIGIN) as file:
            file.write(json.dumps(origin).encode())

    def _may_leave_weights_out(self, project: Project) -> bool:
        """Only if this computer has them elsewhere. They may have come inside the project's file, and nowhere else."""
        wanted = left_out.checksums(project.model.origins)
        if wanted != self._looked_for:
            self._were_found = left_out.can_be_found_again(wanted)
            self._looked_for = wanted
        return self._were_found

    def release(self) -> None:
        """Let go of it, so that it is offered at the next launch."""
        if self._held:
            self._held[1].release()
        self._held = None

    def discard(self) -> None:
        if self._held:
            folder = self._held[0]
            with contextlib.suppress(OSError):
                (folder / _WORK).unlink()  # while it is locked, so that no other window is offered it
            self.release()
            shutil.rmtree(folder, ignore_errors=True)


def _has_the_only_copy(project: Project) -> bool:
    """Of rows that never had a file. Those whose file has moved or been unplugged stay in that file."""
    never_had_a_file = project.source is None or project.source.reference.is_pasted
    return never_had_a_file and project.data is not None


@dataclass(frozen=True)
class Leftover:
    """An autosave whose window is gone. Whoever is given one holds its lock."""

    autosave: Autosave
    work: Path
    time: datetime
    title: str = "Untitled"
    path: str | None = None
    fingerprint: str | None = None
    holds_data: bool = False

    @property
    def file_is_newer(self) -> bool:
        """Whether the project's own file has been saved since this work began from it."""
        return bool(self.path) and nwire.fingerprint(Path(self.path or "")) not in (None, self.fingerprint)

    def project(self) -> Project:
        contents, _ = nwire.read(self.work)
        project = Project(contents, Path(self.path) if self.path else None, self.fingerprint)
        project.file.holds_data = self.holds_data
        return project


def leftovers() -> Iterator[Leftover]:
    """The newest first. Any that holds nothing, or nothing that its file lacks, is deleted."""
    try:
        found = sorted(folders.state(_FOLDER).iterdir(), key=lambda folder: -folder.stat().st_mtime)
    except OSError:
        return
    for folder in found:
        try:
            autosave = Autosave.taking(folder)
        except OSError:
            continue
        kept = nwire.fingerprint(folder / _WORK)
        origin = _origin(folder)
        if kept is None or (origin.get("path") and kept == nwire.fingerprint(Path(origin["path"]))):
            autosave.discard()
        else:
            yield Leftover(autosave, folder / _WORK, datetime.fromtimestamp((folder / _WORK).stat().st_mtime), **origin)


def _origin(folder: Path) -> dict[str, Any]:
    try:
        saved = json.loads((folder / _ORIGIN).read_bytes())
        return {name: saved[name] for name in ("title", "path", "fingerprint", "holds_data")}
    except (OSError, ValueError, LookupError, TypeError):
        return {}
