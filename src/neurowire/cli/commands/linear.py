from typing import Annotated

import typer

from neurowire.cli.arguments import AsJson, aligned, print_json, say
from neurowire.cli.terminal import show


def linear(
    path: Annotated[str, typer.Argument(metavar="PROJECT", help="A .nwire file.")],
    adopt: Annotated[bool, typer.Option("--adopt", help="Make it the project's network, and save.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show the coefficients or odds ratios of a project's linear or logistic model."""
    from neurowire.project.linear import coefficients
    from neurowire.project.project import Project

    project = Project.open(path)
    if adopt or not (project.is_a_regression and project.model.has_learned):
        project.adopt_linear()
    if adopt:
        project.save(path)
        say(f"The linear model is now the network of {path}. The one before it is among the runs.")
        if final_words := project.record.final_words:
            say(final_words)
    found = {} if adopt and not project.is_a_regression else project.coefficients()
    if as_json:
        print_json(found)
        return
    for name, equations in found.items():
        listing = coefficients.as_a_listing(equations, project.model.preparation.target(name))
        show(listing.title, *aligned([listing.headers, *listing.rows], right=range(2, len(listing.headers))), "")
    if found:
        show(coefficients.HOW_TO_READ)
