"""The `neurowire` command."""

import errno
import gc
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from neurowire.cli import terminal, window
from neurowire.cli.commands import (
    data,
    datasets,
    evaluate,
    examples,
    export,
    forecast,
    generate,
    hand_ins,
    linear,
    monitoring,
    new,
    predict,
    purpose,
    read_digits,
    runs,
    show,
    sweep,
    threshold,
    train,
)
from neurowire.errors import NeurowireError
from neurowire.training.interrupts import ending_tidily

COMMANDS: list[Callable[..., None]] = [
    examples.examples,
    datasets.datasets,
    new.new,
    datasets.switch,
    data.data,
    show.show,
    train.train,
    evaluate.evaluate,
    threshold.threshold,
    linear.linear,
    purpose.purpose,
    predict.predict,
    monitoring.update,
    monitoring.final,
    forecast.forecast,
    generate.generate,
    runs.runs,
    sweep.sweep,
    read_digits.read_digits,
    export.export,
    new.weights,
    hand_ins.hand_ins,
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


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("Neurowire", version("neurowire"))
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")] = False,
) -> None:
    pass


for command in COMMANDS:
    app.command(hidden=command is window.window)(command)


def main() -> None:
    if getattr(sys, "frozen", False):
        import multiprocessing

        multiprocessing.freeze_support()  # the packaged app is also each of a sweep's processes
    with ending_tidily(), terminal.guarded() as output:
        status = _run(sys.argv[1:])
        output.flush()
        if output.failure and not status:
            status = _report_lost_output(output.failure)
    gc.freeze()  # or Python searches every object for cycles on its way out
    sys.exit(status)


def _report_lost_output(failure: OSError) -> int:
    from neurowire.project.file.writing import reason

    closed_pipe = errno.EINVAL if sys.platform == "win32" else errno.EPIPE
    if failure.errno in (closed_pipe, errno.EPIPE):  # whatever was reading it, such as `head`, has seen enough
        return 1
    terminal.say(f"Standard output could not be written: {reason(failure)}.")
    return 2


def _run(arguments: list[str]) -> int | str | None:
    """Gives the exit status."""
    if len(arguments) < 2 and not any(
        word.startswith("-") or word in [c.__name__.replace("_", "-") for c in COMMANDS] for word in arguments
    ):
        arguments = ["window", *arguments]
    try:
        app(arguments, prog_name="neurowire")
    except SystemExit as stop:
        return stop.code
    except NeurowireError as error:
        terminal.say(str(error), *getattr(error, "__notes__", ()))
        return 2
    except Exception as error:
        from neurowire.project import error_log

        logged = f" A record of it, without your data, is in {path}." if (path := error_log.log(error)) else ""
        terminal.say(f"Something went wrong inside Neurowire: {error!r}.{logged}")
        return 1
    return 0
