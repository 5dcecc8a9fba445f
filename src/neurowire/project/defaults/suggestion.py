"""What is suggested for some data, and what all suggestions are built from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from neurowire.arrays import Array
from neurowire.data.preparation import Preparation
from neurowire.model.settings import Settings
from neurowire.network import edits
from neurowire.network.assembly import Assembly
from neurowire.network.graph import LONGEST_NAME, Network
from neurowire.network.layer import Layer
from neurowire.network.layers import (
    Dense,
    Input,
    Output,
)


@dataclass(frozen=True)
class Suggestion:
    network: Network
    settings: Settings
    origins: Mapping[str, Array] = field(default_factory=dict)


def in_a_row(preparation: Preparation, hidden: Sequence[Layer], output: Output) -> Network:
    """An Input, the hidden layers one after another, and an Output for each target."""
    built = edits.chain([Input(), *hidden])
    _, last = built.ends(built.shown.nodes[-1].id)
    return with_outputs(built, last, preparation, output)


def with_outputs(network: Network, last: int, preparation: Preparation, output: Output) -> Network:
    """An Output for each target, fed by the block `last`."""
    assembly = Assembly(network)
    for target in preparation.targets:
        name = target.name[:LONGEST_NAME].strip() if len(preparation.targets) > 1 else None
        assembly.connect(last, assembly.add(output.changed(target=target.name), name))
    return edits.tidy(assembly.network())


def dense_layers(shape: tuple[int, ...]) -> list[Layer]:
    return [Dense(units=64), Dense(units=64)]
