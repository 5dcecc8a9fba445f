"""The `neurowire` command."""

import sys
from collections.abc import Callable

import typer

from neurowire.cli import evaluate, examples, new, predict, show, train, window
from neurowire.errors import NeurowireError

COMMANDS: list[Callable[..., None]] = [
    examples.examples,
    new.new,
    show.show,
    train.train,
    evaluate.evaluate,
    predict.predict,
    window.window,
]

app = typer.Typer(
    help="Design neural networks, train them, and see inside as they learn.\n\n"
    "With no command, or just a project or an example's name, this opens the window.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in COMMANDS:
    app.command(hidden=command is window.window)(command)


def main() -> None:
    arguments = sys.argv[1:]
    if len(arguments) < 2 and not any(
        word.startswith("-") or word in [c.__name__ for c in COMMANDS] for word in arguments
    ):
        arguments = ["window", *arguments]
    try:
        app(arguments, prog_name="neurowire")
    except NeurowireError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
