"""One small object for each thing that a drag can do. Points are in the scene's coordinates."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPen

from neurowire.gui import hand_edits, theme
from neurowire.gui.canvas import lettering
from neurowire.gui.canvas.card_item import CardItem
from neurowire.gui.canvas.editing import Editing
from neurowire.gui.canvas.node_item import Card, NodeItem
from neurowire.gui.canvas.round_item import RoundItem
from neurowire.gui.canvas.scene_view import SceneView
from neurowire.gui.canvas.wire_item import Look, WireItem
from neurowire.network import edits, layout
from neurowire.network.geometry.boxes import Box
from neurowire.network.geometry.routes import Route
from neurowire.network.geometry.routing import Ends, Router
from neurowire.network.graph import Network, Wire
from neurowire.network.layer import Layer
from neurowire.network.parameters import Owner

PIXELS_A_UNIT = 40  # of a weight, when dragging
DROP_REACH = 44  # how near to a wire a block must be dropped to go on it


class Gesture:
    def __init__(self, canvas: SceneView, start: QPointF) -> None:
        self.canvas = canvas
        self.scene = canvas.board
        self.document = canvas.document
        self.start = start

    def move(self, point: QPointF) -> None:
        raise NotImplementedError

    def finish(self, point: QPointF) -> None:
        """Called after `tidy_up`, unless the gesture was cancelled."""

    def tidy_up(self) -> None:
        """Remove whatever the gesture drew."""

    def abandon(self) -> None:
        """Called in place of `finish`, when the gesture is cancelled."""


class Pan(Gesture):
    def move(self, point: QPointF) -> None:
        self.canvas.pan((self.start - point) * self.canvas.zoom)


class BoxSelect(Gesture):
    def __init__(self, canvas: SceneView, start: QPointF, extend: bool) -> None:
        super().__init__(canvas, start)
        self._kept = self.document.selection.ids if extend else frozenset()
        self._box = self.scene.addRect(QRectF(), QPen(QColor(theme.ACCENT), 0), QColor(f"#18{theme.ACCENT[1:]}"))
        self._box.setZValue(5)
        self.document.selection.select(self._kept)

    def move(self, point: QPointF) -> None:
        box = QRectF(self.start, point).normalized()
        self._box.setRect(box)
        touched = {node for node, item in self.scene.nodes.items() if box.intersects(item.box.translated(item.pos()))}
        self.document.selection.select(self._kept | touched)

    def tidy_up(self) -> None:
        self.scene.removeItem(self._box)


class _Dropping(Gesture):
    """Carrying a block that may be dropped on a wire."""

    def aim(self, layer: Layer, point: QPointF) -> tuple[Wire | None, str | None]:
        """The wire under the block, and why it cannot go on it, if it cannot."""
        # Neurons are set down among many wires, so one must be right on a wire to go on it.
        wire = self.scene.wire_at(point, 6 if layer.is_round else DROP_REACH)
        if not wire:
            return None, None
        return wire, edits.insertion_refusal(self.document.network, layer, wire, self.document.lowered.shapes)

    def preview(self, layer: Layer, point: QPointF) -> None:
        wire, reason = self.aim(layer, point)
        self.scene.highlight(wire, theme.BAD if reason else theme.ACCENT)
        self.canvas.explain(reason, point)


class MoveNodes(_Dropping):
    def __init__(self, canvas: SceneView, editing: Editing, start: QPointF, grabbed: int) -> None:
        super().__init__(canvas, start)
        self._editing = editing
        self._grabbed = grabbed
        self._moved = False
        self._nodes = self.document.selection.nodes
        network = self.document.network.shown
        self._loose = len(self._nodes) == 1 and not (network.wires_into(grabbed) or network.wires_out_of(grabbed))

    def move(self, point: QPointF) -> None:
        self._moved |= (point - self.start).manhattanLength() * self.canvas.zoom > 4
        if self._moved:
            for node in self._nodes:
                self.scene.nodes[node.id].setPos(QPointF(*node.position) + point - self.start)
            self.scene.route_wires()
            if self._loose:
                self.preview(self._nodes[0].layer, point)

    def finish(self, point: QPointF) -> None:
        if not self._moved:
            self.document.selection.select([self._grabbed])
            return
        shift = point - self.start
        positions = {node.id: (node.position[0] + shift.x(), node.position[1] + shift.y()) for node in self._nodes}
        wire = self._wire_to_go_on(point)

        def change(network: Network) -> Network:
            network = edits.move(network, positions)
            return edits.insert(network, self._grabbed, wire.source, wire.target) if wire else network

        self._editing.rearrange("Insert" if wire else "Move", change, dropped=positions)

    def _wire_to_go_on(self, point: QPointF) -> Wire | None:
        if not self._loose:
            return None
        wire, reason = self.aim(self._nodes[0].layer, point)
        return None if reason else wire

    def tidy_up(self) -> None:
        self.scene.sync()


class PlaceBlock(_Dropping):
    """A new block on its way from the palette."""

    def __init__(self, canvas: SceneView, editing: Editing, kind: type[Layer]) -> None:
        super().__init__(canvas, QPointF())
        self._editing = editing
        self._layer = kind()
        item_class = RoundItem if kind.is_round else CardItem
        footprint = layout.round_footprint(self._layer) if kind.is_round else layout.CARD
        smallest = lettering.smallest_at(canvas.zoom)
        self._ghost = item_class(-1, Card(kind.title, kind, footprint=footprint, smallest=smallest))
        self._ghost.setOpacity(0.6)
        self._ghost.setZValue(4)
        self.scene.addItem(self._ghost)

    def move(self, point: QPointF) -> None:
        self._ghost.setPos(point)
        self.preview(self._layer, point)

    def finish(self, point: QPointF) -> None:
        wire, reason = self.aim(self._layer, point)
        if reason:
            self.canvas.explain(reason, point, linger=True)
        else:
            self._editing.place(self._layer, (point.x(), point.y()), on=wire)

    def tidy_up(self) -> None:
        self.scene.removeItem(self._ghost)
        self.scene.highlight(None)


class DrawWire(Gesture):
    """From a port, forwards or backwards, to a block or to empty canvas."""

    def __init__(self, canvas: SceneView, editing: Editing, start: QPointF, node: int, outgoing: bool) -> None:
        super().__init__(canvas, start)
        self._editing = editing
        self._node = node
        self._outgoing = outgoing
        self._router = Router()
        self._wire = WireItem(-1)
        self._wire.setZValue(3)
        self.scene.addItem(self._wire)

    def _aim(self, point: QPointF) -> tuple[NodeItem | None, str | None]:
        port = self.scene.port_at(point, self.canvas.reach)
        other = port[0] if port else self.scene.node_at(point)
        has_left_its_port = (point - self.start).manhattanLength() >= min(36, 2 * self.canvas.reach)
        if other is None or (other.node == self._node and not has_left_its_port):
            return None, None
        return other, edits.refusal(self.document.network, *self._ends(other), self.document.lowered.shapes)

    def _ends(self, other: NodeItem) -> tuple[int, int]:
        return (self._node, other.node) if self._outgoing else (other.node, self._node)

    def move(self, point: QPointF) -> None:
        other, reason = self._aim(point)
        snapped = other.port(not self._outgoing) if other and not reason else None
        self._wire.place(self._route_to(point, None if snapped is None else other))
        self._wire.show_look(Look(mark=theme.BAD if reason else theme.ACCENT, dashed=snapped is None))
        self.canvas.explain(reason, point)

    def _route_to(self, point: QPointF, other: NodeItem | None) -> Route:
        """The way that the wire will run, to another block or else to the cursor."""
        held = self.scene.nodes[self._node]
        near = held.port_point(self._outgoing), held.covered
        cursor = point.x(), point.y()
        far = (other.port_point(not self._outgoing), other.covered) if other else (cursor, Box.around(cursor, 0, 0))
        (start, source), (end, target) = (near, far) if self._outgoing else (far, near)
        return self._router.route({0: Ends(start, end, source, target)}, self.scene.wiring.blocks)[0]

    def finish(self, point: QPointF) -> None:
        other, reason = self._aim(point)
        if reason:
            self.canvas.explain(reason, point, linger=True)
        elif other:
            self._editing.wire(*self._ends(other))
        elif (point - self.start).manhattanLength() >= 2 * self.canvas.reach:
            centre = point + QPointF(layout.WIDTH / 2 if self._outgoing else -layout.WIDTH / 2, 0)
            self._editing.choose_neighbour(self._node, self._outgoing, (centre.x(), centre.y()), point)

    def tidy_up(self) -> None:
        self.scene.removeItem(self._wire)


class DragWeight(Gesture):
    """Up for more and down for less, from a wire with one weight or from a neuron's bias."""

    def __init__(self, canvas: SceneView, start: QPointF, owner: Owner) -> None:
        super().__init__(canvas, start)
        self._drag = hand_edits.WeightDrag(self.document, owner, 0)

    def move(self, point: QPointF) -> None:
        rise = (self.start.y() - point.y()) * self.canvas.zoom
        if self._drag.value is not None or abs(rise) > 3:
            self._drag.move_by(rise / PIXELS_A_UNIT)

    def finish(self, point: QPointF) -> None:
        self.move(point)
        self._drag.finish(self.canvas)

    def abandon(self) -> None:
        self._drag.abandon()


def begin(canvas: SceneView, editing: Editing, point: QPointF, keys: Qt.KeyboardModifier) -> Gesture | None:
    """What a press of the left button starts, if it starts a drag."""
    scene = canvas.board
    document = canvas.document
    extend = bool(keys & (Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier))
    item = scene.node_at(point)
    if item and (words := item.button_at(point)):
        editing.press(item.node, words)
        return None
    if port := scene.port_at(point, canvas.reach):
        holder, outgoing = port
        start = holder.port(outgoing)
        if start is not None:
            return DrawWire(canvas, editing, start, holder.node, outgoing)
    clicked = scene.id_at(point, canvas.reach / 2)
    if clicked is None:
        return BoxSelect(canvas, point, extend)
    if extend:
        document.selection.select(document.selection.ids ^ {clicked})
        return None
    if clicked not in document.selection.ids or not item:
        document.selection.select([clicked])
    owner = None if document.status.rewound else scene.weight_at(point, canvas.reach / 2)
    if owner and document.weight(owner) is not None:
        return DragWeight(canvas, point, owner)
    if not item:
        return None
    neuron = item.neuron_at(point)
    if neuron is not None:
        document.look(node=item.node, neuron=neuron)
    return MoveNodes(canvas, editing, point, clicked)
