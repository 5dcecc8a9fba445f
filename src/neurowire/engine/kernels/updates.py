"""Each optimiser's rule for moving the weights against their gradient."""

import numpy as np

from neurowire.engine.kernels.compiler import Floats, Integers, kernel

MEAN_DECAY, SQUARE_DECAY, EPSILON = 0.9, 0.999, 1e-8


@kernel("n, n, n, _, ")
def sgd(step: int, weights: Floats, gradient: Floats, velocity: Floats, rates: Floats, momentum: float) -> None:
    """velocity = momentum * velocity + gradient; weights -= rate * velocity."""
    rate = rates[step]
    for n in range(len(weights)):
        speed = momentum * velocity[n] + gradient[n]
        velocity[n] = speed
        weights[n] -= rate * speed


@kernel("n, n, n, n, _, _")
def adam(
    step: int, weights: Floats, gradient: Floats, mean: Floats, square: Floats, rates: Floats, updates: Integers
) -> None:
    """weights -= rate * mean / (sqrt(square) + epsilon), from running means of the gradient and of its square.

    Both means start at 0, so each is divided by the share of it that has been filled so far.
    """
    count = updates[0] + step + 1
    root = np.sqrt(1 - SQUARE_DECAY**count)
    rate, epsilon = np.float32(rates[step] * root / (1 - MEAN_DECAY**count)), np.float32(EPSILON * root)
    for n in range(len(weights)):
        slope = gradient[n]
        new_mean = mean[n] + np.float32(1 - MEAN_DECAY) * (slope - mean[n])
        new_square = square[n] + np.float32(1 - SQUARE_DECAY) * (slope * slope - square[n])
        mean[n], square[n] = new_mean, new_square
        weights[n] -= rate * new_mean / (np.sqrt(new_square) + epsilon)
