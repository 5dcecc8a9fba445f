"""Finding the hand-ins in what a teacher was sent: a folder with subfolders, or a learning platform's zip."""

import contextlib
import functools
import io
import os
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from neurowire import waiting
from neurowire.errors import FileError
from neurowire.lessons import archives, project_copies
from neurowire.lessons.teaching import hand_in
from neurowire.lessons.teaching.hand_in import HandIn, on_one_line
from neurowire.project.project import Project

MOST_FILES = 20_000
MOST_UNPACKED_BYTES = 2 * 10**9  # from all the zips together
MOST_ANSWER_BYTES = 200 * 10**6  # likewise: these stay in memory
_MOST_MEMBER_BYTES = hand_in.MOST_NETWORK_BYTES + hand_in.MOST_ANSWER_BYTES
_DEEPEST = 3  # a hand-in, in a student's zip, in the platform's, in the teacher's
_LITTER = (".ds_store", "thumbs.db", "desktop.ini")  # that a system leaves, and no student sent

Opener = Callable[[], contextlib.AbstractContextManager[zipfile.ZipFile]]


@dataclass(frozen=True)
class FoundHandIn:
    file: str  # from the folder
    hand_in: HandIn
    has_network: bool
    opener: Opener

    def project(self) -> Project:
        """The student's final network. It has no path, so saving it cannot replace the hand-in."""
        if not self.has_network:
            raise FileError(f"{self.file} holds no network. One that was made from a student's own data is left out.")
        try:
            with self.opener() as archive:
                saved = archives.read_member(archive, hand_in.NETWORK, hand_in.MOST_NETWORK_BYTES)
            project = Project(project_copies.contents_of(saved))
        except FileError as error:
            error.args = (f"{self.file}: {error}",)
            raise
        project.title = f"{self.hand_in.student}: {self.hand_in.lesson}"
        return project


@dataclass(frozen=True)
class LeftOut:
    file: str
    reason: str


class Gathering:
    """No one file can stop it. Each is either `found`, or `left_out` with the reason."""

    def __init__(self, place: Path) -> None:
        self.found: list[FoundHandIn] = []
        self.left_out: list[LeftOut] = []
        self._unpacked = 0
        self._answer_bytes = 0
        self._looked_at = 0
        if not os.path.exists(place):  # noqa: PTH110 (Path's may raise)
            raise FileError(f"There is no folder {place}.")
        files = self._files_in(place) if place.is_dir() else {place.name: place}
        for name in waiting.each(list(files)):
            self._take(name, functools.partial(archives.opened, files[name], "It"), depth=0)

    def _files_in(self, folder: Path) -> dict[str, Path]:
        def leave_out(path: str | Path, reason: str) -> None:
            self._leave_out(Path(path).relative_to(folder).as_posix(), reason)

        def note_a_failure(error: OSError) -> None:
            leave_out(error.filename, f"This folder cannot be opened: {error.strerror}.")

        files: dict[str, Path] = {}
        for parent, folders, names in os.walk(folder, onerror=note_a_failure):
            for link in filter(Path.is_symlink, (Path(parent, name) for name in folders)):
                leave_out(link, "It is a link to another folder, which was not followed.")
            files |= {Path(parent, name).relative_to(folder).as_posix(): Path(parent, name) for name in names}
            if len(files) > MOST_FILES:
                raise FileError(f"{folder} holds more than {MOST_FILES:,} files. Choose the folder of the hand-ins.")
        return dict(sorted(files.items()))

    def _leave_out(self, name: str, reason: str) -> None:
        path = PurePosixPath(name)
        if not (path.name.lower() in _LITTER or path.name.startswith("._")):
            self.left_out.append(LeftOut(on_one_line(name), on_one_line(reason)))

    def _take(self, name: str, opener: Opener, depth: int) -> None:
        """A hand-in is known by what it holds, since platforms and browsers rename files."""
        self._looked_at += 1
        is_a_zip = name.lower().endswith(".zip")
        try:
            with opener() as archive:
                if hand_in.ANSWERS in archive.namelist():
                    self._read(name, archive, opener)
                elif not is_a_zip:
                    self._leave_out(name, "It is not a hand-in.")
                elif depth == _DEEPEST:
                    self._leave_out(name, "It is a zip inside too many other zips. Unzip it first.")
                else:
                    self._take_members(name, archive, opener, depth)
        except archives.NoZipError as error:
            should_be_one = is_a_zip or hand_in.SUFFIX in name.lower().rpartition("/")[2]
            self._leave_out(name, str(error) if should_be_one else "It is not a hand-in.")
        except FileError as error:
            self._leave_out(name, str(error))

    def _read(self, name: str, archive: zipfile.ZipFile, opener: Opener) -> None:
        if self._answer_bytes > MOST_ANSWER_BYTES:
            raise FileError("There are too many hand-ins to read at once.")
        read = hand_in.read(archive)
        self._answer_bytes += archive.getinfo(hand_in.ANSWERS).file_size
        self.found.append(FoundHandIn(on_one_line(name), read, hand_in.NETWORK in archive.namelist(), opener))

    def _take_members(self, name: str, archive: zipfile.ZipFile, opener: Opener, depth: int) -> None:
        members = [member for member in archive.infolist() if not member.filename.endswith("/")]
        if not members:
            raise FileError("It is an empty zip.")
        if self._looked_at + len(members) > 2 * MOST_FILES:
            raise FileError("It holds too many files.")
        for member in sorted(members, key=lambda member: member.filename):
            waiting.give_way()
            inner_name = f"{name}/{member.filename}"
            size = member.file_size if member.file_size <= _MOST_MEMBER_BYTES else 0  # a larger one is never read
            if self._unpacked + size > MOST_UNPACKED_BYTES:
                self._leave_out(inner_name, "The zips hold too much to be read at once. Unzip them first.")
                continue
            self._unpacked += size
            self._take(inner_name, functools.partial(_member, opener, archive, member), depth + 1)


@contextlib.contextmanager
def _member(opener: Opener, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[zipfile.ZipFile]:
    """The `archive` is used while it is still open. Later, for a student's network, it is opened again."""
    with contextlib.nullcontext(archive) if archive.fp else opener() as outer:
        content = archives.read_member(outer, member, _MOST_MEMBER_BYTES)
    with archives.opened(io.BytesIO(content), "It") as inner:
        yield inner
