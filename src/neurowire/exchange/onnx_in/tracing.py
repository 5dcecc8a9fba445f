"""Following each number through an ONNX graph.

Exporters wrap every layer in transposes, reshapes and slices. Rather than recognise each habit, those operators are
run on tags in place of numbers. A tag says which block made the number, for which example, and where it is among that
block's numbers, channels last. When a real layer is reached, its input's tags show what it reads, and in what order.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from neurowire.arrays import Array
from neurowire.errors import DataError
from neurowire.network.layer import Layer
from neurowire.network.layers import Activation, Concatenate, Dense, Flatten, Input, Output, Rescaling, Reshape

BLOCK, EXAMPLE = 2**48, 2**32  # a tag is block × the first + example × the second + place
MOST_NUMBERS = 2**27  # in one value
Shape = tuple[int, ...]


class Unsupported(Exception):
    """Its words follow the operator's name."""


class Misarranged(DataError):
    """It may yet be followed if the input has its channels at the other end."""

    def __init__(
        self, message: str = "its output is in an arrangement that Neurowire cannot follow.", progress: int = 10**9
    ) -> None:
        super().__init__(message)
        self.progress = progress


@dataclass(frozen=True, eq=False)
class Traced:
    tags: Array
    is_private: bool = False  # whether nothing else reads its block, which can then absorb what comes next

    @property
    def block(self) -> int:
        return int(self.tags.flat[0] // BLOCK)

    @property
    def places(self) -> Array:
        return self.tags % EXAMPLE

    def of(self, block: int) -> "Traced":
        """The same numbers, in the same arrangement, from another block."""
        return Traced(self.tags % BLOCK + block * BLOCK, True)


@dataclass(frozen=True, eq=False)
class TracedBlock:
    layer: Layer
    sources: tuple[int, ...]
    shape: Shape
    weights: Mapping[str, Array] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def is_like(self, other: "TracedBlock") -> bool:
        if self.layer != other.layer or self.sources != other.sources:
            return False
        return all(np.array_equal(array, other.weights[name], equal_nan=True) for name, array in self.weights.items())


@dataclass(frozen=True, eq=False)
class StepSums:
    """The block `source` @ kernel + bias, at every step."""

    source: int
    kernel: Array
    bias: Array


class Tracer:
    def __init__(self, shape: Shape, channels_first: bool, fixes_length: bool = False) -> None:
        """With `fixes_length` it starts with a Reshape that changes nothing, and refuses any other length."""
        self.batch = shape[0]
        self.blocks = list[TracedBlock]()
        self._last_steps = dict[int, int]()
        start = self.add(Input(), (), (*shape[2:], shape[1]) if channels_first else shape[1:])
        if fixes_length:
            start = self.add(Reshape(target_shape=self.blocks[start].shape), [start], self.blocks[start].shape)
        self.start = Traced(np.moveaxis(self.tags(start), -1, 1) if channels_first else self.tags(start))

    def add(
        self, layer: Layer, sources: Sequence[int], shape: Shape, weights: Mapping[str, Array] | None = None
    ) -> int:
        if math.prod(shape) * self.batch > MOST_NUMBERS or min(shape) < 1 or len(self.blocks) >= 2**15 - 1:
            raise Unsupported("at such a size")
        self.blocks.append(TracedBlock(layer, tuple(sources), tuple(map(int, shape)), weights or {}))
        return len(self.blocks) - 1

    def like(self, block: int, **changes: object) -> int:
        """A changed copy. Whatever is not needed in the end is left out."""
        self.blocks.append(replace(self.blocks[block], **changes))  # type: ignore[arg-type]
        return len(self.blocks) - 1

    def tags(self, block: int) -> Array:
        """(batch, *its shape)."""
        made = self.blocks[block]
        return (block * BLOCK + EXAMPLE * np.arange(self.batch)[:, None] + np.arange(made.size)).reshape(
            self.batch, *made.shape
        )

    def reshaped(self, block: int, shape: Shape) -> int:
        if self.blocks[block].shape == shape:
            return block
        return self.add(Flatten() if len(shape) == 1 else Reshape(target_shape=shape), [block], shape)

    def flat(self, x: Traced) -> Traced:
        return replace(x.of(self.reshaped(x.block, (self.blocks[x.block].size,))), is_private=False)

    def single(self, x: Traced) -> Traced:
        """The same numbers from one block: a recurrent layer's last step if that will do, or several joined."""
        tags = x.tags.copy()
        owners = x.tags // BLOCK
        blocks = [int(owners.flat[0])] if owners.min() == owners.max() else list(dict.fromkeys(owners.ravel().tolist()))
        for place, block in enumerate(blocks):
            made = self.blocks[block]
            if not getattr(made.layer, "return_sequences", False):
                continue
            steps, channels = np.divmod(tags[owners == block] % EXAMPLE, made.shape[-1])
            if (steps == np.where(channels < made.layer.width, made.shape[0] - 1, 0)).all():  # backwards, it ends at 0
                if block not in self._last_steps:
                    self._last_steps[block] = self.like(
                        block, layer=made.layer.changed(return_sequences=False), shape=made.shape[-1:]
                    )
                blocks[place] = self._last_steps[block]
                tags[owners == block] += (blocks[place] - block) * BLOCK - steps * made.shape[-1]
        if len(blocks) == 1:
            return replace(x, tags=tags)
        shapes = [self.blocks[block].shape for block in blocks]
        owners = tags // BLOCK
        if len({shape[:-1] for shape in shapes}) > 1:
            shapes = [(math.prod(shape),) for shape in shapes]
        width = sum(shape[-1] for shape in shapes)
        start = 0
        joined = self.add(Concatenate(), list(map(self.reshaped, blocks, shapes)), (*shapes[0][:-1], width))
        for block, shape in zip(blocks, shapes, strict=True):
            mine = tags[owners == block] % BLOCK
            places, channels = np.divmod(mine % EXAMPLE, shape[-1])
            tags[owners == block] = joined * BLOCK + mine // EXAMPLE * EXAMPLE + places * width + start + channels
            start += shape[-1]
        return Traced(tags)

    def each(self, tags: Array) -> Array:
        """The places that one example reads, from (batch, …) tags of one block. Every example must read the same."""
        own = (
            tags.reshape(self.batch, -1) % BLOCK - EXAMPLE * np.arange(self.batch)[:, None]
            if tags.size % self.batch == 0
            else tags
        )
        if own.ndim != 2 or (own != own[0]).any() or not 0 <= own.min() <= own.max() < EXAMPLE:
            raise Misarranged
        return np.asarray(own[0])

    def whole(self, tags: Array) -> int:
        """A block that gives exactly these: (batch, …, channels)."""
        x = self.single(Traced(tags))
        places = self.each(x.tags)
        made = self.blocks[x.block]
        if len(tags) != self.batch or not np.array_equal(np.sort(places), np.arange(made.size)):
            raise Misarranged
        if (places == np.arange(made.size)).all():
            return self.reshaped(x.block, tags.shape[1:])
        if not (isinstance(made.layer, Dense) and len(made.shape) == 1):
            raise Misarranged
        return self.reshaped(
            self.like(x.block, weights={name: array[..., places] for name, array in made.weights.items()}),
            tags.shape[1:],
        )

    def along(self, x: Traced, axis: int) -> Array | None:
        """The order of the channels, if this axis of a single block's tags runs over all of them at one place."""
        width = self.blocks[x.block].shape[-1]
        tags = np.moveaxis(x.tags, axis, -1)
        rows = tags.reshape(-1, tags.shape[-1])
        channels = rows % EXAMPLE % width
        is_so = (
            np.array_equal(np.sort(channels[0]), np.arange(width))
            and (channels == channels[0]).all()
            and not np.ptp(rows - channels, axis=1).any()
        )
        return channels[0] if is_so else None

    def by_channel(self, x: Traced, arrays: Mapping[str, Array]) -> tuple[Traced, dict[str, Array]]:
        """Arrays that broadcast over `x`, as a number for each of its block's channels, flattened if need be."""
        for _ in range(2):
            width = self.blocks[x.block].shape[-1]
            channels = x.places % width
            found = {name: np.ones(width) for name in arrays}
            for name, array in arrays.items():
                found[name][channels] = np.broadcast_to(array, channels.shape)
            if all((found[name][channels] == array).all() for name, array in arrays.items()):
                return x, found
            x = self.flat(x)
        raise Misarranged

    def dense(self, x: Traced, kernel: Array, bias: Array) -> int:
        """Neurons that read one row of numbers from each example, wherever those are."""
        x = self.flat(x) if len(self.blocks[x.block].shape) == 2 else x
        made = self.blocks[x.block]
        if made.size * len(bias) > MOST_NUMBERS:
            raise Unsupported("at such a size")
        spread = np.zeros((made.size, len(bias)), np.float32)
        if len(np.unique(places := self.each(x.tags))) == len(places):
            spread[places] = kernel
        else:
            np.add.at(spread, places, kernel)
        weights = {"kernel": spread.reshape(*made.shape, -1), "bias": bias}
        return self.add(Dense(units=len(bias), activation="linear"), [x.block], (len(bias),), weights)

    def weighted_sums(self, tags: Array) -> StepSums:
        """(batch, steps, some channels) must be neurons of a Dense layer with no activation, which may be rescaled."""
        x = self.single(Traced(tags))
        made = self.blocks[x.block]
        steps, channels = np.divmod(self.each(x.tags).reshape(tags.shape[1:]), made.shape[-1])
        is_every_step = made.shape[:-1] == (len(steps),) and (np.arange(len(steps)) == steps.T).all()
        if not is_every_step or (channels != channels[0]).any():
            raise Misarranged
        scale = np.ones(made.shape[-1])
        offset = np.zeros(made.shape[-1])
        while isinstance(made.layer, Rescaling):
            offset = offset + scale * made.weights["offset"]
            scale = scale * made.weights["scale"]
            made = self.blocks[made.sources[0]]
        if not isinstance(made.layer, Dense) or made.layer.activation != "linear":
            raise Unsupported("on anything but weighted sums of each step")
        kernel = made.weights["kernel"] * scale
        bias = made.weights["bias"] * scale + offset
        return StepSums(made.sources[0], kernel[:, channels[0]], bias[channels[0]])

    def finish(self, outputs: Sequence[Traced]) -> int:
        """End with an Output that gives these, flattened. It gives their count."""
        try:
            x = self.single(Traced(np.concatenate([one.tags.reshape(self.batch, -1) for one in outputs], axis=1)))
            count = len(places := self.each(x.tags))
            block = (
                x.block
                if np.array_equal(places, np.arange(self.blocks[x.block].size))
                else self.dense(x, np.eye(min(count, 8192), dtype=np.float32), np.zeros(count))
            )
        except (ValueError, Unsupported):
            raise Misarranged from None
        made = self.blocks[block]
        if isinstance(made.layer, Dense) and len(made.shape) == 1:
            self.like(block, layer=Output(activation=made.layer.activation))
        elif isinstance(made.layer, Activation) and len(made.shape) == 1 and made.layer.activation != "leaky_relu":
            self.like(block, layer=Output(activation=made.layer.activation, pass_through=True))
        else:
            self.add(Output(activation="linear", pass_through=True), [block], (count,))
        return count

    def computes_like(self, other: "Tracer") -> bool:
        """Whether the two have found the same layers with the same weights, whatever the shapes between them."""
        return self.needed() == other.needed() and all(
            self.blocks[number].is_like(other.blocks[number]) for number in self.needed()
        )

    def needed(self) -> list[int]:
        """The blocks that lead to the last, in order."""
        found = {len(self.blocks) - 1}
        for number in reversed(range(len(self.blocks))):
            found |= set(self.blocks[number].sources if number in found else ())
        return sorted(found)


@dataclass(frozen=True)
class Use:
    """One use of an operator."""

    tracer: Tracer
    name: str
    inputs: Sequence[Any]  # each a constant, Traced, or None
    options: dict[str, Any]
    version: int

    @property
    def x(self) -> Traced:
        return self.tracer.single(self.inputs[0])

    def constant(self, place: int, default: Any = None) -> Any:
        given = self.inputs[place] if place < len(self.inputs) else None
        if isinstance(given, Traced):
            raise Unsupported("with weights that depend on the data")
        return default if given is None else given
