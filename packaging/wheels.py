"""Checks that every pinned library has a wheel for each system that the app is built for."""

import os
import subprocess
import sys
from pathlib import Path

PINS = [Path(__file__).parent.parent / "requirements" / name for name in ("run.txt", "dev.txt")]
SYSTEMS = "x86_64-manylinux_2_35", "x86_64-pc-windows-msvc", "aarch64-apple-darwin"
OLDEST_MACOS = "14.0"

for system in SYSTEMS:
    for python in ("3.11", "3.13"):
        options = "--only-binary=:all:", f"--python-platform={system}", f"--python-version={python}", "--quiet"
        subprocess.check_call(
            [sys.executable, "-m", "uv", "pip", "compile", *PINS, *options],
            stdout=subprocess.DEVNULL,
            env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS},
        )
        print(f"Every pin has a wheel for Python {python} on {system}.")
