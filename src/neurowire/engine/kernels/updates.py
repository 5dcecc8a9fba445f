"""Each optimiser's rule for moving the weights against their gradient."""

import numpy as np

from neurowire.engine.kernels.compiler import ZERO, Floats, Integers, kernel
from neurowire.engine.kernels.lanes import LANES, load, spread, total

MEAN_DECAY = 0.9
SQUARE_DECAY = 0.999
EPSILON = 1e-8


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
    rate = np.float32(rates[step] * root / (1 - MEAN_DECAY**count))
    epsilon = np.float32(EPSILON * root)
    for n in range(len(weights)):
        slope = gradient[n]
        new_mean = mean[n] + np.float32(1 - MEAN_DECAY) * (slope - mean[n])
        new_square = square[n] + np.float32(1 - SQUARE_DECAY) * (slope * slope - square[n])
        mean[n] = new_mean
        square[n] = new_square
        weights[n] -= rate * new_mean / (np.sqrt(new_square) + epsilon)


@kernel("n, n, n, _")
def rmsprop(step: int, weights: Floats, gradient: Floats, square: Floats, rates: Floats) -> None:
    """weights -= rate * gradient / (sqrt(square) + epsilon), from a running mean of the gradient's square."""
    rate = rates[step]
    for n in range(len(weights)):
        slope = gradient[n]
        new_square = square[n] + np.float32(1 - MEAN_DECAY) * (slope * slope - square[n])
        square[n] = new_square
        weights[n] -= rate * slope / (np.sqrt(new_square) + np.float32(EPSILON))


@kernel("n, n, n, , ")
def penalise(gradient: Floats, weights: Floats, which: Floats, l2: float, l1: float) -> None:
    """gradient += which * (l2 * weights + l1 * sign(weights))."""
    for n in range(len(gradient)):
        weight = weights[n]
        gradient[n] += which[n] * (l2 * weight + (l1 if weight > 0 else -l1 if weight < 0 else ZERO))


@kernel("r n, r n, _, ")
def penalise_rows(step: int, gradient: Floats, weights: Floats, fading: Floats, strength: float) -> None:
    """The group lasso: gradient += strength * weights / (the length of their row).

    A row holds all the weights from one input, so they are pulled to 0 together.
    """
    for r in range(len(weights)):
        row = weights[r]
        squares = spread(ZERO)
        for n in range(0, len(row), LANES):
            numbers = load(row, n, len(row) - n)
            squares = squares + numbers * numbers
        pull = strength * fading[step] / np.sqrt(total(squares) + np.float32(EPSILON))
        slopes = gradient[r]
        for n in range(len(row)):
            slopes[n] += pull * row[n]


@kernel("n, n, n, , _")
def average(step: int, stepped: Floats, mean: Floats, lead: Floats, memory: int, updates: Integers) -> None:
    """mean += (stepped - mean) / memory, with a shorter memory at first. `lead` is how far `stepped` is ahead of it.

    `stepped` is rounded to mean + lead, so that it can be made again from those two, exactly.
    """
    share = np.float32(min(1, max(1 / memory, 4 / (updates[0] + step + 1))))
    for n in range(len(stepped)):
        new_mean = mean[n] + share * (stepped[n] - mean[n])
        new_lead = stepped[n] - new_mean
        mean[n] = new_mean
        lead[n] = new_lead
        stepped[n] = new_mean + new_lead


@kernel("n, n, _, ")
def shrink(step: int, weights: Floats, which: Floats, rates: Floats, decay: float) -> None:
    """weights -= which * rate * decay * weights."""
    share = rates[step] * decay
    for n in range(len(weights)):
        weights[n] -= which[n] * share * weights[n]


@kernel("_, n")
def sum_squares(out: Floats, x: Floats) -> None:
    """out[0] = (x**2).sum()."""
    sums = spread(ZERO)
    for n in range(0, len(x), LANES):
        numbers = load(x, n, len(x) - n)
        sums = sums + numbers * numbers
    out[0] = total(sums)


@kernel("n, _, ")
def clip(gradient: Floats, squares: Floats, limit: float) -> None:
    """Scale the gradient down, if the length of the whole of it, sqrt(squares.sum()), is over the limit."""
    squared = ZERO
    for part in squares:
        squared += part
    if squared > limit * limit:
        scale = limit / np.sqrt(squared)
        for n in range(len(gradient)):
            gradient[n] *= scale
