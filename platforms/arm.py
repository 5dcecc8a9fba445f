"""Runs this checkout on emulated ARM64 Linux, whose vectors are the same as Apple silicon's.

python dev.py arm test [ARGS]   the engine's tests or, with ARGS, `pytest ARGS`
python dev.py arm run ARGS      `neurowire ARGS`

It needs Debian 12, and installs nothing on it. The emulated Python cannot start other programs.
"""

import shutil
import subprocess
import sys
from pathlib import Path

import foreign

HOME = foreign.home("arm")
SYSTEM = HOME / "system"
LIBRARIES = HOME / "libraries"
EMULATOR = HOME / "emulator"
_NOT_NEEDED = "pyside6", "shiboken6", "pytest-qt", "pyinstaller", "mypy", "ruff", "uv=", "grimp", "import-linter"


def unpack_packages(architecture: str, folder: Path, action: str, *packages: str) -> None:
    """With a package database of its own, so that this system's is left alone."""
    state = HOME / f"apt-{architecture}"
    for part in ("lists/partial", "archives/partial", "sources"):
        (state / part).mkdir(parents=True, exist_ok=True)
    (state / "status").touch()
    for source in Path("/etc/apt/sources.list.d").glob("debian.*"):  # others may have nothing for this architecture
        shutil.copy(source, state / "sources")
    settings = {
        "APT::Architecture": architecture,
        "APT::Architectures": architecture,
        "Dir::Cache": state,
        "Dir::State::lists": state / "lists",
        "Dir::State::status": state / "status",
        "Dir::Etc::sourceparts": state / "sources",
        "APT::Sandbox::User": "root",
    }
    apt = "apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())
    foreign.call(*apt, "update")
    foreign.call(*apt, "--yes", "--download-only", "--no-install-recommends", action, *packages, cwd=state / "archives")
    for package in (state / "archives").glob("*.deb"):
        foreign.call("dpkg-deb", "--extract", package, folder)


def set_up() -> None:
    foreign.require("apt-get", "dpkg-deb")
    if not EMULATOR.exists():
        unpack_packages("arm64", SYSTEM, "install", f"python{foreign.PYTHON}", "libstdc++6", "libgomp1")
        unpack_packages("amd64", EMULATOR, "download", "qemu-user-static")
    pins = [line for line in foreign.pinned("run", "dev") if not line.lower().startswith(_NOT_NEEDED)]
    if not foreign.is_current(LIBRARIES, pins):
        shutil.rmtree(LIBRARIES, ignore_errors=True)
        foreign.install_libraries(LIBRARIES, "aarch64-manylinux_2_36", pins)
        foreign.mark_as_current(LIBRARIES, pins)


def python(*arguments: str, cwd: Path | None = None) -> int:
    environment = foreign.environment(
        PYTHONHOME=SYSTEM / "usr",
        PYTHONPATH=":".join(map(str, [*foreign.SOURCES, LIBRARIES])),
        PYTHONPYCACHEPREFIX=HOME / "compiled",
        NEUROWIRE_STATE_DIR=HOME / "state",
        NUMBA_CACHE_DIR=HOME / "kernels",
        # The emulator shows the real processor's description. On a Mac, LLVM names the chip and lists no features.
        NUMBA_CPU_NAME="apple-m1",
        NUMBA_CPU_FEATURES="",
        OPENBLAS_CORETYPE="ARMV8",
    )
    processor = "max,sve=off,sme=off,pauth=off"
    emulator = EMULATOR / "usr/bin/qemu-aarch64-static", "-cpu", processor, "-L", SYSTEM
    command = *emulator, SYSTEM / f"usr/bin/python{foreign.PYTHON}", *arguments
    return subprocess.call([str(part) for part in command], env=environment, cwd=cwd)


def main(job: str = "", *arguments: str) -> int | str:
    if job not in ("test", "run"):
        return __doc__
    set_up()
    if job == "run":
        return python("-m", "neurowire", *arguments)
    return python("-m", "pytest", *(arguments or ["tests/engine", "-m", "not starts_python"]), cwd=foreign.ROOT)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
