"""The files in a folder or a zip, and reading the pictures among them on every core."""

import contextlib
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TypeVar

from neurowire import waiting
from neurowire.data.arrays import DAMAGE, open_member
from neurowire.data.pictures import PICTURE_SUFFIXES, decoding, limits
from neurowire.errors import DataError

MOST_FILES = 500_000
Result = TypeVar("Result")


@dataclass(frozen=True)
class FileSet:
    names: list[str]  # with / between folders, in order
    read: Callable[[str], bytes]


def holds_pictures(path: Path) -> bool:
    """A folder, a zip that is not a workbook, or a single picture."""
    if path.is_dir() or path.suffix.lower() in (".zip", *PICTURE_SUFFIXES):
        return True
    with contextlib.suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return decoding.is_dicom(file.read(132))
    return False


@contextlib.contextmanager
def files_in(path: Path) -> Iterator[FileSet]:
    with contextlib.ExitStack() as stack:
        try:
            if path.is_dir():
                files = FileSet(_walk(path), lambda name: _read(path / name))
            elif path.suffix.lower() == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(path))
                members = {one.filename.replace("\\", "/"): one for one in archive.infolist() if not one.is_dir()}
                files = FileSet(sorted(members), lambda name: _unzip(archive, members[name]))
            else:
                path.stat()
                files = FileSet([path.name], lambda _: _read(path))
        except (OSError, *DAMAGE) as error:
            raise DataError(f"it cannot be read: {getattr(error, 'strerror', None) or error}.") from None
        _require_few(len(files.names))
        yield files


def _walk(folder: Path) -> list[str]:
    names: list[str] = []
    seen = set()
    for place, folders, files in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(place)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders.sort()
        inside = Path(place).relative_to(folder).as_posix()
        names += [name if inside == "." else f"{inside}/{name}" for name in files]
        _require_few(len(names))
        waiting.report(0)
    return sorted(names)


def _require_few(count: int) -> None:
    if count > MOST_FILES:
        raise DataError(f"it holds more than {MOST_FILES:,} files, which is the limit.")


def _require_small(size: int) -> None:
    if size > limits.MOST_BYTES:
        raise DataError(f"it is larger than {limits.MOST_BYTES // 2**20} MB, which is the limit.")


def _read(file: Path) -> bytes:
    try:
        _require_small(file.stat().st_size)
        return file.read_bytes() if file.is_file() else b""
    except OSError as error:
        raise DataError(f"it cannot be read: {error.strerror}.") from None


def _unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    _require_small(member.file_size)
    try:
        with open_member(archive, member.filename) as file:
            return file.read(member.file_size + 1)
    except (OSError, NotImplementedError, *DAMAGE):
        raise DataError(
            "it is damaged, has a password, or is compressed in an unusual way. Try unzipping it."
        ) from None


def is_hidden(name: str) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in PurePosixPath(name).parts)


def printable(name: str) -> str:
    return name.encode(errors="replace").decode()


def each_read(
    files: FileSet, names: Sequence[str], use: Callable[[int, bytes], Result]
) -> list[tuple[Result, int] | DataError]:
    """What `use` makes of each file's place and bytes, with their checksum; or why it could not."""

    def some(start: int) -> list[tuple[Result, int] | DataError]:
        results: list[tuple[Result, int] | DataError] = []
        for place in range(start, min(start + stride, len(names))):
            try:
                if is_hidden(names[place]):
                    raise DataError("it is a hidden file.")
                results.append((use(place, content := files.read(names[place])), zlib.crc32(content)))
            except DataError as error:
                results.append(DataError(str(error)))  # without the traceback, which holds the file's bytes
        return results

    stride = min(16, len(names) // 64 + 1)
    return [result for results in waiting.in_parallel(some, range(0, len(names), stride), 8) for result in results]
