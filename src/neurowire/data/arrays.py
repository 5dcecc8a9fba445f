"""Reading examples from files of arrays: .npz, .npy and IDX."""

import contextlib
import gzip
import io
import math
import re
import zipfile
import zlib
from pathlib import Path
from tokenize import TokenError
from typing import IO

import numpy as np

from neurowire.data.dataset import Array
from neurowire.data.idx import read_idx
from neurowire.errors import DataError

MOST_BYTES = 4 * 2**30
# Ours, then the test split as Keras and as MedMNIST name it.
_NAMES = [("x", "y"), ("x_test", "y_test"), ("test_images", "test_labels")]
DAMAGE = (
    ValueError,
    TypeError,
    OverflowError,
    EOFError,
    RuntimeError,
    SyntaxError,
    TokenError,
    zipfile.BadZipFile,
    zlib.error,
)


def holds_arrays(path: Path) -> bool:
    return path.suffix.lower() in (".npz", ".npy") or "ubyte" in path.name or _starts_as_idx(path)


def _starts_as_idx(path: Path) -> bool:
    with (
        contextlib.suppress(OSError, EOFError, zlib.error),
        (gzip.open if path.suffix == ".gz" else open)(path, "rb") if path.is_file() else io.BytesIO() as file,
    ):
        return bool(re.match(b"\0\0[\x08-\x0e][\x01-\x04]", file.read(4)))
    return False


def read_arrays(path: Path) -> tuple[Array, Array | None]:
    """The examples in a file, and their answers if it has them. Of a file with splits, the test split."""
    try:
        if path.suffix.lower() == ".npz":
            return _read_npz(path)
        if path.stat().st_size > MOST_BYTES:
            raise MemoryError
        if path.suffix.lower() == ".npy":
            with path.open("rb") as file:
                return _read_npy(file, path.stat().st_size), None
        labels = path.with_name(path.name.replace("images", "labels").replace("idx3", "idx1"))
        x = read_idx(path.read_bytes(), MOST_BYTES)
        return x, read_idx(labels.read_bytes(), MOST_BYTES) if labels != path and labels.exists() else None
    except MemoryError:
        raise DataError(f"it holds more than {MOST_BYTES // 2**30} GB, which is the limit.") from None
    except OSError as error:
        raise DataError(f"it cannot be read: {error.strerror or error}.") from None
    except DAMAGE as error:
        raise DataError(f"it cannot be read: {str(error).rstrip('.')}.") from None


def read_member(archive: zipfile.ZipFile, name: str) -> Array:
    with archive.open(name) as member:
        return _read_npy(member, archive.getinfo(name).file_size)


def _read_npy(file: IO[bytes], size: int) -> Array:
    """NumPy allocates whatever a header declares, so that is first compared with the bytes that there are."""
    npy = np.lib.format
    header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = header(file)
    if dtype.hasobject:
        raise ValueError("it holds Python objects, which are not safe to open")
    if math.prod(shape) * dtype.itemsize != size - file.tell() or max(shape, default=0) > size:
        raise ValueError("an array's length is not what its header says")
    file.seek(0)
    return npy.read_array(file)  # reaching the end is also what makes zipfile verify the checksum


def _read_npz(path: Path) -> tuple[Array, Array | None]:
    with zipfile.ZipFile(path) as archive:
        members = {member.filename.lower().removesuffix(".npy"): member for member in archive.infolist()}

        def read(name: str) -> Array:
            if members[name].file_size > MOST_BYTES:
                raise MemoryError
            return read_member(archive, members[name].filename)

        for x, y in _NAMES:
            if x in members:
                return read(x), read(y) if y in members else None
    raise DataError(f'it has no array called "x", only: {", ".join(members) or "nothing"}.')
