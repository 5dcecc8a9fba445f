"""A node's weights as one matrix, with a name for each input and each neuron."""

from dataclasses import replace

import numpy as np

from neurowire.arrays import Array
from neurowire.explain.mosaics import WeightMap
from neurowire.model.model import Model
from neurowire.network.layers import Input
from neurowire.network.parameters import Parameter


def blocks(model: Model, node: int) -> list[Parameter]:
    """One for each incoming wire."""
    return model.lowered.parameters[node][:-1]


def matrix(model: Model, node: int) -> Array:
    """(inputs, neurons), with the wires' blocks one under another."""
    parts = [model[block.owner].reshape(-1, block.shape[-1]) for block in blocks(model, node)]
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def input_name(model: Model, node: int, row: int) -> str:
    """For a row of the matrix."""
    for block in blocks(model, node):
        if row < (height := block.size // block.shape[-1]):
            break
        row -= height
    wire = model.network.wire_by_id[block.wire or 0]
    source = model.network[wire.source]
    (*place, channel) = np.unravel_index(row, block.shape[:-1])
    name = source.name if block.shape[-2] == 1 else f"{source.name} {channel + 1}"
    if place:
        name += " at " + ", ".join(str(index + 1) for index in place)
    elif isinstance(source.layer, Input):
        name = model.preparation.input_names[channel]
    return f"{name}, a step ago" if wire.delay else name


def neuron_name(model: Model, node: int, neuron: int) -> str:
    name = model.network[node].name
    answer = model.lowered.answer_at(node)
    if (count := model.lowered.signals[node].shape[-1]) == 1:
        return name
    if answer and answer.target.count == count:
        return f"{name} {answer.target.said_names[neuron]}"
    return f"{name} {neuron + 1}"


def weight_map(model: Model, selected: int | None, page: int) -> tuple[int | None, WeightMap | None]:
    """A picture of the selected node's weights or, if it has none, of the first layer's. It comes with that node."""
    if not (owners := list(model.lowered.parameters)):
        return None, None
    node = selected if selected in owners else owners[0]
    if node not in model.lowered.neurons:
        return node, _named_weights(model, node, page)
    first, *others = blocks(model, node)
    if first.sliding:
        kernels = np.concatenate([model[block.owner] for block in (first, *others)], axis=-2)
        return node, WeightMap.of(kernels if kernels.ndim == 4 else kernels[None], "kernels", page)
    if not others and first.shape[:-1] == model.preparation.shape and len(first.shape) == 4:
        return node, WeightMap.of(model[first.owner], "pictures", page)
    whole = matrix(model, node)
    names = [input_name(model, node, row) for row in range(len(whole))] if len(whole) <= 32 else []
    return node, WeightMap.of(whole, "matrix", page, names)


def _named_weights(model: Model, node: int, page: int) -> WeightMap:
    """Those of a layer that has arrays of its own: its kernels, or else all of them one under another."""
    parameters = model.lowered.parameters[node]
    if parameters[0].sliding:
        return WeightMap.of(model[parameters[0].owner].swapaxes(-1, -2), "kernels", page)
    parameters = [one for one in parameters if one.shape[-1] == parameters[0].shape[-1]]  # Attention's may differ
    rows = [np.atleast_2d(model[parameter.owner]) for parameter in parameters]
    parts = [
        (str(p.owner[1]).removeprefix("moving_").replace("_", " "), len(part))
        for p, part in zip(parameters, rows, strict=True)
    ]
    names = [f"{name} {number + 1}" if count > 1 else name for name, count in parts for number in range(count)]
    shown = WeightMap.of(np.concatenate(rows), "matrix", page, names)
    gates = model.network[node].layer.gates
    return replace(shown, gates=gates, across=" | ".join(name for name, _ in parts))
