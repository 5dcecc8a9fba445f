"""Activation functions, which let a network draw more than straight lines."""

from typing import Literal

from neurowire.engine.kernels import activations
from neurowire.engine.piece import Piece
from neurowire.engine.values import Value

Activation = Literal[
    "linear",
    "sigmoid",
    "tanh",
    "relu",
    "relu6",
    "leaky_relu",
    "gelu",
    "gelu_tanh",
    "step",
    "not",
    "softmax",
    "log_softmax",
]
GELUS = "gelu", "gelu_tanh"  # they dip and rise again, so their slopes need x. The others' can be read off y
LEAK = 0.2  # a leaky ReLU's slope below 0


class Activate(Value):
    """Applies a function f to each number.

    forward:   y = f(x)
    backward:  dx = dy * slope, where slope is that of f at x

        f            y                        slope
        relu         max(x, 0)                1 where y > 0, and else 0
        relu6        clip(x, 0, 6)            1 where 0 < y < 6, and else 0
        leaky_relu   max(x, leak * x)         1 where y > 0, and else leak
        sigmoid      1 / (1 + exp(-x))        y * (1 - y)
        tanh         tanh(x)                  1 - y**2
        gelu         x * normal_cdf(x)        normal_cdf(x) + x * normal_pdf(x)
        gelu_tanh    the same, with a tanh in place of normal_cdf
        step         1 where x > 0, else 0    0
        not          1 - x                    -1

    The two softmaxes mix the channels, so each x has a part in every y:

        softmax      y = exp(x) / exp(x).sum(axis=0)    dx = y * (dy - (dy * y).sum(axis=0))
        log_softmax  y = log(softmax(x))                dx = dy - exp(y) * dy.sum(axis=0)
    """

    KERNELS = {  # noqa: RUF012
        "relu": (activations.relu, activations.relu_gradient),
        "relu6": (activations.relu6, activations.relu6_gradient),
        "sigmoid": (activations.sigmoid, activations.sigmoid_gradient),
        "tanh": (activations.tanh, activations.tanh_gradient),
        "leaky_relu": (activations.leaky_relu, activations.leaky_relu_gradient),
        "gelu": (activations.gelu, activations.gelu_gradient),
        "gelu_tanh": (activations.gelu_tanh, activations.gelu_tanh_gradient),
        "step": (activations.binary_step, activations.binary_step_gradient),
        "not": (activations.invert, activations.invert_gradient),
        "softmax": (activations.softmax, activations.softmax_gradient),
        "log_softmax": (activations.log_softmax, activations.log_softmax_gradient),
    }

    def __init__(self, x: Value, activation: Activation, leak: float = LEAK) -> None:
        super().__init__(x.shape, [x])
        self.x = x
        self.activation = activation
        self._layout = (x.shape[-1], -1) if activation.endswith("softmax") else (-1,)
        self.constants = [leak] if activation == "leaky_relu" else []

    def forward(self, piece: Piece) -> None:
        function, _ = self.KERNELS[self.activation]
        y = piece[self].reshape(self._layout)
        x = piece[self.x].reshape(self._layout)
        piece.run(function(y, x, *self.constants))

    def backward(self, piece: Piece) -> None:
        _, gradient = self.KERNELS[self.activation]
        dy = piece.gradient(self).reshape(self._layout)
        dx = piece.new_gradient(self.x).reshape(self._layout)
        known = piece[self.x if self.activation in GELUS else self].reshape(self._layout)
        piece.run(gradient(dx, dy, known, *self.constants))


def activate(x: Value, activation: Activation) -> Value:
    return x if activation == "linear" else Activate(x, activation)
