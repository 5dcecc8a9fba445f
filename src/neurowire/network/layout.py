"""Where nodes go on the canvas. Positions are nodes' centres."""

import math
from collections import defaultdict
from collections.abc import Sequence

from neurowire.network.graph import Network, Point

WIDTH, HEIGHT = 184, 222
COLUMN, ROW = WIDTH + 104, HEIGHT + 40  # with room for a wire's label between columns


def tidied(network: Network) -> dict[int, Point]:
    """Left to right in the order that data flows, with each node near those that feed it."""
    depth: dict[int, int] = {}
    for node in network.in_order():
        depth[node.id] = max((depth[wire.source] + 1 for wire in network.wires_into(node.id)), default=0)
    last = max((depth[node.id] + node.layer.gives_wires for node in network.nodes), default=0)
    columns: dict[int, list[int]] = defaultdict(list)
    for node in network.nodes:
        unwired = node.layer.takes_wires and not network.wires_into(node.id) and not network.wires_out_of(node.id)
        columns[last if not node.layer.gives_wires else min(1, last) if unwired else depth[node.id]].append(node.id)

    positions: dict[int, Point] = {}

    def height(node: int) -> tuple[float, float]:
        feeders = [positions[wire.source][1] for wire in network.wires_into(node)]
        return sum(feeders) / len(feeders) if feeders else float("inf"), network[node].position[1]

    skipped = {column for wire in network.wires for column in range(depth[wire.source] + 1, depth[wire.target])}
    tallest = max((len(nodes) + (column in skipped) for column, nodes in columns.items()), default=1)
    # A long network wraps like lines of text, so that it can be read whole on a laptop's screen.
    lines = 1 if last < 5 else max(1, round(math.sqrt((last + 1) / tallest / 2.2)))
    per_line = math.ceil((last + 1) / lines)
    for column, nodes in sorted(columns.items()):
        line, place = divmod(column, per_line)
        # A wire that skips this column needs the middle left clear, or it would run behind a node.
        top = line * tallest - (len(nodes) - 1) / 2 - (0.6 if column in skipped and len(nodes) % 2 else 0)
        positions |= {node: (place * COLUMN, (top + row) * ROW) for row, node in enumerate(sorted(nodes, key=height))}
    return positions


def making_room(network: Network, inserted: int) -> dict[int, Point]:
    """New positions that keep a node just put on a wire a column away from its two neighbours."""
    source, target = (
        network[network.wires_into(inserted)[-1].source],
        network[network.wires_out_of(inserted)[-1].target],
    )
    x, y = network[inserted].position
    if source.position[0] > target.position[0]:  # the wire runs back to the start of the next line
        return {inserted: beside(network, source.id, 1)}
    x = max(x, source.position[0] + COLUMN)
    push = max(0, x + COLUMN - target.position[0])
    in_line = (node for node in network.nodes if abs(node.position[1] - target.position[1]) < HEIGHT)
    later = (node for node in in_line if node.position[0] >= target.position[0] and node is not source)
    return {node.id: (node.position[0] + push, node.position[1]) for node in later} | {inserted: (x, y)}


def drop_to_clear(network: Network, positions: Sequence[Point]) -> float:
    """How far down new nodes must go so as to cover no others."""
    drop = 0.0
    while any(
        abs(x - node.position[0]) < WIDTH and abs(y + drop - node.position[1]) < HEIGHT
        for x, y in positions
        for node in network.nodes
    ):
        drop += ROW
    return drop


def beside(network: Network, node: int, side: int) -> Point:
    """A free place one column to the right (1) or left (−1) of a node."""
    x, y = network[node].position
    return x + side * COLUMN, y + drop_to_clear(network, [(x + side * COLUMN, y)])


def towards(network: Network, selected: Sequence[int], dx: int, dy: int) -> int | None:
    """The nearest node in a direction from those selected. At the end of a line, left and right follow the wire."""
    others = [node for node in network.in_order() if node.id not in selected]
    if not selected:
        return others[0].id if others else None
    start = max((network[node] for node in selected), key=lambda n: n.position[0] * dx + n.position[1] * dy)
    found = []
    for node in others:
        x, y = node.position[0] - start.position[0], node.position[1] - start.position[1]
        if (ahead := x * dx + y * dy) > 1:
            found.append((ahead + 2 * abs(x * dy + y * dx), node.id))
    wired = (
        [w.target for w in network.wires_out_of(start.id)]
        if dx > 0
        else [w.source for w in network.wires_into(start.id)]
    )
    return min(found)[1] if found else wired[0] if dx and wired else None
