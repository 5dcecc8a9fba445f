"""Arguments, and ways of answering, that several commands share."""

import contextlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from neurowire.errors import DataError

if TYPE_CHECKING:
    from neurowire.project.project import Project

ProjectName = Annotated[str, typer.Argument(metavar="PROJECT", help="A .nwire file, or an example's name.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def say(message: str) -> None:
    """Progress and remarks go to standard error, to keep results clean."""
    print(message, file=sys.stderr, flush=True)


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    """Name the file in any complaint about data."""
    try:
        yield
    except DataError as error:
        raise DataError(f"{path}: {error}") from None


def open_to_use(name: str) -> "Project":
    from neurowire.project.project import Project

    project = Project.named(name)
    if not project.model.has_learned:
        say(f"{name} has not been trained, so its answers are guesses. `neurowire train` trains it.")
    return project
