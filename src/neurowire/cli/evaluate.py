from pathlib import Path
from typing import Annotated

import typer

from neurowire.cli.arguments import AsJson, ProjectName, open_to_use, print_json, reading


def evaluate(
    name: ProjectName,
    data: Annotated[Path | None, typer.Option(metavar="PATH", help="Score on this file, not the test rows.")] = None,
    as_json: AsJson = False,
) -> None:
    """Score a project on its test rows."""
    from neurowire.analysis.scores import sentences
    from neurowire.data.arrays import read_arrays

    project = open_to_use(name)
    if data:
        with reading(data):
            result = project.evaluate(*read_arrays(data))
    else:
        result = project.evaluate()
    if as_json:
        print_json(result)
        return
    noun = project.data.test_noun if project.data and not data else "example"
    print(*sentences(result, project.model.preparation, noun), sep="\n")
