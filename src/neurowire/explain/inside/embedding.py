"""Inside the blocks that look rows up in a table: an Embedding, with a map of its tokens, and a Position."""

import functools
import weakref
from typing import NamedTuple

import numpy as np

from neurowire.arrays import Array
from neurowire.explain.inside.block import BlockNumbers, NumberByNumber, Occasion, Position, SumLine
from neurowire.explain.inside.probe import BlockProbe, Carried
from neurowire.explain.representations import flattened
from neurowire.model.model import Model

NEIGHBOURS = 40
MOST_REMEMBERED = 64  # neighbourhoods


class Neighbourhood(NamedTuple):
    tokens: list[int]  # one token, and then its neighbours from the nearest
    likeness: Array  # of each to the first: the cosine of the angle between their rows
    points: Array  # (tokens, 2), on a map of these alone
    kept: float  # the share of their variance that this map holds


class TokenAtlas:
    """Which way each token's row points. It holds a copy, so any thread may ask it."""

    points: Array  # (tokens, 2), on a map of them all
    kept: float  # the share of their variance that the map holds

    def __init__(self, table: Array, fingerprint: Array, names: list[str], earlier: "TokenAtlas | None") -> None:
        self.fingerprint = fingerprint
        self.names = names
        with np.errstate(all="ignore"):
            lengths = np.sqrt(np.einsum("ij,ij->i", table, table))
            self._directions = table / lengths[:, None]
        self._directions[~np.isfinite(lengths) | (lengths == 0)] = 0
        self.points, self.kept = flattened(self._directions, earlier.points if earlier else None)
        self._around: dict[int, Neighbourhood] = {}

    def around(self, token: int) -> Neighbourhood:
        if token not in self._around:
            if len(self._around) == MOST_REMEMBERED:
                self._around.clear()
            likeness = self._directions @ self._directions[token]
            nearest = np.argsort(-likeness)[: NEIGHBOURS + 1].tolist()
            tokens = [token, *(other for other in nearest if other != token)][: NEIGHBOURS + 1]
            self._around[token] = Neighbourhood(tokens, likeness[tokens], *flattened(self._directions[tokens]))
        return self._around[token]

    @functools.cached_property
    def _plain_names(self) -> list[str]:
        return [_plain(name) for name in self.names]

    def find(self, words: str) -> int | None:
        """The token that is spelt so, whatever its capitals and spaces, or else the shortest that has that in it."""
        wanted = _plain(words)
        matches = [token for token, name in enumerate(self._plain_names) if wanted in name]

        def distance(token: int) -> tuple[int, bool]:
            return len(self._plain_names[token]), words.strip() not in self.names[token]

        return min(matches, key=distance, default=None)


def _plain(name: str) -> str:
    return (name.strip(" ␣") or name).casefold()


_ATLASES: weakref.WeakKeyDictionary[Model, dict[int, TokenAtlas]] = weakref.WeakKeyDictionary()


def atlas_of(probe: BlockProbe) -> TokenAtlas:
    """It is slow to make for a large table, so it is kept until the weights change."""
    assert probe.spelling
    table = probe.model[probe.node, "embeddings"][: probe.spelling.count]
    fingerprint = table @ np.random.default_rng(0).standard_normal(table.shape[1], np.float32)
    atlases = _ATLASES.setdefault(probe.model, {})
    earlier = atlases.get(probe.node)
    if not earlier or not np.array_equal(fingerprint, earlier.fingerprint, equal_nan=True):
        names = earlier.names if earlier else list(map(probe.spelling.name, range(len(table))))
        atlases[probe.node] = TokenAtlas(table, fingerprint, names, earlier)
    return atlases[probe.node]


class EmbeddingNumbers(BlockNumbers):
    def read_more(self, occasion: Occasion) -> None:
        self.atlas = atlas_of(occasion.probe)

    def strongest(self, channel: int) -> tuple[Position, int]:
        return (len(self.ids) - 1,), channel

    def working(self, place: Position, channel: int) -> list[SumLine]:
        return [
            SumLine("", f"“{self.output.tokens[place[0]]}” has the id", self.ids[place[0]]),
            SumLine("", f"number {channel + 1:,} in that row", self.result(place, channel)),
        ]


class PositionNumbers(NumberByNumber):
    def read_more(self, occasion: Occasion) -> None:
        steps = len(self.output.values)
        rows = occasion.probe.model[self.node.id, "embeddings"][:steps].copy()
        self.added = Carried(self.node.name, rows, tokens=tuple(f"{step + 1:,}" for step in range(steps)))

    def working(self, place: Position, channel: int) -> list[SumLine]:
        return [
            SumLine("", "comes in", self.given(place, channel)),
            SumLine("+", f"learned for step {place[0] + 1:,}", float(self.added.values[(*place, channel)])),
            SumLine("=", "comes out", self.result(place, channel)),
        ]
