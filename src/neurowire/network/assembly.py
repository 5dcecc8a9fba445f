"""Adding many blocks and wires at once. Each edit checks the whole network, and an assembly checks it only once."""

import itertools
import re
from collections.abc import Container, Iterator

from neurowire.errors import NetworkError
from neurowire.network.graph import LONGEST_NAME, MOST_NODES, MOST_WIRES, Group, Network, Node, Point, Wire
from neurowire.network.layer import Layer

TOO_MANY_WIRES = f"A network can have at most {MOST_WIRES:,} wires."


class Assembly:
    """A network that is growing. Its new wires must not close a loop."""

    def __init__(self, network: Network) -> None:
        self._nodes = {node.id: node for node in network.nodes}
        self._wires = list(network.wires)
        self._groups = list(network.groups)
        self._next_id = network.next_id
        self._taken = {one.name for one in network.nodes} | {one.name for one in network.groups}
        self._free_names: dict[str, Iterator[str]] = {}

    def add(
        self,
        layer: Layer,
        name: str | None = None,
        position: Point = (0, 0),
        origin: str = "",
        group: int | None = None,
    ) -> int:
        """Gives the id of the new block, or of the group if the layer is made of parts."""
        if not isinstance(layer, Layer):
            raise NetworkError(f"{layer!r} is not a layer. A layer looks like nw.Dense(units=64).")
        if len(self._nodes) >= MOST_NODES:
            raise NetworkError(f"A network can have at most {MOST_NODES:,} blocks.")
        name = self._take_name(name or layer.title.removesuffix(" layer").removesuffix(" block"))
        added = self._take_id()
        if not (parts := layer.parts()):
            self._nodes[added] = Node(id=added, name=name, layer=layer, position=position, origin=origin, group=group)
            return added
        self._groups.append(Group(id=added, name=name))
        blocks, wires = parts
        origins = layer.origins()
        ids = {
            part: self.add(block, f"{name[:80]} {part}", position, origins.get(part, ""), added)
            for part, block in blocks.items()
        }
        for source, target in wires:
            self.connect(ids[source], ids[target])
        return added

    def connect(self, source: int, target: int) -> None:
        if reason := port_refusal(self._nodes[source], self._nodes[target]):
            raise NetworkError(reason)
        if len(self._wires) >= MOST_WIRES:
            raise NetworkError(TOO_MANY_WIRES)
        self._wires.append(Wire(id=self._take_id(), source=source, target=target))

    def network(self) -> Network:
        nodes = tuple(self._nodes.values())
        return Network(nodes=nodes, wires=tuple(self._wires), groups=tuple(self._groups), next_id=self._next_id)

    def _take_id(self) -> int:
        self._next_id += 1
        return self._next_id - 1

    def _take_name(self, wanted: str) -> str:
        if wanted not in self._free_names:
            self._free_names[wanted] = names_not_in(self._taken, checked_name(wanted))
        name = next(self._free_names[wanted])
        self._taken.add(name)
        return name


def port_refusal(start: Node, end: Node) -> str | None:
    """Why no wire can leave `start` or reach `end`, if none can."""
    if not start.layer.gives_wires:
        return f'"{start.name}" is an Output: the network ends there.'
    if not end.layer.takes_wires:
        return f'"{end.name}" is an Input: its numbers come from the data.'
    return None


def checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise NetworkError(f"A block's name needs 1 to {LONGEST_NAME} characters.")
    return name


def names_not_in(taken: Container[str], name: str) -> Iterator[str]:
    """`name`, then the same with 2, 3 and so on, leaving out those that are taken."""
    stem = re.sub(r" \d+$", "", name)[: LONGEST_NAME - 5]
    names = itertools.chain([name[:LONGEST_NAME]], (f"{stem} {n}" for n in itertools.count(2)))
    return (free for free in names if free not in taken)
