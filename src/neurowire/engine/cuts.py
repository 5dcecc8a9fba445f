"""How a step is cut into pieces for the threads.

The cuts fix the order of every sum, so they depend on the network and the batch alone, never on the machine's
cores or the pace of training. That is why a seed repeats. Threads beyond the pieces share their large instructions,
as `parts.py` divides them.
"""

import math
from collections.abc import Container, Sequence

from neurowire.engine.ops.attention import Attention
from neurowire.engine.ops.recurrent import Recurrent
from neurowire.engine.values import Value
from neurowire.engine.weights import FlatWeights, Weight

MOST_PIECES = 8
WORTH_SHARING = 400_000  # multiplications in a forward pass, below which threads cost more than they save
WEIGHTS_AS_COSTLY = 16_000  # that learn. They pass between the cores at every step, so each so many cost that again
EXAMPLES = 16  # pieces hold a multiple of this where they can: a whole number of vectors on any processor
STEPS = 256  # of all its examples, that repay a piece for making its own copy of the weights' gradient
SPAN = 8192  # weights updated at a time, so that their gradient is still in the fastest cache

Span = list[tuple[Weight, slice]]  # neighbouring rows of the flat weights


def cut_batch(values: Sequence[Value], batch: int, learns: bool = False) -> list[range]:
    cost: float = WORTH_SHARING
    if learns:
        learning = {weight for value in values for weight in value.weights if weight.learns}
        cost *= 5 + sum(weight.size for weight in learning) / WEIGHTS_AS_COSTLY
    if batch * sum(value.work + 8 * value.size for value in values) < cost:
        return [range(batch)]
    if steps := max((value.count for value in values if isinstance(value, Attention)), default=0):
        # Around attention, the vectors run along the steps and the batch together, so any few examples fill them.
        return _cut_evenly(batch, batch * steps // STEPS)
    groups = math.ceil(batch / EXAMPLES)
    if any(value.weights and len(value.shape) > 2 for value in values):
        # A convolution's vectors also run along the width, so it does well on few examples, and they stay in cache.
        return _cut_evenly(batch, groups)
    if any(isinstance(value, Recurrent) for value in values):  # whose vectors run along its neurons
        return _cut_evenly(batch, groups)
    if groups == 1:
        return [range(batch)]
    cuts = _cut_evenly(groups, groups // 4)
    return [range(cut.start * EXAMPLES, min(batch, cut.stop * EXAMPLES)) for cut in cuts]


def _cut_evenly(count: int, most: int) -> list[range]:
    """Into at least two where it can. A power of two shares evenly between 2, 4 or 8 cores."""
    pieces = 2 ** (min(MOST_PIECES, count, max(2, most)).bit_length() - 1)
    return [range(count * piece // pieces, count * (piece + 1) // pieces) for piece in range(pieces)]


def cut_weights(weights: FlatWeights, learning: Container[Weight], pieces: int) -> list[list[Span]]:
    """For each piece of the update, its spans of the weights that are `learning`.

    The spans are the same for any number of pieces, and so are the results.
    """
    spans: list[Span] = []
    filled = SPAN
    end = 0
    for weight, start in weights.starts.items():
        if weight not in learning:
            continue
        follows_the_last = start == end
        if not follows_the_last:  # a span has no gaps, so a new one must begin
            filled = SPAN
        end = start + weight.size
        width = weight.shape[-1]
        height = weight.size // width
        stride = max(1, SPAN // width // 8) * 8
        for row in range(0, height, stride):
            rows = min(stride, height - row)
            if filled + rows * width > SPAN:
                spans.append([])
                filled = 0
            spans[-1].append((weight, slice(row, row + rows)))
            filled += rows * width
    count = min(pieces, len(spans))
    return [spans[len(spans) * piece // count : len(spans) * (piece + 1) // count] for piece in range(count)]
