import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from neurowire.errors import NeurowireError


def window(
    name: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help="A .nwire file, a file of data, or an example's name.")
    ] = None,
) -> None:
    """Open the window."""
    is_only_a_window = Path(sys.executable).stem == "neurowire-window"  # the program that Windows' shortcuts start
    has_a_terminal = sys.__stderr__ is not None and not is_only_a_window  # without one, the window says what is wrong
    if name and has_a_terminal:
        from neurowire.project.examples import require_file_or_example

        require_file_or_example(name)
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        error = NeurowireError("There is no display to open the window on. To train in the terminal instead:")
        command = f"    neurowire train {name or 'mnist-dense -o digits.nwire'}"
        for line in ("", command, "", "`neurowire --help` lists the other commands."):
            error.add_note(line)
        raise error
    from neurowire.gui.app import run

    raise typer.Exit(run(name))
