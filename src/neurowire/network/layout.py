"""Where nodes go on the canvas. Positions are nodes' centres."""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence

from neurowire.data.preparation import Preparation
from neurowire.network.graph import Network, Node, Point

WIDTH, HEIGHT = 184, 222  # of a card
COLUMN, ROW = WIDTH + 104, HEIGHT + 40  # with room for a wire's label between columns
NEURON_ROW = 78
ROUND_COLUMN = 230
OUTPUT_ROW = 136  # for round ones


def size(node: Node) -> Point:
    return (100, NEURON_ROW - 2) if node.layer.is_round else (WIDTH, HEIGHT)


def is_round(network: Network, node: Node, preparation: Preparation | None) -> bool:
    """Whether it is drawn as a circle. An Output is, if it has one neuron and is among others that are."""
    if node.layer.gives_wires or not preparation or node.layer.neuron_count(preparation) != 1:
        return node.layer.is_round
    return any(other.layer.is_round for other in network.nodes)


def tidied(network: Network, preparation: Preparation | None = None) -> dict[int, Point]:
    """Left to right in the order that data flows, with each node near those that feed it."""
    network = network.shown
    depth = network.depths()
    last = max((depth[node.id] + node.layer.gives_wires for node in network.nodes), default=0)
    if any(node.layer.takes_wires and node.layer.gives_wires for node in network.nodes):
        last = max(last, 2)  # blocks that are not wired yet go between the Inputs and the Outputs
    across = ROUND_COLUMN if all(is_round(network, node, preparation) for node in network.nodes) else COLUMN
    columns: dict[int, list[Node]] = defaultdict(list)
    for node in network.nodes:
        unwired = node.layer.takes_wires and not network.wires_into(node.id) and not network.wires_out_of(node.id)
        depth[node.id] = last if not node.layer.gives_wires else min(1, last) if unwired else depth[node.id]
        columns[depth[node.id]].append(node)
    positions: dict[int, Point] = {}

    def pitch(node: Node) -> int:
        return NEURON_ROW if node.layer.is_round else OUTPUT_ROW if is_round(network, node, preparation) else ROW

    def rank(node: Node) -> tuple[float, float]:
        feeders = [positions[wire.source][1] for wire in network.wires_into(node.id) if not wire.delay]
        return sum(feeders) / len(feeders) if feeders else math.inf, node.position[1]

    skipped = {column for wire in network.wires for column in range(depth[wire.source] + 1, depth[wire.target])}
    heights = {column: sum(map(pitch, nodes)) for column, nodes in columns.items()}
    tallest = max((height + ROW * (column in skipped) for column, height in heights.items()), default=ROW)
    # A long network wraps like lines of text, so that it can be read whole on a laptop's screen.
    lines = 1 if last < 5 else max(1, round(math.sqrt((last + 1) * ROW / max(ROW, tallest) / 2.2)))
    per_line = math.ceil((last + 1) / lines)
    places = _wrapped(last + 1, per_line, skipped)
    for column, nodes in sorted(columns.items()):
        line, place = places[column]
        # A wire that skips this column needs the middle left clear, or it would run behind a node.
        lift = 0.55 * pitch(nodes[0]) if column in skipped and len(nodes) % 2 else 0
        gap = 1.5 * NEURON_ROW if column in skipped and not lift and nodes[0].layer.is_round else 0
        top = line * max(ROW, tallest) - (heights[column] + gap) / 2 - lift
        for row, node in enumerate(sorted(nodes, key=rank)):
            top += gap * (row == len(nodes) // 2)
            positions[node.id] = place * across, top + pitch(node) / 2
            top += pitch(node)
    return positions


def _wrapped(columns: int, per_line: int, skipped: set[int]) -> list[tuple[int, int]]:
    """Each column's line and place. Columns that a wire skips stay on one line with its ends, like a word's letters."""
    starts = [column for column in range(columns) if not skipped & {column - 1, column}]
    places: list[tuple[int, int]] = []
    line = place = 0
    for start, stop in itertools.pairwise([*starts, columns]):
        for column in range(start, stop):
            if place >= 2 * per_line or (column == start and place and place + stop - start > per_line):
                line = line + 1
                place = 0
            places.append((line, place))
            place += 1
    return places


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
    return {node.id: (node.position[0] + push, node.position[1]) for node in later} | {inserted: (x, y)}


def drop_to_clear(network: Network, new: Sequence[tuple[Point, Point]], ignoring: Node | None = None) -> float:
    """How far down new nodes, each a position and a size, must go so as to cover no others."""
    drop = 0.0
    stride = NEURON_ROW if all(height < HEIGHT for _, (_, height) in new) else ROW
    boxes = [(*node.position, *size(node)) for node in network.shown.nodes if not ignoring or node.id != ignoring.id]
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
