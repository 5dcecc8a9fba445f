"""Arguments, and ways of answering, that several commands share."""

import contextlib
import json
import sys
from collections.abc import Container, Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from neurowire import waiting

if TYPE_CHECKING:
    from neurowire.project.project import Project

ProjectName = Annotated[str, typer.Argument(metavar="PROJECT", help="A .nwire file, or an example's name.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def say(message: str) -> None:
    """Progress and remarks go to standard error, to keep results clean."""
    print(message, file=sys.stderr, flush=True)


def aligned(rows: Sequence[Sequence[str]], right: Container[int]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            (text.rjust if place in right else text.ljust)(widths[place]) for place, text in enumerate(row)
        ).rstrip()
        for row in rows
    ]


def open_to_use(name: str) -> "Project":
    from neurowire.project.project import Project

    project = Project.named(name)
    if not project.model.has_learned:
        say(f"{name} has not been trained, so its answers are guesses. `neurowire train` trains it.")
    return project


Download = Annotated[bool, typer.Option("--download", help="Fetch an example's data from its publisher.")]


@contextlib.contextmanager
def showing_progress(words: str) -> Iterator[None]:
    """A bar, on a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(words, total=1)
        with waiting.listening(lambda share: bar.update(task, completed=share)):
            yield
