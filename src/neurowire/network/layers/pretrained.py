"""Groups of ordinary layers that start from published weights."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Literal

from pydantic import Field

from neurowire.data.published.models import DINOV2, MINILM, RESNET, PublishedModel
from neurowire.network.layer import Layer, Parts
from neurowire.network.layers.activation import Activation
from neurowire.network.layers.attention import Transformer
from neurowire.network.layers.convolution import Conv2D
from neurowire.network.layers.embedding import Embedding, PositionEmbedding
from neurowire.network.layers.merging import Add, Concatenate
from neurowire.network.layers.normalization import BatchNormalization, LayerNormalization, Rescaling
from neurowire.network.layers.padding import Cropping1D, ZeroPadding1D, ZeroPadding2D
from neurowire.network.layers.pooling import GlobalAveragePooling1D, GlobalAveragePooling2D, MaxPool2D
from neurowire.network.layers.reshaping import Flatten, Reshape
from neurowire.network.options import RARE

_NORM = BatchNormalization(trainable=False, epsilon=1e-5)
_CHANNELS: Any = Field(3, ge=1, le=3, description="3 for colour pictures, or 1 for grey ones.")
_PATCHES: Any = Field(12, ge=1, le=64, description="How many patches fit the picture.", json_schema_extra=RARE)
# A block's name, its layer, its weights' name, and the blocks that feed it, unless that is just the one before.
_Block = tuple[str, Layer, str, list[str] | None]


class _Published(Layer):
    published: ClassVar[PublishedModel]

    def _blocks(self) -> Iterator[_Block]:
        raise NotImplementedError

    def parts(self) -> Parts:
        blocks: dict[str, Layer] = {}
        wires: list[tuple[str, str]] = []
        for name, layer, _, sources in self._blocks():
            wires += [(source, name) for source in (list(blocks)[-1:] if sources is None else sources)]
            blocks[name] = layer
        return blocks, wires

    def origins(self) -> Mapping[str, str]:
        return {name: self.published.prefix + saved for name, _, saved, _ in self._blocks() if saved}


def _stacked(transformer: Transformer, depth: int) -> Iterator[_Block]:
    """The parts of so many Transformers in a row, since a group cannot hold groups."""
    layers, wires = transformer.parts()
    for number in range(1, depth + 1):
        for part, layer in layers.items():
            name = f"{number} {part}"
            sources = [f"{number} {source}" for source, target in wires if target == part]
            yield name, layer, name if layer.can_freeze else "", sources or None


def _convolution(filters: int, size: int, stride: int = 1) -> Conv2D:
    padding: Literal["same", "valid"] = "same" if stride == 1 else "valid"
    return Conv2D(
        filters=filters, kernel_size=size, padding=padding, activation="linear", strides=stride, trainable=False
    )


class Pretrained(_Published):
    """ResNet-18, which has learned from a million photographs, as a frozen group of ordinary layers. It turns a
    picture into 512 features, from which a few hundred examples are enough to learn.
    """

    title = "Pretrained"
    group = "Pictures"
    rank = 13
    needs = "picture"
    published = RESNET

    channels: int = _CHANNELS

    def _blocks(self) -> Iterator[_Block]:
        grey = " grey" if self.channels == 1 else ""
        yield "scale", Rescaling(), f"scale{grey}", []
        yield "pad", ZeroPadding2D(padding=(3,)), "", None
        yield "conv", _convolution(64, 7, 2), f"conv1{grey}", None
        yield "norm", _NORM, "bn1", None
        yield "ReLU", Activation(), "", None
        yield "pool pad", ZeroPadding2D(), "", None
        yield "pool", MaxPool2D(pool_size=3, strides=2), "", None
        last = "pool"
        for number in range(8):
            name = str(number + 1)
            saved = f"layer{number // 2 + 1}.{number % 2}"
            filters = 64 * 2 ** (number // 2)
            source = [last]
            shrinks = number in (2, 4, 6)
            if shrinks:
                yield f"{name} skip", _convolution(filters, 1, 2), f"{saved}.downsample.0", source
                last = f"{name} skip norm"
                yield last, _NORM, f"{saved}.downsample.1", None
                yield f"{name} pad", ZeroPadding2D(), "", source
            yield f"{name} conv a", _convolution(filters, 3, 2 if shrinks else 1), f"{saved}.conv1", None
            yield f"{name} norm a", _NORM, f"{saved}.bn1", None
            yield f"{name} ReLU", Activation(), "", None
            yield f"{name} conv b", _convolution(filters, 3), f"{saved}.conv2", None
            yield f"{name} norm b", _NORM, f"{saved}.bn2", None
            yield f"{name} add", Add(), "", [f"{name} norm b", last]
            last = f"{name} out"
            yield last, Activation(), "", None
        yield "average", GlobalAveragePooling2D(), "", None


class DINOv2(_Published):
    """A vision Transformer that has learned from 142 million photographs, as a frozen group of ordinary layers. It
    turns a picture into 768 features. It is slower than ResNet-18, and usually makes fewer mistakes on photographs.
    """

    title = "DINOv2"
    group = "Pictures"
    rank = 13
    needs = "picture"
    published = DINOV2
    patch: ClassVar[int] = 14  # pixels along each side
    channels_inside: ClassVar[int] = 384
    depth: ClassVar[int] = 12

    channels: int = _CHANNELS
    patches_down: int = _PATCHES
    patches_across: int = _PATCHES

    def _blocks(self) -> Iterator[_Block]:
        grey = " grey" if self.channels == 1 else ""
        width = self.channels_inside
        count = self.patches_down * self.patches_across
        patches = _convolution(width, self.patch, self.patch)
        transformer = Transformer(num_heads=6, channels=width, epsilon=1e-6, trainable=False)
        yield "scale", Rescaling(), f"scale{grey}", []
        yield "patches", patches, f"patches{grey}", None
        yield "in a row", Reshape(target_shape=(count, width)), "", None
        yield "class token", ZeroPadding1D(padding=(1, 0)), "", None  # a step that gathers from the whole picture
        positions = f"position {self.patches_down}x{self.patches_across}"
        yield "position", PositionEmbedding(trainable=False), positions, None
        yield from _stacked(transformer, self.depth)
        yield "norm", LayerNormalization(epsilon=1e-6, trainable=False), "norm", None
        yield "first step", Cropping1D(cropping=(0, count)), "", None
        yield "summary", Flatten(), "", None
        yield "other steps", Cropping1D(cropping=(1, 0)), "", ["norm"]
        yield "average", GlobalAveragePooling1D(), "", None
        yield "features", Concatenate(), "", ["summary", "average"]


class MiniLM(_Published):
    """A Transformer that has learned from a billion pairs of sentences, as a frozen group of ordinary layers. It turns
    a text, cut into its own tokens, into 384 features. Texts that mean much the same get much the same features.
    """

    title = "MiniLM"
    group = ""
    rank = 39
    needs = "sequence"
    published = MINILM
    tokens: ClassVar[int] = 30_522
    positions: ClassVar[int] = 512
    channels_inside: ClassVar[int] = 384
    depth: ClassVar[int] = 6

    def _blocks(self) -> Iterator[_Block]:
        width = self.channels_inside
        transformer = Transformer(num_heads=12, channels=width, norm_first=False, epsilon=1e-12, trainable=False)
        yield "embedding", Embedding(input_dim=self.tokens, output_dim=width, trainable=False), "embedding", []
        yield "position", PositionEmbedding(sequence_length=self.positions, trainable=False), "position", None
        yield "norm", LayerNormalization(epsilon=1e-12, trainable=False), "norm", None
        yield from _stacked(transformer, self.depth)
        yield "average", GlobalAveragePooling1D(), "", None
