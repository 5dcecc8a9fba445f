from pathlib import Path
from typing import Annotated, Any

import typer

from neurowire.cli.arguments import AsJson, Force, ProjectName, open_to_use, showing_progress
from neurowire.cli.commands.predict import SheetFile, hand_over
from neurowire.cli.data_options import READING, SCORING, taking


@taking(READING, SCORING)
def forecast(
    name: ProjectName,
    ahead: Annotated[
        int | None, typer.Option(metavar="N", help="How many steps to forecast. By default, the project's horizon.")
    ] = None,
    data: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Follow on from this file, not the project's own data.")
    ] = None,
    output: SheetFile = None,
    force: Force = False,
    as_json: AsJson = False,
    *,
    options: dict[str, Any],
) -> None:
    """Forecast the steps that follow each series. Without -o, print CSV."""
    from neurowire.data.choices import choices_from
    from neurowire.project.outputs import forecasting, sheets

    project = open_to_use(name)
    if output:
        sheets.destination(output, project.inputs(data), force)  # to refuse now, rather than after the work
    with showing_progress("Forecasting"):
        made = forecasting.forecast(project, ahead, data, choices_from(**options))
    hand_over(made.sheet(project.inputs(data)), output, force, as_json)
