"""What excites one channel of a block most: an input that is made up for it, and the real examples."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from neurowire.arrays import Array
from neurowire.data.preparation import EXAMPLES, LENGTHS
from neurowire.engine.ops.activation import Activate
from neurowire.engine.ops.arranging import ChannelSlice
from neurowire.engine.ops.sources import Watched
from neurowire.engine.values import Value, in_order
from neurowire.explain.input_gradients import GradientTape, watching_inputs
from neurowire.explain.inside.block import Position
from neurowire.explain.inside.probe import BlockProbe
from neurowire.explain.inside.receptive_field import bounds, receptive_field
from neurowire.model.forward import Forward
from neurowire.model.model import Model
from neurowire.network.builder import Signal
from neurowire.network.lowering import Lowered

MOST_NUDGES = 60
FEWEST_NUDGES = 15
ASCENT_WORK = 4e9  # multiplications going forward. A larger network takes fewer and longer nudges.
TRAVEL = 2.4  # how far all the nudges together may move an input, as a multiple of its range
SMOOTHED_FROM = 10  # places along a side of the field. In a smaller one, each place matters on its own.
MARGIN = 2  # places, so that the middle of a cropped example sees no padding
WORTH_CROPPING = 4  # times fewer places
SLICE = 0.02  # seconds
BEST_EXAMPLES = 6
MOST_ROWS = 1000
SEARCH_WORK = 2e10  # multiplications that looking through the real examples may take
SLICE_WORK = 1e8
USUAL_RANGE = 2  # either side of 0, for inputs of which no examples are known


@dataclass(frozen=True, eq=False)
class Favourite:
    values: Array  # as the network gets them
    field: Array  # the part of them that the channel sees, at the place where it is excited
    strength: float  # what the block gives there
    row: int | None = None  # if it is a real example


@dataclass(frozen=True)
class Favourites:
    made_up: Favourite | None = None
    real: tuple[Favourite, ...] = ()
    rows_tried: int = 0
    is_done: bool = False


def search(probe: BlockProbe, channel: int) -> Iterator[Favourites]:
    """On the engine's thread, and with the weights as they are at its start. It yields after each short slice."""
    searcher = probe.keep("searcher", lambda: _FavouriteSearch(probe))
    found = Favourites()
    due = time.perf_counter() + SLICE
    for found in searcher.steps(channel):
        if time.perf_counter() > due:
            yield found
            due = time.perf_counter() + SLICE
    yield replace(found, is_done=True)


class _FavouriteSearch:
    def __init__(self, probe: BlockProbe) -> None:
        self._probe = probe
        model = probe.model
        self._lowered = _only_what_it_sees(model, probe.node)
        self._signal = self._lowered.signals[probe.node]
        shape = self._lowered.examples.shape
        self._arrays = {EXAMPLES: np.zeros((1, *shape), np.float32)}
        if model.preparation.has_lengths:
            self._arrays[LENGTHS] = np.full((1, 1), shape[0], np.float32)
        self._sums = _before_its_activation(self._signal)
        self._tape = GradientTape(model, self._sums, self._arrays, [self._lowered.examples, self._signal.value])

    def steps(self, channel: int) -> Iterator[Favourites]:
        self._tape.take_weights()
        channel += self._signal.span.start
        found = Favourites()
        for made_up in self._ascend(channel):
            found = Favourites(made_up)
            yield found
        for tried, best in self._look_through_the_rows(channel):
            yield replace(found, real=best, rows_tried=tried)

    def _range(self) -> tuple[Array, Array]:
        """The lowest and the highest that each channel of an input may be."""
        probe = self._probe
        preparation = probe.model.preparation
        rows = probe.sample(64)
        examples = probe.data.x[rows] if probe.data and rows is not None else None
        encoded = preparation.encode(preparation.made_up(1, np.random.default_rng(0)) if examples is None else examples)
        if encoded.dtype == np.uint8:
            return np.zeros(1), np.ones(1)
        if examples is None:
            return np.full(1, -USUAL_RANGE), np.full(1, USUAL_RANGE)
        channels = encoded.reshape(-1, encoded.shape[-1])
        return channels.min(axis=0), channels.max(axis=0)

    def _ascend(self, channel: int) -> Iterator[Favourite]:
        """Gradient ascent: start from faint noise, and keep nudging each input the way that raises the middle place."""
        place = _middle_of(self._sums)
        field = receptive_field(self._lowered, self._sums, place)
        is_wide = field.sum() >= SMOOTHED_FROM**field.ndim
        direction = np.zeros(self._sums.shape, np.float32)
        direction[(*place, channel)] = 1
        low, high = self._range()
        random = np.random.default_rng(0)
        x = self._arrays[EXAMPLES][0]
        x[...] = low + (high - low) * random.uniform(0.45, 0.55, x.shape)
        highest = -np.inf
        best = None
        work = sum(value.work for value in in_order([self._sums]))
        nudges = int(np.clip(ASCENT_WORK // work, FEWEST_NUDGES, MOST_NUDGES))
        length = (high - low) * TRAVEL / nudges
        for nudge in range(nudges):
            self._tape.send_back(self._arrays, direction)
            total = self._tape.value(self._sums)[(*place, channel)]
            if best is None or total > highest:
                highest = total
                best = Favourite(x.copy(), field, float(self._tape.value(self._signal.value)[(*place, channel)]))
            yield best
            slope = np.nan_to_num(self._tape.gradient(self._lowered.examples).astype(float), posinf=0, neginf=0)
            if not slope.any():  # nothing that it listens to is firing, so try somewhere else
                x[...] = low + (high - low) * random.random(x.shape)
                continue
            if is_wide and nudge < nudges * 2 // 3:
                slope = _smoothed(slope) * field[..., None]
            # An input that is at its limit takes no part, so that the others get there too.
            slope[((x <= low) & (slope < 0)) | ((x >= high) & (slope > 0))] = 0
            if slope.any():
                x[...] = np.clip(x + length * slope / np.abs(slope[slope != 0]).mean(), low, high)

    def _look_through_the_rows(self, channel: int) -> Iterator[tuple[int, tuple[Favourite, ...]]]:
        probe = self._probe
        lowered = probe.model.lowered
        all_sums = _before_its_activation(probe.signal)
        only = [ChannelSlice(value, slice(channel, channel + 1)) for value in (all_sums, probe.signal.value)]
        forward = Forward([*only, lowered.examples, *filter(None, [probe.signal.length])], self._tape.weights)
        work = forward.work
        rows = probe.sample(int(np.clip(SEARCH_WORK // work, BEST_EXAMPLES, MOST_ROWS)))
        if rows is None or not probe.data:
            return
        at_once = int(np.clip(SLICE_WORK // work, 1, 64))
        best: list[tuple[float, Favourite]] = []
        for start in range(0, len(rows), at_once):
            some = rows[start : start + at_once]
            sums, values, examples, *lengths = forward(probe.model.preparation.for_the_engine(probe.data.x[some]))
            sums = np.nan_to_num(sums[..., 0])
            if lengths and sums.ndim == 2:
                sums[np.arange(sums.shape[1]) >= lengths[0]] = -np.inf
            peaks = sums.reshape(len(some), -1).max(axis=1)
            for number in np.argsort(-peaks)[:BEST_EXAMPLES]:
                if len(best) == BEST_EXAMPLES and peaks[number] <= best[-1][0]:
                    break
                place: Position = tuple(map(int, np.unravel_index(sums[number].argmax(), sums.shape[1:])))
                field = receptive_field(lowered, all_sums, place)
                strength = float(values[number][(*place, 0)])
                best.append((peaks[number], Favourite(examples[number].copy(), field, strength, int(some[number]))))
                best = sorted(best, key=lambda one: -one[0])[:BEST_EXAMPLES]
            yield start + len(some), tuple(favourite for _, favourite in best)


def _only_what_it_sees(model: Model, node: int) -> Lowered:
    """The network for an example only a little larger than the block's field, if that is far less work."""
    whole = watching_inputs(model)
    field = _middle_field(whole, node)
    sides = [min(side, 2 * seen + MARGIN) for side, seen in zip(field.shape, field[bounds(field)].shape, strict=True)]
    if math.prod(sides) * WORTH_CROPPING > field.size:
        return whole
    shape = *sides, model.preparation.shape[-1]
    cropped = Lowered(model.network, model.preparation.model_copy(update={"shape": shape}), 1, Watched(EXAMPLES, shape))
    if node not in cropped.signals or _middle_field(cropped, node).sum() != field.sum():
        return whole
    weights = (weight for value in in_order([cropped.signals[node].value]) for weight in value.weights)
    return cropped if all(weight in model.weights.starts for weight in weights) else whole


def _middle_of(value: Value) -> Position:
    return tuple(side // 2 for side in value.shape[:-1])


def _middle_field(lowered: Lowered, node: int) -> Array:
    sums = _before_its_activation(lowered.signals[node])
    return receptive_field(lowered, sums, _middle_of(sums))


def _before_its_activation(signal: Signal) -> Value:
    """An activation may be flat, as a ReLU is below 0. Its sums always show which way is up."""
    value = signal.value
    return value.x if isinstance(value, Activate) and value.activation not in ("not", "gelu") else value


def _smoothed(slope: Array) -> Array:
    """Each place blended with its neighbours, which makes shapes in place of speckles."""
    for axis in range(slope.ndim - 1):
        along = np.moveaxis(slope, axis, 0)
        edged = np.concatenate([along[:1], along, along[-1:]])
        slope = np.moveaxis((edged[:-2] + 2 * along + edged[2:]) / 4, 0, axis)
    return slope
