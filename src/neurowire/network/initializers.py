"""The values that weights start from."""

import math
from typing import Literal

import numpy as np

from neurowire.arrays import Array
from neurowire.engine.ops.activation import GELUS, Activation
from neurowire.engine.weights import Shape

Initializer = Literal[
    "auto", "random_uniform", "ones", "zeros", "sum_to_one", "lecun_uniform", "glorot_uniform", "he_uniform"
]

WHEN_IT_SUITS: dict[Initializer, str] = {
    "random_uniform": "Anywhere from −0.5 to 0.5. Fine for a few neurons; in a wide layer the sums come out huge.",
    "ones": "Easy to follow by hand. In a hidden layer every neuron starts alike, and tends to stay alike.",
    "zeros": "Fine for a single neuron. In a hidden layer no blame gets through, so nothing is learned.",
    "sum_to_one": "Each neuron starts as an average of its inputs. It suits inputs that all count the same way.",
    "lecun_uniform": "Smaller the more inputs there are, so that sums keep their size. It suits linear layers.",
    "glorot_uniform": "Keeps signals and blame the same size from layer to layer. It suits sigmoid and tanh.",
    "he_uniform": "Random, and large enough to make up for the sums that ReLU turns to 0.",
}


def chosen(initializer: Initializer, activation: Activation) -> Initializer:
    if initializer != "auto":
        return initializer
    return "he_uniform" if activation in ("relu", "relu6", "leaky_relu", *GELUS) else "glorot_uniform"


def draw(initializer: Initializer, shape: Shape, inputs: int, outputs: int, seed: list[int]) -> Array:
    """One block of a layer whose neurons have `inputs` weights in all, and whose inputs each feed `outputs`."""
    if initializer in ("ones", "zeros"):
        return np.full(shape, initializer == "ones", np.float32)
    uniform = np.random.default_rng(seed).random(shape, np.float32)
    if initializer == "sum_to_one":
        shares = (1 - uniform).reshape(-1, shape[-1])
        return np.asarray(shares / shares.sum(axis=0) * (len(shares) / inputs)).reshape(shape)
    squared = {"lecun_uniform": 3 / inputs, "glorot_uniform": 6 / (inputs + outputs), "he_uniform": 6 / inputs}
    return (uniform - np.float32(0.5)) * np.float32(2 * math.sqrt(squared.get(initializer, 0.25)))
