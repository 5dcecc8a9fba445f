"""The scale on which networks that learned from photographs take their pixels."""

import numpy as np

from neurowire.arrays import Array
from neurowire.exchange.published.tensors import Arrays

MEAN = np.array([0.485, 0.456, 0.406])  # of ImageNet's red, green and blue
DEVIATION = np.array([0.229, 0.224, 0.225])


def first_layers(name: str, saved_kernel: Array) -> Arrays:
    """The scaling and the first convolution's kernel, for colour pictures and for grey ones."""
    kernel = saved_kernel.transpose(2, 3, 1, 0)  # (height, width, channels, filters)
    yield "scale/scale", 1 / DEVIATION
    yield "scale/offset", -MEAN / DEVIATION
    yield f"{name}/kernel", kernel
    # A grey picture is the same in each channel, so their kernels add up.
    yield "scale grey/scale", np.ones(1)
    yield "scale grey/offset", -MEAN.mean(keepdims=True)
    yield f"{name} grey/kernel", (kernel / DEVIATION[:, None]).sum(axis=2, keepdims=True)
