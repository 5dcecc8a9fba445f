"""Where nodes go on the canvas. Positions are nodes' centres."""

from collections import defaultdict
from collections.abc import Sequence

from neurowire.network.graph import Network, Point

WIDTH, HEIGHT = 184, 226
COLUMN, ROW = WIDTH + 104, HEIGHT + 36  # with room for a wire's label between columns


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

    for column, nodes in sorted(columns.items()):
        # A wire that skips this column needs the middle left clear, or it would run behind a node.
        skipped = any(depth[wire.source] < column < depth[wire.target] for wire in network.wires)
        top = -(len(nodes) - 1) / 2 - (0.65 if skipped and len(nodes) % 2 else 0)
        positions |= {node: (column * COLUMN, (top + row) * ROW) for row, node in enumerate(sorted(nodes, key=height))}
    return positions


def making_room(network: Network, inserted: int) -> dict[int, Point]:
    """New positions that keep a node just put on a wire a column away from its two neighbours."""
    source, target = network[network.wires_into(inserted)[-1].source], network[network.wires_out_of(inserted)[-1].target]
    x, y = network[inserted].position
    if source.position[0] > target.position[0]:  # not laid out from left to right, so leave it be
        return {}
    x = max(x, source.position[0] + COLUMN)
    push = max(0, x + COLUMN - target.position[0])
    later = (node for node in network.nodes if node.position[0] >= target.position[0] and node is not source)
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
