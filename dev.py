"""Set up what is missing, then do one job. It needs only Python 3.11 or newer.

python dev.py run [ARGS]          run `neurowire ARGS`
python dev.py test [ARGS]         lint, type-check and test; with ARGS, only `pytest ARGS`
python dev.py compare             test against PyTorch and in Chromium, which it installs
python dev.py bench NAME [ARGS]   run benchmarks/NAME.py; this installs PyTorch, JAX and ONNX Runtime
python dev.py package [--folder]  build the app into dist/ and, without --folder, this system's installers
python dev.py smoke [PROGRAM]     install that package and try it, or try an installed `neurowire`
python dev.py wine JOB [ARGS]     run, test, package or smoke as a Windows program; alone, it explains itself
python dev.py arm JOB [ARGS]      run or test on emulated ARM64
python dev.py lock                pin the newest versions in requirements/
"""

import ctypes.util
import hashlib
import importlib.util
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")

# What Qt loads on Linux, and the Debian package that holds it.
LIBRARIES = {
    "EGL": "libegl1",
    "GL": "libgl1",
    "X11-xcb": "libx11-xcb1",
    "dbus-1": "libdbus-1-3",
    "fontconfig": "fontconfig",
    "glib-2.0": "libglib2.0-0",
    "xkbcommon-x11": "libxkbcommon-x11-0",
    **{f"xcb-{part}": f"libxcb-{part}0" for part in ("cursor", "image", "randr", "render-util", "shape", "xfixes")},
    **{f"xcb-{part}": f"libxcb-{part}1" for part in ("keysyms", "sync", "xkb")},
    "xcb-icccm": "libxcb-icccm4",
}


def call(*command: object, cwd: Path | None = ROOT, quiet: bool = False) -> None:
    """`quiet` sends output to standard error, so that set-up never mixes with a command's results."""
    if status := subprocess.call([str(part) for part in command], cwd=cwd, stdout=sys.stderr if quiet else None):
        sys.exit(status)


def install_from_debian(packages: list[str]) -> bool:
    """Gives whether this system lets us."""
    if not (shutil.which("apt-get") and (os.geteuid() == 0 or shutil.which("sudo"))):
        return False
    apt = ["apt-get"] if os.geteuid() == 0 else ["sudo", "apt-get"]
    print("Installing", *packages, file=sys.stderr)
    call(*apt, "update", "-qq", quiet=True)
    call(*apt, "install", "-y", "-qq", "--no-install-recommends", *packages, quiet=True)
    return True


def install_system_libraries() -> None:
    missing = {name: package for name, package in LIBRARIES.items() if not ctypes.util.find_library(name)}
    packages = [*missing.values(), *([] if importlib.util.find_spec("ensurepip") else ["python3-venv"])]
    if packages and not install_from_debian(packages) and missing:
        print("The window needs these system libraries:", *(f"lib{name}" for name in missing), file=sys.stderr)


def set_up(*groups: str) -> None:
    for group in ("run", *groups):
        pins, stamp = ROOT / "requirements" / f"{group}.txt", VENV / f"{group}.installed"
        state = hashlib.sha256(pins.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
        if stamp.exists() and stamp.read_text() == state:
            continue
        if group == "run" and sys.platform == "linux":
            install_system_libraries()
        if not shutil.which("pip", path=BIN):
            call(sys.executable, "-m", "venv", VENV)
        print(f"Installing {pins.relative_to(ROOT)} into .venv", file=sys.stderr)
        project = ["--editable", ROOT] if group == "run" else []
        call(BIN / "python", "-m", "pip", "install", "--quiet", "--requirement", pins, *project, quiet=True)
        if project:  # as pip does for what it copies, or Python may have to read the source afresh at each start
            call(BIN / "python", "-m", "compileall", "-q", "-j0", "src", quiet=True)
        stamp.write_text(state)


def check() -> None:
    """Lint and type-check. Meanwhile another core compiles the kernels that the tests will need."""
    set_up()
    compiling = "import neurowire.project.project, neurowire.engine.tape as tape; list(tape.warm_up())"
    with subprocess.Popen([BIN / "python", "-c", compiling], cwd=ROOT):
        set_up("dev")
        for tool, *options in [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]]:
            call(BIN / tool, *options)


def main(job: str = "", *arguments: str) -> None:
    if job == "run":
        set_up()
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is for the command, which saves before it stops
        call(BIN / "neurowire", *arguments, cwd=None)
    elif job == "test":
        if not arguments:
            check()
        set_up("dev")
        call(BIN / "pytest", *(arguments or ["-n2"]))
    elif job == "compare":
        set_up("dev", "reference")
        if not shutil.which("chromedriver"):
            install_from_debian(["chromium", "chromium-driver"])
        call(BIN / "pytest", "tests/reference", *(arguments or ["-n2"]))
    elif job == "bench" and arguments:
        set_up("dev", "reference", "rivals")
        call(BIN / "python", f"benchmarks/{arguments[0]}.py", *arguments[1:])
    elif job == "package":
        set_up("dev")
        call(BIN / "python", "packaging/build.py", *arguments)
    elif job == "smoke":
        set_up("dev")
        call(BIN / "python", ROOT / "packaging/smoke.py", *arguments, cwd=None)
    elif job in ("wine", "arm"):
        set_up("dev")
        call(BIN / "python", ROOT / f"platforms/{job}.py", *arguments, cwd=None)
    elif job == "lock":
        set_up("dev")
        pin = [
            BIN / "uv",
            "pip",
            "compile",
            "--universal",
            "--python-version=3.11",
            "--no-header",
            "--no-annotate",
            "-q",
        ]
        call(*pin, "pyproject.toml", "--upgrade", "-o", "requirements/run.txt")
        call(*pin, "--group=dev", "--upgrade", "-c", "requirements/run.txt", "-o", "requirements/dev.txt")
        call(BIN / "python", "packaging/wheels.py")
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Neurowire needs Python 3.11 or newer.")
    main(*sys.argv[1:])
