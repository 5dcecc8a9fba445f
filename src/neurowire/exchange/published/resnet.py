"""ResNet-18's published weights, as the Pretrained block's layers take them."""

from collections.abc import Collection

from neurowire.data.published.models import RESNET
from neurowire.exchange.published.imagenet import first_layers
from neurowire.exchange.published.tensors import Arrays, Tensors
from neurowire.network.layers import BatchNormalization, Conv2D, Pretrained

_NORM = {"gamma": "weight", "beta": "bias", "moving_mean": "running_mean", "moving_variance": "running_var"}


def converted(saved: Tensors, wanted: Collection[str]) -> Arrays:
    block = Pretrained()
    layers, _ = block.parts()
    channels = 64
    yield from first_layers("conv1", saved.take("conv1.weight", channels, 3, 7, 7))
    for part, origin in block.origins().items():
        layer = layers[part]
        name = origin.removeprefix(RESNET.prefix)
        if isinstance(layer, Conv2D) and name != "conv1":
            channels = layer.filters
            side = layer.kernel_size
            kernel = saved.take(f"{name}.weight", channels, channels // layer.strides, side, side)
            yield f"{name}/kernel", kernel.transpose(2, 3, 1, 0)
        elif isinstance(layer, BatchNormalization):
            for ours, theirs in _NORM.items():
                yield f"{name}/{ours}", saved.take(f"{name}.{theirs}", channels)
