"""ResNet-18's published weights, as the Pretrained block's layers take them."""

from pathlib import Path

import numpy as np
import safetensors.numpy

from neurowire.arrays import Array
from neurowire.errors import DataError
from neurowire.network.layers import Conv2D, Pretrained, Rescaling
from neurowire.network.layers.pretrained import RESNET

MEAN, DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])  # of its training pictures
MOST_BYTES = 2**27
_NORM = {"gamma": "weight", "beta": "bias", "moving_mean": "running_mean", "moving_variance": "running_var"}


def origins(path: Path) -> dict[str, Array]:
    try:
        if not path.is_file() or path.stat().st_size > MOST_BYTES:
            raise ValueError
        return {
            name: np.ascontiguousarray(array, np.float32)
            for name, array in _converted(safetensors.numpy.load_file(path)).items()
        }
    except (OSError, KeyError, ValueError, TypeError, safetensors.SafetensorError):
        raise DataError(f"{path}: it is not a .safetensors file of ResNet-18’s weights.") from None


def _converted(saved: dict[str, Array]) -> dict[str, Array]:
    block = Pretrained()
    found = dict[str, Array]()
    layers = block.parts()[0]
    channels = 3
    for part, origin in block.origins().items():
        layer = layers[part]
        name = origin.removeprefix(RESNET)
        if isinstance(layer, Rescaling):
            found |= {f"{origin}/scale": 1 / DEVIATION, f"{origin}/offset": -MEAN / DEVIATION}
        elif isinstance(layer, Conv2D):
            found[f"{origin}/kernel"] = saved[f"{name}.weight"].transpose(2, 3, 1, 0)
            inputs = 3 if part == "conv" else layer.filters // layer.strides
            channels = layer.filters
            if found[f"{origin}/kernel"].shape != (layer.kernel_size, layer.kernel_size, inputs, channels):
                raise ValueError
        else:
            found |= {f"{origin}/{ours}": saved[f"{name}.{theirs}"].reshape(channels) for ours, theirs in _NORM.items()}
    if not all(np.isfinite(array).all() for array in found.values()):
        raise ValueError
    # A grey picture is the same in each channel, so their kernels add up.
    grey = {"scale grey/scale": np.ones(1), "scale grey/offset": -MEAN.mean(keepdims=True)}
    grey["conv1 grey/kernel"] = (found[f"{RESNET}conv1/kernel"] / DEVIATION[:, None]).sum(axis=2, keepdims=True)
    return found | {RESNET + name: array for name, array in grey.items()}
