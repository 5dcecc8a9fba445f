"""Inside an Attention block: where each step looks in each head, and why."""

import math
from typing import NamedTuple, cast

import numpy as np

from neurowire.arrays import Array
from neurowire.engine.ops.arranging import Place, Reshaped
from neurowire.engine.ops.attention import Attention
from neurowire.engine.values import Value, in_order
from neurowire.explain.attention import heads_among, values_of
from neurowire.explain.inside import answers
from neurowire.explain.inside.block import BlockNumbers, Occasion, Position, SumLine
from neurowire.explain.inside.probe import Carried
from neurowire.explain.inside.softmax import LARGEST_POWER
from neurowire.network.layers import MultiHeadAttention

SHORT = 16  # steps. In a longer sequence most shares are tiny, so each is shaded against the largest in its row.
OVERVIEW_SIDE = 256
THUMBNAIL_SIDE = 64


class PatchGrid(NamedTuple):
    """How a picture was laid out as a sequence, row by row."""

    shape: tuple[int, int]
    first: int  # the step of the top left patch. Any before it were added.

    def cell(self, step: int) -> tuple[int, int] | None:
        number = step - self.first
        return divmod(number, self.shape[1]) if 0 <= number < math.prod(self.shape) else None

    def step(self, row: int, column: int) -> int:
        return self.first + row * self.shape[1] + column

    def laid_out(self, steps: Array) -> Array:
        return steps[self.first :][: math.prod(self.shape)].reshape(self.shape)

    def name(self, step: int) -> str:
        cell = self.cell(step)
        return f"patch {cell[0] + 1}, {cell[1] + 1}" if cell else "the extra step"


class AttentionNumbers(BlockNumbers):
    """Its channels are its heads. The step that looks is the query, and a step that it looks at is a key."""

    def also_wanted(self) -> list[Value]:
        self._attention = self.probe.last(Attention)
        self._answer = answers.answer_after(self.probe)
        return [*values_of(self._attention), *([self._answer.value] if self._answer else [])]

    def read_more(self, occasion: Occasion) -> None:
        self.layer = cast(MultiHeadAttention, self.node.layer)
        self.heads = heads_among(self._attention, self.found)
        self.shares = np.nan_to_num(self.heads.weights, copy=False)  # (heads, queries, keys)
        self.steps: int = self.shares.shape[1]
        self.grid = self.probe.keep("patches", lambda: _patch_grid(self._attention))
        self.names = self.output.tokens or tuple(
            self.grid.name(step) if self.grid else f"step {step + 1:,}" for step in range(self.steps)
        )
        largest = self.shares.max(axis=-1)
        self._largest = Carried(self.node.name, largest.T, tokens=self.output.tokens)
        shaded = self.shares if self.is_short else self.shares / largest[..., None].clip(1e-30)
        overviews = _shrunk(shaded, OVERVIEW_SIDE)
        self.overviews = self._masked(overviews)
        self.thumbnails = self._masked(_shrunk(overviews, THUMBNAIL_SIDE))
        self.answer = None
        if answer := self._answer:
            self.answer = answers.compare(self.probe, answer, occasion.example, self.found[answer.value])

    def _masked(self, squares: Array) -> Array:
        """With NaN where a step may not look."""
        return np.where(np.tri(squares.shape[-1], dtype=bool), squares, np.nan) if self.layer.causal else squares

    @property
    def maps(self) -> Carried:
        return self._largest

    @property
    def is_short(self) -> bool:
        return self.steps <= SHORT

    @property
    def noun(self) -> str:
        """For one of its steps."""
        spelling = self.probe.spelling
        return spelling.noun if spelling and self.output.tokens else "patch" if self.grid else "step"

    def quoted(self, step: int) -> str:
        return f"“{self.names[step]}”" if self.output.tokens else self.names[step]

    def strongest(self, channel: int) -> tuple[Position, int]:
        """The last step, since the next token is predicted from that. Of a picture, the middle."""
        if self.grid:
            rows, columns = self.grid.shape
            return (self.grid.step(rows // 2, columns // 2),), channel
        return (self.steps - 1,), channel

    def seen_by(self, query: int) -> int:
        """How many steps it may look at, from the first."""
        return query + 1 if self.layer.causal else self.steps

    def best_keys(self, head: int, query: int, most: int) -> list[int]:
        """Those with the largest shares, in their own order."""
        shares = self.shares[head, query, : self.seen_by(query)]
        return sorted(np.argsort(-shares, kind="stable")[:most].tolist())

    def products(self, head: int, query: int, key: int) -> Array:
        """A row for each of the head's channels: the query's number, the key's, and their product."""
        asked = self.heads.queries[head, query]
        offered = self.heads.keys[head, key]
        return np.column_stack([asked, offered, asked * offered])

    def scoring(self, head: int, query: int, key: int) -> list[SumLine]:
        products = self.products(head, query, key)[:, 2]
        return [
            SumLine("", f"all {len(products):,} products", float(products.sum())),
            SumLine("÷", f"the square root of {len(products):,}", math.sqrt(len(products))),
            SumLine("=", "its score", float(self.heads.scores[head, query, key])),
        ]

    def sharing(self, head: int, query: int, key: int) -> list[SumLine]:
        """The softmax, for a key that the query may see."""
        scores = self.heads.scores[head, query, : self.seen_by(query)].astype(float)
        is_too_large = abs(scores.max()) > LARGEST_POWER
        powers = np.exp(scores - scores.max() if is_too_large else scores)
        return [
            SumLine("", "e to (its score − the best)" if is_too_large else "e to its score", float(powers[key])),
            SumLine("÷", f"the total for all {len(scores):,}", float(powers.sum())),
            SumLine("=", "its share", float(self.shares[head, query, key])),
        ]

    def taking(self, head: int, query: int, key: int) -> Array:
        """A row for each channel: the key's value, its share of that, what the others give, and the engine's result."""
        parts = self.shares[head, query, :, None] * self.heads.values[head]
        others = np.delete(parts, key, axis=0).sum(axis=0)
        return np.column_stack([self.heads.values[head, key], parts[key], others, self.heads.results[head, query]])


def _shrunk(squares: Array, most: int) -> Array:
    """Each cell keeps the largest of those that it stands for."""
    side = squares.shape[-1]
    if side <= most:
        return squares
    starts = np.arange(most) * side // most
    return np.maximum.reduceat(np.maximum.reduceat(squares, starts, axis=1), starts, axis=2)


def _patch_grid(attention: Attention) -> PatchGrid | None:
    """If its steps are the places of a picture, perhaps with a few more."""
    before = in_order([attention])
    for value in reversed(before):
        if isinstance(value, Reshaped) and len(value.x.shape) == 3:
            rows, columns, channels = value.x.shape
            paddings = [one for one in before if isinstance(one, Place) and len(one.shape) == 2]
            added = sum(one.shape[0] - one.parts[0][0].shape[0] for one in paddings if one.parts)
            first = sum(one.parts[0][1][0] for one in paddings if one.parts)
            is_whole = value.shape == (rows * columns, channels) and attention.count == rows * columns + added
            return PatchGrid((rows, columns), first) if is_whole else None
    return None
