"""What can be said of any block: what comes in, and what comes out."""

import bisect
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from neurowire.arrays import Array
from neurowire.engine.ops.windows import span
from neurowire.engine.values import Value
from neurowire.explain.inside.probe import BlockProbe, Carried
from neurowire.explain.inside.receptive_field import receptive_field
from neurowire.network.parameters import Owner

Position = tuple[int, ...]  # a picture's row and column, a sequence's step, or nothing for a row of numbers


class SumLine(NamedTuple):
    """A line of arithmetic, as it would be set out on paper."""

    sign: str  # what is done with its value: one of + − × ÷ =, or nothing at a fresh start
    words: str
    value: float


class HandWeight(NamedTuple):
    """One weight, and what it takes to set it by hand."""

    owner: Owner
    place: int  # among its owner's
    value: float


@dataclass(frozen=True)
class Patch:
    """Some neighbouring places in one channel of what comes in. It may hang over the edge, where there is padding."""

    channel: int
    start: Position
    size: Position
    dilation: int = 1
    feed: int | None = None  # which of the block's `inputs`, unless it is all of them

    @staticmethod
    def single(place: Position, channel: int, feed: int | None = None) -> "Patch":
        return Patch(channel, place, (1,) * len(place), feed=feed)

    @property
    def extent(self) -> Position:
        """How far it reaches along each axis, with its gaps."""
        return tuple(span(size, self.dilation) for size in self.size)

    def within(self, values: Array) -> Array:
        """Its numbers in every channel, with 0 where it hangs over the edge."""
        for axis, (start, size) in enumerate(zip(self.start, self.size, strict=True)):
            places = start + self.dilation * np.arange(size)
            outside = (places < 0) | (places >= values.shape[axis])
            values = values.take(places, axis, mode="clip")
            np.moveaxis(values, axis, 0)[outside] = 0
        return values


@dataclass(frozen=True)
class Peek:
    """A request to look inside a block."""

    node: int
    read: Callable[["Occasion"], "BlockNumbers"]
    channel: int = 0  # for a block whose weights are too many to copy them all
    draw: int = 0  # for a block that uses chance: how many steps ahead to draw
    at: int | None = None  # for a block that shows one step of a sequence: which, if not the last

    def answer(self, probe: BlockProbe, example: Array, step: int) -> "BlockNumbers":
        """`step` is how many steps training has taken."""
        return self.read(Occasion(probe, example, self.channel, step + self.draw, self.at))


class Occasion(NamedTuple):
    """Where, and for what, a block's numbers are to be read."""

    probe: BlockProbe
    example: Array
    channel: int
    step: int
    at: int | None


class BlockNumbers:
    """It is made on the engine's thread, and holds copies, so that any thread may then ask it about any place."""

    def __init__(self, occasion: Occasion) -> None:
        probe = occasion.probe
        self.probe = probe  # whose graph any thread may follow, but whose tapes only the engine's may run
        self.node = probe.model.network[probe.node]
        self.given_example = occasion.example
        self.found = probe.read_around(occasion.example, *self.also_wanted())
        self.ids = probe.ids_in(self.found)
        self.tokens = tuple(map(probe.spelling.name, self.ids)) if probe.spelling else ()
        self.example, self.feeds, self.output = probe.carried(self.found, self.tokens)
        self.inputs = self.shown_inputs()
        self.read_more(occasion)

    def also_wanted(self) -> list[Value]:
        """Values to be `found` in the same pass, which for a large network is slow."""
        return []

    def read_more(self, occasion: Occasion) -> None:
        """Whatever else this kind of block needs from the engine."""

    def shown_inputs(self) -> list[Carried]:
        """The wires side by side, as most blocks take them, if they fit so."""
        feeds = self.feeds
        if len(feeds) < 2 or len({feed.places for feed in feeds}) > 1:
            return feeds
        names = tuple(feed.channel_name(channel) for feed in feeds for channel in range(feed.channels))
        values = np.concatenate([feed.values for feed in feeds], axis=-1)
        return [Carried(f"{len(feeds)} wires", values, names, tokens=feeds[0].tokens)]

    @property
    def maps(self) -> Carried:
        """The values among which a place and a channel are chosen."""
        return self.output

    def given(self, place: Position, channel: int) -> float:
        return float(self.inputs[0].values[(*place, channel)])

    def result(self, place: Position, channel: int) -> float:
        return float(self.output.values[(*place, channel)])

    def patch(self, place: Position, channel: int) -> Patch | None:
        """The part of what comes in that makes one number of what comes out, if that is known."""
        return None

    def follow(self, place: Position, source: int, channel: int) -> tuple[Position, int] | None:
        """The reverse: the place and channel that come out of a number that comes in. `channel` is the one in view."""
        sides = self.maps.places
        origin = (0,) * len(sides)
        if len(place) != len(sides) or self.patch(origin, channel) is None:
            return None
        if not place:
            return (), source

        def nearest(axis: int) -> int:
            def middle(stop: int) -> float:
                patch = self.patch((*origin[:axis], stop, *origin[axis + 1 :]), channel)
                assert patch
                return patch.start[axis] + (patch.extent[axis] - 1) / 2

            after = bisect.bisect_left(range(sides[axis] - 1), float(place[axis]), key=middle)
            return min(after, max(0, after - 1), key=lambda stop: abs(middle(stop) - place[axis]))

        return tuple(map(nearest, range(len(sides)))), channel

    def field(self, place: Position, channel: int) -> Array:
        """Which of the example's places that number can see."""
        return self._field_of(self.probe.signal.value, place)

    def _field_of(self, value: Value, places: tuple[int | slice, ...]) -> Array:
        return receptive_field(self.probe.lowered, value, places)[: len(self.example.values)]

    def strongest(self, channel: int) -> tuple[Position, int]:
        """A good place to start looking: a channel's largest value, or the largest in a row of numbers."""
        values = np.nan_to_num(self.maps.values)
        if values.ndim == 1:
            return (), int(values.argmax())
        return tuple(map(int, np.unravel_index(values[..., channel].argmax(), values.shape[:-1]))), channel

    def working(self, place: Position, channel: int) -> list[SumLine]:
        """How that number is made. The last line is the engine's result."""
        return [SumLine("", "comes out", self.result(place, channel))]


class NumberByNumber(BlockNumbers):
    """A block that gives one number for each that it gets, in the same place."""

    def patch(self, place: Position, channel: int) -> Patch:
        return Patch.single(place, channel)

    def follow(self, place: Position, source: int, channel: int) -> tuple[Position, int] | None:
        return super().follow(place, source, source)


def weights_of(probe: BlockProbe, name: str | None) -> Array:
    """A copy of one of the block's own arrays. With no name, its neurons' biases."""
    return probe.model[probe.node, name].copy()
