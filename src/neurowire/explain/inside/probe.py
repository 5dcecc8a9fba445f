"""Reading the engine's values in and around one block."""

import functools
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar, cast

import numpy as np

from neurowire.arrays import Array
from neurowire.data.dataset import Dataset
from neurowire.engine.ops.elementwise import ChannelMask
from neurowire.engine.ops.sources import Source
from neurowire.engine.values import Value, in_order
from neurowire.explain.inside.spelling import Spelling
from neurowire.model.forward import Forward
from neurowire.model.model import Model
from neurowire.network.builder import DATA, Signal
from neurowire.network.graph import Wire
from neurowire.network.lowering import Lowered

Kept = TypeVar("Kept")
COLOURS = "red", "green", "blue"


@dataclass(frozen=True, eq=False)
class Carried:
    """What a block gives, or a wire carries, for one example."""

    name: str
    values: Array  # (*places, channels): a row has no places, a sequence has steps, and a picture has two sides
    channel_names: tuple[str, ...] = ()
    is_data: bool = False  # whether it is the example itself
    tokens: tuple[str, ...] = ()  # the name of each step, if its steps are those of an example's tokens

    @property
    def channels(self) -> int:
        return int(self.values.shape[-1])

    @property
    def places(self) -> tuple[int, ...]:
        return self.values.shape[:-1]

    def channel_name(self, channel: int) -> str:
        if self.channel_names:
            return self.channel_names[channel]
        return self.name if self.channels == 1 else f"{self.name} #{channel + 1}"

    def place_words(self, place: tuple[int, ...]) -> str:
        if len(place) == 2:
            return f"row {place[0] + 1:,}, column {place[1] + 1:,}"
        if not place:
            return ""
        step = f"step {place[0] + 1:,}"
        return f"“{self.tokens[place[0]]}” ({step})" if self.tokens else step


class BlockProbe:
    """It keeps its tapes, so it lasts as long as its model. It belongs to the engine's thread."""

    def __init__(self, model: Model, node: int, data: Dataset | None, shorter: Lowered | None = None) -> None:
        """For a text that does not fill the network, it may read the same network lowered for `shorter` texts."""
        self.model = model
        self.lowered = shorter or model.lowered
        self.node = node
        self.data = data
        self.signal = self.lowered.signals[node]
        self.wires = model.network.wires_into(node)
        self.is_looped = node in self.lowered.looped
        self._ids: Signal | None = None  # of the tokens that reach the block, if any do
        self.spelling: Spelling | None = None
        self._find_the_tokens()
        self._kept: dict[Hashable, Any] = {}

    def _find_the_tokens(self) -> None:
        signals = self.lowered.signals
        for node in sorted(self.model.network.upstream([self.node]) & signals.keys()):
            value = signals[node].value
            source = value.x if isinstance(value, ChannelMask) else value  # it may be silenced
            if isinstance(source, Source) and (spelling := Spelling.of(self.model.preparation, source.name)):
                self._ids = signals[node]
                self.spelling = spelling
                return

    def keep(self, key: Hashable, make: Callable[[], Kept]) -> Kept:
        if key not in self._kept:
            self._kept[key] = make()
        return cast(Kept, self._kept[key])

    @functools.cached_property
    def own_values(self) -> list[Value]:
        """The primitives that the block is made of, in order. In a loop, those of every block and step."""
        signals = self.lowered.signals
        return in_order([self.signal.value], {signals[wire.source].value for wire in self.wires})

    def last(self, primitive: type[Kept]) -> Kept:
        return next(value for value in reversed(self.own_values) if isinstance(value, primitive))

    def forward(self, *values: Value) -> Forward:
        return self.keep(values, lambda: Forward(values, self.model.weights))

    def for_the_engine(self, example: Array) -> dict[str, Array]:
        preparation = self.lowered.preparation
        if self.lowered is not self.model.lowered:
            example = example[: preparation.shape[0]]
        return preparation.for_the_engine(example[None])

    def read(self, example: Array, *values: Value) -> list[Array]:
        distinct = tuple(dict.fromkeys(values))
        results = self.forward(*distinct)(self.for_the_engine(example))
        return [results[distinct.index(value)][0] for value in values]

    @functools.cached_property
    def _whole(self) -> Signal:
        lowered = self.lowered
        return Signal(lowered.examples, slice(0, lowered.examples.shape[-1]), DATA, lowered.length)

    def read_around(self, example: Array, *others: Value) -> dict[Value, Array]:
        """In one pass: the example, what comes into the block, what comes out, and some other values."""
        signals = [self._whole, self.signal, *(self.lowered.signals[wire.source] for wire in self.wires)]
        signals += filter(None, [self._ids])
        wanted = [value for signal in signals for value in (signal.value, signal.length) if value]
        wanted += others
        return dict(zip(wanted, self.read(example, *wanted), strict=True))

    def ids_in(self, found: Mapping[Value, Array]) -> list[int]:
        """The example's tokens, if it is made of them."""
        if not (signal := self._ids):
            return []
        ids: list[int] = found[signal.value].ravel().astype(int).tolist()
        return ids[: int(found[signal.length][0])] if signal.length else ids

    def carried(self, found: Mapping[Value, Array], tokens: tuple[str, ...]) -> tuple[Carried, list[Carried], Carried]:
        """The example as the network gets it, what each wire brings to the block, and what the block gives."""
        lowered = self.lowered
        whole = self._whole

        def of(name: str, signal: Signal, wire: Wire | None = None) -> Carried:
            values = found[signal.value][..., signal.span]
            if self.is_looped and signal is not whole and values.ndim == 2:
                values = values[-2 if wire and wire.delay and len(values) > 1 else -1]
            elif wire and wire.delay:  # there is no earlier step
                values = np.zeros_like(values)
            elif signal.length and values.ndim == 2:
                values = values[: int(found[signal.length][0])]
            if wire and wire.delay:
                name += ", a step ago"
            is_data = signal.bank == DATA
            names = self._column_names(signal) if is_data else ()
            return Carried(name, values, names, is_data, tokens if values.shape[:-1] == (len(tokens),) else ())

        network = self.model.network
        feeds = [of(network[wire.source].name, lowered.signals[wire.source], wire) for wire in self.wires]
        return of("The example", whole), feeds, of(network[self.node].name, self.signal)

    def _column_names(self, signal: Signal) -> tuple[str, ...]:
        preparation = self.model.preparation
        if preparation.shape[2:] == (len(COLOURS),):
            return COLOURS
        has_names = len(preparation.input_names) == preparation.shape[-1]
        return preparation.input_names[signal.span] if has_names else ()

    def sample(self, most: int) -> Array | None:
        """Some rows, spread evenly through those that it trains on."""
        if not self.data or not len(rows := self.data.split.training):
            return None
        return np.asarray(rows[:: max(1, len(rows) // most)][:most])
