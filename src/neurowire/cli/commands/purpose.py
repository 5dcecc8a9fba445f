from typing import Annotated

import typer

from neurowire.cli.arguments import AsJson, print_json, say
from neurowire.cli.terminal import show


def purpose(
    path: Annotated[str, typer.Argument(metavar="PROJECT", help="A .nwire file.")],
    use: Annotated[str | None, typer.Option(metavar="TEXT", help="What the model is for, and who uses it.")] = None,
    population: Annotated[str | None, typer.Option(metavar="TEXT", help="Who the rows are, where and when.")] = None,
    outcome: Annotated[str | None, typer.Option(metavar="TEXT", help="Exactly what is predicted.")] = None,
    as_json: AsJson = False,
) -> None:
    """State or show what a model is for. Its report and its form quote you."""
    from neurowire.project.project import Project

    project = Project.open(path)
    before = project.purpose
    project.state_purpose(use, population, outcome)
    if project.purpose != before:
        project.save(path)
        say(f"Saved {path}.")
    if as_json:
        print_json(project.purpose.model_dump())
        return
    for title, text in project.purpose.statements().items():
        show(*f"{title}: {text}".splitlines())
