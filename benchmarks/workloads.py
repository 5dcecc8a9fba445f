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
    is_mnist: bool = False  # or else its data is random

    def data(self, rows=None):
        rows = rows or self.batch * self.steps
        if self.is_mnist:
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
    "mlp": Workload(DIGIT, [nw.Dense(128)], 10, batch=64, steps=600, is_mnist=True),
    "lenet": Workload(DIGIT, hidden_of("mnist-lenet"), 10, batch=64, steps=100, is_mnist=True),
    "cnn": Workload(
        DIGIT, [nw.Conv2D(32), nw.MaxPool2D(), nw.Conv2D(64), nw.MaxPool2D()], 10, batch=128, steps=20, is_mnist=True
    ),
    "lstm": Workload((28, 28), [nw.LSTM(64)], 10, batch=64, steps=100, is_mnist=True),
    "gru": Workload((28, 28), [nw.GRU(64)], 10, batch=64, steps=100, is_mnist=True),
    "mnist-deep": Workload(DIGIT, hidden_of("mnist-deep"), 10, batch=64, steps=12, is_mnist=True),
}


RANDOM_COUNT = 40
LARGEST_BATCH = 257


def drawn(seed):
    """Dense, convolutional and recurrent workloads in turn, of random sizes, by name.

    The batches rise from 1 to 257, evenly on a logarithmic scale, and each is drawn within its own stretch of that.
    """
    random = np.random.default_rng(seed)
    workloads = {}

    def between(low, high):
        return int(np.exp(random.uniform(np.log(low), np.log(high))))

    edges = np.geomspace(1, LARGEST_BATCH + 1, RANDOM_COUNT + 1)
    for number in range(RANDOM_COUNT):
        batch = between(edges[number], edges[number + 1])
        dense = [nw.Dense(between(8, 600)) for _ in range(between(1, 4))]
        if number % 3 == 0:
            shape = (between(4, 1000),)
            hidden = dense
            rows = 10_000
        elif number % 3 == 1:
            side = between(16, 49)
            kernel = int(random.choice([3, 5]))
            shape = (side, side, between(1, 4))
            hidden = [part for _ in range(2) for part in (nw.Conv2D(between(4, 48), kernel, "same"), nw.MaxPool2D())]
            hidden.append(dense[0])
            rows = 500
        else:
            shape = (between(10, 100), between(2, 40))
            hidden = [(nw.LSTM, nw.GRU)[number % 2](between(16, 160))]
            rows = 500
        classes = between(2, 20)
        steps = int(np.clip(rows // batch, 6, rows // 10))
        name = " ".join(["×".join(map(str, shape)), *map(_short_name, hidden), str(classes)])
        workloads[name] = Workload(shape, hidden, classes, batch, steps)
    return workloads


def _short_name(layer):
    window = f"/{layer.kernel_size}" if isinstance(layer, nw.Conv2D) else ""
    return f"{type(layer).__name__[0].lower()}{layer.width or ''}{window}"


def chosen(names, seed=0):
    named = {name: WORKLOADS[name] for name in names or WORKLOADS if name != "random"}
    return named | (drawn(seed) if "random" in names else {})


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
