"""A network as an SVG diagram, laid out as it is tidied on the canvas."""

from neurowire.charts import colours, svg
from neurowire.network import layout
from neurowire.network.geometry.boxes import Box, BoxIndex
from neurowire.network.geometry.routes import Route
from neurowire.network.geometry.routing import Ends, Router
from neurowire.network.lowering import Lowered
from neurowire.wording import counted, shortened

_WIDTH = 140
_HEIGHT = 56
_GAP = 44
_MARGIN = 14


def diagram(lowered: Lowered) -> str:
    network = lowered.network
    shown = lowered.network.shown
    card = Box.around((0, 0), _WIDTH, _HEIGHT)
    at = layout.arranged(shown, dict.fromkeys(shown.depths(), card), _GAP)
    boxes = {node: card.moved(*place) for node, place in at.items()}
    ends = {}
    for wire in shown.wires:
        source = boxes[wire.source]
        target = boxes[wire.target]
        ends[wire.id] = Ends((source.right, at[wire.source][1]), (target.left, at[wire.target][1]), source, target)
    routes = Router().route(ends, BoxIndex(boxes.values()))
    parts = []
    for wire in shown.wires:
        dashes = "4,3" if wire.delay else "none"
        parts.append(
            f'<path d="{_path(routes[wire.id])}" fill="none" stroke="{colours.WIRE}" '
            f'stroke-width="1.4" stroke-dasharray="{dashes}"/>'
        )
    for node in shown.nodes:
        (x, y) = at[node.id]
        members = network.members([node.id])
        edge = (
            colours.INPUT
            if not node.layer.takes_wires
            else colours.ACCENT
            if node.layer.gives_wires
            else colours.OUTPUT
        )
        weights = sum(lowered.weight_count(member.id) for member in members)
        summary = lowered.summary(node) if node.id in network else f"A group of {len(members)} blocks"
        parts += [
            (
                f'<rect x="{x - _WIDTH / 2}" y="{y - _HEIGHT / 2}" width="{_WIDTH}" height="{_HEIGHT}" '
                f'rx="8" fill="{colours.PAPER}" stroke="{edge}"/>'
            ),
            svg.text(x, y - 10, shortened(node.name, 20), colour=colours.INK, more='font-weight="600"'),
            svg.text(x, y + 5, shortened(summary, 23)),
            svg.text(x, y + 19, (counted(weights, "weight") if weights else "")),
        ]
    drawn = [*boxes.values(), *(route.bounds for route in routes.values())] or [card]
    whole = Box.spanning(corner for box in drawn for corner in (box[:2], box[2:])).grown(_MARGIN, _MARGIN)
    moved = f'<g transform="translate({-whole.left} {-whole.top})">'
    return svg.document(whole.width, whole.height, "The network", [moved, *parts, "</g>"])


def _path(route: Route) -> str:
    steps = ["M{} {}".format(*route.points[0])]
    for stroke in route.strokes():
        if len(stroke) == 2:
            steps.append("L{} {}".format(*stroke))
        else:
            steps.append("C" + " ".join(f"{x} {y}" for x, y in stroke))
    return "".join(steps)
