"""How long each command takes on a small table, and how soon the window is up. It needs Xvfb and xdotool.

python dev.py bench launch [PROGRAM]     the packaged app by default, or else .venv/bin/neurowire, say
"""

import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from PySide6.QtGui import QGuiApplication

from neurowire.lessons import course
from neurowire.lessons.attempt import Attempt
from neurowire.lessons.teaching import hand_in

sys.path.insert(0, str(Path(__file__).parent.parent / "packaging"))
import driving
import smoke

CURVES = 70, 510, 230, 140  # where the loss curve is drawn, on the virtual screen
LOGO = 0, 20, 300, 130  # on the start page. Watching the whole screen would take a core.
ROUNDS = 5
TABLE = smoke.ROOT / "resources/neurowire_resources/data/breast_cancer.csv"  # 569 rows of 31 columns
PREPARATION = [
    "new trained.nwire --data table.csv --target diagnosis",
    "train trained.nwire",
    "new series.nwire --example sunspots",
    "train series.nwire",
]
COMMANDS = [
    "--help",
    "examples",
    "datasets",
    "data table.csv --target diagnosis",
    "new new.nwire --data table.csv --target diagnosis --force",
    "show a.nwire",
    "predict a.nwire table.csv",
    "predict a.nwire table.csv -o scored.xlsx",
    "evaluate a.nwire",
    "evaluate a.nwire --data table.csv",
    "evaluate a.nwire --report report.html",
    "export a.nwire --to onnx -o model.onnx",
    "export a.nwire --to numpy -o in_numpy.py",
    "export a.nwire --to pytorch -o in_pytorch.py",
    "export a.nwire --to html -o form.html",
    "threshold a.nwire --sensitivity 0.9",
    "purpose a.nwire --use Teaching",
    "runs a.nwire",
    "linear a.nwire",
    "weights a.nwire",
    "switch xor spirals -o switched.nwire --force",
    "forecast series.nwire",
    "hand-ins class -o class.xlsx",
]


def hand_in_for_a_class(folder):
    folder.mkdir()
    attempt = Attempt(course.entries()[0].lesson)
    for number in range(30):
        hand_in.write(folder / f"{number}{hand_in.SUFFIX}", hand_in.of_an_attempt(attempt, f"Student {number}"), None)


def timed(command, folder):
    """Seconds by the clock, and of processor time."""

    def processor_time():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    used = processor_time()
    started = time.perf_counter()
    finished = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    seconds = time.perf_counter() - started
    assert finished.returncode == 0, finished.stderr
    return seconds, processor_time() - used


def time_the_commands(program, folder):
    """The commands take turns, so that a busy moment does not fall on one of them."""
    shutil.copy(TABLE, folder / "table.csv")
    hand_in_for_a_class(folder / "class")
    for line in PREPARATION:
        timed([program, *line.split()], folder)
    commands = {'python -c "import numpy"': [sys.executable, "-c", "import numpy"]}
    commands |= {line: [program, *line.split()] for line in COMMANDS}
    times = defaultdict(list)
    for _ in range(1 + ROUNDS):
        for name, command in commands.items():
            shutil.copy(folder / "trained.nwire", folder / "a.nwire")  # some commands change it
            times[name].append(timed(command, folder))
    print("| command | median, s | slowest, s | processor, s |\n|---|--:|--:|--:|")
    for name, (_, *later) in times.items():  # the first round may compile a kernel
        clock, processor = zip(*later, strict=True)
        print(f"| `{name}` | {statistics.median(clock):.2f} | {max(clock):.2f} | {statistics.median(processor):.2f} |")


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
    def shows_the_logo():
        return has_the_accent_colour(screen, *LOGO)

    seconds_until(lambda: not shows_the_logo())
    with app.window():
        return seconds_until(shows_the_logo)


def train(app, screen):
    """F5 is pressed as soon as the project shows."""
    with app.window("mnist-dense"):
        seconds_until(lambda: driving.titled("^Handwritten"))
        seconds_until(lambda: has_the_accent_colour(screen, 190, 30, 110, 30))  # the Train button
        assert not has_the_accent_colour(screen, *CURVES)
        window = driving.titled("^Handwritten")[0]
        started = time.perf_counter()
        driving.press(window, "F5")
        seconds_until(lambda: has_the_accent_colour(screen, *CURVES))
        return time.perf_counter() - started


def time_the_window(program, folder):
    def app():
        home = tempfile.mkdtemp(dir=folder)
        return driving.App([program], Path(home), home)

    qt = QGuiApplication([])
    times = defaultdict(list)
    for _ in range(3):
        home = tempfile.mkdtemp(dir=folder)
        os.environ |= {"HOME": home, "XDG_CACHE_HOME": home}  # with no kernels
        for when in ("the very first launch", "a later launch", "a later launch"):
            times[f"`mnist-dense` draws its curve, on {when}"].append(train(app(), qt.primaryScreen()))
            times["the window is up"].append(launch(app(), qt.primaryScreen()))
    qt.shutdown()
    print("\n| until | median, s | slowest, s |\n|---|--:|--:|")
    for name, seconds in times.items():
        print(f"| {name} | {statistics.median(seconds):.2f} | {max(seconds):.2f} |")


if __name__ == "__main__":
    program = Path(sys.argv[1] if len(sys.argv) > 1 else smoke.ROOT / "dist/neurowire/neurowire").absolute()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program has its bytecode
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NEUROWIRE_STATE_DIR"] = str(Path(folder, "state"))
        time_the_commands(program, Path(folder))
        with smoke.virtual_screen():
            time_the_window(program, Path(folder))
