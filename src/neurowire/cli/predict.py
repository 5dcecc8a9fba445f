import sys
from pathlib import Path
from typing import Annotated

import typer

from neurowire.cli.arguments import AsJson, ProjectName, open_to_use, print_json, reading, say


def predict(
    name: ProjectName,
    path: Annotated[Path, typer.Argument(metavar="PATH", help="An .npz with an array x, an .npy, or an IDX file.")],
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A .csv or .xlsx file to write.")] = None,
    as_json: AsJson = False,
) -> None:
    """Predict each example in a file. Without -o, print CSV."""
    from neurowire.data.arrays import read_arrays
    from neurowire.project.sheets import Sheet

    project = open_to_use(name)
    with reading(path):
        sheet = Sheet(project, read_arrays(path)[0])
    if output:
        sheet.save(output)
        say(f"Wrote {output}.")
    if as_json:
        header, *rows = sheet.rows()
        print_json([dict(zip(header, row, strict=True)) for row in rows])
    elif not output:
        sheet.write_csv(sys.stdout)
