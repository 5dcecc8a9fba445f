"""One set of weights for a network. A model has one, and an ensemble has several."""

import functools

from neurowire.engine.optimizers import Optimizer
from neurowire.engine.weights import FlatWeights
from neurowire.model.forward import Forward
from neurowire.model.probe import Probe
from neurowire.model.text_features import forward_of
from neurowire.network.lowering import Lowered


class Member:
    def __init__(self, number: int, lowered: Lowered, weights: FlatWeights, optimizer: Optimizer) -> None:
        self.number = number  # from 0
        self._lowered = lowered
        self.weights = weights
        self.optimizer = optimizer

    def seed(self, seed: int) -> int:
        """Its own, given the one in the settings. No two members share one, whatever that is."""
        return seed + self.number * 2**31

    @functools.cached_property
    def answers(self) -> Forward:
        return forward_of(self._lowered, [answer.value for answer in self._lowered.answers], self.weights)

    @functools.cached_property
    def probe(self) -> Probe:
        return Probe(self._lowered, self.weights, self._lowered.preparation)
