"""What the emulated systems share: a folder to live in, and the project's pinned libraries built for them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs

ROOT = Path(__file__).resolve().parent.parent
PYTHON = "3.11"
SOURCES = ROOT / "src", ROOT / "resources"


def home(name: str) -> Path:
    """Outside the checkout, since it holds a whole system, and other checkouts can use it too."""
    parent = os.environ.get("NEUROWIRE_PLATFORMS_DIR") or platformdirs.user_cache_dir("neurowire-platforms")
    return Path(parent, name)


def call(*command: object, **options: object) -> None:
    subprocess.check_call([str(part) for part in command], stdout=sys.stderr, **options)


def require(*programs: str) -> None:
    if missing := [name for name in programs if not shutil.which(name)]:
        sys.exit(f"This needs these programs: {', '.join(missing)}.")


def install_libraries(folder: Path, platform: str, pins: list[str]) -> None:
    """Wheels for another system, and the project's own name and version. Its source is found through PYTHONPATH."""
    uv = shutil.which("uv", path=Path(sys.executable).parent)
    install = uv, "pip", "install", "--quiet", "--python", sys.executable, "--target", folder, "--no-deps"
    for_it = "--python-version", PYTHON, "--python-platform", platform
    call_with_pins = [*install, *for_it, "--only-binary=:all:", "--requirement=-"]
    subprocess.run([str(part) for part in call_with_pins], input="\n".join(pins), text=True, check=True)
    call(*install, *for_it, "--editable", ROOT)
    for pointer in folder.glob("*neurowire*.pth"):
        pointer.unlink()


def pinned(*groups: str) -> list[str]:
    texts = [(ROOT / "requirements" / f"{group}.txt").read_text("utf-8") for group in groups]
    return sorted({line for text in texts for line in text.splitlines()})


def is_current(folder: Path, pins: list[str]) -> bool:
    stamp = folder / "pins.txt"
    return stamp.exists() and stamp.read_text("utf-8").splitlines() == pins


def mark_as_current(folder: Path, pins: list[str]) -> None:
    (folder / "pins.txt").write_text("\n".join(pins), "utf-8")


def environment(**more: object) -> dict[str, str]:
    """Without compiled modules, each start of an emulated Python takes a minute."""
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    return inherited | {name: str(value) for name, value in more.items()}
