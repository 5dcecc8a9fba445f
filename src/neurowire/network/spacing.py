"""Making room after an edit: no block is left on another, or too near its neighbour for their wire's label."""

from collections.abc import Collection, Mapping

from neurowire.data.preparation import Preparation
from neurowire.network import edits, layout
from neurowire.network.geometry.boxes import Box, BoxIndex
from neurowire.network.graph import Network, Point

GAP = 28  # between blocks, so that a wire can pass
_WAYS = (0, 1), (1, 0), (0, -1), (-1, 0)
_SLACK = 0.01  # for rounding


def with_room(
    before: Network,
    after: Network,
    preparation: Preparation | None,
    dropped: Collection[int] = (),
    heading: Point | None = None,
) -> Network:
    """New and `dropped` blocks slide off any that they lie on: the shortest way, or else along `heading`.

    Then blocks give way to the right, wherever the edit has left a wire too short or a block on another.
    """
    shown = after.shown
    footprints = layout.footprints(after, preparation)
    boxes = {node.id: footprints[node.id].moved(*node.position) for node in shown.nodes}
    old = layout.footprints(before, preparation)
    landing = {node for node in boxes if node not in old or node in dropped}
    changed = {node for node in boxes if node in landing or boxes[node] != old[node].moved(*before[node].position)}

    shift = _way_off(shown, boxes, landing, heading)
    boxes |= {node: boxes[node].moved(*shift) for node in landing}
    old_pairs = {(wire.source, wire.target) for wire in before.shown.wires}
    tight = {(wire.source, wire.target) for wire in shown.wires} - old_pairs
    tight |= {(w.source, w.target) for w in shown.wires if (w.source in landing) != (w.target in landing)}
    pushes = _pushes(shown, boxes, changed, tight)

    positions = {}
    for node in pushes.keys() | (landing if any(shift) else set()):
        x, y = shown[node].position
        across, down = shift if node in landing else (0, 0)
        positions[node] = x + across + pushes.get(node, 0), y + down
    return edits.move(after, positions) if positions else after


def _way_off(network: Network, boxes: Mapping[int, Box], landing: set[int], heading: Point | None) -> Point:
    """The shortest shift that takes the landing blocks clear of the rest."""
    if not landing:
        return 0, 0
    staying = [node for node in boxes if node not in landing]
    index = BoxIndex(boxes[node] for node in staying)

    def depth_in(node: int, box: Box, way: Point) -> float:
        """How far a box must go that way to be clear of all that it lies on."""
        depth = 0.0
        for place in index.places_in(box.grown(GAP, GAP)):
            may_stack = network[node].layer.is_round and network[staying[place]].layer.is_round
            other = index.boxes[place].grown(GAP, 0 if may_stack else GAP - 4)
            if other.grown(-_SLACK, -_SLACK).overlaps(box):
                depths = other.bottom - box.top, other.right - box.left, box.bottom - other.top, box.right - other.left
                depth = max(depth, depths[_WAYS.index(way)])
        return depth

    def shift_along(way: Point) -> Point:
        shift = 0.0, 0.0
        while depth := max(depth_in(node, boxes[node].moved(*shift), way) for node in landing):
            shift = shift[0] + depth * way[0], shift[1] + depth * way[1]
        return shift

    return min(map(shift_along, [heading] if heading else _WAYS), key=lambda shift: abs(sum(shift)))


def _pushes(
    network: Network, boxes: Mapping[int, Box], changed: set[int], tight: set[tuple[int, int]]
) -> dict[int, float]:
    """How far right each block must go. `tight` has the ends of the wires that must get their full room."""
    pushes: dict[int, float] = {}
    passed: list[int] = []
    unsettled: list[int] = []  # those passed that have changed, or been pushed
    for node in sorted(boxes, key=lambda node: boxes[node].left):
        box = boxes[node]
        rows = box.grown(0, -_SLACK)
        wanted: dict[int, float] = {  # the gap to each block on its left
            other: GAP
            for other in (passed if node in changed else unsettled)
            if boxes[other].top < rows.bottom and rows.top < boxes[other].bottom
        }
        for wire in network.wires_into(node):
            source = boxes[wire.source]
            if wire.delay or source.right - source.width / 2 >= box.left:
                continue  # it runs back, so its label goes on the detour
            room = layout.room_for(network, wire)
            if (wire.source, node) in tight:
                wanted[wire.source] = max(wanted.get(wire.source, 0), room)
            elif wire.source in pushes:
                wanted[wire.source] = max(GAP, min(room, box.left - source.right))
        push = max((boxes[one].right + pushes.get(one, 0) + gap - box.left for one, gap in wanted.items()), default=0)
        if push > _SLACK:
            pushes[node] = push
        passed.append(node)
        if node in pushes or node in changed:
            unsettled.append(node)
    return pushes
