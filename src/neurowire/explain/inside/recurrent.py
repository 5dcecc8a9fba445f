"""Inside a recurrent layer: its state and its gates at every step, and the blame that reaches each step."""

from dataclasses import dataclass

import numpy as np

from neurowire.arrays import Array
from neurowire.engine.ops.recurrent import GRURecurrence, LSTMRecurrence, Recurrent
from neurowire.engine.optimizers import Optimizer, Restraints
from neurowire.engine.recording import Recording
from neurowire.engine.values import in_order
from neurowire.engine.weights import FlatWeights
from neurowire.explain.input_gradients import GradientTape, sums_of, towards, watching_inputs
from neurowire.explain.inside.block import BlockNumbers, Occasion, Patch, Position, SumLine
from neurowire.explain.inside.probe import BlockProbe, Carried
from neurowire.wording import number_text


@dataclass(frozen=True, eq=False)
class Unrolled:
    """One reading of a sequence. Each array is (steps, neurons), in the order in which the steps were read."""

    states: Array
    gates: dict[str, Array]
    memory: Array | None  # an LSTM's cell
    squashed: Array | None  # tanh of that
    from_the_input: Array  # the input's part of each sum: (steps, gates × neurons)
    biases: Array
    recurrent_weights: Array
    blame: Array | None  # (steps,): the size of the answer's gradient at each step's sums, the largest being 1
    is_backwards: bool = False

    def in_time(self, array: Array) -> Array:
        return array[::-1] if self.is_backwards else array


class RecurrentNumbers(BlockNumbers):
    def read_more(self, occasion: Occasion) -> None:
        probe = occasion.probe
        arrays = probe.model.preparation.for_the_engine(occasion.example[None])
        tapes = probe.keep("unrolling", lambda: _Unroller(probe, arrays))
        self.readings = tapes.unroll(arrays, len(self.inputs[0].values))
        states = np.concatenate([reading.in_time(reading.states) for reading in self.readings], axis=1)
        self._sequence = next(value.x for value in probe.own_values if isinstance(value, Recurrent))
        self._states = Carried(self.node.name, states, tokens=self.inputs[0].tokens)

    @property
    def maps(self) -> Carried:
        """The state at every step, even if it passes on only the last."""
        return self._states

    def reading_of(self, channel: int) -> tuple[Unrolled, int]:
        """The reading that a channel belongs to, and its neuron there."""
        number, neuron = divmod(channel, self.readings[0].states.shape[1])
        return self.readings[number], neuron

    def patch(self, place: Position, channel: int) -> Patch:
        return Patch.single(place, 0)

    def field(self, place: Position, channel: int) -> Array:
        """All that reached it at the steps that it has read so far."""
        (step,) = place
        read = slice(step, None) if self.reading_of(channel)[0].is_backwards else slice(step + 1)
        return self._field_of(self._sequence, (read,))

    def strongest(self, channel: int) -> tuple[Position, int]:
        """The last step, which is the one that most networks use."""
        return (len(self._states.values) - 1,), channel

    def working(self, place: Position, channel: int) -> list[SumLine]:
        reading, neuron = self.reading_of(channel)
        turn = int(reading.in_time(np.arange(len(reading.states)))[place[0]])
        gates = {name: float(values[turn, neuron]) for name, values in reading.gates.items()}
        state = float(reading.states[turn, neuron])
        before = reading.states[turn - 1] if turn else np.zeros_like(reading.states[0])
        if reading.memory is not None and reading.squashed is not None:
            memory = reading.memory[:, neuron]
            return [
                SumLine("", "memory before", float(memory[turn - 1]) if turn else 0),
                SumLine("×", "forget gate", gates["forget gate"]),
                _product("input gate", gates["input gate"], gates["candidate"]),
                SumLine("=", "memory", float(memory[turn])),
                SumLine("", "tanh of the memory", float(reading.squashed[turn, neuron])),
                SumLine("×", "output gate", gates["output gate"]),
                SumLine("=", "state", state),
            ]
        if gates:
            return [
                SumLine("", "state before", float(before[neuron])),
                SumLine("×", "update gate", gates["update gate"]),
                _product("the rest", 1 - gates["update gate"], gates["candidate"]),
                SumLine("=", "state", state),
            ]
        parts = [
            SumLine("", "from this step's input", float(reading.from_the_input[turn, neuron])),
            SumLine("+", "from the state before", float(before @ reading.recurrent_weights[:, neuron])),
            SumLine("+", "bias", float(reading.biases[neuron])),
        ]
        return [
            *parts,
            SumLine("=", "sum", sum(part.value for part in parts)),
            SumLine("", "tanh gives the state", state),
        ]


def _product(gate_words: str, gate: float, candidate: float) -> SumLine:
    words = f"{gate_words} {number_text(gate, digits=2)} × candidate {number_text(candidate, digits=2)}"
    return SumLine("+", words, gate * candidate)


class _Unroller:
    """A backward pass writes its blame over the gates, so the gates come from one tape and the blame from another."""

    def __init__(self, probe: BlockProbe, arrays: dict[str, Array]) -> None:
        model = self._model = probe.model
        self._gate_names = model.network[probe.node].layer.gates
        lowered = watching_inputs(model)
        value = lowered.signals[probe.node].value
        feeders = {lowered.signals[wire.source].value for wire in probe.wires}
        self._cells = [one for one in in_order([value], feeders) if isinstance(one, Recurrent)]
        # With an optimiser, every step's gates are kept. With no loss, nothing goes back and no weight moves.
        idle = Optimizer("sgd", FlatWeights(model.weights.starts), 0, Restraints())
        self._forward = Recording([value], model.weights, arrays, 1, 1, idle, readable=self._cells)
        self._answer = next((one for one in lowered.answers if probe.node in model.network.upstream([one.node])), None)
        self._backward = self._answer and GradientTape(model, sums_of(self._answer), arrays, [self._answer.value])

    def unroll(self, arrays: dict[str, Array], steps: int) -> list[Unrolled]:
        self._forward.run(np.zeros(1, int), np.zeros(1), data=arrays)
        if self._answer and self._backward:
            said = self._answer.decode(self._answered(arrays))[0]
            self._backward.take_weights()
            self._backward.send_back(arrays, towards(self._answer, self._answer.target.explained_place(said, None)))
        return [self._reading(cell, steps, is_backwards=number > 0) for number, cell in enumerate(self._cells)]

    def _answered(self, arrays: dict[str, Array]) -> Array:
        assert self._answer
        model = self._model
        place = [answer.node for answer in model.lowered.answers].index(self._answer.node)
        return model.members[model.shown].answers(arrays)[place]

    def _reading(self, cell: Recurrent, steps: int, is_backwards: bool) -> Unrolled:
        sums, states = self._forward.read_saved(cell)
        gates = sums[:steps, 0].reshape(steps, cell.GATES, cell.neurons)
        states = states[1 : steps + 1, :, 0]
        weights = self._model.weights
        has_gates = isinstance(cell, GRURecurrence | LSTMRecurrence)
        has_memory = isinstance(cell, LSTMRecurrence)
        return Unrolled(
            states=states[:, 0],
            gates={name: gates[:, number] for number, name in enumerate(self._gate_names)} if has_gates else {},
            memory=states[:, 2] if has_memory else None,
            squashed=states[:, 1] if has_memory else None,
            from_the_input=self._forward.read(cell.x)[:, :steps, 0].T @ weights[cell.w],
            biases=weights[cell.biases[0]].copy(),
            recurrent_weights=weights[cell.u].copy(),
            blame=self._blame(cell, steps),
            is_backwards=is_backwards,
        )

    def _blame(self, cell: Recurrent, steps: int) -> Array | None:
        if not self._backward:
            return None
        gradients, _ = self._backward.recording.read_saved(cell)
        sizes = np.linalg.norm(gradients[:steps, 0, 0].astype(float), axis=1)
        return np.asarray(sizes / (sizes.max() or 1))
