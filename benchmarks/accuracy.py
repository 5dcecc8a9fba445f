"""How well and how soon MNIST is learned: `python dev.py bench accuracy [EXAMPLE...]`.

First comes the race to 97% of the test digits against scikit-learn. Each side has 128 hidden neurons, its own default
settings and the same training rows. Only training is timed; the test digits are scored after each epoch.
"""

import sys
import time

import numpy as np
from sklearn.neural_network import MLPClassifier

import neurowire as nw

GOAL, SEEDS = 0.97, range(7)


def accuracy(project):
    return next(iter(project.evaluate(baselines=False)["targets"].values()))["accuracy"]


def seconds_to_goal(epoch, score):
    seconds = 0
    while True:
        started = time.perf_counter()
        epoch()
        seconds += time.perf_counter() - started
        if score() >= GOAL:
            return seconds


def shortest_run(seed):
    for epochs in range(1, 16):
        project, started = nw.Project.from_example("mnist-dense"), time.perf_counter()
        project.train(epochs, seed=seed)
        seconds = time.perf_counter() - started
        if accuracy(project) >= GOAL:
            return seconds
    return np.inf


def within_the_usual_run(seed):
    project = nw.Project.from_example("mnist-dense")
    project.settings = project.settings.changed(seed=seed)

    def epoch():
        project.trainer.begin()
        while not project.trainer.advance():
            pass

    return seconds_to_goal(epoch, lambda: accuracy(project))


def scikit_learn(seed):
    data = nw.Project.from_example("mnist-dense").data
    x, [y] = data.x.reshape(len(data.x), -1).astype(np.float32) / 255, data.targets.values()
    training, test = ((x[rows], y[rows]) for rows in (data.split.training, data.split.test))
    model, classes = MLPClassifier((128,), random_state=seed), np.unique(y)
    return seconds_to_goal(lambda: model.partial_fit(*training, classes=classes), lambda: model.score(*test))


if __name__ == "__main__":
    shortest_run(0)  # loads the kernels
    sides = [shortest_run, within_the_usual_run, scikit_learn]
    times = np.median([[time.sleep(0.3) or side(seed) for side in sides] for seed in SEEDS], axis=0)  # in turns
    for side, seconds in zip(sides, times, strict=True):
        print(f"To {GOAL:.0%}, {side.__name__}: {seconds:.2f} s, {times[-1] / seconds:.1f}× scikit-learn's speed")
    print("| example | test accuracy | seconds |\n|---|--:|--:|")
    for name in sys.argv[1:] or ["mnist-dense", "mnist-lenet", "mnist-deep"]:
        project, started = nw.Project.from_example(name), time.perf_counter()
        project.train()
        print(f"| `{name}` | {accuracy(project):.2%} | {time.perf_counter() - started:.1f} |", flush=True)
