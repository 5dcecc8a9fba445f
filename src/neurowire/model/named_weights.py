"""A model's weights by name, such as `Dense.kernel`, and shaped as in Keras."""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import ArrayLike

from neurowire.arrays import Array
from neurowire.errors import NetworkError
from neurowire.model.member import Member
from neurowire.model.model import Model
from neurowire.network.parameters import Parameter


def _named(model: Model) -> Iterator[tuple[str, Parameter]]:
    for node, block in model.lowered.parameters.items():
        sources = {wire.id: model.network[wire.source].name for wire in model.network.wires_into(node)}
        for parameter in block:
            part = parameter.owner[1] or "bias"
            if parameter.wire:
                part = "kernel" if len(sources) == 1 else f"kernel.{sources[parameter.wire]}"
            yield f"{model.network[node].name}.{part}", parameter


def _of_each_member(model: Model) -> Iterator[tuple[str, Parameter, Member]]:
    """After the first member's, each name ends with its member's number: `Dense.kernel#2`."""
    for member in model.members:
        for name, parameter in _named(model):
            yield f"{name}#{member.number + 1}" if member.number else name, parameter, member


def get_weights(model: Model) -> dict[str, Array]:
    return {
        name: parameter.within(member.weights).reshape(parameter.keras_shape).copy()
        for name, parameter, member in _of_each_member(model)
    }


def set_weights(model: Model, arrays: Mapping[str, ArrayLike]) -> None:
    """A name with no number is for every member that is not given its own, unless it only puts back what was got."""
    if not isinstance(arrays, Mapping):
        raise NetworkError("Weights are given as a dict of arrays by name, as get_weights gives them.")
    parameters = {name: parameter for name, parameter, _ in _of_each_member(model)}
    checked = {}
    for name, values in arrays.items():
        if name not in parameters:
            raise NetworkError(f'There are no weights called "{name}". There are: {", ".join(dict(_named(model)))}.')
        needs = f'"{name}" needs finite numbers in the shape {parameters[name].keras_shape}'
        try:
            checked[name] = np.asarray(values, np.float32)
        except (TypeError, ValueError):
            raise NetworkError(f"{needs}.") from None
        if checked[name].shape != parameters[name].keras_shape or not np.isfinite(checked[name]).all():
            raise NetworkError(f"{needs}, and was given the shape {checked[name].shape}.")
    first = model.members[0].weights
    for_all = {
        parameter: checked[name]
        for name, parameter in _named(model)
        if name in checked and not np.array_equal(checked[name].reshape(parameter.shape), parameter.within(first))
    }
    for name, parameter, member in _of_each_member(model):
        array = checked.get(name, for_all.get(parameter))
        if array is not None:
            parameter.within(member.weights)[...] = array.reshape(parameter.shape)
    model.keep_weights()
