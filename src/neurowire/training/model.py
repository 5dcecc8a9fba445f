"""A network with its weights and its preparation: all that it takes to predict."""

import functools
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from neurowire.data.dataset import Array
from neurowire.data.preparation import Preparation
from neurowire.engine.optimizers import Optimizer
from neurowire.engine.values import FlatWeights, Value
from neurowire.errors import NetworkError
from neurowire.network.builder import EXAMPLES
from neurowire.network.graph import Network
from neurowire.network.lowering import Lowered
from neurowire.network.parameters import Owner, Parameter, key_of
from neurowire.network.regrouping import Part
from neurowire.training.forward import Forward
from neurowire.training.settings import Settings
from neurowire.training.shelf import Shelf


class Model:
    """Each edit gives a new Model, which takes over the weights that still fit from the old one's shelf."""

    def __init__(
        self,
        network: Network,
        preparation: Preparation,
        settings: Settings,
        shelf: Shelf | None = None,
        updates: int = 0,
    ) -> None:
        self.network, self.preparation, self.settings = network, preparation, settings
        self.lowered = Lowered(network, preparation, settings.batch_size)
        self.parameters = list(self.lowered.owned.values())
        self.weights = FlatWeights(parameter.weight for parameter in self.parameters)
        self.optimizer = Optimizer(settings.optimizer, self.weights, settings.momentum, self._free())
        self.optimizer.updates[0] = updates
        # Until something is learned or set by hand there is no shelf, and the seed alone decides the weights.
        self._shelf = shelf
        for parameter in self.parameters:
            entry = self._entry(parameter)
            key = next((key for key in self._keys(parameter) if shelf and shelf.has(key, entry)), parameter.key)
            if not (shelf and shelf.covers(key, entry)):
                entry[0] = parameter.start(settings.seed)
            if shelf:
                shelf.fill(key, entry)
            if parameter.locked:
                entry[1:] = 0  # or momentum would carry it on

    def _keys(self, parameter: Parameter) -> list[str]:
        """Its own, then one that a wire will find if it is cut and drawn again between the same blocks."""
        node, wire = parameter.owner
        return [
            parameter.key,
            *([key_of(self.network[node], f"from {self.network.wire_by_id[wire].source}")] if wire else []),
        ]

    def _free(self) -> Array | None:
        moving = [parameter for parameter in self.parameters if not parameter.locked]
        if sum(parameter.size for parameter in moving) == sum(weight.size for weight in self.weights.starts):
            return None
        free: Array = np.zeros_like(self.weights.vector)
        for parameter in moving:
            parameter.within(self.weights, free)[...] = 1
        return free

    def __getitem__(self, owner: Owner) -> Array:
        """A view of one wire's weights, or of a node's biases."""
        return self.lowered.owned[owner].within(self.weights)

    def restarted(self) -> "Model":
        """With its starting weights again, except for those that are locked."""
        fresh = Model(self.network, self.preparation, self.settings)
        for parameter in self.parameters:
            if parameter.locked and not np.array_equal(fresh[parameter.owner], self[parameter.owner]):
                fresh[parameter.owner][...] = self[parameter.owner]
                fresh.keep_weights()
        return fresh

    def regrouped(self, network: Network, moves: Sequence[tuple[Part, Part]]) -> "Model":
        """For a network with the same neurons in other blocks: each part of the weights moves to its new owner."""
        self.keep_weights()
        new = self.changed(network, self.settings)
        moves = [move for move in moves if move[0][0] in self.lowered.owned and move[1][0] in new.lowered.owned]
        for owner in {owner for _, (owner, _, _) in moves}:
            new._entry(new.lowered.owned[owner])[...] = 0
        for old_part, new_part in moves:
            new._part(new_part)[...] = self._part(old_part)
        return new

    def _part(self, part: Part) -> Array:
        owner, channels, neurons = part
        entry = self._entry(self.lowered.owned[owner])
        return entry[..., neurons] if owner[1] is None else entry[..., channels, neurons]

    def changed(self, network: Network, settings: Settings) -> "Model":
        """Itself, if nothing that the tapes or the weights depend on has changed."""
        recorded = {"batch_size", "optimizer", "momentum", "seed"}
        if network.computes_like(self.network) and all(
            getattr(settings, n) == getattr(self.settings, n) for n in recorded
        ):
            if network != self.network and self.lowered.problems:  # their messages use the blocks' names
                self.lowered.problems = Lowered(network, self.preparation, settings.batch_size).problems
            self.network, self.settings = network, settings
            return self
        shelf, updates = self.shelved(), int(self.optimizer.updates[0])
        if shelf and settings.optimizer != self.settings.optimizer:
            shelf.forget_memories()
            updates = 0
        return Model(network, self.preparation, settings, shelf, updates)

    @property
    def has_learned(self) -> bool:
        return self._shelf is not None

    def keep_weights(self) -> None:
        """From now on the weights are worth keeping through edits."""
        self._shelf = self._shelf or Shelf()

    def shelved(self) -> Shelf | None:
        """The shelf, brought up to date."""
        for parameter in self.parameters:
            if self._shelf:
                entry = self._entry(parameter).copy()
                for key in self._keys(parameter):
                    self._shelf.put(key, entry)
        return self._shelf

    def learned(self) -> dict[str, Array]:
        """The shelf's entries for every block that is still drawn, also those that a problem keeps from being built."""
        drawn = {key_of(node, None) for node in self.network.nodes}
        drawn |= {key_of(self.network[wire.target], wire.id) for wire in self.network.wires}
        kept = {key: entry for key, entry in self._shelf or () if key in drawn}
        return kept | {p.key: self._entry(p) for p in self.parameters if self._shelf}

    def _entry(self, parameter: Parameter) -> Array:
        return parameter.within(self.weights, self.optimizer.state)

    def _named(self) -> Iterator[tuple[str, Parameter]]:
        for node, block in self.lowered.parameters.items():
            sources = {wire.id: self.network[wire.source].name for wire in self.network.wires_into(node)}
            for parameter in block:
                wire = parameter.owner[1]
                part = "bias" if wire is None else "kernel" if len(sources) == 1 else f"kernel.{sources[wire]}"
                yield f"{self.network[node].name}.{part}", parameter

    def get_weights(self) -> dict[str, Array]:
        return {name: self[p.owner].reshape(p.keras_shape).copy() for name, p in self._named()}

    def set_weights(self, arrays: Mapping[str, ArrayLike]) -> None:
        if not isinstance(arrays, Mapping):
            raise NetworkError("Weights are given as a dict of arrays by name, as get_weights gives them.")
        parameters, checked = dict(self._named()), {}
        for name, values in arrays.items():
            if name not in parameters:
                raise NetworkError(f'There are no weights called "{name}". There are: {", ".join(parameters)}.')
            needs = f'"{name}" needs finite numbers in the shape {parameters[name].keras_shape}'
            try:
                checked[name] = np.asarray(values, np.float32)
            except (TypeError, ValueError):
                raise NetworkError(f"{needs}.") from None
            if checked[name].shape != parameters[name].keras_shape or not np.isfinite(checked[name]).all():
                raise NetworkError(f"{needs}, and was given the shape {checked[name].shape}.")
        for name, array in checked.items():
            self[parameters[name].owner][...] = array.reshape(parameters[name].shape)
        self.keep_weights()

    def predict(self, x: Array) -> dict[str, Array]:
        """For examples as the user has them: each target's numbers in their own units, or its probabilities."""
        self.lowered.require_ready()
        results = self._answers({EXAMPLES: self.preparation.encode(x)})
        return {a.target.name: a.target.decode(result) for a, result in zip(self.lowered.answers, results, strict=True)}

    def look_inside(self, x: Array) -> dict[int, Array]:
        """What each node gives for some examples. For an Output, that is its neurons' values, not yet decoded."""
        values = self._run_insides(x)
        return {node: values[signal.value][..., signal.span] for node, signal in self.lowered.signals.items()}

    def glimpse(self, example: Array) -> tuple[dict[int, Array], dict[int, Array]]:
        """For one example: what each node gives, and the weighted sums of those that are rows of neurons."""
        values, lowered = self._run_insides(example[None]), self.lowered
        insides = {node: values[signal.value][0, ..., signal.span] for node, signal in lowered.signals.items()}
        return insides, {
            node: values[n.sums][0, ..., n.span] for node, n in lowered.neurons.items() if n.sums in values
        }

    def _run_insides(self, x: Array) -> dict[Value, Array]:
        if not self.lowered.signals:
            return {}
        return dict(zip(self._insides.wanted, self._insides({EXAMPLES: self.preparation.encode(x)}), strict=True))

    @functools.cached_property
    def _answers(self) -> Forward:
        return Forward([answer.value for answer in self.lowered.answers], self.weights)

    @functools.cached_property
    def _insides(self) -> Forward:
        sums = (neurons.sums for neurons in self.lowered.neurons.values() if len(neurons.sums.shape) < 3)
        return Forward(list(dict.fromkeys([*(s.value for s in self.lowered.signals.values()), *sums])), self.weights)
