"""The networks that the benchmarks time, each with its data."""

import time
from dataclasses import dataclass

import numpy as np

import neurowire as nw
from neurowire.data.builtin.bundled import mnist
from neurowire.project.examples import example


@dataclass(frozen=True)
class Workload:
    shape: tuple[int, ...]
    hidden: list
    classes: int
    batch: int
    steps: int  # in an epoch

    def data(self, rows=None):
        rows = rows or self.batch * self.steps
        if self.shape[:2] == (28, 28):
            x, y = mnist().x[:rows], mnist().targets["label"][:rows].astype(np.int64)
            return (x[..., None] if len(self.shape) == 3 else x / np.float32(255)), y
        random = np.random.default_rng(0)
        x = random.standard_normal((rows, *self.shape), np.float32)
        flat = x.reshape(rows, -1)
        y = (flat @ random.standard_normal((flat.shape[1], self.classes))).argmax(axis=1)
        return x, np.concatenate([np.arange(self.classes), y[self.classes :]])

    def project(self, x, y):
        return nw.Project.from_arrays(x, y, self.hidden, validation=0, test=0, output=nw.Output("softmax"))


def as_floats(x):
    return x / np.float32(255) if x.dtype == np.uint8 else x


def hidden_of(name):
    options = [dict(block) for block in example(name).blocks.values()][1:-1]
    return [getattr(nw, block.pop("type"))(**block) for block in options]


DIGIT = (28, 28, 1)
WORKLOADS = {
    "tiny": Workload((2,), [nw.Dense(8), nw.Dense(8)], 2, batch=10, steps=100),
    "table": Workload((13,), [nw.Dense(64), nw.Dense(64)], 2, batch=32, steps=300),
    "mlp": Workload(DIGIT, [nw.Dense(128)], 10, batch=64, steps=600),
    "lenet": Workload(DIGIT, hidden_of("mnist-lenet"), 10, batch=64, steps=100),
    "cnn": Workload(DIGIT, [nw.Conv2D(32), nw.MaxPool2D(), nw.Conv2D(64), nw.MaxPool2D()], 10, batch=128, steps=20),
    "lstm": Workload((28, 28), [nw.LSTM(64)], 10, batch=64, steps=100),
    "gru": Workload((28, 28), [nw.GRU(64)], 10, batch=64, steps=100),
    "mnist-deep": Workload(DIGIT, hidden_of("mnist-deep"), 10, batch=64, steps=12),
}


def drawn(seed):
    """A name, and a workload of random sizes that nothing has been tuned to."""
    random = np.random.default_rng(seed)

    def between(low, high):
        return int(np.exp(random.uniform(np.log(low), np.log(high))))

    dense, classes = [nw.Dense(between(8, 600)) for _ in range(between(1, 4))], between(2, 20)
    if seed % 3 == 0:
        shape, hidden, batch = (between(4, 1000),), dense, between(8, 300)
    elif seed % 3 == 1:
        side, kernel = between(16, 49), int(random.choice([3, 5]))
        hidden = [part for _ in range(2) for part in (nw.Conv2D(between(4, 48), kernel, "same"), nw.MaxPool2D())]
        shape, hidden, batch = (side, side, between(1, 4)), hidden + dense[:1], between(8, 130)
    else:
        shape, hidden, batch = (
            (between(10, 100), between(2, 40)),
            [(nw.LSTM, nw.GRU)[seed % 2](between(16, 160))],
            between(8, 130),
        )
    widths = [f"{type(layer).__name__[0].lower()}{layer.width or ''}" for layer in hidden]
    return " ".join(["×".join(map(str, shape)), *widths, str(classes)]), Workload(
        shape, hidden, classes, batch, steps=30
    )


def chosen(names):
    named = {name: WORKLOADS[name] for name in names or WORKLOADS if name != "random"}
    return named | dict(map(drawn, range(12) if "random" in names else ()))


def race(contenders, turns=5, turn_seconds=0.3):
    """The median seconds that each takes for one unit of its job, `job(count)`. They take turns."""

    def seconds(job, count):
        time.sleep(0.03)  # for the last one's threads to stop spinning
        started = time.perf_counter()
        job(count)
        return (time.perf_counter() - started) / count

    first = {name: seconds(job, 1) and seconds(job, 1) for name, job in contenders.items()}  # once to compile
    times = {name: [first[name]] * (first[name] > 2) for name in contenders}
    for _ in range(turns):
        for name, job in contenders.items():
            if first[name] <= 2:  # one that takes longer is far behind, and once is enough
                times[name].append(seconds(job, max(1, round(turn_seconds / min([first[name], *times[name]])))))
    return {name: float(np.median(some)) for name, some in times.items()}
