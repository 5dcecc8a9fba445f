"""Reading examples from files of arrays: .npz, .npy and IDX."""

import contextlib
import gzip
import io
import math
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from tokenize import TokenError
from typing import IO

import numpy as np

from neurowire.arrays import Array
from neurowire.data.idx import read_idx
from neurowire.errors import DataError

MOST_BYTES = 4 * 2**30
METHODS = zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED  # zipfile inflates the others without a bound
# Each part's names for its examples and its answers: ours, Keras's and MedMNIST's. −1 is a file with no parts.
_NAMES = {
    -1: [("x", "y")],
    0: [("x_train", "y_train"), ("train_images", "train_labels")],
    1: [("x_val", "y_val"), ("x_valid", "y_valid"), ("val_images", "val_labels")],
    2: [("x_test", "y_test"), ("test_images", "test_labels")],
}
Parts = dict[int, tuple[Array, Array | None]]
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


def first_idx(folder: Path) -> Path | None:
    """The training pictures in a folder that is laid out as MNIST is."""
    found = (
        sorted(folder.glob("*images*ubyte*"), key=lambda file: ("train" not in file.name, file.name))
        if folder.is_dir()
        else []
    )
    return next((file for file in found if file.is_file()), None)


def read_arrays(path: Path) -> tuple[Array, Array | None]:
    """The examples in a file, and their answers if it has them. Of a file with parts, the last: the test part."""
    with _complaining():
        if path.suffix.lower() == ".npz":
            return next(iter(_read_npz(path, (-1, 2, 1, 0), only_one=True).values()))
        if path.stat().st_size > MOST_BYTES:
            raise MemoryError
        if path.suffix.lower() == ".npy":
            with path.open("rb") as file:
                return _read_npy(file, path.stat().st_size), None
        labels = _labels_beside(path)
        return read_idx(path.read_bytes(), MOST_BYTES), read_idx(labels.read_bytes(), MOST_BYTES) if labels else None


def _beside(path: Path, name: str) -> Path | None:
    """Gzipped or not."""
    others = (path.with_name(name.removesuffix(".gz") + suffix) for suffix in ("", ".gz"))
    return next((other for other in others if name != path.name and other.is_file()), None)


def _labels_beside(path: Path) -> Path | None:
    return _beside(path, path.name.replace("images", "labels").replace("idx3", "idx1"))


def _test_beside(path: Path) -> Path | None:
    return _beside(path, path.name.replace("train", "t10k")) or _beside(path, path.name.replace("train", "test"))


def idx_set(path: Path) -> list[Path]:
    """The other files that are read along with a file of arrays: its labels, and the test part with its labels."""
    if not holds_arrays(path) or path.suffix.lower() == ".npz":
        return []
    test = _test_beside(path)
    return list(filter(None, [_labels_beside(path), test, test and _labels_beside(test)]))


def read_parts(path: Path) -> Parts:
    """Every part. IDX training files have their test files beside them."""
    if path.suffix.lower() == ".npz":
        with _complaining():
            return _read_npz(path, (0, 1, 2, -1), only_one=False)
    test = _test_beside(path)
    return {0: read_arrays(path), 2: read_arrays(test)} if test else {-1: read_arrays(path)}


@contextlib.contextmanager
def _complaining() -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise DataError(f"it holds more than {MOST_BYTES // 2**30} GB, which is the limit.") from None
    except OSError as error:
        raise DataError(f"it cannot be read: {error.strerror or error}.") from None
    except DAMAGE as error:
        raise DataError(f"it cannot be read: {str(error).rstrip('.')}.") from None


def open_member(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    if archive.getinfo(name).compress_type not in METHODS:
        raise ValueError("it is compressed in an unusual way")
    return archive.open(name)


def read_member(archive: zipfile.ZipFile, name: str) -> Array:
    with open_member(archive, name) as member:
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


def _as_classes(y: Array) -> Array:
    """If it is one-hot."""
    is_one_hot = (
        y.ndim == 2
        and y.shape[1] > 1
        and y.dtype.kind in "biuf"
        and np.isin(y, (0, 1)).all()
        and (y.sum(axis=1) == 1).all()
    )
    return y.argmax(axis=1) if is_one_hot else y


def _read_npz(path: Path, parts: tuple[int, ...], only_one: bool) -> Parts:
    with zipfile.ZipFile(path) as archive:
        members = {member.filename.lower().removesuffix(".npy"): member for member in archive.infolist()}

        def read(name: str) -> Array:
            if members[name].file_size > MOST_BYTES:
                raise MemoryError
            return read_member(archive, members[name].filename)

        names = [(part, x, y) for part in parts for x, y in _NAMES[part] if x in members][: 1 if only_one else None]
        if names:
            return {part: (read(x), _as_classes(read(y)) if y in members else None) for part, x, y in names}
    raise DataError(f'it has no array called "x", only: {", ".join(members) or "nothing"}.')
