"""Running examples forward, without learning."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.engine.ops.sources import ClassLabels, Source
from neurowire.engine.recording import Recording
from neurowire.engine.values import Value, in_order
from neurowire.engine.weights import FlatWeights

_CHUNK = 2**21  # numbers that come out at a time
_WORK = 2**32  # multiplications at a time
_VALUES = 2**24  # numbers in one batch's values, at most
_BATCH_WORK = 2**24  # multiplications in a batch, up to which a small network takes more examples at once


class Forward:
    """Computes the `wanted` values."""

    def __init__(
        self, wanted: Sequence[Value], weights: FlatWeights, instead: Mapping[Value, Value] | None = None
    ) -> None:
        self.wanted = wanted
        self._weights = weights
        self._instead = instead
        values = in_order(wanted, instead=instead)
        self._reads = {value.name for value in values if isinstance(value, Source | ClassLabels)}
        self.work = sum(value.work for value in values)  # for each row
        self.usual_batch = int(np.clip(_VALUES // sum(value.size for value in values), 1, 64))
        self._largest_batch = int(np.clip(_BATCH_WORK // self.work // 128 * 128, self.usual_batch, 1024))
        self._tapes: dict[int, Recording] = {}

    def __call__(self, data: Mapping[str, Array], rows: Array | None = None) -> list[Array]:
        *_, results = self.in_slices(data, np.arange(len(next(iter(data.values())))) if rows is None else rows)
        assert results
        return results

    def in_slices(self, data: Mapping[str, Array], rows: Array) -> Iterator[list[Array] | None]:
        """Yields None after each short slice of the work, and the results after the last."""
        data = {name: array for name, array in data.items() if name in self._reads} or data
        batch = 1 if len(rows) < 8 else self.usual_batch if len(rows) < 4 * self._largest_batch else self._largest_batch
        if batch not in self._tapes:
            most_rows = min(_CHUNK // sum(value.size for value in self.wanted), _WORK // self.work, 2**14)
            samples = {name: array[:1].copy() for name, array in data.items()}
            steps = 1 if batch == 1 else max(1, most_rows // batch)
            self._tapes[batch] = Recording(self.wanted, self._weights, samples, batch, steps, instead=self._instead)
        recording = self._tapes[batch]
        results = [np.empty((len(rows), *value.shape), np.float32) for value in self.wanted]
        stride = batch * recording.most_steps
        for start in range(0, len(rows), stride):
            waiting.report(start / len(rows))
            some = rows[start : start + stride]
            filled = np.concatenate([some, np.full(-len(some) % batch, some[0])])  # to a whole last batch
            for result, values in zip(results, recording.run(filled, data=data), strict=True):
                result[start : start + stride] = values[: len(some)]
            yield results if start + stride >= len(rows) else None
