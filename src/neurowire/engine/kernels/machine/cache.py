"""Compiled kernels on disk.

Numba's own cache raises for ever once a file is cut short, runs whatever a damaged one holds, and refuses to work
with nowhere to write. Here an entry has a checksum, and one that is damaged or missing is just compiled again.
"""

import contextlib
import hashlib
import os
import shutil
import time
from pathlib import Path

import llvmlite

from neurowire import folders
from neurowire.engine.kernels.machine import processor
from neurowire.engine.kernels.machine.loading import MachineCode

_UNUSED = 30 * 24 * 3600  # seconds, after which another version's kernels are deleted
_HERE = Path(__file__)
_SOURCES = sorted(_HERE.parent.parent.rglob(f"*{_HERE.suffix}"))  # which is .pyc in the packaged app
_VERSION = hashlib.sha256(b"".join(map(Path.read_bytes, _SOURCES)) + llvmlite.__version__.encode()).hexdigest()[:16]
# Someone who debugs their own Numba code must not leave slow kernels behind for good.
_SETTINGS = sorted(
    f"{name}={value}"
    for name, value in os.environ.items()
    if name.startswith("NUMBA_") and name not in ("NUMBA_CACHE_DIR", "NUMBA_NUM_THREADS")
)
_TARGET = hashlib.sha256(repr((processor.DESCRIPTION, _SETTINGS)).encode()).hexdigest()[:12]


def read(name: str) -> MachineCode | None:
    for path in _paths(name):
        with contextlib.suppress(OSError):
            content = path.read_bytes()
            if content[:32] == _checksum(name, content[32:]):
                function, _, object_file = content[32:].partition(b"\n")
                return MachineCode(function.decode(), object_file)
    return None


def write(name: str, code: MachineCode) -> None:
    content = code.function.encode() + b"\n" + code.object_file
    for path in _paths(name):
        draft = path.with_suffix(f".{os.urandom(4).hex()}")
        try:
            if not path.parent.is_dir():
                path.parent.mkdir(0o700, parents=True, exist_ok=True)
                _delete_old_versions(path.parent.parent)
            draft.write_bytes(_checksum(name, content) + content)
            draft.replace(path)
        except OSError:
            with contextlib.suppress(OSError):
                draft.unlink()
        else:
            return


def _paths(name: str) -> list[Path]:
    return [folder / _VERSION / f"{name}-{_TARGET}.nbc" for folder in folders.caches()]


def _checksum(name: str, content: bytes) -> bytes:
    """It fails for an entry that was copied from another kernel, version or processor."""
    return hashlib.sha256(f"{name} {_VERSION} {_TARGET}".encode() + content).digest()


def _delete_old_versions(folder: Path) -> None:
    for version in folder.iterdir():
        if time.time() - version.stat().st_mtime > _UNUSED:
            shutil.rmtree(version, ignore_errors=True)
