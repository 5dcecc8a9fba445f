"""`neurowire data` on 200,000 rows, beside Python reading them with pandas: `python dev.py bench reading`."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

ROWS = 200_000
TRIES = 3
READINGS = ("numbers", "utf-8"), ("mixed", "utf-8"), ("clinical", "utf-8"), ("mixed", "cp1252")


def made_up(columns, contents):
    random = np.random.default_rng(0)
    kinds = [lambda: random.normal(50, 10, ROWS).round(2)]
    if contents != "numbers":
        kinds += [
            lambda: random.integers(18, 90, ROWS),
            lambda: random.choice(["Zürich", "Genève", "Bern", "Basel"], ROWS),
            lambda: np.datetime64("2020-01-01") + random.integers(0, 1400, ROWS),
            lambda: random.choice(["yes", "no"], ROWS),
        ]
    if contents == "clinical":
        kinds += [
            lambda: random.choice(["cough", "fever", "cough;fever", "fever;rash", "cough;pain;rash"], ROWS),
            lambda: np.array([f"{high}/{low}" for high, low in random.integers((100, 60), (180, 99), (ROWS, 2))]),
            lambda: np.array(["<5" if level < 5 else f"{level:.1f}" for level in random.gamma(2, 10, ROWS)]),
            lambda: np.array(
                [f"{moment}+01:00" for moment in np.datetime64("2020-01-01T00:00:00") + random.integers(0, 10**8, ROWS)]
            ),
        ]
    cells = [kinds[place % len(kinds)]().astype(str).tolist() for place in range(columns)]
    names = [f"x{place}" for place in range(columns)]
    return "\n".join(map(",".join, [names, *zip(*cells, strict=True)]))


def seconds_of(*arguments):
    """The least of a few tries, by the clock and by the processor. Windows does not give the second."""
    tries = []
    for _ in range(TRIES):
        before = os.times()
        started = time.perf_counter()
        subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)
        after = os.times()
        used = after.children_user + after.children_system - before.children_user - before.children_system
        tries.append((time.perf_counter() - started, used or np.nan))
    return np.min(tries, axis=0)


def compare_reading():
    print("| table | Neurowire, s | pandas, s | ratio | ratio of processor time |\n|---|--:|--:|--:|--:|")
    for columns in (10, 50):
        for contents, encoding in READINGS:
            with tempfile.TemporaryDirectory() as scratch:
                file = Path(scratch, "table.csv")
                file.write_text(made_up(columns, contents), encoding)
                own = seconds_of("-m", "neurowire", "data", file)
                theirs = seconds_of("-c", f"import pandas; pandas.read_csv({str(file)!r}, encoding={encoding!r})")
            name = f"{columns} columns, {contents}, {encoding}"
            clock, processor = own / theirs
            print(f"| {name} | {own[0]:.2f} | {theirs[0]:.2f} | {clock:.2f} | {processor:.2f} |", flush=True)


if __name__ == "__main__":
    compare_reading()
