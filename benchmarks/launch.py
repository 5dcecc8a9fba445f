"""How soon the window is up, and how soon `mnist-dense` draws a curve after F5. It needs Xvfb and xdotool.

python dev.py bench launch [PROGRAM]     the packaged app by default
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtGui import QGuiApplication

sys.path.insert(0, str(Path(__file__).parent.parent / "packaging"))
import driving
import smoke

CURVES = 70, 510, 230, 140  # where the loss curve is drawn, on the virtual screen


def seconds_until(condition):
    started = time.perf_counter()
    while not condition():
        time.sleep(0.01)
        assert time.perf_counter() - started < 60
    return time.perf_counter() - started


def has_the_accent_colour(screen, *area):
    image = screen.grabWindow(0, *area).toImage()
    blue, green, red, _ = np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4).T
    return np.count_nonzero((blue > 200) & (green < 110) & (red < 120)) > 20


def launch(app, screen):
    with app.window():
        up = seconds_until(lambda: has_the_accent_colour(screen))  # the logo
    seconds_until(lambda: not has_the_accent_colour(screen))
    return up


def train(app, screen):
    """F5 is pressed as soon as the project shows."""
    with app.window("mnist-dense"):
        seconds_until(lambda: driving.titled("^Handwritten"))
        seconds_until(lambda: has_the_accent_colour(screen, 190, 30, 110, 30))  # the Train button
        assert not has_the_accent_colour(screen, *CURVES)
        window, started = driving.titled("^Handwritten")[0], time.perf_counter()
        driving.press(window, "F5")
        seconds_until(lambda: has_the_accent_colour(screen, *CURVES))
        return time.perf_counter() - started


if __name__ == "__main__":
    program = Path(sys.argv[1] if len(sys.argv) > 1 else smoke.ROOT / "dist/neurowire/neurowire").absolute()
    with smoke.virtual_screen():
        qt, times = QGuiApplication([]), {}
        for _ in range(3):
            with tempfile.TemporaryDirectory() as home:
                os.environ |= {"HOME": home, "XDG_CACHE_HOME": home}
                for when in ("first", "later", "later"):
                    app = driving.App([program], Path(tempfile.mkdtemp(dir=home)))
                    times.setdefault(f"learning, {when} launch", []).append(train(app, qt.primaryScreen()))
                    app = driving.App([program], Path(tempfile.mkdtemp(dir=home)))
                    times.setdefault("window up", []).append(launch(app, qt.primaryScreen()))
        for name, seconds in times.items():
            print(f"{name}: median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s")
        qt.shutdown()
