"""Inside a row of neurons: a Neuron, a Dense layer, a Words block or an Output."""

from typing import NamedTuple, cast

import numpy as np

from neurowire.arrays import Array
from neurowire.data.text.tokens import visible
from neurowire.data.words.terms import PIECE
from neurowire.engine.ops.activation import Activate, Activation
from neurowire.engine.ops.embedding import TiedSums
from neurowire.engine.ops.word_sums import LENGTH, WordSums
from neurowire.engine.values import Value
from neurowire.explain import weight_matrix
from neurowire.explain.inside.block import BlockNumbers, HandWeight, Occasion, Position, weights_of
from neurowire.explain.inside.probe import Carried
from neurowire.explain.inside.softmax import SoftmaxSteps, is_a_softmax
from neurowire.network.layers.words import Words

MOST_TERMS = 12


class WeighedInput(NamedTuple):
    name: str
    value: float
    weight: HandWeight

    @property
    def product(self) -> float:
        return self.value * self.weight.value


class NeuronNumbers(BlockNumbers):
    """Every neuron's sum and value, and the products that make up the sum of the chosen `neuron`."""

    activation: Activation

    def _tied_sums(self) -> TiedSums | None:
        return next((value for value in self.probe.own_values if isinstance(value, TiedSums)), None)

    def also_wanted(self) -> list[Value]:
        if tied := self._tied_sums():
            return [tied, tied.x]
        neurons = self.probe.model.lowered.neurons.get(self.probe.node)
        return [neurons.sums, neurons.values, *(x for x, _ in neurons.sums.terms)] if neurons else []

    def read_more(self, occasion: Occasion) -> None:
        probe = occasion.probe
        self.neuron = min(occasion.channel, self.output.channels - 1)
        self.step = None  # that is shown, if it gives a sequence
        if self.output.places:
            last = len(self.output.values) - 1
            self.step = last if occasion.at is None else min(occasion.at, last)
        self.input_count = 0
        self.bias: HandWeight | None = None
        self._terms: list[tuple[int, WeighedInput]] = []  # the largest first, each with its place among the inputs
        values = self._read(occasion)
        answer = probe.model.lowered.answer_at(probe.node)
        is_named = answer and answer.target.encodes_as_labels and answer.target.count == len(values)
        names = tuple(answer.target.said_names) if answer and is_named else ()
        self._row = Carried(self.node.name, values, names)
        self.meaning = ""
        if answer and answer.target.is_in_the_data and probe.model.preparation.has_answers:
            said = answer.decode(values[None])[0]
            self.meaning = ", ".join(
                filter(None, answer.target.words_for(said, probe.model.settings.cut(answer.target)))
            )
            if not (answer.target.encodes_as_labels or np.array_equal(said, values)):
                self.meaning += ", once it is scaled back to the data’s units"

    def _read(self, occasion: Occasion) -> Array:
        """Notes the sums, the bias and the products, and gives every neuron's value."""
        if self.node.id in self.probe.model.lowered.neurons:
            return self._read_neurons(occasion)
        if tied := self._tied_sums():
            return self._read_tied(occasion, tied)
        return self._read_without_weights(occasion)

    def _own_bias(self) -> HandWeight:
        return HandWeight((self.node.id, "bias"), self.neuron, float(weights_of(self.probe, "bias")[self.neuron]))

    def _read_neurons(self, occasion: Occasion) -> Array:
        probe = occasion.probe
        model = probe.model
        neurons = model.lowered.neurons[probe.node]
        blocks = weight_matrix.blocks(model, probe.node)
        weighed = {weight: x for x, weight in neurons.sums.terms}
        found = [self.found[value] for value in (neurons.sums, neurons.values, *(weighed[b.weight] for b in blocks))]
        if len(neurons.sums.shape) > 1:  # as for an Output that learns at every step, though it answers at the last
            found = [array[len(self.feeds[0].values) - 1 if self.step is None else self.step] for array in found]
        sums, values, *fed = found
        self.activation = neurons.activation
        self.sums = sums[neurons.span]
        self.bias = HandWeight((probe.node, None), self.neuron, float(weights_of(probe, None)[self.neuron]))

        inputs = np.concatenate([x[..., block.spans[0]].ravel() for x, block in zip(fed, blocks, strict=True)])
        weights = np.concatenate([model[block.owner][..., self.neuron].ravel() for block in blocks])
        starts = np.cumsum([0, *(block.size // block.shape[-1] for block in blocks)])
        for row in self._weigh(inputs, weights):
            number = int(np.searchsorted(starts, row, "right")) - 1
            block = blocks[number]
            own_row = int(row - starts[number])
            weight = HandWeight(block.owner, own_row * len(self.sums) + self.neuron, float(weights[row]))
            *place, channel = map(int, np.unravel_index(own_row, block.shape[:-1]))
            name = self.feeds[number].channel_name(channel)
            if place:
                name += " at " + ", ".join(str(at + 1) for at in place)
            self._terms.append((row, WeighedInput(name, float(inputs[row]), weight)))
        return values[neurons.span]

    def _read_tied(self, occasion: Occasion, tied: TiedSums) -> Array:
        """Each neuron's weights are its token's row of an Embedding."""
        probe = occasion.probe
        owner = next(one.owner for one in probe.model.parameters if one.weight is tied.table)
        inputs = self.found[tied.x]
        weights = probe.model[owner][self.neuron]
        self.activation = "softmax"
        self.sums = self.found[tied]
        self.bias = self._own_bias()
        for row in self._weigh(inputs, weights):
            weight = HandWeight(owner, self.neuron * len(inputs) + row, float(weights[row]))
            self._terms.append((row, WeighedInput(self.inputs[0].channel_name(row), float(inputs[row]), weight)))
        return self.output.values

    def _weigh(self, inputs: Array, weights: Array) -> list[int]:
        """Notes their total, and gives the places of the largest products."""
        self.input_count = len(inputs)
        self._all_products = float(inputs.astype(float) @ weights)
        return list(np.argsort(-np.abs(inputs * weights), kind="stable")[:MOST_TERMS].tolist())

    def _read_without_weights(self, occasion: Occasion) -> Array:
        """An Output may only apply its activation to what reaches it."""
        value = occasion.probe.signal.value
        self.activation = value.activation if isinstance(value, Activate) else "linear"
        self.sums, values = occasion.probe.read(
            occasion.example, value.x if isinstance(value, Activate) else value, value
        )
        return values

    @property
    def maps(self) -> Carried:
        return self._row

    @property
    def when(self) -> str:
        """The step that is shown, if there is more than one."""
        if self.step is not None:
            return self.output.place_words((self.step,))
        if self.feeds and self.feeds[0].tokens:
            return self.feeds[0].place_words((len(self.feeds[0].tokens) - 1,))
        return "the last step" if self.probe.is_looped else ""

    @property
    def softmax(self) -> SoftmaxSteps | None:
        return SoftmaxSteps(self.sums, self._row.values, self.activation) if is_a_softmax(self.activation) else None

    def field(self, place: Position, channel: int) -> Array:
        return super().field(() if self.step is None else (self.step,), channel)

    def terms(self, most: int) -> tuple[list[WeighedInput], float | None]:
        """The largest products in the order of their inputs, and the total of the others if there are any."""
        if self.input_count <= min(most, MOST_TERMS):
            return [term for _, term in sorted(self._terms)], None
        listed = [term for _, term in sorted(self._terms[: most - 1])]
        return listed, self._all_products - sum(term.product for term in listed)


class WordNumbers(NeuronNumbers):
    """Its inputs are the terms that the text has, each as large as it is rare."""

    def also_wanted(self) -> list[Value]:
        return [self.probe.last(WordSums), self.probe.last(WordSums).ids]

    def _read(self, occasion: Occasion) -> Array:
        model = self.probe.model
        sums = self.probe.last(WordSums)
        text = model.preparation.find_text(cast(Words, self.node.layer).text)
        assert text
        ids = [int(term) for term in self.found[sums.ids] if term < len(sums.rarities)]
        inputs = LENGTH * sums.rarities[ids] / (np.linalg.norm(sums.rarities[ids]) or 1)
        owner = self.node.id, "kernel"
        weights = model[owner][ids, self.neuron]
        self.activation = "linear"
        self.sums = self.found[sums]
        self.bias = self._own_bias()
        for row in self._weigh(inputs, weights):
            weight = HandWeight(owner, ids[row] * sums.size + self.neuron, float(weights[row]))
            spelt = text[1].terms.spellings[ids[row]]
            name = f"the piece “{visible(spelt.removeprefix(PIECE))}”" if spelt.startswith(PIECE) else f"“{spelt}”"
            self._terms.append((row, WeighedInput(name, float(inputs[row]), weight)))
        return self.output.values
