import glob
import os
from pathlib import Path
from typing import Annotated

import typer

from neurowire.cli.arguments import AsJson, open_to_use, print_json, say
from neurowire.cli.terminal import show


def read_digits(
    pictures: Annotated[
        list[Path], typer.Argument(metavar="PICTURE...", help="Photographs or scans of one line each.")
    ],
    project: Annotated[
        str | None, typer.Option("--project", metavar="PROJECT", help="A network of your own to read with.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Read the handwritten digits in each picture, such as a ZIP code."""
    from neurowire.errors import DataError
    from neurowire.project import digit_reading

    own = open_to_use(project) if project else None
    model = own.model if own else digit_reading.shipped_reader()
    trained = own.source.reference.choices if own and own.source else None
    pictures = [path for given in pictures for path in _matches(given)]
    results = []
    faults = []
    for path in pictures:
        try:
            picture = digit_reading.open_picture(path, trained).picture
        except DataError as error:  # its line stays, empty, so that the lines match the pictures
            faults.append(str(error))
            digits = []
        else:
            digits = digit_reading.read_digits(model, picture)
            doubts = [
                f"digit {place} may be {mark.doubt}" if mark.is_a_digit else f"mark {place} is not a digit"
                for place, mark in enumerate(digits, 1)
                if mark.doubt or not mark.is_a_digit
            ]
            if doubts or not digits:
                say(f"{path}: {'; '.join(doubts) or 'no digit was found'}.")
        found = [{"digit": one.answer, "probability": one.probability, "box": one.box} for one in digits]
        results.append({"file": str(path), "reading": "".join(one.answer for one in digits), "digits": found})
    if len(faults) < len(pictures):
        print_json(results) if as_json else show(*(str(one["reading"]) for one in results))
    if faults:
        say(*faults)
        raise typer.Exit(2)


def _matches(given: Path) -> list[Path]:
    """Windows' terminals leave a pattern such as *.png for the program to expand."""
    names = [] if os.path.lexists(given) else sorted(glob.glob(str(given)))  # noqa: PTH207 (it may be absolute)
    return [Path(name) for name in names] or [given]
