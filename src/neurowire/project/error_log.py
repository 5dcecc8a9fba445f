"""A record of an unexpected error that is safe to share.

It has the kind of error and where in the code it arose. It leaves out the message and all values, which may quote the
user's data, and folders, which may name the user.
"""

import contextlib
import platform
import traceback
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from neurowire import folders

_MOST_BYTES = 200_000


def details(error: BaseException) -> str:
    system = f"{platform.system()} {platform.machine()}"
    lines = [f"Neurowire {version('neurowire')}, Python {platform.python_version()}, {system}"]
    causes: list[BaseException] = []
    while error not in causes:
        causes.append(error)
        lines.append(f"{'after ' if len(causes) > 1 else ''}{type(error).__module__}.{type(error).__qualname__}")
        for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))[-40:]):
            lines.append(f"  {frame.f_globals.get('__name__')}, line {line}, in {frame.f_code.co_qualname}")
        error = error.__cause__ or error.__context__ or error
    return "\n".join(lines)


def log(error: BaseException) -> Path | None:
    """Gives the log's path, unless it cannot be written."""
    with contextlib.suppress(OSError):
        path = folders.state("logs") / "errors.log"
        if path.exists() and path.stat().st_size > _MOST_BYTES:
            path.replace(path.with_suffix(".old.log"))
        with path.open("a", encoding="utf-8") as file:
            file.write(f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC\n{details(error)}\n\n")
        return path
    return None
