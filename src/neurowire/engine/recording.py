"""Recording a whole step: gather the batch, go forward, pass the blame back, and update the weights."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from neurowire import waiting
from neurowire.engine.cuts import cut_batch, cut_weights
from neurowire.engine.fusing import fused
from neurowire.engine.kernels import moving, updates
from neurowire.engine.kernels.compiler import Floats, Instruction, Integers
from neurowire.engine.kernels.grid import Grid
from neurowire.engine.losses import Loss
from neurowire.engine.optimizers import Optimizer
from neurowire.engine.piece import Feed, Piece
from neurowire.engine.tape import Phase, PlainTape, Tape
from neurowire.engine.values import FlatWeights, Value, in_order, zeros


class Recording:
    """A step for one batch size, which computes the `wanted` values. With an optimiser, it also lowers their losses.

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
        *,
        training: bool = False,
        instead: Mapping[Value, Value] | None = None,
        readable: Iterable[Value] = (),
        halt: Integers | None = None,
    ) -> None:
        """If any values are to be `readable`, nothing is fused or overwritten, and they are computed even if unused."""
        dtype = weights.vector.dtype
        readable = list(readable)
        self.batch = batch
        self.most_steps = most_steps
        self._wanted = wanted
        self._optimizer = optimizer
        self._pointers: dict[str, Callable[[Floats], None]] = {}
        self._rates = np.zeros(most_steps, dtype)
        self.reports = [np.zeros((most_steps, batch, value.size), dtype) for value in wanted]

        instead = {} if readable else fused(wanted, instead or {}, batch if optimizer else 0)
        values = in_order([*wanted, *readable], instead=instead)
        rows = np.zeros((most_steps, batch), np.int64)
        clock = np.zeros(2, np.int64)
        self._feed = Feed(
            data, weights, rows, clock, cut_batch(values, batch), instead, training, optimizer is not None
        )
        self._pieces = [Piece(self._feed, number) for number in range(len(self._feed.cuts))]
        for piece in self._pieces:
            for value in values:
                value.forward(piece)
            for value, report in zip(wanted, self.reports, strict=True):
                piece.run(moving.report(report, piece[value].reshape(value.size, -1), piece.first))
            for value in reversed(values) if optimizer else ():
                if piece.is_blamed(value) or (isinstance(value, Loss) and value.learns):
                    value.backward(piece)
                if not readable:
                    piece.forget_blame(value)
        phases: list[Phase] = list(zip(*(piece.phases for piece in self._pieces), strict=True))
        updating = self._updates(optimizer) if optimizer else []
        self.tape = (
            Tape([*phases, *updating], len(phases), halt) if dtype == np.float32 else PlainTape([*phases, *updating])
        )

    def _updates(self, optimizer: Optimizer) -> list[Phase]:
        """For each span of the weights, sum the pieces' shares of its gradient, and move it."""
        starts = optimizer.weights.starts
        longest = optimizer.restraints.longest
        cuts = cut_weights(optimizer.weights, self._pieces[0].shares, len(self._pieces))
        summing: list[list[Instruction]] = [[] for _ in cuts]
        moving_on: list[list[Instruction]] = (
            [[] for _ in cuts] if longest else summing
        )  # clipping needs all the sums first
        dtype = self._rates.dtype
        spans_done = 0
        squares = zeros((sum(map(len, cuts)),), dtype)
        for spans, first, second in zip(cuts, summing, moving_on, strict=True):
            scratch = zeros((max(sum((r.stop - r.start) * w.shape[-1] for w, r in span) for span in spans),), dtype)
            for span in spans:
                waiting.give_way()
                parts = [
                    (starts[w] + rows.start * w.shape[-1], starts[w] + rows.stop * w.shape[-1]) for w, rows in span
                ]
                start, stop = parts[0][0], parts[-1][1]
                # Unless it must wait to be clipped, each span's gradient reuses the same memory, which is in cache.
                gradient = zeros((stop - start,), dtype) if longest else scratch[: stop - start]
                for (weight, rows), (begin, end) in zip(span, parts, strict=True):
                    out = Grid.of(gradient[begin - start : end - start].reshape(-1, weight.shape[-1]))
                    shares = [share for piece in self._pieces for share in piece.shares[weight]]
                    first += [share(out, rows, number > 0) for number, share in enumerate(shares)]
                first += optimizer.mask(slice(start, stop), gradient)
                if longest:
                    first.append(updates.sum_squares(squares[spans_done:], gradient))
                    second.append(updates.clip(gradient, squares, longest))
                second += optimizer.update(slice(start, stop), gradient, self._rates)
                spans_done += 1
        for first in summing[:1]:
            first += self._feed.afterwards.values()
        return [phase for phase in ([summing, moving_on] if longest else [summing]) if phase]

    def run(
        self,
        rows: Integers,
        rates: Floats | None = None,
        step: int = 0,
        seed: int = 0,
        data: Mapping[str, Floats] | None = None,
    ) -> list[Floats]:
        """Take a step for each batch of `rows`, and give each wanted value for each row, until the next run.

        `step` counts the steps taken before these; with `seed`, it decides all that is random.
        `data` is read in place of what was recorded. There are fewer results if it was halted.
        """
        batches = rows.reshape(-1, self.batch)
        if isinstance(self.tape, Tape) and (data or self._pointers):
            self._pointers = self._pointers or {name: self.tape.pointer_to(a) for name, a in self._feed.data.items()}
            for name, point in self._pointers.items():
                point((data or self._feed.data)[name])
        if rows.min() < 0 or rows.max() >= min(map(len, (data or self._feed.data).values())):
            raise IndexError("a row is outside the data")
        self._feed.rows[: len(batches)] = batches
        self._feed.clock[:] = step, seed
        if self._optimizer:
            self._rates[: len(batches)] = rates
        steps = self.tape.replay(len(batches))
        if self._optimizer:
            self._optimizer.updates += steps
        return [channels_last(report[:steps], value) for report, value in zip(self.reports, self._wanted, strict=True)]

    def read(self, value: Value) -> Floats:
        """A value as the last step left it: (channels, ..., batch)."""
        return np.concatenate([piece[value] for piece in self._pieces], axis=-1)

    def read_blame(self, value: Value) -> Floats | None:
        """The gradient of the batch's mean loss with respect to a value, if any blame reached it."""
        if not self._pieces[0].is_blamed(value):
            return None
        return np.concatenate([piece.blame(value) for piece in self._pieces], axis=-1)


def channels_last(report: Floats, value: Value) -> Floats:
    return report.reshape(-1, value.shape[-1], *value.shape[:-1]).transpose(0, *range(2, len(value.shape) + 1), 1)
