from pathlib import Path
from typing import Annotated

import typer

from neurowire.cli.arguments import AsJson, Force, ProjectName, open_to_use, print_json, say


def export(
    name: ProjectName,
    to: Annotated[str, typer.Option("--to", metavar="onnx|numpy|pytorch|html", help="What to export it as.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A .onnx, .py or .html file to write.")],
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write the network, with its preparation, for use elsewhere. With html, it is a form for one case."""
    from neurowire.project.outputs import exporting

    done = exporting.export(open_to_use(name), output, to.lower(), force)
    say(done.message)
    if as_json:
        remarks = {"remarks": done.remarks} if done.remarks else {}
        print_json({"files": list(map(str, done.files)), "largest_difference": done.difference} | remarks)
