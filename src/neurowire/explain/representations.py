"""What one layer makes of many examples: how it arranges them, and which of them excite a neuron most."""

from dataclasses import dataclass

import numpy as np

from neurowire.arrays import Array
from neurowire.charts.chart import Chart, Series
from neurowire.data.dataset import Dataset
from neurowire.data.targets import Target
from neurowire.model.model import Model
from neurowire.model.text_features import forward_of
from neurowire.wording import shortened

MOST_ROWS = 1000
MOST_FEATURES = 2048
_WORK = 1e10


@dataclass(frozen=True, eq=False)
class Arrangement:
    node: int
    rows: Array
    points: Array  # (rows, 2)
    kept: float  # the share of the layer's variance that the two axes hold
    peaks: Array  # (rows, neurons): each neuron's value, or each filter's highest


class Arranger:
    """Principal components, each time turned to lie nearest to the last, so that training can be watched."""

    def __init__(self, model: Model, data: Dataset, node: int, rows: Array) -> None:
        self._node = node
        self._signal = model.lowered.signals[node]
        self._forward = forward_of(model.lowered, [self._signal.value], model.weights)
        count = int(np.clip(min(_WORK / self._forward.work, 2**25 / self._signal.value.size), 32, MOST_ROWS))
        self._rows = rows[:: -(-len(rows) // count)]
        self._arrays = model.preparation.for_the_engine(data.x[self._rows])
        self._last: Array | None = None

    def __call__(self) -> Arrangement:
        (values,) = self._forward(self._arrays)
        values = (
            np.nan_to_num(values[..., self._signal.span])
            .clip(-1e6, 1e6)
            .reshape(len(values), -1, self._signal.shape[-1])
        )
        places = np.linspace(
            0, values.shape[1], max(1, min(values.shape[1], MOST_FEATURES // values.shape[2])), endpoint=False
        )
        flat = (
            np.add.reduceat(values, places.astype(int), axis=1) if len(places) < values.shape[1] else values
        ).reshape(len(values), -1)
        points, kept = flattened(flat, self._last)
        self._last = points
        return Arrangement(self._node, self._rows, points, kept, values.max(axis=1))


def flattened(vectors: Array, earlier: Array | None = None) -> tuple[Array, float]:
    """Their two principal components, turned to lie nearest to earlier ones, and the share of variance kept."""
    centred = vectors - vectors.mean(axis=0)
    basis = np.random.default_rng(0).standard_normal((len(centred), 8), np.float32)
    for _ in range(4):  # a randomised SVD
        basis = np.linalg.qr(centred @ (centred.T @ basis))[0]
    turn, sizes, _ = np.linalg.svd(basis.T @ centred, full_matrices=False)
    points = np.pad((basis @ turn * sizes)[:, :2], ((0, 0), (0, max(0, 2 - len(sizes)))))
    if earlier is not None:
        left, _, right = np.linalg.svd(points.T @ earlier)
        points = points @ left @ right
    spread = np.einsum("ij,ij->i", centred, centred).sum(dtype=float)
    return points, float(np.square(sizes[:2], dtype=float).sum() / (spread or 1))


def groups_of(rows: Array, target: Target, data: Dataset) -> tuple[Array, list[str]]:
    """Each row's group, and their names. A network that rebuilds its examples has no answers to group them by."""
    if not target.is_in_the_data:
        if data.known_classes is not None:
            classes = np.unique(data.known_classes)
            return np.searchsorted(classes, data.known_classes[rows]), [str(one) for one in classes.tolist()]
        if data.unusual is None:
            return np.zeros(len(rows), int), [""]
        return data.unusual[rows].astype(int), ["normal", "unusual"]
    codes, names = target.bands(data.targets[target.name][rows])
    if target.encodes_as_labels:
        return codes, list(names)
    return codes, [f"{shortened(target.name, 12)} {names[0]}", *names[1:]]


def arrangement_chart(found: Arrangement, name: str, target: Target, data: Dataset) -> Chart:
    codes, names = groups_of(found.rows, target, data)
    series = [
        Series("dots", found.points[places, 0], found.points[places, 1], names[code], code, places)
        for code in np.unique(codes[codes >= 0]).tolist()
        for places in [np.flatnonzero(codes == code)]
    ]
    return Chart(
        f"How {name} arranges them", f"{found.kept:.0%} of its spread", "main direction", "second direction", series
    )
