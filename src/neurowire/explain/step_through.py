"""One example's way through one neuron, forwards and back. Every number is read from the engine's tape."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from neurowire.arrays import Array
from neurowire.engine.ops.activation import Activation
from neurowire.engine.ops.losses import LossName, NextTokenLoss
from neurowire.explain import weight_matrix
from neurowire.explain.activations import value_and_slope
from neurowire.model.model import Model
from neurowire.network.builder import Answer
from neurowire.training.dry_run import DryRun

MOST_TERMS = 100


@dataclass(frozen=True)
class SingleNeuron:
    """A block that is just one neuron. In a sequence, these are its numbers at the last step."""

    total: float
    value: float
    slope: float
    blame: float  # on the sum


@dataclass(frozen=True)
class WeightedInput:
    """One weight. A bias is a weight whose input is always 1."""

    name: str
    input: float
    weight: float
    passed_back: float  # the neuron's blame × the weight
    gradient: float
    new_weight: float
    locked: bool

    @property
    def product(self) -> float:
        return self.input * self.weight

    @property
    def change(self) -> float:
        return self.new_weight - self.weight


@dataclass(frozen=True)
class Verdict:
    """One Output's loss. `answer` and `truth` are in the network's own terms, for the neuron that it is about."""

    output: Answer
    said: Array  # probabilities, or numbers in their own units
    wanted: Array  # what the engine compares its neurons with
    truth: float
    answer: float
    loss: float
    loss_after: float

    @property
    def loss_name(self) -> LossName:
        return self.output.loss.name

    @property
    def is_of_every_step(self) -> bool:
        """Whether the loss is a mean over the steps, of which `answer` is only the last."""
        return isinstance(self.output.loss, NextTokenLoss)


@dataclass(frozen=True)
class Walk:
    node: int
    neuron: int
    neurons: int
    name: str
    terms: list[WeightedInput]  # the largest, if there are very many
    others: tuple[int, float]  # how many more there are, and the sum of their products
    bias: WeightedInput
    total: float
    activation: Activation
    value: float
    slope: float
    blame_on_value: float | None  # None at an Output whose loss blames the sum directly
    blame: float  # on the sum
    truth: float | None  # at an Output
    blamed_steps: int  # that an Output's loss is the mean of
    silenced: bool
    shared: str  # where else these weights are used, so that a gradient is a sum: "", "place" or "step"
    verdicts: list[Verdict]
    rate: float
    wires: dict[int, WeightedInput]  # for each wire that has a single weight, anywhere in the network
    biases: dict[int, WeightedInput]  # of the blocks that those wires lead to
    singles: dict[int, SingleNeuron]  # by node, anywhere in the network
    feeders: list[SingleNeuron]  # one for each term, if each is a single neuron whose blame all comes from this one
    is_fed_by_inputs: bool  # alone, so that its blame has no further to go


def walk(dry_run: DryRun, case: Mapping[str, Array], rate: float, node: int, neuron: int | None) -> Walk:
    """With no `neuron`, the one that takes the most blame."""
    model = dry_run.model
    tape = dry_run.tape
    lowered = model.lowered
    losses = dry_run.run(case, rate)
    neurons = lowered.neurons[node]
    blames = _blames(dry_run, node)
    count = neurons.span.stop - neurons.span.start
    neuron = int(np.abs(blames).max(axis=1).argmax()) if neuron is None else min(neuron, count - 1)
    # A sliding neuron works at many places. Show the last step of a sequence, and a picture's most blamed place.
    place = int(np.abs(blames[neuron]).argmax()) if len(neurons.sums.shape) == 3 else blames.shape[1] - 1
    if lowered.answer_at(node) and blames.any():  # if it learns at every step, its padding gets no blame
        place = int(np.flatnonzero(blames.any(axis=0))[-1])

    def read(array: Array) -> float:
        return float(array[neurons.span].reshape(count, -1)[neuron, place])

    columns = _columns(dry_run, node, neuron, place)
    products = columns[0][:-1] * columns[1][:-1]
    shown = (
        np.arange(len(products)) if len(products) <= 12 else np.argsort(-np.abs(products), kind="stable")[:MOST_TERMS]
    )
    terms = [_term(weight_matrix.input_name(model, node, int(row)), columns, row) for row in shown]
    wires: dict[int, WeightedInput] = {}
    biases: dict[int, WeightedInput] = {}
    for other in lowered.neurons:
        parameters = lowered.parameters[other]
        if all(block.size == 1 for block in parameters):
            theirs = _columns(dry_run, other, 0, _blames(dry_run, other).shape[1] - 1)
            wires |= {block.wire or 0: _term("", theirs, row) for row, block in enumerate(parameters[:-1])}
            biases[other] = _term("Bias", theirs, -1)
    singles = _single_neurons(dry_run)
    sources = [model.network[wire.source] for wire in model.network.wires_into(node)]

    total = read(tape.read(neurons.sums))
    value = read(tape.read(neurons.values))
    on_value = tape.read_gradient(neurons.values)
    own = lowered.answer_at(node)
    looped = node in lowered.looped
    shared = "place" if len(neurons.sums.shape) == 3 else "step" if looped or len(neurons.sums.shape) == 2 else ""
    said = [(tape.read(output.value)[:, 0], tape.read(output.truth)[:, 0]) for output in lowered.answers]
    truth = float(tape.read(own.truth)[neuron, 0]) if own else None
    bias = _term("Bias", columns, -1)
    blame = float(blames[neuron, place])
    blame_on_value = None if on_value is None else read(on_value)

    verdicts = []
    after = dry_run.run(case, 0, dry_run.weights.vector)  # which overwrites the tape, so it comes last
    for output, (answer, wanted), *both in zip(lowered.answers, said, losses, after, strict=True):
        about = int(wanted.argmax()) if output.target.encodes_as_labels else 0
        decoded = output.target.decode(answer[None])[0]
        verdicts.append(Verdict(output, decoded, wanted, float(wanted[about]), float(answer[about]), *both))
    return Walk(
        node=node,
        neuron=neuron,
        neurons=count,
        name=weight_matrix.neuron_name(model, node, neuron),
        terms=terms,
        others=(len(products) - len(shown), float(products.sum() - products[shown].sum())),
        bias=bias,
        total=total,
        activation=neurons.activation,
        value=value,
        slope=_slope(neurons.activation, total),
        blame_on_value=blame_on_value,
        blame=blame,
        truth=truth,
        blamed_steps=max(1, int(blames.any(axis=0).sum())) if own else 1,
        silenced=model.network[node].silenced,
        shared=shared,
        verdicts=verdicts,
        rate=rate,
        wires=wires,
        biases=biases,
        singles=singles,
        feeders=_feeders(model, node, singles, shown) if count == 1 and not shared else [],
        is_fed_by_inputs=not any(source.layer.takes_wires for source in sources),
    )


def _slope(activation: Activation, total: float) -> float:
    return float(value_and_slope(activation, np.array([total]))[1][0])


def _single_neurons(dry_run: DryRun) -> dict[int, SingleNeuron]:
    read = functools.cache(dry_run.tape.read)
    singles = {}
    for node, neurons in dry_run.model.lowered.neurons.items():
        if neurons.span.stop - neurons.span.start == 1:
            total = float(read(neurons.sums)[neurons.span].flat[-1])
            value = float(read(neurons.values)[neurons.span].flat[-1])
            blame = float(_blames(dry_run, node)[0, -1])
            singles[node] = SingleNeuron(total, value, _slope(neurons.activation, total), blame)
    return singles


def _feeders(model: Model, node: int, singles: Mapping[int, SingleNeuron], shown: Array) -> list[SingleNeuron]:
    """In the order of the `shown` terms. None, unless each one's blame is just its share × its slope."""
    network = model.network
    sources = [network.wire_by_id[block.wire or 0].source for block in weight_matrix.blocks(model, node)]
    for source in sources:
        feeds_only_this = len(network.wires_out_of(source)) == 1
        if source not in singles or not feeds_only_this or network[source].silenced:
            return []
        if len(model.lowered.neurons[source].sums.shape) > 1:
            return []
    return [singles[sources[row]] for row in shown]


def _blames(dry_run: DryRun, node: int) -> Array:
    """On a node's sums: (neurons, places)."""
    neurons = dry_run.model.lowered.neurons[node]
    blames = dry_run.tape.read_gradient(neurons.sums)
    blames = np.zeros_like(dry_run.tape.read(neurons.sums)) if blames is None else blames
    return blames[neurons.span].reshape(neurons.span.stop - neurons.span.start, -1)


def _columns(dry_run: DryRun, node: int, neuron: int, place: int) -> list[Array]:
    """Term's numbers, as columns: a row for each of the neuron's weights, and the last for its bias."""
    model = dry_run.model
    rows = []
    sums = model.lowered.neurons[node].sums
    blame = _blames(dry_run, node)[neuron, place]
    sources = {weight: x for x, weight in sums.terms}
    for parameter in model.lowered.parameters[node]:
        inputs = np.ones(1)
        if parameter.wire:
            seen = sums.as_matrix(dry_run.tape.read(sources[parameter.weight])).matrix()
            inputs = seen.memory[seen.rows + seen.columns[place]].reshape(parameter.weight.shape[:-1])[
                ..., parameter.spans[0]
            ]
        arrays = model[parameter.owner], dry_run.gradient(parameter), parameter.within(dry_run.weights)
        old, gradient, new = (array[..., neuron].ravel() for array in arrays)
        rows.append(
            [
                inputs.ravel(),
                old,
                blame * old,
                gradient,
                new,
                np.full(len(old), parameter.locked or not parameter.weight.learns),
            ]
        )
    return [np.concatenate(column).astype(float) for column in zip(*rows, strict=True)]


def _term(name: str, columns: list[Array], row: int) -> WeightedInput:
    value, weight, passed_back, gradient, new, locked = (float(column[row]) for column in columns)
    return WeightedInput(name, value, weight, passed_back, gradient, new, bool(locked))
