"""A model as a plain list of steps, made from the engine's primitives, for the page's script to run."""

import base64
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from neurowire.data.preparation import EXAMPLES
from neurowire.engine.ops import activation, arranging, elementwise, normalisation, ramps, sources, word_sums
from neurowire.engine.ops.weighted_sum import WeightedSum
from neurowire.engine.values import Value, in_order
from neurowire.engine.weights import FlatWeights
from neurowire.errors import NetworkError
from neurowire.model.model import Model

Step = dict[str, Any]  # its "op" names a function in program.js


def _floats(numbers: ArrayLike) -> dict[str, str]:
    return {"floats": base64.b64encode(np.asarray(numbers, "<f4").tobytes()).decode()}


def _line(y: Value, scale: ArrayLike, shift: ArrayLike) -> Step:
    scales, shifts = (_floats(np.broadcast_to(numbers, y.shape)) for numbers in (scale, shift))
    return {"op": "scaleAndShift", "scale": scales, "shift": shifts}


def _batch_norm(y: normalisation.BatchNorm, weights: FlatWeights) -> Step:
    gain = weights[y.gamma] / np.sqrt(weights[y.statistics.variance] + y.epsilon)
    return _line(y, gain, weights[y.beta] - gain * weights[y.statistics.mean])


def _weighted_sum(y: WeightedSum, weights: FlatWeights) -> Step:
    return {"op": "weightedSum", "kernels": [_floats(weights[w]) for _, w in y.terms], "bias": _floats(weights[y.bias])}


def _word_sums(y: word_sums.WordSums, weights: FlatWeights) -> Step:
    arrays = {"rarities": y.rarities, "table": weights[y.table], "bias": weights[y.bias]}
    return {"op": "wordSums", "length": word_sums.LENGTH} | {name: _floats(array) for name, array in arrays.items()}


def _place(y: arranging.Place, weights: FlatWeights) -> Step:
    return {"op": "place", "size": y.size, "fill": y.fill, "starts": [corner[0] for _, corner in y.parts]}


RULES: dict[type[Value], Callable[[Any, FlatWeights], Step]] = {
    sources.Source: lambda y, weights: {"op": "source", "name": y.name},
    WeightedSum: _weighted_sum,
    activation.Activate: lambda y, weights: {"op": "activate", "name": y.activation, "constants": y.constants},
    elementwise.Sum: lambda y, weights: {"op": "add"},
    elementwise.AddBias: lambda y, weights: _line(y, 1, weights[y.bias]),
    elementwise.ChannelMask: lambda y, weights: _line(y, y.open_channels, 0),
    elementwise.InvertedDropout: lambda y, weights: {"op": "slice", "start": 0, "stop": y.size},
    arranging.Reshaped: lambda y, weights: {"op": "slice", "start": 0, "stop": y.size},
    arranging.ChannelSlice: lambda y, weights: {"op": "slice", "start": y.span.start, "stop": y.span.stop},
    arranging.Place: _place,
    normalisation.ScaleAndShift: lambda y, weights: _line(y, weights[y.gamma], weights[y.beta]),
    normalisation.BatchNorm: _batch_norm,
    normalisation.LayerNorm: lambda y, weights: {"op": "standardise", "epsilon": y.epsilon},
    ramps.Ramps: lambda y, weights: {"op": "ramps", "sources": y.sources.tolist(), "lines": _floats(y.lines)},
    word_sums.WordSums: _word_sums,
}


def program_of(model: Model) -> dict[str, Any]:
    """The `steps`, each with the places of its `inputs` among them, and each Output's place in each member.

    What has no weights in it is one step for all the members.
    """
    outputs = [answer.value for answer in model.lowered.answers]
    values = in_order(outputs)
    steps: list[Step] = []
    places: dict[Value, int] = {}
    own = set[Value]()
    members = []
    for member in model.members:
        for value in values:
            if value.weights or own.intersection(value.inputs):
                own.add(value)
            if value in own or value not in places:
                steps.append(RULES[type(value)](value, member.weights) | {"inputs": [places[x] for x in value.inputs]})
                places[value] = len(steps) - 1
        members.append([places[value] for value in outputs])
    return {"steps": steps, "members": members, "examples": EXAMPLES}


def require_runnable(model: Model) -> None:
    """The page works only on rows of numbers. It names the first block that makes anything else."""
    values = in_order(answer.value for answer in model.lowered.answers)
    refused = next((value for value in values if type(value) not in RULES or len(value.shape) > 1), None)
    if refused is None:
        return
    needs = {node: in_order([signal.value]) for node, signal in model.lowered.signals.items()}
    node = model.network[min((node for node in needs if refused in needs[node]), key=lambda node: len(needs[node]))]
    raise NetworkError(
        f'A form cannot run the block "{node.name}" ({node.layer.title}). It can run dense layers, single neurons, '
        "bins, words, normalisation and merges. Export this network to ONNX instead."
    )
