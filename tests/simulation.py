"""Sources of data whose truth is known, and how a project with default settings is judged on each.

A source writes a file or folder, and gives it with a function that finds a project's true scores.
"""

import shutil
import string
from typing import NamedTuple

import numpy as np
from PIL import Image
from tables import write

import neurowire as nw

TARGET = "outcome"
FRESH = 20_000  # rows, from which a true score is found
INTERVALS = {"accuracy": "interval", "auc": "auc_interval", "brier": "brier_interval", "mae": "interval"}


def any_name(random):
    return "".join(random.choice(list(string.ascii_uppercase), 4))


def measurements(x):
    return {f"m{place}": column.round(3) for place, column in enumerate(x.T)}


def yes_or_no(random, chances):
    return np.where(random.random(len(chances)) < chances, "yes", "no")


def on_fresh_rows(x, y):
    def truth(project):
        blanks = dict.fromkeys(project.model.preparation.column_names, np.full(len(x), np.nan))
        return project.evaluate(blanks | measurements(x), y, baselines=False)["targets"][TARGET]

    return truth


def independent_rows(folder, random, rows, chances_of):
    def draw(count):
        x = random.normal(size=(count, 8))
        return x, yes_or_no(random, chances_of(x))

    x, y = draw(rows)
    return write(folder / "data.csv", measurements(x) | {TARGET: y}), on_fresh_rows(*draw(FRESH))


def plain(folder, random):
    return independent_rows(folder, random, 400, lambda x: np.full(len(x), 0.5))


def imbalanced(folder, random):
    return independent_rows(folder, random, 1500, lambda x: np.full(len(x), 0.05))


def rare_signal(folder, random):
    """One row in twenty has the event, and the true risk has an AUC of 0.81."""
    return independent_rows(folder, random, 4200, lambda x: 1 / (1 + np.exp(3.6 - x[:, 0] - 0.75 * x[:, 1])))


def grouped(folder, random):
    """Each subject has their own measurements and answer, and 2 to 10 rows. A finer ID comes first."""
    subjects = 100
    who = np.repeat(np.arange(subjects), random.integers(2, 11, subjects))
    x = random.normal(size=(subjects, 8))[who] + random.normal(0, 0.15, (len(who), 8))
    visits = np.cumsum((np.diff(who, prepend=-1) > 0) | (random.random(len(who)) < 0.5))
    ids = {any_name(random): visits + 5000, any_name(random): random.choice(900_000, subjects, False)[who] + 100_000}
    columns = ids | measurements(x) | {TARGET: yes_or_no(random, np.full(subjects, 0.5))[who]}
    order = random.permutation(len(who))
    fresh = random.normal(size=(FRESH, 8)), yes_or_no(random, np.full(FRESH, 0.5))
    return write(folder / "data.csv", {name: values[order] for name, values in columns.items()}), on_fresh_rows(*fresh)


def copied(folder, random):
    """Every row is there three times, as after a careless join."""
    x = random.normal(size=(150 + FRESH, 8))
    y = yes_or_no(random, np.full(len(x), 0.5))
    rows = random.permutation(np.tile(np.arange(150), 3))
    return write(folder / "data.csv", measurements(x[rows]) | {TARGET: y[rows]}), on_fresh_rows(x[150:], y[150:])


def trending(folder, random):
    """Unrelated random walks. The truth is the mean error over many other ways that the test period could have gone."""
    walks = random.normal(size=(400, 7)).cumsum(axis=0)
    days = np.datetime64("2020-01-01") + np.arange(len(walks))
    columns = {any_name(random): days} | measurements(walks[:, 1:]) | {TARGET: walks[:, 0].round(3)}

    def truth(project):
        length = len(project.data.split.test)
        others = walks[-length - 1] + random.normal(size=(FRESH // length, length, 7)).cumsum(axis=1)
        fresh = others.reshape(-1, 7)
        dates = {name: np.resize(days[-length:], len(fresh)).astype(str) for name in list(columns)[:1]}
        said = project.predict(dates | measurements(fresh[:, 1:]), scale=dict.fromkeys(list(columns)[1:-1], 1))
        return {"mae": np.abs(said[f"predicted_{TARGET}"] - fresh[:, 0]).mean()}

    return write(folder / "data.csv", columns), truth


def pictures(folder, random):
    """Each subject has their own pattern and answer, and six slices, which only the files' names tie together."""

    def slices(subjects, each):
        patterns = np.kron(random.integers(30, 220, (subjects, 1, 4, 4)), np.ones((3, 3)))
        return (patterns + random.normal(0, 25, (subjects, each, 12, 12))).clip(0, 255).astype(np.uint8)

    shutil.rmtree(root := folder / "scans", ignore_errors=True)
    word = any_name(random).lower()
    for subject, (own, answer) in enumerate(zip(slices(60, 6), yes_or_no(random, np.full(60, 0.5)), strict=True)):
        (root / answer).mkdir(parents=True, exist_ok=True)
        for number, pixels in enumerate(own):
            Image.fromarray(pixels).save(root / answer / f"{word}{subject:03}_slice{number}.png")
    fresh = slices(FRESH // 4, 1)[:, 0], yes_or_no(random, np.full(FRESH // 4, 0.5))
    return root, lambda project: only(project.evaluate(*fresh, baselines=False))


NOISE = {source.__name__: source for source in (plain, imbalanced, grouped, copied, trending, pictures)}


def only(result):
    return next(iter(result["targets"].values()))


class Rates(NamedTuple):
    learned: float
    better: float
    held: dict  # for each score, the share of its intervals that held the truth


def rates(source, trials, folder):
    learned = better = 0
    held = {}
    for seed in range(trials):
        path, truth_of = source(folder, np.random.default_rng(seed))
        project = nw.Project.from_data(path, None if path.is_dir() else TARGET)
        project.train()
        figures = only(project.evaluate())
        learned += figures["learned"]
        better += figures["verdict"] == "better"
        truth = truth_of(project)
        for key in (key for key in INTERVALS if key in figures and figures[INTERVALS[key]]):
            low, high = figures[INTERVALS[key]]
            held.setdefault(key, []).append(low <= truth[key] <= high)
    return Rates(learned / trials, better / trials, {key: np.mean(each) for key, each in held.items()})
