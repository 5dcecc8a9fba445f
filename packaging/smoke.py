"""Installs what `python dev.py package` made, as a user would, and tries it. `python dev.py smoke` runs it.

On Linux it needs root, to install the .deb in a new Debian system with no Python. The app then runs as an ordinary
user, and its window is driven on a virtual screen. Give the path of a `neurowire` program to try that instead.
"""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import imagecodecs
import numpy as np
from driving import App, check, run, titled, wait
from PIL import Image, ImageDraw
from pydicom import uid
from walks import WALKS

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from exports import onnx_chain
from pictures import dicom, shape, write_folder
from tables import spss

ROOT = Path(__file__).resolve().parent.parent
DEBIAN = "bookworm"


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
        yield App([*user, *settings, "neurowire"], root / "home/user", "/home/user")
    finally:
        run("umount", "--lazy", root / "proc")


@contextlib.contextmanager
def on_windows(scratch, launcher=(), spelt=str):
    """`launcher` is a command that starts Windows' programs, and `spelt` gives a path as they write it."""

    def is_registered():
        query = *launcher, "reg", "query", r"HKCU\Software\Classes\.nwire"
        return subprocess.run(query, capture_output=True).returncode == 0

    folder = scratch / "app"
    run(*launcher, download("*-setup.exe"), "/S", f"/D={spelt(folder)}")
    check(is_registered(), ".nwire files are registered")
    (home := scratch / "home").mkdir()
    yield App([*launcher, folder / "neurowire.exe"], home, spelt(home), [*launcher, folder / "neurowire-window.exe"])
    shutil.copy(home / "dense.nwire", folder)
    run(*launcher, folder / "uninstall.exe", "/S")  # which hands over to a copy of itself, and returns at once
    wait(lambda: [path.name for path in folder.iterdir()] == ["dense.nwire"], "uninstalling leaves only a user's file")
    wait(lambda: not is_registered(), ".nwire files are no longer registered")


@contextlib.contextmanager
def on_macos(scratch):
    run("hdiutil", "attach", download("*.dmg"), "-nobrowse", "-mountpoint", scratch / "disk")
    run("ditto", scratch / "disk/Neurowire.app", scratch / "Neurowire.app")
    run("hdiutil", "detach", scratch / "disk")
    yield App([scratch / "Neurowire.app/Contents/MacOS/neurowire"], scratch, str(scratch))


@contextlib.contextmanager
def virtual_screen():
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24"], stdout=subprocess.PIPE) as screen:
        os.environ["DISPLAY"] = f":{int(screen.stdout.readline())}"
        try:
            yield
        finally:
            screen.terminate()


def write_samples(folder):
    for name in ("notes_first.xlsx", "score_new.csv", "cp1252_late.csv"):
        shutil.copy(ROOT / "tests/data/messy" / name, folder)
    (folder / "survey.sav").write_bytes(spss([("AGE", 5, (), {})], [[age] for age in range(30, 50)]))
    visits = (f"{day}. {month} 2023;{day % 7}" for month in ("März", "Oktober") for day in range(1, 20))
    (folder / "visits.csv").write_text("\n".join(["Datum;Dauer", *visits]), "utf-8")
    write_folder(folder / "scans")
    grey = shape("flat", np.random.default_rng(1))
    for name, syntax, coded in (
        ("lossless", uid.JPEGLosslessSV1, imagecodecs.jpeg8_encode(grey, lossless=True)),
        ("ls", uid.JPEGLSLossless, imagecodecs.jpegls_encode(grey)),
        ("2000", uid.JPEG2000Lossless, imagecodecs.jpeg2k_encode(grey, codecformat="j2k")),
        ("rle", uid.RLELossless, None),
    ):
        (folder / f"scans/flat/{name}.dcm").write_bytes(dicom(grey, syntax=syntax, coded=coded))
    for suffix in ("webp", "avif", "gif"):
        Image.fromarray(grey).save(folder / f"scans/flat/web.{suffix}")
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
    check(app.json("data", "survey.sav")["rows"] == 20, "it reads SPSS, in a process of its own")
    check(app.json("data", "visits.csv")["columns"][0]["kind"] == "date", "it knows other languages' months")
    check(app.json("data", "scans")["rows"] == 47, "it reads PNG, WebP, AVIF, GIF and each kind of DICOM")
    check(app.json("read-digits", "envelope.jpg")[0]["reading"] == "207", "it reads digits")
    check(len(app.json("read-digits", "env*.jpg")) == 1, "it expands a pattern")
    app.json("new", "bard.nwire", "--example", "shakespeare")
    check("ROMEO:" in str(app.json("generate", "bard.nwire", "--prompt", "ROMEO:", "--length", "20")), "it writes")
    app.json("train", "messages", "--epochs", "2", "-o", "messages.nwire")


def try_it(installing, has_a_virtual_screen):
    """`installing` takes a folder, and is a context that gives the App."""
    with contextlib.ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        if has_a_virtual_screen:
            stack.enter_context(virtual_screen())
        app = stack.enter_context(installing(scratch))
        write_samples(app.home)
        if has_a_virtual_screen:
            for walk in WALKS:
                walk(app)
                wait(lambda: not titled("Neurowire"), "its windows are gone")  # or the next walk would find them
        else:
            with app.window("mnist-dense") as process:
                time.sleep(20)
                check(process.poll() is None, "the window stays open")
        try_the_command_line(app)
        check(not (app.home / "state/logs/errors.log").exists(), "nothing went wrong")


def already_installed(scratch):
    return contextlib.nullcontext(App([Path(sys.argv[1]).absolute()], scratch, str(scratch)))


if __name__ == "__main__":
    installers = {"linux": in_a_new_debian, "win32": on_windows, "darwin": on_macos}
    try_it(already_installed if len(sys.argv) > 1 else installers[sys.platform], sys.platform == "linux")
