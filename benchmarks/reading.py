"""Tables with no options, against scikit-learn's tuned linear model and MLP on the same rows and columns.

python dev.py bench tables FOLDER
python dev.py bench tables --reading

FOLDER holds the files named below, from the UCI repository and the NYC Taxi and Limousine Commission. scikit-learn
learns from the training and the validation rows, and tunes its penalty by cross-validation on them.

With --reading, it instead times `neurowire data` on 200,000 rows against starting Python and reading them with pandas.
"""

import os
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn import compose, impute, linear_model, model_selection, neural_network, pipeline, preprocessing

import neurowire as nw
from neurowire.data.features import Category

TASKS = {
    "winequality-red.csv": "quality",
    "auto-mpg.data": "column 1",
    "pima_diabetes.csv": "result",
    "wdbc.data": "column 2",
    "nyc_yellow_2016_01.csv": "fare_amount",
}
SPLITS = 5
ROWS = 200_000
TRIES = 3
READINGS = ("numbers", "utf-8"), ("mixed", "utf-8"), ("clinical", "utf-8"), ("mixed", "cp1252")


def rivals(project):
    data, preparation = project.data, project.model.preparation
    (target,) = preparation.targets
    rows, y = np.concatenate([data.split.training, data.split.validation]), data.targets[target.name]
    categories = [isinstance(feature, Category) for feature in preparation.features]
    numbers = pipeline.make_pipeline(impute.SimpleImputer(add_indicator=True), preprocessing.StandardScaler())
    prepare = compose.make_column_transformer(
        (preprocessing.OneHotEncoder(handle_unknown="ignore", sparse_output=False), categories), remainder=numbers
    )
    options = {"max_iter": 500, "random_state": 0}
    if target.encodes_as_labels:
        linear = model_selection.GridSearchCV(
            linear_model.LogisticRegression(max_iter=2000), {"C": np.logspace(-3, 3, 7)}
        )
        network = model_selection.GridSearchCV(neural_network.MLPClassifier(**options), {"alpha": [1e-4, 0.1, 1]}, cv=3)
    else:
        linear = linear_model.RidgeCV(np.logspace(-3, 3, 13))
        network = compose.TransformedTargetRegressor(
            model_selection.GridSearchCV(neural_network.MLPRegressor(**options), {"alpha": [1e-4, 0.1, 1]}, cv=3),
            transformer=preprocessing.StandardScaler(),
        )
    fitted = (pipeline.make_pipeline(prepare, model).fit(data.x[rows], y[rows]) for model in (linear, network))
    return [model.score(data.x[data.split.test], y[data.split.test]) for model in fitted]


def ours(project, folder):
    """As `new --data`, `train` and `evaluate` do it."""
    project.save(folder / "a.nwire")
    project, started = nw.Project.open(folder / "a.nwire"), time.perf_counter()
    project.train()
    (scores,) = project.evaluate()["targets"].values()
    return scores.get("accuracy", scores.get("r2")), time.perf_counter() - started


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


def compare_scores(folder):
    warnings.simplefilter("ignore")
    print("| file | Neurowire | linear | MLP | difference from the better | seconds |\n|---|--:|--:|--:|--:|--:|")
    for name, target in TASKS.items():
        projects = [nw.Project.from_data(Path(folder, name), target, split_seed=seed) for seed in range(SPLITS)]
        with tempfile.TemporaryDirectory() as scratch:
            score, seconds, *theirs = np.mean([[*ours(one, Path(scratch)), *rivals(one)] for one in projects], axis=0)
        print(
            (
                f"| {name} | {score:.3f} | {theirs[0]:.3f} | {theirs[1]:.3f} | "
                f"{score - max(theirs):+.3f} | {seconds:.1f} |"
            ),
            flush=True,
        )


if __name__ == "__main__":
    if sys.argv[1:] == ["--reading"]:
        compare_reading()
    else:
        compare_scores(sys.argv[1])
