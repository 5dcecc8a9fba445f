"""Recording a whole step: gather the batch, go forward, backpropagate, and update the weights."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from neurowire.engine.backprop import backpropagate, forward_pass
from neurowire.engine.cuts import cut_batch
from neurowire.engine.fusing import fused
from neurowire.engine.kernels import moving
from neurowire.engine.kernels.compiler import Floats, Integers
from neurowire.engine.ops.turned import turned
from neurowire.engine.optimizers import Optimizer
from neurowire.engine.piece import Piece, StepContext
from neurowire.engine.recycling import donors
from neurowire.engine.tape import Phase, PlainTape, Tape, threads_for, threads_to_update
from neurowire.engine.updating import update_weights
from neurowire.engine.values import Value, in_order
from neurowire.engine.weights import FlatWeights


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
        in_one_piece: bool = False,
        stand_by: bool = False,
    ) -> None:
        """If any values are to be `readable`, nothing is fused or overwritten, and they are computed even if unused.

        `in_one_piece` is for steps that are run beside others, which keep the other cores busy.
        `stand_by` is for a tape that is replayed `one_step_at_a_time`.
        """
        dtype = weights.vector.dtype
        readable = list(readable)
        self.batch = batch
        self.most_steps = most_steps
        self._wanted = wanted
        self._optimizer = optimizer
        self._pointers: dict[str, Callable[[Floats], None]] = {}
        self._rates = np.zeros(most_steps, dtype)
        self._fading = np.ones(most_steps, dtype)
        self.reports = [np.zeros((most_steps, batch, value.size), dtype) for value in wanted]

        learning_batch = batch if optimizer else 0
        instead = {} if readable else fused(wanted, instead or {}, learning_batch)
        only_predicts = not (readable or optimizer or training)
        if only_predicts and batch == 1:
            instead = turned(wanted, instead)
        values = in_order([*wanted, *readable], instead=instead)
        cuts = [range(batch)] if in_one_piece else cut_batch(values, batch, learns=optimizer is not None)
        self._context = StepContext(
            data=data,
            weights=weights,
            rows=np.zeros((most_steps, batch), np.int64),
            clock=np.zeros(2, np.int64),
            cuts=cuts,
            instead=instead,
            training=training,
            has_backward=optimizer is not None,
            keeps_gradients=bool(readable),
        )
        self._pieces = [Piece(self._context, number) for number in range(len(self._context.cuts))]
        if only_predicts:
            for value, donor in donors(values, wanted, instead).items():
                for piece in self._pieces:
                    piece[value] = piece[donor].reshape(piece.shape(value))
        self.tape = self._record_step(values, halt, stand_by)

    def _record_step(self, values: Sequence[Value], halt: Integers | None, stand_by: bool) -> Tape | PlainTape:
        """Forward, backward, update."""
        for piece in self._pieces:
            forward_pass(values, piece)
            self._report(piece)
            if self._optimizer:
                backpropagate(values, piece)
        passes: list[Phase] = list(zip(*(piece.phases for piece in self._pieces), strict=True))
        readers = threads = threads_for(passes, stand_by)
        update: list[Phase] = []
        if self._optimizer:
            threads = max(readers, threads_to_update(sum(weight.size for weight in self._pieces[0].weight_gradients)))
            update = update_weights(self._pieces, self._optimizer, self._rates, self._fading, threads, readers > 1)
        if self._rates.dtype != np.float32:
            return PlainTape([*passes, *update])
        return Tape([*passes, *update], threads, len(passes), halt, may_be_quicker_alone=readers == 1 < threads)

    def _report(self, piece: Piece) -> None:
        """Copy out the wanted values, which the next step will overwrite."""
        for value, report in zip(self._wanted, self.reports, strict=True):
            piece.run(moving.report(report, piece[value].reshape(value.size, -1), piece.first))

    def run(
        self,
        rows: Integers,
        rates: Floats | None = None,
        step: int = 0,
        seed: int = 0,
        data: Mapping[str, Floats] | None = None,
        fading: Floats | float = 1,
    ) -> list[Floats]:
        """Take a step for each batch of `rows`, and give each wanted value for each row, until the next run.

        `step` counts the steps taken before these; with `seed`, it decides all that is random.
        `data` is read in place of what was recorded. There are fewer results if it was halted.
        `fading` is the share of the penalty on inputs that is left at each step.
        """
        batches = rows.reshape(-1, self.batch)
        if isinstance(self.tape, Tape) and (data or self._pointers):
            self._pointers = self._pointers or {name: self.tape.pointer_to(a) for name, a in self._context.data.items()}
            for name, point in self._pointers.items():
                point((data or self._context.data)[name])
        if rows.min() < 0 or rows.max() >= min(map(len, (data or self._context.data).values())):
            raise IndexError("a row is outside the data")
        self._context.rows[: len(batches)] = batches
        self._context.clock[:] = step, seed
        if self._optimizer:
            self._rates[: len(batches)] = rates
            self._fading[: len(batches)] = fading
            self._optimizer.before_steps()
        steps = self.tape.replay(len(batches))
        if self._optimizer:
            self._optimizer.after_steps(steps, self._context.afterwards)
        return [channels_last(report[:steps], value) for report, value in zip(self.reports, self._wanted, strict=True)]

    def read(self, value: Value) -> Floats:
        """A value as the last step left it: (channels, ..., batch)."""
        return np.concatenate([piece[value] for piece in self._pieces], axis=-1)

    def read_saved(self, value: Value) -> list[Floats]:
        """What a value's forward rule keeps for its backward rule, as the last step left it. The batch must be 1."""
        (piece,) = self._pieces
        return [array.copy() for array in piece.saved[value]]

    def read_gradient(self, value: Value) -> Floats | None:
        """The gradient of the batch's mean loss with respect to a value, if backpropagation reached it."""
        if not self._pieces[0].has_gradient(value):
            return None
        return np.concatenate([piece.gradient(value) for piece in self._pieces], axis=-1)


def channels_last(report: Floats, value: Value) -> Floats:
    return report.reshape(-1, value.shape[-1], *value.shape[:-1]).transpose(0, *range(2, len(value.shape) + 1), 1)
