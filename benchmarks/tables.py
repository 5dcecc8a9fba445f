"""Tables with no options, against scikit-learn's tuned linear model and MLP on the same rows and columns.

python dev.py bench tables FOLDER

FOLDER holds the files named below, from the UCI repository and the NYC Taxi and Limousine Commission. scikit-learn
learns from the training and the validation rows, and tunes its penalty by cross-validation on them.
"""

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


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print("| file | Neurowire | linear | MLP | difference from the better | seconds |\n|---|--:|--:|--:|--:|--:|")
    for name, target in TASKS.items():
        projects = [nw.Project.from_data(Path(sys.argv[1], name), target, split_seed=seed) for seed in range(SPLITS)]
        with tempfile.TemporaryDirectory() as scratch:
            score, seconds, *theirs = np.mean([[*ours(one, Path(scratch)), *rivals(one)] for one in projects], axis=0)
        print(
            (
                f"| {name} | {score:.3f} | {theirs[0]:.3f} | {theirs[1]:.3f} | "
                f"{score - max(theirs):+.3f} | {seconds:.1f} |"
            ),
            flush=True,
        )
