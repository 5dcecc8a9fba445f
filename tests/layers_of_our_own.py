"""Layers that the app does not have. Between them they use the primitives that no built-in layer does."""

import contextlib
from unittest import mock

import numpy as np

import neurowire as nw
from neurowire.engine.ops.arranging import Place, Stack, step_of
from neurowire.engine.ops.convolution import Convolution, DepthwiseConvolution
from neurowire.engine.ops.elementwise import ChannelMask, Sum
from neurowire.engine.ops.pooling import MaxPool
from neurowire.engine.ops.windows import SlidingWindow
from neurowire.network.layer import LAYERS, Layer


@contextlib.contextmanager
def unusual_project():
    """Gives it and its examples. Its layers are forgotten afterwards."""
    with mock.patch.dict(LAYERS):

        class Oblong(Layer):
            title = "Oblong"

            def build(self, net):
                x = net.joined()
                kernel = net.weight("kernel", (2, 3, 2, 3), "he_uniform", (12, 18), sliding=True)
                y = Convolution([(x, kernel)], net.weight("bias", (3,), "ones"), SlidingWindow.over(x, (2, 3)))
                y = MaxPool(y, (1, 2), (2, 1))  # which is 2 × 3 × 3
                return Place((4, 3, 5), [(y, (0, 0, 1)), (y, (2, 0, 2))], fill=0.5)

        class Backwards(Layer):
            title = "Backwards"

            def build(self, net):
                x = net.joined()
                y = Stack([step_of(x, step) for step in reversed(range(x.shape[0]))])
                y = Sum(x, ChannelMask(y, [True, False, True, True, False]))
                kernel = net.weight("kernel", (2, 5, 1), "he_uniform", (2, 2), sliding=True)
                return DepthwiseConvolution(y, SlidingWindow.over(y, (2,)), kernel)

        x = np.random.default_rng(0).normal(size=(20, 5, 6, 2))
        hidden = [Oblong(), nw.Reshape((-1, 5)), Backwards(), nw.Flatten()]
        yield nw.Project.from_arrays(x, np.arange(20) % 3, hidden), x
