"""Writing a file so that a failure, a crash or a power cut leaves the old one whole."""

import contextlib
import errno
import itertools
import os
import secrets
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from neurowire.errors import FileError

_ABANDONED = 3600  # seconds, after which a draft must have been left by a crash
PAUSES = 0.05, 0.1, 0.2, 0.4, 0.75  # seconds between tries. A virus scanner or an indexer lets go within that time

Guard = Callable[[Path], object]  # raises if the file that is there must not be replaced


class Unwritable(FileError):
    """The place cannot take the file: the disk is full, say, or the folder has gone."""


def require_writable(path: Path) -> None:
    real = _real(path)
    try:
        if not real.parent.is_dir():
            raise Unwritable(f"{path} cannot be written: its folder does not exist.")
        if real.exists() and not real.is_file():
            raise Unwritable(f"{path} cannot be written: it is a folder or a device, not a file.")
        if not os.access(real.parent, os.W_OK) or (real.exists() and not os.access(real, os.W_OK)):
            raise Unwritable(f"{path} cannot be written: it, or its folder, is read-only.")
    except OSError as error:
        raise Unwritable(f"{path} cannot be written: {error.strerror}.") from None


@contextlib.contextmanager
def replacing(path: Path, guard: Guard | None = None) -> Iterator[BinaryIO]:
    """Write beside `path`, then rename over it."""
    with replacing_together([path], guard) as (file,):
        yield file


@contextlib.contextmanager
def replacing_together(paths: Sequence[Path], guard: Guard | None = None) -> Iterator[list[BinaryIO]]:
    """All are replaced, or none. Each name starts with the first one's stem."""
    for path in paths:
        require_writable(path)
    try:
        with contextlib.ExitStack() as tidying:
            drafts = {path: tidying.enter_context(_draft_beside(path)) for path in paths}
            with contextlib.ExitStack() as closing:
                files = [closing.enter_context(_opened(draft, like=path)) for path, draft in drafts.items()]
                yield files
            _put_in_place(drafts, guard)
    except OSError as error:
        message = f"{paths[0]} could not be written: {reason(error)}."
        if os.path.exists(paths[0]):  # noqa: PTH110 (Path's may raise)
            message += " The file that was there is unchanged."
        raise Unwritable(message) from None


def reason(error: OSError) -> str:
    words = error.strerror or str(error)
    return f"the disk is full ({words})" if error.errno in (errno.ENOSPC, errno.EDQUOT) else words


def free_name(path: Path) -> Path:
    """The first of "name (2)", "name (3)" and so on that is not taken."""
    return _free_names([path])[0]


def unused_name(path: Path) -> Path:
    return free_name(path) if os.path.lexists(path) else path


def _free_names(paths: Sequence[Path]) -> list[Path]:
    stem = paths[0].stem
    numbered = (
        [path.with_name(f"{stem} ({number}){path.name.removeprefix(stem)}") for path in paths]
        for number in itertools.count(2)
    )
    return next(names for names in numbered if not any(map(os.path.lexists, names)))


def is_in_use(path: Path) -> bool:
    """Whether another program keeps it from being read, even after a short wait."""
    try:
        return not _patiently(lambda: path.open("rb").close())
    except OSError:
        return False


def in_use(path: Path) -> str:
    return f"{path} is open in another program, so it is unchanged. Close it there before you write to it again."


def _patiently(act: Callable[[], object]) -> bool:
    """Gives False if another program holds the file throughout. Windows reports that as a lack of permission."""
    for pause in (0, *PAUSES):
        time.sleep(pause)
        try:
            act()
        except OSError as error:
            if not isinstance(error, PermissionError) and error.errno != errno.EBUSY:
                raise
        else:
            return True
    return False


def _put_in_place(drafts: dict[Path, Path], guard: Guard | None) -> None:
    held = _replace_all(list(drafts.items()), guard)
    if held:
        others = _free_names(list(drafts))
        for draft, other in zip(drafts.values(), others, strict=True):
            shutil.move(draft, other)
        raise FileError(f"{in_use(held)} Your work is kept in {' and '.join(map(str, others))}.")
    for path in drafts:
        _make_lasting(_real(path).parent)


def _replace_all(drafts: list[tuple[Path, Path]], guard: Guard | None) -> Path | None:
    """Gives a file that another program holds. In that case, as after an error, everything is put back."""
    (path, draft), *rest = drafts
    real = _real(path)
    with _draft_beside(path) as old, contextlib.ExitStack() as undoing:

        def replace() -> None:
            if guard:
                guard(path)
            if rest and real.exists():
                shutil.copy(real, old)
            draft.replace(real)

        if not _patiently(replace):
            return path
        if rest:
            if old.exists():
                undoing.callback(old.replace, real)
            undoing.callback(real.replace, draft)
            if held := _replace_all(rest, guard):
                return held
            undoing.pop_all()
    return None


def _real(path: Path) -> Path:
    """Writing there lets a link stay a link."""
    return Path(os.path.realpath(path))


@contextlib.contextmanager
def _draft_beside(path: Path) -> Iterator[Path]:
    draft = _real(path).parent / f".neurowire-{secrets.token_hex(4)}.tmp"
    try:
        yield draft
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


@contextlib.contextmanager
def _opened(draft: Path, like: Path) -> Iterator[BinaryIO]:
    _delete_abandoned_drafts(draft.parent)
    with draft.open("x+b") as file:
        with contextlib.suppress(OSError):  # there may be no such file, and a memory stick may have no permissions
            shutil.copymode(like, draft)
        yield file
        file.flush()
        os.fsync(file.fileno())


def _delete_abandoned_drafts(folder: Path) -> None:
    for draft in folder.glob(".neurowire-????????.tmp"):
        with contextlib.suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED:
                draft.unlink()


def _make_lasting(folder: Path) -> None:
    """Put the rename itself on the disk. Windows cannot open a folder, and has no need to."""
    with contextlib.suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
