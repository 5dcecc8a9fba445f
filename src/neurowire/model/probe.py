"""Looking inside a model: what each of its blocks gives for some examples."""

from neurowire.arrays import Array
from neurowire.data.preparation import Preparation
from neurowire.engine.values import Value
from neurowire.engine.weights import FlatWeights
from neurowire.model.forward import Forward
from neurowire.network.lowering import Lowered


class Probe:
    def __init__(self, lowered: Lowered, weights: FlatWeights, preparation: Preparation) -> None:
        self._lowered = lowered
        self._preparation = preparation
        wanted = [signal.value for signal in lowered.signals.values()]
        wanted += [neurons.sums for neurons in lowered.neurons.values() if len(neurons.sums.shape) < 3]
        self._forward = Forward(list(dict.fromkeys(wanted)), weights) if lowered.signals else None

    def look_inside(self, x: Array) -> dict[int, Array]:
        """What each node gives for some examples. For an Output, that is its neurons' values, not yet decoded."""
        values = self._run(x)
        return {node: values[signal.value][..., signal.span] for node, signal in self._lowered.signals.items()}

    def glimpse(self, example: Array) -> tuple[dict[int, Array], dict[int, Array]]:
        """For one example: what each node gives, and the weighted sums of those that are rows of neurons."""
        values = self._run(example[None])
        lowered = self._lowered
        insides = {node: values[signal.value][0, ..., signal.span] for node, signal in lowered.signals.items()}
        sums = {
            node: values[neurons.sums][0, ..., neurons.span]
            for node, neurons in lowered.neurons.items()
            if neurons.sums in values
        }
        return insides, sums

    def _run(self, x: Array) -> dict[Value, Array]:
        if self._forward is None:
            return {}
        results = self._forward(self._preparation.for_the_engine(x))
        return dict(zip(self._forward.wanted, results, strict=True))
