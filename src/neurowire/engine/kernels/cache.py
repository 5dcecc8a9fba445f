"""Compiled kernels on disk.

Numba's own cache raises for ever once a file is cut short, runs whatever a damaged one holds, and refuses to work
with nowhere to write. Here an entry has a checksum, and one that is damaged or missing is just compiled again.
"""

import contextlib
import hashlib
import pickle
import secrets
import shutil
import sys
import time
from pathlib import Path
from typing import Any

import llvmlite
import numba
from numba.core import caching, compiler, serialize

from neurowire import folders

_UNUSED = 30 * 24 * 3600  # seconds, after which another version's kernels are deleted
_VERSION = hashlib.sha256(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    + f"{numba.__version__} {llvmlite.__version__} {sys.version}".encode()
).hexdigest()[:16]


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """Stands in for the `_cache` of a Numba function."""

    def __init__(self, name: str) -> None:
        self._name = name

    def _paths(self, codegen: Any) -> list[Path]:
        processor = hashlib.sha256(repr(codegen.magic_tuple()).encode()).hexdigest()[:12]
        return [folder / _VERSION / f"{self._name}-{processor}.nbc" for folder in folders.caches()]

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        for path in self._paths(context.codegen()):
            with contextlib.suppress(OSError):
                content = path.read_bytes()
                if content[:32] == self._checksum(content[32:]):
                    return compiler.CompileResult._rebuild(context, *pickle.loads(content[32:]))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        content = serialize.dumps(compiled._reduce())
        for path in self._paths(compiled.codegen):
            draft = path.with_suffix(f".{secrets.token_hex(4)}")
            try:
                if not path.parent.is_dir():
                    path.parent.mkdir(0o700, parents=True, exist_ok=True)
                    _delete_old_versions(path.parent.parent)
                draft.write_bytes(self._checksum(content) + content)
                draft.replace(path)
            except OSError:
                with contextlib.suppress(OSError):
                    draft.unlink()
            else:
                return

    def _checksum(self, content: bytes) -> bytes:
        return hashlib.sha256(self._name.encode() + content).digest()


def _delete_old_versions(folder: Path) -> None:
    for version in folder.iterdir():
        if time.time() - version.stat().st_mtime > _UNUSED:
            shutil.rmtree(version, ignore_errors=True)
