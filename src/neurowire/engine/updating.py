"""The last part of a training step: add up each weight's gradient over the batch, and let the optimiser move it.

This is done a span of the flat weights at a time, so that a span's gradient is used while it is still in the cache.
"""

from collections.abc import Iterator, Sequence

from neurowire import waiting
from neurowire.engine.cuts import Span, cut_weights
from neurowire.engine.kernels import moving, updates
from neurowire.engine.kernels.compiler import Floats, Instruction
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.optimizers import Optimizer
from neurowire.engine.piece import Piece
from neurowire.engine.tape import Phase, tasks_for
from neurowire.engine.weights import FlatWeights, Weight, zeros


def update_weights(
    pieces: Sequence[Piece], optimizer: Optimizer, rates: Floats, fading: Floats, threads: int, reclaims: bool
) -> list[Phase]:
    """Gives one phase, or two if the gradient is clipped: its whole length must be known before any weight moves.

    It `reclaims` the weights if the passes are large enough to be shared among cores for their own sake, and so keep
    copies of them in several cores' caches.
    """
    longest = optimizer.restraints.longest
    cuts = cut_weights(optimizer.weights, pieces[0].weight_gradients, max(len(pieces), tasks_for(threads)))
    if not cuts:
        return []
    summing: list[list[Instruction]] = [[] for _ in cuts]
    stepping: list[list[Instruction]] = [[] for _ in cuts] if longest else summing
    squares = zeros((sum(map(len, cuts)),), rates.dtype)  # each span's squared length
    spans_done = 0
    for spans, sums, steps in zip(cuts, summing, stepping, strict=True):
        scratch, spare = (zeros((max(map(_size, spans)),), rates.dtype) for _ in range(2))
        for span in spans:
            waiting.give_way()
            place = _place(span, optimizer.weights)
            # Unless it must wait to be clipped, each span's gradient reuses the same memory.
            gradient = zeros((_size(span),), rates.dtype) if longest else scratch[: _size(span)]
            for weight, rows, dw in _parts(gradient, span):
                sums += sum_gradients(dw, weight, rows, pieces)
                sums += optimizer.penalise_inputs(weight, rows, dw, fading)
            sums += optimizer.mask(place, gradient)
            if longest:
                sums.append(updates.sum_squares(squares[spans_done:], gradient))
                steps.append(updates.clip(gradient, squares, longest))
            if reclaims:
                steps += _reclaim(optimizer.weights.vector[place], spare)
            steps += optimizer.update(place, gradient, rates)
            spans_done += 1
    summing[0] += pieces[0].context.afterwards.values()
    return [summing, stepping] if longest else [summing]


def sum_gradients(dw: Floats, weight: Weight, rows: slice, pieces: Sequence[Piece]) -> Iterator[Instruction]:
    """dw = the sum of every piece's part, for some rows of one weight."""
    parts = [part for piece in pieces for part in piece.weight_gradients[weight]]
    for number, part in enumerate(parts):
        yield part.write(Grid.of(dw), rows, add=number > 0)


def _reclaim(weights: Floats, spare: Floats) -> list[Instruction]:
    """Changes nothing. The other cores have read these weights, and must drop their copies before any is changed.

    Asking them line by line, as the optimiser goes, can take longer than the whole step. `memcpy` asks in bulk.
    """
    copy = spare[: len(weights)]
    return [moving.copy_whole(copy, weights), moving.copy_whole(weights, copy)]


def _parts(gradient: Floats, span: Span) -> Iterator[tuple[Weight, slice, Floats]]:
    """Each weight's rows in a span, with their part of its gradient as a matrix."""
    start = 0
    for weight, rows in span:
        width = weight.shape[-1]
        stop = start + (rows.stop - rows.start) * width
        yield weight, rows, gradient[start:stop].reshape(-1, width)
        start = stop


def _size(span: Span) -> int:
    return sum((rows.stop - rows.start) * weight.shape[-1] for weight, rows in span)


def _place(span: Span, weights: FlatWeights) -> slice:
    """Where it is in the flat vector."""
    weight, rows = span[0]
    start = weights.starts[weight] + rows.start * weight.shape[-1]
    return slice(start, start + _size(span))
