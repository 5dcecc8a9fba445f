from pathlib import Path
from typing import Annotated

import typer

from neurowire.cli.arguments import AsJson, print_json, say
from neurowire.errors import FileError


def new(
    path: Annotated[Path, typer.Argument(metavar="PROJECT", help="The .nwire file to make.")],
    example: Annotated[str, typer.Option(metavar="NAME", help="The example to start from.")],
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    as_json: AsJson = False,
) -> None:
    """Make a project file."""
    from neurowire.project.project import Project

    if path.exists() and not force:
        raise FileError(f"{path} already exists. Choose another name, or add --force to replace it.")
    Project.from_example(example).save(path)
    say(f"Made {path}.")
    if as_json:
        print_json({"project": str(path), "example": example})
