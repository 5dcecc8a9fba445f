"""Recording a whole step: gather the batch, go forward, pass the blame back, and update the weights."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from neurowire.engine.cuts import Span, cut_batch, cut_weights
from neurowire.engine.kernels import moving
from neurowire.engine.kernels.compiler import Floats, Instruction, Integers
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.losses import Loss
from neurowire.engine.optimizers import Optimizer
from neurowire.engine.piece import Feed, Piece
from neurowire.engine.tape import Phase, PlainTape, Tape
from neurowire.engine.values import FlatWeights, Value, in_order, zeros


class Recording:
    """A step for one batch size, which computes the `wanted` values. With an optimiser, it also lowers their losses.

    Values that are `also` wanted are computed but not reported, and can be `read`.
    With float64 weights it runs as plain Python, for checking gradients.
    """

    def __init__(
        self,
        wanted: Sequence[Value],
        weights: FlatWeights,
        data: Mapping[str, Floats],
        batch: int,
        most_steps: int = 1,
        optimizer: Optimizer | None = None,
        also: Iterable[Value] = (),
    ) -> None:
        dtype = weights.vector.dtype
        self.batch, self.most_steps = batch, most_steps
        self._wanted, self._optimizer = wanted, optimizer
        self._data_rows = min(len(array) for array in data.values())
        rows, clock = np.zeros((most_steps, batch), np.int64), np.zeros(2, np.int64)
        self._feed = Feed(data, weights, rows, clock, learning=optimizer is not None)
        self._rates = np.zeros(most_steps, dtype)
        self._reports = [np.zeros((most_steps, batch, value.size), dtype) for value in wanted]

        values = in_order([*wanted, *also])
        self._pieces = pieces = [Piece(self._feed, cut.start, len(cut)) for cut in cut_batch(values, batch)]
        for piece in pieces:
            for value in values:
                value.forward(piece)
            for value, report in zip(wanted, self._reports, strict=True):
                piece.run(moving.report(report, piece[value].reshape(value.size, -1), piece.first))
            for value in reversed(values) if optimizer else ():
                if isinstance(value, Loss) or piece.is_blamed(value):
                    value.backward(piece)
        phases: list[Phase] = [[piece.instructions for piece in pieces]]
        if optimizer:
            cuts = cut_weights(weights, pieces[0].shares, len(pieces))
            phases.append([self._update(optimizer, spans, pieces) for spans in cuts])
        self._tape = Tape(phases) if dtype == np.float32 else PlainTape(phases)

    def _update(self, optimizer: Optimizer, spans: list[Span], pieces: list[Piece]) -> list[Instruction]:
        """For each span, sum the pieces' shares of its gradient, and move its weights."""
        starts = optimizer.weights.starts
        places = [
            [slice(starts[w] + r.start * w.shape[-1], starts[w] + r.stop * w.shape[-1]) for w, r in s] for s in spans
        ]
        scratch = zeros((max(span[-1].stop - span[0].start for span in places),), self._rates.dtype)  # stays in cache
        instructions = []
        for span, place in zip(spans, places, strict=True):
            start, stop = place[0].start, place[-1].stop
            for (weight, rows), part in zip(span, place, strict=True):
                out = Grid.of(scratch[part.start - start : part.stop - start].reshape(-1, weight.shape[-1]))
                shares = [share for piece in pieces for share in piece.shares[weight]]
                instructions += [share(out, rows, number > 0) for number, share in enumerate(shares)]
            instructions += optimizer.update(slice(start, stop), scratch[: stop - start], self._rates)
        return instructions

    def run(self, rows: Integers, rates: Floats | None = None, step: int = 0, seed: int = 0) -> list[Floats]:
        """Take a step for each batch of `rows`, and give each wanted value for each row, until the next run.

        `step` counts the steps taken before these; with `seed`, it decides what dropout drops.
        """
        batches = rows.reshape(-1, self.batch)
        steps = len(batches)
        if rows.min() < 0 or rows.max() >= self._data_rows:
            raise IndexError("a row is outside the data")
        self._feed.rows[:steps] = batches
        if self._optimizer:
            self._rates[:steps] = rates
            self._feed.clock[:] = step, seed
        self._tape.replay(steps)
        if self._optimizer:
            self._optimizer.updates += steps
        return [
            _channels_last(report[:steps], value) for report, value in zip(self._reports, self._wanted, strict=True)
        ]

    def read(self, value: Value) -> Floats:
        """A value as the last step left it: (channels, ..., batch)."""
        return np.concatenate([piece[value] for piece in self._pieces], axis=-1)

    def read_blame(self, value: Value) -> Floats | None:
        """The gradient of the batch's mean loss with respect to a value, if any blame reached it."""
        if not self._pieces[0].is_blamed(value):
            return None
        return np.concatenate([piece.blame(value) for piece in self._pieces], axis=-1)


def _channels_last(report: Floats, value: Value) -> Floats:
    return report.reshape(-1, value.shape[-1], *value.shape[:-1]).transpose(0, *range(2, len(value.shape) + 1), 1)
