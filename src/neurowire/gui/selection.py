"""The blocks and wires that are selected."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QObject, Signal

from neurowire.network.graph import Network, Node


class Selection(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, get_network: Callable[[], Network]) -> None:
        super().__init__(parent)
        self._get_network = get_network
        self.ids: frozenset[int] = frozenset()  # of nodes and wires

    def select(self, ids: Iterable[int]) -> None:
        """A block in a folded group selects that group, and what is not drawn is left out."""
        network = self._get_network()
        wires = {wire.id for wire in network.drawn_wires}
        shown = (network.hosts.get(one, one) for one in ids)
        chosen = frozenset(one for one in shown if one in network.shown or one in wires)
        if chosen != self.ids:
            self.ids = chosen
            self.changed.emit()

    @property
    def nodes(self) -> list[Node]:
        return [node for node in self._get_network().shown.nodes if node.id in self.ids]

    @property
    def node(self) -> Node | None:
        """The selected one, if there is just one."""
        nodes = self.nodes
        return nodes[0] if len(nodes) == 1 else None
