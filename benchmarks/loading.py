"""Loading a table: from the file to a project that is ready to train, in a new process each time.

Importing the table libraries, which the window does while it is idle, is timed apart.

python dev.py bench loading
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

LOAD = """
import resource, sys, time
import neurowire as nw, neurowire.project.project
started = time.perf_counter()
import neurowire.project.drafts
imports, started = time.perf_counter() - started, time.perf_counter()
project = nw.Project.from_data(sys.argv[1], "outcome")
seconds = time.perf_counter() - started
project.trainer
print(seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20, imports)
"""


def write(path, rows, european):
    """Twenty columns: an identifier, a date, three of categories, and numbers of which some are missing."""
    random, mark = np.random.default_rng(0), ";" if european else ","
    with path.open("w", encoding="cp1252" if european else "utf-8") as file:
        file.write(mark.join(["id", "seen", "ward", "city", *(f"test {n}" for n in range(15)), "outcome"]) + "\n")
        for start in range(0, rows, 100_000):
            days = np.datetime64("2020-01-01") + random.integers(0, 1500, 100_000)
            numbers = random.normal(100, 20, (15, 100_000)).round(2).astype(str)
            numbers[::3][random.random((5, 100_000)) < 0.05] = "NA"
            columns = [
                [f"P{number:08}" for number in range(start, start + 100_000)],
                [f"{day:%d.%m.%Y}" for day in days.tolist()] if european else days.astype(str).tolist(),
                random.choice(["east", "West", "west ", "Zürich"], 100_000).tolist(),
                [f"town {number}" for number in random.integers(0, 40, 100_000)],
                *(np.strings.replace(numbers, ".", ",") if european else numbers).tolist(),
                random.choice(["yes", "no"], 100_000).tolist(),
            ]
            file.writelines(mark.join(row) + "\n" for row in zip(*columns, strict=True))


if __name__ == "__main__":
    print("| file | 200,000 rows | 2,000,000 rows | ratio | peak memory | imports |\n|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        for european in (False, True):
            results = []
            for rows in (200_000, 2_000_000):
                write(path := Path(scratch, "table.csv"), rows, european)
                runs = [subprocess.check_output([sys.executable, "-c", LOAD, path]).split() for _ in range(3)]
                results.append(np.median(np.array(runs, float), axis=0))
            (small, _, imports), (large, memory, _) = results
            name = "semicolons, decimal commas, cp1252" if european else "plain CSV"
            print(
                f"| {name} | {small:.2f} s | {large:.1f} s | {large / small:.1f} | {memory:.2f} GB | {imports:.2f} s |"
            )
