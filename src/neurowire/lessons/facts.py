"""What a lesson can ask about. A fact's name is a word, and for most, what it is about: "weight A -> B"."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from neurowire.errors import NetworkError
from neurowire.explain import diagnostics
from neurowire.model.settings import Settings
from neurowire.network.graph import Network, Wire
from neurowire.network.layer import LAYERS

if TYPE_CHECKING:
    from neurowire.live.snapshots import Snapshot

DEEDS = (
    "nudge",
    "spike",
    "slide",
    "teach",
    "add point",
    "draw",
    "next example",
    "pick cell",
    "test",
    "blow up",
    "check data",
    "threshold",
    "cross-validate",
    "look at heat",
    "rewind",
)
TABS = ["Training", "Data", "Try it", "Step through", "Explore", "Results", "Runs", "Code"]
STAGES = ["Inputs", "Decide", "Loss", "Blame", "Adjust"]
EDGES = {"vertical": np.array([[-1, 0, 1]] * 3), "horizontal": np.array([[-1, 0, 1]] * 3).T}


@dataclass(frozen=True)
class Situation:
    network: Network
    settings: Settings
    snapshot: "Snapshot"
    selected: set[str]
    tab: str
    stage: str
    epochs: float  # trained since this step of the lesson began
    deeds: Mapping[str, int]  # done since then


def _wire(now: Situation, ends: str) -> Wire:
    source, _, target = ends.partition("->")
    return now.network.wire(source.strip(), target.strip())


def _number(now: Situation, node: int, wire: int | None) -> float | None:
    values = now.snapshot.owned.get((node, wire))
    return None if values is None else float(values.flat[0])


def _option(now: Situation, about: str) -> Any:
    block, _, option = about.rpartition(".")
    return dict(now.network[block].layer).get(option)


def _truth_table(now: Situation, block: str) -> str | None:
    values = now.snapshot.trace.values.get(now.network[block].id) if now.snapshot.trace else None
    return None if values is None else "".join(str(int(value > 0.5)) for value in values[:, 0])


def _edges(now: Situation, block: str) -> str | None:
    """Which way the edges run that the first kernel finds."""
    node = now.network[block].id
    for wire in now.network.wires_into(node):
        kernels = now.snapshot.owned.get((node, wire.id))
        if kernels is not None and kernels.shape[:-2] == (3, 3) and (kernel := kernels[:, :, 0, 0]).any():
            for way, pattern in EDGES.items():
                if abs((kernel * pattern).sum()) > 0.9 * np.linalg.norm(kernel) * np.linalg.norm(pattern):
                    return way
    return None


_FACTS: dict[str, Callable[[Situation, str], Any]] = {
    "selected": lambda now, _: now.selected,
    "opened": lambda now, _: {node.name for node in now.network.nodes if node.id in now.snapshot.focus.opened},
    "tab": lambda now, _: now.tab,
    "stage": lambda now, _: now.stage,
    "wire": lambda now, ends: bool(_wire(now, ends)),
    "locked": lambda now, ends: _wire(now, ends).locked,
    "weight": lambda now, ends: _number(now, _wire(now, ends).target, _wire(now, ends).id),
    "bias": lambda now, block: _number(now, now.network[block].id, None),
    "silenced": lambda now, block: now.network[block].silenced,
    "count": lambda now, kind: sum(type(node.layer).__name__ == kind for node in now.network.nodes),
    "option": _option,
    "setting": lambda now, name: dict(now.settings).get(name),
    "table": _truth_table,
    "edges": _edges,
    "score": lambda now, target: (
        now.snapshot.scores.get(target) if target else min(now.snapshot.scores.values(), default=None)
    ),
    "epochs": lambda now, _: now.epochs,
    "untrained": lambda now, _: now.snapshot.steps == 0,
    "notice": lambda now, _: {notice.kind for notice in now.snapshot.notices},
    "did": lambda now, deed: now.deeds.get(deed, 0) > 0,
}


def require_known(name: str, wanted: object) -> None:
    word, _, about = name.partition(" ")
    if word not in _FACTS:
        raise ValueError(f'"{name}" is not a fact. A fact starts with one of: {", ".join(_FACTS)}')
    abouts: dict[str, Collection[str]] = {"did": DEEDS, "count": LAYERS, "setting": Settings.model_fields}
    values: dict[str, Collection[str]] = {"tab": TABS, "stage": STAGES, "notice": diagnostics.KINDS, "edges": EDGES}
    for given, allowed in ((about, abouts.get(word)), (wanted, values.get(word))):
        if allowed and given not in list(allowed):
            raise ValueError(f'"{given}" does not go with "{word}". These do: {", ".join(allowed)}')


def require_sensible(name: str, network: Network) -> None:
    """A fact may be about a block that the learner will add, which gets its kind's name."""
    word, _, about = name.partition(" ")
    about, _, option = about.rpartition(".") if word == "option" else (about, "", "")
    if word in ("wire", "locked", "weight", "bias", "silenced", "option", "table", "edges"):
        for block in (part.strip() for part in about.split("->")):
            if not any(block.startswith(kind.title.split()[0]) for kind in LAYERS.values()):
                layer = network[block].layer
                if option and option not in type(layer).model_fields:
                    raise NetworkError(f'"{block}" has no option "{option}".')


def look_up(name: str, now: Situation) -> Any:
    word, _, about = name.partition(" ")
    try:
        return _FACTS[word](now, about.strip())
    except NetworkError:  # about a block or a wire that is not there
        return False if word == "wire" else None
