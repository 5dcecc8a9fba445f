"""The canvas's items, kept in step with the document."""

import dataclasses
import math

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QGraphicsScene

from neurowire.data.preparation import shape_text
from neurowire.gui import theme
from neurowire.gui.canvas import faces
from neurowire.gui.canvas.node_item import CARD, Card, NodeItem
from neurowire.gui.canvas.wire_item import WireItem
from neurowire.gui.document import Document
from neurowire.network.graph import Node, Wire
from neurowire.network.layer import counted
from neurowire.project.live import Pictures


class Scene(QGraphicsScene):
    def __init__(self, document: Document) -> None:
        super().__init__(-1e5, -1e5, 2e5, 2e5)
        self.setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.document = document
        self.nodes: dict[int, NodeItem] = {}
        self.wires: dict[int, WireItem] = {}
        self._example = ""
        document.network_changed.connect(self.sync)
        document.selection_changed.connect(self.sync)
        self.sync()

    def sync(self) -> None:
        network = self.document.network
        for gone in [node for node in self.nodes if node not in network]:
            self.removeItem(self.nodes.pop(gone))
        for gone in self.wires.keys() - {wire.id for wire in network.wires}:
            self.removeItem(self.wires.pop(gone))
        for node in network.nodes:
            card = self._card(node)
            if node.id not in self.nodes:
                self.nodes[node.id] = NodeItem(node.id, card)
                self.addItem(self.nodes[node.id])
            item = self.nodes[node.id]
            if card != item.card or card.problem:
                item.show_card(card)
            if node.id not in self.document.lowered.values:
                item.face.show_face(None)
            item.setPos(*node.position)
        for wire in network.wires:
            if wire.id not in self.wires:
                self.wires[wire.id] = WireItem(wire.id)
                self.addItem(self.wires[wire.id])
        self.route_wires()
        self.highlight(None)

    def route_wires(self) -> None:
        shapes = self.document.lowered.shapes
        for wire in self.document.network.wires:
            start, end = self.nodes[wire.source].port(True), self.nodes[wire.target].port(False)
            if start is not None and end is not None:
                self.wires[wire.id].place(start, end, shape_text(shapes[wire.source]) if wire.source in shapes else "?")

    def highlight(self, wire: Wire | None, colour: str = theme.ACCENT) -> None:
        """Mark the selected wires, and the one that a block is about to be dropped on."""
        for one, item in self.wires.items():
            aimed = wire is not None and one == wire.id
            item.mark(colour if aimed else theme.ACCENT if one in self.document.selection else theme.WIRE, aimed)

    def _card(self, node: Node) -> Card:
        document, kind = self.document, type(node.layer)
        summary, weights = document.lowered.summaries[node.id], document.lowered.weight_count(node.id)
        footer = counted(weights, "weight") if weights else "No weights" if node.id in document.lowered.values else ""
        card = Card(node.name, kind, summary, footer, document.problem_at(node.id), node.id in document.selection)
        if kind.takes_wires:
            return card
        if not document.data:
            return dataclasses.replace(card, footer="Saved without its data")
        summary = f"{document.data.title}, {summary}" if document.data.bundled else summary
        return dataclasses.replace(card, summary=summary, footer=self._example, steppable=True)

    def show_pictures(self) -> None:
        if pictures := self.document.pictures:
            self._name_example(pictures)
            for node, item in self.nodes.items():
                item.face.show_face(self._face(item, pictures) if node in pictures.insides else None)

    def _name_example(self, pictures: Pictures) -> None:
        words = "Your drawing"
        if pictures.row is not None and self.document.data:
            part, _, place = self.document.data.split.locate(pictures.row)
            words = f"{part.capitalize()} {self.document.data.noun} {place + 1:,}"
        if words != self._example:
            self._example = words
            for item in self.nodes.values():
                if item.card.steppable:
                    item.show_card(dataclasses.replace(item.card, footer=words))

    def _face(self, item: NodeItem, pictures: Pictures) -> faces.Face:
        values, lowered = pictures.insides[item.node], self.document.lowered
        if answer := next((answer for answer in lowered.answers if answer.node == item.node), None):
            return faces.answer_face(answer.target, values)
        return (
            faces.example_face(values)
            if values.ndim == 3 and not item.card.kind.takes_wires
            else faces.values_face(values)
        )

    def node_at(self, point: QPointF) -> NodeItem | None:
        under = [item for item in self.nodes.values() if CARD.contains(point - item.pos())]
        return max(reversed(under), key=lambda item: item.zValue(), default=None)

    def port_at(self, point: QPointF, reach: float) -> tuple[NodeItem, bool] | None:
        """The nearest port within reach, and whether it is an outgoing one."""
        ports = [
            (math.hypot(port.x() - point.x(), port.y() - point.y()), item, outgoing)
            for item in self.nodes.values()
            for outgoing in (True, False)
            if (port := item.port(outgoing)) is not None
        ]
        nearest = min(ports, key=lambda port: port[0], default=None)
        return nearest[1:] if nearest and nearest[0] <= reach else None

    def wire_at(self, point: QPointF, reach: float) -> Wire | None:
        for distance in (reach / 4, reach):
            for wire in self.document.network.wires:
                if self.wires[wire.id].is_near(point, distance):
                    return wire
        return None
