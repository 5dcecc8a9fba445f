"""How often the 90% ranges hold on new rows, and how wide they are.

    python dev.py bench ranges [tables | forecasts]

The tables and the series are those of `table_defaults.py` and `forecasts.py`. A table's width is given over that of a
constant range which holds as many of the same rows. The ranges were tuned with `TUNED_TABLES` and the "tuned" series.
"""

import sys
import tempfile
import warnings
from pathlib import Path

import forecasts
import numpy as np
import table_defaults

import neurowire as nw

TUNED_TABLES = "boston carseats sacramento cars quakes slid hitters saratoga auto births test_scores hotels"


def of_a_table(table, folder):
    target = table["target"]
    train, test = table_defaults.parts_of(table)
    train.to_csv(folder / "train.csv", index=False)
    test.to_csv(folder / "test.csv", index=False)
    project = nw.Project.from_data(folder / "train.csv", target, test=0, kind={target: "number"})
    project.train()
    said = project.predict(folder / "test.csv")
    truth = test[target].to_numpy()
    low = said[f"low_{target}"]
    high = said[f"high_{target}"]
    coverage = np.mean((low <= truth) & (truth <= high))
    constant = 2 * np.quantile(np.abs(said[f"predicted_{target}"] - truth), coverage)
    return len(test), coverage, np.mean(high - low) / constant


def report_tables(folder):
    print("| table | tuned on | new rows | held | width over a constant range's |\n|---|---|--:|--:|--:|")
    for name, table in table_defaults.TABLES.items():
        if not table["classes"]:
            rows, coverage, width = of_a_table(table, folder)
            is_tuned = name in TUNED_TABLES.split()
            print(f"| {name} | {'yes' if is_tuned else 'no'} | {rows:,} | {coverage:.1%} | {width:.2f} |", flush=True)


def held_steps(case):
    truth = case.values[len(case.past) :]
    said = forecasts.our_forecast(case)
    return (said["low_value"] <= truth) & (truth <= said["high_value"])


def report_forecasts():
    print("| series | count | held | first step | last step | series with 80% or more |\n|---|--:|--:|--:|--:|--:|")
    for half, cases in forecasts.halves().items():
        held = [held_steps(case) for case in cases]
        shares = np.mean([[one.mean(), one[0], one[-1], one.mean() >= 0.8] for one in held], axis=0)
        print(f"| {half} | {len(cases)} | " + " | ".join(f"{share:.1%}" for share in shares) + " |", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore", nw.DataWarning)
    parts = sys.argv[1:] or ["tables", "forecasts"]
    if "tables" in parts:
        with tempfile.TemporaryDirectory() as scratch:
            report_tables(Path(scratch))
    if "forecasts" in parts:
        report_forecasts()
