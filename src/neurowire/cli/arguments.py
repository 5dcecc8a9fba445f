"""Arguments, and ways of answering, that several commands share."""

import contextlib
import json
from collections.abc import Container, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from neurowire import waiting
from neurowire.cli.terminal import printable, progress_bar, show
from neurowire.cli.terminal import say as say

if TYPE_CHECKING:
    from neurowire.evaluation.listings import Listing
    from neurowire.project.project import Project

ProjectName = Annotated[str, typer.Argument(metavar="PROJECT", help="A .nwire file, or an example's name.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]
Force = Annotated[
    bool, typer.Option("--force", help="Replace a file that Neurowire did not write, or that you edited.")
]


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def aligned(rows: Sequence[Sequence[str]], right: Container[int]) -> list[str]:
    rows = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            (text.rjust if place in right else text.ljust)(widths[place]) for place, text in enumerate(row)
        ).rstrip()
        for row in rows
    ]


def show_listing(listing: "Listing") -> None:
    show("", listing.title, *aligned([listing.headers, *listing.rows], right=()))


def open_to_use(name: str) -> "Project":
    from neurowire.project.project import Project

    project = Project.named(name)
    if not project.model.has_learned:
        say(f"{name} has not been trained, so its answers are guesses. `neurowire train` trains it.")
    return project


Download = Annotated[bool, typer.Option("--download", help="Fetch an example's data, or a pretrained model.")]
WeightsFolder = Annotated[
    Path | None,
    typer.Option(metavar="FOLDER", help="A pretrained model's folder or .safetensors file, in place of a download."),
]


@contextlib.contextmanager
def showing_progress(words: str) -> Iterator[None]:
    with progress_bar(words) as advance, waiting.listening(advance):
        yield
