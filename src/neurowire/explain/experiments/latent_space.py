"""An autoencoder that squeezes each example into two numbers: its map of real examples, and new ones made from it.

The blocks up to those two numbers are the *encoder*, and the blocks after them are the *decoder*.
"""

from dataclasses import dataclass

import numpy as np

from neurowire.arrays import Array
from neurowire.data.dataset import Dataset
from neurowire.engine.ops.sources import Source
from neurowire.engine.values import in_order
from neurowire.explain.representations import groups_of
from neurowire.model.forward import Forward
from neurowire.model.model import Model
from neurowire.network.lowering import Lowered

Spot = tuple[float, float]  # on the map, as shares of its width and of its height. So it stays in sight in training
MIDDLE: Spot = 0.5, 0.5
MOST_ROWS = 1000
_FEWEST_ROWS = 32
_WORK = 1e9  # multiplications, for one map
_STRAYS = 0.5  # percent of the examples, at each edge, that may fall off the map
_MARGIN = 0.06
_CODE = Source("code", (2,))


def bottleneck(lowered: Lowered) -> int | None:
    """The first block of two numbers through which everything must pass, in a network that rebuilds its input."""
    if lowered.blocker or len(lowered.answers) != 1 or lowered.answers[0].target.is_in_the_data:
        return None
    rebuilt = lowered.answers[0].value
    for node, signal in lowered.signals.items():
        is_hidden = signal.value not in (lowered.examples, rebuilt)
        if is_hidden and signal.value.shape == _CODE.shape:
            decoder = in_order([rebuilt], instead={signal.value: _CODE})
            if lowered.examples not in decoder:
                return node
    return None


@dataclass(frozen=True, eq=False)
class LatentMap:
    rows: Array  # in the data set
    codes: Array  # (rows, 2): the encoder's two numbers for each
    groups: Array  # each row's place in `names`
    names: list[str]  # of the kinds of example, such as the ten digits. With none known, there is one, and it is ""
    low: Array  # the two numbers at the map's bottom left corner
    high: Array  # and at its top right

    @classmethod
    def of(cls, rows: Array, codes: Array, groups: Array, names: list[str]) -> "LatentMap":
        low, high = np.percentile(codes, [_STRAYS, 100 - _STRAYS], axis=0)
        margin = np.where(high - low > 1e-4 * (1 + np.abs(high)), _MARGIN * (high - low), 1 + np.abs(high))
        return cls(rows, codes, groups, names, low - margin, high + margin)

    def code_at(self, spot: Spot) -> Array:
        return np.asarray(self.low + np.array(spot) * (self.high - self.low))

    def spot_of(self, code: Array) -> Spot:
        """The nearest that is on the map."""
        across, up = ((code - self.low) / (self.high - self.low)).clip(0, 1).tolist()
        return across, up

    def hearts(self) -> dict[int, Array]:
        """For each group, the code around which the others in it crowd most closely.

        An average would not do: that of a curved or divided group may lie among another group's examples.
        """
        found = {}
        for group in np.unique(self.groups).tolist():
            codes = self.codes[self.groups == group]
            spots = codes / (self.high - self.low)
            distances = np.linalg.norm(spots[:, None] - spots[None], axis=2)
            found[group] = codes[np.median(distances, axis=1).argmin()]
        return found


@dataclass(frozen=True, eq=False)
class NewExample:
    code: Array  # the two numbers that it was made from
    example: Array
    closest: Array  # of the real examples on the map, the one that is most like it
    closest_kind: str
    differences: int  # how many of its values differ from that one's by more than half of their range


class TwoHalves:
    """The encoder and the decoder, to be run apart. They read the model's weights as those are at each call."""

    def __init__(self, model: Model, data: Dataset, rows: Array, node: int) -> None:
        """`node` is the `bottleneck`, and the map is of some of the `rows`."""
        self._preparation = model.preparation
        self._answer = model.lowered.answers[0]
        code = model.lowered.signals[node].value
        self._encoder = Forward([code], model.weights)
        self._decoder = Forward([self._answer.value], model.weights, instead={code: _CODE})
        count = int(np.clip(_WORK / self._encoder.work, _FEWEST_ROWS, MOST_ROWS))
        self._rows = rows[:: -(-len(rows) // count)]
        self._examples = data.x[self._rows]
        self._groups, self._names = groups_of(self._rows, self._answer.target, data)

    def latent_map(self) -> LatentMap:
        (codes,) = self._encoder(self._preparation.for_the_engine(self._examples))
        return LatentMap.of(self._rows, np.nan_to_num(codes).clip(-1e6, 1e6), self._groups, self._names)

    def new_example(self, code: Array) -> NewExample:
        (neurons,) = self._decoder({_CODE.name: code[None].astype(np.float32)})
        numbers = np.nan_to_num(self._answer.decode(neurons)[0])
        example = self._preparation.as_given(numbers.reshape(self._preparation.shape))

        gaps = self._examples.reshape(len(self._rows), -1).astype(np.float32) - example.ravel()
        place = int(np.einsum("ij,ij->i", gaps, gaps).argmin())
        closest = self._examples[place].reshape(example.shape)
        differences = int(np.count_nonzero(np.abs(gaps[place]) > np.ptp(closest) / 2))
        return NewExample(code, example, closest, self._names[self._groups[place]], differences)
