"""A network as an SVG diagram, laid out as it is tidied on the canvas."""

import numpy as np

from neurowire.charts import colours, svg
from neurowire.network import layout
from neurowire.network.lowering import Lowered
from neurowire.wording import counted, shortened

_WIDTH = 140
_HEIGHT = 56
_ACROSS = 0.64


def diagram(lowered: Lowered) -> str:
    network = lowered.network
    shown = lowered.network.shown
    tidied = layout.tidied(network, lowered.preparation)
    down = 0.85 if any(node.layer.is_round for node in shown.nodes) else 0.34
    places = np.array(list(tidied.values()) or [(0, 0)]) * (_ACROSS, down)
    places -= places.min(axis=0) - (_WIDTH / 2 + 14, _HEIGHT / 2 + 18)
    at = dict(zip(tidied, places.tolist(), strict=False))
    parts = []
    for wire in shown.wires:
        (x, y) = at[wire.source]
        (to_x, to_y) = at[wire.target]
        x = x + _WIDTH / 2
        to_x = to_x - _WIDTH / 2
        middle = y - _HEIGHT / 2 - 10 if wire.delay else (y + to_y) / 2
        path = f"C{x + 22} {y} {to_x - 22} {to_y} {to_x} {to_y}" if to_x > x else f"h10V{middle}H{to_x - 10}V{to_y}h10"
        dashes = "4,3" if wire.delay else "none"
        parts.append(
            f'<path d="M{x} {y}{path}" fill="none" stroke="{colours.WIRE}" '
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
    width, height = places.max(axis=0) + np.array([_WIDTH / 2 + 14, _HEIGHT / 2 + 6])
    return svg.document(width, height, "The network", parts)
