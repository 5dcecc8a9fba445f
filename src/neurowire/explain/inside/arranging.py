"""Inside the blocks that add numbers up, or only move them about."""

import math
from typing import cast

import numpy as np

from neurowire.explain.inside.block import BlockNumbers, NumberByNumber, Occasion, Patch, Position, SumLine
from neurowire.explain.inside.probe import Carried
from neurowire.network.layers import UpSampling2D, ZeroPadding2D

MOST_WIRES_LISTED = 6


class InputNumbers(BlockNumbers):
    def read_more(self, occasion: Occasion) -> None:
        preparation = self._preparation = occasion.probe.model.preparation
        self._first = occasion.probe.signal.span.start
        example = occasion.example
        self._given = example.reshape(preparation.shape) if example.size == math.prod(preparation.shape) else example
        is_bytes = preparation.encode(example[None]).dtype == np.uint8
        self._units = (np.array(255), np.array(0)) if is_bytes else preparation.undo_encoding()

    def working(self, place: Position, channel: int) -> list[SumLine]:
        preparation = self._preparation
        result = SumLine("", "the network gets", self.result(place, channel))
        if self.output.tokens:
            return [result._replace(words=f"“{self.output.tokens[place[0]]}” has the id", value=self.ids[place[0]])]
        number = self._first + channel
        column = preparation.input_columns[number]
        if self._units is None or self._given.ndim != len(place) + 1 or column >= self._given.shape[-1]:
            return [result]
        given = self._given[(*place, column)].item()
        scale, offset = (np.broadcast_to(one, preparation.shape[-1])[number].item() for one in self._units)
        is_only_scaled = math.isclose((given - offset) / scale, result.value, rel_tol=1e-3, abs_tol=1e-4)
        if preparation.column_kind(column) != "number" or not is_only_scaled:  # a wild value is pulled in, for one
            return [result._replace(words=f"{preparation.words(column, given)} becomes")]
        shift = [SumLine("−", "its centre", offset)] if offset else []
        return [SumLine("", "in the data", given), *shift, SumLine("÷", "its scale", scale), result._replace(sign="=")]


class AddNumbers(NumberByNumber):
    def shown_inputs(self) -> list[Carried]:
        return self.feeds

    def working(self, place: Position, channel: int) -> list[SumLine]:
        spot = Patch.single(place, channel)
        lines = [SumLine("+", feed.name, spot.within(feed.values)[..., channel].item()) for feed in self.feeds]
        if others := lines[MOST_WIRES_LISTED:]:
            lines[MOST_WIRES_LISTED:] = [SumLine("+", "the other wires", sum(line.value for line in others))]
        return [lines[0]._replace(sign=""), *lines[1:], SumLine("=", "comes out", self.result(place, channel))]


class _Copying(BlockNumbers):
    """Each number that comes out is a copy of one that came in."""

    def working(self, place: Position, channel: int) -> list[SumLine]:
        result = self.result(place, channel)
        patch = self.patch(place, channel)
        if patch is None:
            return [SumLine("", "the border", result)]
        feed = self.inputs[patch.feed or 0]
        source = SumLine("", feed.channel_name(patch.channel), patch.within(feed.values)[..., patch.channel].item())
        return [source, SumLine("=", "comes out unchanged", result)]


class ConcatenateNumbers(_Copying):
    def shown_inputs(self) -> list[Carried]:
        return self.feeds if self.output.places else super().shown_inputs()

    def patch(self, place: Position, channel: int) -> Patch:
        feed = 0
        while channel >= self.inputs[feed].channels:
            channel -= self.inputs[feed].channels
            feed += 1
        return Patch.single(place, channel, feed)


class ReshapeNumbers(_Copying):
    def patch(self, place: Position, channel: int) -> Patch | None:
        number = np.ravel_multi_index((*place, channel), self.output.values.shape)
        values = self.inputs[0].values
        if number >= values.size:  # a short sequence is filled out with zeros
            return None
        *start, source = map(int, np.unravel_index(number, values.shape))
        return Patch.single(tuple(start), source)

    def follow(self, place: Position, source: int, channel: int) -> tuple[Position, int]:
        number = np.ravel_multi_index((*place, source), self.inputs[0].values.shape)
        *end, channel = map(int, np.unravel_index(number, self.output.values.shape))
        return tuple(end), channel


class PaddingNumbers(_Copying):
    @property
    def _corner(self) -> list[int]:
        return [before for before, _ in cast(ZeroPadding2D, self.node.layer).borders]

    def follow(self, place: Position, source: int, channel: int) -> tuple[Position, int]:
        return tuple(at + before for at, before in zip(place, self._corner, strict=True)), channel

    def patch(self, place: Position, channel: int) -> Patch | None:
        start = tuple(at - before for at, before in zip(place, self._corner, strict=True))
        is_inside = all(0 <= at < side for at, side in zip(start, self.inputs[0].places, strict=True))
        return Patch.single(start, channel) if is_inside else None


class UpsamplingNumbers(_Copying):
    def patch(self, place: Position, channel: int) -> Patch:
        times = cast(UpSampling2D, self.node.layer).size
        return Patch.single(tuple(at // times for at in place), channel)
