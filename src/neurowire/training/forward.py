"""Running examples forward, without learning."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from neurowire.data.dataset import Array
from neurowire.engine.recording import Recording
from neurowire.engine.sources import Classes, Source
from neurowire.engine.values import FlatWeights, Value, in_order

_CHUNK = 2**21  # numbers copied in or out at a time
_WORK = 2**31  # multiplications at a time
_VALUES = 2**24  # numbers in one batch's values, at most


class Forward:
    """Computes the `wanted` values. A tape reads fixed addresses, so the data passes through buffers of its own."""

    def __init__(
        self, wanted: Sequence[Value], weights: FlatWeights, instead: Mapping[Value, Value] | None = None
    ) -> None:
        self.wanted, self._weights, self._instead = wanted, weights, instead
        values = in_order(wanted, instead=instead)
        self._reads = {value.name for value in values if isinstance(value, Source | Classes)}
        self.work = sum(value.work for value in values)  # for each row
        self._largest_batch = int(np.clip(_VALUES // sum(value.size for value in values), 1, 64))
        self._tapes: dict[int, tuple[Recording, dict[str, Array]]] = {}

    def __call__(self, data: Mapping[str, Array], rows: Array | None = None) -> list[Array]:
        *_, results = self.in_slices(data, np.arange(len(next(iter(data.values())))) if rows is None else rows)
        assert results
        return results

    def in_slices(self, data: Mapping[str, Array], rows: Array) -> Iterator[list[Array] | None]:
        """Yields None after each short slice of the work, and the results after the last."""
        data = {name: array for name, array in data.items() if name in self._reads} or data
        recording, buffers = self._tape(data, 1 if len(rows) < 8 else self._largest_batch)
        results = [np.empty((len(rows), *value.shape), np.float32) for value in self.wanted]
        stride = recording.batch * recording.most_steps
        for start in range(0, len(rows), stride):
            some = rows[start : start + stride]
            for name, buffer in buffers.items():
                np.take(data[name], some, axis=0, out=buffer[: len(some)], mode="clip")
            filled = np.arange(-(-len(some) // recording.batch) * recording.batch) % len(some)  # a whole last batch
            for result, values in zip(results, recording.run(filled), strict=True):
                result[start : start + stride] = values[: len(some)]
            yield results if start + stride >= len(rows) else None

    def _tape(self, data: Mapping[str, Array], batch: int) -> tuple[Recording, dict[str, Array]]:
        if batch not in self._tapes:
            per_row = sum(array[0].size for array in data.values()) + sum(value.size for value in self.wanted)
            steps = 1 if batch == 1 else int(np.clip(min(_CHUNK // per_row, _WORK // self.work) // batch, 1, 256))
            buffers = {name: np.zeros((steps * batch, *array.shape[1:]), array.dtype) for name, array in data.items()}
            self._tapes[batch] = (
                Recording(self.wanted, self._weights, buffers, batch, steps, instead=self._instead),
                buffers,
            )
        return self._tapes[batch]
