"""Standard output and standard error. Everything that a command prints passes through here.

A column's name, a label or a file's name may hold escape codes, which a terminal would obey. They are spelled out.
"""

import contextlib
import io
import os
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TextIO, cast

# Control characters, Unicode's line breaks, and the codes that reverse the text after them.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(line: str) -> str:
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), line)


def show(*lines: str) -> None:
    """Results. A line break inside a line came from the user's text, so it is spelled out too."""
    print(*map(printable, lines), sep="\n")


def say(*lines: str) -> None:
    """Progress and remarks go to standard error, to keep results clean."""
    print(*map(printable, lines), sep="\n", file=sys.stderr, flush=True)


class _Layer(io.TextIOBase):
    def __init__(self, beneath: TextIO) -> None:
        self.beneath = beneath

    @property
    def encoding(self) -> str:  # type: ignore[override]
        return self.beneath.encoding

    @property
    def closed(self) -> bool:
        """A library may keep this stream for longer than the one beneath stays open, as colorama does until exit."""
        return self.beneath.closed

    def isatty(self) -> bool:
        return self.beneath.isatty()

    def fileno(self) -> int:
        return self.beneath.fileno()


class _Escaping(_Layer):
    def write(self, text: str) -> int:
        self.beneath.write("\n".join(map(printable, text.split("\n"))))
        return len(text)

    def flush(self) -> None:
        self.beneath.flush()


class Enduring(_Layer):
    """A full disk or a closed terminal must not stop a command before it has saved, so a failure is only noted."""

    failure: OSError | None = None

    def write(self, text: str) -> int:
        with self._noting_failure():
            self.beneath.write(text)
        return len(text)

    def flush(self) -> None:
        if not self.closed:
            with self._noting_failure():
                self.beneath.flush()

    @contextlib.contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.failure = self.failure or error
            # Python flushes the stream once more as it exits, and would complain.
            with contextlib.suppress(OSError), Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), self.fileno())


def _enduring(stream: TextIO | None) -> Enduring:
    if isinstance(stream, io.TextIOWrapper):  # Windows gives a pipe a code page that lacks most letters
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    return Enduring(stream or io.StringIO())  # an app that was started from a menu may have none


def _escaping(stream: object) -> TextIO:
    return cast(TextIO, _Escaping(cast(TextIO, stream)))


def _exact(stream: TextIO) -> TextIO:
    return stream.beneath if isinstance(stream, _Escaping) else stream


@contextlib.contextmanager
def guarded() -> Iterator[Enduring]:
    """Gives standard output, which knows afterwards whether it could be written."""
    output = _enduring(sys.stdout)
    errors = _enduring(sys.stderr)
    with contextlib.redirect_stdout(_escaping(output)), contextlib.redirect_stderr(_escaping(errors)):
        try:
            yield output
        finally:
            output.flush()
            errors.flush()


def for_data() -> TextIO:
    """Standard output for CSV, which a pipe or a file must get exactly. JSON spells out control characters itself."""
    return sys.stdout if sys.stdout.isatty() else _exact(sys.stdout)


@contextlib.contextmanager
def progress_bar(words: str) -> Iterator[Callable[[float], object]]:
    """On a terminal. Gives a function that takes the share that is done."""
    if not sys.stderr.isatty():
        yield lambda share: None
        return
    from rich.console import Console
    from rich.progress import Progress

    console = Console(file=_exact(sys.stderr))
    with Progress(console=console, transient=True, refresh_per_second=4, redirect_stdout=False) as bar:
        task = bar.add_task(words, total=1)
        with contextlib.redirect_stderr(_escaping(sys.stderr)):  # Rich has put a stream of its own there
            yield lambda share: bar.update(task, completed=share)
