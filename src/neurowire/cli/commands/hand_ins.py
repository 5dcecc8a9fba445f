from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from neurowire.cli.arguments import AsJson, Force, aligned, print_json, say
from neurowire.cli.terminal import show
from neurowire.errors import FileError

MOST_QUESTIONS = 10
_ROW_KEYS = ("student", "lesson", "done", "helped", "skipped", "left", "questions", "right_first_time", "challenge")
_WIDEST = 50  # letters


def hand_ins(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A folder of hand-ins, or a zip of them.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write the table to a .csv or .xlsx file.")
    ] = None,
    as_json: AsJson = False,
    force: Force = False,
) -> None:
    """Make a class table from students' hand-ins, and find the hardest questions."""
    from neurowire.lessons.teaching.class_table import QUESTION_HEADINGS, ROW_HEADINGS, ClassTable
    from neurowire.lessons.teaching.hand_in import NOT_PROOF

    table = ClassTable(folder)
    say(*(f"Left out {file.file}: {file.reason}" for file in table.left_out), table.summary)
    if not table.rows:
        raise FileError(f"{folder} holds no hand-in that can be read.")
    if output:
        table.save(output, overwrite=force)
        say(f"Wrote {output}.")
    tables = table.to_dict()
    if as_json:
        print_json(tables)
        return
    if not output:
        show(*_lines({key: ROW_HEADINGS[key] for key in _ROW_KEYS}, tables["rows"]))
    if notes := [f"{row['student']} ({row['file']}): {row['note']}" for row in tables["rows"] if row["note"]]:
        show("", *notes)
    if table.questions:
        show("", "The hardest questions", *_lines(QUESTION_HEADINGS, tables["questions"][:MOST_QUESTIONS]))
    say(NOT_PROOF)


def _lines(headings: Mapping[str, str], rows: Sequence[Mapping[str, Any]]) -> list[str]:
    from neurowire.wording import shortened

    numeric = [place for place, key in enumerate(headings) if isinstance(rows[0][key], int)]
    cells = [[shortened(str(row[key]), _WIDEST) for key in headings] for row in rows]
    return aligned([list(headings.values()), *cells], numeric)
