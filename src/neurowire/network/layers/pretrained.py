from collections.abc import Iterator, Mapping
from typing import Literal

from pydantic import Field

from neurowire.network.layer import Layer, Parts
from neurowire.network.layers.activation import Activation
from neurowire.network.layers.convolution import Conv2D
from neurowire.network.layers.merging import Add
from neurowire.network.layers.normalization import BatchNormalization, Rescaling
from neurowire.network.layers.padding import ZeroPadding2D
from neurowire.network.layers.pooling import GlobalAveragePooling2D, MaxPool2D

RESNET = "resnet18/"  # begins the name of each of its layers' weights, which goes on as in the published file
_NORM = BatchNormalization(trainable=False, epsilon=1e-5)


def _convolution(filters: int, size: int, stride: int = 1) -> Conv2D:
    padding: Literal["same", "valid"] = "same" if stride == 1 else "valid"
    return Conv2D(
        filters=filters, kernel_size=size, padding=padding, activation="linear", strides=stride, trainable=False
    )


class Pretrained(Layer):
    """ResNet-18, which has learned from a million photographs, as a frozen group of ordinary layers. It turns a
    picture into 512 features, from which a few hundred examples are enough to learn.
    """

    title = "Pretrained"
    group = "Pictures"
    rank = 13
    needs = "picture"

    channels: int = Field(3, ge=1, le=3, description="3 for colour pictures, or 1 for grey ones.")

    def _blocks(self) -> Iterator[tuple[str, Layer, str, list[str] | None]]:
        """Each one's name, its weights' name, and the blocks that feed it, unless that is just the one before."""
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

    def parts(self) -> Parts:
        blocks: dict[str, Layer] = {}
        wires: list[tuple[str, str]] = []
        for name, layer, _, sources in self._blocks():
            wires += [(source, name) for source in (list(blocks)[-1:] if sources is None else sources)]
            blocks[name] = layer
        return blocks, wires

    def origins(self) -> Mapping[str, str]:
        return {name: RESNET + saved for name, _, saved, _ in self._blocks() if saved}
