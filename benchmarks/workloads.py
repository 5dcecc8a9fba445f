"""The networks that the benchmarks time, each with its data."""

from dataclasses import dataclass

import numpy as np

import neurowire as nw
from neurowire.data.bundled import mnist


@dataclass(frozen=True)
class Workload:
    shape: tuple[int, ...]
    hidden: list
    classes: int
    batch: int
    steps: int  # in an epoch

    def data(self):
        rows = self.batch * self.steps
        if self.shape == (28, 28, 1):
            return mnist().x[:rows], mnist().targets["label"][:rows].astype(np.int64)
        random = np.random.default_rng(0)
        x = random.standard_normal((rows, *self.shape), np.float32)
        flat = x.reshape(rows, -1)
        return x, (flat @ random.standard_normal((flat.shape[1], self.classes))).argmax(axis=1)

    def project(self, x, y):
        return nw.Project.from_arrays(x, y, self.hidden, validation=0, test=0, output=nw.Output("softmax"))


LENET = [nw.Conv2D(6, 5, "same"), nw.MaxPool2D(), nw.Conv2D(16, 5), nw.MaxPool2D(), nw.Dense(120), nw.Dense(84)]
WORKLOADS = {
    "tiny": Workload((2,), [nw.Dense(8), nw.Dense(8)], 2, batch=10, steps=100),
    "table": Workload((13,), [nw.Dense(64), nw.Dense(64)], 2, batch=32, steps=300),
    "mlp": Workload((28, 28, 1), [nw.Dense(128)], 10, batch=64, steps=900),
    "lenet": Workload((28, 28, 1), LENET, 10, batch=64, steps=300),
}


def drawn(seed):
    """A workload of random sizes, which nothing has been tuned to."""
    random = np.random.default_rng(seed)

    def between(low, high):
        return int(np.exp(random.uniform(np.log(low), np.log(high))))

    dense = [nw.Dense(between(8, 600)) for _ in range(between(1, 4))]
    if seed % 2:
        return Workload((between(4, 1000),), dense, between(2, 20), between(8, 300), steps=60)
    side, kernel = between(16, 49), int(random.choice([3, 5]))
    pictures = [part for _ in range(2) for part in (nw.Conv2D(between(4, 48), kernel, "same"), nw.MaxPool2D())]
    return Workload((side, side, between(1, 4)), pictures + dense[:1], between(2, 20), between(8, 130), steps=20)
