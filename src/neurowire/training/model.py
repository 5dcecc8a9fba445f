"""A network with its weights and its preparation: all that it takes to predict."""

import functools
from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import ArrayLike

from neurowire.data.dataset import Array
from neurowire.data.preparation import Preparation
from neurowire.engine.optimizers import Optimizer
from neurowire.engine.values import FlatWeights
from neurowire.errors import NetworkError
from neurowire.network.builder import EXAMPLES
from neurowire.network.graph import Network
from neurowire.network.lowering import Lowered
from neurowire.network.parameters import Parameter, key_of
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
        self.parameters = [parameter for block in self.lowered.parameters.values() for parameter in block]
        self.weights = FlatWeights(parameter.weight for parameter in self.parameters)
        self.optimizer = Optimizer(settings.optimizer, self.weights, settings.momentum)
        self.optimizer.updates[0] = updates
        # Until something is learned or set by hand there is no shelf, and the seed alone decides the weights.
        self._shelf = shelf
        for parameter in self.parameters:
            key, entry = parameter.weight.key, self._entry(parameter)
            if not (shelf and shelf.covers(key, entry)):
                entry[0] = parameter.start(settings.seed)
            if shelf:
                shelf.fill(key, entry)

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
                self._shelf.put(parameter.weight.key, self._entry(parameter).copy())
        return self._shelf

    def learned(self) -> dict[str, Array]:
        """The shelf's entries for every block that is still drawn, also those that a problem keeps from being built."""
        drawn = {key_of(node.id, None) for node in self.network.nodes}
        drawn |= {key_of(wire.target, wire.id) for wire in self.network.wires}
        kept = {key: entry for key, entry in self._shelf or () if key in drawn}
        return kept | {p.weight.key: self._entry(p) for p in self.parameters if self._shelf}

    @property
    def is_restored(self) -> bool:
        """Whether every weight came from the shelf."""
        return all(self._shelf and self._shelf.covers(p.weight.key, self._entry(p)) for p in self.parameters)

    def _entry(self, parameter: Parameter) -> Array:
        return self.weights.part(self.optimizer.state, parameter.weight)

    def _named(self) -> Iterator[tuple[str, Parameter]]:
        for node, block in self.lowered.parameters.items():
            sources = {wire.id: self.network[wire.source].name for wire in self.network.wires_into(node)}
            for parameter in block:
                wire = parameter.wire
                part = "bias" if wire is None else "kernel" if len(sources) == 1 else f"kernel.{sources[wire]}"
                yield f"{self.network[node].name}.{part}", parameter

    def get_weights(self) -> dict[str, Array]:
        return {name: self.weights[p.weight].reshape(p.keras_shape).copy() for name, p in self._named()}

    def set_weights(self, arrays: Mapping[str, ArrayLike]) -> None:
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
            weight = parameters[name].weight
            self.weights[weight][...] = array.reshape(weight.shape)
        self.keep_weights()

    def predict(self, x: Array) -> dict[str, Array]:
        """For examples as the user has them: each target's numbers in their own units, or its probabilities."""
        self.lowered.require_ready()
        results = self._answers({EXAMPLES: self.preparation.encode(x)})
        return {a.target.name: a.target.decode(result) for a, result in zip(self.lowered.answers, results, strict=True)}

    def look_inside(self, example: Array) -> dict[int, Array]:
        """What each node gives for one example."""
        if not self.lowered.values:
            return {}
        results = self._insides({EXAMPLES: self.preparation.encode(example[None])})
        return {node: result[0] for node, result in zip(self.lowered.values, results, strict=True)}

    @functools.cached_property
    def _answers(self) -> Forward:
        return Forward([answer.value for answer in self.lowered.answers], self.weights)

    @functools.cached_property
    def _insides(self) -> Forward:
        return Forward(list(self.lowered.values.values()), self.weights)
