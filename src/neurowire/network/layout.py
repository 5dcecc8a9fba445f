"""Where nodes go on the canvas. Positions are nodes' centres."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from neurowire.data.preparation import Preparation
from neurowire.network.geometry.boxes import Box
from neurowire.network.graph import Network, Node, Point, Wire
from neurowire.network.layer import Layer

WIDTH, HEIGHT = 184, 222  # of a card
SLIM_HEIGHT = 92
LABEL_ROOM = 112  # between columns, for a wire's label
_WEIGHT_ROOM = 132  # for a neuron's wire
_MOST_WEIGHT_ROOM = 330
LANE = 44  # between rows, for a wire that goes round
_TRACK_ROOM = 18  # more between lines, for each wire that skips a column
COLUMN = WIDTH + LABEL_ROOM
ROW = HEIGHT + LANE
NEURON_ROW = 78
_PAIR_ROW = 104  # two neurons can spare the room to keep one's words clear of the other's
_MOST_FULL_CARDS = 3  # side by side in an open group

# What each sort of node covers, with its words, when it is at (0, 0).
CARD = Box.around((0, 0), WIDTH, HEIGHT)
GROUPED_CARD = Box(CARD.left, CARD.top - 17, CARD.right, CARD.bottom + 4)
FOLDED_CARD = Box(CARD.left, CARD.top - 9, CARD.right, CARD.bottom)
SLIM_CARD = Box.around((0, 0), WIDTH, SLIM_HEIGHT)
NEURON = Box(-56, -40, 66, 38)
INPUT_COLUMN = Box(-152, -30, 28, 30)
ROUND_OUTPUT = Box(-62, -62, 184, 54)


def size(node: Node) -> Point:
    return (2 * NEURON.right, NEURON_ROW - 2) if node.layer.is_round else (WIDTH, HEIGHT)


def is_round(network: Network, node: Node, preparation: Preparation | None) -> bool:
    """Whether it is drawn as a circle. An Output is, if it has one neuron and is among others that are."""
    if node.layer.gives_wires or not preparation or node.layer.neuron_count(preparation) != 1:
        return node.layer.is_round
    return any(other.layer.is_round for other in network.nodes)


def round_footprint(layer: Layer) -> Box:
    if not layer.takes_wires:
        return INPUT_COLUMN
    return NEURON if layer.gives_wires else ROUND_OUTPUT


def footprints(network: Network, preparation: Preparation | None = None) -> dict[int, Box]:
    """What each shown node covers, about its own position. A group of many branches has slim cards."""
    depths = network.depths()
    abreast = Counter((node.group, depths[node.id]) for node in network.nodes if node.group and not node.layer.is_round)
    crowded = {group for (group, _), count in abreast.items() if count > _MOST_FULL_CARDS}

    def footprint(node: Node) -> Box:
        if is_round(network, node, preparation):
            return round_footprint(node.layer)
        if node.id not in network:
            return FOLDED_CARD
        if group := network[node.id].group:
            return SLIM_CARD if group in crowded else GROUPED_CARD
        return CARD

    return {node.id: footprint(node) for node in network.shown.nodes}


def room_for(network: Network, wire: Wire) -> float:
    """The gap that a wire needs between its blocks. Neurons' wires cross, and so need more the more there are."""
    if not (network[wire.source].layer.is_round or network[wire.target].layer.is_round):
        return LABEL_ROOM
    others = len(network.wires_out_of(wire.source)) * len(network.wires_into(wire.target)) - 1
    return min(_MOST_WEIGHT_ROOM, _WEIGHT_ROOM + 14 * others)


def tidied(network: Network, preparation: Preparation | None = None) -> dict[int, Point]:
    """Left to right in the order that data flows, with each node near those that feed it."""
    return arranged(network.shown, footprints(network, preparation))


def arranged(network: Network, boxes: Mapping[int, Box], gap: float | None = None) -> dict[int, Point]:
    """Tidy positions for nodes that cover these boxes. With no `gap` between columns, there is room for labels."""
    depth = _columns_of(network)
    columns: dict[int, list[Node]] = defaultdict(list)
    for node in network.nodes:
        columns[depth[node.id]].append(node)
    count = max(columns, default=0) + 1
    skipped = Counter(column for wire in network.wires for column in range(depth[wire.source] + 1, depth[wire.target]))
    pitches = {node.id: _pitch(network, node, boxes[node.id]) for node in network.nodes}
    for nodes in columns.values():
        if [boxes[node.id] for node in nodes] == [NEURON, NEURON]:
            pitches |= {node.id: max(pitches[node.id], _PAIR_ROW) for node in nodes}
    heights = [sum(pitches[node.id] for node in columns[column]) for column in range(count)]
    # A long network wraps like lines of text, so that it can be read whole on a laptop's screen.
    lines = 1 if count <= 5 else max(1, round(math.sqrt(count * ROW / max(ROW, *heights) / 2.2)))
    positions: dict[int, Point] = {}

    def rank(node: Node) -> tuple[float, float]:
        feeders = [positions[wire.source][1] for wire in network.wires_into(node.id) if not wire.delay]
        return sum(feeders) / len(feeders) if feeders else math.inf, node.position[1]

    floor = None  # of the line above
    for line in _wrapped(count, math.ceil(count / lines), set(skipped)):
        reach = max(heights[column] for column in line) / 2 + _TRACK_ROOM * max(skipped[column] for column in line)
        middle = 0 if floor is None else floor + reach
        floor = middle + reach
        xs = _across(network, [columns[column] for column in line], boxes, gap)
        for column, x in zip(line, xs, strict=True):
            top = middle - heights[column] / 2
            for node in sorted(columns[column], key=rank):
                positions[node.id] = x, top + pitches[node.id] / 2
                top += pitches[node.id]
    return positions


def _columns_of(network: Network) -> dict[int, int]:
    depth = network.depths()
    last = max((depth[node.id] + node.layer.gives_wires for node in network.nodes), default=0)
    if any(node.layer.takes_wires and node.layer.gives_wires for node in network.nodes):
        last = max(last, 2)  # blocks that are not wired yet go between the Inputs and the Outputs
    for node in network.nodes:
        if not node.layer.gives_wires:
            depth[node.id] = last
        elif node.layer.takes_wires and not network.wires_into(node.id) and not network.wires_out_of(node.id):
            depth[node.id] = 1
    return depth


def _pitch(network: Network, node: Node, box: Box) -> float:
    """The height that a node takes in its column."""
    if box in (NEURON, INPUT_COLUMN):
        loops = any(wire.delay for wire in (*network.wires_into(node.id), *network.wires_out_of(node.id)))
        return NEURON_ROW + LANE if loops else NEURON_ROW
    return 2 * max(-box.top, box.bottom) + (LANE if box.height >= HEIGHT else 26)


def _across(
    network: Network, columns: Sequence[Sequence[Node]], boxes: Mapping[int, Box], gap: float | None
) -> list[float]:
    """Where the columns of one line stand."""
    xs = [0.0]
    for before, after in itertools.pairwise(columns):
        right = max((boxes[node.id].right for node in before), default=CARD.right)
        left = min((boxes[node.id].left for node in after), default=CARD.left)
        rooms = (room_for(network, wire) for node in after for wire in network.wires_into(node.id))
        xs.append(xs[-1] + right + (gap or max(rooms, default=LABEL_ROOM)) - left)
    return xs


def _wrapped(columns: int, per_line: int, skipped: set[int]) -> list[list[int]]:
    """The columns of each line. Those that a wire skips stay on one line with its ends, like a word's letters."""
    starts = [column for column in range(columns) if not skipped & {column - 1, column}]
    lines: list[list[int]] = [[]]
    for start, stop in itertools.pairwise([*starts, columns]):
        for column in range(start, stop):
            place = len(lines[-1])
            if place >= 2 * per_line or (column == start and place and place + stop - start > per_line):
                lines.append([])
            lines[-1].append(column)
    return lines


def making_room(network: Network, inserted: int) -> dict[int, Point]:
    """New positions that keep a node just put on a wire a column away from its two neighbours."""
    inserted = network.hosts.get(inserted, inserted)
    network = network.shown
    if not (inserted in network and network.wires_into(inserted) and network.wires_out_of(inserted)):
        return {}
    source = network[network.wires_into(inserted)[-1].source]
    target = network[network.wires_out_of(inserted)[-1].target]
    x, y = network[inserted].position
    if source.position[0] >= target.position[0]:  # the wire runs back, to the start of the next line or round a loop
        return {inserted: beside(network, source.id, 1, network[inserted])}
    x = max(x, source.position[0] + COLUMN)
    push = max(0, x + COLUMN - target.position[0])
    wraps = any(network[w.source].position[0] > network[w.target].position[0] and not w.delay for w in network.wires)
    in_line = (node for node in network.nodes if not wraps or abs(node.position[1] - target.position[1]) < HEIGHT)
    later = (node for node in in_line if node.position[0] >= target.position[0])
    pushed = {node.id: (node.position[0] + push, node.position[1]) for node in later}
    staying = [node for node in network.nodes if node.id not in pushed and node.id != inserted]
    return pushed | {inserted: (x, y + _drop_among(staying, [((x, y), size(network[inserted]))]))}


def drop_to_clear(network: Network, new: Sequence[tuple[Point, Point]], ignoring: Node | None = None) -> float:
    """How far down new nodes, each a position and a size, must go so as to cover no others."""
    return _drop_among([node for node in network.shown.nodes if not ignoring or node.id != ignoring.id], new)


def _drop_among(others: Sequence[Node], new: Sequence[tuple[Point, Point]]) -> float:
    drop = 0.0
    stride = NEURON_ROW if all(height < HEIGHT for _, (_, height) in new) else ROW
    boxes = [(*node.position, *size(node)) for node in others]
    while any(
        abs(x - left) < (width + across) / 2 and abs(y + drop - top) < (height + down) / 2
        for (x, y), (width, height) in new
        for left, top, across, down in boxes
    ):
        drop += stride
    return drop


def beside(network: Network, node: int, side: int, new: Node) -> Point:
    """A free place for `new`, one column to the right (1) or left (−1) of a node."""
    x, y = network[network.hosts.get(node, node)].position
    return x + side * COLUMN, y + drop_to_clear(network, [((x + side * COLUMN, y), size(new))], new)


def towards(network: Network, selected: Sequence[int], dx: int, dy: int) -> int | None:
    """The nearest node in a direction from those selected. At the end of a line, left and right follow the wire."""
    network = network.shown
    others = [node for node in network.in_order() if node.id not in selected]
    if not selected:
        return others[0].id if others else None
    start = max((network[node] for node in selected), key=lambda n: n.position[0] * dx + n.position[1] * dy)
    found = []
    for node in others:
        x = node.position[0] - start.position[0]
        y = node.position[1] - start.position[1]
        if (ahead := x * dx + y * dy) > 1:
            found.append((ahead + 2 * abs(x * dy + y * dx), node.id))
    wires = network.wires_out_of(start.id) if dx > 0 else network.wires_into(start.id)
    wired = [wire.target if dx > 0 else wire.source for wire in wires]
    return min(found)[1] if found else wired[0] if dx and wired else None


def room(network: Network, node: Node) -> float:
    """How tall a node could be drawn without covering one above or below it."""
    others = (
        other for other in network.nodes if other is not node and abs(other.position[0] - node.position[0]) < WIDTH
    )
    gaps = (2 * abs(other.position[1] - node.position[1]) - size(other)[1] - 50 for other in others)
    return max(HEIGHT, min(gaps, default=math.inf))
