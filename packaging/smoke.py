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

import imagecodecs
import numpy as np
import psutil
from PIL import Image, ImageDraw
from pydicom import uid

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from exports import onnx_chain
from pictures import dicom, shape, write_folder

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
    (root / "dev/shm").mkdir(exist_ok=True)
    (root / "dev/shm").chmod(0o1777)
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


def answer(title, path=None):
    """Accept a dialog, having typed a file's name if it wants one."""
    dialog = wait(lambda: titled(title), f'"{title.strip("^$")}" opens')[-1]
    time.sleep(0.5)
    run("xdotool", "windowfocus", "--sync", dialog.decode(), *(["type", path] if path else []))
    run("xdotool", "key", "Return")
    time.sleep(0.5)


def try_an_analysts_job(app, home):
    """From a messy workbook to a report and scored rows, by the keyboard."""
    with app.window():
        window = wait(lambda: titled("^Neurowire$"), "the start page opens")[0]
        press(window, "ctrl+shift+o")
        answer("Choose your data", f"{home}/notes_first.xlsx")
        answer("Data check")
        wait(lambda: titled(r"^notes_first\*"), "it builds a network")
        press(window, "F5")
        time.sleep(3)
        press(window, "ctrl+p")
        answer("^Neurowire$")
        answer("Save the report", f"{home}/report.html")
        wait((app.home / "report.html").exists, "it writes a report")
        press(window, "ctrl+r")
        answer("Choose the rows", f"{home}/score_new.csv")
        answer("^Predictions$")
        answer("Save the predictions", f"{home}/scored.xlsx")
        wait((app.home / "scored.xlsx").exists, "it scores new rows")
        press(window, "shift+F1")
        wait(lambda: titled("^Manual$"), "the manual opens")


def write_samples(folder):
    for name in ("notes_first.xlsx", "score_new.csv", "cp1252_late.csv"):
        shutil.copy(ROOT / "tests/data/messy" / name, folder)
    write_folder(folder / "scans")
    grey = shape("flat", np.random.default_rng(1))
    for name, syntax, coded in (
        ("lossless", uid.JPEGLosslessSV1, imagecodecs.jpeg8_encode(grey, lossless=True)),
        ("ls", uid.JPEGLSLossless, imagecodecs.jpegls_encode(grey)),
        ("2000", uid.JPEG2000Lossless, imagecodecs.jpeg2k_encode(grey, codecformat="j2k")),
        ("rle", uid.RLELossless, None),
    ):
        (folder / f"scans/flat/{name}.dcm").write_bytes(dicom(grey, syntax=syntax, coded=coded))
    ImageDraw.Draw(envelope := Image.new("L", (200, 80), 255)).text((20, 10), "207", 0, font_size=50)
    envelope.save(folder / "envelope.jpg")
    onnx_chain(folder / "net.onnx", (3,), ("Gemm", [(3, 4), (4,)], {}))


def try_the_command_line(app):
    app.json("train", "mnist-dense", "--epochs", "1", "-o", "dense.nwire")
    check(app.json("evaluate", "dense.nwire")["targets"]["label"]["accuracy"] > 0.95, "it learns")
    app.json("new", "ward.nwire", "--data", "cp1252_late.csv")
    app.json("train", "ward.nwire")
    for to, file in (("onnx", "ward.onnx"), ("numpy", "ward.py"), ("pytorch", "ward_torch.py")):
        app.json("export", "ward.nwire", "--to", to, "-o", file)
    app.json("export", "dense.nwire", "--to", "onnx", "-o", "dense.onnx")
    app.json("new", "net.nwire", "--onnx", "net.onnx")
    tried = app.json("sweep", "ward.nwire", "--vary", "seed=1,2")
    check([one["status"] for one in tried] == ["done", "done"], "trials run in processes")
    check(app.json("data", "scans")["rows"] == 44, "it reads PNG and each kind of DICOM")
    check(app.json("read-digits", "envelope.jpg")[0]["reading"] == "207", "it reads digits")


def main():
    with contextlib.ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        if sys.platform == "linux":
            stack.enter_context(virtual_screen())
        app = stack.enter_context(installed(scratch))
        write_samples(app.home)
        if sys.platform == "linux":
            try_the_window(app)
            try_an_analysts_job(app, app.home if len(sys.argv) > 1 else "/home/user")
        else:
            with app.window("mnist-dense") as process:
                time.sleep(20)
                check(process.poll() is None, "the window stays open")
        try_the_command_line(app)
        check(not (app.home / "state/logs/errors.log").exists(), "nothing went wrong")


if __name__ == "__main__":
    main()
