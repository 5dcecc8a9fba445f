"""The canvas's items, kept in step with the document."""

import dataclasses
import functools
import math
import operator
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QTimer, Signal
from PySide6.QtWidgets import QGraphicsScene

from neurowire.gui import drawing, theme
from neurowire.gui.canvas import lettering
from neurowire.gui.canvas.bundle_item import BundleItem
from neurowire.gui.canvas.card_item import CardItem
from neurowire.gui.canvas.node_item import Card, NodeItem
from neurowire.gui.canvas.open_item import OpenItem
from neurowire.gui.canvas.pulses import Pulses
from neurowire.gui.canvas.round_item import RoundItem
from neurowire.gui.canvas.veil import UNKNOWN, Veil
from neurowire.gui.canvas.wire_item import Look, PillLayer, WireItem
from neurowire.gui.canvas.wiring import Wiring
from neurowire.gui.document import Document
from neurowire.gui.kinds import data_display
from neurowire.network import layout
from neurowire.network.geometry.boxes import Box
from neurowire.network.geometry.routes import SweepingRoute
from neurowire.network.graph import Node, Wire
from neurowire.network.layers import MultiHeadAttention
from neurowire.network.parameters import Owner
from neurowire.network.problems import Problem
from neurowire.wording import counted, shape_text

MOST_CARDS = 10
_MOST_AT_ONCE = 60  # blocks; more are made once the window has answered, so that opening is two short pauses
MOST_NUMBERS = 24  # wires with one weight; past this, only those of the selection show their numbers


def _group_summary(members: Collection[Node]) -> str:
    layers = (member.layer for member in members)
    silenced = sum(len(layer.silenced_heads) for layer in layers if isinstance(layer, MultiHeadAttention))
    return f"{counted(silenced, 'head')} silenced" if silenced else f"A group of {len(members)} blocks"


def _how_frozen(members: Iterable[Node]) -> str:
    frozen = [member.layer.is_frozen for member in members if member.layer.can_freeze]
    if not any(frozen):
        return ""
    return "frozen" if all(frozen) else "some frozen"


def _shape_label(shape: tuple[int, ...] | None) -> str:
    if shape is None:
        return ""  # drawn small, a question mark would be read as a shape of 1
    carries_one_number = shape[-1:] == (1,) and len(shape) < 3
    return "" if carries_one_number else shape_text(shape)


class Scene(QGraphicsScene):
    filled = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(-1e5, -1e5, 2e5, 2e5)
        self.setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.document = document
        self.nodes: dict[int, NodeItem] = {}
        self.wires: dict[int, WireItem] = {}
        self.bundles: dict[int, BundleItem] = {}
        self.pulses = Pulses(document, self.nodes, self.wires)
        self.addItem(self.pulses)
        self._pills = PillLayer(self.sceneRect())
        self.addItem(self._pills)
        self.wiring = Wiring(self.nodes, self.wires, self._pills)
        self._smallest = lettering.smallest_at(theme.scale)
        self._example = ""
        self._opened = document.focus.opened
        self._turn = 0
        self._notices: list[Problem] = []
        self._aimed: tuple[int, str] | None = None
        self._veil = Veil()
        self.is_filled = False
        if len(document.network.shown.nodes) <= _MOST_AT_ONCE:
            self.fill()
        else:
            QTimer.singleShot(10, self, self.fill)

    def fill(self) -> None:
        """Make the items, if that has not been done, and follow the document from then on."""
        if self.is_filled:
            return
        self.is_filled = True
        document = self.document
        document.network_changed.connect(self.sync)
        document.selection.changed.connect(self._reselect)
        document.focus_changed.connect(self._refocus)
        document.stage_changed.connect(self._restage)
        document.stage_changed.connect(self.pulses.play)
        self._example = self._example_words()
        self.sync()
        self.filled.emit()

    @property
    def extent(self) -> QRectF:
        items = [*self.nodes.values(), *self.wires.values(), *self.bundles.values()]
        return functools.reduce(operator.or_, (item.sceneBoundingRect() for item in items), QRectF())

    def letter_for(self, zoom: float) -> None:
        """Lay out the text so that all of it can be read at this zoom."""
        self._letter_in(lettering.smallest_at(zoom))

    def _letter_in(self, smallest: int) -> None:
        if smallest == self._smallest:
            return
        self._smallest = smallest
        for item in self.nodes.values():
            item.show_card(dataclasses.replace(item.card, smallest=smallest))
        if self.is_filled:
            self.route_wires()

    def render(self, *arguments: Any) -> None:
        """A saved picture has every label, however far the view is zoomed out."""
        shown = self._smallest
        self.letter_for(1)
        super().render(*arguments)
        self._letter_in(shown)

    def draw_veil(self, veil: Veil) -> None:
        if veil != self._veil:
            self._veil = veil
            if self.is_filled:
                self.sync()

    def _restage(self) -> None:
        self._style_wires()
        for item in self.nodes.values():
            if isinstance(item, RoundItem):
                item.show_live(self.document.snapshot, self.document)

    def _refocus(self) -> None:
        if self._opened != self.document.focus.opened:
            self.sync()

    def _reselect(self) -> None:
        for node, item in self.nodes.items():
            if item.card.selected != (node in self.document.selection.ids):
                item.show_card(dataclasses.replace(item.card, selected=not item.card.selected))
        self._show_bundles()
        self._style_wires()

    def sync(self) -> None:
        network = self.document.network
        self._opened = self.document.focus.opened
        told = self.document.problems if self._veil.shows("problems") else []
        problems = {network.hosts[problem.node]: problem for problem in reversed(told) if problem.node}
        for drawn, item in list(self.nodes.items()):
            if drawn not in network.shown or type(item) is not self._look_of(network[drawn]):
                self.removeItem(self.nodes.pop(drawn))
        for gone in self.wires.keys() - {wire.id for wire in network.drawn_wires}:
            self.removeItem(self.wires.pop(gone))
        footprints = layout.footprints(network, self.document.preparation)
        for node in network.shown.nodes:
            card = self._card(node, problems.get(node.id), footprints[node.id])
            if node.id not in self.nodes:
                self.nodes[node.id] = self._look_of(node)(node.id, card)
                self.nodes[node.id].show_live(self.document.snapshot, self.document)
                self.addItem(self.nodes[node.id])
            item = self.nodes[node.id]
            if card != item.card:
                item.show_card(card)
            if network.ends(node.id)[1] not in self.document.lowered.signals:
                item.show_live(None, self.document)
            item.setPos(*node.position)
        for wire in network.drawn_wires:
            if wire.id not in self.wires:
                self.wires[wire.id] = WireItem(wire.id)
                self.addItem(self.wires[wire.id])
        self._route()
        self.highlight(None)

    def _look_of(self, node: Node) -> type[NodeItem]:
        lowered = self.document.lowered
        if node.id in self._opened and node.id in lowered.neurons:
            return OpenItem
        return RoundItem if layout.is_round(lowered.network, node, lowered.preparation) else CardItem

    def _card(self, node: Node, problem: Problem | None, footprint: Box) -> Card:
        document = self.document
        kind = type(node.layer)
        lowered = self.document.lowered
        members = document.network.members([node.id])
        real = node.id in document.network
        summary = lowered.summary(node) if real else _group_summary(members)
        weights = sum(lowered.weight_count(m.id) for m in members)
        frozen = _how_frozen(members)
        if weights:
            footer = counted(weights, "weight")
        elif members[-1].id in lowered.signals:
            footer = "No weights"
        else:
            footer = ""
        if frozen:
            footer += f", {frozen}"
        group = members[0].group
        urgent = problem is not None and problem is lowered.blocker
        selected = node.id in document.selection.ids
        card = Card(
            node.name,
            kind,
            summary,
            footer,
            problem,
            urgent,
            selected,
            node.silenced,
            group=document.network[group].name if group and real else "",
            folded=not real,
            frozen=frozen,
            footprint=footprint,
            smallest=self._smallest,
            veil=self._veil,
        )
        if node.id in self._opened:
            return dataclasses.replace(card, neurons=node.layer.width, room=layout.room(document.network, node))
        if kind.takes_wires or kind.is_round:
            return card
        if not document.data:
            return dataclasses.replace(card, footer=self._why_no_data())
        summary = f"{document.data.title}, {summary}" if document.data.bundled else summary
        return dataclasses.replace(card, summary=summary, footer=self._example, steppable=True)

    def _why_no_data(self) -> str:
        if self.document.awaits_data:
            return "It has no data yet"
        return "Its data is missing" if self.document.source else "Saved without its data"

    def _ends(self, wire: Wire) -> tuple[NodeItem, NodeItem]:
        hosts = self.document.network.hosts
        return self.nodes[hosts[wire.source]], self.nodes[hosts[wire.target]]

    def route_wires(self) -> None:
        """After blocks have been moved."""
        self._route()
        self._place_labels()

    def _route(self) -> None:
        self.wiring.route(self.document.network)
        self._show_bundles()

    def _place_labels(self) -> None:
        captions = (bundle.caption_box for bundle in self.bundles.values())
        self.wiring.label(self._smallest, filter(None, captions))

    def highlight(self, wire: Wire | None, colour: str = "") -> None:
        """Mark the wire that a block is about to be dropped on."""
        self._aimed = (wire.id, colour) if wire else None
        self._style_wires()

    def _is_single(self, wire: Wire) -> bool:
        block = self.document.lowered.owned.get((wire.target, wire.id))
        return block is not None and block.size == 1

    def _style_wires(self) -> None:
        document = self.document
        network = self.document.network
        shapes = self.document.lowered.shapes
        selection = document.selection.ids
        few = sum(map(self._is_single, network.wires)) <= MOST_NUMBERS
        blames = self._blame_on_wires()
        for wire in network.drawn_wires:
            aimed = self._aimed[1] if self._aimed and self._aimed[0] == wire.id else None
            weight = document.weight((wire.target, wire.id)) if self._is_single(wire) else None
            label = _shape_label(shapes.get(wire.source))
            chosen = wire.id in selection or (len(selection) == 1 and bool(selection & {wire.source, wire.target}))
            is_labelled = few or chosen or not self._is_single(wire)
            if weight is not None:
                label = self._number(wire, weight) if is_labelled else ""
            if not self._veil.shows("captions" if weight is None else "weights"):
                label = ""
            if self._veil.hides("weight", wire.id) or not self._veil.shows("weights"):
                weight = None  # whose colour and thickness would give it away
            if wire.delay and is_labelled:
                label = f"{label}, a step ago".removeprefix(", ")
            mark = aimed or (theme.ACCENT if wire.id in selection else None)
            look = Look(label, weight, mark, bool(aimed or wire.delay), wire.locked, wire.id in self.bundles)
            if blames:
                look = dataclasses.replace(look, blame=blames.get(wire.id), pale=True)
            self.wires[wire.id].show_look(look)
        self._place_labels()

    def _blame_on_wires(self) -> dict[int, float]:
        """At that stage of the step-through: what each wire carries back, as a share of the most that any does."""
        document = self.document
        walk = document.snapshot and document.snapshot.walk
        if not (walk and document.stage == "Blame" and self._veil.shows("blames")):
            return {}
        carried = {}
        for wire in document.network.wires:
            matters = document.network[wire.source].layer.takes_wires or wire.target == walk.node
            if matters and wire.id in walk.wires and not self._veil.hides("blame", wire.source):
                carried[wire.id] = abs(walk.wires[wire.id].passed_back)
        most = max(carried.values(), default=0)
        return {wire: blame / most if 0 < most < math.inf else 0 for wire, blame in carried.items()}

    def _number(self, wire: Wire, weight: float) -> str:
        """Its weight. While stepping through, that is written as in the step-through's tables."""
        snapshot = self.document.snapshot
        stage = self.document.stage
        term = snapshot.walk.wires.get(wire.id) if snapshot and snapshot.walk else None
        if self._veil.hides("weight", wire.id):
            return f"× {UNKNOWN}"
        if term and stage == "Adjust":
            return f"{drawing.plain(weight)} → {drawing.plain(term.new_weight)}"
        return f"× {drawing.plain(weight) if stage else self._veil.written(weight)}"

    def _is_bundled(self, wire: Wire) -> bool:
        """Wires that touch an open layer are drawn weight by weight, unless they must go round a block."""
        if wire.delay or wire.source not in self.nodes or wire.target not in self.nodes:
            return False
        if not any(isinstance(end, OpenItem) for end in self._ends(wire)):
            return False
        has_weights = (wire.target, wire.id) in self.document.lowered.owned
        return has_weights and isinstance(self.wiring.routes[wire.id], SweepingRoute)

    def _show_bundles(self) -> None:
        document = self.document
        snapshot = self.document.snapshot
        wanted = {wire.id: wire for wire in document.network.drawn_wires if self._is_bundled(wire)}
        for gone in self.bundles.keys() - wanted.keys():
            self.removeItem(self.bundles.pop(gone))
        if not snapshot:
            return
        for wire in wanted.values():
            weights = snapshot.owned.get((wire.target, wire.id))
            if weights is None:
                continue
            if wire.id not in self.bundles:
                self.bundles[wire.id] = BundleItem()
                self.addItem(self.bundles[wire.id])
            source = self.nodes[wire.source]
            target = self.nodes[wire.target]
            matrix = weights.reshape(-1, weights.shape[-1])
            xs = source.x() + source.box.right(), target.x() + target.box.left()
            starts = np.array(source.heights(len(matrix)))
            ends = np.array(target.heights(matrix.shape[1]))
            beside = (
                snapshot.owned.get((wire.target, other.id), matrix)
                for other in document.network.wires_into(wire.target)
            )
            limit = max(float(np.abs(block).max()) for block in beside)
            only = document.focus.neuron if document.focus.node == wire.target else None
            self.bundles[wire.id].show_wires(matrix, xs, starts, ends, only, limit)

    def _example_words(self) -> str:
        document = self.document
        if not (snapshot := document.snapshot):
            return ""
        if snapshot.row is not None and document.data:
            return document.data.describe(snapshot.row)
        return data_display(document.preparation).own_example

    def show_pictures(self) -> None:
        document = self.document
        if not (self.is_filled and (snapshot := document.snapshot)):
            return
        words = self._example_words()
        changed = snapshot.notices != self._notices or (
            words != self._example and any(i.card.steppable for i in self.nodes.values())
        )
        self._example = words
        self._notices = snapshot.notices
        if changed:
            self.sync()
        else:
            self._show_bundles()
            self._style_wires()
        items = self._take_turns() if document.status.running else list(self.nodes.values())
        for item in items:
            item.show_live(snapshot, document)

    def _take_turns(self) -> list[NodeItem]:
        """The items to redraw in training: a few cards at a time, so that a deep network is as smooth as any."""
        view = self.views()[0]
        in_sight = view.mapToScene(view.viewport().rect()).boundingRect()
        others = [item for item in self.nodes.values() if not isinstance(item, CardItem)]
        cards = [item for item in self.nodes.values() if isinstance(item, CardItem)]
        cards = [card for card in cards if in_sight.intersects(card.sceneBoundingRect())]
        self._turn = (self._turn + MOST_CARDS) % max(1, len(cards))
        in_turn = cards[self._turn :] + cards[: self._turn]
        return [*others, *in_turn[:MOST_CARDS]]

    def node_at(self, point: QPointF) -> NodeItem | None:
        under = [item for item in self.nodes.values() if item.covers(point)]
        return max(reversed(under), key=lambda item: item.zValue(), default=None)

    def port_at(self, point: QPointF, reach: float) -> tuple[NodeItem, bool] | None:
        """The nearest port within reach, and whether it is an outgoing one."""
        ports = []
        for item in self.nodes.values():
            for outgoing in (True, False):
                port = item.port(outgoing)
                if port is not None:
                    distance = math.hypot(port.x() - point.x(), port.y() - point.y())
                    ports.append((distance, item, outgoing))
        nearest = min(ports, key=lambda port: port[0], default=None)
        return nearest[1:] if nearest and nearest[0] <= reach else None

    def wire_at(self, point: QPointF, reach: float) -> Wire | None:
        self.fill()
        wires = self.document.network.drawn_wires
        for wire in reversed(wires):
            if self.wires[wire.id].pill.box.contains(point):
                return wire
        for distance in (reach / 4, reach):
            for wire in wires:
                if self.wires[wire.id].is_near(point, distance):
                    return wire
        return None

    def id_at(self, point: QPointF, reach: float) -> int | None:
        """Of the block that is there or, failing that, the wire."""
        if item := self.node_at(point):
            return item.node
        wire = self.wire_at(point, reach)
        return wire.id if wire else None

    def weight_at(self, point: QPointF, reach: float) -> Owner | None:
        """The single weight or bias that is drawn there."""
        if item := self.node_at(point):
            return (item.node, None) if item.is_on_bias(point) else None
        wire = self.wire_at(point, reach)
        return (wire.target, wire.id) if wire and self._is_single(wire) else None
