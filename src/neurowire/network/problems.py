"""What can be wrong with a network. A half-built one is normal: it lists its problems, and can still be saved."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from neurowire.network.graph import Network

Edit = Callable[[Network], Network]


@dataclass(frozen=True)
class Problem:
    node: int | None
    message: str
    fixes: Mapping[str, Edit] = field(default_factory=dict, compare=False)  # by the words on each one's button
    blocking: bool = True  # whether it stops the network from training
    kind: str = ""  # for a notice about how training is going
