from typing import Annotated

import typer

from neurowire.cli.arguments import AsJson, ProjectName, open_to_use, print_json, say, showing_progress
from neurowire.cli.terminal import show


def generate(
    name: ProjectName,
    prompt: Annotated[str, typer.Option(metavar="TEXT", help="The text to continue.")] = "",
    length: Annotated[
        int | None, typer.Option(metavar="N", help="How many letters, or tokens, to add. 200 by default.")
    ] = None,
    temperature: Annotated[
        float | None,
        typer.Option(metavar="X", help="0 always takes the likeliest, and more is wilder. 0.8 by default."),
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="The same seed writes the same text again.")] = None,
    as_json: AsJson = False,
) -> None:
    """Continue a text, with a network that has learned to write."""
    from neurowire.model import generation

    writer = generation.TextWriter(open_to_use(name).model)
    if remark := writer.preparation.remark_on(prompt):
        say(remark)
    length = generation.USUAL_LENGTH if length is None else length
    temperature = generation.USUAL_TEMPERATURE if temperature is None else temperature
    with showing_progress("Writing"):
        text = prompt + writer.write(prompt, length, temperature, seed)
    if as_json:
        print_json({"prompt": prompt, "text": text})
    else:
        show(*text.split("\n"))
