"""Scaling the data, and batch and layer normalisation, whose values are laid out (channels, everything else).

`form` has a row each for a channel's mean, 1 / deviation, scale and shift. A `floor` of 0 is a ReLU, and −inf is none.
"""

from typing import Any

import numpy as np

from neurowire.engine.kernels.compiler import ONE, ZERO, Doubles, Floats, Integers, inlined, kernel, share_of
from neurowire.engine.kernels.lanes import LANES, Lanes, first, if_greater, load, root, spread, store, total

WILD = 1e9  # scaled units


@inlined
def _scale(out: Floats, data: Floats, rows: Integers, centre: Doubles, inverse: Doubles, wild: Integers) -> None:
    for example in range(out.shape[0]):
        source = data[rows[example]]
        target = out[example]
        are_tame = True
        for n in range(len(target)):
            scaled = (source[n] - centre[n]) * inverse[n]
            target[n] = scaled
            are_tame &= abs(scaled) < WILD
        if not are_tame:
            wild[0] = 1


@kernel("b n, _ n, _ _, , n, n, _")
def gather_scaled(
    step: int, out: Floats, data: Floats, rows: Integers, first: int, centre: Doubles, inverse: Doubles, wild: Integers
) -> None:
    """out = (data[rows[step, first:][:len(out)]] - centre) * inverse, worked out in float64 for large centres' sake."""
    _scale(out, data, rows[step][first:], centre, inverse, wild)


@kernel("b n, _ n, _ _, , n, n, _")
def gather_scaled_doubles(
    step: int, out: Floats, data: Doubles, rows: Integers, first: int, centre: Doubles, inverse: Doubles, wild: Integers
) -> None:
    _scale(out, data, rows[step][first:], centre, inverse, wild)


@kernel("_ c, c n")
def moments(out: Floats, x: Floats, part: int, parts: int) -> None:
    """out = x.mean(axis=1), x.var(axis=1)."""
    channels, count = x.shape
    for c in share_of(channels, 1, part, parts):
        sums = spread(ZERO)
        squares = spread(ZERO)
        for n in range(0, count, LANES):
            sums = sums + load(x, c * count + n, count - n)
        mean = total(sums) / np.float32(count)
        for n in range(0, count, LANES):
            away = first(count - n, load(x, c * count + n, count - n) - mean)
            squares = squares + away * away
        out[0, c] = mean
        out[1, c] = total(squares) / np.float32(count)


@kernel("_ c, p _ c, p")
def pool_moments(out: Floats, parts: Floats, shares: Floats) -> None:
    """The mean and variance of the whole batch, from each piece's and its share of the examples."""
    for c in range(out.shape[1]):
        mean = ZERO
        variance = ZERO
        for p in range(len(shares)):
            mean += shares[p] * parts[p, 0, c]
        for p in range(len(shares)):
            variance += shares[p] * (parts[p, 1, c] + (parts[p, 0, c] - mean) ** 2)
        out[0, c] = mean
        out[1, c] = variance


@kernel("_ c, _, _, , ")
def discount_padding(both: Floats, share: Floats, mean_length: Floats, steps: float, padded_share: float) -> None:
    """Turn the mean and variance of sequences padded with zeros into those of their real steps."""
    gain = steps / mean_length[0]
    share[0] = padded_share * gain
    for c in range(both.shape[1]):
        mean = both[0, c]
        both[1, c] = max(ZERO, gain * (both[1, c] - (gain - ONE) * mean * mean))
        both[0, c] = mean * gain


@kernel("c, c, , ")
def blend(average: Floats, new: Floats, momentum: float, gain: float) -> None:
    """average = momentum * average + (1 - momentum) * gain * new."""
    for c in range(len(average)):
        average[c] = momentum * average[c] + (ONE - momentum) * gain * new[c]


@kernel("_ c, c, c, c, c, ")
def make_form(form: Floats, mean: Floats, variance: Floats, gamma: Floats, beta: Floats, epsilon: float) -> None:
    """So that x * scale + shift = (x - mean) / sqrt(variance + epsilon) * gamma + beta."""
    channels = len(mean)
    for c in range(0, channels, LANES):
        count = channels - c
        centre = load(mean, c, count)
        gain = load(gamma, c, count)
        past_the_end = ONE - first(count, spread(ONE))  # which keeps those lanes from dividing by 0
        inverse = ONE / root(load(variance, c, count) + epsilon + past_the_end)
        store(form, c, count, centre)
        store(form, channels + c, count, inverse)
        store(form, 2 * channels + c, count, gain * inverse)
        store(form, 3 * channels + c, count, load(beta, c, count) - centre * gain * inverse)


@kernel("c n, c n, _ c, ")
def rescale(y: Floats, x: Floats, form: Floats, floor: float, part: int, parts: int) -> None:
    """y = max(x * scale + shift, floor)."""
    channels, count = x.shape
    for c in share_of(channels, 1, part, parts):
        scale = form[2, c]
        shift = form[3, c]
        for n in range(0, count, LANES):
            scaled = load(x, c * count + n, count - n) * scale + shift
            store(y, c * count + n, count - n, if_greater(scaled, spread(floor), scaled, spread(floor)))


@kernel("n c, n c, _ c, ")
def rescale_turned(y: Floats, x: Floats, form: Floats, floor: float) -> None:
    """`rescale`, for values that are laid out (places, channels)."""
    places, channels = x.shape
    for n in range(places):
        for c in range(0, channels, LANES):
            count = channels - c
            scale = load(form, 2 * channels + c, count)
            scaled = load(x, n * channels + c, count) * scale + load(form, 3 * channels + c, count)
            store(y, n * channels + c, count, if_greater(scaled, spread(floor), scaled, spread(floor)))


@inlined
def _above(blame: Lanes, x: Lanes, scale: Any, shift: Any, floor: Any) -> Lanes:
    return if_greater(x * scale + shift, spread(floor), blame, spread(ZERO))


@kernel("_ c, c n, c n, _ c, ")
def rescale_sums(out: Floats, dy: Floats, x: Floats, form: Floats, floor: float, part: int, parts: int) -> None:
    """out = the blame on beta, dy.sum(axis=1), and on gamma, (dy * (x - mean) / deviation).sum(axis=1)."""
    channels, count = x.shape
    for c in share_of(channels, 1, part, parts):
        plain = spread(ZERO)
        weighted = spread(ZERO)
        mean = form[0, c]
        scale = form[2, c]
        shift = form[3, c]
        for n in range(0, count, LANES):
            numbers = load(x, c * count + n, count - n)
            blame = _above(load(dy, c * count + n, count - n), numbers, scale, shift, floor)
            plain = plain + blame
            weighted = weighted + blame * (numbers - mean)
        out[0, c] = total(plain)
        out[1, c] = total(weighted) * form[1, c]


@kernel("c n, c n, c n, _ c, _ _ c, _, ")
def rescale_gradient(
    dx: Floats, dy: Floats, x: Floats, form: Floats, sums: Floats, share: Floats, floor: float, part: int, parts: int
) -> None:
    """dx = scale * (dy - share * (blame on beta + (x - mean) / deviation * blame on gamma)).

    The second part is x's effect through the batch's own mean and deviation; `share` is 1 / their count.
    """
    channels, count = x.shape
    for c in share_of(channels, 1, part, parts):
        on_beta = ZERO
        on_gamma = ZERO
        for p in range(sums.shape[0]):
            on_beta = on_beta + sums[p, 0, c] * share[0]
            on_gamma = on_gamma + sums[p, 1, c] * share[0] * form[1, c]
        mean = form[0, c]
        scale = form[2, c]
        shift = form[3, c]
        for n in range(0, count, LANES):
            numbers = load(x, c * count + n, count - n)
            blame = _above(load(dy, c * count + n, count - n), numbers, scale, shift, floor)
            store(dx, c * count + n, count - n, (blame - on_beta - (numbers - mean) * on_gamma) * scale)


@kernel("c n, n, c n, ")
def standardise(y: Floats, inverse: Floats, x: Floats, epsilon: float, part: int, parts: int) -> None:
    """y = (x - x.mean(axis=0)) * inverse, where inverse = 1 / sqrt(x.var(axis=0) + epsilon)."""
    channels, count = x.shape
    for n in share_of(count, LANES, part, parts):
        mean = spread(ZERO)
        squares = spread(ZERO)
        for c in range(channels):
            mean = mean + load(x, c * count + n, count - n)
        mean = mean / np.float32(channels)
        for c in range(channels):
            away = load(x, c * count + n, count - n) - mean
            squares = squares + away * away
        scale = ONE / root(squares / np.float32(channels) + epsilon)
        store(inverse, n, count - n, scale)
        for c in range(channels):
            store(y, c * count + n, count - n, (load(x, c * count + n, count - n) - mean) * scale)


@kernel("c n, c n, c n, n")
def standardise_gradient(dx: Floats, dy: Floats, y: Floats, inverse: Floats, part: int, parts: int) -> None:
    """dx = (dy - dy.mean(axis=0) - y * (dy * y).mean(axis=0)) * inverse."""
    channels, count = y.shape
    for n in share_of(count, LANES, part, parts):
        plain = spread(ZERO)
        weighted = spread(ZERO)
        for c in range(channels):
            blame = load(dy, c * count + n, count - n)
            plain = plain + blame
            weighted = weighted + blame * load(y, c * count + n, count - n)
        for c in range(channels):
            shared = (plain + weighted * load(y, c * count + n, count - n)) / np.float32(channels)
            store(
                dx,
                c * count + n,
                count - n,
                (load(dy, c * count + n, count - n) - shared) * load(inverse, n, count - n),
            )
