"""Many small pictures laid out as one: kernels, what neurons look for, feature maps."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from neurowire.arrays import Array


@dataclass(frozen=True)
class Mosaic:
    """`tiles` (count, height, width) in rows of `columns`, a pixel apart."""

    tiles: Array
    columns: int

    @staticmethod
    def fitted(tiles: Array, aspect: float, together: int = 1) -> "Mosaic":
        """With the columns that make the tiles largest in a box of this width ÷ height, keeping groups in one row."""
        count, height, width = tiles.shape

        def shrinkage(columns: int) -> float:
            return float(max(columns * (width + 1) / aspect, math.ceil(count / columns) * (height + 1)))

        return Mosaic(tiles, min(range(together, count + 1, together), key=shrinkage))

    def image(self) -> Array:
        """NaN between the tiles."""
        count, height, width = self.tiles.shape
        rows = math.ceil(count / self.columns)
        cells = np.full((rows * self.columns, height + 1, width + 1), np.nan, np.float32)
        cells[:count, :height, :width] = self.tiles
        grid = cells.reshape(rows, self.columns, height + 1, width + 1).swapaxes(1, 2)
        return grid.reshape(rows * (height + 1), -1)[:-1, :-1]

    def locate(self, y: int, x: int) -> tuple[int, int, int] | None:
        """The tile, row and column at a pixel of the image."""
        count, height, width = self.tiles.shape
        (down, row) = divmod(y, height + 1)
        (across, column) = divmod(x, width + 1)
        tile = down * self.columns + across
        inside = y >= 0 and 0 <= across < self.columns and tile < count and row < height and column < width
        return (tile, row, column) if inside else None


Kind = Literal["pictures", "kernels", "matrix"]
MOST_PICTURES = 32
MOST_KERNELS = 256
LONGEST_SIDE = 512


@dataclass(frozen=True)
class WeightMap:
    """A block of weights, arranged to be looked at."""

    kind: Kind
    tiles: Array
    channels: int  # tiles for each neuron
    neurons: range  # those shown
    all_neurons: int
    inputs: tuple[int, int]  # channels, or a matrix's columns: shown, and in all
    names: Sequence[str] = ()  # of a matrix's columns, if they are few
    gates: Sequence[str] = ()  # a recurrent layer has a band of rows for each
    across: str = "input"  # what a matrix's columns are

    @staticmethod
    def of(weights: Array, kind: Kind, page: int = 0, names: Sequence[str] = ()) -> "WeightMap":
        """`weights` is (*places, channels, neurons). Only a page of the neurons is copied."""
        count = weights.shape[-1]
        pictured = kind != "matrix"
        sliding = kind == "kernels"
        inputs = weights.shape[2] if pictured else weights.size // count
        shown = min(inputs, 16 if pictured else 2 * LONGEST_SIDE)
        each = max(1, (MOST_KERNELS if sliding else MOST_PICTURES) // shown) if pictured else LONGEST_SIDE
        start = page % math.ceil(count / each) * each
        neurons = range(start, min(count, start + each))
        some = weights[..., neurons.start : neurons.stop]
        if not pictured:
            matrix = some.reshape(inputs, len(neurons))[:shown].T[None].copy()
            return WeightMap("matrix", matrix, 1, neurons, count, (shown, inputs), names)
        tiles = some[:, :, :shown].transpose(3, 2, 0, 1).copy().reshape(-1, *weights.shape[:2])
        return WeightMap(kind, tiles, shown, neurons, count, (shown, inputs))

    @property
    def limit(self) -> float:
        """The colour scale runs from minus this to plus this. The largest few weights would wash the rest out."""
        sizes = np.abs(self.tiles).ravel()
        sample = sizes[:: max(1, len(sizes) // 4096) | 1]
        rank = len(sample) - 1 - len(sample) // 300
        return float(np.partition(sample, rank)[rank] or sizes.max() or 1)

    @property
    def extent(self) -> str:
        """Which of the weights are shown."""
        noun = "Filters" if self.kind == "kernels" else "Neurons"
        (shown, inputs) = self.inputs
        if self.gates and len(self.neurons) == self.all_neurons:
            return f"From the top: {', '.join(self.gates)}"
        noun = "Rows" if self.gates else noun
        words = f"{noun} {self.neurons.start + 1:,}–{self.neurons.stop:,} of {self.all_neurons:,}"
        if self.all_neurons == 1 and shown == inputs:
            return ""
        if shown < inputs:
            return f"{words}, first {shown:,} of {inputs:,} {'inputs' if self.kind == 'matrix' else 'channels'}"
        return f"{words}, each with {self.channels} channels" if self.channels > 1 else words

    def describe(self, tile: int, row: int, column: int) -> str:
        value = f"{self.tiles[tile, row, column]:+.4f}".replace("-", "−")
        if self.kind == "matrix":
            source = self.names[column] if self.names else f"input {column + 1}"
            gate, neuron = divmod(self.neurons[row], self.all_neurons // max(1, len(self.gates)))
            band = f", {self.gates[gate]}" if self.gates else ""
            return f"Neuron {neuron + 1}{band}, {source}: {value}"
        neuron, channel = divmod(tile, self.channels)
        who = f"{'Filter' if self.kind == 'kernels' else 'Neuron'} {self.neurons[neuron] + 1}"
        source = f", channel {channel + 1}" if self.channels > 1 else ""
        return f"{who}{source}, row {row + 1}, column {column + 1}: {value}"


def as_rgb(examples: Array) -> Array:
    """(rows, height, width[, channels]) as bytes to look at. Strokes on a blank ground become ink on paper."""
    pictures = examples if examples.ndim == 4 else examples[..., None]
    if pictures.dtype != np.uint8:
        lowest = pictures.min(axis=(1, 2, 3), keepdims=True)
        spread = np.ptp(pictures, axis=(1, 2, 3), keepdims=True)
        pictures = ((pictures - lowest) * (255 / np.where(spread, spread, 1))).astype(np.uint8)
    if pictures.shape[3] != 3:
        grey = pictures[..., :1]
        pictures = np.where((grey < 2).mean(axis=(1, 2, 3), keepdims=True) >= 0.5, 255 - grey, grey)
    return np.broadcast_to(pictures, (*pictures.shape[:3], 3))
