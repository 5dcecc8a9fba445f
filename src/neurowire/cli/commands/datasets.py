from pathlib import Path
from typing import Annotated

import typer

from neurowire.cli.arguments import AsJson, ProjectName, print_json, say


def datasets(as_json: AsJson = False) -> None:
    """List the built-in data sets that a network can be switched to."""
    from neurowire.data.builtin.recipes import DRAWN
    from neurowire.project.switching.catalogue import CATALOGUE

    listed = [
        {"name": entry.name, "title": entry.title, "summary": entry.summary}
        | ({"rows": entry.generator.rows, "noise": entry.generator.noise} if entry.generator else {})
        for entry in CATALOGUE.values()
        if entry.name != DRAWN
    ]
    if as_json:
        print_json(listed)
        return
    for one in listed:
        usual = f" (--rows {one['rows']} --noise {one['noise']})" if "rows" in one else ""
        print(f"{one['name']:13}  {one['summary']}{usual}")


def switch(
    name: ProjectName,
    dataset: Annotated[str, typer.Argument(metavar="DATASET", help="One that `neurowire datasets` lists.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The .nwire file to make.")],
    rows: Annotated[int | None, typer.Option(help="How many examples to generate.")] = None,
    noise: Annotated[float | None, typer.Option(help="How far generated examples stray.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")] = False,
    as_json: AsJson = False,
) -> None:
    """Make a project with another's network, and a built-in data set."""
    from neurowire.project.file.overwriting import require_new_project
    from neurowire.project.project import Project

    old = Project.named(name)
    require_new_project(output, old.rows.files, force)
    project = old.with_dataset(dataset, rows=rows, noise=noise)
    project.save(output, overwrite=force)
    problems = [problem.message for problem in project.problems]
    say(f"Made {output}.", *problems)
    if as_json:
        print_json({"project": str(output), "dataset": dataset, "problems": problems})
