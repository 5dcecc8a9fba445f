"""Installs what `python dev.py package` made, as a user would, and tries it. `python dev.py smoke` runs it.

On Linux it needs root, to install the .deb in a new Debian system with no Python. The app then runs as an ordinary
user, and its window is driven on a virtual screen. Give the path of a `neurowire` program to try that instead.
"""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parent.parent
DEBIAN = "bookworm"


@dataclass
class App:
    command: list
    home: Path  # its working folder, as seen from here

    def start(self, *arguments, **options):
        environment = os.environ | {"NEUROWIRE_STATE_DIR": "state"}
        return subprocess.Popen([*map(str, self.command), *arguments], cwd=self.home, env=environment, **options)

    def json(self, *arguments):
        process = self.start(*arguments, "--json", stdout=subprocess.PIPE)
        output, _ = process.communicate(timeout=600)
        check(process.returncode == 0, f"neurowire {' '.join(arguments)}")
        return json.loads(output)

    @contextlib.contextmanager
    def window(self, *arguments):
        process = self.start(*arguments)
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


def download(pattern):
    return next((ROOT / "dist").glob(pattern), None) or sys.exit("Run `python dev.py package` first.")


@contextlib.contextmanager
def in_a_new_debian(scratch):
    if not (pristine := ROOT / "build" / DEBIAN).exists():
        run("debootstrap", "--variant=minbase", DEBIAN, scratch / "fresh")
        shutil.move(scratch / "fresh", pristine)
    run("cp", "-a", pristine, root := scratch / "root")
    shutil.copy(download("*.deb"), root / "tmp/neurowire.deb")
    run("mount", "-t", "proc", "proc", root / "proc")
    try:
        inside = "chroot", root, "env", "DEBIAN_FRONTEND=noninteractive", "LC_ALL=C.UTF-8"
        run(*inside, "apt-get", "update")
        run(*inside, "apt-get", "install", "-y", "--no-install-recommends", "/tmp/neurowire.deb")
        run(*inside, "useradd", "--create-home", "user")
        check(not list(root.glob("usr/bin/python*")), "the .deb installs with no Python")
        check("*.nwire" in (root / "usr/share/mime/globs2").read_text(), ".nwire files are registered")
        settings = "HOME=/home/user", "PATH=/usr/bin", "LANG=C.UTF-8", f"DISPLAY={os.environ['DISPLAY']}"
        user = "chroot", "--userspec=user:user", root, "env", "-i", "-C", "/home/user", "NEUROWIRE_STATE_DIR=state"
        yield App([*user, *settings, "neurowire"], root / "home/user")
    finally:
        run("umount", "--lazy", root / "proc")


@contextlib.contextmanager
def installed(scratch):
    if len(sys.argv) > 1:
        yield App([Path(sys.argv[1]).absolute()], scratch)
    elif sys.platform == "win32":
        run(download("*-setup.exe"), "/VERYSILENT", "/SUPPRESSMSGBOXES", f"/DIR={scratch / 'app'}")
        yield App([scratch / "app/neurowire.exe"], scratch)
        run(scratch / "app/unins000.exe", "/VERYSILENT")
    elif sys.platform == "darwin":
        run("hdiutil", "attach", download("*.dmg"), "-nobrowse", "-mountpoint", scratch / "disk")
        run("ditto", scratch / "disk/Neurowire.app", scratch / "Neurowire.app")
        run("hdiutil", "detach", scratch / "disk")
        yield App([scratch / "Neurowire.app/Contents/MacOS/neurowire"], scratch)
    else:
        with in_a_new_debian(scratch) as app:
            yield app


@contextlib.contextmanager
def virtual_screen():
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24"], stdout=subprocess.PIPE) as screen:
        os.environ["DISPLAY"] = f":{int(screen.stdout.readline())}"
        try:
            yield
        finally:
            screen.terminate()


def titled(pattern):
    return subprocess.run(["xdotool", "search", "--onlyvisible", "--name", pattern], capture_output=True).stdout.split()


def press(window, keys):
    run("xdotool", "windowfocus", "--sync", window.decode(), "key", keys)


def try_the_window(app):
    """Train, save and reopen. The title has a * while there are unsaved changes."""
    saved = "^lenet.nwire .* Neurowire"
    app.json("new", "lenet.nwire", "--example", "mnist-lenet")
    with app.window("lenet.nwire") as process:
        window = wait(lambda: titled(saved), "the window opens a project")[0]
        press(window, "F5")
        wait(lambda: titled(r"^lenet.nwire\*"), "F5 trains")

        def has_finished():
            press(window, "ctrl+s")
            time.sleep(2)
            return titled(saved)

        wait(has_finished, "Ctrl+S saves")
        check(not psutil.Process(process.pid).net_connections("inet"), "it has no network connection")
        press(window, "ctrl+q")
        check(process.wait(30) == 0, "Ctrl+Q quits")
    with app.window("lenet.nwire"):
        wait(lambda: titled(saved), "the window opens it again")
    check(app.json("evaluate", "lenet.nwire")["targets"]["label"]["accuracy"] > 0.98, "what it learned was saved")


def try_the_command_line(app):
    app.json("train", "mnist-dense", "--epochs", "1", "-o", "dense.nwire")
    check(app.json("evaluate", "dense.nwire")["targets"]["label"]["accuracy"] > 0.95, "it learns")


def main():
    with contextlib.ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        if sys.platform == "linux":
            stack.enter_context(virtual_screen())
        app = stack.enter_context(installed(scratch))
        if sys.platform == "linux":
            try_the_window(app)
        else:
            with app.window("mnist-dense") as process:
                time.sleep(20)
                check(process.poll() is None, "the window stays open")
        try_the_command_line(app)
        check(not (app.home / "state/logs/errors.log").exists(), "nothing went wrong")


if __name__ == "__main__":
    main()
