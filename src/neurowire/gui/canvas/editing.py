"""The canvas's commands. The mouse, the keyboard and the menus all end up here."""

import dataclasses
import functools
from collections.abc import Callable, Collection, Container, Iterable

from pydantic import ValidationError
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication

from neurowire.errors import NeurowireError
from neurowire.gui import blocks, hand_edits
from neurowire.gui.canvas.scene_view import SceneView
from neurowire.gui.dialogs.chooser import Choice, Chooser
from neurowire.network import edits, groups, layout, regrouping, spacing
from neurowire.network.graph import Network, Node, Point, Wire
from neurowire.network.layer import Layer
from neurowire.network.layers import Dense
from neurowire.network.problems import Edit
from neurowire.network.regrouping import Regrouping
from neurowire.project import defaults

NUDGE = 24
_MOST_SELECTED = 24  # of an opened group's blocks


class Editing:
    def __init__(self, canvas: SceneView) -> None:
        self.canvas = canvas
        self.document = canvas.document

    def rearrange(
        self,
        words: str,
        change: Edit,
        dropped: Collection[int] = (),
        heading: Point | None = None,
        select_new: bool = False,
    ) -> None:
        """An edit after which blocks may have to make room for each other, and for their wires."""

        may_hide = not dropped  # a block that the user has only moved is where they want it

        def with_room(network: Network) -> Network:
            nonlocal may_hide
            changed = change(network)
            spaced = spacing.with_room(network, changed, self.document.preparation, dropped, heading)
            may_hide |= spaced is not changed
            return spaced

        showed_all = self.canvas.shows_all
        self.document.edit(words, with_room, select_new)
        if showed_all and may_hide:
            self.canvas.keep_all_in_sight()

    def _regroup(self, words: str, change: Callable[[Network, Container[int]], Regrouping]) -> None:
        def with_room(network: Network, built: Container[int]) -> Regrouping:
            step = change(network, built)
            return dataclasses.replace(
                step, network=spacing.with_room(network, step.network, self.document.preparation)
            )

        self.document.regroup(words, with_room)

    def place(
        self,
        layer: Layer,
        at: Point | Callable[[Network, Node], Point],
        on: Wire | None = None,
        beside: tuple[int, bool] | None = None,
    ) -> None:
        """Add a block: loose, `on` a wire, or wired to a node's outgoing or incoming port."""

        neighbour, follows_it = beside or (None, False)
        feeder = None
        if on:
            feeder = on.source
        elif follows_it:
            feeder = neighbour

        def change(network: Network) -> Network:
            suited = defaults.suited(layer, network, self.document.preparation, self.document.shapes.get(feeder or 0))
            new = network.next_id
            network = edits.add(network, *suited)
            network = edits.move(network, {new: at(network, network[new]) if callable(at) else at})
            if on:
                return edits.insert(network, new, on.source, on.target)
            if neighbour is None:
                return network
            if follows_it:
                return edits.connect(network, neighbour, new)
            return edits.connect(network, new, neighbour)

        self.rearrange(f"Add {layer.title}", change, select_new=True)
        self.canvas.reveal(pushed=on is not None)

    def add(self, kind: type[Layer]) -> None:
        """Add a block where it most likely belongs: on the selected wire, or after the selected block."""
        network = self.document.network.shown
        node = self.document.selection.node
        layer = kind()
        wire = next((wire for wire in network.wires if wire.id in self.document.selection.ids), None)
        if node and not wire:
            wires = network.wires_out_of(node.id) if node.layer.gives_wires else network.wires_into(node.id)
            wire = wires[0] if len(wires) == 1 else None
        if wire and kind.takes_wires and kind.gives_wires:
            if reason := edits.insertion_refusal(network, layer, wire, self.document.shapes):
                self.document.complained.emit(reason)
            else:
                self.place(layer, network[wire.source].position, on=wire)
        elif node and self._fits(node, kind, outgoing=True):
            self._place_beside(layer, node.id, outgoing=True)
        elif node and self._fits(node, kind, outgoing=False):
            self._place_beside(layer, node.id, outgoing=False)
        else:
            self.place(layer, (self.canvas.centre.x(), self.canvas.centre.y()))

    def _place_beside(self, layer: Layer, node: int, outgoing: bool) -> None:
        side = 1 if outgoing else -1
        self.place(layer, lambda network, new: layout.beside(network, node, side, new), beside=(node, outgoing))

    def _fits(self, node: Node, kind: type[Layer], outgoing: bool) -> bool:
        if not outgoing:
            return node.layer.takes_wires and kind.gives_wires
        shape = self.document.shapes.get(node.id)
        return node.layer.gives_wires and kind.takes_wires and not (shape and kind().refusal(shape, node.name))

    def choose_block(self, at: QPointF | None = None) -> None:
        def add(kind: type[Layer]) -> None:
            if at is None:
                self.add(kind)
            else:
                self.place(kind(), (at.x(), at.y()))

        self._choose_kind("Find a block", blocks.kinds(), add, at)

    def choose_neighbour(self, node: int, outgoing: bool, centre: Point, at: QPointF) -> None:
        kinds = [kind for kind in blocks.kinds() if self._fits(self.document.network[node], kind, outgoing)]
        prompt = "Find the next block" if outgoing else "Find the block before"
        self._choose_kind(prompt, kinds, lambda kind: self.place(kind(), centre, beside=(node, outgoing)), at)

    def _choose_kind(
        self, prompt: str, kinds: Iterable[type[Layer]], choose: Callable[[type[Layer]], None], at: QPointF | None
    ) -> None:
        choices = [Choice(k.title, functools.partial(choose, k), blocks.keywords(k), blocks.icon(k)) for k in kinds]
        self._choose(prompt, choices, at)

    def _choose(self, prompt: str, choices: list[Choice], at: QPointF | None = None) -> None:
        place = self.canvas.mapFromScene(self.canvas.centre if at is None else at)
        Chooser(self.canvas, prompt, choices, self.canvas.mapToGlobal(place))

    def wire(self, source: int, target: int) -> None:
        if reason := edits.refusal(self.document.network, source, target, self.document.shapes):
            self.document.complained.emit(reason)
        else:
            self.rearrange("Wire", functools.partial(edits.connect, source=source, target=target))

    def choose_wire_target(self) -> None:
        if node := self.document.selection.node:
            network = self.document.network
            shapes = self.document.shapes
            others = [other for other in network.shown.nodes if not edits.refusal(network, node.id, other.id, shapes)]
            others.sort(key=lambda other: other.position <= node.position)  # those that would feed back come last
            self._choose("Wire it to", [Choice(o.name, functools.partial(self.wire, node.id, o.id)) for o in others])

    def choose_wire(self) -> None:
        """Select one of the selected blocks' wires, or any wire if no block is selected."""
        network = self.document.network.shown
        nodes = {node.id for node in self.document.selection.nodes}
        choices = [
            Choice(
                f"{network[w.source].name} → {network[w.target].name}",
                functools.partial(self.document.selection.select, [w.id]),
            )
            for w in network.wires
            if not nodes or nodes & {w.source, w.target}
        ]
        self._choose("Select a wire", choices)

    def press(self, node: int, words: str) -> None:
        """A button on a node."""
        problem = self.document.problem_at(node)
        if problem and words in problem.fixes:
            self.rearrange(words, problem.fixes[words])
            self.canvas.reveal(pushed=True)
        elif words in "‹›":
            self.document.next_example(1 if words == "›" else -1)

    def fix(self) -> None:
        """The first fix of the selected block's problem or, if it has none, of the network's first."""
        fixable = [problem for problem in self.document.problems if problem.fixes]
        problem = min(fixable, key=lambda problem: problem.node not in self.document.selection.ids, default=None)
        if problem:
            self.rearrange(*next(iter(problem.fixes.items())))
            self.canvas.reveal(pushed=True)

    def delete(self) -> None:
        selection = self.document.selection.ids

        def change(network: Network) -> Network:
            for wire in [wire for wire in network.wires if wire.id in selection]:
                network = edits.disconnect(network, wire.source, wire.target)
            return edits.remove(network, [node.id for node in network.shown.nodes if node.id in selection])

        self.rearrange("Delete", change)

    def _excerpt(self) -> Network:
        return edits.excerpt(self.document.network, [node.id for node in self.document.selection.nodes])

    def copy(self) -> None:
        # As text: a QMimeData made in Python and left on the clipboard crashes the process at exit.
        QApplication.clipboard().setText(self._excerpt().model_dump_json())

    def cut(self) -> None:
        self.copy()
        self.delete()

    def paste(self) -> None:
        try:
            copied = Network.model_validate_json(QApplication.clipboard().text())
        except (ValidationError, NeurowireError):
            self.document.complained.emit("There are no blocks on the clipboard. Copy some first.")
        else:
            self._paste("Paste", copied)

    def duplicate(self) -> None:
        self._paste("Duplicate", self._excerpt())

    def _paste(self, words: str, copied: Network) -> None:
        self.rearrange(words, functools.partial(edits.paste, copied=copied), select_new=True)
        self.canvas.reveal(pushed=True)

    def look_inside(self) -> None:
        """Open the selected Dense layers, or close them if they are all open."""
        layers = {node.id for node in self.document.selection.nodes if isinstance(node.layer, Dense)}
        opened = self.document.focus.opened
        self.document.look(opened=opened - layers if layers <= opened else opened | layers)
        self.canvas.reveal(pushed=True)

    def split(self) -> None:
        if node := self.document.selection.node:
            self._regroup("Split", lambda network, built: regrouping.split(network, node.id, built))
            self.canvas.fit()
            self.canvas.reveal()

    def group(self) -> None:
        nodes = [node.id for node in self.document.selection.nodes]
        self._regroup("Group", lambda network, built: regrouping.group(network, nodes, built))
        self.canvas.fit()

    def fold(self) -> None:
        nodes = [node.id for node in self.document.selection.nodes]
        members = [node.id for node in self.document.network.members(nodes)]
        if self.document.edit("Fold", functools.partial(groups.fold, nodes=nodes)):
            self.document.selection.select(members)
            self.canvas.fit()

    def unfold(self, for_good: bool = False) -> None:
        node = self.document.selection.node
        group = self.document.network.members([node.id])[0].group if node else None
        if not group:
            return
        members = [member.id for member in self.document.network.members([group])]
        if for_good:
            self.document.edit("Ungroup", functools.partial(groups.dissolve, group=group))
        else:
            self.document.edit("Open", functools.partial(groups.unfold, group=group))
        self.document.selection.select(members[:1] if len(members) > _MOST_SELECTED else members)
        self.canvas.fit(members)

    def freeze(self) -> None:
        members = self.document.network.members(self.document.selection.ids)
        frozen = any(node.layer.can_freeze and not node.layer.is_frozen for node in members)
        self.document.edit(
            "Freeze" if frozen else "Unfreeze",
            functools.partial(edits.freeze, nodes=[n.id for n in members], frozen=frozen),
        )

    def silence(self) -> None:
        nodes = [
            node
            for node in self.document.selection.nodes
            if node.layer.gives_wires and node.id in self.document.network
        ]
        silenced = not all(node.silenced for node in nodes)

        def change(network: Network) -> Network:
            for node in nodes:
                network = edits.silence(network, node.id, silenced)
            return network

        self.document.edit("Silence" if silenced else "Unsilence", change)

    def lock(self) -> None:
        """Lock the selected wires' weights and all of the selected blocks', or unlock them if they are all locked."""
        selection = self.document.selection.ids
        lowered = self.document.lowered
        owned = [
            parameter
            for parameter in lowered.owned.values()
            if selection.intersection(parameter.owner) and parameter.owner[0] in lowered.neurons
        ]
        locked = not all(parameter.locked for parameter in owned)
        hand_edits.lock(self.document, [parameter.owner for parameter in owned], locked)

    def tidy(self) -> None:
        self.document.edit("Tidy", functools.partial(edits.tidy, preparation=self.document.preparation))
        self.canvas.fit()

    def nudge(self, dx: int, dy: int) -> None:
        nodes = self.document.selection.nodes
        positions = {node.id: (node.position[0] + NUDGE * dx, node.position[1] + NUDGE * dy) for node in nodes}
        self.rearrange("Move", functools.partial(edits.move, positions=positions), positions, heading=(dx, dy))
        self.canvas.reveal()

    def select_all(self) -> None:
        self.document.selection.select(node.id for node in self.document.network.shown.nodes)

    def select_towards(self, dx: int, dy: int, extend: bool) -> None:
        selected = [node.id for node in self.document.selection.nodes]
        found = layout.towards(self.document.network, selected, dx, dy)
        if found is not None:
            self.document.selection.select([found, *selected] if extend else [found])
            self.canvas.reveal()
