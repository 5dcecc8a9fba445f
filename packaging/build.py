"""Builds the app into dist/, and then this system's installers. `python dev.py package` runs it."""

import os
import platform
import shutil
import string
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from neurowire.project.licences import NOTICES

HERE = Path(__file__).resolve().parent
BUILD, DIST = HERE.parent / "build", HERE.parent / "dist"
ICON = HERE.parent / "resources/neurowire_resources/icons/neurowire.svg"
VERSION = version("neurowire")
MOST_BYTES = 150e6  # of a download


def run(*command):
    subprocess.check_call([str(part) for part in command])


def draw_icon(path, side):
    picture = QImage(side, side, QImage.Format.Format_ARGB32)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        QSvgRenderer(str(ICON)).render(painter)
    path.parent.mkdir(parents=True, exist_ok=True)
    if not picture.save(str(path)):
        sys.exit(f"{path} could not be written.")


def copy(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source, target)


def desktop_files(share):
    copy(HERE / "linux/neurowire.desktop", share / "applications/neurowire.desktop")
    copy(HERE / "linux/neurowire.xml", share / "mime/packages/neurowire.xml")
    copy(ICON, share / "icons/hicolor/scalable/apps/neurowire.svg")
    draw_icon(share / "icons/hicolor/256x256/apps/neurowire.png", 256)


def linux():
    shutil.rmtree(root := BUILD / "deb", ignore_errors=True)
    shutil.copytree(DIST / "neurowire", root / "opt/neurowire", symlinks=True)
    desktop_files(root / "usr/share")
    copy(BUILD / NOTICES, root / "usr/share/doc/neurowire/copyright")
    for folder in ("usr/bin", "DEBIAN"):
        (root / folder).mkdir()
    (root / "usr/bin/neurowire").symlink_to("/opt/neurowire/neurowire")
    facts = {
        "version": VERSION,
        "architecture": subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip(),
        "kilobytes": sum(path.lstat().st_size for path in root.rglob("*")) // 1024,
        "glibc": platform.libc_ver()[1],
    }
    (root / "DEBIAN/control").write_text(string.Template((HERE / "linux/control").read_text()).substitute(facts))
    deb = DIST / f"neurowire_{VERSION}_{facts['architecture']}.deb"
    run("dpkg-deb", "--root-owner-group", "-Zxz", "--build", root, deb)

    desktop_files(DIST / "neurowire/share")
    copy(HERE / "linux/add-to-menu", DIST / "neurowire/add-to-menu")
    archive = DIST / f"neurowire-{VERSION}-linux-{platform.machine()}.tar.xz"
    run("tar", "--owner=0", "--group=0", "-I", "xz -T0", "-cf", archive, "-C", DIST, "neurowire")
    return [deb, archive]


def windows(compiler=None):
    """`compiler` is a command that runs NSIS's makensis, which needs no Windows itself."""
    compiler = compiler or [shutil.which("makensis") or Path(os.environ["PROGRAMFILES(X86)"], "NSIS/makensis.exe")]
    installer = DIST / f"neurowire-{VERSION}-windows-setup.exe"
    run(*compiler, "-V2", f"-DVERSION={VERSION}", f"-DOUTPUT={installer}", HERE / "windows.nsi")
    return [installer]


def macos():
    shutil.rmtree(root := BUILD / "dmg", ignore_errors=True)
    run("ditto", DIST / "Neurowire.app", root / "Neurowire.app")
    (root / "Applications").symlink_to("/Applications")
    image = DIST / f"neurowire-{VERSION}-macos-{platform.machine()}.dmg"
    run("hdiutil", "create", "-volname", "Neurowire", "-srcfolder", root, "-format", "ULMO", "-ov", image)
    return [image]


def check_sizes(downloads):
    for download in downloads:
        print(f"{download.name}: {download.stat().st_size / 1e6:.0f} MB")
        if download.stat().st_size > MOST_BYTES:
            sys.exit(f"A download must be under {MOST_BYTES / 1e6:.0f} MB.")


if __name__ == "__main__":
    os.umask(0o022)
    shutil.rmtree(DIST, ignore_errors=True)
    draw_icon(BUILD / "neurowire.ico", 256)
    draw_icon(BUILD / "neurowire.icns", 512)
    folders = "--distpath", DIST, "--workpath", BUILD
    run(sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN", *folders, HERE / "neurowire.spec")
    copy(BUILD / NOTICES, DIST / "neurowire" / NOTICES)
    if "--folder" not in sys.argv:
        check_sizes({"linux": linux, "win32": windows, "darwin": macos}[sys.platform]())
