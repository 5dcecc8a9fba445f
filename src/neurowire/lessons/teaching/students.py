"""The students who share one account on a computer. Each has a folder for their progress."""

import contextlib
import uuid
from pathlib import Path

from pydantic import Field

from neurowire import folders
from neurowire.data.record import Record
from neurowire.errors import NeurowireError
from neurowire.lessons import archives
from neurowire.project.file.writing import replacing

UNNAMED = "The first student"
_MOST_BYTES = 10**6


class _Roll(Record):
    names: tuple[str, ...] = Field((UNNAMED,), min_length=1)
    present: str = UNNAMED


def _file() -> Path:
    return folders.state("lessons") / "students"


def _register() -> _Roll:
    with contextlib.suppress(OSError, NeurowireError, ValueError):
        return _Roll.model_validate_json(archives.read_file(_file(), _MOST_BYTES))
    return _Roll()


def _write(register: _Roll) -> None:
    with replacing(_file()) as file:
        file.write(register.model_dump_json().encode())


def names() -> tuple[str, ...]:
    return _register().names


def present() -> str:
    return _register().present


def are_known() -> bool:
    """Whether anyone has given a name. The next person to sit down may then be someone else."""
    return names() != (UNNAMED,)


def _as_registered(name: str) -> str | None:
    return next((known for known in names() if known.casefold() == name.casefold()), None)


def choose(name: str) -> None:
    """A new name starts with no progress."""
    known = _as_registered(name)
    _write(_Roll(names=names() if known else (*names(), name), present=known or name))


def name_the_first(name: str) -> None:
    """Progress that was made under no name becomes that student's."""
    if present() == UNNAMED and not _as_registered(name):
        _write(_Roll(names=(name, *names()[1:]), present=name))


def folder() -> Path:
    """Of the present student. Raises OSError."""
    register = _register()
    if register.present == register.names[0]:
        return folders.state("lessons")
    return folders.state(f"lessons/{uuid.uuid5(uuid.NAMESPACE_OID, register.present).hex}")
