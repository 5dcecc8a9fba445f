"""Making the Input, Column and Output blocks follow the data."""

from collections.abc import Sequence

from neurowire.data.dataset import INPUT, LABEL
from neurowire.data.preparation import Preparation
from neurowire.network import edits
from neurowire.network.graph import LONGEST_NAME, Group, Network, Node
from neurowire.network.layers import Column, Input, Output

MOST_COLUMNS = 8  # past which one Input is clearer than a block for each
End = type[Column] | type[Output]
_OPTION: dict[type, str] = {Column: "column", Output: "target"}


def followed(network: Network, old: Preparation, new: Preparation) -> Network:
    """For other data. Each Column and Output takes a part of that, and their names no longer speak of the old."""
    had_every_column = not unused(network, Column, old)
    if not new.input_names or (had_every_column and len(new.input_names) > MOST_COLUMNS):
        network = with_one_input(network)
    for node in network.nodes:
        if isinstance(node.layer, Input):
            network = _named(network, node.id, Input.title)
        elif isinstance(node.layer, Output) and type(old.find_target(node.layer.target)) is not type(new.targets[0]):
            network = edits.configure(network, node.id, activation="auto", loss="auto")
    for kind in (Column, Output):
        network = _shared_out(network, kind, old, new)
    return network


def unused(network: Network, kind: End, preparation: Preparation) -> list[str]:
    """The columns, or the targets, that no block stands for."""
    used = {_part(node, preparation) for node in _blocks(network, kind)}
    return [name for name in _parts(kind, preparation) if name not in used]


def pointed_at(network: Network, node: int, name: str) -> Network:
    """A Column or an Output for another part of the data, and named after that."""
    block = network[node]
    network = edits.configure(network, node, **{_OPTION[type(block.layer)]: name})
    return _named(network, node, block.layer.title if name in (LABEL, INPUT) else name)


def with_one_input(network: Network) -> Network:
    """An Input in place of all the Columns, which feeds whatever they fed."""
    columns = _blocks(network, Column)
    if not columns:
        return network
    fed = dict.fromkeys(wire.target for node in columns for wire in network.wires_out_of(node.id))
    network = edits.remove(network, [node.id for node in columns])
    if not _blocks(network, Input):
        left = min(node.position[0] for node in columns)
        middle = sum(node.position[1] for node in columns) / len(columns)
        network = edits.add(network, Input(), position=(left - 60, middle))  # a card is wider than a circle
    whole = _blocks(network, Input)[0].id
    for target in fed:
        if not edits.refusal(network, whole, target):
            network = edits.connect(network, whole, target)
    return network


def _shared_out(network: Network, kind: End, old: Preparation, new: Preparation) -> Network:
    """A block keeps its part if the new data has that too. If there was a block for every part, there still is."""
    blocks = sorted(_blocks(network, kind), key=lambda node: node.position[::-1])
    if not blocks:
        return network
    had_every_part = not unused(network, kind, old)
    # Blocks that shared a part still do. One whose part was missing shares with none.
    before = {node.id: part if (part := _part(node, old)) in _parts(kind, old) else node.id for node in blocks}
    spare = [name for name in _parts(kind, new) if name not in before.values()]
    successors: dict[str | int, str] = {name: name for name in _parts(kind, new) if name not in spare}
    for part_or_id in before.values():
        if part_or_id not in successors and spare:
            successors[part_or_id] = spare.pop(0)
    for node in blocks:
        if successor := successors.get(before[node.id]):
            network = pointed_at(network, node.id, successor)
        else:
            network = edits.remove(network, [node.id])
    if had_every_part:
        last = [node.id for node in blocks if node.id in network][-1]
        for name in spare:
            network = _with_another(network, last, name)
    return network


def _with_another(network: Network, like: int, name: str) -> Network:
    """A block for one more part of the data, under this one and wired as it is."""
    added = network.next_id
    network = pointed_at(edits.add_beside(network, network[like].layer, like, 0), added, name)
    return edits.wire_like(network, added, like)


def _named(network: Network, node: int, name: str) -> Network:
    others: list[Node | Group] = [*(one for one in network.nodes if one.id != node), *network.groups]
    wanted = " ".join(name.split())[:LONGEST_NAME].strip() or network[node].layer.title
    return edits.rename(network, node, next(edits.free_names(others, wanted)))


def _blocks(network: Network, kind: type) -> list[Node]:
    return [node for node in network.nodes if isinstance(node.layer, kind)]


def _parts(kind: type, preparation: Preparation) -> Sequence[str]:
    return preparation.input_names if kind is Column else [target.name for target in preparation.targets]


def _part(node: Node, preparation: Preparation) -> str:
    """The column or the target that it stands for. With none named, that is the first."""
    kind = type(node.layer)
    named: str = getattr(node.layer, _OPTION[kind])
    return named or next(iter(_parts(kind, preparation)), "")
