"""Where the canvas's wires, labels and notices lie, given where its blocks are."""

from collections.abc import Iterable, Mapping

from neurowire.gui.canvas.node_item import NodeItem
from neurowire.gui.canvas.wire_item import PillLayer, WireItem
from neurowire.network.geometry import labels
from neurowire.network.geometry.boxes import Box, BoxIndex
from neurowire.network.geometry.routes import Route
from neurowire.network.geometry.routing import Ends, Router
from neurowire.network.graph import Network


class Wiring:
    def __init__(self, nodes: Mapping[int, NodeItem], wires: Mapping[int, WireItem], pills: PillLayer) -> None:
        """The scene keeps `nodes` and `wires` up to date."""
        self._nodes = nodes
        self._wires = wires
        self._pills = pills
        self._router = Router()
        self.routes: dict[int, Route] = {}
        self.blocks = BoxIndex()
        self._notices: list[Box] = []
        self._labelled: object = None  # all that the labels' places were last worked out from
        self._places: dict[int, Box] = {}

    def route(self, network: Network) -> None:
        footprints = {node: item.covered for node, item in self._nodes.items()}
        self.blocks = BoxIndex(footprints.values())
        ends = {}
        for wire in network.drawn_wires:
            source = network.hosts[wire.source]
            target = network.hosts[wire.target]
            start = self._nodes[source].port_point(True)
            end = self._nodes[target].port_point(False)
            ends[wire.id] = Ends(start, end, footprints[source], footprints[target])
        self.routes = self._router.route(ends, self.blocks)
        for wire_id, route in self.routes.items():
            self._wires[wire_id].place(route)
        self._notices = []
        for node, item in self._nodes.items():
            if size := item.floating_notice:
                place = labels.beside_block(footprints[node], size, self.blocks, self.routes.values())
                item.float_notice(place)
                self._notices += [place] if place else []

    def label(self, smallest: int, kept_clear: Iterable[Box]) -> None:
        """Place the wires' labels, with text of at least the `smallest` size. A marked wire's chooses first."""
        wires = sorted(self._wires.values(), key=lambda item: not item.look.mark)
        sizes = {item.wire: size for item in wires if (size := item.pill.prepare(smallest))}
        obstacles = [*self.blocks.boxes, *self._notices, *kept_clear]
        if (sizes, self.routes, obstacles) != self._labelled:  # in training the numbers change, but seldom their widths
            self._labelled = sizes, self.routes, obstacles
            self._places = labels.on_wires(sizes, self.routes, obstacles)
        self._pills.show_pills({item.pill: self._places.get(item.wire) for item in wires})
