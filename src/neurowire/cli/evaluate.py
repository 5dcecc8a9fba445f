from pathlib import Path
from typing import Annotated, Any

import typer

from neurowire.cli.arguments import AsJson, ProjectName, open_to_use, print_json
from neurowire.cli.data_options import READING, taking


@taking(READING)
def evaluate(
    name: ProjectName,
    data: Annotated[Path | None, typer.Option(metavar="PATH", help="Score on this file, not the test rows.")] = None,
    as_json: AsJson = False,
    *,
    options: dict[str, Any],
) -> None:
    """Score a project on its test rows."""
    from neurowire.analysis.scores import sentences

    project = open_to_use(name)
    result = project.evaluate(data, **options)
    if as_json:
        print_json(result)
        return
    noun = project.data.test_noun if not data and project.data else "row" if project.source else "example"
    print(*sentences(result, project.model.preparation, noun), sep="\n")
