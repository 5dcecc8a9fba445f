"""Running frozen blocks that read a table's texts: once for each text, and with hardly any padding.

A network is lowered for the longest text that it can read, and most texts are far shorter. So it is lowered again for a
few shorter lengths, with the same weights, and each text goes through the shortest that has room for it.
"""

import functools
import zlib
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from neurowire import waiting
from neurowire.arrays import Array
from neurowire.data.kinds.text_rows import TextRows, lengths_of_tokens, tokens_of
from neurowire.data.preparation import EXAMPLES
from neurowire.engine.ops.sources import Source
from neurowire.engine.values import Value, in_order
from neurowire.engine.weights import FlatWeights
from neurowire.model.forward import Forward
from neurowire.network.lowering import Lowered

_STEPS = np.array([8, 10, 12, 14, 16, 20, 24, 28, 32, 40, 48, 64, 80, 96, 128, 160, 192, 224, 256])
_TOKENS_AT_ONCE = 2048  # between two reports of progress
_WORTH_REMEMBERING = 16  # texts, which repay checking that the weights are the same as before
_MOST_REMEMBERED = 100_000  # texts
_TAPES_KEPT = 4
_ROOM_TO_SPARE = 4  # about how many times longer than a usual text the longest may be


def forward_of(lowered: Lowered, wanted: Sequence[Value], weights: FlatWeights) -> Forward:
    """A Forward, and a quicker one if the values come from frozen blocks that read texts."""
    preparation = lowered.preparation
    if not isinstance(preparation, TextRows):
        return Forward(wanted, weights)
    needed = set(in_order(wanted))
    readers = [
        TextReader(lowered, preparation, weights, node, column)
        for node, column in _ends_of_readers(lowered, preparation).items()
        if lowered.signals[node].value in needed
    ]
    return ForwardFromTexts(wanted, weights, readers) if readers else Forward(wanted, weights)


def _ends_of_readers(lowered: Lowered, preparation: TextRows) -> dict[int, int]:
    """Each frozen block that makes a row of numbers from one column's tokens and nothing else, with that column."""
    ends = {}
    for node, signal in lowered.signals.items():
        is_a_row = len(signal.shape) == 1 and signal.shape == signal.value.shape
        feeds = [lowered.signals[wire.source] for wire in lowered.network.wires_into(node) if not wire.delay]
        if not is_a_row or signal.value.learns or not any(feed.length for feed in feeds):
            continue
        values = in_order([signal.value])
        reads = {value.name for value in values if isinstance(value, Source)}
        for column in preparation.texts:
            if reads == {tokens_of(column), lengths_of_tokens(column)}:
                ends[node] = column
    return ends


@functools.lru_cache(maxsize=1)
def _remembered(reader: tuple[object, ...]) -> dict[bytes, Array]:
    """What the latest reader made of each text, by its tokens. It outlasts edits and serves every fold."""
    return {}


class TextReader:
    def __init__(self, lowered: Lowered, preparation: TextRows, weights: FlatWeights, node: int, column: int) -> None:
        self._network = lowered.network
        self._preparation = preparation
        self._weights = weights
        self._node = node
        self._column = column
        self.value = lowered.signals[node].value
        self.stand_in = Source(f"read/{node}", self.value.shape)
        self._forward_for = functools.lru_cache(_TAPES_KEPT)(self._shortened)
        self._whole = Forward([self.value], weights)

    def _shortened(self, steps: int) -> Forward | None:
        """None if its blocks need every step, as a Flatten before some weights does."""
        shorter = Lowered(self._network, self._preparation.with_steps(self._column, steps), batch=1)
        signal = shorter.signals.get(self._node)
        if not signal or signal.value.shape != self.value.shape:
            return None
        fits = all(weight in self._weights.starts for value in in_order([signal.value]) for weight in value.weights)
        return Forward([signal.value], self._weights) if fits else None

    def _identity(self) -> tuple[object, ...]:
        """Equal for two readers that make the same of every text."""
        network = self._network
        nodes = [network[node] for node in sorted(network.upstream([self._node]))]
        blocks = [
            (node.layer, node.silenced, len(network.wires_into(node.id))) for node in nodes if node.layer.takes_wires
        ]
        order = {node.id: place for place, node in enumerate(nodes)}
        wires = [(order[wire.source], order[wire.target]) for node in nodes for wire in network.wires_into(node.id)]
        held = (self._weights[weight] for value in in_order([self.value]) for weight in value.weights)
        return repr(blocks), *wires, *(zlib.crc32(array.data) for array in held)

    def reading(self, data: Mapping[str, Array], rows: Array, features: Array) -> Iterator[None]:
        """Fills those rows of `features`, and yields after each short slice of the work."""
        ids = data[tokens_of(self._column)]
        lengths = data[lengths_of_tokens(self._column)]
        counts = lengths[rows, 0].astype(int)
        keys = [ids[row, :count].tobytes() for row, count in zip(rows.tolist(), counts.tolist(), strict=True)]
        known = _remembered(self._identity()) if len(rows) >= _WORTH_REMEMBERING else {}
        if len(known) > _MOST_REMEMBERED:
            known.clear()
        new = np.array(list({key: place for place, key in enumerate(keys) if key not in known}.values()), int)
        rooms = np.minimum(_STEPS[np.searchsorted(_STEPS, counts[new])], ids.shape[1])
        done = 0
        for steps in np.unique(rooms).tolist():
            forward = self._forward_for(steps)
            alike = new[rooms == steps]
            batch = (forward or self._whole).usual_batch
            stride = max(1, _TOKENS_AT_ONCE // steps // batch) * batch
            for some in np.split(alike, range(stride, len(alike), stride)):
                share = done / rooms.sum()
                done += steps * len(some)
                arrays = {
                    tokens_of(self._column): ids[rows[some], : steps if forward else None],
                    lengths_of_tokens(self._column): lengths[rows[some]],
                }
                with waiting.stage(share, done / rooms.sum()):
                    (made,) = (forward or self._whole)(arrays)
                known.update(zip((keys[place] for place in some), made, strict=True))
                yield
        for row, key in zip(rows.tolist(), keys, strict=True):
            features[row] = known[key]


class ForwardFromTexts(Forward):
    """First it reads the texts, and then it computes the rest from what was read."""

    def __init__(self, wanted: Sequence[Value], weights: FlatWeights, readers: Sequence[TextReader]) -> None:
        super().__init__(wanted, weights, {reader.value: reader.stand_in for reader in readers})
        self._readers = readers
        self.work += sum(value.work for reader in readers for value in in_order([reader.value])) // _ROOM_TO_SPARE

    def in_slices(self, data: Mapping[str, Array], rows: Array) -> Iterator[list[Array] | None]:
        data = dict(data)
        yield from self._reading(data, rows)
        yield from super().in_slices(data, rows)

    def with_texts_read(self, data: Mapping[str, Array]) -> dict[str, Array]:
        """For many calls on the same rows, between which the frozen blocks stay as they are."""
        data = dict(data)
        for _ in self._reading(data, np.arange(len(data[EXAMPLES]))):
            waiting.give_way()
        return data

    def _reading(self, data: dict[str, Array], rows: Array) -> Iterator[None]:
        for reader in (reader for reader in self._readers if reader.stand_in.name not in data):
            features = data[reader.stand_in.name] = np.zeros((len(data[EXAMPLES]), *reader.value.shape), np.float32)
            yield from reader.reading(data, rows, features)
