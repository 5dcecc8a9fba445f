"""The files in a folder or a zip, and reading the pictures among them on every core."""

import contextlib
import os
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from neurowire import waiting
from neurowire.data.arrays import DAMAGE, open_member
from neurowire.data.pictures import PICTURE_SUFFIXES, decoding, limits, other_formats
from neurowire.errors import DataError

MOST_FILES = 500_000
_UTF_8_FLAG = 0x800
_HIDDEN = re.compile(r"(^|/)(\.|__MACOSX)")
_OF_THE_SYSTEM = re.compile(  # some of these folders hold thumbnails, or pictures that were deleted
    r"(^|/)((eh)?thumbs(_vista)?\.db|desktop\.ini|(z|ps)bthumbnail\.info|picasa\.ini|pspbrwse\.jbf|icon\r|~\$[^/]*"
    r"|[^/]*[:\uf03a](zone\.identifier|encryptable)|\$recycle\.bin|system volume information|@eadir|@__thumb"
    r"|[#@]recycle|lost\+found|__pycache__)(/|$)",
    re.IGNORECASE,
)
Result = TypeVar("Result")
Member = TypeVar("Member")


@dataclass(frozen=True)
class FileSet:
    names: list[str]  # with / between folders, in order
    read: Callable[[str], bytes]


def is_named_as_a_picture(name: str) -> bool:
    """Even as one of a kind that is not read."""
    return name.lower().endswith(PICTURE_SUFFIXES + other_formats.OTHER_SUFFIXES)


def holds_pictures(path: Path) -> bool:
    """A folder, a zip that is not a workbook, or a single picture."""
    if path.is_dir() or path.suffix.lower() == ".zip" or is_named_as_a_picture(path.name):
        return True
    with contextlib.suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return decoding.is_dicom(file.read(132))
    return False


@contextlib.contextmanager
def files_in(path: Path, first_rules: bool = False) -> Iterator[FileSet]:
    """Without hidden files, or those that a system keeps for itself. `Choices.picture_rules` explains the rules."""
    with contextlib.ExitStack() as stack:
        try:
            if path.is_dir():
                files = _listed({name: name for name in _walk(path)}, lambda name: _read(path / name), first_rules)
            elif path.suffix.lower() == ".zip":
                archive = stack.enter_context(zipfile.ZipFile(path))
                members = {
                    (one.filename if first_rules else _name_of(one)).replace("\\", "/"): one
                    for one in archive.infolist()
                    if not one.is_dir()
                }
                files = _listed(members, lambda member: _unzip(archive, member), first_rules)
            else:
                path.stat()
                files = FileSet([path.name], lambda _: _read(path))
        except (OSError, *DAMAGE) as error:
            raise DataError(f"it cannot be read: {getattr(error, 'strerror', None) or error}.") from None
        _require_few(len(files.names))
        yield files if first_rules else FileSet(files.names, lambda name: _unless_refused(files, name))


def _name_of(member: zipfile.ZipInfo) -> str:
    """A Mac writes names in UTF-8 and does not set the flag that says so, and zipfile then takes them for CP437."""
    if not member.flag_bits & _UTF_8_FLAG:
        with contextlib.suppress(UnicodeError):
            return member.filename.encode("cp437").decode()
    return member.filename


def _listed(members: Mapping[str, Member], read: Callable[[Member], bytes], first_rules: bool) -> FileSet:
    shown = {}
    for name, member in members.items():
        if not (_HIDDEN.search(name) or (_OF_THE_SYSTEM.search(name) and not first_rules)):
            typed = name if first_rules else composed(name)
            shown[name if typed in members else typed] = member
    return FileSet(sorted(shown), lambda name: read(shown[name]))


def composed(name: str) -> str:
    """As it would be typed. A Mac keeps a letter and its accent as two characters."""
    return unicodedata.normalize("NFC", name)


def _unless_refused(files: FileSet, name: str) -> bytes:
    other = other_formats.by_name(name)
    if not other:
        return files.read(name)
    if other is other_formats.HEIC and (content := files.read(name)).startswith(b"\xff\xd8"):
        return content  # a phone made it a JPEG to share it, and kept its name
    raise DataError(other.refusal)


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


def printable(name: str) -> str:
    return name.encode(errors="replace").decode()


def nothing_readable(names: Sequence[str], results: Sequence[object]) -> DataError:
    """With the reason for one of the files, which is one that is named as a picture if any is."""
    if not names:
        return DataError("it is empty.")
    place = next((place for place, name in enumerate(names) if is_named_as_a_picture(name)), 0)
    return DataError(f"it holds no picture that can be read. For {printable(names[place])}, {results[place]}")


def each_read(
    files: FileSet, names: Sequence[str], use: Callable[[int, bytes], Result]
) -> list[tuple[Result, int] | DataError]:
    """What `use` makes of each file's place and bytes, with their checksum; or why it could not."""

    def some(start: int) -> list[tuple[Result, int] | DataError]:
        results: list[tuple[Result, int] | DataError] = []
        for place in range(start, min(start + stride, len(names))):
            try:
                results.append((use(place, content := files.read(names[place])), zlib.crc32(content)))
            except DataError as error:
                results.append(DataError(str(error)))  # without the traceback, which holds the file's bytes
        return results

    stride = min(16, len(names) // 64 + 1)
    return [result for results in waiting.in_parallel(some, range(0, len(names), stride), 8) for result in results]
