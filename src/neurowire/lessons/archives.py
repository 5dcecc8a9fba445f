"""Files and zip archives that came from someone else. They are read within limits, and never unpacked to the disk."""

import lzma
import zipfile
import zlib
from pathlib import Path
from typing import BinaryIO

from neurowire.errors import FileError
from neurowire.lessons.spelling import unknown

_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError, NotImplementedError, OverflowError)


class NoZipError(FileError):
    """A file is not a zip archive, or has been cut short."""


def _too_large(name: object, most: int) -> FileError:
    limit = f"{most // 10**6:,} MB" if most >= 10**6 else f"{most // 1000} kB"
    return FileError(f"{name} is too large: the limit is {limit}.")


def read_file(path: Path, most: int) -> bytes:
    try:
        if path.exists() and not path.is_file():  # reading a pipe would wait for ever
            raise FileError(f"{path} is not a file.")
        if path.stat().st_size > most:
            raise _too_large(path, most)
        return path.read_bytes()
    except OSError as error:
        raise FileError(f"{path} cannot be opened: {error.strerror}.") from None


def opened(file: Path | BinaryIO, name: str) -> zipfile.ZipFile:
    try:
        if isinstance(file, Path) and file.exists() and not file.is_file():
            raise FileError(f"{name} is not a file.")
        return zipfile.ZipFile(file)
    except OSError as error:
        raise FileError(f"{name} cannot be opened: {error.strerror}.") from None
    except _DAMAGE:
        raise NoZipError(f"{name} is damaged, or is another kind of file.") from None


def read_member(archive: zipfile.ZipFile, member: str | zipfile.ZipInfo, most: int) -> bytes:
    if isinstance(member, str):
        if member not in archive.namelist():
            raise FileError(unknown("packed file", member, archive.namelist()))
        member = archive.getinfo(member)
    name = f'"{member.filename}"'
    if member.file_size > most:
        raise _too_large(name, most)
    if member.flag_bits & 1:
        raise FileError(f"{name} is locked with a password.")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the others unpack without a limit
        raise FileError(f"{name} is compressed in an unusual way. Unzip it first.")
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)
    except (*_DAMAGE, OSError):
        raise FileError(f"{name} is damaged.") from None
