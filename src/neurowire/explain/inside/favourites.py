"""What excites one channel of a block most: an input that is made up for it, and the real examples."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from neurowire.arrays import Array
from neurowire.data.preparation import EXAMPLES, LENGTHS
from neurowire.engine.ops.activation import Activate
from neurowire.engine.values import Value
from neurowire.explain.input_gradients import GradientTape, watching_inputs
from neurowire.explain.inside.block import Position
from neurowire.explain.inside.probe import BlockProbe
from neurowire.explain.inside.receptive_field import receptive_field
from neurowire.model.forward import Forward
from neurowire.network.builder import Signal

MOST_NUDGES = 60
FEWEST_NUDGES = 15
ASCENT_WORK = 4e9  # multiplications going forward. A larger network takes fewer and longer nudges.
TRAVEL = 2.4  # how far all the nudges together may move an input, as a multiple of its range
SMOOTHED_FROM = 10  # places along a side of the field. In a smaller one, each place matters on its own.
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
        self._lowered = watching_inputs(model)
        self._signal = self._lowered.signals[probe.node]
        shape = model.preparation.shape
        self._arrays = {EXAMPLES: np.zeros((1, *shape), np.float32)}
        if model.preparation.has_lengths:
            self._arrays[LENGTHS] = np.full((1, 1), shape[0], np.float32)
        self._sums = _before_its_activation(self._signal)
        self._tape = GradientTape(model, self._sums, self._arrays, [self._lowered.examples, self._signal.value])
        wanted = self._sums, self._signal.value, self._lowered.examples, self._signal.length
        self._wanted = [value for value in wanted if value]
        self._forward = Forward(list(dict.fromkeys(self._wanted)), self._tape.weights)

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
        place = tuple(side // 2 for side in self._sums.shape[:-1])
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
        nudges = int(np.clip(ASCENT_WORK // self._forward.work, FEWEST_NUDGES, MOST_NUDGES))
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
        work = self._forward.work
        rows = probe.sample(int(np.clip(SEARCH_WORK // work, BEST_EXAMPLES, MOST_ROWS)))
        if rows is None or not probe.data:
            return
        at_once = int(np.clip(SLICE_WORK // work, 1, 64))
        best: list[tuple[float, Favourite]] = []
        for start in range(0, len(rows), at_once):
            some = rows[start : start + at_once]
            results = self._forward(probe.model.preparation.for_the_engine(probe.data.x[some]))
            found = dict(zip(self._forward.wanted, results, strict=True))
            sums, values, examples, *lengths = (found[value] for value in self._wanted)
            sums = np.nan_to_num(sums[..., channel])
            if lengths and sums.ndim == 2:
                sums[np.arange(sums.shape[1]) >= lengths[0]] = -np.inf
            peaks = sums.reshape(len(some), -1).max(axis=1)
            for number in np.argsort(-peaks)[:BEST_EXAMPLES]:
                if len(best) == BEST_EXAMPLES and peaks[number] <= best[-1][0]:
                    break
                place: Position = tuple(map(int, np.unravel_index(sums[number].argmax(), sums.shape[1:])))
                field = receptive_field(self._lowered, self._sums, place)
                strength = float(values[number][(*place, channel)])
                best.append((peaks[number], Favourite(examples[number].copy(), field, strength, int(some[number]))))
                best = sorted(best, key=lambda one: -one[0])[:BEST_EXAMPLES]
            yield start + len(some), tuple(favourite for _, favourite in best)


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
