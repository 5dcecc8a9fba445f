"""Every kind of data with every kind of target that it can have. A new kind of data is one more entry in `DATA`.

Each example has a hidden cause, from 0 to 3, from which all its answers follow. The cause shows, with a little noise,
in one place only: the column "signal", or the brightness of a picture's `PATCH`. A network must find it there.

To keep the tests quick, some cases run only with `pytest --whole-matrix`. Use that after changing a kind.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pytest
from exports import onnx_chain
from follow_ups import concordance_by_pairs, followed_up
from PIL import Image
from sklearn import metrics
from tables import validated, write

import neurowire as nw

GRADES = np.array(["mild", "moderate", "severe"])
TARGETS = {
    "two classes": ["ill"],
    "several classes": ["grade"],
    "a number": ["cost"],
    "two targets": ["ill", "cost"],
    "an event": ["died"],
    "reconstruction": [],
}
REBUILT = "Input"  # the name of a reconstruction's target
SIDE = 8
PATCH = np.s_[1:4, 4:7]
STEPS = 6
WINDOW = 4
HORIZON = 365


@dataclass(eq=False)
class Sample:
    """Some examples, as a user holds them."""

    given: object  # a path, or an array
    values: object  # as an export takes them: an array, or columns by name
    signal: np.ndarray  # for each example
    answers: dict  # by target, with one for each example
    options: dict = field(default_factory=dict)  # for `from_data`
    lines: object = field(default_factory=lambda: slice(None))  # which row of the predictions is each example's


def draw(targets, random, count, in_order=False):
    """The signal in each example, and the right answers."""
    cause = random.uniform(0, 3, count)
    if in_order:
        cause.sort()
    answers = {
        "ill": np.where(cause > 1.7, "yes", "no"),
        "grade": GRADES[cause.astype(int)],
        "cost": (100 + 50 * cause).round(2),
    }
    signal = cause + random.normal(0, 0.15, count)
    if "died" in targets:
        answers["died"] = followed_up(2.5 * (cause - 1.5), random)
    return signal.round(3), {name: answers[name] for name in targets}


def noise(random, *shape):
    return random.normal(0, 1, shape).round(3)


def paint(signal, random):
    pictures = random.integers(0, 12, (len(signal), SIDE, SIDE), np.uint8)
    pictures[:, *PATCH] = (50 + 60 * signal).clip(0, 255).astype(np.uint8)[:, None, None]
    return pictures


def table(folder, targets, random, count):
    signal, answers = draw(targets, random, count)
    columns = {"noise": noise(random, count), "signal": signal, "ward": random.choice(["East", "West"], count)}
    options = {"use": "signal"}
    written = answers
    if "died" in answers:
        written = dict(zip(("days", "died"), answers["died"].astype(int).T, strict=True))
        options |= {"duration": "days", "horizon": HORIZON}
    return Sample(write(folder / "table.csv", columns | written), columns, signal, answers, options)


def table_with_text(folder, targets, random, count):
    signal, answers = draw(targets, random, count)
    words = ["the", "ward", "wasn’t", "quiet", "<b>food</b>", "came", "late", "café", "nurse", "kind"]
    columns = {"noise": np.array([" ".join(random.choice(words, 8)) for _ in signal]), "signal": signal}
    columns["ward"] = random.choice(["East", "West"], count)
    path = write(folder / "table.csv", columns | answers)
    return Sample(path, columns, signal, answers, {"use": ["signal", "noise"]})


def recordings(folder, targets, random, count):
    signal, answers = draw(targets, random, count)
    x = noise(random, count, STEPS, 2)
    x[..., 1] = (0.1 * x[..., 1] + signal[:, None]).round(3)
    columns = {
        "visit": np.repeat(np.arange(count) + 100, STEPS),
        "time": np.tile(np.arange(STEPS), count),
        "noise": x[..., 0].ravel(),
        "signal": x[..., 1].ravel(),
    }
    columns |= {name: np.repeat(values, STEPS) for name, values in answers.items()}
    path = write(folder / "recordings.csv", columns)
    return Sample(path, x, signal, answers, {"group": "visit"}, np.s_[::STEPS])


def series(folder, targets, random, count):
    """The signal comes one day before the answer that it foretells."""
    signal, answers = draw(targets, random, count + WINDOW)
    columns = {"noise": noise(random, len(signal)), "signal": np.roll(signal, -1)} | answers
    path = write(folder / "series.csv", {"day": np.arange(len(signal))} | columns)
    days = np.column_stack([columns[name] for name in (*targets, "noise", "signal")])
    windows = np.array([days[start : start + WINDOW] for start in range(count)])
    answers = {name: values[WINDOW:] for name, values in answers.items()}
    return Sample(
        path, windows, signal[WINDOW:], answers, {"read_as": "series", "window": WINDOW}, np.s_[WINDOW : WINDOW + count]
    )


def picture_folder(folder, targets, random, count):
    """Classes are folders, and other answers are in a table. The files' names sort as the examples do."""
    signal, answers = draw(targets or ["ill"], random, count, in_order=True)
    pictures = paint(signal, random)
    names = [f"{number:03}.png" for number in range(count)]
    folder = folder / "pictures"
    folder.mkdir()
    options = {"size": SIDE}
    if any(values.dtype.kind == "f" for values in answers.values()):
        write(folder / "labels.csv", {"file": names} | answers)
    else:
        (labels,) = answers.values()
        names = [f"{label}/{name}" for label, name in zip(labels, names, strict=True)]
        answers = {"label": labels}
        options["target"] = ()
    for name, picture in zip(names, pictures, strict=True):
        (folder / name).parent.mkdir(exist_ok=True)
        Image.fromarray(picture).save(folder / name)
    if not targets:
        return Sample(folder, pictures, signal, {}, options | {"normal": "no"})
    return Sample(folder, pictures, signal, answers, options)


def pixel_table(folder, targets, random, count):
    signal, answers = draw(targets, random, count)
    pictures = paint(signal, random)
    pixels = {f"pixel{place}": column for place, column in enumerate(pictures.reshape(count, -1).T)}
    return Sample(write(folder / "pixels.csv", answers | pixels), pictures, signal, answers, {"read_as": "pictures"})


def flat_arrays(folder, targets, random, count):
    signal, answers = draw(targets, random, count)
    x = np.column_stack([noise(random, count), signal, noise(random, count)])
    return Sample(x, x, signal, answers)


def sequence_arrays(folder, targets, random, count):
    signal, answers = draw(targets, random, count)
    x = noise(random, count, STEPS, 2)
    x[..., 1] = 0.1 * x[..., 1] + signal[:, None]
    return Sample(x, x, signal, answers)


def picture_arrays(folder, targets, random, count):
    signal, answers = draw(targets, random, count)
    pictures = paint(signal, random)
    return Sample(pictures, pictures, signal, answers)


@dataclass(frozen=True)
class Kind:
    sample: Callable
    targets: tuple[str, ...]  # from `TARGETS`
    signal: str  # the column that matters most, or nothing for pictures
    views: tuple[str, ...]  # in Results, beside those that its target brings
    in_window: str  # the target with which the window is tested, unless `--whole-matrix` asks for all


ANY = tuple(name for name in TARGETS if name != "an event")
LABELLED = ("two classes", "several classes", "a number", "two targets")
SINGLE = ("two classes", "several classes", "a number")
DATA = {
    "table": Kind(table, (*LABELLED, "an event"), "signal", ("Subgroups", "Why"), "two targets"),
    "table with text": Kind(table_with_text, ("two targets",), "signal", ("Subgroups", "Why"), "two targets"),
    "recordings": Kind(recordings, LABELLED, "signal", ("Why",), "several classes"),
    "series": Kind(series, ("a number",), "signal", ("Forecast", "Why"), "a number"),
    "picture folder": Kind(picture_folder, ANY, "", ("Where it looks",), "two classes"),
    "pixel table": Kind(pixel_table, (*SINGLE, "two targets"), "", ("Where it looks",), "several classes"),
    "flat arrays": Kind(flat_arrays, ANY, "x2", ("Why",), "reconstruction"),
    "sequence arrays": Kind(sequence_arrays, ANY, "x2", ("Why",), "a number"),
    "picture arrays": Kind(picture_arrays, ANY, "", ("Where it looks",), "reconstruction"),
}
CASES = [f"{data}, {target}" for data, kind in DATA.items() for target in kind.targets]
WINDOW_CASES = [f"{data}, {kind.in_window}" for data, kind in DATA.items()] + ["table, an event"]


def is_usual(name):
    """Two targets are two classes and a number at once, and so they stand in for those alone."""
    data, target = name.split(", ")
    is_covered = "two targets" in DATA[data].targets and target in ("two classes", "a number")
    return name in WINDOW_CASES or not is_covered


USUAL_CASES = [name for name in CASES if is_usual(name)]


def marked(names, usual):
    """As a test's parameters. Those that are not `usual` run only with `--whole-matrix`."""
    return [pytest.param(name, marks=() if name in usual else pytest.mark.whole_matrix) for name in names]


def cases(among=CASES, usual=USUAL_CASES):
    """Runs a test for each case."""
    return pytest.mark.parametrize("case", marked(among, usual), indirect=True)


class Case:
    """A trained project, which tests share and must not change, with its examples and some that it has never seen."""

    def __init__(self, name, folder):
        data, target = name.split(", ")
        self.kind = DATA[data]
        self.rebuilds = target == "reconstruction"
        self.own = self._sample(folder / "own", TARGETS[target], seed=0, count=150)
        self.other = self._sample(folder / "other", TARGETS[target], seed=1, count=40)
        self.targets = list(self.own.answers) or [REBUILT]
        self.project = self.make()
        self.run = self.project.train(12, learning_rate=0.01, batch_size=16)
        self.split = self.project.data.split
        self.path = folder / "trained.nwire"
        self.project.save(self.path, include_data=True)

    def _sample(self, folder, targets, seed, count):
        folder.mkdir()
        return self.kind.sample(folder, targets, np.random.default_rng(seed), count)

    def make(self):
        if isinstance(self.own.given, Path):
            return nw.Project.from_data(self.own.given, **{"target": list(self.own.answers)} | self.own.options)
        return nw.Project.from_arrays(self.own.given, self.own.answers or None)

    @functools.cache  # noqa: B019 (a case lives as long as the tests)
    def predictions(self, sample):
        return self.project.predict(sample.given)

    def validated(self, name):
        """The outcome of the rows that the live views show."""
        outcome = self.outcomes(self.own)[name]
        if not self.project.model.is_an_ensemble:
            return outcome.at(self.split.validation)
        rows, said = validated(self.project, name)
        guess = np.array(outcome.classes)[said.argmax(axis=1)] if outcome.classes else said[:, 0]
        return type(outcome)(outcome.truth[rows], guess, outcome.classes, said)

    def outcomes(self, sample):
        """By target: the right answers beside what `predict` says."""
        said = {name: values[sample.lines] for name, values in self.predictions(sample).items()}
        answers = sample.answers or {REBUILT: sample.values.reshape(len(sample.values), -1).astype(float)}
        outcomes = {}
        for name, truth in answers.items():
            if f"risk_{name}" in said:
                outcomes[name] = EventOutcome(truth, said[f"risk_{name}"], [], np.zeros((len(truth), 0)))
                continue
            classes = np.unique(self.own.answers[name]).tolist() if truth.dtype.kind == "U" else []
            chances = np.array([said[f"probability_{name}_{one}"] for one in classes]).reshape(-1, len(truth)).T
            outcomes[name] = Outcome(truth, said[f"predicted_{name}"], classes, chances)
        return outcomes


@dataclass
class Outcome:
    truth: np.ndarray
    guess: np.ndarray
    classes: list
    chances: np.ndarray  # (examples, classes)
    prefix = "predicted"  # of its column of answers

    def at(self, rows):
        return type(self)(self.truth[rows], self.guess[rows], self.classes, self.chances[rows])

    def confusion(self):
        return metrics.confusion_matrix(self.truth, self.guess, labels=self.classes)

    def scores(self):
        """By scikit-learn, under the names that `evaluate` uses."""
        if self.classes:
            areas = [
                metrics.roc_auc_score(self.truth == name, chances)
                for name, chances in zip(self.classes, self.chances.T, strict=True)
            ]
            return {"accuracy": metrics.accuracy_score(self.truth, self.guess), "auc": np.mean(areas)}
        return {
            "mae": metrics.mean_absolute_error(self.truth, self.guess),
            "rmse": metrics.mean_squared_error(self.truth, self.guess) ** 0.5,
            "r2": metrics.r2_score(self.truth, self.guess),
        }

    @property
    def headline(self):
        return "accuracy" if self.classes else "mae"

    def headline_text(self):
        score = self.scores()[self.headline]
        return f"{score:.1%}" if self.classes else f"{score:.3g}"

    def score_of_a_constant(self, split):
        seen = self.truth[split.training]
        unseen = self.truth[split.test]
        if self.classes:
            return np.mean(unseen == max(self.classes, key=seen.tolist().count))
        return np.abs(unseen - seen.mean(axis=0)).mean()

    def is_learned(self, scores):
        """Whether the scores are far better than one constant answer could get."""
        if self.classes:
            return scores["accuracy"] >= 0.75
        return scores["mae"] < 0.75 * np.abs(self.truth - self.truth.mean(axis=0)).mean()


class EventOutcome(Outcome):
    """Its truth is a time and an event for each row, and its guess is a risk."""

    prefix = "risk"
    headline = "concordance"

    def scores(self):
        return {"concordance": concordance_by_pairs(*self.truth.T, self.guess)}

    def headline_text(self):
        return f"{self.scores()['concordance']:.3f}"

    def score_of_a_constant(self, split):
        return 0.5

    def is_learned(self, scores):
        return scores["concordance"] > 0.75


def imported_network(folder):
    """An ONNX file, which has no data and no target."""
    steps = [("Gemm", [(3, 5), (5,)], {}), ("Tanh", [], {}), ("Gemm", [(5, 1), (1,)], {})]
    return onnx_chain(folder / "imported.onnx", (3,), *steps)
