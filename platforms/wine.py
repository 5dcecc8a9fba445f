"""Runs this checkout as a Windows program, under Wine.

python dev.py wine test [ARGS]   the tests or, with ARGS, `pytest ARGS`
python dev.py wine run ARGS      `neurowire ARGS`
python dev.py wine python ARGS   Windows' Python
python dev.py wine package       build the Windows installer, into dist/
python dev.py wine smoke         install it, try its window and its commands, and uninstall it

It needs root, debootstrap, micromamba, binutils, Xvfb and xdotool. Wine and NSIS run in a Debian 13 system of their
own, and the Python for Windows is conda-forge's.
"""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import foreign
import wine_stand_ins

HOME = foreign.home("wine")
DEBIAN = HOME / "debian"
PREFIX = HOME / "prefix"
CONDA = HOME / "conda"
LIBRARIES = CONDA / "Lib/site-packages"
_ICU = 78
_PACKAGES = [
    *("nsis", "wine", "wine64", "wine32:i386"),  # the installer is a 32-bit program
    *("fonts-dejavu-core", "fonts-liberation", "libfontconfig1"),
    *(f"libx{name}" for name in ("composite1", "cursor1", "fixes3", "i6", "inerama1", "randr2", "render1")),
]
# These name files that Wine cannot see, or a wait that may be longer than Windows can count.
_NOT_PASSED_ON = "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "HF_HUB_ETAG_TIMEOUT"
_QUIET = "mscoree=;mshtml=;winemenubuilder.exe=;winedbg.exe="  # no downloads, menus or crash box that waits for ever


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def in_debian(*command: object) -> list[str]:
    """A command line, to which more arguments can be added. It sees the checkout, the current folder and /tmp."""
    lines = []
    for folder in map(str, ["/proc", "/sys", "/dev", "/tmp", HOME, foreign.ROOT]):
        inside = shlex.quote(f"{DEBIAN}{folder}")
        lines += [f"mkdir -p {inside}", f"mount --rbind {shlex.quote(folder)} {inside}"]
    root = shlex.quote(str(DEBIAN))
    lines += [f'mkdir -p {root}"$PWD"', f'mount --rbind "$PWD" {root}"$PWD"']
    lines.append(f'exec chroot {root} env -C "$PWD" "$@"')
    return ["unshare", "--mount", "sh", "-ec", "\n".join(lines), "sh", *map(str, command)]  # the mounts end with it


def environment(has_python: bool = True) -> dict[str, str]:
    """What the packaged app gets must not lead it to our Python. The prefix, too, is made without that."""
    settings = {"WINEPREFIX": PREFIX, "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8"}
    # Wine's own C runtime lacks the complex functions that NumPy needs.
    settings["WINEDLLOVERRIDES"] = f"{_QUIET};ucrtbase,mscms=n,b"
    settings["HF_HUB_DISABLE_SYMLINKS"] = "1"  # Wine says that it has made a link, and makes none
    if has_python:
        settings["WINEPATH"] = ";".join(map(windows_path, [CONDA, CONDA / "Library/bin"]))
        settings["PYTHONPATH"] = ";".join(map(windows_path, foreign.SOURCES))
        # Wine passes WINEQT_X on as QT_X. Qt finds no font for a window that is off the screen.
        settings["WINEQT_QPA_FONTDIR"] = windows_path(Path("/usr/share/fonts/truetype/dejavu"))
    return {name: value for name, value in foreign.environment(**settings).items() if name not in _NOT_PASSED_ON}


def _install_wine() -> None:
    shutil.rmtree(DEBIAN, ignore_errors=True)
    foreign.call("debootstrap", "--variant=minbase", "trixie", DEBIAN)
    foreign.call(*in_debian("dpkg", "--add-architecture", "i386"))
    foreign.call(*in_debian("apt-get", "update", "-qq"))
    install = "apt-get", "install", "-y", "-qq", "--no-install-recommends"
    foreign.call(*in_debian("DEBIAN_FRONTEND=noninteractive", *install, *_PACKAGES))


def _install_python(pins: list[str]) -> None:
    shutil.rmtree(CONDA, ignore_errors=True)
    create = "micromamba", "create", "--quiet", "--yes", "--platform=win-64", "--channel=conda-forge", "--prefix", CONDA
    foreign.call(*create, f"python={foreign.PYTHON}", f"icu={_ICU}")
    for misplaced in ("lib", "bin"):  # pip's files, laid out as for Linux. Wine cannot tell lib from Lib
        shutil.rmtree(CONDA / misplaced, ignore_errors=True)
    foreign.install_libraries(LIBRARIES, "x86_64-pc-windows-msvc", pins)
    foreign.mark_as_current(CONDA, pins)


def _make_prefix() -> None:
    shutil.rmtree(PREFIX, ignore_errors=True)
    plain = {"env": environment(has_python=False) | {"WINEDLLOVERRIDES": _QUIET}, "stdin": subprocess.DEVNULL}
    foreign.call(*in_debian("wineboot", "--init"), **plain)
    unmanaged = r"HKCU\Software\Wine\X11 Driver", "/v", "Managed", "/d", "N", "/f"  # Xvfb has no window manager
    foreign.call(*in_debian("wine", "reg", "add", *unmanaged), **plain)
    foreign.call(*in_debian("wineserver", "--wait"), **plain)
    wine_stand_ins.install(PREFIX / "drive_c/windows/system32", CONDA, _ICU)


def set_up() -> None:
    foreign.require("debootstrap", "micromamba", "ld", "objdump", "Xvfb", "xdotool")
    if os.geteuid():
        sys.exit("Wine runs in a Debian system of its own, which needs root.")
    HOME.mkdir(parents=True, exist_ok=True)
    if not (DEBIAN / "usr/bin/makensis").exists():
        _install_wine()
    pins = foreign.pinned("run", "dev")
    if not foreign.is_current(CONDA, pins):
        _install_python(pins)
    if not (PREFIX / "drive_c/windows/system32/icuuc.dll").exists():
        _make_prefix()


def python(*arguments: str) -> int:
    return subprocess.call(in_debian("wine", CONDA / "python.exe", *arguments), env=environment())


def main(job: str = "", *arguments: str) -> int | str:
    if job not in ("test", "run", "python", "package", "smoke"):
        return __doc__
    set_up()
    if job == "run":
        return python("-m", "neurowire", *arguments)
    if job == "python":
        return python(*arguments)
    os.chdir(foreign.ROOT)
    if job == "test":
        return python("-m", "pytest", *(arguments or ["-n2"]))
    sys.path.insert(0, str(foreign.ROOT / "packaging"))
    if job == "package":
        import build

        if status := python("packaging/build.py", "--folder"):
            return status
        build.check_sizes(build.windows(in_debian("makensis")))
        return 0
    import smoke

    os.environ.update(environment(has_python=False))
    os.environ.pop("PYTHONPATH", None)
    smoke.try_it(lambda scratch: smoke.on_windows(scratch, in_debian("wine"), windows_path), has_a_virtual_screen=True)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
