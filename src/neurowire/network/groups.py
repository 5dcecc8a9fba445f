"""Groups: blocks that are folded into one, or framed together while they are open."""

from collections.abc import Iterable

from neurowire.errors import NetworkError
from neurowire.network import edits
from neurowire.network.graph import Group, Network


def fold(network: Network, nodes: Iterable[edits.Ref], name: str = "Group") -> Network:
    """Fold blocks into one. If they are in a single group already, that is folded again."""
    members = edits.blocks_of(network, nodes)
    if len(groups := {node.group for node in members}) == 1 and (group := groups.pop()):
        folded = _with_folded(network, group, True)
    else:
        members = [node for node in members if node.layer.takes_wires and node.layer.gives_wires]
        if len(members) < 2:
            raise NetworkError("Select two or more blocks to fold. Inputs and Outputs stay outside a group.")
        new = Group(id=network.next_id, name=next(edits.free_names([*network.nodes, *network.groups], name)))
        chosen = {node.id for node in members}
        regrouped = tuple(node.changed(group=new.id) if node.id in chosen else node for node in network.nodes)
        folded = network.changed(nodes=regrouped, groups=(*network.groups, new), next_id=new.id + 1)
    if folded.shown is folded:
        raise NetworkError("A wire leaves these blocks and comes back. Select the blocks on its way too.")
    return edits.tidy(folded)  # or it would leave a long gap


def unfold(network: Network, group: edits.Ref) -> Network:
    """Open a group, so that its blocks can be seen and changed."""
    return edits.tidy(_with_folded(network, network[group].id, False))


def dissolve(network: Network, group: edits.Ref) -> Network:
    gone = network[group].id
    freed = tuple(node.changed(group=None) if node.group == gone else node for node in network.nodes)
    return edits.tidy(network.changed(nodes=freed))


def _with_folded(network: Network, group: int, folded: bool) -> Network:
    return network.changed(
        groups=tuple(Group(id=g.id, name=g.name, folded=folded) if g.id == group else g for g in network.groups)
    )
