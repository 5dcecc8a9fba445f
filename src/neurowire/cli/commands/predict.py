from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from neurowire.cli.arguments import AsJson, Force, ProjectName, open_to_use, print_json, say, showing_progress
from neurowire.cli.data_options import READING, SCORING, taking
from neurowire.cli.terminal import for_data

if TYPE_CHECKING:
    from neurowire.project.outputs.sheets import Sheet

SheetFile = Annotated[Path | None, typer.Option("--output", "-o", help="A .csv or .xlsx file to write.")]


@taking(READING, SCORING)
def predict(
    name: ProjectName,
    path: Annotated[
        Path, typer.Argument(metavar="PATH", help="A table, a picture, a folder or zip of them, or arrays.")
    ],
    output: SheetFile = None,
    by_risk: Annotated[bool, typer.Option("--by-risk", help="Put the highest risk, or number, first.")] = False,
    force: Force = False,
    as_json: AsJson = False,
    *,
    options: dict[str, Any],
) -> None:
    """Predict each example in a file. Without -o, print CSV. Any outcomes in the file judge the predictions."""
    from neurowire.data.choices import choices_from
    from neurowire.project.outputs import sheets

    project = open_to_use(name)
    if output:
        sheets.destination(output, project.inputs(path), force)  # to refuse now, rather than after the work
    with showing_progress("Predicting"):
        sheet = project.sheet(path, choices_from(**options))
    hand_over(sheet.by_risk() if by_risk else sheet, output, force, as_json)
    for sentence in sheet.check.sentences(sheet.remarks) if sheet.check else ():
        say(sentence)


def hand_over(sheet: "Sheet", output: Path | None, force: bool, as_json: bool) -> None:
    for remark in [*sheet.remarks, *([f"{sheet.noted:,} of {sheet.count:,} rows have a note."] if sheet.noted else [])]:
        say(remark)
    if output:
        sheet.save(output, overwrite=force)
        say(f"Wrote {output}.")
    if as_json:
        header, *rows = sheet.rows()
        print_json([dict(zip(header, row, strict=True)) for row in rows])
    elif not output:
        sheet.write_csv(for_data())
