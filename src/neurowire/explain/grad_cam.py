"""Where in a picture the evidence for an answer lies."""

import numpy as np

from neurowire.arrays import Array
from neurowire.data.targets import Target
from neurowire.engine.ops.attention import Attention
from neurowire.engine.ops.convolution import Convolution, DepthwiseConvolution
from neurowire.engine.ops.pooling import MaxPool, Upsample
from neurowire.engine.values import Value, in_order
from neurowire.explain.input_gradients import Slopes, watched
from neurowire.explain.mosaics import as_rgb
from neurowire.model.model import Model

SMALLEST_MAP = 7  # places along a side: the deepest feature map that is this large is used


class GradCam:
    """Grad-CAM: at each place in a deep feature map, the features times the answer's gradient with respect to them.

    The gradient is kept place by place (as in HiResCAM). After global pooling that is the same as averaging it, and
    after a Flatten averaging would lose where the evidence is.
    A vision Transformer lays its map out as a sequence of patches, so there the last such sequence is used.
    With no convolution, it is the size of the input's gradient.
    """

    def __init__(self, model: Model, target: Target) -> None:
        self._model = model
        lowered, answer = watched(model, target)
        feeding = set(in_order([answer.value]))
        signals = (lowered.signals[node.id].value for node in model.network.in_order() if node.id in lowered.signals)
        values = [x for x in signals if x in feeding]
        maps = [x for x in values if len(x.shape) == 3 and any(one.weights for one in in_order([x]))]
        large = [x for x in maps if min(x.shape[:2]) >= SMALLEST_MAP]
        self._map = large[-1] if large else maps[0] if maps else lowered.examples
        self.is_cam = bool(maps)
        blank = model.preparation.encode(np.zeros((1, *model.preparation.shape), np.uint8))[0]
        patches = _as_patches(maps[-1], values) if maps else None
        if patches:
            self._map = maps[-1]
        self._slopes = Slopes(model, answer, patches or self._map, blank)

    def __call__(self, examples: Array, classes: Array) -> Array:
        """From 0 to 1, for each pixel of each example."""
        self._slopes.take_weights()
        return np.array(
            [self._one(x, about) for x, about in zip(self._model.preparation.encode(examples), classes, strict=True)]
        )

    def _one(self, x: Array, about: int) -> Array:
        features, gradient = self._slopes(x, about)
        if self.is_cam:
            heat = (gradient * features).sum(axis=0).reshape(self._map.shape[:2])
            heat = np.maximum(0, heat if heat.max() > 0 else heat - np.median(heat))
        else:
            heat = np.abs(gradient).sum(axis=0)[..., 0]
        down, across = (_enlarging(new, old, _stride(self._map)) for new, old in zip(x.shape, heat.shape, strict=False))
        heat = down @ heat @ across.T
        return np.asarray(np.nan_to_num(heat / (heat.max() or 1)))


def _as_patches(feature_map: Value, values: list[Value]) -> Value | None:
    """The last of the values that has a step for each place of the map, and has been through attention since."""
    height, width, _ = feature_map.shape
    for x in reversed(values):
        if x.shape[:-1] == (height * width,):
            before = in_order([x])
            if feature_map in before and any(isinstance(one, Attention) for one in before):
                return x
    return None


def _enlarging(new: int, old: int, stride: float) -> Array:
    """A (new, old) matrix that interpolates a map whose places are `stride` pixels apart about the centre."""
    places = (np.arange(new) - (new - 1) / 2) / stride + (old - 1) / 2
    return np.asarray(np.maximum(0, 1 - np.abs(places[:, None] - np.arange(old))))


def _stride(x: Value) -> float:
    stride = 1.0
    while x.inputs:
        if isinstance(x, MaxPool):
            stride *= x.strides[0]
        elif isinstance(x, Convolution | DepthwiseConvolution):
            stride *= x.window.stride
        elif isinstance(x, Upsample):
            stride /= x.window.stride
        x = x.inputs[0]
    return stride


def overlaid(pictures: Array, heat: Array) -> Array:
    """RGB bytes: each picture in grey, and redder where it is hot."""
    grey = as_rgb(pictures).mean(axis=3, keepdims=True)
    warmth = heat[..., None]
    return np.asarray(
        grey + 0.75 * warmth * (np.array([240, 20, 0]) + warmth**2 * np.array([0, 110, 0]) - grey), np.uint8
    )
