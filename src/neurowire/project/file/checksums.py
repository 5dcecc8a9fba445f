"""Knowing a file that Neurowire wrote, and that nobody has changed since.

The mark is a checksum of the file's kind and contents, at its end. A CSV has no room for one, so for that, and for the
window's pictures and PDFs, this computer remembers the checksum instead.
"""

import contextlib
import hashlib
import os
from pathlib import Path
from typing import BinaryIO

from neurowire import folders

_FOLDER = "written"
_BLOCK = 2**20
_ZIPS = ".xlsx", ".npz"
_ENDINGS = {
    ".py": b"\n# Neurowire's checksum: %b\n",
    ".html": b"\n<!-- Neurowire's checksum: %b -->\n",
    ".htm": b"\n<!-- Neurowire's checksum: %b -->\n",
    # One more of the model's metadata_props (field 14, of 76 bytes), with a key of 8 bytes and a value of 64.
    ".onnx": b"\x72\x4c\x0a\x08checksum\x12\x40%b",
    **dict.fromkeys(_ZIPS, b"Neurowire's checksum: %b"),  # the archive's comment
}


def add(file: BinaryIO, suffix: str, kind: str) -> None:
    """To a file that has just been written, and is still open."""
    suffix = suffix.lower()
    if suffix in _ZIPS:
        file.seek(-2, os.SEEK_END)  # a zip ends with the length of its comment
        file.write(_length(suffix).to_bytes(2, "little"))
    checksum = _checksum(file, kind, file.seek(0, os.SEEK_END))
    if suffix in _ENDINGS:
        file.write(_ENDINGS[suffix] % checksum.encode())
    else:
        with contextlib.suppress(OSError):
            (folders.state(_FOLDER) / checksum).touch()


def is_intact(path: Path, kind: str) -> bool:
    """Raises OSError if the file cannot be read."""
    suffix = path.suffix.lower()
    with path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        if suffix in _ENDINGS:
            checksum = _checksum(file, kind, size - _length(suffix))
            return file.read() == _ENDINGS[suffix] % checksum.encode()
        checksum = _checksum(file, kind, size)
    with contextlib.suppress(OSError):
        return (folders.state(_FOLDER) / checksum).exists()
    return False


def _length(suffix: str) -> int:
    return len(_ENDINGS[suffix] % hashlib.sha256().hexdigest().encode())


def _checksum(file: BinaryIO, kind: str, size: int) -> str:
    """Of the first `size` bytes. It leaves the file just past them."""
    digest = hashlib.sha256(kind.encode())
    file.seek(0)
    for start in range(0, size, _BLOCK):
        digest.update(file.read(min(_BLOCK, size - start)))
    return digest.hexdigest()
