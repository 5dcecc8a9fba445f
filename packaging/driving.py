"""Running an installed app from outside, and pressing its keys with xdotool."""

import contextlib
import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class App:
    command: list
    home: Path  # its working folder, as seen from here
    own_home: str  # the same, as it sees it
    window_command: list | None = None  # if its window is another program

    def path(self, name):
        """Of a file in its working folder, to type into a dialog."""
        separator = "/" if self.own_home.startswith("/") else "\\"
        return f"{self.own_home}{separator}{name}"

    def start(self, command, *arguments, **options):
        environment = os.environ | {"NEUROWIRE_STATE_DIR": "state", "XDG_CONFIG_HOME": str(self.home / "settings")}
        return subprocess.Popen([*map(str, command), *arguments], cwd=self.home, env=environment, **options)

    def json(self, *arguments):
        process = self.start(self.command, *arguments, "--json", stdout=subprocess.PIPE)
        output, _ = process.communicate(timeout=600)
        check(process.returncode == 0, f"neurowire {' '.join(arguments)}")
        return json.loads(output)

    @contextlib.contextmanager
    def window(self, *arguments):
        process = self.start(self.window_command or self.command, *arguments)
        try:
            yield process
        finally:
            process.kill()
            process.wait()


def run(*command):
    subprocess.check_call([str(part) for part in command], stdout=subprocess.DEVNULL)


def check(passed, what):
    print("ok    " if passed else "FAILED", what, flush=True)
    if not passed:
        sys.exit(1)


def wait(condition, what, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    check(found, what)
    return found


def titled(pattern):
    return subprocess.run(["xdotool", "search", "--onlyvisible", "--name", pattern], capture_output=True).stdout.split()


def press(window, keys):
    run("xdotool", "windowfocus", "--sync", window.decode(), "key", *keys.split())


def answer(title, path=None):
    """Accept a dialog, having typed a file's name if it wants one."""
    dialog = wait(lambda: titled(title), f'"{title.strip("^$")}" opens')[-1]
    time.sleep(0.5)
    run("xdotool", "windowfocus", "--sync", dialog.decode())
    if path:
        run("xdotool", "key", "Home", "shift+End", "type", path)  # over the name that it suggests
    run("xdotool", "key", "Return")
    time.sleep(0.5)


def choose(window, words, keys="ctrl+k"):
    """From a list that is searched by typing: by default, the commands."""
    press(window, keys)
    time.sleep(0.5)
    run("xdotool", "type", words)
    run("xdotool", "key", "Return")
    time.sleep(0.5)


def save_when_finished(window, name):
    """The title has a * while there are unsaved changes, and so throughout training. Gives its pattern without."""
    saved = f"^{name}.nwire .* Neurowire"

    def has_finished():
        press(window, "ctrl+s")
        time.sleep(2)
        return titled(saved)

    wait(has_finished, "Ctrl+S saves")
    return saved
